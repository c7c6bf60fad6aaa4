use crate::{Breakpoints, Fault};

/// When a run stops, if the program has not ended by then.
#[derive(Clone, Debug, Default)]
pub struct Until {
    /// Stop once this many instructions have executed since the program began.
    pub step: Option<u64>,
    /// Stop before executing an instruction at any of these.
    pub breakpoints: Breakpoints,
    /// Stop once [`crate::Machine::modules_version`] is no longer this.
    pub modules_version: Option<u64>,
    /// Stop, as at a breakpoint, while [`crate::Machine::take_handled_signal`] has one to give.
    pub stops_in_handler: bool,
    /// Stop, as at a breakpoint, once [`crate::Supervisor::traps_taken`] is no longer this.
    pub traps_taken: Option<u64>,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program ended with this status.
    Exited(u8),
    /// The instruction at the pc cannot complete.
    Fault(Fault),
    /// The pc is at a breakpoint.
    Breakpoint,
    /// [`Until::step`] instructions have executed. This comes before a breakpoint at that step.
    StepReached,
    /// A library has been loaded or unloaded.
    ModulesChanged,
}
