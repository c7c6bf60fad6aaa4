//! Shows a run to people: as a page that steps through it, as a drawing, or as a line for each step.

mod becomes;
mod globals;
mod java;
mod listing;
mod memory;
mod moments;
mod narrate;
mod page;
mod patch;
mod recorder;
mod ring;
mod spot;
mod svg;
mod tasks;
mod trace;
mod transcript;
mod windows;

use std::{ops::RangeInclusive, path::Path};

use recorder::Recorder;
use sparcwalk_analyses::{Analyses, check::Violation};
use sparcwalk_replay::scenario::{ReplayOptions, Scenario, Spectator, replay_watched};
use sparcwalk_session::{Error, Grants, Run, StopAt};
use sparcwalk_simulator::{Console, WindowCount};

#[doc(hidden)]
pub use {moments::Moments, narrate::Effects, page::Flag};

pub use page::view_dump;
pub use svg::{Drawing, draw_at};
pub use trace::trace;

/// How many steps a page holds unless more are asked for.
pub const DEFAULT_STEPS: u64 = 10_000;
/// The most that it can hold.
pub const MOST_STEPS: u64 = 100_000;

/// The part of a run that a page shows.
#[derive(Clone, Debug)]
pub struct Range {
    /// Where it begins. By default that is the start, or `main` if start-up code has no source.
    pub from: Option<StopAt>,
    /// Where it ends, instead of at the end of the run.
    pub to: Option<StopAt>,
    /// It is cut after this many steps, and at the latest after [`MOST_STEPS`].
    pub steps: u64,
    /// Told now and then how many steps have been recorded, and how many may be.
    pub progress: Option<fn(u64, u64)>,
}

impl Default for Range {
    fn default() -> Range {
        Range { from: None, to: None, steps: DEFAULT_STEPS, progress: None }
    }
}

/// A page that steps through a run.
#[derive(Debug)]
pub struct Page {
    /// The whole file.
    pub html: String,
    /// Its first step and its last.
    pub steps: RangeInclusive<u64>,
    /// What it leaves out, in the sentences that it shows.
    pub notes: Vec<String>,
    /// The frame rules that those steps break.
    pub violations: Vec<Violation>,
    /// A scenario's `expect` steps that did not hold.
    pub misses: Vec<String>,
    /// Why it does not end where it was asked to: the run never gets there.
    pub unreached: Option<Error>,
}

/// Runs through `range`, and makes a page of it. Source files are read only under `grants`.
pub fn view(
    run: &mut Run<'_>,
    range: &Range,
    grants: &Grants,
    console: &mut dyn Console,
) -> Result<Page, Error> {
    let name = Path::new(&run.program().name);
    let mut recorder = Recorder::new(range, grants);
    recorder.attach(run).map_err(|cause| Error::in_file(name, cause))?;
    let analyses = &mut Analyses::default();
    while !recorder.is_done() && recorder.advance(run, analyses, console).is_ok() {}
    recorder.detach(run);
    recorder.into_page(name, None, Vec::new())
}

/// Replays a scenario, and makes a page of it. Each of its edits is a step of its own.
///
/// It must list `windows`, unless that is the default, in which case its first count will do.
pub fn view_scenario(
    path: &Path,
    options: &ReplayOptions,
    windows: WindowCount,
    range: &Range,
) -> Result<Page, Error> {
    let scenario = Scenario::read(path)?;
    let mut recorder = Recorder::new(range, &options.grants);
    let replay = replay_watched(path, &scenario, options, windows, &mut recorder)?;
    recorder.into_page(path, scenario.about.as_deref(), replay.misses)
}
