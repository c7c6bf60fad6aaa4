//! A scenario's stored and pending snapshots, in insta's `.snap` and `.snap.new` files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use sparcwalk_dumps::{Snapshot, SnapshotError};
use sparcwalk_files::read_file;
use sparcwalk_session::{Error, Grants, write_atomically};

use super::{
    Outcome,
    discover::{confine, snapshot_path},
};
use crate::inputs::first_bytes;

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

/// What lies at a snapshot's path.
pub(crate) enum Stored {
    Nothing,
    Unreadable(SnapshotError),
    Snapshot(Snapshot),
}

impl Stored {
    /// Fails for a snapshot of a newer format, which must be neither judged nor replaced.
    pub fn read(path: &Path) -> Result<Stored, Error> {
        let bytes = match read_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::Nothing),
            result => result.map_err(|error| Error::in_file(path, error))?,
        };
        match String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').parse() {
            Ok(snapshot) => Ok(Stored::Snapshot(snapshot)),
            Err(error @ SnapshotError::Newer(_)) => Err(Error::in_file(path, error)),
            Err(error) => Ok(Stored::Unreadable(error)),
        }
    }
}

/// A scenario's accepted snapshot, and its pending one.
pub(crate) fn snapshot_paths(scenario: &Path) -> [PathBuf; 2] {
    let accepted = snapshot_path(scenario);
    let pending = accepted.with_extension("snap.new");
    [accepted, pending]
}

/// Whether `cargo insta test --unreferenced=delete` takes a snapshot for one of its own, as it does
/// if the header begins with `source`.
pub fn is_exposed_to_insta(snapshot: &Path) -> bool {
    let start = first_bytes(snapshot);
    start.starts_with(b"---\nsource:") || start.starts_with(b"---\r\nsource:")
}

/// Where a scenario's snapshots are.
#[derive(Clone, Debug)]
pub(crate) struct SnapshotFiles {
    pub scenario: PathBuf,
    pub accepted: PathBuf,
    pub pending: PathBuf,
}

impl SnapshotFiles {
    /// Fails if a link leads either of them out of the folders granted.
    pub fn of(scenario: &Path, grants: &Grants) -> Result<SnapshotFiles, Error> {
        let [accepted, pending] = snapshot_paths(scenario);
        confine(&accepted, grants).and_then(|()| confine(&pending, grants))?;
        Ok(SnapshotFiles { scenario: scenario.to_owned(), accepted, pending })
    }

    pub fn replace(&self, snapshot: &Snapshot) -> Result<(), Error> {
        self.write(&self.accepted, snapshot).and_then(|()| self.drop_pending())
    }

    pub fn drop_pending(&self) -> Result<(), Error> {
        match fs::remove_file(&self.pending) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::in_file(&self.pending, error))
            }
            _ => Ok(()),
        }
    }

    fn write(&self, path: &Path, snapshot: &Snapshot) -> Result<(), Error> {
        // A JSON string is also a YAML one, whatever the name holds.
        let name = self.scenario.file_name().unwrap_or_default().to_string_lossy();
        let text = format!("---\ninput_file: {}\n---\n{snapshot}", serde_json::json!(name));
        write_atomically(path, text.as_bytes())
    }

    /// A stored snapshot also passes if it is what `other_reading` gives.
    pub fn compare(
        &self,
        actual: &Snapshot,
        mode: Mode,
        other_reading: impl Fn() -> Option<Snapshot>,
    ) -> Result<Outcome, Error> {
        let needs_header = mode == Mode::Update && is_exposed_to_insta(&self.accepted);
        let outcome = match Stored::read(&self.accepted)? {
            Stored::Snapshot(stored) if stored == *actual && !needs_header => Outcome::Passed,
            Stored::Nothing if actual.is_empty() => Outcome::Passed,
            _ if mode == Mode::Update => return self.replace(actual).map(|()| Outcome::Updated),
            Stored::Snapshot(stored) => match stored.changes(actual) {
                changes if changes.is_empty() => Outcome::Passed,
                _ if other_reading().is_some_and(|it| stored.changes(&it).is_empty()) => {
                    Outcome::Passed
                }
                changes => Outcome::Differs(changes),
            },
            Stored::Nothing => Outcome::NoSnapshot,
            Stored::Unreadable(cause) => {
                let cause = format!("{cause}; --update replaces it");
                return Err(Error::in_file(&self.accepted, cause));
            }
        };
        match (mode, &outcome) {
            (Mode::Check, _) => {}
            (_, Outcome::Passed) => self.drop_pending()?,
            _ => self.write(&self.pending, actual)?,
        }
        Ok(outcome)
    }
}
