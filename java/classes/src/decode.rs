//! From bytes to an [`Instruction`] (JVMS 6.5).

use crate::ValueKind::{Double, Float, Int, Long, Reference};
use crate::{Arithmetic, Comparison, Instruction, Invoke, StackShuffle, Type, ValueKind};

/// Bytes that are no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The code ends within it.
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    /// No instruction has this opcode.
    #[error("{0:#04x} is not an opcode")]
    Opcode(u8),
    /// `wide` is followed by an opcode that has no wide form.
    #[error("{} has no wide form", crate::mnemonic(*.0))]
    Wide(u8),
    /// `jsr`, `jsr_w` or `ret`.
    #[error("jsr and ret are not supported; compile for Java 7 or later")]
    Subroutine,
    /// A switch's keys do not rise.
    #[error("the keys of the switch are out of order")]
    SwitchKeys,
}

// Each family of opcodes runs through one of these lists.
const KINDS: [ValueKind; 5] = [Int, Long, Float, Double, Reference];
const ELEMENTS: [Type; 8] = {
    use Type::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
};
const ON_NUMBERS: [Arithmetic; 5] = {
    use Arithmetic::*;
    [Add, Subtract, Multiply, Divide, Remainder]
};
const ON_BITS: [Arithmetic; 6] = {
    use Arithmetic::*;
    [ShiftLeft, ShiftRight, ShiftRightUnsigned, And, Or, Xor]
};
const SHUFFLES: [(usize, &[usize]); 9] = [
    (1, &[]),
    (2, &[]),
    (1, &[0, 0]),
    (2, &[1, 0, 1]),
    (3, &[2, 0, 1, 2]),
    (2, &[0, 1, 0, 1]),
    (3, &[1, 2, 0, 1, 2]),
    (4, &[2, 3, 0, 1, 2, 3]),
    (2, &[1, 0]),
];

/// The instruction at `bci`, and its length.
///
/// Operands are left for the verifier to judge: a target may lie outside the code, and a
/// `newarray` of no primitive type has [`Type::Reference`].
pub fn decode(bytes: &[u8], bci: u32) -> Result<(Instruction, u32), DecodeError> {
    let mut decoder = Decoder { bytes, bci, next: bci as usize };
    let instruction = decoder.instruction()?;
    Ok((instruction, decoder.next as u32 - bci))
}

struct Decoder<'a> {
    bytes: &'a [u8],
    bci: u32,
    next: usize,
}

type Decoded<T> = Result<T, DecodeError>;
type Cases = Vec<(i32, u32)>;

