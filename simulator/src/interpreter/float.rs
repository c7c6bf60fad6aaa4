//! Floating-point loads and stores, and the way to the floating-point unit.

use sparcwalk_isa::{Addr, Field, FloatReg, Instruction, Op, Precision};

use super::{
    alternate::{Asi, AsiKind},
    illegal,
};
use crate::{
    Access, AccessFault, Exception,
    cpu::Cpu,
    fpu::{IntegerInputs, UnitFault},
    hardware::Hardware,
    trap::Trap,
};

pub(crate) const FPRS_DIRTY_LOWER: u8 = 1;
pub(crate) const FPRS_DIRTY_UPPER: u8 = 2;
pub(crate) const FPRS_ENABLED: u8 = 4;

const BLOCK_BYTES: u8 = 64;

impl Cpu {
    #[inline(always)]
    pub(super) fn require_fpu(&self) -> Result<(), Exception> {
        if self.supervisor.fpu_enabled { Ok(()) } else { Err(Exception::FloatDisabled) }
    }

    pub(super) fn operate_float(&mut self, insn: Instruction) -> Result<(), Trap> {
        use Field::{Fd, Fs2};
        let is_quad = |field: &Field| matches!(field, Fs2(Precision::Quad) | Fd(Precision::Quad));
        // A LEON's unit has no quad precision. In a process, the kernel makes up for that.
        if self.supervisor.is_guest && insn.op().row().fields.iter().any(is_quad) {
            return Err(illegal(insn));
        }
        self.require_fpu()?;
        let inputs =
            IntegerInputs { rs1: self.get(insn.rs1()), rs2: self.get(insn.rs2()), ccr: self.ccr };
        let outputs = (self.fpu.execute(insn, self.arch, inputs))
            .map_err(|trap| Exception::of_fpu(trap, insn.word()))?;
        if let Some(value) = outputs.rd {
            self.set(insn.rd(), value);
        }
        self.ccr = outputs.ccr.unwrap_or(self.ccr);
        self.note_float_use(match insn.op().row().fields.last() {
            Some(Fd(precision)) => Some(insn.fd(*precision)),
            _ => None,
        });
        Ok(())
    }

    /// A kernel enables the unit at its first use, so a program never sees it disabled.
    fn note_float_use(&mut self, written: Option<FloatReg>) {
        self.fprs |= FPRS_ENABLED
            | match written.map(FloatReg::number) {
                None => 0,
                Some(..32) => FPRS_DIRTY_LOWER,
                Some(_) => FPRS_DIRTY_UPPER,
            };
    }
}

/// Consecutive registers that move to or from memory.
struct FloatGroup {
    first: FloatReg,
    bytes: u8,
    /// The unit whose bytes a little-endian space reverses.
    item: u8,
    alignment: u8,
}

impl Hardware {
    pub(super) fn access_float_primary(&mut self, insn: Instruction, at: Addr) -> Result<(), Trap> {
        self.access_float(insn, at, Asi::PRIMARY)
    }

    pub(super) fn access_float_alternate(&mut self, insn: Instruction) -> Result<(), Trap> {
        self.access_float(insn, self.cpu.address_of(insn), Asi::of(insn, &self.cpu)?)
    }

