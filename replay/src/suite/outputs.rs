//! Holds what a run of many scenarios would write against what it reads.

use std::path::{Path, PathBuf};

use sparcwalk_session::Error;

use super::{Mode, Stored, snapshot_paths};
use crate::{Inputs, inputs::first_bytes, scenario::ReplayOptions};

/// Fails if the JUnit `report`, or a snapshot that `mode` writes, would overwrite something that a
/// replay of `scenarios` reads.
pub fn spare_inputs(
    scenarios: &[PathBuf],
    options: &ReplayOptions,
    mode: Mode,
    report: Option<&Path>,
) -> Result<(), Error> {
    let snapshots: Vec<PathBuf> = scenarios.iter().flat_map(|it| snapshot_paths(it)).collect();
    let written = if mode == Mode::Check { &[][..] } else { &snapshots };
    if written.is_empty() && report.is_none() {
        return Ok(());
    }
    // Only loading a program tells what it includes. That is slow, and needless if all that is
    // replaced is what an earlier run wrote.
    let is_foreign = |snapshot: &PathBuf| {
        snapshot.is_file() && matches!(Stored::read(snapshot), Ok(Stored::Unreadable(_)))
    };
    let foreign_report = report.filter(|report| !is_report_or_nothing(report));
    let loads = foreign_report.is_some() || written.iter().any(is_foreign);
    let (mut inputs, mut are_known) = (Inputs::default(), true);
    for scenario in scenarios {
        are_known &= match options.grants.check(scenario) {
            Err(_) => false,
            Ok(()) if loads => inputs.add_scenario(scenario, options).is_ok(),
            Ok(()) => inputs.add_named_by(scenario).is_ok(),
        };
    }
    written.iter().try_for_each(|snapshot| inputs.spare(snapshot))?;
    inputs.add("the snapshot", &snapshots);
    report.map_or(Ok(()), |report| spare_from_report(&inputs, are_known, report))
}

fn is_report_or_nothing(path: &Path) -> bool {
    let start = first_bytes(path);
    start.is_empty() || start.starts_with(b"<?xml")
}

/// Fails if a JUnit report would overwrite one of `inputs` or, unless all `are_known`, might.
pub(crate) fn spare_from_report(
    inputs: &Inputs,
    are_known: bool,
    report: &Path,
) -> Result<(), Error> {
    inputs.spare(report)?;
    if are_known || is_report_or_nothing(report) {
        return Ok(());
    }
    let cause = "it is no report, so writing it might overwrite a file that a program needs; \
                 name another file";
    Err(Error::in_file(report, cause))
}
