//! Calls a guest function as a signal handler, in a copy of the machine.

use sparcwalk_isa::Addr;

use crate::{Machine, SignalCallError};

/// A copy of a machine that is about to execute a signal handler's first instruction.
///
/// Nothing that it does reaches the original.
pub struct SignalCall {
    /// The copy. It keeps no true stack.
    pub machine: Machine,
    /// The thread that got the signal.
    pub thread: u32,
    /// Fresh memory for the handler to fill.
    pub buffer: Addr,
    /// Where the handler returns: two instructions that call `rt_sigreturn`, as a C library's do.
    pub trampoline: Addr,
}

impl Machine {
    /// Delivers `SIGPROF` to `handler` in a copy, whatever the program has made of that signal.
    ///
    /// The handler has `SA_SIGINFO` and `SA_ONSTACK`, and blocks all signals but those of faults.
    /// On bare metal it is called as from an interrupt, with the others masked.
    pub fn call_from_signal(
        &self,
        handler: Addr,
        buffer_size: u64,
    ) -> Result<SignalCall, SignalCallError> {
        let mut machine = self.clone();
        let Machine { hardware, environment, .. } = &mut machine;
        hardware.thread.truth = None;
        let (trampoline, buffer) = environment.call_from_signal(handler, buffer_size, hardware)?;
        hardware.events.clear();
        Ok(SignalCall { machine, thread: self.thread().id(), buffer, trampoline })
    }
}
