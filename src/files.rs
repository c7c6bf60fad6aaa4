//! Reads and writes the user's files safely.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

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

    pub(crate) fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Fails unless `path` is a plain file that, with links followed, lies in a granted folder.
    pub fn check(&self, path: &Path) -> Result<(), String> {
        let real = path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))?;
        self.admit(&real, &[]).map_err(|cause| format!("{} {cause}", path.display()))
    }

    /// As [`Grants::check`], for a file that need not exist yet. Each of `homes` is granted too,
    /// where it stands: it is not followed if it is a link.
    pub(crate) fn check_place<'a>(
        &self,
        path: &Path,
        homes: impl Iterator<Item = &'a Path>,
    ) -> Result<(), String> {
        let unfollowed = |home: &Path| Some(resolved(folder_of(home))?.join(home.file_name()?));
        let homes: Vec<PathBuf> = homes.filter_map(unfollowed).collect();
        let real = resolved(path).ok_or("its folder cannot be found")?;
        self.admit(&real, &homes).map_err(|cause| format!("it {cause}"))
    }

    fn admit(&self, real: &Path, more: &[PathBuf]) -> Result<(), &'static str> {
        if !self.folders.iter().chain(more).any(|folder| real.starts_with(folder)) {
            return Err(
                "is outside the working directory and the folders named; grant it with --allow",
            );
        }
        if real.metadata().is_ok_and(|found| !found.is_file()) {
            Err("is not a file")
        } else {
            Ok(())
        }
    }
}

/// `path` with the links followed in as much of it as exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let name = path.file_name()?;
        Some(resolved(folder_of(path))?.join(name))
    })
}

/// Replaces a file whole or not at all, making its folder if need be.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        // A device or a pipe cannot be replaced, only written to.
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, contents);
        }
        let folder = folder_of(path);
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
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
    let mut text = String::from_utf8(bytes)
        .map_err(|error| Error::in_file(path, format_args!("not UTF-8 text: {error}")))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}
