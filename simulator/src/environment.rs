use std::ops::Range;

use sparcwalk_frames::Addr;

use crate::{
    Cause, CheckRule, Console, Host, InterruptError, Module, SignalCallError, Store,
    course::Course,
    cpu::Cpu,
    hardware::{Hardware, Thread},
    trap::Trap,
};

/// What surrounds a program. Having loaded it, an environment only answers its traps.
pub(crate) trait Environment: Send + Sync {
    /// Deals with a trap of the instruction at the pc. An error leaves the guest as it was.
    ///
    /// Unless the guest is the supervisor, the JIT spills and fills without asking.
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

    /// Under `check`, its own rules that are broken before the instruction at the pc.
    fn audit(
        &mut self,
        _hardware: &mut Hardware,
        _store: Option<Store>,
    ) -> Vec<(CheckRule, String)> {
        Vec::new()
    }

    /// The memory that the last system call or library routine wrote.
    fn take_stored(&mut self) -> Vec<Range<Addr>> {
        Vec::new()
    }

    /// What another crate has supplied to answer traps.
    fn host(&self) -> Option<&dyn Host> {
        None
    }

    /// The threads that are not running.
    fn parked_threads(&self) -> Vec<&(Cpu, Thread)> {
        Vec::new()
    }

    /// The registers of one of those.
    fn parked_cpu_mut(&mut self, _thread: u32) -> Option<&mut Cpu> {
        None
    }

    /// What is loaded, and a count that changes when that does.
    fn modules(&self) -> (&[Module], u64) {
        (&[], 0)
    }

    /// Itself, if it surrounds coursework.
    fn course(&self) -> Option<&Course> {
        None
    }

    fn duplicate(&self) -> Box<dyn Environment>;
}

/// How execution goes on after a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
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

impl Clone for Box<dyn Environment> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
