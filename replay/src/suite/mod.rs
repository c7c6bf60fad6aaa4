//! Checks folders of scenarios against their snapshots.

mod discover;
mod github;
mod junit;
mod outputs;
mod review;
mod snapshots;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sparcwalk_dumps::diff::Change;
use sparcwalk_session::Error;

use crate::scenario::{ReplayOptions, Replayer};

pub(crate) use discover::{files_under, has_ending, is_scenario};
pub use discover::{find_orphans, find_scenarios, snapshot_path};
pub(crate) use github::annotation;
pub use github::{github_annotations, inert_in_logs};
pub use junit::write_junit;
pub(crate) use junit::{test_case, write_test_suite};
pub(crate) use outputs::spare_from_report;
pub use outputs::spare_inputs;
pub use review::{Pending, find_pending};
pub use snapshots::{Mode, is_exposed_to_insta};
pub(crate) use snapshots::{SnapshotFiles, Stored, snapshot_paths};
pub use sparcwalk_analyses::Shard;

/// The complaint about an orphan.
const ORPHANED: &str = "no scenario has this snapshot";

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
    /// Its dumps differ from its snapshot in these ways.
    Differs(Vec<Change>),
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
            Outcome::Differs(changes) => {
                let lines: Vec<String> = changes.iter().map(Change::to_string).collect();
                Some(("the snapshot differs", lines.join("\n")))
            }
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
    options.grants.check(scenario).map_err(|cause| Error::in_file(scenario, cause))?;
    let files = SnapshotFiles::of(scenario, &options.grants)?;
    let replayer = Replayer::new(scenario, options);
    let failure = match replayer.replay() {
        Ok(replayed) if replayed.misses.is_empty() => {
            return files.compare(&replayed.snapshot, mode, || replayer.replay_skipping_copies());
        }
        Ok(replayed) => Outcome::Missed(replayed.misses),
        Err(error) => Outcome::Broken(error),
    };
    // Steps that were written for a symbol alone need not hold in a copy that runs before it.
    if let Some(snapshot) = replayer.replay_skipping_copies() {
        return files.compare(&snapshot, mode, || None);
    }
    // What an earlier run proposed is no longer what the scenario gives.
    if mode != Mode::Check {
        files.drop_pending()?;
    }
    Ok(failure)
}
