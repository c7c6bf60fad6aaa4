//! The one test of whether a path may be used.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The files and folders that scenarios, sources, class paths and debug information may name.
#[derive(Clone, Debug, Default)]
pub struct Granted(Arc<[PathBuf]>);

/// Why a path is not to be used. It reads as the end of a sentence about the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It lies in no granted place.
    #[error("is outside the working directory and the folders named; grant it with --allow")]
    Outside,
    /// It is a folder, a pipe or a device.
    #[error("is not a file")]
    NotAFile,
}

impl Granted {
    /// Grants those of `places` that exist.
    pub fn new(places: &[PathBuf]) -> Granted {
        Granted(places.iter().filter_map(|place| real_path(place).ok()).collect())
    }

    /// These places and `more`, whose links are not followed.
    pub fn and(&self, more: impl Iterator<Item = PathBuf>) -> Granted {
        Granted(self.0.iter().cloned().chain(more).collect())
    }

    /// The places, with links followed.
    pub fn places(&self) -> &[PathBuf] {
        &self.0
    }

    /// Whether a path, with its links followed, lies in one of the places.
    pub fn covers(&self, real: &Path) -> bool {
        self.0.iter().any(|place| real.starts_with(place))
    }

    /// Fails unless that path is covered, and is a plain file or does not exist yet.
    pub fn admit(&self, real: &Path) -> Result<(), Refusal> {
        if !self.covers(real) {
            Err(Refusal::Outside)
        } else if real.metadata().is_ok_and(|found| !found.is_file()) {
            Err(Refusal::NotAFile)
        } else {
            Ok(())
        }
    }
}

/// The absolute path of what exists, with its links followed.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    #[cfg(target_family = "wasm")]
    return Ok(crate::held::real_path(path));
    #[cfg(not(target_family = "wasm"))]
    path.canonicalize()
}

/// `path` with the links followed in as much of it as exists.
pub fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let name = path.file_name()?;
        Some(resolved(folder_of(path))?.join(name))
    })
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
