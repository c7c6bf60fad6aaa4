//! Checks folders of scenarios against their snapshots.

mod baseline;
mod discover;
mod junit;

use std::path::{Path, PathBuf};

pub use baseline::Mode;
pub use discover::{find_orphans, find_scenarios, snapshot_path};
pub use junit::junit_report;
use rayon::prelude::*;

use crate::{
    Error,
    scenario::{ReplayOptions, replay},
};

/// What came of one scenario.
#[derive(Debug)]
pub struct Case {
    /// Its file.
    pub scenario: PathBuf,
    /// The result.
    pub outcome: Outcome,
}

/// The result of a scenario.
#[derive(Debug)]
pub enum Outcome {
    /// Its expectations hold and its snapshot matches.
    Passed,
    /// Its expectations hold, and its snapshot has been written.
    Updated,
    /// These expectations do not hold.
    Missed(Vec<String>),
    /// It has no snapshot yet.
    NoSnapshot,
    /// Its dumps differ from its snapshot, as this unified diff shows.
    Differs(String),
    /// It could not be replayed.
    Broken(Error),
}

impl Outcome {
    /// For a scenario that did not pass: a few words on why, and the particulars.
    pub fn complaint(&self) -> Option<(&'static str, String)> {
        match self {
            Outcome::Passed | Outcome::Updated => None,
            Outcome::Missed(misses) => Some(("an expectation does not hold", misses.join("\n"))),
            Outcome::NoSnapshot => Some(("the snapshot is missing", String::new())),
            Outcome::Differs(diff) => Some(("the snapshot differs", diff.clone())),
            Outcome::Broken(error) => Some(("it cannot be replayed", error.to_string())),
        }
    }
}

/// Replays `scenarios` on all cores, and gives the results in the same order.
pub fn check_all(scenarios: &[PathBuf], options: &ReplayOptions, mode: Mode) -> Vec<Case> {
    let case = |scenario: &PathBuf| Case {
        scenario: scenario.clone(),
        outcome: check(scenario, options, mode).unwrap_or_else(Outcome::Broken),
    };
    scenarios.par_iter().map(case).collect()
}

fn check(scenario: &Path, options: &ReplayOptions, mode: Mode) -> Result<Outcome, Error> {
    let replayed = replay(scenario, options)?;
    if !replayed.misses.is_empty() {
        return Ok(Outcome::Missed(replayed.misses));
    }
    baseline::compare(scenario, &replayed.snapshot, mode)
}
