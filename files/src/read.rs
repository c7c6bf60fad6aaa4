//! Reads a file without trusting its size.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The most bytes of any file.
pub const FILE_LIMIT: usize = 1 << 30;

/// Reads a whole file, of up to 1 GiB.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, FILE_LIMIT)
}

/// Reads a whole file, of up to `limit` bytes.
pub fn read_within(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("larger than the limit of {}", size_in_words(limit)));
    #[cfg(target_family = "wasm")]
    if let Some(bytes) = crate::held::read(path) {
        return if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) };
    }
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

/// A limit as a message gives it.
pub fn size_in_words(bytes: usize) -> String {
    if bytes == FILE_LIMIT { "1 GiB".to_owned() } else { format!("{} MiB", bytes >> 20) }
}
