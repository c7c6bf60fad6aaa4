//! Frames that no plain call made: trap handlers, trampolines and the first frames of threads.

use sparcwalk::isa::Arch;
use sparcwalk_oracles::sample;

use crate::project::{Project, each};

#[test]
fn the_walk_crosses_trap_frames() {
    let (project, main) = (Project::new(), sample("bare/main.c"));
    let link = "-Wl,-N,-Ttext=0x40000000,--build-id=none";
    let flags =
        ["-mcpu=leon3", "-O1", "-fno-pie", "-static", "-nostdlib", link, main.to_str().unwrap()];
    project.build("bare/start.s", Arch::V8, &flags);
    for windows in [3, 8, 32] {
        let run = format!("program --env bare --windows {windows} --format json");
        let stops = "on_interrupt#2 window_overflow+28 window_underflow+40";
        let dump = project.sparcwalk(&format!("dump {run} --at {stops}")).assert(0, &[]).json();
        for stop in dump["stops"].as_array().unwrap() {
            assert_eq!(stop["end"], "root", "{windows} windows, {}", stop["at"]);
            assert!(each(&stop["frames"], "kind").contains(&"signal".into()));
        }
        project.sparcwalk(&format!("sweep {run} --allow-refused")).assert(0, &["\"wrong\": 0"]);
    }
}

#[test]
fn trampolines_and_non_local_gotos_are_walked_exactly() {
    for arch in [Arch::V8Plus, Arch::V9] {
        for level in ["-O0", "-O2"] {
            let project = Project::new();
            project.build("nested.c", arch, &[level, "-static"]);
            project.sparcwalk("run program").assert(0, &[]);
            project.sparcwalk("sweep program").assert(0, &["0 refused, 0 wrong"]);
        }
    }
}

#[test]
fn threads_are_walked_exactly_from_their_first_instruction() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = Project::new();
        project.build("debuggee.c", arch, &["-O2", "-static", "-pthread"]);
        project.sparcwalk("sweep program -- threads").assert(0, &["0 refused, 0 wrong"]);
    }
}
