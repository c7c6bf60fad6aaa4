//! Delayed control transfers.

use sparcwalk_isa::{Addr, Instruction, Reg};

use crate::{Access, AccessFault, cpu::Cpu, trap::Trap};

/// Where an instruction sends control.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    /// To the next instruction.
    Sequential,
    /// As its displacement and annul bit say, given whether it is taken.
    Branch(bool),
    /// To this address, after the delay slot.
    Jump(Addr),
}

impl Cpu {
    /// Moves the pc and npc past `insn`.
    #[inline(always)]
    pub(super) fn proceed(&mut self, insn: Instruction, flow: Flow) {
        match flow {
            Flow::Sequential | Flow::Branch(false) => self.advance(),
            Flow::Branch(true) => self.jump_delayed(self.pc.offset(insn.displacement())),
            Flow::Jump(target) => self.jump_delayed(target),
        }
        if let Flow::Branch(taken) = flow
            && insn.annuls()
            && (!taken || insn.branches_always())
        {
            self.advance();
        }
    }

    #[inline(always)]
    pub(super) fn jump_and_link(&mut self, target: Addr, link: Reg) -> Result<Flow, Trap> {
        AccessFault::unless_aligned(Access::Execute, target, 4)?;
        self.set(link, self.pc.0);
        Ok(Flow::Jump(target))
    }

    #[inline(always)]
    pub(super) fn return_and_restore(&mut self, target: Addr) -> Result<Flow, Trap> {
        AccessFault::unless_aligned(Access::Execute, target, 4)?;
        self.registers.restore()?;
        Ok(Flow::Jump(target))
    }
}
