//! Delayed control transfers. Each moves the pc and npc itself.

use sparcwalk_isa::{Addr, ConditionCodes, Instruction, Reg};

use crate::{Access, AccessFault, cpu::Cpu, trap::Trap};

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

    #[inline(always)]
    pub(super) fn branch(&mut self, insn: Instruction, taken: bool) -> Result<(), Trap> {
        if taken {
            self.jump_delayed(self.pc.offset(insn.displacement()));
        } else {
            self.advance();
        }
        if insn.annuls() && (!taken || insn.branches_always()) {
            self.advance();
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call(&mut self, insn: Instruction) -> Result<(), Trap> {
        self.jump_and_link(self.pc.offset(insn.displacement()), Reg::O7)
    }

    #[inline(always)]
    pub(super) fn jump_and_link(&mut self, target: Addr, link: Reg) -> Result<(), Trap> {
        AccessFault::unless_aligned(Access::Execute, target, 4)?;
        self.set(link, self.pc.0);
        self.jump_delayed(target);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn return_and_restore(&mut self, target: Addr) -> Result<(), Trap> {
        AccessFault::unless_aligned(Access::Execute, target, 4)?;
        self.registers.restore()?;
        self.jump_delayed(target);
        Ok(())
    }
}
