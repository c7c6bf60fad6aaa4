//! The places where Unicorn stops: what is compared there, and how it goes on.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Access, Cpu, Hardware, Memory};
use unicorn_engine::RegisterSPARC;

use super::{
    Failure, Mismatch,
    follower::{Exit, Follower},
    mirror, registers,
};

/// Bytes that were stored, with their address.
pub(super) type Stores = Vec<(Addr, Vec<u8>)>;

/// A point within a block at which Unicorn stops. Our machine may have gone one step further.
pub(super) struct Halt {
    /// Our registers at that point.
    pub cpu: Cpu,
    pub stores: Stores,
    pub step: u64,
    pub cause: HaltCause,
    pub catch_up: CatchUp,
}

/// What stops Unicorn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HaltCause {
    /// The instruction there must raise this trap.
    Trap(u32),
    /// Unicorn refuses the instruction there.
    Refusal,
    /// Nothing does, so a trap must be put in the instruction's place.
    Planted,
    /// It is between two blocks, and has stopped there.
    Boundary,
}

/// How Unicorn catches up after a [`Halt`].
pub(super) enum CatchUp {
    /// Our machine has not moved.
    Nothing,
    /// Spill or fill a window of its own, whose save area is there.
    MoveWindow(Access, Range<u64>),
    /// Take our integer registers, and these bytes.
    CopyRegisters(Stores),
    /// Take all our state, these bytes, and whatever has changed since the given memory.
    CopyAll(Stores, Option<Box<Memory>>),
}

impl Follower<'_> {
    pub fn compare_at(&mut self, halt: &Halt, exit: Exit) -> Result<(), Failure> {
        let cpu = &halt.cpu;
        if let HaltCause::Trap(number) = halt.cause
            && number != exit.trap_number()
        {
            return Err(Mismatch::of_trap(number, exit.trap_number()).into());
        }
        let theirs = cpu.address(self.engine.reg_read(RegisterSPARC::PC)?).0;
        match exit {
            Exit::Trap(_) => Mismatch::of_register("npc", cpu.npc.0, theirs)?,
            Exit::Illegal => Mismatch::of_register("pc", cpu.pc.0, theirs)?,
            Exit::Asked | Exit::NoCode => {}
        }
        registers::compare_visible(&self.engine, cpu)?;
        mirror::compare_stores(&self.engine, &halt.stores)?;
        match halt.catch_up {
            CatchUp::CopyRegisters(_) => Ok(()),
            CatchUp::MoveWindow(..) => self.compare_state(cpu),
            _ => self.compare_state(cpu).and_then(|()| self.compare_windows(cpu)),
        }
    }

    pub fn catch_up(&mut self, halt: &Halt, ours: &Hardware) -> Result<(), Failure> {
        let stores = match &halt.catch_up {
            CatchUp::Nothing => return Ok(()),
            CatchUp::MoveWindow(access, area) => {
                self.move_window(*access, &ours.cpu)?;
                return mirror::compare(&self.engine, Addr(area.start), &ours.memory.peek(area));
            }
            CatchUp::CopyRegisters(stores) => {
                registers::copy_visible(&mut self.engine, &ours.cpu)?;
                stores
            }
            CatchUp::CopyAll(stores, old_memory) => {
                if let Some(old) = old_memory {
                    self.mirror.update(&mut self.engine, old, &ours.memory)?;
                }
                self.copy_all(&ours.cpu)?;
                stores
            }
        };
        stores.iter().try_for_each(|(start, bytes)| mirror::write(&mut self.engine, *start, bytes))
    }
}
