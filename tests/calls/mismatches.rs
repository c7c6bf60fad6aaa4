//! `check` names the calls that go wrong between two compilers, and no others.

use std::{collections::BTreeMap, ops::Range};

use sparcwalk::{check::CheckRule, isa::Arch};

use crate::{
    generator::generate,
    toolchain::{Build, Compiler, check},
};

#[derive(Debug, Default)]
struct Tally {
    /// Calls between two compilers that went wrong, and those of them that were named.
    wrong: u64,
    named: u64,
    /// The named ones that are blamed on GCC, which the ABI was held to.
    blamed_on_gcc: u64,
    /// Those that are blamed on Clang; the rest name no one side.
    blamed_on_clang: u64,
    /// Calls that went right, with one compiler and with two; and those of them that were reported.
    matched: u64,
    matched_alarms: u64,
    agreed: u64,
    agreed_alarms: u64,
    /// Calls that went wrong with one compiler on both sides.
    miscompiled: u64,
}

/// Gives a tally with debug information, and one without.
fn measure(
    seeds: Range<u64>,
    calls: usize,
    levels: &[&str],
    is_whole: bool,
) -> BTreeMap<bool, Tally> {
    use Compiler::{Clang, Gcc};
    let mut tallies = BTreeMap::<bool, Tally>::new();
    for (seed, arch) in seeds.flat_map(|seed| [(seed, Arch::V8Plus), (seed, Arch::V9)]) {
        let generated = generate(seed, arch, calls, true);
        let build = Build::of(&generated, arch);
        // Each seed pairs the levels in another way.
        let level = |turn: u64| levels[(turn % levels.len() as u64) as usize];
        let (caller_level, callee_level) = (level(seed), level(seed + seed / levels.len() as u64));
        let callers =
            [Gcc, Clang].map(|it| (it, build.object("caller", it, &["-g", caller_level])));
        let callees =
            [Gcc, Clang].map(|it| (it, build.object("callee", it, &["-g", callee_level])));
        for ((from, caller), (to, callee)) in
            callers.iter().flat_map(|a| callees.iter().map(move |b| (a, b)))
        {
            for has_debug in [true, false].into_iter().filter(|it| *it || is_whole) {
                let program = build.link(caller, callee, if has_debug { &[] } else { &["-Wl,-S"] });
                let tally = tallies.entry(has_debug).or_default();
                for (number, call) in generated.calls.iter().enumerate() {
                    let report = check(&program, number);
                    let went_right = report.end.as_ref().unwrap().ends_with("status 0");
                    let found = report.violations.iter().find(|it| {
                        use CheckRule::{ArgumentMismatch, ResultMismatch, StructReturn};
                        matches!(it.rule, ArgumentMismatch | ResultMismatch | StructReturn)
                    });
                    let message = found.map_or("", |it| &it.message);
                    let count = |all: &mut u64, part: &mut u64| {
                        (*all, *part) = (*all + 1, *part + u64::from(found.is_some()))
                    };
                    match (went_right, from == to) {
                        (true, true) => count(&mut tally.matched, &mut tally.matched_alarms),
                        (true, false) => count(&mut tally.agreed, &mut tally.agreed_alarms),
                        (false, true) => tally.miscompiled += 1,
                        (false, false) => count(&mut tally.wrong, &mut tally.named),
                    }
                    let blamed =
                        message.split_once("So the ").and_then(|it| it.1.split_once(" departs"));
                    let blames = |name| !went_right && blamed.is_some_and(|it| it.0.contains(name));
                    let blames_gcc = blames("GCC");
                    tally.blamed_on_clang += u64::from(blames("clang"));
                    tally.blamed_on_gcc += u64::from(blames_gcc);
                    let what = match (went_right, found) {
                        (true, Some(_)) => "alarm",
                        (false, None) if has_debug && from != to => "missed",
                        _ if blames_gcc => "blames GCC",
                        _ => continue,
                    };
                    println!(
                        "{what}: seed {seed} {arch} {from:?}{caller_level} {to:?}{callee_level} debug={has_debug}: {} {message}",
                        call.prototype
                    );
                }
            }
        }
        if let Ok(folder) = std::env::var("KEEP") {
            for name in ["calls.h", "caller.c", "callee.c"] {
                let kept = format!("{folder}/{seed}-{arch}");
                std::fs::create_dir_all(&kept).unwrap();
                std::fs::copy(build.folder().join(name), format!("{kept}/{name}")).unwrap();
            }
        }
    }
    for (has_debug, tally) in &tallies {
        println!("{} debug information: {tally:?}", if *has_debug { "With" } else { "Without" });
    }
    tallies
}

fn hold(tallies: &BTreeMap<bool, Tally>) {
    assert!(tallies.values().all(|it| it.matched_alarms == 0 && it.matched > 0));
    let Tally { wrong, named, .. } = tallies[&true];
    assert!(wrong > 10 && 5 * named >= 4 * wrong);
}

#[test]
fn four_of_five_mismatches_are_named_and_no_matched_pair() {
    hold(&measure(1..2, 20, &["-O1"], false));
}

#[test]
#[ignore = "takes minutes"]
fn many_calls() {
    hold(&measure(crate::many_seeds(), 60, &["-O0", "-O1", "-O2"], true));
}
