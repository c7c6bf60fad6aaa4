//! What a row of the instruction table holds.

use crate::{Arch, Field, Op, TABLE};

/// The encoding and syntax of one operation.
#[derive(Debug)]
pub struct Row {
    /// The operation.
    pub op: Op,
    /// Its name, before any condition.
    pub mnemonic: &'static str,
    /// The kind of condition that ends the name.
    pub suffix: Suffix,
    /// The processors that have it.
    pub version: Version,
    /// The value of the fixed bits.
    pub bits: u32,
    /// Which bits are fixed.
    pub mask: u32,
    /// Its operands, in the order written.
    pub fields: &'static [Field],
}

/// The kind of condition that completes a mnemonic, as `ne` completes `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    /// The mnemonic is whole.
    None,
    /// A test of integer codes.
    Int,
    /// A test of floating-point codes.
    Float,
    /// A test of a register against zero.
    Register,
    /// A test of the V8 coprocessor's codes.
    Coprocessor,
}

/// The processors that have an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// V9 dropped or replaced it.
    V8,
    /// New in V9 or VIS.
    V9,
    /// All of them.
    Both,
}

impl Version {
    /// Whether the processor of `arch` is among them.
    pub const fn runs_on(self, arch: Arch) -> bool {
        match self {
            Version::V8 => !arch.has_v9_cpu(),
            Version::V9 => arch.has_v9_cpu(),
            Version::Both => true,
        }
    }
}

impl Op {
    /// Its row of the table.
    #[inline]
    pub fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// Whether it is a branch with a displacement and an annul bit.
    pub const fn is_branch(self) -> bool {
        matches!(self, Op::Bicc | Op::Bpcc | Op::Bpr | Op::Fbfcc | Op::Fbpfcc | Op::Cbccc)
    }
}

/// The fixed bits of an encoding.
pub(crate) struct Opcode {
    pub bits: u32,
    pub mask: u32,
}

impl Opcode {
    const fn op(op: u32) -> Opcode {
        Opcode { bits: 0, mask: 0 }.with(30, 2, op)
    }

    pub const fn with(self, low: u32, width: u32, value: u32) -> Opcode {
        Opcode { bits: self.bits | value << low, mask: self.mask | ((1 << width) - 1) << low }
    }

    pub const fn rd(self, value: u32) -> Opcode {
        self.with(25, 5, value)
    }

    pub const fn rs1(self, value: u32) -> Opcode {
        self.with(14, 5, value)
    }
}

pub(crate) const fn format1() -> Opcode {
    Opcode::op(1)
}

pub(crate) const fn format2(op2: u32) -> Opcode {
    Opcode::op(0).with(22, 3, op2)
}

pub(crate) const fn arith(op3: u32) -> Opcode {
    Opcode::op(2).with(19, 6, op3)
}

pub(crate) const fn memory(op3: u32) -> Opcode {
    Opcode::op(3).with(19, 6, op3)
}

pub(crate) const fn fpop1(opf: u32) -> Opcode {
    arith(0x34).with(5, 9, opf)
}

pub(crate) const fn fpop2(opf: u32) -> Opcode {
    arith(0x35).with(5, 9, opf)
}

pub(crate) const fn fmovcc(opf_low: u32) -> Opcode {
    arith(0x35).with(18, 1, 0).with(5, 6, opf_low)
}

pub(crate) const fn vis(opf: u32) -> Opcode {
    arith(0x36).with(5, 9, opf)
}
