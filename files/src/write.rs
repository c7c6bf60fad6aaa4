//! Writes a file whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::folder_of;

/// Replaces a file in one step, making its folder if need be.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A device or a pipe cannot be replaced, only written to.
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
