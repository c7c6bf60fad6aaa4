//! The default walker against the true stack, before every instruction of real programs.

use std::path::Path;

use sparcwalk::{
    Ending, Program, Session, SessionOptions,
    isa::Arch,
    simulator::{BufferConsole, WindowCount},
    sweep::{BuiltIn, Report, SweepOptions, Verdict},
};
use sparcwalk_oracles::{Executable, Reference, binutil, compile, sample, stdout_of};

use crate::conformance;

/// From `_start` to the exit.
fn sweep(path: &Path, windows: u8) -> Report {
    let program = Program::load(&[path.to_owned()], None).unwrap();
    let windows = WindowCount::new(windows).unwrap();
    let machine = SessionOptions { windows, ..SessionOptions::default() };
    let options = SweepOptions::default();
    let mut session = Session::start(&program, &machine).unwrap();
    let console = &mut BufferConsole::default();
    let report = session.sweep(&|| BuiltIn::Default.make(), &options, console).unwrap();
    assert!(matches!(session.ending(), Some(Ending::Exited(_))), "{:?}", session.ending());
    assert_eq!(report.points, session.stats().instructions);
    report
}

fn assert_exact(executable: &Executable, windows: u8, flags: &[&str]) {
    let report = sweep(&executable.path, windows);
    assert!(report.exact == report.points, "{} {flags:?}\n{report}", executable.arch);
}

#[test]
fn glibc_programs_are_walked_exactly() {
    for arch in [Arch::V8Plus, Arch::V9] {
        for (level, windows) in [("-O0", 3), ("-O2", 8), ("-Os", 32)] {
            for flags in [[level, "-static", "-fpie"], [level, "-static", "-fno-pie"]] {
                assert_exact(&compile(&sample("shapes.c"), arch, &flags), windows, &flags);
            }
        }
    }
}

#[test]
fn code_that_keeps_its_links_on_the_stack_is_walked_exactly() {
    for arch in Arch::ALL {
        for level in ["-O0", "-O2"] {
            let flags = [level, "-mflat", "-static", "-nostdlib", "-fno-pie"];
            assert_exact(&compile(&sample("freestanding.c"), arch, &flags), 8, &flags);
        }
    }
}

#[test]
fn non_local_jumps_are_walked_exactly_unless_in_transit() {
    for arch in [Arch::V8Plus, Arch::V9] {
        let report = sweep(&compile(&sample("nonlocal.cc"), arch, &["-O2", "-static"]).path, 8);
        let transit_is_brief = report.in_transit > 0 && report.in_transit * 20 < report.points;
        assert!(report.verdict() == Verdict::Exact && transit_is_brief, "{arch}\n{report}");
    }
}

#[test]
fn the_conformance_sample_is_walked_exactly() {
    let (mut swept, mut failed) = (0, String::new());
    for case in conformance::cases(conformance::SAMPLE) {
        if case.reference() == Reference::Passes {
            let report = sweep(&case.executable, 8);
            swept += 1;
            if report.verdict() != Verdict::Exact {
                failed += &format!("{}\n{report:.2}\n", case.name);
            }
        }
    }
    assert!(swept > 100 && failed.is_empty(), "{swept} programs\n{failed}");
}

#[test]
fn code_that_never_returns_is_walked_exactly() {
    // Padding after `exit` runs into `_start`, and a trampoline leads to a `goto`.
    let names = ["v9-O2/builtin-bitops-1", "v8plus-O2/nestfunc-6"];
    let cases = conformance::cases(1);
    for name in names {
        let case = cases.iter().find(|case| case.name == name).unwrap();
        assert_eq!(case.reference(), Reference::Passes);
        let report = sweep(&case.executable, 8);
        assert!(report.verdict() == Verdict::Exact, "{name}\n{report}");
    }
}

#[test]
fn a_stripped_program_is_refused_at_worst() {
    for arch in [Arch::V8Plus, Arch::V9] {
        for level in ["-O0", "-O2"] {
            let executable = compile(&sample("shapes.c"), arch, &[level, "-static"]);
            stdout_of(binutil("strip").arg(&executable.path));
            let report = sweep(&executable.path, 8);
            let is_sound = report.wrong == 0 && report.refused * 50 < report.exact;
            assert!(is_sound, "{arch} {level}\n{report}");
        }
    }
}
