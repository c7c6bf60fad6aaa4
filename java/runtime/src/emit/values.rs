//! Moves Java values between registers and memory.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::{Abi, FloatReg, Op, Operand, Reg, Source};
use sparcwalk_walker::code_map::Place;

use super::Assembler;
use super::reg::{G1, THREAD};
use crate::layout::thread;
use Registers::{Float, Pair, Word};

/// The registers that hold a value. In 64-bit code, the upper half of an int means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registers {
    Word(Reg),
    /// The high and low halves of a long in 32-bit code.
    Pair(Reg, Reg),
    Float(FloatReg),
}

impl Registers {
    /// Its integer register, or that of its low half.
    pub fn reg(self) -> Reg {
        match self {
            Word(reg) | Pair(_, reg) => reg,
            Float(_) => Reg::G0,
        }
    }

    pub fn high(self) -> Reg {
        if let Pair(high, _) = self { high } else { Reg::G0 }
    }

    pub fn float(self) -> Operand {
        Operand::Float(if let Float(reg) = self { reg } else { FloatReg::new(0) })
    }
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Registers(Registers),
    /// At this offset from a register. An int fills the first four bytes.
    Memory(Reg, i64),
}

impl Home {
    /// As the code map says it. Memory must be given from the sp.
    pub fn place(self, abi: Abi) -> Place {
        match self {
            Home::Registers(Pair(high, low)) => Place::Pair(high, low),
            Home::Registers(held) => Place::Register(held.reg()),
            Home::Memory(_, offset) => Place::Stack((offset - abi.bias() as i64) as u32),
        }
    }
}

impl From<Registers> for Home {
    fn from(registers: Registers) -> Home {
        Home::Registers(registers)
    }
}

impl From<Reg> for Home {
    fn from(reg: Reg) -> Home {
        Word(reg).into()
    }
}

fn next_float(reg: FloatReg) -> FloatReg {
    FloatReg::new(reg.number() as u8 + 1)
}

impl Assembler {
    /// Where an operation keeps its first, second or third value. The first is also where a call
    /// leaves its result.
    pub fn scratch(&self, kind: ValueKind, nth: u8) -> Registers {
        match kind {
            ValueKind::Float | ValueKind::Double => Float(FloatReg::new(2 * nth)),
            ValueKind::Long if !self.is_64_bit() => Pair(Reg::out(2 * nth), Reg::out(2 * nth + 1)),
            _ => Word(Reg::out(2 * nth)),
        }
    }

    /// Where a method puts its result before its `restore`.
    pub fn returned(&self, kind: ValueKind) -> Registers {
        match self.scratch(kind, 0) {
            Word(_) => Word(Reg::input(0)),
            Pair(..) => Pair(Reg::input(0), Reg::input(1)),
            float => float,
        }
    }

    /// A 32-bit interpreter's slots are aligned to 4 only, so there a double moves in halves.
    fn transfer_float(&mut self, kind: ValueKind, ops: [Op; 2], reg: FloatReg, base: Reg, at: i64) {
        let is_whole = kind == ValueKind::Double && self.is_64_bit();
        let memory = Operand::Memory(base, Source::Immediate(at), None);
        let operands = [Operand::Float(reg), memory];
        self.emit(
            ops[usize::from(is_whole)],
            &if ops[0] == Op::Ldf { [memory, operands[0]] } else { operands },
        );
        if kind == ValueKind::Double && !is_whole {
            self.transfer_float(ValueKind::Float, ops, next_float(reg), base, at + 4);
        }
    }

    pub fn load_value(&mut self, kind: ValueKind, base: Reg, offset: i64, to: Registers) {
        match (to, kind) {
            (Float(reg), _) => self.transfer_float(kind, [Op::Ldf, Op::Lddf], reg, base, offset),
            (Pair(high, low), _) if high == base => {
                self.load_int(base, offset + 4, low);
                self.load_int(base, offset, high);
            }
            (Pair(high, low), _) => {
                self.load_int(base, offset, high);
                self.load_int(base, offset + 4, low);
            }
            (Word(reg), ValueKind::Int | ValueKind::Float) => self.load_int(base, offset, reg),
            (Word(reg), _) => self.load_word(base, offset, reg),
        }
    }

