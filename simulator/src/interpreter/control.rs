//! Delayed control transfers.

use sparcwalk_isa::{Addr, ConditionCodes, Instruction, Reg};

use crate::{Access, AccessFault, cpu::Cpu, trap::Trap};

/// Where an instruction sends control.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    /// To the next instruction.
    Onward,
    /// As its displacement and annul bit say, given whether it is taken.
    Branch(bool),
    /// To this address, after the delay slot.
    Jump(Addr),
}

impl Cpu {
    /// Tests the condition of a branch, trap or move on the codes that it names.
    #[inline(always)]
    pub(super) fn condition_holds(&self, insn: Instruction) -> bool {
        match insn.codes() {
            ConditionCodes::Icc => insn.int_condition().holds(self.ccr),
            ConditionCodes::Xcc => insn.int_condition().holds(self.ccr >> 4),
            ConditionCodes::Fcc(n) => insn.float_condition().holds(self.fpu.fcc(n)),
        }
    }

    /// Moves the pc and npc past `insn`.
    #[inline(always)]
    pub(super) fn proceed(&mut self, insn: Instruction, flow: Flow) {
        match flow {
            Flow::Onward | Flow::Branch(false) => self.advance(),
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
