//! The version that each stored format carries.

/// Fails, naming both, unless a file's `format` is the `version` that this release reads.
pub fn require_format(format: u32, version: u32) -> Result<(), String> {
    if format == version {
        return Ok(());
    }
    Err(format!("this is format {format}, and this sparcwalk reads format {version}"))
}
