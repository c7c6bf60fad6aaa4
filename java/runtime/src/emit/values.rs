//! Moves Java values between registers and memory.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::{FloatReg, Op, Operand, Reg, Source};

use super::Assembler;
use super::reg::{G1, THREAD};
use crate::layout::thread;

/// The registers that hold a value. In 64-bit code, the upper half of an int means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueRegisters {
    Word(Reg),
    /// The high and low halves of a long in 32-bit code.
    Pair(Reg, Reg),
    Float(FloatReg),
}

impl ValueRegisters {
    /// Its integer register, or that of its low half.
    pub fn reg(self) -> Reg {
        match self {
            ValueRegisters::Word(reg) | ValueRegisters::Pair(_, reg) => reg,
            ValueRegisters::Float(_) => Reg::G0,
        }
    }

    pub fn high(self) -> Reg {
        if let ValueRegisters::Pair(high, _) = self { high } else { Reg::G0 }
    }

    pub fn float(self) -> Operand {
        Operand::Float(if let ValueRegisters::Float(reg) = self { reg } else { FloatReg::new(0) })
    }
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    ValueRegisters(ValueRegisters),
    /// At this offset from a register. An int fills the first four bytes.
    Memory(Reg, i64),
}

fn next_float(reg: FloatReg) -> FloatReg {
    FloatReg::new(reg.number() as u8 + 1)
}

impl Assembler {
    /// Where an operation keeps its first, second or third value. The first is also where a call
    /// leaves its result.
    pub fn scratch(&self, kind: ValueKind, nth: u8) -> ValueRegisters {
        match kind {
            ValueKind::Float | ValueKind::Double => ValueRegisters::Float(FloatReg::new(2 * nth)),
            ValueKind::Long if !self.is_64_bit() => {
                ValueRegisters::Pair(Reg::out(2 * nth), Reg::out(2 * nth + 1))
            }
            _ => ValueRegisters::Word(Reg::out(2 * nth)),
        }
    }

    /// Where a method puts its result before its `restore`.
    pub fn returned(&self, kind: ValueKind) -> ValueRegisters {
        match self.scratch(kind, 0) {
            ValueRegisters::Word(_) => ValueRegisters::Word(Reg::input(0)),
            ValueRegisters::Pair(..) => ValueRegisters::Pair(Reg::input(0), Reg::input(1)),
            float => float,
        }
    }

    fn transfer_float(&mut self, op: Op, reg: FloatReg, base: Reg, offset: i64) {
        let mut operands =
            [Operand::Float(reg), Operand::Memory(base, Source::Immediate(offset), None)];
        if matches!(op, Op::Ldf | Op::Lddf) {
            operands.reverse();
        }
        self.emit(op, &operands);
    }

    /// A 32-bit interpreter's slots are aligned to 4 only, so there a double moves in halves.
    fn transfer_floats(
        &mut self,
        kind: ValueKind,
        [single, double]: [Op; 2],
        reg: FloatReg,
        (base, offset): (Reg, i64),
    ) {
        let is_whole = kind == ValueKind::Double && self.is_64_bit();
        self.transfer_float(if is_whole { double } else { single }, reg, base, offset);
        if kind == ValueKind::Double && !is_whole {
            self.transfer_float(single, next_float(reg), base, offset + 4);
        }
    }

    pub fn load_value(&mut self, kind: ValueKind, base: Reg, offset: i64, to: ValueRegisters) {
        match (to, kind) {
            (ValueRegisters::Float(reg), _) => {
                self.transfer_floats(kind, [Op::Ldf, Op::Lddf], reg, (base, offset))
            }
            (ValueRegisters::Pair(high, low), _) if high == base => {
                self.load_int(base, offset + 4, low);
                self.load_int(base, offset, high);
            }
            (ValueRegisters::Pair(high, low), _) => {
                self.load_int(base, offset, high);
                self.load_int(base, offset + 4, low);
            }
            (ValueRegisters::Word(reg), ValueKind::Int | ValueKind::Float) => {
                self.load_int(base, offset, reg)
            }
            (ValueRegisters::Word(reg), _) => self.load_word(base, offset, reg),
        }
    }

    pub fn store_value(&mut self, kind: ValueKind, from: ValueRegisters, base: Reg, offset: i64) {
        match (from, kind) {
            (ValueRegisters::Float(reg), _) => {
                self.transfer_floats(kind, [Op::Stf, Op::Stdf], reg, (base, offset))
            }
            (ValueRegisters::Pair(high, low), _) => {
                self.store_int(high, base, offset);
                self.store_int(low, base, offset + 4);
            }
            (ValueRegisters::Word(reg), ValueKind::Int | ValueKind::Float) => {
                self.store_int(reg, base, offset)
            }
            (ValueRegisters::Word(reg), _) => self.store_word(reg, base, offset),
        }
    }

