//! `check` and a guest's walker on kernels and fibers.

use serde_json::Value;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::sample;

use crate::project::{Project, each};

/// `source` with the sample's trap handlers, as `program`.
fn kernel(source: &str, defines: &str) -> Project {
    let flags = "-O1 -g -fno-pie -static -nostdlib -ffreestanding -Wl,-N,-Ttext=0x40000000 \
                 -Wl,--build-id=none";
    let source = sample(source);
    let flags = flags.split_whitespace().chain(defines.split_whitespace()).chain(source.to_str());
    let project = Project::new();
    project.build("bare/start.s", Arch::V8, &flags.collect::<Vec<_>>());
    project
}

fn pool(stacks: &str, depth: u32) -> Project {
    kernel("bare/pool.c", &format!("-DSTACKS={stacks} -DDEPTH={depth}"))
}

const CHECK: &str = "check program --env bare --max-steps 100000 --format json";
const SILENT: &[&str] = &[r#""violations": []"#];

#[track_caller]
fn assert_overflow(report: &Value, says: &str) {
    let first = &report["violations"][0];
    assert_eq!((&first["rule"], &first["function"]), (&"stack-overflow".into(), &"down".into()));
    assert!(first["instruction"].as_str().unwrap().starts_with("save"), "{first}");
    assert!(first["message"].as_str().unwrap().contains(says), "{first}");
}

#[test]
fn a_task_that_outgrows_its_stack_is_named_at_the_save() {
    for (stacks, says) in [
        ("ROWS", "below `rows[2]`"),
        ("MEMBERS", "below `tasks[1].stack`"),
        ("ALLOCATED", "allocated for the stack (4096 bytes"),
        ("PAINTED", "painted"),
        ("SIDE_BY_SIDE", "another task's stack"),
    ] {
        // A frame of `down` takes 104 bytes, so the first just fits.
        pool(stacks, 35).sparcwalk(CHECK).assert(0, SILENT);
        let depth = if stacks == "SIDE_BY_SIDE" { 38 } else { 37 };
        assert_overflow(&pool(stacks, depth).sparcwalk(CHECK).assert(1, &[]).json(), says);
    }
}

#[test]
fn a_stack_may_take_two_rows_or_the_memory_of_a_finished_task() {
    pool("TWO_ROWS", 60).sparcwalk(CHECK).assert(0, SILENT);
    pool("REUSED", 60).sparcwalk(CHECK).assert(0, SILENT);
    assert_overflow(&pool("TWO_ROWS", 80).sparcwalk(CHECK).json(), "below `rows[1]`");
}

#[test]
fn a_context_is_held_to_its_uc_stack() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        project.build("fiber.c", arch, &["-O1", "-static"]);
        project.sparcwalk("check program -- 10").assert(0, &["No violations"]);
        let report = project.sparcwalk("check program --format json -- 50").assert(1, &[]).json();
        assert_overflow(&report, "its context was given (4096 bytes");
    }
}

#[test]
fn a_stack_can_be_declared() {
    let project = pool("REUSED", 60);
    let with = |stacks: &str| project.sparcwalk(&format!("{CHECK} --task-stack {stacks}"));
    with("upper=arena+4096,8192").assert(0, SILENT);
    assert_overflow(&with("upper=arena+0x2000,4096").json(), "declared stack `upper`");
    with("upper=arina,4096").assert(2, &["stack `upper`", "arina"]);
    with("a=arena,4096 --task-stack b=arena+8,16").assert(2, &["`a` and `b` overlap"]);
    with("arena").assert(2, &["NAME=START,SIZE"]);
    project.write(
        "scenarios/upper.json",
        r#"{ "format": 1, "program": "../program",
             "machine": { "env": "bare",
                          "task_stacks": [{ "name": "upper", "start": "arena+8192", "size": 4096 }] },
             "steps": [{ "check": { "violations": [{ "rule": "stack-overflow", "says": "`upper`" }] } }] }"#,
    );
    project.sparcwalk("test").assert(0, &[]);
}

#[test]
fn a_kernel_may_paint_measure_and_copy_its_stack_under_an_interrupt_that_it_handles() {
    let line = format!("{CHECK} --perturb --from report --to report+8");
    let report = kernel("bare/upkeep.c", "").sparcwalk(&line).assert(0, SILENT).json();
    assert!(report["notes"][0].as_str().unwrap().contains("level 9"), "{report}");
}

#[test]
fn a_rerun_shows_the_line_and_the_ending_that_differ() {
    let project = kernel("bare/upkeep.c", "-DSHOW_TICKS");
    let line = format!("{CHECK} --perturb --from report --to report+4");
    let report = project.sparcwalk(&line).assert(1, &[]).json();
    assert_eq!(each(&report["violations"], "rule"), ["depends-on-interrupt"]);
    let message = report["violations"][0]["message"].as_str().unwrap();
    let lines = r#"line 2 of the output is "1\n", where otherwise it is "0\n"."#;
    assert!(message.ends_with(lines), "{message}");
    project.sparcwalk(&format!("{line} --interrupt 13")).assert(1, &["output is missing"]);
}

#[test]
fn a_kernel_built_for_one_window_count_is_held_to_others_only_if_asked() {
    let project = Project::new();
    let main = ".global main, on_trap\nmain: save %sp, -96, %sp\n mov 'k', %l0\n call descend
                mov 40, %o0\n set 0x80000100, %g1\n st %l0, [%g1]\n ret\n restore\non_trap: ta 0\n";
    project.copy("scenarios/known-bugs/kernel.s", "kernel.s").write("main.s", main);
    let line = "check kernel.s main.s --env bare --perturb";
    project.sparcwalk(line).assert(0, &["built for 8 windows"]);
    project.sparcwalk(&format!("{line} --counts 5")).assert(1, &["depends-on-windows"]);
}

#[test]
fn a_kernels_walker_is_called_as_from_an_interrupt() {
    // The body of a call that has more frames under it than there are windows.
    let line = "sweep program --env bare --walker guest:walk --from down+4#15 --until down+12";
    kernel("bare/upkeep.c", "").sparcwalk(line).assert(0, &["2 exact"]);
    kernel("bare/upkeep.c", "-DNO_FLUSH").sparcwalk(line).assert(1, &["0 exact"]);
    kernel("bare/upkeep.c", "-DSTRAY").sparcwalk(line).assert(1, &["mem_address_not_aligned"]);
}
