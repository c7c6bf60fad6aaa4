//! How fast walks and sweeps are, each beside the bare fp chain: `cargo bench --bench sweep`.

use std::{
    error::Error,
    hint::black_box,
    num::NonZeroUsize,
    thread,
    time::{Duration, Instant},
};

use sparcwalk::{
    Program, Session, SessionOptions,
    frames::{Abi, BiasedSp, End, Home, StackWalker, Target, dump::Detail},
    isa::{Arch, Reg},
    program::SourceFile,
    simulator::BufferConsole,
    sweep::{BuiltIn, SweepOptions},
};

type Fallible<T> = Result<T, Box<dyn Error>>;

const POINTS: u64 = 2_000_000;
const WALKS: u32 = 100_000;
/// Each figure is the best of this many tries.
const TRIES: usize = 5;

/// Ten frames stay, and up to ten more come and go for ever.
const SOURCE: &str = "
        .macro  routine name, callee
        .type   \\name, #function
\\name:  save    %sp, -192, %sp
        add     %i0, 1, %l0
        call    \\callee
         mov    %l0, %o0
        ret
         restore %o0, %l0, %o0
        .size   \\name, . - \\name
        .endm
";

fn program(arch: Arch) -> Fallible<Program> {
    let mut source = format!("{SOURCE}_start: call f1\n nop\n");
    for depth in (1..19).filter(|depth| *depth != 9) {
        source += &format!("routine f{depth}, f{}\n", depth + 1);
    }
    source += ".type f9, #function\nf9: save %sp, -192, %sp\n1: call f10\n nop\n ba,a 1b\n";
    source += ".type f19, #function\nf19: retl\n add %o0, 1, %o0\n";
    let file = SourceFile { name: "calls.s".into(), bytes: source.into() };
    Ok(Program::from_assembly(&[file], Some(arch))?)
}

fn best(mut attempt: impl FnMut() -> Fallible<()>) -> Fallible<f64> {
    let mut least = Duration::MAX;
    for _ in 0..TRIES {
        let start = Instant::now();
        attempt()?;
        least = least.min(start.elapsed());
    }
    Ok(least.as_secs_f64())
}

/// Points a second, with the run and the comparison included.
fn sweep_rate(program: &Program, walker: BuiltIn, jobs: usize) -> Fallible<f64> {
    let machine = SessionOptions { max_steps: Some(POINTS), ..SessionOptions::default() };
    let options = SweepOptions { jobs: NonZeroUsize::new(jobs), ..SweepOptions::default() };
    let seconds = best(|| {
        let mut session = Session::start(program, &machine)?;
        let report = session.sweep(&|| walker.make(), &options, &mut BufferConsole::default())?;
        assert!(report.points == POINTS && (walker != BuiltIn::Default || report.exact == POINTS));
        Ok(())
    })?;
    Ok(POINTS as f64 / seconds)
}

/// The least that a walk can do: two reads a frame, and no check.
fn bare_chain(target: &impl Target) -> usize {
    let abi = Abi::of(target.arch());
    let (mut fp, mut depth) = (target.register(Reg::FP), 1);
    while fp != 0 {
        let home =
            target.live_window(depth).map_or(Home::Spilled(BiasedSp(fp).address(abi)), Home::Live);
        black_box(home.locate(Reg::I7, abi).read(target));
        (fp, depth) = (home.locate(Reg::FP, abi).read(target).unwrap_or(0), depth + 1);
    }
    depth
}

/// Nanoseconds a frame, for a walk that gives its number of frames.
fn frame_time(mut walk: impl FnMut() -> usize) -> Fallible<f64> {
    let frames = walk();
    assert_eq!(frames, 15);
    let seconds = best(|| {
        (0..WALKS).for_each(|_| _ = black_box(walk()));
        Ok(())
    })?;
    Ok(seconds * 1e9 / f64::from(WALKS) / frames as f64)
}

fn main() -> Fallible<()> {
    let cores = thread::available_parallelism()?.get();
    for arch in [Arch::V8, Arch::V9] {
        let program = program(arch)?;
        let mut session = Session::start(&program, &SessionOptions::default())?;
        session.dump_at(&["f14+4".parse()?], Detail::Compact, &mut BufferConsole::default())?;
        let (thread, mut walker) =
            (session.machine().thread(), StackWalker::new(session.symbols().clone()));
        let checked = frame_time(|| {
            let mut walk = walker.walk(black_box(&thread));
            let frames = walk.by_ref().inspect(|frame| _ = black_box((frame.pc, frame.sp))).count();
            assert_eq!(walk.finish(), End::Root);
            frames
        })?;
        let bare = frame_time(|| bare_chain(black_box(&thread)))?;
        println!(
            "{arch} checked walk: {checked:.1} ns a frame, {:.1} times the bare fp chain's {bare:.1}",
            checked / bare
        );
        for jobs in [1].into_iter().chain((cores > 1).then_some(cores)) {
            let default = sweep_rate(&program, BuiltIn::Default, jobs)? / 1e6;
            let chain = sweep_rate(&program, BuiltIn::Flushed, jobs)? / 1e6;
            println!(
                "{arch} sweep, --jobs {jobs}: {default:.2} million points a second, {:.2} of `flushed`'s {chain:.2}",
                default / chain
            );
        }
    }
    Ok(())
}
