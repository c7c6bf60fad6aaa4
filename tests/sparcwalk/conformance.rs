//! GCC's torture tests: programs that nobody here wrote, judged by QEMU.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use sparcwalk::simulator::{BufferConsole, Engine};
use sparcwalk::{Ending, GuestFiles, Program, Session, SessionOptions};
use sparcwalk_oracles::{Reference, TortureCase, probing_torture_cases, torture_cases};

/// The sample is every 50th test.
pub const SAMPLE: usize = 50;

fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("conformance")
}

pub fn cases(nth: usize) -> Vec<TortureCase> {
    torture_cases(&cache(), nth)
}

pub fn probing_cases(nth: usize) -> Vec<TortureCase> {
    probing_torture_cases(&cache(), nth)
}

/// Every engine must come to the same ending, with the same counts.
fn ending(case: &TortureCase) -> Ending {
    let program = Program::load(std::slice::from_ref(&case.executable), None).unwrap();
    let options = SessionOptions {
        max_steps: Some(20_000_000_000),
        // Three tests write to a file that `tmpnam` names. Each build needs a name of its own.
        files: GuestFiles { allowed: vec!["/tmp".into()], sysroot: None },
        seed: BuildHasherDefault::<DefaultHasher>::default().hash_one(&case.name),
        ..SessionOptions::default()
    };
    let run = |engine: &Engine| {
        let options = SessionOptions { engine: *engine, ..options.clone() };
        let mut session = Session::start(&program, &options).unwrap();
        (session.finish(&mut BufferConsole::default()), session.stats())
    };
    let mut runs: Vec<_> = Engine::available().iter().map(run).collect();
    let has_jit = cfg!(all(target_arch = "x86_64", target_os = "linux"));
    assert_eq!(runs.len() > 1, has_jit, "the JIT does not start");
    assert!(runs.iter().all(|run| *run == runs[0]), "{}: {runs:?}", case.name);
    runs.remove(0).0
}

fn assert_conforms(nth: usize) {
    let verdict = |case: &TortureCase| match case.reference() {
        Reference::Unbuilt => "not built by GCC",
        reference => match (reference, ending(case) == Ending::Exited(0)) {
            (Reference::Passes, true) => "pass",
            (Reference::Passes, false) => "FAIL HERE ONLY",
            (_, true) => "fail under QEMU only",
            (_, false) => "fail under both",
        },
    };
    let cases = cases(nth);
    let mut names = BTreeMap::<&str, Vec<&str>>::new();
    for (case, verdict) in cases.iter().zip(cases.par_iter().map(verdict).collect::<Vec<_>>()) {
        names.entry(verdict).or_default().push(&case.name);
    }
    for (verdict, names) in &names {
        let listed = if *verdict == "pass" { &[][..] } else { names };
        println!("{} {verdict} {}", names.len(), listed.join(" "));
    }
    assert_eq!(names.get("FAIL HERE ONLY"), None);
    assert!(names["pass"].len() * 10 > cases.len() * 9, "the reference tools are not working");
}

#[test]
fn a_sample_passes_wherever_qemu_does() {
    assert_conforms(SAMPLE);
}

#[test]
#[ignore = "long: run scripts/conformance"]
fn all_pass_wherever_qemu_does() {
    assert_conforms(1);
}
