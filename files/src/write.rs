//! Writes a file whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::folder_of;

/// Replaces a file in one step, making its folder if need be.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    replace_file_with(path, |file| file.write_all(contents))
}

/// The same, with what `write` puts in it.
pub fn replace_file_with(
    path: &Path,
    write: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    // A device or a pipe cannot be replaced, only written to.
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut fs::File::create(path)?);
    }
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    write(file.as_file_mut())?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
