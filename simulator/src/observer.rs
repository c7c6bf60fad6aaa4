use crate::{Event, Machine, Trap};

/// Watches [`Machine::run_observed`].
pub trait Observer {
    /// The instruction at the pc is about to execute.
    fn before_instruction(&mut self, _machine: &Machine) {}

    /// Something has just happened.
    fn event(&mut self, _machine: &Machine, _event: Event) {}

    /// The environment is about to answer a trap or, with none, to be woken.
    fn before_environment(&mut self, _trap: Option<Trap>) {}
}

/// Observes nothing.
impl Observer for () {}
