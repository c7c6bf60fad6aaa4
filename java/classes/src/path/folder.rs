//! The class files under a folder.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use sparcwalk_files::Granted;

use crate::{
    ClassError,
    error::{Cause, Checked, ensure},
    limits::FILE_BYTES,
};

pub struct Folder {
    /// As the user would spell it.
    shown: PathBuf,
    real: PathBuf,
    /// `None` for all.
    granted: Option<Granted>,
}

impl Folder {
    /// Where the packages begin, given that `file` holds `class`.
    pub fn around(
        file: &Path,
        class: &str,
        granted: Option<Granted>,
    ) -> Result<Folder, ClassError> {
        let mut shown = file.parent().unwrap_or(file).to_owned();
        let real = Path::new(".").join(&shown).canonicalize();
        let mut real = real.map_err(|error| ClassError::new(file.display(), error.into()))?;
        if let Some((package, _)) = class.rsplit_once('/')
            && (real.ends_with(package) || shown.ends_with(package))
        {
            for part in package.rsplit('/') {
                if shown.ends_with(part) {
                    shown.pop();
                } else {
                    shown.push("..");
                }
            }
            real = Path::new(".").join(&shown).canonicalize().unwrap_or(real);
        }
        Ok(Folder { shown, real, granted })
    }

    pub fn label_of(&self, entry: &str) -> String {
        self.shown.join(entry).display().to_string()
    }

    pub fn read(&self, entry: &str) -> Result<Option<Vec<u8>>, ClassError> {
        let Ok(path) = self.real.join(entry).canonicalize() else { return Ok(None) };
        let bytes = if !path.starts_with(&self.real) {
            Err(Cause::LinkLeadsOut)
        } else if self.granted.as_ref().is_some_and(|granted| !granted.covers(&path)) {
            Err(Cause::NotGranted)
        } else {
            read_file(&path, FILE_BYTES)
        };
        bytes.map(Some).map_err(|cause| ClassError::new(self.label_of(entry), cause))
    }
}

pub fn read_file(path: &Path, limit: usize) -> Checked<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), Cause::NotRegularFile);
    check_size(metadata.len().try_into().unwrap_or(usize::MAX), limit)?;
    let mut bytes = Vec::new();
    read_within(File::open(path)?, limit, &mut bytes)?;
    Ok(bytes)
}

/// Reads to the end, but no more than `limit` bytes, whatever size the source claims.
pub fn read_within(source: impl Read, limit: usize, bytes: &mut Vec<u8>) -> Checked {
    source.take(limit as u64 + 1).read_to_end(bytes)?;
    check_size(bytes.len(), limit)
}

pub fn check_size(bytes: usize, limit: usize) -> Checked {
    ensure!(bytes <= limit, Cause::TooLarge(limit));
    Ok(())
}
