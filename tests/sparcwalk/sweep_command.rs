//! `sweep` from the command line and from scenarios.

use std::fs::File;

use serde_json::{Value, json};
use sparcwalk::isa::Arch;
use sparcwalk_oracles::compile;

use crate::project::{Project, Ran, each};

const CALLS: &str = include_str!("../programs/calls.s");

fn with_calls() -> Project {
    let project = Project::new();
    project.write("calls.s", CALLS);
    project
}

pub fn with_c(source: &str, arch: Arch, flags: &[&str]) -> Project {
    let project = Project::new();
    project.write("program.c", source);
    let built = compile(&project.path("program.c"), arch, flags);
    project.write("program", std::fs::read(&built.path).unwrap());
    project
}

/// The points, and how many are exact, refused and wrong.
pub fn counts(report: &Value) -> [u64; 4] {
    let count = |field: &str| report[field].as_u64().unwrap();
    let parts = ["exact", "refused", "wrong", "in_transit"].map(count);
    assert_eq!(count("points"), parts.iter().sum::<u64>());
    [count("points"), parts[0], parts[1], parts[2]]
}

#[test]
fn each_point_is_counted_once() {
    let project = with_calls();
    let sweep = |options: &str, status| {
        let line = format!("sweep calls.s --format json {options}");
        counts(&project.sparcwalk(&line).assert(status, &[]).json())
    };
    assert_eq!(sweep("", 0), [11, 11, 0, 0]);
    assert_eq!(sweep("--walker flushed", 1), [11, 8, 0, 3]);
    assert_eq!(sweep("--walker flushed --allow-refused", 1), [11, 8, 0, 3]);
    assert_eq!(sweep("--walker flushed --within leaf", 1), [2, 0, 0, 2]);
    assert_eq!(sweep("--within leaf --within outer", 0), [7, 7, 0, 0]);
    assert_eq!(sweep("--walker flushed --every 5", 1), [3, 2, 0, 1]);
    assert_eq!(sweep("--walker flushed --from outer+4 --until leaf", 0), [2, 2, 0, 0]);
    assert_eq!(sweep("--max-steps 4", 0), [4, 4, 0, 0]);
}

#[test]
fn failures_are_grouped_and_shown_beside_the_truth() {
    let shown = [
        "wrong: short-stack in outer, at 1 point\n  first at step:2 (outer)",
        "wrong: missing-frame in leaf, at 2 points\n  first at step:5 (leaf)",
        "walk (2 deep)",
        "truth (3 deep)",
        "  ! -  ",
        "#1 outer+0x4",
        "flushed: 11 points: 8 exact, 0 refused, 3 wrong, 0 in transit",
    ];
    with_calls().sparcwalk("sweep calls.s --walker flushed").assert(1, &shown);
}

#[test]
fn a_refusal_fails_unless_it_is_allowed() {
    let project = Project::new();
    project.write(
        "odd.s",
        "_start: call forgets\n nop\n.type forgets, #function\nforgets: clr %o7\n unimp 0\n",
    );
    let parts = ["refused: link-lost", "4 points: 3 exact, 1 refused", "the program faulted"];
    project.sparcwalk("sweep odd.s").assert(1, &parts);
    project.sparcwalk("sweep odd.s --allow-refused").assert(0, &parts);
}

#[test]
fn what_cannot_be_swept_is_named() {
    let project = with_calls();
    for (options, cause) in [
        ("--walker dwarf", "use default, memory"),
        ("--walker cfi", "calls.s: it has no .eh_frame"),
        ("--walker guest:lief", "did you mean `leaf`"),
        ("--within lief", "did you mean `leaf`"),
        ("--within outer --within lief", "did you mean `leaf`"),
        ("--every 0", "--every"),
        ("--until leaf#2", "never reached"),
        ("--from leaf --until step:5", "no point"),
    ] {
        project.sparcwalk(&format!("sweep calls.s {options}")).assert(2, &[cause]);
    }
}

#[test]
fn a_saved_failure_fails_until_the_walker_is_right() {
    let project = with_calls();
    let save = "sweep calls.s --walker flushed --within leaf --save scenarios/leaf.json";
    project.sparcwalk(save).assert(1, &["wrote"]);
    project.sparcwalk("test").assert(1, &["at step:5 (leaf), the walk leaves out frame 1"]);
    project.sparcwalk(save).assert(2, &["--force"]);
    let mended = project.read("scenarios/leaf.json").replace("flushed", "default");
    project.write("scenarios/leaf.json", mended).sparcwalk("test").assert(0, &["1 passed"]);

    project.sparcwalk("sweep calls.s --save none.json").assert(0, &[]);
    assert!(!project.path("none.json").exists());
}

