use std::{
    io::{self, IsTerminal, Write},
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use clap::Args;
use sparcwalk::{
    Ending, Error, Session, StopAt,
    frames::printable_path,
    gate::{Findings, Scope},
    record::Recording,
    suite::{Shard, snapshot_path},
    sweep::{BuiltIn, Plan, SweepOptions},
};

use super::{
    FOUND_FAULT,
    gate::Gate,
    options::{Format, Guest},
    output::{GOOD, complain, note},
};

/// Walk the stack before every instruction, and compare each walk with the true stack
///
/// A walk is exact, refused (it stopped and said why) or wrong. While a non-local jump is in
/// transit, it need only end. Exits with 1 if any walk is wrong or refused.
/// The guest's own output goes to standard error. With --baseline, only a finding that the file
/// does not list counts.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk sweep shapes                               prove the default walker
  sparcwalk sweep shapes --walker cfi --from main      check a compiler's unwind tables
  sparcwalk sweep app --walker guest:my_backtrace --every 10
  sparcwalk sweep app --walker cfi --baseline cfi.baseline.json --shard 1/4")]
pub struct Sweep {
    /// default, memory, flushed, cfi, hotspot, hotspot-jdk7 or guest:SYMBOL
    #[arg(long, value_name = "NAME", default_value = "default")]
    walker: BuiltIn,

    /// Walk at every Nth instruction only
    #[arg(long, value_name = "N")]
    every: Option<NonZeroU64>,

    /// Walk only at the instructions of this function; give as many as you like
    #[arg(long, value_name = "FUNCTION")]
    within: Vec<String>,

    /// Begin at this stop
    #[arg(long, value_name = "STOP")]
    from: Option<StopAt>,

    /// End at this stop
    #[arg(long, value_name = "STOP")]
    until: Option<StopAt>,

    /// Make only part I of N of the walks, as one job of a CI matrix
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Let a refused walk pass
    #[arg(long)]
    allow_refused: bool,

    /// Before each walk, damage one fp, return address or anchor, chosen by --seed; refusals pass
    #[arg(long)]
    corrupt: bool,

    /// If the sweep fails, write its first failure as a scenario
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    save: Option<PathBuf>,

    /// Let --save replace a scenario
    #[arg(long, requires = "save")]
    force: bool,

    /// How many groups of failures to print as text
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: u16,

    /// How many threads walk [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,

    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,

    #[command(flatten)]
    gate: Gate,
}

impl Sweep {
    pub fn execute(self) -> Result<u8, Error> {
        let (program, machine) = (self.guest.load()?, self.guest.options());
        self.save
            .iter()
            .try_for_each(|path| Recording::spare(path, &self.guest.inputs(&program)))?;
        let mut session = Session::start(&program, &machine)?;
        let options = SweepOptions {
            from: self.from,
            until: self.until,
            plan: Plan {
                every: self.every,
                within: self.within,
                corrupt: self.corrupt.then_some(machine.seed),
                ..Plan::default()
            },
            shard: self.shard,
            jobs: self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())),
        };
        let scope = Scope::of_sweep(&self.walker, &options, self.allow_refused);
        let baseline = self.gate.prepare(&scope, || {
            let mut inputs = self.guest.inputs(&program);
            inputs.add("the scenario", &self.save);
            inputs.add("the snapshot", self.save.as_deref().map(snapshot_path));
            inputs
        })?;
        let (walker, files, console) = (&self.walker, self.guest.files(), &mut self.gate.console());
        let (report, recording) = with_progress(&options.plan.progress, || match self.save {
            Some(_) => {
                Recording::of_sweep(&mut session, files, &machine, walker, &options, console)
            }
            None => Ok((session.sweep(&|| walker.make(), &options, console)?, None)),
        })?;
        if let Some(ending @ (Ending::Fault(_) | Ending::StepLimit(_))) = session.ending() {
            note(format_args!("the sweep ends where {ending}"));
        }
        let findings = Findings::of_sweep(scope, &report, &session, self.guest.files());
        let status =
            self.gate.report(findings, baseline, &report, self.format, Some(self.show.into()))?;
        if let Some((recording, path)) = recording.zip(self.save).filter(|_| status == FOUND_FAULT)
        {
            recording.save(&path, &machine.files.allowed, self.force)?;
            complain(format_args!("{GOOD}wrote{GOOD:#} {}", printable_path(&path)));
        }
        Ok(status)
    }
}

/// Keeps a count of points on a terminal while `sweep` runs.
fn with_progress<R>(points: &AtomicU64, sweep: impl FnOnce() -> R) -> R {
    const REFRESH: Duration = Duration::from_millis(250);
    if !io::stderr().is_terminal() {
        return sweep();
    }
    // The cursor stays at the start of the line, so that the guest's output covers the count.
    let show = |text: &str| drop(write!(io::stderr(), "{text:32}\r"));
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                show(&format!("{} points swept", points.load(Ordering::Relaxed)));
            }
            show("");
        });
        sweep()
    })
}
