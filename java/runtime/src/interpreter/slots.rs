//! The bytecodes that touch only locals and the expression stack.

use sparcwalk_classes::{Arithmetic, StackShuffle, Type, ValueKind};
use sparcwalk_isa::Reg;

use super::{Form, Templates};
use crate::{
    emit::{Home, Registers, divides, reg::*},
    services::Service,
};

impl Templates<'_> {
    /// Integer registers for a value that is only moved.
    fn carrier(&self, kind: ValueKind) -> Registers {
        self.asm.scratch_for_bits(kind, 0)
    }

    pub(super) fn push_constant(&mut self, kind: ValueKind, bits: i64, form: Form) {
        let value = self.carrier(kind);
        match form.length {
            1 => self.asm.set_value(kind, bits, Home::Registers(value)),
            length => self.operand((1, length - 1), true, value.reg()),
        }
        self.replace(0, kind, value);
    }

    /// A base and an offset for the local that the bytecode names, or that its opcode implies.
    fn local(&mut self, kind: ValueKind, implied: u16, form: Form) -> (Reg, i64) {
        let (word, below) = (self.asm.word(), kind.slots() as i64 - 1);
        if form.length == 1 {
            return (LLOCALS, -(i64::from(implied) + below) * word);
        }
        self.operand(if form.is_wide { (2, 2) } else { (1, 1) }, false, G3);
        self.asm.shift_left(G3, i64::from(word.ilog2()), G3);
        self.asm.sub(LLOCALS, G3, G3);
        (G3, -below * word)
    }

    pub(super) fn load_local(&mut self, kind: ValueKind, index: u16, form: Form) {
        let ((base, offset), value) = (self.local(kind, index, form), self.carrier(kind));
        self.asm.load_value(kind, base, offset, value);
        self.replace(0, kind, value);
    }

    pub(super) fn store_local(&mut self, kind: ValueKind, index: u16, form: Form) {
        let ((base, offset), value) = (self.local(kind, index, form), self.carrier(kind));
        self.asm.load_value(kind, LESP, self.asm.word(), value);
        self.asm.store_value(kind, value, base, offset);
        self.drop_slots(kind.slots() as i64);
    }

    pub(super) fn increment(&mut self, form: Form) {
        let (base, offset) = self.local(ValueKind::Int, 0, form);
        self.operand(if form.is_wide { (4, 2) } else { (2, 1) }, true, O1);
        self.asm.load_int(base, offset, O0);
        self.asm.add(O0, O1, O0);
        self.asm.store_int(O0, base, offset);
    }

    pub(super) fn shuffle(&mut self, StackShuffle { pops, pushes }: StackShuffle) {
        let word = self.asm.word();
        let slot = |nth: usize| (pops as i64 - nth as i64) * word;
        for nth in (0..pops).filter(|nth| pushes.contains(nth)) {
            self.asm.load_word(LESP, slot(nth), Reg::out(nth as u8));
        }
        for (nth, source) in pushes.iter().enumerate().filter(|(nth, source)| nth != *source) {
            self.asm.store_word(Reg::out(*source as u8), LESP, slot(nth));
        }
        self.drop_slots(pops as i64 - pushes.len() as i64);
    }

    pub(super) fn arithmetic(&mut self, operation: Arithmetic, kind: ValueKind) {
        let second_kind = operation.second_kind(kind);
        let b = self.peek(second_kind, 0, 1);
        let a = self.peek(kind, second_kind.slots(), 0);
        if divides(operation, kind) {
            self.raise_if(Service::DivisionByZero, |asm, zero| asm.branch_if_zero(kind, b, zero));
        }
        self.asm.arithmetic(operation, kind, [a, b], a);
        self.replace(kind.slots() + second_kind.slots(), kind, a);
    }

    pub(super) fn negate(&mut self, kind: ValueKind) {
        let value = self.peek(kind, 0, 0);
        self.asm.negate(kind, value, value);
        self.replace(kind.slots(), kind, value);
    }

    pub(super) fn convert(&mut self, kind: ValueKind, target: Type) {
        let (from, to) = (self.peek(kind, 0, 0), self.asm.scratch(target.kind(), 0));
        self.asm.convert(kind, from, target, to);
        self.replace(kind.slots(), target.kind(), to);
    }

    pub(super) fn compare(&mut self, kind: ValueKind, unordered: i8) {
        let operands = [self.peek(kind, kind.slots(), 0), self.peek(kind, 0, 1)];
        self.asm.three_way_compare(kind, operands, unordered, O0);
        self.replace(2 * kind.slots(), ValueKind::Int, Registers::Word(O0));
    }
}
