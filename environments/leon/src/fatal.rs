//! Tells a trap that the guest handles from one that it dies of.
//!
//! A handler has *gone back* once it returns to code that it did not itself call or interrupt: by
//! `rett`, by `longjmp`, or by a switch to another task. Until then its trap is pending, and a halt
//! or an endless loop is put down to that trap.

use std::collections::BTreeSet;

use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_simulator::{
    BufferConsole, Cause, Exception, Hardware, Machine, Memory, Outcome, Stop, ThreadState, Trap,
    TrapType, Until,
};

use crate::Board;

/// GCC's `__builtin_trap`. Any other software trap may be a request to shut down.
const COMPILER_TRAP: Trap = Trap::Software(5);
/// A loop is endless once this many interrupts in a row have come back to it.
const IDLE_INTERRUPTS: u32 = 100;
/// How far [`Board::foresee`] follows a handler.
const FORESIGHT: u64 = 1 << 26;
const FORESIGHT_STRIDE: u64 = 256;

/// An exception, or a software trap that stands for one, whose handler has yet to go back.
#[derive(Clone)]
pub struct PendingTrap {
    /// Its type.
    pub trap: TrapType,
    /// The instruction that trapped.
    pub pc: Addr,
    /// The step of that instruction.
    pub step: u64,
    /// The pc of each true frame at that step, youngest first.
    pub frames: Vec<Addr>,
    exception: Option<Exception>,
    /// Where the handler's own calls and traps return to.
    returns: BTreeSet<Addr>,
    repetition: Repetition,
    /// How many interrupts in a row have found the handler in a loop that changes nothing.
    idle_interrupts: u32,
    is_idle: bool,
}

impl PendingTrap {
    /// `None` unless `trap`, which is about to be taken, is a sign of an error.
    pub(crate) fn of(trap: Trap, hardware: &Hardware) -> Option<PendingTrap> {
        let exception = match trap {
            Trap::Exception(exception) => Some(exception),
            COMPILER_TRAP => None,
            _ => return None,
        };
        Some(PendingTrap {
            trap: TrapType::of(trap),
            pc: hardware.cpu.pc,
            step: hardware.stats.instructions,
            frames: hardware.running().true_frames().map(|frame| frame.pc).collect(),
            exception,
            returns: BTreeSet::new(),
            repetition: Repetition::default(),
            idle_interrupts: 0,
            is_idle: false,
        })
    }

    pub(crate) fn cause(&self, outcome: Outcome) -> Cause {
        Cause::FatalTrap { trap: self.trap, exception: self.exception, outcome }
    }

    /// The handler is about to take a trap of its own.
    pub(crate) fn note_nested_trap(&mut self, hardware: &Hardware) {
        self.returns.extend([hardware.cpu.pc, hardware.cpu.npc]);
        if std::mem::take(&mut self.is_idle) {
            self.idle_interrupts += 1;
            self.repetition = Repetition::default();
        }
    }

    /// The handler has read something that may differ the next time.
    pub(crate) fn note_input(&mut self) {
        self.repetition.earlier = None;
    }

    /// Whether the instruction at the pc takes the handler back.
    fn goes_back(&mut self, hardware: &mut Hardware) -> bool {
        let cpu = &hardware.cpu;
        let Ok(insn) = hardware.memory.fetch(cpu.pc, cpu.arch) else { return false };
        match insn.op() {
            Op::Jmpl if insn.rd() == Reg::G0 => {
                insn.is_return() && !self.returns.contains(&cpu.address_of(insn))
            }
            Op::Call | Op::Jmpl => {
                // A function that returns a struct skips a word.
                self.returns.extend([cpu.pc.plus(8), cpu.pc.plus(12)]);
                false
            }
            _ => false,
        }
    }
}

/// Finds that the processor and memory are as they once were, by Brent's method.
#[derive(Clone, Default)]
struct Repetition {
    earlier: Option<Box<(ThreadState, Memory)>>,
    steps: u64,
}

impl Repetition {
    /// Most handlers have gone back before this many steps, and so cost no copy of memory.
    const FIRST_COPY: u64 = 256;

    fn is_found(&mut self, hardware: &Hardware) -> bool {
        if let Some((state, memory)) = self.earlier.as_deref()
            && state.pc == hardware.cpu.pc
            && Reg::all().zip(state.globals_and_outs).all(|(reg, it)| hardware.cpu.get(reg) == it)
            && *state == hardware.running().state()
            && memory.first_unlike(&hardware.memory).is_none()
        {
            return true;
        }
        self.steps += 1;
        if self.steps >= Self::FIRST_COPY && self.steps.is_power_of_two() {
            self.earlier = Some(Box::new((hardware.running().state(), hardware.memory.clone())));
        }
        false
    }
}

impl Board {
    /// The trap whose handler has yet to go back, or never did.
    pub fn pending_trap(&self) -> Option<&PendingTrap> {
        self.pending.as_ref()
    }

    /// Whether the instruction that causes a fatal trap faults once, before the trap is taken.
    pub fn stop_before_fatal_trap(&mut self, stops: bool) {
        self.stops_before_fatal_trap = stops;
    }

    /// `rett` has sent the processor to `target`.
    pub(crate) fn note_trap_return(&mut self, target: Addr) {
        self.pending.take_if(|pending| !pending.returns.contains(&target));
    }

    /// Looks at the next instruction of a pending trap's handler.
    pub(crate) fn follow_handler(&mut self, hardware: &mut Hardware) -> Result<(), Cause> {
        self.pending.take_if(|pending| pending.goes_back(hardware));
        let Some(pending) = &mut self.pending else { return Ok(()) };
        pending.is_idle = pending.is_idle || pending.repetition.is_found(hardware);
        if !pending.is_idle {
            hardware.wake_at = 0;
            return Ok(());
        }
        let state = hardware.cpu.supervisor;
        let is_stuck = !state.traps_enabled || !self.devices.may_interrupt(state.interrupt_level);
        if is_stuck || pending.idle_interrupts >= IDLE_INTERRUPTS {
            return Err(pending.cause(Outcome::Loop));
        }
        Ok(())
    }

    /// Takes `trap` on a copy of the machine, and gives the cause of death if it is fatal.
    pub(crate) fn foresee(&self, trap: Trap, hardware: &Hardware) -> Option<Cause> {
        let (mut board, mut hardware) = (self.clone(), hardware.clone());
        let start = hardware.stats.instructions;
        (board.stops_before_fatal_trap, hardware.thread.truth) = (false, None);
        board.take_trap(trap, &mut hardware).ok()?;
        hardware.stats.instructions += 1;
        hardware.wake_at = 0;
        let mut machine = Machine::new(hardware, board);
        while machine.stats().instructions - start < FORESIGHT {
            let step = Some(machine.stats().instructions + FORESIGHT_STRIDE);
            let stop =
                machine.run(&mut BufferConsole::default(), &Until { step, ..Until::default() });
            machine.environment::<Board>()?.pending_trap().filter(|it| it.step == start)?;
            match stop {
                Stop::StepReached => {}
                Stop::Fault(fault) => return Some(fault.cause),
                _ => return None,
            }
        }
        None
    }
}
