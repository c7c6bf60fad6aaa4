//! What happens each time Unicorn is about to execute a block.

use std::cell::Cell;

use sparcwalk_isa::{Addr, Reg};

use super::{
    Failure, Item, Mismatch,
    halt::{Halt, HaltCause},
    leader::Leader,
    mirror,
    registers::{self, Engine},
};

/// The block that both machines began in agreement.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub pc: Addr,
    pub npc: Addr,
    pub step: u64,
}

/// The state that Unicorn's block hook shares with the loop around it.
pub(super) struct Lockstep<'a> {
    pub leader: Leader<'a>,
    pub block: Block,
    /// Where Unicorn is to stop in that block.
    pub halt: Option<Halt>,
    /// Whether it is about to enter that block again, now that a trap is planted there.
    pub is_repeating: bool,
    pub failure: Option<Failure>,
}

impl<'a> Lockstep<'a> {
    pub fn new(leader: Leader<'a>) -> Lockstep<'a> {
        let block = Block { pc: leader.cpu().pc, npc: leader.cpu().npc, step: leader.step() };
        Lockstep { leader, block, halt: None, is_repeating: false, failure: None }
    }

    /// Compares the two machines, and runs ours through the block. `true` if Unicorn may follow.
    pub fn enter_block(
        &mut self,
        engine: &mut Engine,
        address: u64,
        length: u32,
        borrowed: &Cell<Option<[u64; 2]>>,
    ) -> Result<bool, Failure> {
        for (number, value) in (1..).zip(borrowed.take().into_iter().flatten()) {
            registers::set(engine, Reg::new(number), value)?;
        }
        if std::mem::take(&mut self.is_repeating) {
            return Ok(true);
        }
        let cpu = self.leader.cpu();
        let (pc, npc, theirs) = (cpu.pc, cpu.npc, cpu.address(address).0);
        if let Some(halt) = &self.halt {
            // Unicorn has run past the place where it should have stopped.
            let mismatch = match halt.cause {
                HaltCause::Trap(number) => Mismatch::of_trap(number, 0),
                _ => Mismatch {
                    item: Item::Register("pc".into()),
                    ours: halt.cpu.pc.0,
                    unicorn: theirs,
                },
            };
            return Err(mismatch.into());
        }
        registers::compare_visible(engine, cpu)?;
        Mismatch::of_register("pc", pc.0, theirs)?;
        mirror::compare_stores(engine, &self.leader.take_stores())?;

        if std::mem::take(&mut self.leader.used_float_unit) {
            self.halt = Some(self.leader.halt(HaltCause::Boundary));
            return Ok(false);
        }
        self.block = Block { pc, npc, step: self.leader.step() };
        self.halt = self.leader.run_block(length);
        Ok(self.halt.as_ref().is_none_or(|halt| halt.cause != HaltCause::Planted))
    }
}
