//! `sparcwalk check`, as a user runs it.

use serde_json::json;

use crate::project::{Project, each};

fn with_short_frame() -> Project {
    let project = Project::new();
    project.copy("tests/programs/short_frame.s", "short_frame.s");
    project
}

#[test]
fn names_the_store_while_the_result_is_still_right() {
    let project = with_short_frame();
    project.sparcwalk("check short_frame.s").assert(
        1,
        &["short_frame.s:11: save-area-store in sum", "(6 times)", "st      %i0, [%fp-4]", "#1"],
    );
    let report = project.sparcwalk("check short_frame.s --format json").assert(1, &[]).json();
    assert_eq!(report["end"], "the program exited with status 15");
    let [store] = &report["violations"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&store["function"], &store["step"]), (&json!("sum"), &json!(3)));
    assert!(store["pc"].as_str().unwrap().starts_with("0x"));
    assert_eq!(each(&store["backtrace"], "source"), ["short_frame.s:11", "short_frame.s:5"]);
}

#[test]
fn lists_what_it_found_before_a_fault_or_the_step_limit() {
    let project = with_short_frame();
    let limited = project.sparcwalk("check short_frame.s --max-steps 9 --format json");
    assert_eq!(limited.assert(1, &["limit of 9"]).json()["violations"][0]["step"], 3);
    project.sparcwalk("check short_frame.s --max-steps 2").assert(2, &["short_frame.s", "limit"]);
    project
        .write("crash.s", project.read("short_frame.s").replace("ta      0x10", "ld [%g0], %g1"));
    let faulted = project.sparcwalk("check crash.s --format json");
    let report = faulted.assert(1, &["faulted"]).json();
    assert_eq!(each(&report["violations"], "rule"), ["save-area-store"]);
}

#[test]
fn perturbation_finds_the_first_flush_that_matters() {
    let project = with_short_frame();
    let report = project.sparcwalk("check short_frame.s --perturb --format json").json();
    let rules = each(&report["violations"], "rule");
    assert_eq!(rules, ["save-area-store", "depends-on-flush", "depends-on-windows"]);
    // The outermost `sum` can first be spilled once its callee's `save` has executed.
    let (flush, windows) = (&report["violations"][1], &report["violations"][2]);
    assert_eq!((&flush["source"], &flush["depth"]), (&json!("short_frame.s:11"), &json!(3)));
    assert!(windows["message"].as_str().unwrap().ends_with("3, 4, 5."), "{windows}");
}

#[test]
fn every_rerun_gets_the_same_input() {
    let echo = "_start: clr %o0\n add %sp, 64, %o1\n mov 4, %o2\n mov 3, %g1\n ta 0x10
                mov %o0, %o2\n mov 1, %o0\n mov 4, %g1\n ta 0x10\n mov 1, %g1\n ta 0x10\n";
    let project = Project::new();
    project.write("echo.s", echo).write("input", "abc\n");
    let mut command = project.command(["check", "echo.s", "--perturb"]);
    command.stdin(std::fs::File::open(project.path("input")).unwrap());
    let ran = crate::project::Ran::of(&mut command).assert(0, &["6 perturbed runs"]);
    assert_eq!(ran.stderr, "abc\n");
}

#[test]
fn one_interrupt_at_each_instruction_shows_the_open_span() {
    let source = "_start: mov 7, %o0
        open:   st %o0, [%sp - 8]
                nop
                ld [%sp - 8], %o0
        shut:   mov 1, %g1
                ta 0x10\n";
    let project = Project::new();
    project.write("red.s", source);
    let line = "check red.s --perturb --format json --from";
    let report = project.sparcwalk(&format!("{line} _start --to shut")).assert(1, &[]).json();
    let span = &report["violations"][1];
    assert_eq!(span["rule"], "depends-on-interrupt");
    assert_eq!((&span["source"], &span["count"]), (&json!("red.s:3"), &json!(2)));
    project.sparcwalk(&format!("{line} shut --to open")).assert(2, &["red.s", "never reached"]);
}
