//! A rebuilt program fails its snapshot if its frames have changed, and only then.

use serde_json::json;
use sparcwalk::{frames::without_clone_suffix, isa::Arch, scenario::Snapshot};
use sparcwalk_oracles::compile;

use crate::project::{Project, each};

const START: &str = r#"
    __attribute__((noipa)) int top(int);
    __attribute__((noipa)) int emit(char *text) { return *text; }
    __attribute__((noipa)) void stop(void) { for (;;) __asm__("mov 1, %g1; clr %o0; ta 0x10"); }
    void _start(void) { volatile int one = 1; top(one); stop(); }
"#;

fn build(project: &Project, arch: Arch, source: &str, flags: &str) {
    project.write("app.c", format!("{START}{source}"));
    let flags = format!("-O2 -static -nostdlib -fno-pie -no-pie {flags}");
    let built = compile(&project.path("app.c"), arch, &Vec::from_iter(flags.split_whitespace()));
    project.write("app", std::fs::read(&built.path).unwrap());
}

fn recorded(arch: Arch, source: &str, flags: &str, stop: &str) -> Project {
    let project = Project::new();
    build(&project, arch, source, flags);
    project.sparcwalk(&format!("record app --at {stop} -o scenarios/a.json")).assert(0, &[]);
    project
}

const BUFFER: &str = "int top(int n) { char text[SIZE]; text[0] = n; return emit(text) + 1; }";

#[test]
fn a_frame_that_is_yet_to_be_made_may_not_grow() {
    for (arch, debug) in [(Arch::V9, ""), (Arch::V9, "-g"), (Arch::V8, ""), (Arch::V8, "-mflat")] {
        let project = recorded(arch, BUFFER, &format!("-DSIZE=16 {debug}"), "top");
        for size in [4096, 100_000] {
            build(&project, arch, BUFFER, &format!("-DSIZE={size} {debug}"));
            let growth = format!("top: frame grew by {} bytes", size - 16);
            project.sparcwalk("test --check").assert(1, &[&growth]);
        }
    }
}

#[test]
fn a_frame_has_its_full_size_at_every_instruction() {
    let project = Project::new();
    let body = "save %sp, -96, %sp; set 8000, %g1; sub %sp, %g1, %sp; restore; retl; nop";
    project.write("a.s", format!("_start: call f; nop; mov 1, %g1; ta 0x10\nf: {body}\n"));
    let stops = "f f+4 f+16 f+20 f+24";
    let dump = project.sparcwalk(&format!("dump a.s --format json --at {stops}")).json();
    let youngest = each(&dump["stops"], "frames").into_iter().map(|frames| frames[0].clone());
    let sizes: Vec<_> = youngest.map(|it| json!([it["size"], it["full_size"]])).collect();
    assert_eq!(json!(sizes), json!([[0, 8096], [96, 8096], [8096, 8096], [0, 8096], [0, 8096]]));
}

#[test]
fn a_leaf_may_not_gain_a_frame_unless_its_snapshot_never_knew() {
    let project =
        recorded(Arch::V9, "__attribute__((noipa)) int top(int n) { return n; }", "", "top");
    let source = format!("__attribute__((noipa)) {BUFFER}");
    build(&project, Arch::V9, &source, "-DSIZE=16");
    project.sparcwalk("test --check").assert(1, &["top: frame grew by 192 bytes, from 0 to 192"]);
    let earlier = project.read("snapshots/a.snap").replace("    full size: 0 bytes\n", "");
    project.write("snapshots/a.snap", earlier).sparcwalk("test --check").assert(0, &[]);
}

const CLONED: &str = r#"
    __attribute__((KIND)) static inline int parse(int base, int n) {
        char text[SIZE]; text[0] = n + base; return emit(text) + 1;
    }
    #ifdef OTHER
    int other(int n) { return parse(n, n + 1); }
    #endif
    __attribute__((noipa)) int top(int n) { return parse(10, n) + 1; }
"#;

#[test]
fn a_clone_is_its_function() {
    for (debug, stop) in [("", "parse"), ("-g", "parse"), ("-g", "emit"), ("", "parse.constprop.0")]
    {
        let flags = format!("-w -DKIND=noinline {debug}");
        let project = recorded(Arch::V9, CLONED, &format!("{flags} -DSIZE=32"), stop);
        assert!(project.read("snapshots/a.snap").contains("frame parse.constprop.0"));
        build(&project, Arch::V9, CLONED, &format!("{flags} -DSIZE=32 -DOTHER"));
        project.sparcwalk("test --check").assert(0, &[]);
        build(&project, Arch::V9, CLONED, &format!("{flags} -DSIZE=512 -DOTHER"));
        project.sparcwalk("test --check").assert(1, &["~ parse: frame grew by 480 bytes"]);
    }
}

