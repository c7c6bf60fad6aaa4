//! LEON's ancillary state registers, as `iu3.vhd` of GRLIB has them.

use sparcwalk_isa::{Instruction, Op};
use sparcwalk_simulator::{Console, Cpu, Exception, Hardware};

use crate::{Board, Refusal};

/// These read as `%y`, and take no write.
const LAST_RESERVED: usize = 15;
const CONFIGURATION: usize = 17;
const ACCUMULATOR: usize = 18;
const POWER_DOWN: usize = 19;

const HAS_MULTIPLY_AND_DIVIDE: u32 = 1 << 8;
const HAS_MAC: u32 = 1 << 9;
const HAS_GRFPU: u32 = 1 << 10;
const HAS_CASA: u32 = 1 << 26;
const FEATURES: u32 = HAS_MULTIPLY_AND_DIVIDE | HAS_MAC | HAS_GRFPU | HAS_CASA;
/// Every trap goes to the table's first entry.
const SINGLE_VECTOR: u32 = 1 << 13;
const DISABLE_WRITE_ERROR_TRAP: u32 = 1 << 14;

#[derive(Clone, Default)]
pub(crate) struct StateRegisters {
    /// The bits of `%asr17` that can be written.
    configuration: u32,
    /// `%asr18`: the low word of the accumulator. Its top 8 bits are in `%y`.
    accumulator: u32,
}

impl StateRegisters {
    pub fn has_single_vector(&self) -> bool {
        self.configuration & SINGLE_VECTOR != 0
    }

    pub fn ignores_write_errors(&self) -> bool {
        self.configuration & DISABLE_WRITE_ERROR_TRAP != 0
    }

    /// `umac` or `smac`: adds the product of two halfwords to the accumulator of 40 bits.
    pub fn multiply_and_accumulate(&mut self, insn: Instruction, cpu: &mut Cpu) {
        const UNUSED: u32 = 64 - 40;
        let (a, b) = (cpu.get(insn.rs1()), cpu.value_of(insn.source()));
        let old = i64::from(cpu.y as u8) << 32 | i64::from(self.accumulator);
        let sum = if insn.op() == Op::Smac {
            ((old + i64::from(a as i16) * i64::from(b as i16)) << UNUSED >> UNUSED) as u64
        } else {
            (old as u64 + u64::from(a as u16) * u64::from(b as u16)) << UNUSED >> UNUSED
        };
        (cpu.y, self.accumulator) = ((sum >> 32) as u32, sum as u32);
        cpu.set(insn.rd(), self.accumulator.into());
    }
}

impl Board {
    /// Reads or writes one of them.
    pub(crate) fn access_state(
        &mut self,
        insn: Instruction,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<(), Refusal> {
        let (cpu, state) = (&mut hardware.cpu, &mut self.state);
        if insn.op() == Op::Rdasr {
            let value = match insn.rs1().number() {
                ..=LAST_RESERVED => cpu.y,
                CONFIGURATION => {
                    FEATURES | state.configuration | u32::from(cpu.registers.count() - 1)
                }
                ACCUMULATOR => state.accumulator,
                _ => 0,
            };
            cpu.set(insn.rd(), value.into());
            return Ok(());
        }
        let value = (cpu.get(insn.rs1()) ^ cpu.value_of(insn.source())) as u32;
        match insn.rd().number() {
            ..=LAST_RESERVED => {}
            ACCUMULATOR => state.accumulator = value,
            _ if !cpu.supervisor.active => {
                return Err(Exception::PrivilegedInstruction(insn.word()).into());
            }
            CONFIGURATION => {
                state.configuration = value & (SINGLE_VECTOR | DISABLE_WRITE_ERROR_TRAP)
            }
            POWER_DOWN => self.devices.sleep(hardware.stats.instructions, console)?,
            _ => {}
        }
        Ok(())
    }
}
