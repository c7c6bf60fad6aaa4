//! The limits that end a program. At the others, a system call fails as it would on Linux.

use thiserror::Error;

use crate::TRUE_DEPTH_LIMIT;

/// The longest string that the built-in library reads or makes.
pub const TEXT_LIMIT: usize = 16 << 20;
/// The most bytes of files in memory: a machine's own changes, and apart from those the originals
/// that are kept for its clones.
pub const FILES_LIMIT: usize = 512 << 20;

/// A program is stopped once this many reads in a row have found nothing that they could use.
pub const FRUITLESS_READ_LIMIT: u32 = 10_000;

/// A limit that a program has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Limit {
    /// Its system calls and library routines have done more than [`crate::Config::max_steps`] allows.
    #[error(
        "its system calls and library routines have done more work than the limit of {0} steps allows"
    )]
    Work(u64),
    /// A string or a formatted text is too long for the built-in library.
    #[error("a text is longer than the built-in library's limit of {} MiB", TEXT_LIMIT >> 20)]
    Text,
    /// A format asks for what the built-in library lacks, which is named.
    #[error("the built-in printf lacks {0}: link an executable with the cross compiler")]
    Conversion(&'static str),
    /// The true stack cannot follow so many frames.
    #[error("the program has more than the limit of {TRUE_DEPTH_LIMIT} frames")]
    Depth,
    /// Too much of its files must be kept in memory.
    #[error("keeping its changes to files apart from other runs needs more than the limit of {} MiB", FILES_LIMIT >> 20)]
    Files,
}
