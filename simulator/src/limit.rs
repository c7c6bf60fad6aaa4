//! The limits that end a program. At the others, a system call fails as it would on Linux.

use thiserror::Error;

use crate::{Cause, MEMORY_LIMIT, TRUE_DEPTH_LIMIT};

/// The longest string that the built-in library reads or makes.
pub(crate) const TEXT_LIMIT: usize = 16 << 20;
/// The most bytes of files in memory: a machine's own changes, and apart from those the originals
/// that are kept for its clones.
pub(crate) const FILES_LIMIT: usize = 512 << 20;
/// Enough that ordinary calls never use up a limit before the steps themselves do.
const BYTES_PER_STEP: u64 = 256;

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

/// Counts the work that a single step can hide, in bytes moved or their equivalent.
#[derive(Clone, Copy)]
pub(crate) struct WorkMeter {
    spent: u64,
    max_steps: Option<u64>,
}

impl WorkMeter {
    pub fn new(max_steps: Option<u64>) -> WorkMeter {
        WorkMeter { spent: 0, max_steps }
    }

    /// However few its steps, a program may go over all its memory once.
    pub fn charge(&mut self, bytes: u64) -> Result<(), Cause> {
        self.spent = self.spent.saturating_add(bytes);
        let steps = self.spent.saturating_sub(MEMORY_LIMIT) / BYTES_PER_STEP;
        match self.max_steps {
            Some(limit) if steps > limit => Err(Limit::Work(limit).into()),
            _ => Ok(()),
        }
    }
}
