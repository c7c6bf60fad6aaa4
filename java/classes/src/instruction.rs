//! Bytecodes, with their short and wide forms made one. A target is a bci.

use crate::{ConstantIndex, Type, ValueKind};

/// What one bytecode does.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    /// `nop`.
    Nop,
    /// `aconst_null`, `iconst_1`, `dconst_0`, `bipush` and their kin: a float as its bits.
    Push(ValueKind, i64),
    /// `ldc`, `ldc_w` and `ldc2_w`.
    LoadConstant(ConstantIndex),
    /// Pushes a local.
    Load(ValueKind, u16),
    /// Pops into a local.
    Store(ValueKind, u16),
    /// `iinc`.
    Increment(u16, i16),
    /// Pushes an element. `baload` is `Byte`, for booleans too.
    ArrayLoad(Type),
    /// Stores an element. `bastore` is `Byte`, for booleans too.
    ArrayStore(Type),
    /// `arraylength`.
    ArrayLength,
    /// `pop`, `dup`, `swap` and their kin.
    Shuffle(StackShuffle),
    /// Two operands and a result. The count of a shift is an int.
    Arithmetic(Arithmetic, ValueKind),
    /// `ineg` and its kin.
    Negate(ValueKind),
    /// `i2l`, `d2f`, `i2b` and their kin.
    Convert(ValueKind, Type),
    /// `lcmp`, `fcmpl` and their kin, with the result if either operand is not a number.
    Compare(ValueKind, i8),
    /// Compares an int with zero or a reference with null.
    IfZero(Comparison, ValueKind, u32),
    /// Compares two ints or two references.
    If(Comparison, ValueKind, u32),
    /// `goto` and `goto_w`.
    Goto(u32),
    /// `tableswitch` and `lookupswitch`.
    Switch {
        /// Each key with its target, by rising key.
        cases: Vec<(i32, u32)>,
        /// The target for any other.
        default: u32,
    },
    /// Returns a value of this kind, or none.
    Return(Option<ValueKind>),
    /// `getstatic`.
    GetStatic(ConstantIndex),
    /// `putstatic`.
    PutStatic(ConstantIndex),
    /// `getfield`.
    GetField(ConstantIndex),
    /// `putfield`.
    PutField(ConstantIndex),
    /// A call.
    Invoke(Invoke, ConstantIndex),
    /// `new`.
    New(ConstantIndex),
    /// `newarray`.
    NewArray(Type),
    /// `anewarray`, with the class of the elements.
    NewReferenceArray(ConstantIndex),
    /// `multianewarray`, with the class of the array and the number of lengths.
    NewMultiArray(ConstantIndex, u8),
    /// `athrow`.
    Throw,
    /// `checkcast`.
    CheckCast(ConstantIndex),
    /// `instanceof`.
    InstanceOf(ConstantIndex),
    /// `monitorenter`.
    MonitorEnter,
    /// `monitorexit`.
    MonitorExit,
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`.
    Divide,
    /// `%`.
    Remainder,
    /// `<<`.
    ShiftLeft,
    /// `>>`.
    ShiftRight,
    /// `>>>`.
    ShiftRightUnsigned,
    /// `&`.
    And,
    /// `|`.
    Or,
    /// `^`.
    Xor,
}

impl Arithmetic {
    /// The kind of the second operand, given that of the first: the count of a shift is an int.
    pub fn second_kind(self, first: ValueKind) -> ValueKind {
        use Arithmetic::{ShiftLeft, ShiftRight, ShiftRightUnsigned};
        if matches!(self, ShiftLeft | ShiftRight | ShiftRightUnsigned) {
            ValueKind::Int
        } else {
            first
        }
    }
}

/// When a branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `>=`.
    GreaterOrEqual,
    /// `>`.
    Greater,
    /// `<=`.
    LessOrEqual,
}

/// How a call picks its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invoke {
    /// `invokestatic`, and `invokedynamic`.
    Static,
    /// `invokespecial`.
    Special,
    /// `invokevirtual`.
    Virtual,
    /// `invokeinterface`.
    Interface,
}

/// A rearrangement of the top of the stack, slot by slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackShuffle {
    /// How many slots it pops.
    pub pops: usize,
    /// Which of those it pushes, in order; 0 is the deepest. `dup_x1` pops 2 and pushes 1, 0, 1.
    pub pushes: &'static [usize],
}

impl Instruction {
    /// Where it may branch to.
    pub fn targets(&self) -> Vec<u32> {
        match self {
            Instruction::IfZero(.., target)
            | Instruction::If(.., target)
            | Instruction::Goto(target) => vec![*target],
            Instruction::Switch { cases, default } => {
                cases.iter().map(|(_, target)| *target).chain([*default]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the next instruction may follow it.
    pub fn falls_through(&self) -> bool {
        use Instruction::{Goto, Return, Switch, Throw};
        !matches!(self, Goto(_) | Switch { .. } | Return(_) | Throw)
    }
}
