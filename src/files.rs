//! Reads and writes the user's files safely.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use sparcwalk_frames::json::parse_versioned;
use sparcwalk_program::read_file;

use crate::Error;

/// The folders under which a scenario may name files.
#[derive(Clone, Debug)]
pub struct Grants {
    folders: Vec<PathBuf>,
}

impl Grants {
    /// Grants each folder, and the folder of each file, in `paths`.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Grants, Error> {
        let folder = |path: &Path| {
            let mut real = path.canonicalize().map_err(|error| Error::in_file(path, error))?;
            if !real.is_dir() {
                real.pop();
            }
            Ok(real)
        };
        Ok(Grants { folders: paths.into_iter().map(folder).collect::<Result<_, Error>>()? })
    }

    /// Fails unless `path` is a plain file that, with links followed, lies in a granted folder.
    pub(crate) fn check(&self, path: &Path) -> Result<(), String> {
        let real = path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))?;
        if !self.folders.iter().any(|folder| real.starts_with(folder)) {
            return Err(format!(
                "{} is outside the working directory and the folders named; grant it with --allow",
                path.display()
            ));
        }
        if real.is_file() { Ok(()) } else { Err(format!("{} is not a file", path.display())) }
    }
}

/// Replaces a file whole or not at all, making its folder if need be.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        // A device or a pipe cannot be replaced, only written to.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, contents);
        }
        let folder = folder_of(path);
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(contents)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| Error::in_file(path, format_args!("cannot be written: {error}")))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_file(path).map_err(|error| Error::in_file(path, error))?;
    let text = String::from_utf8(bytes)
        .map_err(|error| Error::in_file(path, format_args!("not UTF-8 text: {error}")))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads a JSON file whose `format` field must be `version`.
pub(crate) fn read_versioned_json<T: DeserializeOwned>(
    path: &Path,
    version: u32,
) -> Result<T, Error> {
    parse_versioned(&read_text(path)?, version).map_err(|error| match error.position {
        Some((line, column)) => {
            Error::in_file(format!("{}:{line}:{column}", path.display()), error.cause)
        }
        None => Error::in_file(path, error.cause),
    })
}
