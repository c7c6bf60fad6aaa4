use crate::{Event, Machine};

/// Watches [`Machine::run_observed`].
pub trait Observer {
    /// The instruction at the pc is about to execute.
    fn before_instruction(&mut self, _machine: &Machine) {}

    /// Something has just happened.
    fn event(&mut self, _machine: &Machine, _event: Event) {}
}

/// Observes nothing.
impl Observer for () {}
