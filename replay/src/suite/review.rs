//! The snapshots that a failing run has left for review.

use std::path::{Path, PathBuf};

use sparcwalk_dumps::{Snapshot, diff::Change};
use sparcwalk_session::{Error, Grants};

use super::{SnapshotFiles, Stored};

/// A `.snap.new` file.
#[derive(Debug)]
pub struct Pending {
    files: SnapshotFiles,
    /// What it holds.
    pub snapshot: Snapshot,
    /// How it differs from the stored snapshot; `None` if there is none to compare with.
    pub changes: Option<Vec<Change>>,
}

impl Pending {
    /// Its scenario.
    pub fn scenario(&self) -> &Path {
        &self.files.scenario
    }

    /// Its own file.
    pub fn path(&self) -> &Path {
        &self.files.pending
    }

    /// Makes it the stored snapshot.
    pub fn accept(&self) -> Result<(), Error> {
        self.files.replace(&self.snapshot)
    }

    /// Deletes it.
    pub fn reject(&self) -> Result<(), Error> {
        self.files.drop_pending()
    }
}

/// The pending snapshots of `scenarios`, in their order.
pub fn find_pending(scenarios: &[PathBuf], grants: &Grants) -> Result<Vec<Pending>, Error> {
    let mut found = Vec::new();
    for scenario in scenarios {
        let files = SnapshotFiles::of(scenario, grants)?;
        let snapshot = match Stored::read(&files.pending)? {
            Stored::Nothing => continue,
            Stored::Unreadable(cause) => return Err(Error::in_file(&files.pending, cause)),
            Stored::Snapshot(snapshot) => snapshot,
        };
        let changes = match Stored::read(&files.accepted)? {
            Stored::Snapshot(stored) => Some(stored.changes(&snapshot)),
            Stored::Nothing | Stored::Unreadable(_) => None,
        };
        found.push(Pending { files, snapshot, changes });
    }
    Ok(found)
}
