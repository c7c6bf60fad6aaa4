//! How an analysis or a debugger takes part in a run's loop.

use sparcwalk_simulator::{Console, Machine, Stop, Until};

use crate::{Loaded, Run};

/// The instructions that a run is about to execute.
pub struct Execution<'a> {
    /// What executes them.
    pub machine: &'a mut Machine,
    /// Its input and output.
    pub console: &'a mut dyn Console,
    /// Where it must pause.
    pub until: &'a Until,
    /// Its code, as of the last pause.
    pub loaded: Loaded<'a>,
}

impl Execution<'_> {
    /// Executes them as fast as it can.
    pub fn run(self) -> Stop {
        self.machine.run(self.console, self.until)
    }
}

/// Follows a [`Run`] from each pause to the next.
pub trait Monitor {
    /// The run is about to go on. This may make it pause sooner than `until` says.
    fn before(&mut self, _run: &Run<'_>, _until: &mut Until) {}

    /// Executes the instructions, as [`Execution::run`] does.
    fn execute(&mut self, execution: Execution<'_>) -> Stop {
        execution.run()
    }

    /// The run has paused. Its symbols are still those of the code that it was executing.
    fn after(&mut self, _run: &Run<'_>) {}
}

/// Leaves the run alone.
impl Monitor for () {}
