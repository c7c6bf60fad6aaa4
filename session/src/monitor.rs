//! How an analysis or a debugger takes part in a run's loop.

use sparcwalk_simulator::{Console, Machine, Stop, Until};
use sparcwalk_walker::SymbolTable;

use crate::Run;

/// Follows a [`Run`] from each pause to the next.
pub trait Monitor {
    /// The run is about to go on. This may make it pause sooner than `until` says.
    fn before(&mut self, _run: &Run<'_>, _until: &mut Until) {}

    /// Executes the instructions, as [`Machine::run`] does.
    fn execute(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        until: &Until,
        _symbols: &SymbolTable,
    ) -> Stop {
        machine.run(console, until)
    }

    /// The run has paused. Its symbols are still those of the code that it was executing.
    fn after(&mut self, _run: &Run<'_>) {}
}

/// Leaves the run alone.
impl Monitor for () {}
