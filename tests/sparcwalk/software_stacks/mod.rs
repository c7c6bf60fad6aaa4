//! Software stacks, through the VM in scenarios/cog.

mod generator;
mod images;
mod lazy_become;
mod reports;
mod walk;

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use sparcwalk::{
    Ending, Program, Session, SessionOptions,
    frames::dump::{Detail, SoftwareDump},
    isa::Arch,
    simulator::BufferConsole,
};

use crate::project::{Project, repository};

const ARCHES: [Arch; 2] = [Arch::V8, Arch::V9];

fn shipped(name: &str) -> PathBuf {
    repository().join("scenarios/cog").join(name)
}

fn sample(name: &str, arch: Arch) -> Program {
    Program::load(&[shipped(name)], Some(arch)).unwrap()
}

/// Assembles `body` into the VM, with `settings` before it.
fn program(settings: &str, body: &str, arch: Arch) -> Program {
    let project = Project::new();
    project.write("program.s", format!("{settings}\n.include {:?}\n{body}", shipped("vm/vm.s")));
    Program::load_including(&[project.path("program.s")], Some(arch), &[shipped("")]).unwrap()
}

fn options() -> SessionOptions {
    let code_maps = vec![shipped("objects.map.json"), shipped("cog.map.json")];
    SessionOptions { code_maps, max_steps: Some(50_000_000), ..SessionOptions::default() }
}

fn start(program: &Program) -> Session<'_> {
    Session::start(program, &options()).unwrap()
}

/// `#N` counts from where the session stands.
fn run_to(session: &mut Session<'_>, stop: &str) -> SoftwareDump {
    let stops = [stop.parse().unwrap()];
    let (mut dump, missed) =
        session.dump_at(&stops, Detail::Compact, &mut BufferConsole::default()).unwrap();
    assert!(missed.is_none(), "{missed:?}");
    dump.stops.remove(0).stack.software.unwrap()
}

/// What it prints from here on. It must exit with 0.
fn output(mut session: Session<'_>) -> String {
    let mut console = BufferConsole::default();
    let ending = session.finish(&mut console);
    let output = String::from_utf8(console.stdout).unwrap();
    assert_eq!(ending, Ending::Exited(0), "{output}");
    output
}

fn seeded(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(1);
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 0, ..Config::default() }
}
