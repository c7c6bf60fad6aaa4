//! Reads and writes the user's files safely.

use std::{
    io,
    path::{Path, PathBuf},
};

use sparcwalk_files::{Granted, Refusal, folder_of, read_file, real_path, replace_file, resolved};

use crate::Error;

/// The folders under which a scenario may name files.
#[derive(Clone, Debug)]
pub struct Grants(Granted);

/// Why a file that a scenario names cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum GrantError {
    /// It cannot be found.
    #[error("{}: {}", .0.display(), .1)]
    Missing(PathBuf, io::Error),
    /// It may not be read.
    #[error("{} {}", .0.display(), .1)]
    Unreadable(PathBuf, Refusal),
    /// It is to be written, and no folder above it exists.
    #[error("its folder cannot be found")]
    NoFolder,
    /// It may not be written.
    #[error("it {0}")]
    Unwritable(Refusal),
}

impl Grants {
    /// Grants each folder, and the folder of each file, in `paths`.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Grants, Error> {
        let folder = |path: &Path| {
            let mut real = real_path(path).map_err(|error| Error::in_file(path, error))?;
            if !real.is_dir() {
                real.pop();
            }
            Ok(real)
        };
        let folders = paths.into_iter().map(folder).collect::<Result<Vec<_>, Error>>()?;
        Ok(Grants(Granted::new(&folders)))
    }

    /// The folders, with links followed.
    pub fn folders(&self) -> &[PathBuf] {
        self.0.places()
    }

    /// Fails unless `path` is a plain file that, with links followed, lies in a granted folder.
    pub fn check(&self, path: &Path) -> Result<(), GrantError> {
        let real = real_path(path).map_err(|error| GrantError::Missing(path.into(), error))?;
        self.0.admit(&real).map_err(|refusal| GrantError::Unreadable(path.into(), refusal))
    }

    /// As [`Grants::check`], for a file that need not exist yet. Each of `homes` is granted too,
    /// where it stands: it is not followed if it is a link.
    pub fn check_place<'a>(
        &self,
        path: &Path,
        homes: impl Iterator<Item = &'a Path>,
    ) -> Result<(), GrantError> {
        let unfollowed = |home: &Path| Some(resolved(folder_of(home))?.join(home.file_name()?));
        let real = resolved(path).ok_or(GrantError::NoFolder)?;
        self.0.and(homes.filter_map(unfollowed)).admit(&real).map_err(GrantError::Unwritable)
    }
}

/// Replaces a file whole or not at all, making its folder if need be.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    replace_file(path, contents)
        .map_err(|error| Error::in_file(path, format_args!("cannot be written: {error}")))
}

/// Reads a UTF-8 file, less any byte order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_file(path).map_err(|error| Error::in_file(path, error))?;
    let mut text = String::from_utf8(bytes)
        .map_err(|error| Error::in_file(path, format_args!("not UTF-8 text: {error}")))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}
