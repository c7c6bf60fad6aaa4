//! The rules that only coursework is held to.

use super::in_main;
use crate::project::{Project, each};

const HELPERS: &str = "
scratch: mov 9, %o2; retl; mov 9, %o1
deep: save %sp, -96, %sp; mov 9, %i3; ret; restore
bump: retl; inc %o2
litter: save %sp, -112, %sp; st %fp, [%fp - 4]; ret; restore
peek: save %sp, -112, %sp; ld [%fp - 4], %i0; ret; restore
.data; text: .asciz \"%d\"; seven: .asciz \"7\"
";

/// Each violation, as its rule and instruction.
fn violations(body: &str) -> Vec<String> {
    let project = Project::new();
    project.write("a.s", in_main(&body.replace(';', "\n")) + HELPERS);
    let found = &project.sparcwalk("check a.s --format json").json()["violations"];
    let pairs = each(found, "rule").into_iter().zip(each(found, "source"));
    pairs
        .map(|(rule, line)| format!("{} {}", rule.as_str().unwrap(), line.as_str().unwrap()))
        .collect()
}

#[test]
fn each_mistake_is_named_at_its_line() {
    let cases = [
        ("ld [%fp - 4], %o0", "unwritten-slot a.s:2"),
        ("st %g0, [%fp - 4]; ld [%fp - 8], %l0; inc %l0", "unwritten-slot a.s:3"),
        ("ld [%fp - 4], %f0", "unwritten-slot a.s:2"),
        ("ld [%fp - 4], %l0; st %l0, [%fp - 8]; ld [%fp - 8], %o0", "unwritten-slot a.s:4"),
        ("call litter; nop; call peek; nop", "unwritten-slot a.s:13"),
        ("ld [%fp - 4], %l0; call abs; clr %o0; tst %l0", "unwritten-slot a.s:2"),
        ("ld [%fp - 4], %l0; call abs; mov %l0, %o0", "unwritten-slot a.s:2"),
        ("ld [%fp - 4], %l0; or %l0, 7, %l0; btst 8, %l0", "unwritten-slot a.s:2"),
        (
            "ld [%fp - 4], %l0; bset 7, %l0; st %l0, [%fp - 4]; ld [%fp - 4], %o0",
            "unwritten-slot a.s:5",
        ),
        (
            "call litter; nop; add %fp, -400, %l0; st %l0, [%fp - 4]; ld [%fp - 4], %l1; st %l0, [%l1]",
            "below-sp a.s:7",
        ),
        ("mov 1, %o3; call abs; nop; mov %o3, %o0", "destroyed-register a.s:5"),
        ("mov 1, %g1; call abs; nop; st %g1, [%fp - 4]", "destroyed-register a.s:5"),
        ("call .div; mov 2, %o1; call .div; nop", "destroyed-register a.s:4"),
        ("mov 1, %o2; call scratch; nop; inc %o2", "destroyed-register a.s:5"),
        ("call deep; mov 1, %o3; tst %o3", "destroyed-register a.s:4"),
        ("add %fp, -16, %o0; call bzero; mov 20, %o1", "save-area-store a.s:3"),
        ("set seven, %o0; set text, %o1; call sscanf; add %fp, -52, %o2", "save-area-store a.s:4"),
        ("add %fp, -4, %o0; mov 8, %o1; clr %o2; set 347, %g1; ta 0x10", "save-area-store a.s:6"),
        ("call litter; nop; add %sp, -4, %o0; call bzero; mov 4, %o1", "below-sp a.s:5"),
    ];
    for (body, expected) in cases {
        assert_eq!(violations(body), [expected], "{body}");
    }
}

#[test]
fn right_programs_pass() {
    let cases = [
        "stb %g0, [%fp - 8]; ldd [%fp - 8], %l0; std %l0, [%fp - 16]; ldub [%fp - 16], %o0",
        "ld [%fp - 4], %l0; ld [%fp - 8], %l1; st %l0, [%fp - 12]; st %l1, [%fp - 16]",
        "set seven, %o0; set text, %o1; call sscanf; add %fp, -4, %o2; ld [%fp - 4], %o0",
        "ld [%i1], %o0; st %i0, [%fp + 68]; ld [%fp + 68], %o0",
        "call .umul; mov 2, %o1; mov %o1, %o0",
        "ld [%fp - 4], %l0; mov 3, %l0; ld [%fp - 8], %l1",
        "ld [%fp - 4], %l0; or %l0, 7, %l0; st %l0, [%fp - 4]; ld [%fp - 4], %l0; and %l0, 7, %o0",
        "ld [%fp - 4], %l0; andn %l0, 0xf0, %l0; or %l0, 0x50, %l0; st %l0, [%fp - 4]
         ld [%fp - 4], %l0; sll %l0, 24, %l0; sra %l0, 28, %o0",
        "call abs; nop; call scratch; nop; add %o1, %o2, %o0",
        "call bump; mov 1, %o2; mov %o2, %o0",
        "mov 1, %o4; call scratch; nop; mov %o4, %o0",
    ];
    for body in cases {
        assert_eq!(violations(body), [""; 0], "{body}");
    }
}

#[test]
fn an_argument_that_was_not_given_is_blamed_on_the_caller() {
    let project = Project::new();
    let caller = in_main("call abs\nnop\ncall f\nmov 2, %o0");
    project.write("a.s", format!("{caller}f: save %sp, -96, %sp; add %i0, %i1, %i0; ret; restore"));
    project.sparcwalk("check a.s").assert(1, &["%i1, argument 2 of f", "caller left %o1 unset"]);
    let stores: String = (0..6).map(|n| format!("st %i{n}, [%fp + 68 + 4 * {n}]; ")).collect();
    project.write("a.s", format!("{caller}f: save %sp, -96, %sp; {stores} ret; restore"));
    project.sparcwalk("check a.s").assert(0, &["No violations"]);
}

#[test]
fn unimp_0_after_a_call_asks_for_no_struct() {
    let project = Project::new();
    project.write("a.s", in_main("call abs\nnop\nunimp 0"));
    project.sparcwalk("check a.s").assert(2, &["No violations", "faulted"]);
    project.write("a.s", in_main("call abs\nnop\nunimp 8"));
    project.sparcwalk("check a.s").assert(1, &["struct-return"]);
}
