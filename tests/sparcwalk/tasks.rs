//! Suspended tasks and fibers. The programs' source says where each waits, and GDB and QEMU agree.

use std::fs;

use serde_json::Value;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{compile, qemu_board, sample};

use crate::{project::Project, record_remote::record_from};

const KERNELS: [&str; 3] = ["-DRTEMS", "-DMONITOR", "-DUNLISTED"];
const ALL_TASKS: [&str; 4] = [
    "4 T2 root: reached body",
    "2 T0 root: run descend body",
    "3 T1 root: run descend descend body",
    "5 T3 root: body",
];

fn kernel(options: &[&str]) -> Project {
    let source = sample("tasks/kernel.c");
    let flags = ["-mcpu=leon3", "-O1", "-fno-pie", "-static", "-nostdlib", "-ffreestanding"];
    let more = ["-Wl,-N,-Ttext=0x40000000,--build-id=none", source.to_str().unwrap()];
    let built = compile(&sample("bare/start.s"), Arch::V8, &[&flags[..], &more, options].concat());
    let project = Project::new();
    project.write("program", fs::read(&built.path).unwrap());
    project
}

fn fibers(arch: Arch) -> Project {
    let project = Project::new();
    project.build("tasks/fibers.c", arch, &["-O1", "-g", "-static"]);
    project
}

/// A line for each stack, the running one first. The C library's frames are left out.
fn stacks(stop: &Value) -> Vec<String> {
    let line = |stack: &Value| {
        let frames = stack["frames"].as_array().unwrap().iter();
        let names = frames.map(|frame| frame["function"].as_str().unwrap_or("??"));
        let own = names.filter(|name| !name.starts_with('_') && !name.ends_with("context"));
        let (name, end) = (stack["name"].as_str().unwrap_or("-"), stack["end"].as_str().unwrap());
        format!("{} {name} {end}: {}", stack["thread"], own.collect::<Vec<_>>().join(" "))
    };
    let others = stop["other_threads"].as_array().into_iter().flatten();
    [stop].into_iter().chain(others).map(line).collect()
}

fn stop(project: &Project, options: &str, status: i32) -> Value {
    let ran = project.sparcwalk(&format!("dump program --format json {options}"));
    ran.assert(status, &[]).json()["stops"][0].clone()
}

#[test]
fn a_kernels_structures_give_every_task_here_in_a_capture_and_under_qemu() {
    for kind in KERNELS {
        let (project, options) = (kernel(&["-g", kind]), "--env bare --at reached");
        assert_eq!(stacks(&stop(&project, options, 0)), ALL_TASKS, "{kind}");
        let text = ["thread 4 \"T2\"", "Thread 3 \"T1\", suspended"];
        project.sparcwalk(&format!("dump program {options}")).assert(0, &text);

        let mut qemu = qemu_board(8);
        qemu.args(["-kernel", "program", "-S", "-gdb", "unix:stub,server=on,wait=off"]);
        let remote = record_from(&project, &mut qemu, options).assert(0, &[]);
        assert_eq!(stacks(&remote.json()["stops"][0]), ALL_TASKS, "{kind}");
        let record = format!("record program {options} --capture -o scenarios/c.json");
        project.sparcwalk(&record).assert(0, &[]);
        assert_eq!(project.read("snapshots/c.snap").matches("task: T").count(), 4);
        fs::remove_file(project.path("program")).unwrap();
        project.sparcwalk("test --check").assert(0, &[]);
    }
}

#[test]
fn the_frames_say_which_task_runs_when_the_kernel_has_named_the_next() {
    for kind in KERNELS {
        let project = kernel(&["-g", kind]);
        let at = |nth| stacks(&stop(&project, &format!("--env bare --at switching#{nth}"), 0));
        assert_eq!(at(1)[..2], ["1 - root: switching main", "2 T0 root: body"]);
        assert_eq!(at(2)[..2], ["2 T0 root: switching run descend body", "3 T1 root: body"]);
    }
}

