//! The default walker is exact at every instruction of the runtime, and `check` is silent.

use rayon::prelude::*;
use sparcwalk::runtime::{Stress, Tier};
use sparcwalk::sweep::{BuiltIn, SweepOptions};
use sparcwalk::{Session, SessionOptions, isa::Arch, simulator::BufferConsole};

use super::{Setting, classes, samples};

/// What is wrong with the first `steps` of a run.
fn faults(main: &str, arguments: &[&str], setting: Setting, steps: u64) -> Option<String> {
    let program = setting.load(classes(), main);
    let options = SessionOptions { max_steps: Some(steps), ..setting.options(arguments) };
    let start = || Session::start(&program, &options).unwrap();
    let console = &mut BufferConsole::default();
    let sweep =
        start().sweep(&|| BuiltIn::Default.make(), &SweepOptions::default(), console).unwrap();
    let check = start().check(console);
    (sweep.exact != sweep.points || !check.violations.is_empty())
        .then(|| format!("{main}, {setting:?}:\n{sweep}\n{check}"))
}

#[test]
fn walks_are_exact_through_adapters_deoptimization_and_threads() {
    let cases = [
        ("ManyArguments", Arch::V8, Tier::Mixed),
        ("ManyArguments", Arch::V9, Tier::Compile),
        ("Unwinding", Arch::V9, Tier::Mixed),
        ("LateSubclass", Arch::V8, Tier::Compile),
        ("ParkedFrames", Arch::V9, Tier::Mixed),
    ];
    for (nth, (main, arch, tier)) in cases.into_iter().enumerate() {
        let stress = Stress { deopt: true, gc: nth % 2 == 0 };
        let setting = Setting { arch, windows: [3, 8, 32][nth % 3], tier, stress };
        if let Some(fault) = faults(main, &[], setting, 60_000) {
            panic!("{fault}");
        }
    }
}

#[test]
#[ignore = "long: run scripts/java-conformance"]
fn walks_are_exact_in_every_sample() {
    let compiling = Setting::all().into_iter().filter(|it| it.tier != Tier::Interpret);
    let cases = samples().into_iter().flat_map(|it| [it.clone(), it]).zip(compiling.cycle());
    let failures: Vec<String> = (cases.collect::<Vec<_>>().into_par_iter())
        .filter_map(|((main, arguments), setting)| {
            // A walk takes as long as the stack is deep.
            faults(&main, &arguments, setting, if main == "Overflow" { 50_000 } else { 1_000_000 })
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
