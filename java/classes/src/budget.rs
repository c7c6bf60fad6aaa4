//! Holds the verifier to its limits on steps.

use crate::error::{Cause, Checked, ensure};
use crate::limits::{PATH_STEPS, VERIFIER_STEPS};

/// The steps that the verifier has taken.
#[derive(Default)]
pub struct Budget {
    class: usize,
    path: usize,
}

impl Budget {
    pub fn begin_class(&mut self) {
        self.class = 0;
    }

    pub fn spend(&mut self, steps: usize) -> Checked {
        self.class += steps;
        self.path += steps;
        ensure!(self.class <= VERIFIER_STEPS, Cause::ClassTooSlow);
        ensure!(self.path <= PATH_STEPS, Cause::PathTooSlow);
        Ok(())
    }
}