#[test]
fn an_inlined_copy_is_its_function() {
    let project = recorded(Arch::V9, CLONED, "-w -g -DKIND=noinline -DSIZE=32", "emit");
    build(&project, Arch::V9, CLONED, "-g -DKIND=always_inline -DSIZE=32");
    let ran =
        project.sparcwalk("test --check").assert(1, &["parse: function is now inlined in top"]);
    assert!(!ran.stdout.contains("is new") && !ran.stdout.contains("is gone"), "{}", ran.stdout);
    let dump = project.sparcwalk("dump app --at parse --format json").assert(0, &[]).json();
    assert_eq!(dump["stops"][0]["frames"][0]["inlined"][0]["function"], "parse");
}

#[test]
fn a_stored_stop_that_passed_by_an_inlined_copy_still_passes() {
    let source = "int twice(int n) { return 2 * n; } int (*volatile pointer)(int) = twice;
                  int top(int n) { char text = twice(n); emit(&text); return pointer(n) + 1; }";
    let project = recorded(Arch::V9, source, "-g", "twice#2");
    assert!(project.read("snapshots/a.snap").contains("frame twice"));
    for file in ["scenarios/a.json", "snapshots/a.snap"] {
        project.write(file, project.read(file).replace("twice#2", "twice"));
    }
    project.sparcwalk("test --check").assert(0, &[]);
}

#[test]
fn only_an_optimisers_suffix_is_dropped() {
    for name in [
        "f.constprop.0.isra.0",
        "f.part.3.cold",
        "f.lto_priv.0",
        "f.__uniq.123.llvm.456",
        "f.specialized.1",
        "f.argelim",
        "f [clone .isra.0] [clone .cold]",
    ] {
        assert_eq!(without_clone_suffix(name), "f");
    }
    for name in ["f._omp_fn", "f.resolver", ".1", "f.", "a[b]", "f [clone .avx]"] {
        assert_eq!(without_clone_suffix(name), name);
    }
}

/// What the diff says of two stacks, each given as its lines with `;` between.
fn changes(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|lines| {
        let text = format!("format: 1\nstop: s\n  {}", lines.replace(';', "\n  "));
        text.parse::<Snapshot>().unwrap()
    });
    old.changes(&new).iter().map(|change| change.to_string().replace(" (at s)", "")).collect()
}

#[test]
fn a_function_is_renamed_only_if_its_frame_looks_the_same() {
    let stack = |frame: &str| format!("frame {frame};frame main: native, 96 bytes");
    let between = |old: &str, new: &str| changes(&stack(old), &stack(new));
    let renamed = "~ g: function was renamed from f";
    assert_eq!(between("f: native, 104 bytes", "g: native, 104 bytes"), [renamed]);
    assert_eq!(
        between("f: native, 104 bytes", "g: native, 112 bytes"),
        ["- f: frame is gone", "+ g: frame is new"]
    );
    assert_eq!(
        between("f: native, 104 bytes;  variable a: %i0", "g: native, 112 bytes;  variable a: %i0"),
        [renamed, "~ g: frame grew by 8 bytes, from 104 to 112"]
    );
    assert_eq!(between("f: native, 96 bytes", "main: native, 96 bytes").len(), 2);
    assert_ne!(between("A.cold: compiled, 96 bytes", "A.part: compiled, 96 bytes"), [""; 0]);
}

#[test]
fn a_variable_that_takes_no_room_may_come_and_go() {
    let frame = "frame f: native, 96 bytes;  variable a: %i0, 4 bytes";
    let with = |place: &str| format!("{frame};  variable b: {place}, 4 bytes");
    for place in ["optimised away", "computed"] {
        assert_eq!([changes(frame, &with(place)), changes(&with(place), frame)], [[""; 0]; 2]);
        assert_eq!(changes(&with(place), &with("%l0")).len(), 1);
    }
    assert_eq!(changes(frame, &with("%l0")), ["+ f: variable b is new in %l0, 4 bytes"]);
}
