//! `check`: silent on correct programs, and at the right instruction in wrong ones.

mod command;
mod deep;
mod engines;
mod frame_sizes;
mod kernels;
mod limits;
mod silence;
mod wrong_programs;

use sparcwalk::{
    Program, Session, SessionOptions,
    check::CheckReport,
    isa::Arch,
    program::SourceFile,
    simulator::{BufferConsole, Engine, WindowCount},
};

fn options(windows: u8) -> SessionOptions {
    let windows = WindowCount::new(windows).unwrap();
    SessionOptions { windows, max_steps: Some(20_000_000), ..SessionOptions::default() }
}

fn assembled(source: &str, arch: Arch) -> Program {
    let file = SourceFile { name: "case.s".into(), bytes: source.into() };
    Program::from_assembly(&[file], Some(arch)).unwrap()
}

/// The report, which must be the same on both engines.
fn check(program: &Program, options: &SessionOptions) -> CheckReport {
    let with = |engine| {
        let options = SessionOptions { engine, ..options.clone() };
        Session::start(program, &options).unwrap().check(&mut BufferConsole::default())
    };
    let report = with(Engine::Interpreter);
    if Engine::available().contains(&Engine::EagerJit) {
        assert_eq!(with(Engine::EagerJit), report, "the engines differ");
    }
    report
}
