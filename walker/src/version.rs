//! The version that each stored format carries.

use std::fmt;

/// A file has another version than this release reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatError {
    /// The file's.
    pub format: u32,
    /// This release's.
    pub version: u32,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "this is format {}, and this sparcwalk reads format {}",
            self.format, self.version
        )
    }
}

impl std::error::Error for FormatError {}

/// Fails unless a file's `format` is the `version` that this release reads.
pub fn require_format(format: u32, version: u32) -> Result<(), FormatError> {
    if format == version { Ok(()) } else { Err(FormatError { format, version }) }
}
