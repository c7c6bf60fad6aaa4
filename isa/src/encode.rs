//! From structured form to a word.

use std::{fmt, ops::RangeInclusive};

use crate::{
    Arch, ConditionCodes, Field, FloatReg, Op, Operand, Parts, Precision, Reg, Source, Space,
    Suffix, decode,
};

/// Why an instruction has no encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodeError {
    /// The index of the operand at fault, if one is.
    pub operand: Option<usize>,
    /// What is wrong.
    pub problem: Problem,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)
    }
}

impl std::error::Error for EncodeError {}

/// The cause of an [`EncodeError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// There are too few or too many operands.
    OperandCount(usize),
    /// The operand is of the wrong kind for this field.
    Expected(Field),
    /// A constant does not fit in its field.
    OutOfRange {
        /// The constant.
        value: i64,
        /// What would fit.
        range: RangeInclusive<i64>,
    },
    /// A branch cannot reach its target.
    TooFar(i64),
    /// A branch target lies between instructions.
    MisalignedTarget,
    /// A floating-point register cannot hold an operand of this width.
    FloatRegister(FloatReg, Precision),
    /// The condition, annul bit or prediction does not apply.
    Modifier,
    /// The manuals reserve this combination, or give it to another instruction.
    Reserved,
    /// The processor lacks the instruction or one of its operands.
    NotOn(Arch),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Problem::OperandCount(count) => write!(f, "expected {count} operands"),
            Problem::Expected(field) => write!(f, "expected {}", field.description()),
            Problem::OutOfRange { value, range } => write!(
                f,
                "immediate {value} is out of range ({} to {})",
                range.start(),
                range.end()
            ),
            Problem::TooFar(reach) => {
                write!(f, "the target is out of reach: it must be within {reach} bytes")
            }
            Problem::MisalignedTarget => {
                f.write_str("the target is not a multiple of 4 bytes away")
            }
            Problem::FloatRegister(reg, precision) => {
                write!(f, "{reg} cannot hold this operand: use {}", float_rule(*precision))
            }
            Problem::Modifier => {
                f.write_str("this instruction does not take that condition or branch suffix")
            }
            Problem::Reserved => f.write_str("these operands make a reserved encoding"),
            Problem::NotOn(arch) => write!(f, "{arch} does not have this instruction"),
        }
    }
}

fn float_rule(precision: Precision) -> &'static str {
    match precision {
        Precision::Single => "%f0 to %f31",
        Precision::Double => "an even register",
        Precision::Quad => "a multiple of 4",
    }
}

const RD: u32 = 25;
const RS1: u32 = 14;
const IMMEDIATE: u32 = 1 << 13;

impl Parts {
    /// The word for this instruction on `arch`.
    pub fn encode(&self, arch: Arch) -> Result<u32, EncodeError> {
        let whole = |problem| EncodeError { operand: None, problem };
        let row = self.op.row();
        if self.operands.len() != row.fields.len() {
            return Err(whole(Problem::OperandCount(row.fields.len())));
        }
        let mut word = row.bits;
        for (index, (field, operand)) in row.fields.iter().zip(&self.operands).enumerate() {
            word |= operand_bits(self.op, *field, *operand)
                .map_err(|problem| EncodeError { operand: Some(index), problem })?;
        }
        word |= self.modifier_bits().ok_or(whole(Problem::Modifier))?;
        if !row.version.runs_on(arch) || !arch.has_v9_cpu() && self.operands.iter().any(needs_v9) {
            return Err(whole(Problem::NotOn(arch)));
        }
        match decode(word, arch) {
            Some(instruction) if instruction.op == self.op => Ok(word),
            _ => Err(whole(Problem::Reserved)),
        }
    }

    fn modifier_bits(&self) -> Option<u32> {
        let (op, suffix) = (self.op, self.op.row().suffix);
        let (low, count) = match suffix {
            Suffix::None => (0, 1),
            Suffix::Register => (if op.is_branch() { RD } else { 10 }, 8),
            _ if op.is_branch() || matches!(op, Op::Ticc | Op::Tcc) => (RD, 16),
            _ => (RS1, 16),
        };
        let applies = self.condition < count
            && (op.is_branch() || !self.annul)
            && (op.is_predicted() || !self.unlikely);
        applies.then(|| {
            u32::from(self.condition) << low
                | u32::from(self.annul) << 29
                | u32::from(op.is_predicted() && !self.unlikely) << 19
        })
    }
}

fn needs_v9(operand: &Operand) -> bool {
    match operand {
        Operand::Float(reg) => reg.number() >= 32,
        Operand::Codes(codes) => *codes != ConditionCodes::Fcc(0),
        Operand::Memory(_, _, space) => *space == Some(Space::Register),
        _ => false,
    }
}

