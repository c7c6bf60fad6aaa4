use crate::{
    ConditionCodes, FloatCondition, FloatReg, IntCondition, Op, Precision, Reg, RegisterCondition,
};

/// The word of `nop`, which is `sethi 0, %g0`.
pub const NOP: u32 = 0x0100_0000;

/// A decoded instruction. Its row in the table says which of the fields mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub(crate) op: Op,
    pub(crate) word: u32,
}

/// The second operand of most instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// `rs2`.
    Register(Reg),
    /// A sign-extended immediate.
    Immediate(i64),
}

impl Instruction {
    /// Puts together again the [`Instruction::op`] and [`Instruction::word`] of one that was decoded.
    #[inline]
    pub const fn from_parts(op: Op, word: u32) -> Instruction {
        Instruction { op, word }
    }

    /// What it does.
    #[inline]
    pub const fn op(self) -> Op {
        self.op
    }

    /// Its encoding.
    #[inline]
    pub const fn word(self) -> u32 {
        self.word
    }

    /// `width` bits of the word, from bit `low` up.
    #[inline]
    pub const fn bits(self, low: u32, width: u32) -> u32 {
        self.word >> low & ((1 << width) - 1)
    }

    #[inline]
    const fn signed(value: u32, width: u32) -> i64 {
        ((value << (32 - width)) as i32 >> (32 - width)) as i64
    }

    /// Whether it is `nop`.
    pub const fn is_nop(self) -> bool {
        self.word == NOP
    }

    /// Whether it is `call`, or a `jmpl` that leaves its address in `%o7`.
    pub const fn is_call(self) -> bool {
        matches!((self.op, self.rd()), (Op::Call, _) | (Op::Jmpl, Reg::O7))
    }

    /// Whether it is V9's `rd %pc`.
    pub const fn reads_pc(self) -> bool {
        const PC: usize = 5;
        matches!(self.op, Op::Rdasr) && self.rs1().number() == PC
    }

    /// Whether it is `ret`, `retl` or `return`, plain or past a struct's size word.
    pub const fn is_return(self) -> bool {
        matches!(
            (self.op, self.rs1(), self.source()),
            (Op::Jmpl | Op::Return, Reg::O7 | Reg::I7, Source::Immediate(8 | 12))
        )
    }

    /// The integer destination.
    #[inline]
    pub const fn rd(self) -> Reg {
        Reg::new(self.bits(25, 5) as u8)
    }

    /// The first integer source.
    #[inline]
    pub const fn rs1(self) -> Reg {
        Reg::new(self.bits(14, 5) as u8)
    }

    /// The second integer source, if it is a register.
    #[inline]
    pub const fn rs2(self) -> Reg {
        Reg::new(self.bits(0, 5) as u8)
    }

    /// Whether the `i` bit selects an immediate.
    #[inline]
    pub const fn has_immediate(self) -> bool {
        self.bits(13, 1) != 0
    }

    /// `rs2` or the 13-bit immediate.
    #[inline]
    pub const fn source(self) -> Source {
        self.source_of_width(13)
    }

    /// `rs2` or a narrower immediate, as conditional moves have.
    #[inline]
    pub const fn source_of_width(self, width: u32) -> Source {
        if self.has_immediate() {
            Source::Immediate(Self::signed(self.bits(0, width), width))
        } else {
            Source::Register(self.rs2())
        }
    }

    /// The value that `sethi` writes.
    #[inline]
    pub const fn high_constant(self) -> u64 {
        (self.word << 10) as u64
    }

    /// The address space in the word; `None` means the `%asi` register.
    #[inline]
    pub const fn asi(self) -> Option<u8> {
        if self.has_immediate() { None } else { Some(self.bits(5, 8) as u8) }
    }

    /// The floating-point destination.
    #[inline]
    pub const fn fd(self, precision: Precision) -> FloatReg {
        FloatReg::from_field(self.bits(25, 5) as u8, precision)
    }

    /// The first floating-point source.
    #[inline]
    pub const fn fs1(self, precision: Precision) -> FloatReg {
        FloatReg::from_field(self.bits(14, 5) as u8, precision)
    }

    /// The second floating-point source.
    #[inline]
    pub const fn fs2(self, precision: Precision) -> FloatReg {
        FloatReg::from_field(self.bits(0, 5) as u8, precision)
    }

    /// The distance in bytes from a `call` or branch to its target.
    #[inline]
    pub const fn displacement(self) -> i64 {
        4 * match self.op {
            Op::Call => Self::signed(self.bits(0, 30), 30),
            Op::Bpcc | Op::Fbpfcc => Self::signed(self.bits(0, 19), 19),
            Op::Bpr => Self::signed(self.bits(20, 2) << 14 | self.bits(0, 14), 16),
            _ => Self::signed(self.bits(0, 22), 22),
        }
    }

    /// Whether a branch has `,a`.
    #[inline]
    pub const fn annuls(self) -> bool {
        self.bits(29, 1) != 0
    }

    /// Whether a branch is `ba` or `fba`, which annul their delay slot even though taken.
    #[inline]
    pub const fn branches_always(self) -> bool {
        !matches!(self.op, Op::Bpr) && self.condition_bits() == IntCondition::ALWAYS.0
    }

    /// Whether a branch is `bn` or `fbn`.
    #[inline]
    pub const fn branches_never(self) -> bool {
        !matches!(self.op, Op::Bpr) && self.condition_bits() == IntCondition::NEVER.0
    }

    #[inline]
    const fn condition_bits(self) -> u8 {
        match self.op {
            Op::Bicc | Op::Bpcc | Op::Fbfcc | Op::Fbpfcc | Op::Cbccc | Op::Ticc | Op::Tcc => {
                self.bits(25, 4) as u8
            }
            _ => self.bits(14, 4) as u8,
        }
    }

    /// The condition of a branch, trap or move on integer codes.
    #[inline]
    pub const fn int_condition(self) -> IntCondition {
        IntCondition(self.condition_bits())
    }

    /// The condition of a branch or move on floating-point codes.
    #[inline]
    pub const fn float_condition(self) -> FloatCondition {
        FloatCondition(self.condition_bits())
    }

    /// The condition of a branch or move on a register.
    #[inline]
    pub const fn register_condition(self) -> RegisterCondition {
        RegisterCondition(match self.op {
            Op::Bpr => self.bits(25, 3) as u8,
            _ => self.bits(10, 3) as u8,
        })
    }

    /// The codes that a branch, trap or move tests, or that a comparison sets.
    #[inline]
    pub const fn codes(self) -> ConditionCodes {
        const fn integer(wide: u32) -> ConditionCodes {
            if wide == 0 { ConditionCodes::Icc } else { ConditionCodes::Xcc }
        }
        match self.op {
            Op::Bicc | Op::Ticc => ConditionCodes::Icc,
            Op::Bpcc => integer(self.bits(21, 1)),
            Op::Tcc | Op::Movicc | Op::Fmovsicc | Op::Fmovdicc | Op::Fmovqicc => {
                integer(self.bits(12, 1))
            }
            Op::Fbfcc => ConditionCodes::Fcc(0),
            Op::Fbpfcc => ConditionCodes::Fcc(self.bits(20, 2) as u8),
            Op::Movfcc | Op::Fmovsfcc | Op::Fmovdfcc | Op::Fmovqfcc => {
                ConditionCodes::Fcc(self.bits(11, 2) as u8)
            }
            _ => ConditionCodes::Fcc(self.bits(25, 2) as u8),
        }
    }
}
