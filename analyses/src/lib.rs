//! What judges a run: its frames, its stacks, or a stack walker.

pub mod check;
mod guest;
mod shard;
pub mod stack_use;
mod stacks;
pub mod sweep;

pub use shard::{Shard, ShardFormError};
use sparcwalk_session::{Execution, Monitor, Run};
use sparcwalk_simulator::{Stop, Until};

/// The analyses that are under way in one run.
#[derive(Default)]
pub struct Analyses {
    /// Holds all that executes to the frame rules.
    pub check: Option<check::Check>,
    /// Judges a walk before each instruction.
    pub sweep: Option<sweep::Sweeper>,
}

impl Monitor for Analyses {
    fn before(&mut self, run: &Run<'_>, until: &mut Until) {
        self.check.iter_mut().for_each(|check| check.before(run, until));
        self.sweep.iter_mut().for_each(|sweep| sweep.before(run, until));
    }

    fn execute(&mut self, mut execution: Execution<'_>) -> Stop {
        self.sweep.iter_mut().for_each(|sweep| sweep.walk_in_place(&mut execution));
        match &mut self.check {
            Some(check) => check.execute(execution),
            None => execution.run(),
        }
    }

    fn after(&mut self, run: &Run<'_>) {
        self.check.iter_mut().for_each(|check| check.after(run));
        self.sweep.iter_mut().for_each(|sweep| sweep.after(run));
    }
}
