//! Compares a scenario's dumps with the stored snapshot, in insta's `.snap` files.

use std::{fs, io, path::Path};

use similar::TextDiff;
use sparcwalk_frames::printable;

use super::{Outcome, snapshot_path};
use crate::{Error, files::read_text, scenario::Snapshot, write_atomically};

/// What happens to a snapshot that is missing or differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Nothing is written.
    Check,
    /// The new one is written beside it as `.snap.new`, for review.
    Propose,
    /// It is replaced.
    Update,
}

pub(super) fn compare(scenario: &Path, actual: &Snapshot, mode: Mode) -> Result<Outcome, Error> {
    let path = snapshot_path(scenario);
    let pending = path.with_extension("snap.new");
    let stored = if path.exists() {
        Some(read_text(&path)?.parse::<Snapshot>().map_err(|cause| Error::in_file(&path, cause))?)
    } else {
        None
    };
    let outcome = match stored {
        Some(stored) if stored == *actual => Outcome::Passed,
        None if actual.is_empty() => Outcome::Passed,
        _ if mode == Mode::Update => write(&path, scenario, actual).map(|()| Outcome::Updated)?,
        Some(stored) => Outcome::Differs(diff(&stored, actual)),
        None => Outcome::NoSnapshot,
    };
    match (mode, &outcome) {
        (Mode::Check, _) => {}
        (_, Outcome::Differs(_) | Outcome::NoSnapshot) => write(&pending, scenario, actual)?,
        _ => match fs::remove_file(&pending) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::in_file(&pending, error));
            }
            _ => {}
        },
    }
    Ok(outcome)
}

fn write(path: &Path, scenario: &Path, snapshot: &Snapshot) -> Result<(), Error> {
    // A JSON string is also a YAML one, whatever the name holds.
    let source = serde_json::json!(scenario.file_name().unwrap_or_default().to_string_lossy());
    write_atomically(path, format!("---\nsource: {source}\n---\n{snapshot}").as_bytes())
}

fn diff(stored: &Snapshot, actual: &Snapshot) -> String {
    let (stored, actual) = (stored.to_string(), actual.to_string());
    let diff =
        TextDiff::from_lines(&stored, &actual).unified_diff().header("snapshot", "now").to_string();
    diff.lines().map(printable).collect::<Vec<_>>().join("\n")
}
