//! The expression stack at compile time. A value is not moved to its home until it must be.

use sparcwalk_classes::{StackShuffle, ValueKind};
use sparcwalk_isa::{FloatReg, Reg, Source};

use super::Translator;
use crate::emit::{
    Assembler, Home,
    Registers::{self, Float, Pair, Word},
};

/// The scratches take `%f0` to `%f5`, and the stack the pairs after them.
const FIRST_FLOAT: usize = 6;
const FLOAT_PAIRS: usize = 13;

#[derive(Clone, Copy)]
pub struct Operand {
    pub kind: ValueKind,
    /// Its own slot.
    pub slot: usize,
    pub value: Value,
}

impl Operand {
    /// One that is not on the stack.
    pub fn constant(kind: ValueKind, bits: i64) -> Operand {
        Operand { kind, slot: 0, value: Value::Constant(bits) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Constant(i64),
    /// In the home of this slot: its own, a local's, or that of a value under it.
    Slot(usize),
    Float(FloatReg),
}

impl Translator<'_> {
    /// Takes the stack to be as it is where paths meet: each value in its home.
    pub(super) fn assume_settled(&mut self) {
        let (first, kinds) = (self.scope().first_stack, &self.point().stack);
        let settled = |(slot, kind): (usize, &Option<ValueKind>)| {
            Some(Operand { kind: (*kind)?, slot, value: Value::Slot(slot) })
        };
        self.stack = (first..).zip(kinds).filter_map(settled).collect();
    }

    pub(super) fn next_slot(&self) -> usize {
        self.stack.last().map_or(self.scope().first_stack, |top| top.slot + top.kind.slots())
    }

    pub(super) fn push(&mut self, kind: ValueKind, value: Value) {
        self.stack.push(Operand { kind, slot: self.next_slot(), value });
    }

    /// The verifier has proved that there is one.
    pub(super) fn pop(&mut self) -> Operand {
        self.stack.pop().unwrap_or(Operand::constant(ValueKind::Int, 0))
    }

    /// The values in the top `count` slots, deepest first.
    pub(super) fn pop_slots(&mut self, count: usize) -> Vec<Operand> {
        let first = self.next_slot() - count;
        self.stack.split_off(self.stack.partition_point(|operand| operand.slot < first))
    }

    pub(super) fn copy(&mut self, Operand { kind, value, .. }: Operand, to: Home) {
        match value {
            Value::Constant(bits) => self.asm.set_value(kind, bits, to),
            Value::Slot(slot) => self.asm.copy_value(kind, self.homes.of(slot, kind), to),
            Value::Float(reg) => self.asm.copy_value(kind, Float(reg), to),
        }
    }

    /// Moves these values to their homes. That may use the third scratch.
    pub(super) fn settle_where(&mut self, is_meant: impl Fn(&Operand) -> bool) {
        for index in 0..self.stack.len() {
            let operand = self.stack[index];
            if is_meant(&operand) {
                self.copy(operand, self.homes.of(operand.slot, operand.kind));
                self.stack[index].value = Value::Slot(operand.slot);
            }
        }
    }

    /// For a safepoint or a branch.
    pub(super) fn settle(&mut self) {
        self.settle_where(|_| true);
    }

    /// Before a local changes, what was loaded from it needs a copy of its own.
    pub(super) fn settle_uses_of(&mut self, local: usize, kind: ValueKind) {
        self.settle_where(|operand| match operand.value {
            Value::Slot(slot) => slot < local + kind.slots() && local < slot + operand.kind.slots(),
            _ => false,
        });
    }

    /// Registers with the value: its own, or else the `nth` scratch. They must not be written to.
    pub(super) fn read(&mut self, operand: Operand, nth: u8) -> Registers {
        let scratch = self.asm.scratch(operand.kind, nth);
        match (operand.value, scratch) {
            (Value::Constant(0), Word(_)) => return Word(Reg::G0),
            (Value::Float(reg), _) => return Float(reg),
            (Value::Slot(slot), _) => {
                if let Home::Registers(held) = self.homes.of(slot, operand.kind) {
                    return held;
                }
            }
            (Value::Constant(_), _) => {}
        }
        self.copy(operand, scratch.into());
        scratch
    }

    /// The same for the second operand of one instruction.
    pub(super) fn read_small(&mut self, operand: Operand, nth: u8) -> Source {
        match operand.value {
            Value::Constant(value) if Assembler::fits(value) => Source::Immediate(value),
            _ => Source::Register(self.read(operand, nth).reg()),
        }
    }

    /// Reads a word that is not on the stack.
    pub(super) fn read_slot(&mut self, slot: usize, kind: ValueKind, nth: u8) -> Reg {
        self.read(Operand { kind, slot, value: Value::Slot(slot) }, nth).reg()
    }

    /// Pushes what `emit` computes into the registers that it is given.
    pub(super) fn produce(
        &mut self,
        kind: ValueKind,
        emit: impl FnOnce(&mut Assembler, Registers),
    ) {
        let slot = self.next_slot();
        let home = self.homes.of(slot, kind);
        if matches!(kind, ValueKind::Float | ValueKind::Double) {
            let reg = FloatReg::new((FIRST_FLOAT + 2 * (slot % FLOAT_PAIRS)) as u8);
            self.settle_where(|operand| operand.value == Value::Float(reg));
            emit(&mut self.asm, Float(reg));
            return self.push(kind, Value::Float(reg));
        }
        let held = if let Home::Registers(held) = home { held } else { self.asm.scratch(kind, 0) };
        emit(&mut self.asm, held);
        self.asm.copy_value(kind, held, home);
        self.push(kind, Value::Slot(slot));
    }

    /// Pushes what a call or the runtime has left in the first scratch.
    pub(super) fn push_result(&mut self, kind: ValueKind) {
        self.produce(kind, |asm, to| asm.move_value(kind, asm.scratch(kind, 0), to));
    }

    pub(super) fn shuffle(&mut self, StackShuffle { pops, pushes }: StackShuffle) {
        let first = self.next_slot() - pops;
        let only_adds = pushes.iter().copied().take(pops).eq(0..pops.min(pushes.len()));
        if !pushes.is_empty() {
            let is_float = |operand: &Operand| matches!(operand.value, Value::Float(_));
            self.settle_where(|operand| operand.slot >= first && (!only_adds || is_float(operand)));
        }
        let popped = self.pop_slots(pops);
        let order = pushes.iter().filter_map(|nth| popped.iter().find(|it| it.slot == first + nth));
        if only_adds {
            return order.for_each(|operand| self.push(operand.kind, operand.value));
        }
        // The values change places, so they all go through the outs.
        let carrier = |operand: &Operand, asm: &Assembler| {
            let out = |nth: usize| Reg::out((operand.slot - first + nth) as u8);
            let is_pair = operand.kind.slots() == 2 && !asm.is_64_bit();
            Home::from(if is_pair { Pair(out(0), out(1)) } else { Word(out(0)) })
        };
        for operand in &popped {
            self.copy(*operand, carrier(operand, &self.asm));
        }
        for operand in order {
            let slot = self.next_slot();
            self.asm.copy_value(
                operand.kind,
                carrier(operand, &self.asm),
                self.homes.of(slot, operand.kind),
            );
            self.push(operand.kind, Value::Slot(slot));
        }
    }
}