impl Decoder<'_> {
    fn take<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let taken = self.bytes.get(self.next..).and_then(<[u8]>::first_chunk);
        self.next += N;
        taken.copied().ok_or(DecodeError::Truncated)
    }

    fn byte(&mut self) -> Decoded<u8> {
        self.take().map(u8::from_be_bytes)
    }

    fn index(&mut self) -> Decoded<u16> {
        self.take().map(u16::from_be_bytes)
    }

    fn short(&mut self) -> Decoded<i16> {
        self.take().map(i16::from_be_bytes)
    }

    fn int(&mut self) -> Decoded<i32> {
        self.take().map(i32::from_be_bytes)
    }

    fn near(&mut self) -> Decoded<u32> {
        Ok(self.bci.wrapping_add_signed(self.short()?.into()))
    }

    fn far(&mut self) -> Decoded<u32> {
        Ok(self.bci.wrapping_add_signed(self.int()?))
    }

    fn instruction(&mut self) -> Decoded<Instruction> {
        use Instruction::*;
        let opcode = self.byte()?;
        let past = |first: u8| usize::from(opcode - first);
        Ok(match opcode {
            0x00 => Nop,
            0x01 => Push(Reference, 0),
            0x02..=0x08 => Push(Int, i64::from(opcode) - 0x03),
            0x09..=0x0a => Push(Long, i64::from(opcode) - 0x09),
            0x0b..=0x0d => Push(Float, f32::from(opcode - 0x0b).to_bits().into()),
            0x0e..=0x0f => Push(Double, f64::from(opcode - 0x0e).to_bits().cast_signed()),
            0x10 => Push(Int, self.byte()?.cast_signed().into()),
            0x11 => Push(Int, self.short()?.into()),
            0x12 => LoadConstant(self.byte()?.into()),
            0x13..=0x14 => LoadConstant(self.index()?),
            0x15..=0x19 => Load(KINDS[past(0x15)], self.byte()?.into()),
            0x1a..=0x2d => Load(KINDS[past(0x1a) / 4], past(0x1a) as u16 % 4),
            0x2e..=0x35 => ArrayLoad(ELEMENTS[past(0x2e)]),
            0x36..=0x3a => Store(KINDS[past(0x36)], self.byte()?.into()),
            0x3b..=0x4e => Store(KINDS[past(0x3b) / 4], past(0x3b) as u16 % 4),
            0x4f..=0x56 => ArrayStore(ELEMENTS[past(0x4f)]),
            0x57..=0x5f => {
                let (pops, pushes) = SHUFFLES[past(0x57)];
                Shuffle(StackShuffle { pops, pushes })
            }
            0x60..=0x73 => Arithmetic(ON_NUMBERS[past(0x60) / 4], KINDS[past(0x60) % 4]),
            0x74..=0x77 => Negate(KINDS[past(0x74)]),
            0x78..=0x83 => Arithmetic(ON_BITS[past(0x78) / 2], KINDS[past(0x78) % 2]),
            0x84 => Increment(self.byte()?.into(), self.byte()?.cast_signed().into()),
            0x85..=0x90 => {
                // Each of the four kinds of number converts to the three others.
                let (from, other) = (past(0x85) / 3, past(0x85) % 3);
                Convert(KINDS[from], ELEMENTS[other + usize::from(other >= from)])
            }
            0x91..=0x93 => Convert(Int, [Type::Byte, Type::Char, Type::Short][past(0x91)]),
            0x94 => Compare(Long, 0),
            0x95..=0x98 => Compare([Float, Double][past(0x95) / 2], [-1, 1][past(0x95) % 2]),
            0x99..=0x9e => IfZero(COMPARISONS[past(0x99)], Int, self.near()?),
            0x9f..=0xa4 => If(COMPARISONS[past(0x9f)], Int, self.near()?),
            0xa5..=0xa6 => If(COMPARISONS[past(0xa5)], Reference, self.near()?),
            0xa7 => Goto(self.near()?),
            0xa8 | 0xa9 | 0xc9 => return Err(DecodeError::Subroutine),
            0xaa => self.switch(Self::table)?,
            0xab => self.switch(Self::pairs)?,
            0xac..=0xb1 => Return(KINDS.get(past(0xac)).copied()),
            0xb2 => GetStatic(self.index()?),
            0xb3 => PutStatic(self.index()?),
            0xb4 => GetField(self.index()?),
            0xb5 => PutField(self.index()?),
            0xb6..=0xba => self.invoke(opcode)?,
            0xbb => New(self.index()?),
            0xbc => {
                let element = Type::PRIMITIVES.get(usize::from(self.byte()?.wrapping_sub(4)));
                NewArray(*element.unwrap_or(&Type::Reference))
            }
            0xbd => NewReferenceArray(self.index()?),
            0xbe => ArrayLength,
            0xbf => Throw,
            0xc0 => CheckCast(self.index()?),
            0xc1 => InstanceOf(self.index()?),
            0xc2 => MonitorEnter,
            0xc3 => MonitorExit,
            0xc4 => self.wide()?,
            0xc5 => NewMultiArray(self.index()?, self.byte()?),
            0xc6..=0xc7 => IfZero(COMPARISONS[past(0xc6)], Reference, self.near()?),
            0xc8 => Goto(self.far()?),
            _ => return Err(DecodeError::Opcode(opcode)),
        })
    }

    fn invoke(&mut self, opcode: u8) -> Decoded<Instruction> {
        use Invoke::{Interface, Special, Static, Virtual};
        let how = [Virtual, Special, Static, Interface, Static][usize::from(opcode - 0xb6)];
        let index = self.index()?;
        if opcode >= 0xb9 {
            self.take::<2>()?;
        }
        Ok(Instruction::Invoke(how, index))
    }

    fn wide(&mut self) -> Decoded<Instruction> {
        let opcode = self.byte()?;
        let kind = |first: u8| KINDS[usize::from(opcode - first)];
        match opcode {
            0x15..=0x19 => Ok(Instruction::Load(kind(0x15), self.index()?)),
            0x36..=0x3a => Ok(Instruction::Store(kind(0x36), self.index()?)),
            0x84 => Ok(Instruction::Increment(self.index()?, self.short()?)),
            0xa9 => Err(DecodeError::Subroutine),
            _ => Err(DecodeError::Wide(opcode)),
        }
    }

    fn switch(&mut self, cases: fn(&mut Self) -> Decoded<Cases>) -> Decoded<Instruction> {
        self.next = self.next.next_multiple_of(4);
        Ok(Instruction::Switch { default: self.far()?, cases: cases(self)? })
    }

    fn table(&mut self) -> Decoded<Cases> {
        let keys = self.int()?..=self.int()?;
        if keys.is_empty() {
            return Err(DecodeError::SwitchKeys);
        }
        keys.map(|key| Ok((key, self.far()?))).collect()
    }

    fn pairs(&mut self) -> Decoded<Cases> {
        let count = self.int()?.cast_unsigned();
        let cases: Vec<_> =
            (0..count).map(|_| Ok((self.int()?, self.far()?))).collect::<Decoded<_>>()?;
        if cases.is_sorted_by(|a, b| a.0 < b.0) { Ok(cases) } else { Err(DecodeError::SwitchKeys) }
    }
}
