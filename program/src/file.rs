//! Reads files, and tells their sorts by name.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::limits;

/// Why a file is not to be read.
pub const NOT_GRANTED: &str =
    "it is outside the working directory and the folders named; grant it with --allow";

/// Reads a whole file, of up to 1 GiB.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, limits::FILE_BYTES)
}

pub fn read_within(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("larger than the limit of {}", limits::size(limit)));
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A device or a pipe has no size.
    (&file).take(limit as u64).read_to_end(&mut bytes)?;
    if (&file).read(&mut [0])? == 0 { Ok(bytes) } else { Err(too_large()) }
}

/// The files and folders that source may read, with no link in their paths.
pub struct Reach(Vec<PathBuf>);

impl Reach {
    pub fn new(places: &[PathBuf]) -> Reach {
        Reach(places.iter().filter_map(|place| place.canonicalize().ok()).collect())
    }

    /// Whether it covers a path whose links have been followed.
    pub fn covers(&self, real: &Path) -> bool {
        self.0.iter().any(|place| real.starts_with(place))
    }
}

pub fn has_extension(name: &Path, any: &[&str]) -> bool {
    name.extension().is_some_and(|found| any.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

pub fn is_java(path: &Path) -> bool {
    has_extension(path, &["class", "jar"])
}

/// Whether a file's name says that it is assembly, m4 or C.
pub fn is_source(path: &Path) -> bool {
    has_extension(path, &["s", "asm", "m", "m4", "c"])
}
