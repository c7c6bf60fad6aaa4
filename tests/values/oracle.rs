//! Every variable of generated programs, before every instruction: true, or marked unknown.

use std::{collections::BTreeSet, fs, ops::Range, process::Command};

use sparcwalk::{
    Program, Session, SessionOptions,
    frames::dump::Detail,
    isa::Arch,
    simulator::{BufferConsole, WindowCount},
};
use sparcwalk_oracles::{compile, stdout_of};

use crate::generator::{Generated, generate};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Compiler {
    Gcc,
    Clang,
}

#[derive(Default)]
struct Tally {
    known: u64,
    unknown: u64,
    /// Values shown for a variable that optimised code never sets, which only a run could tell.
    never_set: u64,
    /// The first false value of each variable.
    wrong: Vec<String>,
}

fn hold(
    generated: &Generated,
    compiler: Compiler,
    arch: Arch,
    level: &str,
    seed: u64,
    tally: &mut Tally,
) {
    let folder = tempfile::tempdir().unwrap();
    let mut input = folder.path().join("values.c");
    fs::write(&input, &generated.source).unwrap();
    let flags =
        [level, "-g", "-w", "-fno-stack-protector", ["-fno-pie", "-fpie"][seed as usize % 2]];
    if compiler == Compiler::Clang {
        let target = if arch.is_64_bit() { "sparcv9-linux-gnu" } else { "sparc-linux-gnu" };
        let mut clang = Command::new("clang-14");
        clang.args(["-target", target, "-fintegrated-as", "-c"]).args(flags).arg(&input);
        input.set_extension("o");
        stdout_of(clang.arg("-o").arg(&input));
    }
    let executable = compile(&input, arch, &[&flags[..], &["-static", "-nostdlib"]].concat());
    let program = Program::load(std::slice::from_ref(&executable.path), None).unwrap();
    let options = SessionOptions { windows: WindowCount::new(3).unwrap(), ..Default::default() };
    let mut session = Session::start(&program, &options).unwrap();
    let mut reported = BTreeSet::new();
    for step in 1.. {
        let stop = format!("step:{step}").parse().unwrap();
        let (dump, _) =
            session.dump_at(&[stop], Detail::Compact, &mut BufferConsole::default()).unwrap();
        let Some(stop) = dump.stops.first() else { break };
        for frame in &stop.stack.frames {
            for variables in frame.inlined.iter().map(|it| &it.variables).chain([&frame.variables])
            {
                let names: BTreeSet<_> = variables.iter().map(|it| &it.name).collect();
                assert_eq!(names.len(), variables.len(), "seed {seed} lists a variable twice");
            }
            let inlined = frame.inlined.iter().flat_map(|scope| &scope.variables);
            for variable in inlined.chain(&frame.variables).filter(|it| !it.name.starts_with('_')) {
                let values = &generated.values[&variable.name];
                match &variable.value {
                    None => tally.unknown += 1,
                    Some(_) if values.is_empty() && level != "-O0" => tally.never_set += 1,
                    Some(shown) if values.iter().any(|it| it.strip_from(shown) == Some("")) => tally.known += 1,
                    Some(shown) if reported.insert(variable.name.clone()) => tally.wrong.push(format!(
                        "seed {seed} {arch} {level} step {step} {:?}+{:x?} `{}`: {} = {shown} at {}, not {}",
                        frame.function,
                        frame.offset,
                        stop.instruction.as_deref().unwrap_or_default(),
                        variable.name,
                        variable.whereabouts(),
                        values.first().map_or("set".to_owned(), |it| it.c()),
                    )),
                    Some(_) => {}
                }
            }
        }
    }
}

fn hold_all(compiler: Compiler, seeds: Range<u64>, arches: &[Arch], levels: &[&str]) {
    let mut failures = Vec::new();
    for level in levels {
        let mut tally = Tally::default();
        for seed in seeds.clone() {
            let generated = generate(seed);
            let before = tally.wrong.len();
            arches
                .iter()
                .for_each(|arch| hold(&generated, compiler, *arch, level, seed, &mut tally));
            if tally.wrong.len() > before {
                let kept = format!("{}/values-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
                fs::write(kept, &generated.source).unwrap();
            }
        }
        let Tally { known, unknown, never_set, wrong } = tally;
        println!(
            "{compiler:?} {level}: {known} true, {unknown} unknown, {never_set} never set, {} false",
            wrong.len()
        );
        failures.extend(wrong);
        // To mark everything unknown must not pass.
        let least = if *level == "-O0" { 2 * unknown } else { unknown / 3 };
        failures.extend((known <= least).then(|| format!("{level}: too few values are known")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_variable_is_true_or_marked_unknown() {
    hold_all(Compiler::Gcc, 0..3, &[Arch::V8Plus, Arch::V9], &["-O0", "-O2"]);
}

#[test]
fn places_that_compilers_get_wrong_are_marked() {
    use Compiler::{Clang, Gcc};
    let cases = [
        (Gcc, 14, Arch::V8Plus, "-O2", "a pair is loaded over a register, after a call"),
        (Gcc, 71, Arch::V8, "-O2", "half of a pair is still listed"),
        (Gcc, 106, Arch::V8Plus, "-O2", "a pair is loaded over a register, later in a loop"),
        (Gcc, 88, Arch::V8, "-O2", "a register holds a struct on one path only"),
        (Gcc, 49, Arch::V8Plus, "-Os", "a delay slot has taken a later write"),
        (Gcc, 97, Arch::V9, "-Os", "the store comes last in the range"),
        (Gcc, 95, Arch::V8, "-O2", "a temporary has the bytes before the declaration"),
        (Gcc, 6, Arch::V9, "-O2", "an inlined result is stored over a local"),
        (Clang, 6, Arch::V8, "-O2", "a call's delay slot writes it, and a step is added twice"),
        (Clang, 12, Arch::V8, "-O2", "a short integer is spilled as a word"),
        (Clang, 23, Arch::V8, "-O2", "a branch's delay slot writes it, and a constant is cut"),
    ];
    for (compiler, seed, arch, level, fault) in cases {
        let mut tally = Tally::default();
        hold(&generate(seed), compiler, arch, level, seed, &mut tally);
        assert!(tally.known > 0 && tally.wrong.is_empty(), "{fault}: {:#?}", tally.wrong);
    }
}

/// `scripts/values` runs these.
fn many_seeds() -> Range<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    number("FIRST_SEED", 3)..number("FIRST_SEED", 3) + number("SEEDS", 100)
}

#[test]
#[ignore = "takes minutes"]
fn many_programs_from_gcc() {
    hold_all(Compiler::Gcc, many_seeds(), &Arch::ALL, &["-O0", "-O2", "-Os"]);
}

#[test]
#[ignore = "takes minutes, and needs Clang"]
fn many_programs_from_clang() {
    hold_all(Compiler::Clang, many_seeds(), &[Arch::V8, Arch::V9], &["-O0", "-O2"]);
}
