//! The files of a WebAssembly build, which has no disk: its host hands each one over.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

thread_local! {
    static FILES: RefCell<BTreeMap<PathBuf, Vec<u8>>> = RefCell::default();
}

/// Makes `bytes` the file at `path`.
pub fn hold(path: &Path, bytes: Vec<u8>) {
    FILES.with_borrow_mut(|files| files.insert(real_path(path), bytes));
}

/// There are no links, and the working directory is the root.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::ParentDir => _ = real.pop(),
            Component::Normal(name) => real.push(name),
            _ => {}
        }
    }
    real
}

/// A browser gives a file no folder, so one in the root stands for any of its name.
pub(crate) fn read(path: &Path) -> Option<Vec<u8>> {
    let paths = [path, Path::new(path.file_name().unwrap_or_default())].map(real_path);
    FILES.with_borrow(|files| paths.iter().find_map(|it| files.get(it).cloned()))
}
