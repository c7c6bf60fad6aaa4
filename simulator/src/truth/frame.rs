//! The true stack as others see it.

use sparcwalk_isa::Addr;

use super::{TrueStack, chain::Reason};
use crate::cpu::Cpu;

/// One frame of the true stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrueFrame {
    /// The call site of a frame that is calling, or else the instruction that it executes next.
    pub pc: Addr,
    /// The true sp; for a caller, as it was when control landed in its callee.
    pub sp: Addr,
    /// What the frame is doing.
    pub role: FrameRole,
}

/// What a [`TrueFrame`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameRole {
    /// It is the youngest.
    Executing,
    /// It waits for a callee.
    Calling,
    /// The kernel made it for a signal. Its pc is the handler's first `%o7` until the handler
    /// returns, and then follows the restorer.
    Signal,
    /// A signal or a trap came before the instruction at its pc.
    Interrupted,
}

impl TrueStack {
    /// A frame by its distance from the oldest, which is less than the depth.
    #[inline(always)]
    pub fn frame(&self, index: usize, cpu: &Cpu) -> TrueFrame {
        let waiting = &self.chain.waiting;
        let (pc, sp, role) = match waiting.get(index) {
            None => (cpu.pc, cpu.sp(), FrameRole::Executing),
            Some(frame) if frame.reason == Reason::Call => (frame.pc, frame.sp, FrameRole::Calling),
            Some(frame) => (frame.pc, frame.sp, FrameRole::Interrupted),
        };
        let is_signal = index > 0 && waiting[index - 1].reason == Reason::Signal;
        TrueFrame { pc, sp, role: if is_signal { FrameRole::Signal } else { role } }
    }

    /// The window of that frame: saves less restores since the stack began.
    #[inline]
    pub fn level_of(&self, index: usize) -> isize {
        self.chain.waiting.get(index).map_or(self.chain.level, |frame| frame.level)
    }

    /// The locals and ins of that frame.
    #[inline(always)]
    pub fn registers(&self, index: usize, cpu: &Cpu) -> Option<[u64; 16]> {
        // A trap handler may visit the windows of older frames.
        // Needed for the window handlers of RTEMS, Zephyr and NuttX. Test:
        // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
        let in_handler = self.chain.waiting.last().is_some_and(|it| it.reason == Reason::Trap);
        match self.chain.waiting.get(index) {
            Some(frame) if in_handler => self.chain.record(frame.level).map(|it| it.registers),
            Some(frame) if frame.level != self.chain.level => {
                self.chain.window(frame.level).map(|window| window.registers)
            }
            _ => Some(cpu.registers.contents(cpu.registers.current())),
        }
    }
}
