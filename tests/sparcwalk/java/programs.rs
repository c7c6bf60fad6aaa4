//! Programs print what `java` prints.

use std::{collections::BTreeSet, fs, ops::Range, path::Path};

use rayon::prelude::*;
use sparcwalk::runtime::{Stress, Tier};
use sparcwalk::{Ending, Session, isa::Arch, simulator::BufferConsole};
use sparcwalk_oracles::{java, javac};

use super::{Setting, classes, generator, samples};

/// A line for each setting in which the program does otherwise.
pub(super) fn differences(
    folder: &Path,
    main: &str,
    arguments: &[&str],
    settings: &[Setting],
) -> Vec<String> {
    let expected = java(folder, main, arguments, b"");
    assert!(expected.status.success() && !expected.stdout.is_empty(), "{main}: {expected:?}");
    let differs = |setting: &Setting| {
        let (program, mut console) = (setting.load(folder, main), BufferConsole::default());
        let ending =
            Session::start(&program, &setting.options(arguments)).unwrap().finish(&mut console);
        let [printed, errors] =
            [&console.stdout, &console.stderr].map(|it| String::from_utf8_lossy(it));
        (ending != Ending::Exited(0) || console.stdout != expected.stdout)
            .then(|| format!("{main}, {setting:?}: {ending}\n{printed}{errors}"))
    };
    settings.par_iter().filter_map(differs).collect()
}

/// `count` settings for the `nth` program. Between them, the programs go through all.
pub(super) fn some_settings(nth: usize, count: usize) -> Vec<Setting> {
    Setting::all().into_iter().cycle().skip(nth * count).take(count).collect()
}

fn compare_samples(settings_each: usize, is_included: impl Fn(&str) -> bool) {
    let samples: Vec<_> = samples().into_iter().filter(|(name, _)| is_included(name)).collect();
    assert!(samples.len() > 25);
    let failures: Vec<String> = (samples.par_iter().enumerate())
        .flat_map(|(nth, (main, arguments))| {
            differences(classes(), main, arguments, &some_settings(nth, settings_each))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn compare_generated(seeds: Range<u64>, settings_each: usize) {
    let folder = tempfile::tempdir().unwrap();
    let write = |seed| {
        let path = folder.path().join(format!("Generated{seed}.java"));
        fs::write(&path, generator::program(seed)).unwrap();
        path
    };
    javac(&seeds.clone().map(write).collect::<Vec<_>>(), folder.path(), &[]);
    let failures: Vec<String> = (seeds.into_par_iter())
        .flat_map(|seed| {
            differences(
                folder.path(),
                &format!("Generated{seed}"),
                &[],
                &some_settings(seed as usize, settings_each),
            )
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_settings_are_every_pairing() {
    let all: BTreeSet<String> = Setting::all().iter().map(|it| format!("{it:?}")).collect();
    assert_eq!(all.len(), 2 * 3 * 3 * 4);
}

#[test]
fn samples_print_what_java_prints() {
    compare_samples(3, |name| name != "Speculation");
}

#[test]
fn generated_programs_print_what_java_prints() {
    compare_generated(0..6, 4);
}

#[test]
fn speculation_prints_what_java_prints() {
    let setting = |arch, tier| Setting { arch, windows: 3, tier, stress: Stress::default() };
    let settings = [setting(Arch::V8Plus, Tier::Mixed), setting(Arch::V9, Tier::Compile)];
    assert_eq!(differences(classes(), "Speculation", &[], &settings), [""; 0]);
}

#[test]
fn compiled_code_runs_five_times_fewer_instructions() {
    for arch in [Arch::V8, Arch::V9] {
        let [interpreted, compiled] = [Tier::Interpret, Tier::Compile].map(|tier| {
            let setting = Setting { arch, windows: 8, tier, stress: Stress::default() };
            let program = setting.load(classes(), "Kernels");
            let mut session = Session::start(&program, &setting.options(&[])).unwrap();
            assert_eq!(session.finish(&mut BufferConsole::default()), Ending::Exited(0));
            session.stats().instructions
        });
        assert!(interpreted >= 5 * compiled, "{arch}: {interpreted} and {compiled}");
    }
}

#[test]
#[ignore = "long: run scripts/java-conformance"]
fn samples_print_what_java_prints_in_every_setting() {
    compare_samples(72, |_| true);
}

#[test]
#[ignore = "long: run scripts/java-conformance"]
fn many_generated_programs_print_what_java_prints() {
    compare_generated(0..144, 6);
}
