//! An instruction taken apart into what a programmer writes.

use crate::{ConditionCodes, Field, FloatReg, Instruction, Op, Reg, Source, Suffix};

/// The value of one [`Field`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// An integer register.
    Register(Reg),
    /// A floating-point register.
    Float(FloatReg),
    /// `%cN`.
    Coprocessor(u8),
    /// A constant.
    Immediate(i64),
    /// The distance in bytes from the instruction to its target.
    Displacement(i64),
    /// `rs1 + source`, with no brackets.
    Address(Reg, Source),
    /// `[rs1 + source]`, and the address space of an alternate access.
    Memory(Reg, Source, Option<Space>),
    /// A set of condition codes.
    Codes(ConditionCodes),
    /// `%asrN`; number 0 is `%y`.
    State(u8),
    /// A V9 privileged register.
    Privileged(u8),
    /// A register that the opcode implies, such as `%fsr`.
    Implied(&'static str),
}

/// The address space of an alternate load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// An identifier in the instruction.
    Number(u8),
    /// Whatever `%asi` holds.
    Register,
}

/// An instruction in structured form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parts {
    /// The operation.
    pub op: Op,
    /// The encoding of the condition, if the row has a [`Suffix`].
    pub condition: u8,
    /// Whether a branch has `,a`.
    pub annul: bool,
    /// Whether a V9 branch has `,pn`.
    pub unlikely: bool,
    /// One for each field of the row.
    pub operands: Vec<Operand>,
}

impl From<Source> for Operand {
    fn from(source: Source) -> Operand {
        match source {
            Source::Register(reg) => Operand::Register(reg),
            Source::Immediate(value) => Operand::Immediate(value),
        }
    }
}

impl Op {
    /// Whether it is a branch that takes `,pt` or `,pn`.
    pub const fn is_predicted(self) -> bool {
        matches!(self, Op::Bpcc | Op::Bpr | Op::Fbpfcc)
    }

    /// The bits in a software trap number. UltraSPARC Architecture 2005 widened it from 7.
    pub(crate) const TRAP_NUMBER_BITS: u32 = 8;
}

impl Instruction {
    /// Takes it apart. [`Parts::encode`] gives the word back, but for unused bits.
    pub fn parts(self) -> Parts {
        let row = self.op.row();
        Parts {
            op: self.op,
            condition: match row.suffix {
                Suffix::None => 0,
                Suffix::Register => self.register_condition().0,
                Suffix::Int | Suffix::Float | Suffix::Coprocessor => self.int_condition().0,
            },
            annul: self.op.is_branch() && self.annuls(),
            unlikely: self.op.is_predicted() && self.bits(19, 1) == 0,
            operands: row.fields.iter().map(|field| self.operand(*field)).collect(),
        }
    }

    fn operand(self, field: Field) -> Operand {
        let space = Some(self.asi().map_or(Space::Register, Space::Number));
        let (rd, rs1) = (self.bits(25, 5) as u8, self.bits(14, 5) as u8);
        match field {
            Field::Rd => Operand::Register(self.rd()),
            Field::Rs1 => Operand::Register(self.rs1()),
            Field::Rs2 => Operand::Register(self.rs2()),
            Field::Source(width) => self.source_of_width(width.into()).into(),
            Field::ShiftCount(width) => self.unsigned_source(width.into()).into(),
            Field::Unsigned(width) => Operand::Immediate(self.bits(0, width.into()).into()),
            Field::Fd(precision) => Operand::Float(self.fd(precision)),
            Field::Fs1(precision) => Operand::Float(self.fs1(precision)),
            Field::Fs2(precision) => Operand::Float(self.fs2(precision)),
            Field::CoprocessorRd => Operand::Coprocessor(rd),
            Field::CoprocessorSources => {
                Operand::Memory(self.rs1(), Source::Register(self.rs2()), None)
            }
            Field::Memory => Operand::Memory(self.rs1(), self.source(), None),
            Field::AlternateMemory => Operand::Memory(self.rs1(), self.source(), space),
            Field::SwapMemory => Operand::Memory(self.rs1(), Source::Register(Reg::G0), space),
            Field::Address => Operand::Address(self.rs1(), self.source()),
            Field::TrapNumber => {
                Operand::Address(self.rs1(), self.unsigned_source(Op::TRAP_NUMBER_BITS))
            }
            Field::Displacement(_) => Operand::Displacement(self.displacement()),
            Field::Codes => Operand::Codes(self.codes()),
            Field::PrefetchFunction => Operand::Immediate(rd.into()),
            Field::StateRs1 => Operand::State(rs1),
            Field::StateRd => Operand::State(rd),
            Field::PrivilegedRs1 => Operand::Privileged(rs1),
            Field::PrivilegedRd => Operand::Privileged(rd),
            Field::Implied(name) => Operand::Implied(name),
        }
    }

    fn unsigned_source(self, width: u32) -> Source {
        if self.has_immediate() {
            Source::Immediate(self.bits(0, width).into())
        } else {
            Source::Register(self.rs2())
        }
    }
}