#[test]
fn a_damaged_list_ends_with_a_reason() {
    for (kind, reason) in [("-DRTEMS", "is not the control block"), ("-DMONITOR", "comes back to")]
    {
        let stop = stop(&kernel(&["-g", kind]), "--env bare --at reached#2", 0);
        assert!(stop["missing_tasks"].as_str().unwrap().contains(reason), "{kind}");
        assert_eq!(stacks(&stop).len(), 3);
    }
}

#[test]
fn the_tasks_of_an_unknown_kernel_are_those_seen_to_run_and_not_its_boot_stack() {
    let stop = stop(&kernel(&["-DRTEMS"]), "--env bare --at reached", 0);
    let expected = [
        "4 - root: reached body",
        "2 - root: run descend body",
        "3 - root: run descend descend body",
    ];
    assert_eq!(stacks(&stop), expected);
}

#[test]
fn a_fiber_is_shown_until_it_finishes_or_its_stack_goes() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let project = fibers(arch);
        let at = |nth, status| stacks(&stop(&project, &format!("--at reached#{nth}"), status));
        let (main, second) = ("1 - root: reached main", "1002 - root: descend descend fiber");
        let third = "1003 - root: descend descend descend descend fiber";
        assert_eq!(at(1, 0), [main, second, third], "{arch}");
        assert_eq!(at(2, 1), [main, second, "1003 - pc-outside-code: descend descend"]);
        assert_eq!(at(3, 0), [main, second, "1003 - overwritten: "]);
        assert_eq!(at(4, 0), ["1002 - root: reached descend descend fiber", "1 - root: main"]);
        assert_eq!(at(5, 0), [main]);
        assert_eq!(at(6, 0)[1..], ["1004 - root: descend descend fiber"]);
        assert_eq!(at(7, 0), [main]);

        let stops = "--at reached#1 reached#2 reached#3 reached#4";
        let record = format!("record program {stops} --capture -o scenarios/c.json");
        project.sparcwalk(&record).assert(0, &[]);
        assert_eq!(project.read("snapshots/c.snap").matches("task: ").count(), 7);
        project.sparcwalk("test --check").assert(0, &[]);
    }
}

#[test]
fn a_snapshot_with_no_tasks_passes_until_it_is_updated() {
    let project = fibers(Arch::V9);
    project.sparcwalk("record program --at reached -o scenarios/s.json").assert(0, &[]);
    let whole = project.read("snapshots/s.snap");
    let up_to = |task| &whole[..whole.find(task).unwrap()];
    project.write("snapshots/s.snap", up_to("  task: 1003"));
    project.sparcwalk("test --check").assert(1, &["task 1003", "is new"]);
    project.write("snapshots/s.snap", up_to("  task: 1002"));
    project.sparcwalk("test --check").assert(0, &[]);
    project.sparcwalk("test --update").assert(0, &[]);
    assert_eq!(project.read("snapshots/s.snap"), whole);
}

#[test]
fn gdb_lists_tasks_as_threads_and_walks_them() {
    let script =
        "break reached\ncontinue\ninfo threads\nthread apply all -ascending bt 3\nstepi\nkill";
    let transcript = kernel(&["-g", "-DRTEMS"]).debug("--env bare", script);
    let listed = ["1.4 (T2, running)", "1.2 (T0, suspended)", "1.3 (T1, suspended)"];
    let walked = ["(T1, suspended)", "#0", "run (", "descend (", "descend ("];
    transcript.shows(&listed).shows(&walked);

    let script = "break reached\ncontinue\nthread 3\nbt 6\ndelete\ncontinue";
    let frames = ["Thread 1.1003", "#1", "fibers.c:22", "#4", "fibers.c:19", "in fiber ("];
    fibers(Arch::V9).debug("", script).shows(&frames).shows(&["exited normally"]);

    // A call must return in the thread that made it.
    let script = "break reached\nignore 1 3\ncontinue\ndelete\ncall reached()\ninfo threads\nkill";
    fibers(Arch::V9).debug("", script).shows(&["1.1 (suspended)", "1.1002 (running)"]);
}