#[test]
fn a_scenario_states_the_score_and_the_first_failure() {
    let test = |sweep: Value, status, parts: &[&str]| {
        let scenario = json!({ "format": 1, "program": "calls.s", "steps": [{ "sweep": sweep }] });
        let project = with_calls();
        project.write("one.json", scenario.to_string());
        project.sparcwalk("test one.json --update").assert(status, parts);
    };
    test(json!({ "until": "leaf#1", "points": 5 }), 0, &[]);
    test(json!({ "walker": "flushed" }), 1, &["verdict: expected exact, found wrong"]);
    let first = json!({ "at": "outer", "cause": "short-stack", "frame": 1 });
    test(json!({ "walker": "flushed", "wrong": 3, "first": first }), 0, &[]);
    test(json!({ "first": first }), 1, &["expected a failure"]);
    let elsewhere = json!({ "walker": "flushed", "first": { "at": "leaf" } });
    test(elsewhere, 1, &["first.at: expected leaf, found outer"]);
}

/// Copies its input to a file and its output from two threads. Its unwinder writes to both too.
const COPIER: &str = "#include <fcntl.h>\n#include <pthread.h>\n#include <unistd.h>
    static int log;
    int meddle(void **pcs, int max) { write(log, \"!\", 1); write(1, \"!\", 1); unlink(\"input\"); return 0; }
    __attribute__((noipa)) void *copy(void *unused) {
        for (char c; read(0, &c, 1) == 1; write(log, &c, 1), write(1, &c, 1))
            for (volatile int spin = 0; spin < c; spin++) {}
        return 0;
    }
    int main(void) {
        pthread_t other;
        log = open(\"log\", O_WRONLY | O_CREAT | O_APPEND, 0666);
        pthread_create(&other, 0, copy, 0);
        copy(0);
        return pthread_join(other, 0);
    }";

#[test]
fn the_host_is_met_once_and_the_cores_change_nothing() {
    let project = with_c(COPIER, Arch::V9, &["-O2", "-w", "-static", "-pthread"]);
    project.write("input", "abcdefghijklmnopqrstuvwxyz");
    let run = |line: &str| {
        let input = File::open(project.write("log", "").path("input")).unwrap();
        let ran = Ran::of(project.command(line.split_whitespace()).stdin(input));
        (ran, project.read("log"))
    };
    let (plain, log) = run("run program --allow .");
    assert_eq!(log.len(), 26);
    for options in ["--walker memory", "--corrupt --every 3", "--walker guest:meddle --every 29"] {
        let line = format!("sweep program --allow . --format json {options}");
        let (one, one_log) = run(&format!("{line} --jobs 1"));
        assert_eq!((&one.stderr, &one_log), (&plain.stdout, &log));
        assert!(each(&one.json()["failures"], "thread").contains(&json!(2)));
        assert!(run(&format!("{line} --jobs 5")) == (one, one_log), "{options}");
    }
}

#[test]
fn libraries_and_registered_code_are_followed() {
    let project = Project::new();
    project.build("shapes.c", Arch::V9, &["-O2", "-fasynchronous-unwind-tables"]);
    let line = "sweep program --sysroot /usr/sparc64-linux-gnu --within bottom --until bottom+12";
    for walker in ["default", "cfi", "guest:backtrace"] {
        project.sparcwalk(&format!("{line} --walker {walker}")).assert(0, &["3 points: 3 exact"]);
    }
    project.build("jit.c", Arch::V9, &["-O2", "-static"]);
    project.sparcwalk("sweep program --until callback#1").assert(0, &[]);
    // The second entry claims too large a frame, for as long as it stands: one call.
    project.sparcwalk("sweep program").assert(1, &["refused: fp-chain in first", " 0 wrong"]);
    project.sparcwalk("sweep program --from callback#3").assert(0, &[]);
    // Only the code map gives the guard a blob to judge.
    project.sparcwalk("sweep program --walker hotspot --show 999").assert(1, &["frame-incomplete"]);
    project.sparcwalk("sweep program -- faulty").assert(2, &["program"]);
}
