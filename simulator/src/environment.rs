use std::{any::Any, ops::Range};

use dyn_clone::DynClone;
use sparcwalk_executable::Module;
use sparcwalk_isa::Addr;
use thiserror::Error;

use crate::{Cause, Console, hardware::Hardware, trap::Trap};

/// What surrounds a program. Having loaded it, an environment only answers its traps.
///
/// It is cloned with its machine.
pub trait Environment: Any + DynClone + Send + Sync {
    /// Deals with a trap of the instruction at the pc. An error leaves the guest as it was.
    ///
    /// Unless the guest is the supervisor, an engine may spill and fill without asking.
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause>;

    /// Called between two instructions once their count reaches `Hardware::wake_at`, which is
    /// `u64::MAX` again by then. An error ends the program.
    fn wake(&mut self, _hardware: &mut Hardware, _console: &mut dyn Console) -> Result<(), Cause> {
        Ok(())
    }

    /// Called when the machine is dropped.
    fn finish(&mut self, _hardware: &mut Hardware) {}

    /// Requests an interrupt from outside the guest.
    fn interrupt(&mut self, _level: u8, _hardware: &mut Hardware) -> Result<(), InterruptError> {
        Err(InterruptError::NotBare)
    }

    /// Makes a signal pending for the running thread; `false` if there is no such signal.
    fn raise(&mut self, _signal: u8) -> bool {
        false
    }

    /// Enters `handler`. Gives a trampoline and a buffer.
    fn call_from_signal(
        &mut self,
        _handler: Addr,
        _buffer_size: u64,
        _hardware: &mut Hardware,
    ) -> Result<(Addr, Addr), SignalCallError> {
        Err(SignalCallError::NoSignals)
    }

    /// The memory that the last system call or library routine wrote.
    fn take_stored(&mut self) -> Vec<Range<Addr>> {
        Vec::new()
    }

    /// What is loaded, and a count that changes when that does.
    fn modules(&self) -> (&[Module], u64) {
        (&[], 0)
    }
}

dyn_clone::clone_trait_object!(Environment);

/// How execution goes on after a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Execute the instruction at the pc, within the same step.
    Retry,
    /// The instruction is complete, and the pc has moved on.
    Done,
    /// Control has entered or left a handler or context, and the truth has been told. This counts
    /// as a step, even if the instruction trapped and had no effect.
    Diverted,
    /// The instruction is complete, and ended the program.
    Exit(u8),
}

/// Why [`crate::Machine::interrupt`] refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum InterruptError {
    /// The machine is not bare metal.
    #[error("only a bare-metal program takes interrupts")]
    NotBare,
    /// There is no such level.
    #[error("an interrupt level is from 1 to 15, not {0}")]
    Level(u8),
    /// The program has ended.
    #[error("the program has ended")]
    Ended,
}

/// Why there is no [`crate::SignalCall`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalCallError {
    /// The environment has no signals.
    NoSignals,
    /// There is no room for the signal frame or the buffer.
    NoRoom,
}
