use crate::{Cause, Console, hardware::Hardware, trap::Trap};

/// What surrounds a program. Having loaded it, an environment only answers its traps.
pub(crate) trait Environment: Send + Sync {
    /// Deals with a trap of the instruction at the pc. An error leaves the guest as it was.
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause>;

    fn duplicate(&self) -> Box<dyn Environment>;
}

/// How execution goes on after a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// Execute the instruction at the pc, within the same step.
    Retry,
    /// The instruction is complete, and the pc has moved on.
    Done,
    /// The instruction is complete, and ended the program.
    Exit(u8),
}

impl Clone for Box<dyn Environment> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
