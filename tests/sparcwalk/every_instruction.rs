//! The walker against the true stack, before every instruction of real programs.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use sparcwalk::{
    Program,
    frames::{End, StackWalker, Target},
    isa::Arch,
    simulator::{BufferConsole, Config, Machine, Observer, Stop, Until, WindowCount},
};
use sparcwalk_oracles::{Executable, binutil, compile, sample, stdout_of};

#[derive(Debug, Default)]
struct Score {
    exact: u64,
    /// By reason and place.
    refused: BTreeMap<String, u64>,
    wrong: BTreeMap<String, u64>,
}

struct Judge {
    walker: StackWalker,
    score: Score,
}

impl Observer for Judge {
    fn before_instruction(&mut self, machine: &Machine) {
        let thread = machine.thread();
        let mut truth = thread.true_frames();
        let mut walk = self.walker.walk(&thread);
        let (mut pc, mut sound) = (thread.pc(), true);
        for frame in walk.by_ref() {
            let expected = truth.next().map(|frame| (frame.pc, frame.sp));
            sound = expected == Some((frame.pc.address(), frame.sp)) && frame.flaw.is_none();
            if !sound {
                break;
            }
            pc = frame.pc.address();
        }
        let end = walk.finish();
        let tally = match (sound, end, truth.next()) {
            (true, End::Root, None) => return self.score.exact += 1,
            (false, ..) | (_, End::Root | End::Broken(_), _) => &mut self.score.wrong,
            _ => &mut self.score.refused,
        };
        let place = self.walker.symbols().describe(pc).unwrap_or_default();
        *tally.entry(format!("{} at {pc} {place}", end.name())).or_default() += 1;
    }
}

fn score(path: &Path, windows: u8) -> Score {
    let program = Program::load(&[path.to_owned()], None).unwrap();
    let windows = WindowCount::new(windows).unwrap();
    let config = Config { windows, track_truth: true, ..Config::default() };
    let walker = StackWalker::new(Arc::new(program.image.symbol_table()));
    let mut judge = Judge { walker, score: Score::default() };
    let mut machine = Machine::linux(&program.image, &config).unwrap();
    let stop = machine.run_observed(&mut BufferConsole::default(), &Until::default(), &mut judge);
    assert!(matches!(stop, Stop::Exited(_)), "{stop:?}");
    judge.score
}

fn assert_exact(executable: &Executable, windows: u8, flags: &[&str]) {
    let score = score(&executable.path, windows);
    let all_exact = score.exact > 500 && score.refused.is_empty() && score.wrong.is_empty();
    assert!(all_exact, "{} {flags:?}: {score:#?}", executable.arch);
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
fn a_stripped_program_is_refused_at_worst() {
    for arch in [Arch::V8Plus, Arch::V9] {
        for level in ["-O0", "-O2"] {
            let executable = compile(&sample("shapes.c"), arch, &[level, "-static"]);
            stdout_of(binutil("strip").arg(&executable.path));
            let score = score(&executable.path, 8);
            let refused: u64 = score.refused.values().sum();
            assert!(
                score.wrong.is_empty() && refused * 50 < score.exact,
                "{arch} {level}: {score:#?}"
            );
        }
    }
}
