//! The sample programs. Their outputs come from translations that ran under QEMU.

use std::fs;

use sparcwalk::program::is_source;
use sparcwalk_oracles::sample;

use super::{in_main, run};
use crate::project::{Project, each};

#[test]
fn each_gives_its_output_and_has_a_sound_stack_throughout() {
    let paths = fs::read_dir(sample("course")).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| is_source(path)).collect();
    assert_eq!(sources.len(), 12);
    for path in sources {
        let (name, project) = (path.file_name().unwrap().to_str().unwrap(), Project::new());
        let input = fs::read(path.with_extension("in")).unwrap_or_default();
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let text = fs::read_to_string(&path).unwrap().replace('\r', "");
        for saved in [text.clone(), format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))] {
            let ran = project.write(name, saved).fed(&format!("run {name} --windows 3"), &input);
            assert_eq!(ran.assert(0, &[]).stdout, expected, "{name}");
        }
        project.fed(&format!("check {name} --perturb"), &input).assert(0, &[]);
        project.fed(&format!("sweep {name}"), &input).assert(0, &[]);
    }
    assert!(fs::read(sample("course/crlf_comments.s")).unwrap().ends_with(b"\r\n"));
}

#[test]
fn a_library_call_is_a_frame_and_lines_are_those_before_m4() {
    let project = Project::new();
    project.copy("tests/programs/course/m4_struct.m", "a.m");
    let dump = project.sparcwalk("dump a.m --at a.m:11 --at printf --format json").json();
    let [pack, printf] = [0, 1].map(|stop| dump["stops"][stop]["frames"].clone());
    assert_eq!(each(&pack, "function"), ["pack", "main", "_start"]);
    assert_eq!(each(&printf, "function"), ["printf", "main", "_start"]);
    project.sparcwalk("dump a.m --at printf").assert(0, &["at a.m:31"]);
}

#[test]
fn an_endless_loop_is_stopped_and_placed() {
    let project = Project::new();
    project.write("a.s", in_main("nop\nspin: call abs\nnop\nba,a spin"));
    project.sparcwalk("run a.s --max-steps 1001").assert(125, &["looping at", "a.s:"]);
    project.write(
        "a.json",
        r#"{"format":1,"program":"a.s","max_steps":999,"steps":[{"finish":{}},{"dump":{}}]}"#,
    );
    project.sparcwalk("test a.json").assert(2, &["limit of 999 steps", "looping at", "a.s:"]);
    run("a.s", "main: ba main; nop")
        .assert(125, &["limit of 100000000 steps", "looping at", "a.s:1"]);
    let asks = in_main("1: set 2f, %o0; call scanf; add %fp, -4, %o1; ba,a 1b\n2: .asciz \"%d\"");
    run("a.s", &asks).assert(125, &["endless loop", "end of the input", "a.s:2"]);
}

#[test]
fn files_open_only_in_granted_folders() {
    let copy = "set from, %o0; clr %o1; mov 5, %g1; ta 0; bcs done; mov %o0, %l0
        set to, %o0; mov 0666, %o1; mov 8, %g1; ta 0; bcs done; mov %o0, %l1
        mov %l0, %o0; add %fp, -16, %o1; mov 16, %o2; mov 3, %g1; ta 0
        mov %o0, %o2; mov %l1, %o0; mov 4, %g1; ta 0
        mov %l1, %o0; mov 6, %g1; ta 0
        set from, %o0; set mode, %o1; call fopen; nop; call fgetc; nop; call putchar; nop
        ldub [%fp - 16], %o0
        .data; from: .asciz \"data/from\"; to: .asciz \"data/to\"; mode: .asciz \"rb\"; .text
        done:";
    let project = Project::new();
    project.write("a.s", in_main(copy)).write("data/from", "Abc");
    project.sparcwalk("run a.s").assert(2, &["granted with --allow"]);
    assert!(!project.path("data/to").exists());
    assert_eq!(project.sparcwalk("run a.s --allow data").assert(65, &[]).stdout, "A");
    assert_eq!(project.read("data/to"), "Abc");
    project.sparcwalk("check a.s --allow data").assert(0, &[]);
}

#[test]
fn isem_reads_and_prints() {
    let body = "ta 5; ta 4; ta 2; ta 1; set text, %r8; ta 6; ta 0; .data; text: .asciz \"!\"";
    for source in [format!("start: {body}"), body.to_owned()] {
        let ran = Project::new().write("a.s", source).fed("run a.s", "255\nk");
        assert_eq!(ran.assert(0, &[]).stdout, "000000ffk!");
    }
}

#[test]
fn arithmetic_routines_and_their_faults() {
    for (routine, a, b, result) in [
        (".mul", -3, -5, 15),
        (".umul", 6, 7, 42),
        (".udiv", -1, 1 << 28, 15),
        (".urem", -1, 10, 5),
    ] {
        run("a.s", &in_main(&format!("set {a}, %o0; set {b}, %o1; call {routine}; nop")))
            .assert(result, &[]);
    }
    run("a.s", &in_main("call .div; clr %o1")).assert(136, &["divided by zero", "a.s:2"]);
    run("a.s", &in_main("call printf; mov 5, %o0")).assert(139, &["in printf", "a.s:2"]);
    run("a.s", &in_main("call malloc; mov -1, %o0")).assert(0, &[]);
    Project::new()
        .write("a.s", in_main("call inputInt; nop"))
        .fed("run a.s", "x")
        .assert(1, &["not an integer"]);
}
