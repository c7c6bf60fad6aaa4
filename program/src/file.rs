//! Tells the sorts of file by name.

use std::path::Path;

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