    /// Loads a field or an element.
    pub fn load_typed(&mut self, stored: Type, base: Reg, offset: i64, to: ValueRegisters) {
        match stored {
            Type::Boolean | Type::Byte => self.load(Op::Ldsb, base, offset, to.reg()),
            Type::Char => self.load(Op::Lduh, base, offset, to.reg()),
            Type::Short => self.load(Op::Ldsh, base, offset, to.reg()),
            _ => self.load_value(stored.kind(), base, offset, to),
        }
    }

    /// Stores a field or an element. A reference needs its barrier first.
    pub fn store_typed(&mut self, stored: Type, from: ValueRegisters, base: Reg, offset: i64) {
        match stored {
            Type::Boolean | Type::Byte => self.store(Op::Stb, from.reg(), base, offset),
            Type::Char | Type::Short => self.store(Op::Sth, from.reg(), base, offset),
            _ => self.store_value(stored.kind(), from, base, offset),
        }
    }

    /// Between integer and floating-point registers, the bits go through memory.
    pub fn move_value(&mut self, kind: ValueKind, from: ValueRegisters, to: ValueRegisters) {
        match (from, to) {
            _ if from == to => {}
            (ValueRegisters::Word(from), ValueRegisters::Word(to)) => self.mov(from, to),
            (ValueRegisters::Pair(high, low), ValueRegisters::Pair(to_high, to_low))
                if to_high == low =>
            {
                self.mov(high, G1);
                self.move_if_apart(low, to_low);
                self.mov(G1, to_high);
            }
            (ValueRegisters::Pair(high, low), ValueRegisters::Pair(to_high, to_low)) => {
                self.move_if_apart(high, to_high);
                self.move_if_apart(low, to_low);
            }
            (ValueRegisters::Float(from), ValueRegisters::Float(to)) => {
                self.emit(Op::Fmovs, &[Operand::Float(from), Operand::Float(to)]);
                self.move_low_half(kind, from, to);
            }
            _ => {
                self.store_value(kind, from, THREAD, thread::SCRATCH);
                self.load_value(kind, THREAD, thread::SCRATCH, to);
            }
        }
    }

    pub(super) fn move_low_half(&mut self, kind: ValueKind, from: FloatReg, to: FloatReg) {
        if kind == ValueKind::Double && from != to {
            self.emit(Op::Fmovs, &[from, to].map(|reg| Operand::Float(next_float(reg))));
        }
    }

    /// The integer registers that can hold the bits of a value.
    pub fn scratch_for_bits(&self, kind: ValueKind, nth: u8) -> ValueRegisters {
        self.scratch(if kind.slots() == 2 { ValueKind::Long } else { ValueKind::Int }, nth)
    }

    /// From memory to memory, it uses the third scratch.
    pub fn copy_value(&mut self, kind: ValueKind, from: Home, to: Home) {
        match (from, to) {
            _ if from == to => {}
            (Home::ValueRegisters(from), Home::ValueRegisters(to)) => {
                self.move_value(kind, from, to)
            }
            (Home::ValueRegisters(from), Home::Memory(base, at)) => {
                self.store_value(kind, from, base, at)
            }
            (Home::Memory(base, at), Home::ValueRegisters(to)) => {
                self.load_value(kind, base, at, to)
            }
            (Home::Memory(..), Home::Memory(..)) => {
                let through = Home::ValueRegisters(self.scratch_for_bits(kind, 2));
                self.copy_value(kind, from, through);
                self.copy_value(kind, through, to);
            }
        }
    }

    /// Unless `to` is integer registers, it uses the third scratch.
    pub fn set_value(&mut self, kind: ValueKind, bits: i64, to: Home) {
        match to {
            Home::ValueRegisters(ValueRegisters::Word(reg)) if kind.slots() == 2 => {
                self.set_long(bits, reg)
            }
            Home::ValueRegisters(ValueRegisters::Word(reg)) => self.set((bits as i32).into(), reg),
            Home::ValueRegisters(ValueRegisters::Pair(high, low)) => {
                self.set(bits >> 32, high);
                self.set((bits as i32).into(), low);
            }
            Home::ValueRegisters(ValueRegisters::Float(_)) | Home::Memory(..) => {
                let through = Home::ValueRegisters(self.scratch_for_bits(kind, 2));
                self.set_value(kind, bits, through);
                self.copy_value(kind, through, to);
            }
        }
    }
}
