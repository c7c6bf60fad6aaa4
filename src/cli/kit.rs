//! The files that the binary carries, so that it is of use without a checkout.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use include_dir::{Dir, DirEntry, include_dir};
use sparcwalk::Error;
use sparcwalk_files::folder_of;

/// Each keeps its place in the repository, so the links between them hold. `build.rs` watches them.
static FOLDERS: [(&str, Dir<'_>); 6] = [
    ("docs", include_dir!("$CARGO_MANIFEST_DIR/docs")),
    ("examples", include_dir!("$CARGO_MANIFEST_DIR/examples")),
    ("include", include_dir!("$CARGO_MANIFEST_DIR/include")),
    ("scenarios", include_dir!("$CARGO_MANIFEST_DIR/scenarios")),
    ("schemas", include_dir!("$CARGO_MANIFEST_DIR/schemas")),
    ("snapshots", include_dir!("$CARGO_MANIFEST_DIR/snapshots")),
];

const STARTER: [&str; 4] =
    ["scenarios/start", "schemas", "snapshots/start", "snapshots/.gitignore"];

/// A set of files that the binary can write out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kit {
    /// One program, a passing scenario with its snapshot, and the schemas.
    Starter,
    /// Those, every other shipped scenario, the lessons and the manual.
    Examples,
}

impl Kit {
    /// Writes the files that `folder` lacks, and says how many.
    ///
    /// Nothing is ever replaced. If a file is there with other contents, none is written.
    pub fn write_to(self, folder: &Path) -> Result<usize, Error> {
        let mut missing = Vec::new();
        for (name, contents) in self.files() {
            let path = folder.join(&name);
            match path.symlink_metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    missing.push((path, contents))
                }
                Err(error) => return Err(Error::in_file(path, error)),
                Ok(_) if holds(&path, contents) => {}
                Ok(_) => {
                    let cause = "is there with other contents, so nothing was written; \
                                 move it, or name another folder";
                    return Err(Error::in_file(path, cause));
                }
            }
        }
        for (path, contents) in &missing {
            create(path, contents).map_err(|error| {
                Error::in_file(path, format_args!("cannot be written: {error}"))
            })?;
        }
        Ok(missing.len())
    }

    fn files(self) -> Vec<(PathBuf, &'static [u8])> {
        let mut files = Vec::new();
        for (name, folder) in &FOLDERS {
            collect(Path::new(name), folder, &mut files);
        }
        files.retain(|(path, _)| {
            // A checkout may hold pending snapshots.
            let is_pending = path.extension().is_some_and(|extension| extension == "new");
            let is_starter = STARTER.iter().any(|part| path.starts_with(part));
            !is_pending && (is_starter || self == Kit::Examples)
        });
        files
    }
}

fn collect(root: &Path, folder: &Dir<'static>, files: &mut Vec<(PathBuf, &'static [u8])>) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => collect(root, inner, files),
            DirEntry::File(file) => files.push((root.join(file.path()), file.contents())),
        }
    }
}

fn holds(path: &Path, contents: &[u8]) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == contents.len() as u64)
        && fs::read(path).is_ok_and(|found| found == contents)
}

/// Leaves no part of a file behind, which a second try would take for the user's.
fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let written = fs::File::create_new(path)?.write_all(contents);
    if written.is_err() {
        fs::remove_file(path)?;
    }
    written
}
