//! What a function's registers and frame hold at one instruction, as far as its code tells.
//!
//! Offsets count from the canonical frame address.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use rangemap::RangeSet;
use sparcwalk_isa::{Abi, Instruction, Op, Reg, Source};

use super::effects::{self, FLOATS, GLOBALS_AND_OUTS, INS, Registers};

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Unknown,
    Constant(i64),
    /// What `%oN` held on entry.
    Argument(u8),
    /// The address of this offset.
    Frame(i32),
    /// An address that was worked out from that one, as by an index.
    Near(i32),
    /// The bits of `mask` are as loaded from this offset. So a bit field is set.
    Loaded {
        offset: i32,
        mask: u64,
    },
}

impl Value {
    fn offset(self) -> Option<i64> {
        if let Value::Frame(at) | Value::Near(at) = self { Some(at.into()) } else { None }
    }

    fn plus(self, other: Value) -> Value {
        match (self, other) {
            (Value::Constant(a), Value::Constant(b)) => Value::Constant(a.wrapping_add(b)),
            (Value::Constant(_), _) => other.plus(self),
            (Value::Argument(_), Value::Constant(0)) => self,
            (Value::Frame(at), Value::Constant(by)) => Value::Frame(at.wrapping_add(by as i32)),
            (Value::Near(at), Value::Constant(by)) => Value::Near(at.wrapping_add(by as i32)),
            (Value::Frame(at) | Value::Near(at), _) | (_, Value::Frame(at) | Value::Near(at)) => {
                Value::Near(at)
            }
            _ => Value::Unknown,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Window {
    Callers,
    Own,
    Restored,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Memory {
    /// The bits that every path here has set.
    pub set: RangeSet<i64>,
    /// The bits that some path has stored.
    pub stored: RangeSet<i64>,
    /// The offsets whose address the function has let go of.
    pub escaped: BTreeSet<i64>,
    /// Those through which something may have stored since.
    pub exposed: BTreeSet<i64>,
    /// The words that hold what `%oN` held on entry.
    pub arguments: BTreeMap<i64, u8>,
}

pub(super) fn bits(bytes: &Range<i64>) -> Range<i64> {
    bytes.start.saturating_mul(8)..bytes.end.saturating_mul(8)
}

#[derive(Clone, PartialEq)]
pub(super) struct Contents {
    values: [Value; 32],
    pub window: Window,
    /// The registers that every path has written in this window.
    pub written: Registers,
    /// The floating-point registers that are as they were on entry.
    pub intact: Registers,
    /// The registers that some path last wrote in the delay slot of a branch.
    pub from_slots: Registers,
    pub memory: Arc<Memory>,
}

impl Contents {
    pub fn on_entry(abi: Abi, set: RangeSet<i64>) -> Contents {
        let mut values = [Value::Unknown; 32];
        (0..6).for_each(|n| values[Reg::out(n).number()] = Value::Argument(n));
        values[Reg::G0.number()] = Value::Constant(0);
        values[Reg::SP.number()] = Value::Frame(-(abi.bias() as i32));
        let memory = Arc::new(Memory { set, ..Memory::default() });
        Contents {
            values,
            window: Window::Callers,
            written: 0,
            intact: FLOATS,
            from_slots: 0,
            memory,
        }
    }

    /// The N for which a register holds what `%oN` held on entry.
    pub fn argument_in(&self, reg: Reg) -> Option<u8> {
        if let Value::Argument(n) = self.values[reg.number()] { Some(n) } else { None }
    }

    /// The bytes of the frame that a store is about to write.
    pub fn destination(&self, store: Instruction) -> Option<Range<i64>> {
        let Value::Frame(at) = self.sum(store) else { return None };
        Some(at.into()..i64::from(at) + effects::stored_bytes(store)?)
    }

    fn operands(&self, instruction: Instruction) -> (Value, Value) {
        let second = match instruction.source() {
            Source::Register(reg) => self.values[reg.number()],
            Source::Immediate(number) => Value::Constant(number),
        };
        (self.values[instruction.rs1().number()], second)
    }

    fn sum(&self, instruction: Instruction) -> Value {
        let (first, second) = self.operands(instruction);
        first.plus(second)
    }

    fn result(&self, instruction: Instruction) -> Value {
        use Value::{Constant, Frame, Loaded, Near, Unknown};
        let (first, second) = self.operands(instruction);
        let (a, b) = match (instruction.op(), first) {
            (Op::And | Op::Or, Constant(_) | Unknown) => (second, first),
            _ => (first, second),
        };
        match (instruction.op(), a, b) {
            (Op::Sethi, ..) => Constant(instruction.high_constant() as i64),
            (Op::Add | Op::Save | Op::Restore, ..) => a.plus(b),
            (Op::Sub, _, Constant(by)) => a.plus(Constant(by.wrapping_neg())),
            (Op::Or, Constant(a), Constant(b)) => Constant(a | b),
            (Op::Xor, Constant(a), Constant(b)) => Constant(a ^ b),
            (Op::Sllx, Constant(a), Constant(b)) => Constant(a << (b & 63)),
            // Clang adds to an aligned address with `or`.
            (Op::Or, Frame(_), Constant(_)) => a.plus(b),
            (Op::Or, it, Constant(0)) | (Op::Or, Constant(0), it) => it,
            (Op::And, Loaded { offset, mask }, Constant(kept)) => {
                Loaded { offset, mask: mask & kept as u64 }
            }
            (Op::Or | Op::Andn, Loaded { offset, mask }, Constant(fixed)) => {
                Loaded { offset, mask: mask & !fixed as u64 }
            }
            (Op::Or, Loaded { mask: u64::MAX, .. }, Loaded { .. }) => b,
            (Op::Or, Loaded { .. }, _) => a,
            (Op::Ld | Op::Ldub | Op::Lduh | Op::Ldx | Op::Ldsw | Op::Ldsh | Op::Ldsb, ..) => {
                if let Frame(offset) = a.plus(b) {
                    Loaded { offset, mask: u64::MAX }
                } else {
                    Unknown
                }
            }
            (Op::Sub | Op::And | Op::Or | Op::Sra | Op::Srl, Frame(at) | Near(at), _) => Near(at),
            _ => Unknown,
        }
    }

    pub fn execute(&mut self, instruction: Instruction, abi: Abi) {
        let (op, result) = (instruction.op(), self.result(instruction));
        if let Some(size) = effects::stored_bytes(instruction) {
            self.store(instruction, size, abi);
        }
        match op {
            Op::Save => {
                self.values.copy_within(8..16, 24);
                self.values[8..24].fill(Value::Unknown);
                (self.window, self.written) = (Window::Own, 0);
            }
            Op::Restore | Op::Return => {
                self.values.copy_within(24..32, 8);
                self.values[16..].fill(Value::Unknown);
                self.from_slots = self.from_slots & (FLOATS | 0xff) | (self.from_slots & INS) >> 16;
                self.window = Window::Restored;
            }
            Op::Movicc | Op::Movfcc | Op::Movr => {
                self.escape(self.operands(instruction).1);
                self.escape(self.values[instruction.rd().number()]);
            }
            Op::Ticc | Op::Tcc | Op::Casa | Op::Casxa => {
                self.escape(self.values[instruction.rs1().number()]);
                self.pass_arguments();
                self.expose();
                self.forget(if matches!(op, Op::Ticc | Op::Tcc) { 3 << 8 } else { 0 });
            }
            _ => {}
        }
        let written = effects::registers(instruction).1;
        self.forget(written);
        self.written |= written;
        if written == effects::integer(instruction.rd()) {
            self.values[instruction.rd().number()] = result;
        }
    }

    pub fn forget(&mut self, registers: Registers) {
        for number in (1..32).filter(|number| registers >> number & 1 != 0) {
            self.values[number] = Value::Unknown;
        }
        self.intact &= !registers;
        self.from_slots &= !registers;
    }

    fn store(&mut self, store: Instruction, size: i64, abi: Abi) {
        let is_integer = matches!(store.op(), Op::St | Op::Stx | Op::Sth | Op::Stb);
        let data = if is_integer { self.values[store.rd().number()] } else { Value::Unknown };
        self.escape(data);
        let Some(bytes) = self.destination(store) else {
            self.escape(self.sum(store));
            return self.expose();
        };
        let kept = match data {
            Value::Loaded { offset, mask } if i64::from(offset) == bytes.start => mask,
            _ => 0,
        };
        let (memory, all, word) =
            (Arc::make_mut(&mut self.memory), bits(&bytes), abi.word() as i64);
        memory.stored.insert(all.clone());
        match kept {
            0 => memory.set.insert(all),
            _ => {
                let changed = all.clone().filter(|bit| kept >> (all.end - 1 - bit) & 1 == 0);
                memory.set.extend(changed.map(|bit| bit..bit + 1));
            }
        }
        memory.arguments.retain(|at, _| at + word <= bytes.start || bytes.end <= *at);
        if let (Value::Argument(n), true) = (data, size == word) {
            memory.arguments.insert(bytes.start, n);
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(at) = value.offset().filter(|at| !self.memory.escaped.contains(at)) {
            let memory = Arc::make_mut(&mut self.memory);
            memory.escaped.insert(at);
            memory.arguments.remove(&at);
        }
    }

    fn expose(&mut self) {
        if self.memory.exposed != self.memory.escaped {
            let memory = Arc::make_mut(&mut self.memory);
            memory.exposed = memory.escaped.clone();
        }
    }

    fn pass_arguments(&mut self) {
        (0..6).for_each(|n| self.escape(self.values[Reg::out(n).number()]));
    }

    pub fn enter_callee(&mut self) {
        self.written |= effects::OUTS | FLOATS;
        self.pass_arguments();
        // The static chain of a nested function.
        self.escape(self.values[Reg::global(5).number()]);
        self.forget(FLOATS | GLOBALS_AND_OUTS & !effects::integer(Reg::SP));
    }

    pub fn leave_callee(&mut self) {
        self.expose();
    }

    /// Starts a new life of the variable in `bytes`. Unless `is_certain`, it may have begun already.
    pub fn renew(&mut self, bytes: &Range<i64>, is_certain: bool) {
        let memory = Arc::make_mut(&mut self.memory);
        memory.set.remove(bits(bytes));
        memory.exposed.retain(|at| !bytes.contains(at));
        memory.escaped.retain(|at| !bytes.contains(at));
        match is_certain {
            true => memory.stored.remove(bits(bytes)),
            false => memory.stored.insert(bits(bytes)),
        }
    }

    /// What holds on both of two paths.
    pub fn joined(&self, other: &Contents) -> Contents {
        let mut both = self.clone();
        if self.memory != other.memory {
            let (memory, theirs) = (Arc::make_mut(&mut both.memory), &other.memory);
            memory.set = &memory.set & &theirs.set;
            memory.stored.extend(theirs.stored.iter().cloned());
            memory.escaped.extend(&theirs.escaped);
            memory.exposed.extend(&theirs.exposed);
            memory.arguments.retain(|at, n| theirs.arguments.get(at) == Some(n));
        }
        for (number, (ours, theirs)) in self.values.into_iter().zip(other.values).enumerate() {
            if ours != theirs {
                let near = ours.offset().or(theirs.offset());
                both.values[number] = near.map_or(Value::Unknown, |at| Value::Near(at as i32));
                if theirs.offset() != near {
                    both.escape(theirs);
                }
            }
        }
        both.written &= other.written;
        both.intact &= other.intact;
        both.from_slots |= other.from_slots;
        both
    }
}
