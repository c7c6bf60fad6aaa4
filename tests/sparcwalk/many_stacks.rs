//! The truth and the walker on the shapes of kernels and fiber libraries.

use sparcwalk::{
    Environment, Program, Session, SessionOptions,
    frames::Target,
    isa::{Addr, Arch, Reg},
    simulator::{BufferConsole, Engine, Stop, Until, WindowCount},
};
use sparcwalk_oracles::{Executable, compile, sample};

use crate::{project::Project, sweep_command::counts};

const BARE: [&str; 6] = [
    "-mcpu=leon3",
    "-fno-pie",
    "-static",
    "-nostdlib",
    "-ffreestanding",
    "-Wl,-N,-Ttext=0x40000000,--build-id=none",
];

/// `shadow.c` with each way to switch, and how many frames lie beyond a task's record at most.
fn shadowed() -> Vec<(Executable, Environment, usize)> {
    let start = sample("bare/start.s");
    let bare = [&BARE[..], &[start.to_str().unwrap()]].concat();
    [
        ("-DCONTEXT", Arch::V8Plus, 3),
        ("-DCONTEXT", Arch::V9, 3),
        ("-DJUMP", Arch::V8Plus, 3),
        ("-DCOPY", Arch::V8Plus, 3),
        ("-DPREEMPT", Arch::V8, 1),
    ]
    .map(|(switch, arch, beyond)| {
        let (more, environment) = match arch {
            Arch::V8 => (&bare[..], Environment::Bare),
            _ => (&["-static"][..], Environment::Linux),
        };
        let flags = [&["-O1", "-finstrument-functions", switch], more].concat();
        (compile(&sample("tasks/shadow.c"), arch, &flags), environment, beyond)
    })
    .into()
}

/// Sweeps a whole run, which must be exact. Gives the share of the points that were in transit.
#[track_caller]
fn swept(executable: &Executable, options: &str) -> f64 {
    let project = Project::new();
    project.write("program", std::fs::read(&executable.path).unwrap());
    let ran =
        project.sparcwalk(&format!("sweep program --format json --max-steps 1000000 {options}"));
    let report = ran.json();
    let [points, exact, refused, wrong] = counts(&report);
    assert_eq!((refused, wrong, &report["unknown"]), (0, 0, &0.into()), "{:#}", report["failures"]);
    (points - exact) as f64 / points as f64
}

#[test]
fn the_truth_is_the_record_that_each_task_keeps_of_its_calls() {
    for (executable, environment, beyond) in shadowed() {
        let program = Program::load(std::slice::from_ref(&executable.path), None).unwrap();
        for (windows, &engine) in [4, 8, 32].into_iter().zip(Engine::available().iter().cycle()) {
            let windows = WindowCount::new(windows).unwrap();
            let options = SessionOptions { environment, windows, engine, ..Default::default() };
            let mut run = Session::start(&program, &options).unwrap();
            let breakpoints = [run.symbols().address_of("probe").unwrap()].into_iter().collect();
            let until = Until { breakpoints, step: Some(2_000_000), ..Until::default() };
            let (console, mut probes) = (&mut BufferConsole::default(), [0; 3]);
            let end = loop {
                let stop = run.machine.run(console, &until);
                let thread = run.machine.thread();
                if stop != Stop::Breakpoint {
                    break stop;
                }
                let [sites, depth, task] =
                    [0, 1, 2].map(|n| thread.arch().truncate(thread.register(Reg::out(n))));
                let site = |n| thread.read_word(Addr(sites + n * thread.arch().word_size()));
                let record: Vec<_> = (0..depth).rev().map(|n| Addr(site(n).unwrap())).collect();
                // The probe, the hook and the function that is being entered come first.
                let truth: Vec<Addr> = thread.true_frames().skip(3).map(|it| it.pc).collect();
                let (ours, older) = truth.split_at(record.len().min(truth.len()));
                let step = run.stats().instructions;
                assert_eq!(ours, record, "{environment:?} {} at step {step}", thread.arch());
                assert!(older.len() <= beyond && !thread.in_transit(), "{older:?} at step {step}");
                probes[task as usize] += 1;
                run.machine.step(console);
            };
            assert_eq!(end, Stop::Exited(0));
            assert!(probes.iter().all(|count| *count > 20), "{probes:?}");
        }
    }
}

#[test]
fn walks_are_exact_however_tasks_take_turns() {
    for (index, (executable, environment, _)) in shadowed().into_iter().enumerate() {
        let options = if environment == Environment::Bare { "--env bare" } else { "" };
        // Most of a run that copies its stacks goes into the copies.
        let most = if index == 3 { 0.6 } else { 0.1 };
        let share = swept(&executable, options);
        assert!(share < most, "{index}: {share}");
    }
}

#[test]
fn handlers_that_move_windows_and_stacks_are_walked_at_every_instruction() {
    for name in ["reset-slot.s", "interrupt-stack.s", "visit-windows.s"] {
        let executable = compile(&sample(&format!("tasks/{name}")), Arch::V8, &BARE);
        assert_eq!(swept(&executable, "--env bare"), 0.0, "{name}");
    }
}

#[test]
fn a_task_that_ends_its_own_chain_has_a_root() {
    let project = Project::new();
    project.copy("tests/programs/tasks/task-root.s", "task.s");
    project.sparcwalk("sweep task.s --within work").assert(0, &["2 points: 2 exact"]);
    project.sparcwalk("sweep task.s").assert(0, &["0 refused, 0 wrong"]);
}

#[test]
fn a_switch_is_in_transit_only_while_it_lasts() {
    for (name, arch, level, most) in
        [("copied-stack.c", Arch::V8Plus, "-O1", 0.07), ("resume-on-top.c", Arch::V9, "-O2", 0.005)]
    {
        let executable = compile(&sample(&format!("tasks/{name}")), arch, &[level, "-static"]);
        assert!(swept(&executable, "") < most, "{name}");
    }
}

#[test]
fn code_of_unusual_builds_is_walked_at_every_instruction() {
    let both = [Arch::V8Plus, Arch::V9];
    let builds: [(&str, &[&str], &[Arch]); 5] = [
        ("tasks/flat-signal.c", &["-static", "-mflat"], &both),
        ("tasks/closure.c", &["-static"], &both),
        ("shapes.c", &["-static", "-mstd-struct-return"], &both[..1]),
        ("shapes.c", &["-static", "-s"], &both),
        ("shapes.c", &[], &both),
    ];
    for (name, flags, arches) in builds {
        for &arch in arches {
            let executable = compile(&sample(name), arch, &[&["-O2"], flags].concat());
            let share = swept(&executable, "--sysroot /usr/sparc64-linux-gnu");
            assert_eq!(share, 0.0, "{name} {flags:?} {arch}");
        }
    }
}

#[test]
fn a_task_with_a_null_link_has_a_root() {
    let project = Project::new();
    project.copy("tests/programs/tasks/no-way-back.s", "task.s");
    project.sparcwalk("sweep task.s --from task").assert(0, &["6 points: 6 exact"]);
}

#[test]
fn handlers_behind_a_pointer_are_walked() {
    let executable = compile(&sample("tasks/single-vector.s"), Arch::V8, &BARE);
    assert_eq!(swept(&executable, "--env bare"), 0.0);
}

#[test]
fn stripped_jumps_and_trampolines_are_walked() {
    for arch in [Arch::V8Plus, Arch::V9] {
        for name in ["tasks/library-shapes.c", "nested.c"] {
            let executable = compile(&sample(name), arch, &["-O2", "-static", "-s"]);
            assert!(swept(&executable, "") < 0.005, "{name} {arch}");
        }
    }
}
