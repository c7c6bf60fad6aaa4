//! What makes a sweep fast changes nothing in its report.

use std::{num::NonZeroU64, path::PathBuf};

use sparcwalk::{
    Environment, Program, Session, SessionOptions,
    isa::Arch,
    simulator::{BufferConsole, WindowCount},
    sweep::{BuiltIn, Plan, Report, SweepOptions},
};
use sparcwalk_oracles::{assemble, compile, sample};

use crate::{
    project::{Project, repository},
    sweep_command::{counts, with_c},
};

const WALKERS: [BuiltIn; 3] = [BuiltIn::Default, BuiltIn::Flushed, BuiltIn::Memory];

fn sweep(program: &Program, machine: &SessionOptions, walker: &BuiltIn, plan: Plan) -> Report {
    let options = SweepOptions { plan, ..SweepOptions::default() };
    let mut session = Session::start(program, machine).unwrap();
    session.sweep(&|| walker.make(), &options, &mut BufferConsole::default()).unwrap()
}

fn assert_reuse_changes_nothing(files: &[PathBuf], machine: &SessionOptions) {
    let program = Program::load(files, None).unwrap();
    for (walker, every) in WALKERS.iter().flat_map(|walker| [(walker, 1), (walker, 7)]) {
        let [quick, plain] = [false, true].map(|walks_afresh| {
            let plan = Plan { every: NonZeroU64::new(every), walks_afresh, ..Plan::default() };
            sweep(&program, machine, walker, plan)
        });
        assert!(quick == plain, "{files:?}, every {every}:\n{quick}\n{plain}");
    }
}

fn with_windows(count: u8) -> SessionOptions {
    let windows = WindowCount::new(count).unwrap();
    SessionOptions { windows, max_steps: Some(30_000), ..SessionOptions::default() }
}

#[test]
fn each_change_to_an_outer_frame_is_noticed() {
    let built = assemble(&std::fs::read_to_string(sample("vandal.s")).unwrap(), Arch::V8);
    for windows in [3, 8, 32] {
        assert_reuse_changes_nothing(std::slice::from_ref(&built.path), &with_windows(windows));
    }
    let project = Project::new();
    project.write("program", std::fs::read(&built.path).unwrap());
    for (range, status, found) in [
        ("--until by_store", 0, "0 in transit"),
        ("--until by_system_call", 0, "0 wrong, 2 in transit"),
        ("--until by_patch", 1, "wrong-register in down, at 2 points"),
        ("--until by_spill", 1, "link-not-a-call in down, at 2 points"),
        ("", 1, "frame-too-small"),
    ] {
        project.sparcwalk(&format!("sweep program {range}")).assert(status, &[found]);
    }
}

#[test]
fn reused_verdicts_are_those_of_whole_walks() {
    for (source, arch, windows) in [("shapes.c", Arch::V9, 8), ("fiber.c", Arch::V8Plus, 4)] {
        let built = compile(&sample(source), arch, &["-O2", "-static"]);
        assert_reuse_changes_nothing(std::slice::from_ref(&built.path), &with_windows(windows));
    }
    let kernel = ["traps.s", "scheduler.s", "tasks.s"];
    let kernel = kernel.map(|name| repository().join("scenarios/kernel").join(name));
    let bare = SessionOptions { environment: Environment::Bare, ..with_windows(8) };
    assert_reuse_changes_nothing(&kernel, &bare);
}

#[test]
fn a_sparse_sweep_walks_at_the_same_points_as_a_dense_one() {
    let source = "__attribute__((noipa)) int leaf(int x) { return x * 3; }
        int nothing(void **pcs, int max) { return 0; }
        int main(void) { int sum = 0; for (int i = 0; i < 9000; i++) sum += leaf(i); return *(volatile int *)0; }";
    let project = with_c(source, Arch::V9, &["-O1", "-w", "-static"]);
    let report = |options: &str| {
        project.sparcwalk(&format!("sweep program --format json --walker {options}")).json()
    };
    let steps = report("default")["points"].as_u64().unwrap();
    // The last of these has the instruction that faults for a point.
    for every in [257, 4099, steps - 1] {
        let whole = counts(&report(&format!("flushed --every {every}")));
        assert_eq!(whole[0], steps.div_ceil(every));
        assert_eq!(counts(&report(&format!("guest:nothing --every {every}")))[0], whole[0]);
        let shard = |part| counts(&report(&format!("flushed --every {every} --shard {part}/2")));
        let (first, second) = (shard(1), shard(2));
        assert_eq!(whole, std::array::from_fn(|index| first[index] + second[index]));
    }
    let dense =
        |step: u64| report(&format!("flushed --from step:{step} --until step:{}", step + 1));
    let wrong: u64 = (0..steps).step_by(4099).map(|step| counts(&dense(step))[3]).sum();
    assert!(wrong > 0 && wrong == counts(&report("flushed --every 4099"))[3]);
}