fn operand_bits(op: Op, field: Field, operand: Operand) -> Result<u32, Problem> {
    use {Field as F, Operand as O, Source::Immediate, Source::Register};
    Ok(match (field, operand) {
        (F::Rd, O::Register(reg)) => at(reg, RD),
        (F::Rs1, O::Register(reg)) => at(reg, RS1),
        (F::Rs2 | F::Source(_) | F::ShiftCount(_), O::Register(reg)) => at(reg, 0),
        (F::Source(width), O::Immediate(value)) => IMMEDIATE | signed(value, width.into())?,
        (F::ShiftCount(width), O::Immediate(value)) => IMMEDIATE | unsigned(value, width.into())?,
        (F::Unsigned(width), O::Immediate(value)) => unsigned(value, width.into())?,
        (F::PrefetchFunction, O::Immediate(value)) => unsigned(value, 5)? << RD,
        (F::Fd(precision), O::Float(reg)) => float(reg, precision)? << RD,
        (F::Fs1(precision), O::Float(reg)) => float(reg, precision)? << RS1,
        (F::Fs2(precision), O::Float(reg)) => float(reg, precision)?,
        (F::CoprocessorRd, O::Coprocessor(n))
        | (F::StateRd, O::State(n))
        | (F::PrivilegedRd, O::Privileged(n)) => unsigned(n.into(), 5)? << RD,
        (F::StateRs1, O::State(n)) | (F::PrivilegedRs1, O::Privileged(n)) => {
            unsigned(n.into(), 5)? << RS1
        }
        (F::Memory | F::CoprocessorSources, O::Memory(base, Register(index), None))
        | (F::Address | F::TrapNumber, O::Address(base, Register(index))) => {
            at(base, RS1) | at(index, 0)
        }
        (F::Memory, O::Memory(base, Immediate(offset), None))
        | (F::AlternateMemory, O::Memory(base, Immediate(offset), Some(Space::Register)))
        | (F::Address, O::Address(base, Immediate(offset))) => {
            at(base, RS1) | IMMEDIATE | signed(offset, 13)?
        }
        (F::AlternateMemory, O::Memory(base, Register(index), Some(Space::Number(asi))))
        | (F::SwapMemory, O::Memory(base, Register(index @ Reg::G0), Some(Space::Number(asi)))) => {
            at(base, RS1) | u32::from(asi) << 5 | at(index, 0)
        }
        (
            F::AlternateMemory | F::SwapMemory,
            O::Memory(base, Register(Reg::G0), Some(Space::Register)),
        ) => at(base, RS1) | IMMEDIATE,
        (F::TrapNumber, O::Address(base, Immediate(number))) => {
            at(base, RS1) | IMMEDIATE | unsigned(number, Op::TRAP_NUMBER_BITS)?
        }
        (F::Displacement(width), O::Displacement(bytes)) => displacement(bytes, width.into())?,
        (F::Codes, O::Codes(codes)) => codes_bits(op, codes).ok_or(Problem::Expected(field))?,
        (F::Implied(name), O::Implied(given)) if name == given => 0,
        _ => return Err(Problem::Expected(field)),
    })
}

fn at(reg: Reg, low: u32) -> u32 {
    (reg.number() as u32) << low
}

fn within(value: i64, range: RangeInclusive<i64>, width: u32) -> Result<u32, Problem> {
    if range.contains(&value) {
        Ok(value as u32 & ((1 << width) - 1))
    } else {
        Err(Problem::OutOfRange { value, range })
    }
}

fn signed(value: i64, width: u32) -> Result<u32, Problem> {
    let half = 1 << (width - 1);
    within(value, -half..=half - 1, width)
}

fn unsigned(value: i64, width: u32) -> Result<u32, Problem> {
    within(value, 0..=(1 << width) - 1, width)
}

fn displacement(bytes: i64, width: u32) -> Result<u32, Problem> {
    if bytes % 4 != 0 {
        return Err(Problem::MisalignedTarget);
    }
    let words = signed(bytes / 4, width).map_err(|_| Problem::TooFar(2 << width))?;
    // A branch on a register keeps the top two bits above its rs1 field.
    Ok(if width == 16 { words >> 14 << 20 | words & 0x3fff } else { words })
}

fn float(reg: FloatReg, precision: Precision) -> Result<u32, Problem> {
    let number = reg.number() as u32;
    let fits = match precision {
        Precision::Single => number < 32,
        Precision::Double => number.is_multiple_of(2),
        Precision::Quad => number.is_multiple_of(4),
    };
    fits.then_some(number & 31 | number >> 5).ok_or(Problem::FloatRegister(reg, precision))
}

fn codes_bits(op: Op, codes: ConditionCodes) -> Option<u32> {
    let suffix = op.row().suffix;
    let value = match (suffix == Suffix::Int, codes) {
        (true, ConditionCodes::Icc) => 0,
        (true, ConditionCodes::Xcc) => 2,
        (false, ConditionCodes::Fcc(n @ 0..=3)) => u32::from(n),
        _ => return None,
    };
    Some(match suffix {
        Suffix::None => value << RD,
        _ if op.is_branch() => value << 20,
        _ => value << 11,
    })
}
