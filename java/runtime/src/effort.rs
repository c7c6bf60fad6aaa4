//! Bounds the work that no instruction counts, so that a limit on steps is one on time too.

use crate::{Failure, Result};

/// The bytes that the runtime may go through for each step of the limit, and in any case.
const BYTES_PER_STEP: u64 = 256;
const LEAST_BYTES: u64 = 1 << 30;
/// What it counts for to visit a frame, a thread, a handler or an instruction.
const VISIT_BYTES: u64 = 64;

/// How many bytes the runtime has copied, scanned and printed.
#[derive(Clone)]
pub struct Effort {
    bytes: u64,
    max_steps: Option<u64>,
}

impl Effort {
    pub fn new(max_steps: Option<u64>) -> Effort {
        Effort { bytes: 0, max_steps }
    }

    pub fn add_bytes(&mut self, bytes: u64) {
        self.bytes = self.bytes.saturating_add(bytes);
    }

    pub fn add_visits(&mut self, count: usize) {
        self.add_bytes(count as u64 * VISIT_BYTES);
    }

    pub fn require_within_limit(&self) -> Result {
        let Some(steps) = self.max_steps else { return Ok(()) };
        let limit = steps.saturating_mul(BYTES_PER_STEP).saturating_add(LEAST_BYTES);
        if self.bytes <= limit { Ok(()) } else { Err(Failure::WorkLimit(limit, steps).into()) }
    }
}
