use std::{io::Write, process::Stdio, thread, time::Duration};

use serde_json::Value;
use sparcwalk::isa::Arch;

use crate::project::Project;

#[test]
fn the_guest_gets_its_arguments_and_gives_its_output() {
    let project = Project::new();
    project.build("fib.c", Arch::V9, &["-O2", "-static"]);
    assert_eq!(project.sparcwalk("run program -- 20").assert(0, &[]).stdout, "6765\n");
    assert_eq!(project.sparcwalk("run program --format json -- 10").json()["output"], "55\n");
}

#[test]
fn the_status_is_the_guests_and_the_stats_are_written() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "recurse.s");
    project.sparcwalk("run recurse.s --windows 4 --stats stats.json").assert(55, &[]);
    let stats: Value = serde_json::from_str(&project.read("stats.json")).unwrap();
    assert_eq!([&stats["spills"], &stats["fills"], &stats["max_depth"]], [9, 9, 13]);
}

#[test]
fn a_fault_prints_the_line_the_cause_and_the_backtrace() {
    let project = Project::new();
    project.write("bad.s", "_start: call load\n nop\n nop\nload: ld [%sp+2], %o0\n");
    // SIGBUS is 10 on SPARC.
    let parts =
        ["bad.s:", "ld [%sp+2], %o0", "align", "in load at bad.s:4", "in _start at bad.s:1"];
    project.sparcwalk("run bad.s").assert(138, &parts);
}

#[test]
fn its_own_failures_exit_with_125_and_name_the_file() {
    let project = Project::new();
    project.write("spin.s", "_start: ba _start\n nop\n").write("notes.txt", "hello");
    project.write("typo.s", "_start: nop\n mvo 1, %o0\n");
    project.sparcwalk("run spin.s --max-steps 100").assert(125, &["spin.s", "100 steps", "_start"]);
    project.sparcwalk("run missing.s").assert(125, &["missing.s"]);
    project.sparcwalk("run notes.txt").assert(125, &["notes.txt"]);
    project.sparcwalk("run typo.s").assert(125, &["typo.s:2", "mvo 1, %o0"]);
    project.sparcwalk("run spin.s --windows 2").assert(125, &["3 to 32"]);
}

#[test]
fn input_that_trickles_through_a_pipe_is_read_as_from_a_file() {
    let project = Project::new();
    // It exits with the count of one read.
    let read_once = "_start: clr %o0\n add %sp, 64, %o1\n mov 16, %o2\n mov 3, %g1\n ta 0x10\n";
    project.write("count.s", format!("{read_once} mov 1, %g1\n ta 0x10\n"));
    let mut child = project.command(["run", "count.s"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    for piece in ["ab\n", "cd\n"] {
        stdin.write_all(piece.as_bytes()).unwrap();
        thread::sleep(Duration::from_millis(200));
    }
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(6));
}
