//! Correct programs, in which `check` must find nothing.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sparcwalk::check::{Perturbation, check_perturbed};
use sparcwalk::{
    Environment, Program, Session, SessionOptions, isa::Arch, simulator::BufferConsole,
};
use sparcwalk_oracles::{Reference, TortureCase, binutil, compile, sample, stdout_of};

use super::{check, options};
use crate::{
    conformance::{cases, probing_cases},
    project::repository,
};

const HOSTED: [Arch; 2] = [Arch::V8Plus, Arch::V9];

fn load(path: &Path) -> Program {
    Program::load(&[path.to_owned()], None).unwrap()
}

#[track_caller]
fn assert_silent(program: &Program, change: impl Fn(&mut SessionOptions), what: &str) {
    for windows in [3, 8, 32] {
        let mut options = options(windows);
        options.files.sysroot = Some("/usr/sparc64-linux-gnu".into());
        change(&mut options);
        // Compiling all of a C library is slow, so the engines race at one count.
        let report = match windows {
            3 => check(program, &options),
            _ => Session::start(program, &options).unwrap().check(&mut BufferConsole::default()),
        };
        let has_exited = report.end.as_ref().is_some_and(|end| end.contains("exited"));
        assert!(report.violations.is_empty() && has_exited, "{what}, {windows} windows\n{report}");
    }
}

fn assert_builds_are_silent(sources: &[PathBuf], builds: &[&[&str]]) {
    let jobs = sources.iter().flat_map(|source| builds.iter().map(move |flags| (source, flags)));
    let jobs: Vec<_> = jobs.flat_map(|job| HOSTED.map(|arch| (job, arch))).collect();
    jobs.par_iter().for_each(|((source, flags), arch)| {
        let program = load(&compile(source, *arch, flags).path);
        assert_silent(&program, |_| {}, &format!("{source:?} {arch} {flags:?}"));
    });
}

#[test]
fn on_every_frame_shape() {
    assert_builds_are_silent(
        &[sample("shapes.c")],
        &[
            &["-O0", "-static"],
            &["-O2", "-pie"],
            &["-Os", "-static", "-fno-pie"],
            &["-O0", "-static", "-mflat"],
            &["-O2", "-static", "-mflat"],
            &["-O2", "-static", "-fstack-clash-protection", "-fstack-protector-all"],
            &["-O1", "-static", "-fstack-check"],
        ],
    );
}

#[test]
fn on_the_probes_of_a_frame_that_grows() {
    let flags = ["-O0", "-O2", "-Os"].map(|it| [it, "-static", "-fstack-clash-protection"]);
    let source = repository().join("tests/sparcwalk/check/growing.c");
    assert_builds_are_silent(&[source], &flags.each_ref().map(|it| &it[..]));
}

#[test]
fn on_exceptions_longjmp_and_contexts() {
    let builds: &[&[&str]] = &[&["-O0", "-static"], &["-O2", "-pie"], &["-Os", "-static"]];
    assert_builds_are_silent(&[sample("nonlocal.cc")], builds);
}

#[test]
fn on_a_stripped_program() {
    for arch in HOSTED {
        let executable = compile(&sample("nonlocal.cc"), arch, &["-O2", "-static"]);
        stdout_of(binutil("strip").arg(&executable.path));
        assert_silent(&load(&executable.path), |_| {}, &arch.to_string());
    }
}

#[test]
fn on_threads_signals_and_jumps() {
    let folder = repository().join("tests/machine/linux");
    let sources = ["threads.c", "signals.c", "timers.c", "jumps.c"].map(|name| folder.join(name));
    assert_builds_are_silent(&sources, &[&["-O1", "-static", "-w"], &["-O1", "-pie", "-w"]]);
}

#[test]
fn on_a_kernel_with_its_own_trap_handlers() {
    let main = sample("bare/main.c");
    let link = "-Wl,-N,-Ttext=0x40000000,--build-id=none";
    let flags = ["-O1", "-fno-pie", "-static", "-nostdlib", link, main.to_str().unwrap()];
    let program = load(&compile(&sample("bare/start.s"), Arch::V8, &flags).path);
    assert_silent(&program, |options| options.environment = Environment::Bare, "bare");
}

#[test]
fn on_a_virtual_machine() {
    let folder = repository().join("scenarios/managed");
    for (arch, map) in [(Arch::V8, "vm32.map.json"), (Arch::V9, "vm64.map.json")] {
        let program = Program::load(&[folder.join("vm.s")], Some(arch)).unwrap();
        for arguments in [vec![], vec![b"results".to_vec()]] {
            let change = |options: &mut SessionOptions| {
                (options.code_maps, options.arguments) =
                    (vec![folder.join(map)], arguments.clone());
            };
            assert_silent(&program, change, map);
        }
    }
}

#[test]
fn under_perturbation() {
    for (source, arch) in [("shapes.c", Arch::V9), ("nonlocal.cc", Arch::V8Plus)] {
        let program = load(&compile(&sample(source), arch, &["-O2", "-static"]).path);
        let console = &mut BufferConsole::default();
        let (_, report) =
            check_perturbed(&program, &options(8), &Perturbation::default(), console).unwrap();
        assert!(report.violations.is_empty() && report.reruns == 6, "{report}");
    }
}

fn assert_silent_on_torture_tests(cases: Vec<TortureCase>) {
    let passing: Vec<_> =
        cases.into_par_iter().filter(|case| case.reference() == Reference::Passes).collect();
    let reports = passing.par_iter().enumerate().filter_map(|(index, case)| {
        let stripped = case.stripped();
        [(&*case.executable, ""), (&*stripped, ", stripped")].into_iter().find_map(|(path, how)| {
            let report = check(&load(path), &options([3, 8, 32][index % 3]));
            (!report.violations.is_empty()).then(|| format!("{}{how}\n{report}", case.name))
        })
    });
    let reports: Vec<String> = reports.collect();
    println!("{} programs, {} with violations", passing.len(), reports.len());
    assert!(passing.len() > 100 && reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
fn on_a_sample_of_torture_tests() {
    assert_silent_on_torture_tests(cases(50));
}

#[test]
#[ignore = "long: run scripts/conformance"]
fn on_all_torture_tests() {
    assert_silent_on_torture_tests([cases(1), probing_cases(1)].concat());
}
