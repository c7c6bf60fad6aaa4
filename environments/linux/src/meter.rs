//! Holds system calls and library routines to the limit on steps.

use sparcwalk_simulator::{Cause, Limit, MEMORY_LIMIT};

/// Enough that ordinary calls never use up a limit before the steps themselves do.
const BYTES_PER_STEP: u64 = 256;

/// What it counts for to look through one item of a table.
pub(crate) const ITEM_WORK: u64 = 16;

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