    pub fn store_value(&mut self, kind: ValueKind, from: Registers, base: Reg, offset: i64) {
        match (from, kind) {
            (Float(reg), _) => self.transfer_float(kind, [Op::Stf, Op::Stdf], reg, base, offset),
            (Pair(high, low), _) => {
                self.store_int(high, base, offset);
                self.store_int(low, base, offset + 4);
            }
            (Word(reg), ValueKind::Int | ValueKind::Float) => self.store_int(reg, base, offset),
            (Word(reg), _) => self.store_word(reg, base, offset),
        }
    }

    /// Loads a field or an element.
    pub fn load_typed(&mut self, stored: Type, base: Reg, offset: i64, to: Registers) {
        match stored {
            Type::Boolean | Type::Byte => self.load(Op::Ldsb, base, offset, to.reg()),
            Type::Char => self.load(Op::Lduh, base, offset, to.reg()),
            Type::Short => self.load(Op::Ldsh, base, offset, to.reg()),
            _ => self.load_value(stored.kind(), base, offset, to),
        }
    }

    /// Stores a field or an element. A reference needs its barrier first.
    pub fn store_typed(&mut self, stored: Type, from: Registers, base: Reg, offset: i64) {
        match stored {
            Type::Boolean | Type::Byte => self.store(Op::Stb, from.reg(), base, offset),
            Type::Char | Type::Short => self.store(Op::Sth, from.reg(), base, offset),
            _ => self.store_value(stored.kind(), from, base, offset),
        }
    }

    /// Between integer and floating-point registers, the bits go through memory.
    pub fn move_value(&mut self, kind: ValueKind, from: Registers, to: Registers) {
        match (from, to) {
            _ if from == to => {}
            (Word(from), Word(to)) => self.mov(from, to),
            (Pair(high, low), Pair(to_high, to_low)) if to_high == low => {
                self.mov(high, G1);
                self.move_if_apart(low, to_low);
                self.mov(G1, to_high);
            }
            (Pair(high, low), Pair(to_high, to_low)) => {
                self.move_if_apart(high, to_high);
                self.move_if_apart(low, to_low);
            }
            (Float(from), Float(to)) => {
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
    pub fn scratch_for_bits(&self, kind: ValueKind, nth: u8) -> Registers {
        self.scratch(if kind.slots() == 2 { ValueKind::Long } else { ValueKind::Int }, nth)
    }

    /// From memory to memory, it uses the third scratch.
    pub fn copy_value(&mut self, kind: ValueKind, from: impl Into<Home>, to: impl Into<Home>) {
        match (from.into(), to.into()) {
            (from, to) if from == to => {}
            (Home::Registers(from), Home::Registers(to)) => self.move_value(kind, from, to),
            (Home::Registers(from), Home::Memory(base, at)) => {
                self.store_value(kind, from, base, at)
            }
            (Home::Memory(base, at), Home::Registers(to)) => self.load_value(kind, base, at, to),
            (Home::Memory(base, at), Home::Memory(to_base, to_at)) => {
                let through = self.scratch_for_bits(kind, 2);
                self.load_value(kind, base, at, through);
                self.store_value(kind, through, to_base, to_at);
            }
        }
    }

    /// Unless `to` is integer registers, it uses the third scratch.
    pub fn set_value(&mut self, kind: ValueKind, bits: i64, to: Home) {
        match to {
            Home::Registers(Word(reg)) if kind.slots() == 2 => self.set_long(bits, reg),
            Home::Registers(Word(reg)) => self.set((bits as i32).into(), reg),
            Home::Registers(Pair(high, low)) => {
                self.set(bits >> 32, high);
                self.set((bits as i32).into(), low);
            }
            Home::Registers(Float(_)) | Home::Memory(..) => {
                let through = self.scratch_for_bits(kind, 2).into();
                self.set_value(kind, bits, through);
                self.copy_value(kind, through, to);
            }
        }
    }
}