    #[inline(always)]
    fn access_float(&mut self, insn: Instruction, address: Addr, space: Asi) -> Result<(), Trap> {
        self.cpu.require_fpu()?;
        let (precision, bytes) = match insn.op() {
            Op::Ldf | Op::Ldfa | Op::Stf | Op::Stfa => (Precision::Single, 4),
            Op::Lddf | Op::Lddfa | Op::Stdf | Op::Stdfa => (Precision::Double, 8),
            _ => (Precision::Quad, 16),
        };
        let loads =
            matches!(insn.op(), Op::Ldf | Op::Ldfa | Op::Lddf | Op::Lddfa | Op::Ldqf | Op::Ldqfa);
        let (first, v9) = (insn.fd(precision), self.cpu.arch.has_v9_cpu());
        if first.number() % usize::from(bytes / 4) != 0 || (!v9 && first.number() >= 32) {
            self.cpu.fpu.note_fault(UnitFault::InvalidRegister);
            return Err(Exception::FloatRegister(insn.word()).into());
        }
        // A V9 kernel completes a double or quad access that is only word-aligned.
        let whole = FloatGroup { first, bytes, item: bytes, alignment: if v9 { 4 } else { bytes } };
        let block = FloatGroup { first, bytes: BLOCK_BYTES, item: 8, alignment: BLOCK_BYTES };
        match (space.kind(), loads) {
            (AsiKind::Plain | AsiKind::NoFault, true) => self.load_group(whole, space, address)?,
            (AsiKind::Plain | AsiKind::Twin, false) => self.store_group(whole, space, address)?,
            _ if precision != Precision::Double => return Err(space.refusal()),
            (AsiKind::Block | AsiKind::BlockCommit, _) if first.number() % 16 != 0 => {
                return Err(illegal(insn));
            }
            (AsiKind::Block, true) => self.load_group(block, space, address)?,
            (AsiKind::Block | AsiKind::BlockCommit, false) => {
                self.store_group(block, space, address)?;
            }
            (AsiKind::Short(size), true) => {
                self.cpu.fpu.set_double(first, space.load(&self.memory, address, size)?);
            }
            (AsiKind::Short(size), false) => {
                space.store(&mut self.memory, address, size, self.cpu.fpu.double(first))?;
            }
            (AsiKind::Partial(lane), false) => self.store_partial(insn, space, lane)?,
            _ => return Err(space.refusal()),
        }
        self.cpu.note_float_use(loads.then_some(first));
        Ok(())
    }

    #[inline(always)]
    fn load_group(&mut self, group: FloatGroup, space: Asi, address: Addr) -> Result<(), Trap> {
        let mut buffer = [[0; 4]; BLOCK_BYTES as usize / 4];
        let words = &mut buffer[..usize::from(group.bytes / 4)];
        space.read(&self.memory, address, group.alignment, group.item, words.as_flattened_mut())?;
        for (number, word) in (group.first.number() as u8..).zip(words) {
            self.cpu.fpu.set_word(FloatReg::new(number), u32::from_be_bytes(*word));
        }
        Ok(())
    }

    #[inline(always)]
    fn store_group(&mut self, group: FloatGroup, space: Asi, address: Addr) -> Result<(), Trap> {
        let mut buffer = [[0; 4]; BLOCK_BYTES as usize / 4];
        let words = &mut buffer[..usize::from(group.bytes / 4)];
        for (number, word) in (group.first.number() as u8..).zip(&mut *words) {
            *word = self.cpu.fpu.word(FloatReg::new(number)).to_be_bytes();
        }
        space.write(
            &mut self.memory,
            address,
            group.alignment,
            group.item,
            words.as_flattened_mut(),
        )
    }

    /// `rs1` is the address. Bit N of `rs2` selects lane N, from the least significant up.
    fn store_partial(&mut self, insn: Instruction, space: Asi, lane: u8) -> Result<(), Trap> {
        if insn.has_immediate() {
            return Err(illegal(insn));
        }
        let address = self.cpu.address_in(insn.rs1());
        let lanes = self.cpu.get(insn.rs2());
        let mask = (0..8u8)
            .filter(|byte| lanes >> (byte / lane) & 1 != 0)
            .fold(0, |mask, byte| mask | 0xff << (8 * byte));
        AccessFault::unless_aligned(Access::Store, address, 8)?;
        self.memory.check(Access::Store, address, 8)?;
        let old = space.load(&self.memory, address, 8)?;
        let new = self.cpu.fpu.double(insn.fd(Precision::Double));
        space.store(&mut self.memory, address, 8, old & !mask | new & mask)
    }

    pub(super) fn access_fsr(&mut self, insn: Instruction, address: Addr) -> Result<(), Trap> {
        self.cpu.require_fpu()?;
        let (fpu, memory) = (&mut self.cpu.fpu, &mut self.memory);
        match insn.op() {
            Op::Ldfsr => fpu.load_fsr(u32::from_be_bytes(memory.load(address)?).into(), false),
            Op::Ldxfsr => fpu.load_fsr(u64::from_be_bytes(memory.load(address)?), true),
            Op::Stfsr => memory.store(address, (fpu.fsr() as u32).to_be_bytes())?,
            _ => memory.store(address, fpu.fsr().to_be_bytes())?,
        }
        if matches!(insn.op(), Op::Stfsr | Op::Stxfsr) {
            fpu.clear_trap_type();
        }
        self.cpu.note_float_use(None);
        Ok(())
    }
}
