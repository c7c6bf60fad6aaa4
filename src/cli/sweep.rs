use std::{
    env,
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    sync::atomic::Ordering,
};

use clap::{Args, ValueEnum};
use sparcwalk::{
    Ending, Error, Grants, Session, StopAt,
    frames::printable_path,
    gate::{Findings, Scope},
    record::{Recording, stop_after},
    suite::{Shard, snapshot_path},
    sweep::{BuiltIn, PcConvention, Plan, Report, SweepOptions},
};
use sparcwalk_files::read_within;

use super::{
    FOUND_FAULT,
    gate::Gate,
    options::{self, Guest},
    output::{GOOD, complain, note, print_inert},
    progress::with_progress,
    values::variant,
};

/// The options that a command for one walk leaves out: those with a value, and those with none.
const LEFT_OUT: [&str; 12] = [
    "--from",
    "--until",
    "--every",
    "--within",
    "--shard",
    "--pcs",
    "--save",
    "--show",
    "--jobs",
    "--format",
    "--baseline",
    "--junit",
];
const FLAGS_LEFT_OUT: [&str; 4] = ["--allow-refused", "--force", "--update", "--github"];
/// No line is quoted from a longer source file.
const MOST_SOURCE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// To paste into a bug report
    Markdown,
}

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
  sparcwalk sweep app --walker cfi --format markdown   write a bug report
  sparcwalk sweep app --walker cfi --baseline cfi.baseline.json --shard 1/4")]
pub struct Sweep {
    /// default, memory, flushed, cfi, hotspot, hotspot-jdk7 or guest:SYMBOL
    #[arg(long, value_name = "NAME", default_value = "default")]
    walker: BuiltIn,

    /// How a guest's unwinder must give a caller's pc [default: as it gives most]
    #[arg(long, value_name = "CONVENTION", value_parser = variant::<PcConvention>())]
    pcs: Option<PcConvention>,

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

    /// How many causes to print as text or Markdown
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
        let outputs = self.save.as_deref().map(Recording::outputs).unwrap_or_default();
        let (program, machine) = (self.guest.load_sparing(&outputs)?, self.guest.options());
        let mut session = Session::start(&program, &machine)?;
        let options = SweepOptions {
            from: self.from,
            until: self.until,
            plan: Plan {
                every: self.every,
                within: self.within,
                corrupt: self.corrupt.then_some(machine.seed),
                pcs: self.pcs,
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
        let swept = || format!("{} points swept", options.plan.progress.load(Ordering::Relaxed));
        let (mut report, recording) = with_progress(swept, || match self.save {
            Some(_) => {
                Recording::of_sweep(&mut session, files, &machine, walker, &options, console)
            }
            None => Ok((session.sweep(&|| walker.make(), &options, console)?, None)),
        })?;
        if let Some(ending @ (Ending::Fault(_) | Ending::StepLimit(_))) = session.ending() {
            note(format_args!("the sweep ends where {ending}"));
        }
        add_details(&mut report, &session, &self.guest.grants()?);
        let (findings, gate) = (Findings::of_sweep(scope, &report, &session, files), &self.gate);
        let shown = usize::from(self.show);
        let status = match self.format {
            Format::Text => {
                gate.report(findings, baseline, &report, options::Format::Text, Some(shown))
            }
            Format::Json => gate.report(findings, baseline, &report, options::Format::Json, None),
            Format::Markdown => {
                print_inert(&(report.markdown(&program.name, shown) + "\n"))?;
                // That leaves only how it compares with a baseline.
                gate.report(findings, baseline, &"", options::Format::Text, Some(0))
            }
        }?;
        if let Some((recording, path)) = recording.zip(self.save).filter(|_| status == FOUND_FAULT)
        {
            recording.save(&path, &machine.files.allowed, self.force)?;
            complain(format_args!("{GOOD}wrote{GOOD:#} {}", printable_path(&path)));
        }
        Ok(status)
    }
}

/// Gives each cause the text of its source line, and a command that makes its first walk.
fn add_details(report: &mut Report, session: &Session<'_>, grants: &Grants) {
    let mut given = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = vec!["sparcwalk".to_owned()];
    let mut guest_arguments = Vec::new();
    while let Some(word) = given.next() {
        match word.split_once('=') {
            _ if word == "--" => guest_arguments.extend([word].into_iter().chain(&mut given)),
            Some((name, _)) if LEFT_OUT.contains(&name) => {}
            None if LEFT_OUT.contains(&&*word) => drop(given.next()),
            None if FLAGS_LEFT_OUT.contains(&&*word) => {}
            _ => kept.push(word),
        }
    }
    kept.extend(report.pcs.iter().flat_map(|pcs| ["--pcs", pcs.into()].map(String::from)));
    for group in &mut report.causes {
        group.quote_source(session, |path| {
            grants.check(path).ok().and_then(|_| read_within(path, MOST_SOURCE_BYTES).ok())
        });
        let step = group.first.step;
        let mut range = vec!["--from".to_owned(), format!("step:{step}")];
        range.extend(
            stop_after(step, session).iter().flat_map(|it| ["--until".into(), it.to_string()]),
        );
        let words = kept.iter().chain(&range).chain(&guest_arguments);
        group.command = shlex::try_join(words.map(String::as_str)).ok();
    }
}
