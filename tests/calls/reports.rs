//! What a report and a dump say of a call.

use std::process::Command;

use sparcwalk::{Program, check::CheckRule, isa::Arch};
use sparcwalk_oracles::{output_of, stdout_of};

use crate::toolchain::{
    Build,
    Compiler::{self, Clang, Gcc},
    check,
};

const WIDE: [&str; 3] = [
    "struct wide { long v; } __attribute__((aligned(16))); long f(int a, struct wide w);",
    "struct wide w = { 42 }; return f(1, w) != 42;",
    "long f(int a, struct wide w) { return w.v; }",
];
const QUAD: [&str; 3] = [
    "int f(long double x);",
    "volatile long double x = 7; return f(x);",
    "int f(long double x) { return x != 7.0L; }",
];
const COMPLEX: [&str; 3] = [
    "int f(_Complex short z);",
    "return f(1 + 2i) != 3;",
    "int f(_Complex short z) { return __real__ z + __imag__ z; }",
];
const COMPLEX_RESULT: [&str; 3] = [
    "_Complex short f(void);",
    "_Complex short z = f(); return __real__ z + __imag__ z != 3;",
    "_Complex short f(void) { return 1 + 2i; }",
];

fn link(sources: [&str; 3], arch: Arch, sides: [Compiler; 2], debug: &str) -> (Build, Program) {
    let [header, main, callee] = sources;
    let include = "#include \"calls.h\"\n";
    let caller = format!("{include}int main(void) {{ {main} }}");
    let build = Build::new(arch, header, &caller, &format!("{include}{callee}"));
    let caller = build.object("caller", sides[0], &["-O1", debug]);
    let callee = build.object("callee", sides[1], &["-O1", debug]);
    let program = build.link(&caller, &callee, &[]);
    (build, program)
}

#[test]
fn a_report_names_the_value_both_places_and_the_side_at_fault() {
    use CheckRule::{ArgumentMismatch as Argument, ResultMismatch as Result};
    let wide = "argument 2 (`w`, struct wide) belongs in %o2. The caller set %o0";
    let quad = "argument 1 (`x`, long double) depends on the size of a long double";
    let cases = [
        (
            WIDE,
            Arch::V9,
            [Clang, Gcc],
            Argument,
            [wide, "looks in %o2. So the caller (Debian clang"],
        ),
        (
            WIDE,
            Arch::V9,
            [Gcc, Clang],
            Argument,
            [wide, "looks in %o1. So the callee (Debian clang"],
        ),
        (QUAD, Arch::V8Plus, [Clang, Gcc], Argument, [quad, "So the caller (Debian clang"]),
        (QUAD, Arch::V8Plus, [Gcc, Clang], Argument, [quad, "So the callee (Debian clang"]),
        (
            COMPLEX,
            Arch::V9,
            [Clang, Gcc],
            Argument,
            ["bytes 4-7 of %o0", "So the caller (Debian clang"],
        ),
        (
            COMPLEX,
            Arch::V9,
            [Gcc, Clang],
            Argument,
            ["other bytes of %o0", "So the callee (Debian clang"],
        ),
        (
            COMPLEX,
            Arch::V8Plus,
            [Clang, Gcc],
            Argument,
            ["address of a copy", "So the caller (Debian clang"],
        ),
        (
            COMPLEX,
            Arch::V8Plus,
            [Gcc, Clang],
            Argument,
            ["for its address", "So the callee (Debian clang"],
        ),
        (
            COMPLEX_RESULT,
            Arch::V8Plus,
            [Gcc, Clang],
            Result,
            ["the result", "So the callee (Debian clang"],
        ),
        (
            COMPLEX_RESULT,
            Arch::V8Plus,
            [Clang, Gcc],
            Result,
            ["looks in %o1", "So the caller (Debian clang"],
        ),
    ];
    for (sources, arch, sides, rule, phrases) in cases {
        let report = check(&link(sources, arch, sides, "-g").1, 0);
        let [found] = &report.violations[..] else { panic!("{sides:?} {sources:?}: {report}") };
        assert_eq!(found.rule, rule);
        assert!(found.message.starts_with("In the call of f at main+"), "{report}");
        assert!(phrases.iter().all(|it| found.message.contains(it)), "{phrases:?}: {report}");
    }
}

#[test]
fn with_no_debug_information_a_report_names_no_side() {
    let report = check(&link(WIDE, Arch::V9, [Clang, Gcc], "-g0").1, 0);
    let message = &report.violations[0].message;
    assert!(message.contains("in %o2, which the caller did not set. The caller set %o0 and %o1."));
    assert!(message.ends_with("the side at fault is unknown."));
}

#[test]
fn a_snapshot_that_holds_places_fails_when_one_moves() {
    let sources = |member| {
        let header =
            format!("struct s {{ {member} x; int y; }}; double f(long a, struct s b, ...);");
        (
            header,
            "return f(1, (struct s){ 2, 3 }, 4);",
            "double f(long a, struct s b, ...) { return 0; }",
        )
    };
    let built = ["float", "int"]
        .map(sources)
        .map(|(header, main, callee)| link([&header, main, callee], Arch::V9, [Gcc, Gcc], "-g").0);
    let sparcwalk = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparcwalk"));
        command.current_dir(built[0].folder()).args(line.split(' '));
        command
    };
    let places = "argument 1: %o0; argument 2: %f2 and bytes 4-7 of %o1; \
                  variable arguments: %o2 onwards; result: %f0-%f1";
    assert!(stdout_of(&mut sparcwalk("dump program --at f")).contains(places));
    stdout_of(&mut sparcwalk("record program --at f -o scenarios/plain.json"));
    stdout_of(&mut sparcwalk("record program --at f --places -o scenarios/places.json"));
    stdout_of(&mut sparcwalk("test"));
    let plain = std::fs::read_to_string(built[0].folder().join("snapshots/plain.snap")).unwrap();
    assert!(!plain.contains("argument"));

    std::fs::copy(built[1].folder().join("program"), built[0].folder().join("program")).unwrap();
    let output = output_of(&mut sparcwalk("test scenarios/places.json"));
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(text.contains("argument 2") && text.contains("%f2 and bytes 4-7 of %o1"), "{text}");
}
