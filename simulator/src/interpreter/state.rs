//! The ancillary state registers.

use sparcwalk_isa::Instruction;

use super::{illegal, privileged};
use crate::{cpu::Cpu, trap::Trap};

pub const Y: usize = 0;
pub const CCR: usize = 2;
pub const ASI: usize = 3;
pub const TICK: usize = 4;
pub const PC: usize = 5;
pub const FPRS: usize = 6;
/// `sir`, which does nothing in user mode.
const SOFTWARE_RESET: usize = 15;
pub const GSR: usize = 19;
pub const SYSTEM_TICK: usize = 24;

impl Cpu {
    pub(super) fn read_state(&mut self, insn: Instruction, tick: u64) -> Result<(), Trap> {
        let value = match insn.rs1().number() {
            Y => self.y.into(),
            _ if !self.arch.has_v9_cpu() => return Err(illegal(insn)),
            CCR => self.ccr.into(),
            ASI => self.asi.into(),
            TICK | SYSTEM_TICK => tick,
            PC => self.pc.0,
            FPRS => self.fprs.into(),
            GSR => self.fpu.gsr(),
            _ => return Err(illegal(insn)),
        };
        self.set(insn.rd(), value);
        Ok(())
    }

    pub(super) fn write_state(&mut self, insn: Instruction, value: u64) -> Result<(), Trap> {
        match insn.rd().number() {
            Y => self.y = value as u32,
            _ if !self.arch.has_v9_cpu() => return Err(illegal(insn)),
            CCR => self.ccr = value as u8,
            ASI => self.asi = value as u8,
            FPRS => self.fprs = value as u8 & 7,
            GSR => self.fpu.set_gsr(value),
            SOFTWARE_RESET if insn.rs1().number() == 0 && insn.has_immediate() => {}
            SYSTEM_TICK => return Err(privileged(insn)),
            _ => return Err(illegal(insn)),
        }
        Ok(())
    }
}
