//! Instructions and labels. A 32-bit guest gets V8 code, and a 64-bit one V9 code.

use std::ops::Range;

use sparcwalk_classes::Comparison;
use sparcwalk_isa::{
    Abi, Addr, Arch, ConditionCodes, EncodeError, Op, Operand, Parts, Reg, Source,
};

use super::reg::{G0, G1, G3, SP};
use crate::{Failure, Result, raise::AssemblyError};

/// A place in the code, perhaps yet to be bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// How much of its registers a comparison looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Int,
    Word,
    /// It compared floating-point registers.
    Float,
}

/// The `cond` field of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(u8);

impl Condition {
    pub const EQUAL: Condition = Condition(1);
    pub const LESS_OR_EQUAL: Condition = Condition(2);
    pub const LESS: Condition = Condition(3);
    pub const BELOW_OR_EQUAL: Condition = Condition(4);
    pub const BELOW: Condition = Condition(5);
    pub const ALWAYS: Condition = Condition(8);
    pub const NOT_EQUAL: Condition = Condition(9);
    pub const GREATER: Condition = Condition(10);
    pub const GREATER_OR_EQUAL: Condition = Condition(11);
    pub const ABOVE: Condition = Condition(12);
    pub const ABOVE_OR_EQUAL: Condition = Condition(13);
    pub const FLOAT_LESS: Condition = Condition(4);
    pub const FLOAT_GREATER: Condition = Condition(6);
    pub const UNORDERED: Condition = Condition(7);

    pub fn of(comparison: Comparison) -> Condition {
        match comparison {
            Comparison::Equal => Condition::EQUAL,
            Comparison::NotEqual => Condition::NOT_EQUAL,
            Comparison::Less => Condition::LESS,
            Comparison::GreaterOrEqual => Condition::GREATER_OR_EQUAL,
            Comparison::Greater => Condition::GREATER,
            Comparison::LessOrEqual => Condition::LESS_OR_EQUAL,
        }
    }
}

/// A register or a small constant.
pub trait RegisterOrConstant: Copy {
    fn source(self) -> Source;
}

impl RegisterOrConstant for Reg {
    fn source(self) -> Source {
        Source::Register(self)
    }
}

impl RegisterOrConstant for i64 {
    fn source(self) -> Source {
        Source::Immediate(self)
    }
}

impl RegisterOrConstant for Source {
    fn source(self) -> Source {
        self
    }
}

pub struct Assembler {
    pub abi: Abi,
    origin: Addr,
    words: Vec<u32>,
    labels: Vec<Option<Addr>>,
    /// The branches to labels, each with the index of its word. The displacement is still to come.
    branches: Vec<(usize, Parts, Label)>,
    error: Option<EncodeError>,
}

impl Assembler {
    pub fn new(abi: Abi, origin: Addr) -> Assembler {
        Assembler { abi, origin, words: vec![], labels: vec![], branches: vec![], error: None }
    }

    pub fn fits(value: i64) -> bool {
        (-4096..4096).contains(&value)
    }

    pub fn is_64_bit(&self) -> bool {
        self.abi == Abi::Bits64
    }

    /// The bytes in a word.
    pub fn word(&self) -> i64 {
        self.abi.word() as i64
    }

    pub fn bias(&self) -> i64 {
        self.abi.bias() as i64
    }

    pub fn here(&self) -> Addr {
        self.origin.plus(4 * self.words.len() as u64)
    }

    /// From the first instruction to the last.
    pub fn extent(&self) -> Range<Addr> {
        self.origin..self.here()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.label())
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = Some(self.here());
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// The bytes of the code of this name, unless an operand did not fit.
    pub fn finish(mut self, name: &str) -> Result<Vec<u8>> {
        let failure = |cause| Failure::Assembly(name.to_owned(), cause);
        for (index, mut parts, label) in std::mem::take(&mut self.branches) {
            let target =
                self.labels[label.0].ok_or_else(|| failure(AssemblyError::UnboundLabel))?;
            let distance = target.since(self.origin) - 4 * index as i64;
            parts.operands.push(Operand::Displacement(distance));
            self.words[index] = self.encode(&parts);
        }
        match self.error {
            Some(error) => Err(failure(AssemblyError::Operand(error)).into()),
            None => Ok(self.words.iter().flat_map(|word| word.to_be_bytes()).collect()),
        }
    }

    fn encode(&mut self, parts: &Parts) -> u32 {
        let encoded = parts.encode(if self.is_64_bit() { Arch::V9 } else { Arch::V8 });
        encoded.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            0
        })
    }

    pub fn emit(&mut self, op: Op, operands: &[Operand]) {
        let word = self.encode(&parts(op, operands));
        self.words.push(word);
    }

    pub fn op(&mut self, op: Op, first: Reg, second: impl RegisterOrConstant, to: Reg) {
        self.emit(op, &[Operand::Register(first), second.source().into(), Operand::Register(to)]);
    }

    pub fn add(&mut self, first: Reg, second: impl RegisterOrConstant, to: Reg) {
        self.op(Op::Add, first, second, to);
    }

    pub fn sub(&mut self, first: Reg, second: impl RegisterOrConstant, to: Reg) {
        self.op(Op::Sub, first, second, to);
    }

    /// Shifts a whole word.
    pub fn shift_left(&mut self, from: Reg, count: impl RegisterOrConstant, to: Reg) {
        self.op(if self.is_64_bit() { Op::Sllx } else { Op::Sll }, from, count, to);
    }

    pub fn shift_right(&mut self, from: Reg, count: i64, to: Reg) {
        self.op(if self.is_64_bit() { Op::Srlx } else { Op::Srl }, from, count, to);
    }

    /// Always one instruction, so it can fill a delay slot.
    pub fn mov(&mut self, from: impl RegisterOrConstant, to: Reg) {
        self.op(Op::Or, G0, from, to);
    }

    pub fn move_if_apart(&mut self, from: Reg, to: Reg) {
        if from != to {
            self.mov(from, to);
        }
    }

    pub fn cmp(&mut self, first: Reg, second: impl RegisterOrConstant) {
        self.op(Op::Subcc, first, second, G0);
    }

    pub fn nop(&mut self) {
        self.sethi(0, G0);
    }

    fn sethi(&mut self, value: u32, to: Reg) {
        self.emit(Op::Sethi, &[Operand::Immediate((value >> 10).into()), Operand::Register(to)]);
    }

    /// Sets the low 32 bits. The rest is zero unless `value` is a small negative number.
    pub fn set(&mut self, value: i64, to: Reg) {
        if Assembler::fits(value) {
            return self.mov(value, to);
        }
        self.sethi(value as u32, to);
        if value & 0x3ff != 0 {
            self.op(Op::Or, to, value & 0x3ff, to);
        }
    }

    /// Sets all 64 bits of a register other than `%g1`.
    pub fn set_long(&mut self, value: i64, to: Reg) {
        if Assembler::fits(value) || u32::try_from(value).is_ok() {
            return self.set(value, to);
        }
        self.set(value >> 32, to);
        self.op(Op::Sllx, to, 32, to);
        self.set(value & 0xffff_ffff, G1);
        self.op(Op::Or, to, G1, to);
    }

    /// An address of metadata or code.
    pub fn set_address(&mut self, address: Addr, to: Reg) {
        self.set(address.0 as i64, to);
    }

    /// Puts most of such an address in `base`, and gives the offset that makes up the rest.
    pub fn set_base(&mut self, address: Addr, base: Reg) -> i64 {
        self.sethi(address.0 as u32, base);
        address.0 as i64 & 0x3ff
    }

    pub fn load(&mut self, op: Op, base: Reg, offset: impl RegisterOrConstant, to: Reg) {
        self.emit(op, &[Operand::Memory(base, offset.source(), None), Operand::Register(to)]);
    }

    pub fn store(&mut self, op: Op, from: Reg, base: Reg, offset: impl RegisterOrConstant) {
        self.emit(op, &[Operand::Register(from), Operand::Memory(base, offset.source(), None)]);
    }

    /// 32 bits, zero-extended.
    pub fn load_int(&mut self, base: Reg, offset: impl RegisterOrConstant, to: Reg) {
        self.load(Op::Ld, base, offset, to);
    }

    /// 32 bits, extended to a whole word by their sign.
    pub fn load_signed(&mut self, base: Reg, offset: impl RegisterOrConstant, to: Reg) {
        self.load(if self.is_64_bit() { Op::Ldsw } else { Op::Ld }, base, offset, to);
    }

    pub fn store_int(&mut self, from: Reg, base: Reg, offset: impl RegisterOrConstant) {
        self.store(Op::St, from, base, offset);
    }

    pub fn load_word(&mut self, base: Reg, offset: impl RegisterOrConstant, to: Reg) {
        self.load(if self.is_64_bit() { Op::Ldx } else { Op::Ld }, base, offset, to);
    }

    pub fn store_word(&mut self, from: Reg, base: Reg, offset: impl RegisterOrConstant) {
        self.store(if self.is_64_bit() { Op::Stx } else { Op::St }, from, base, offset);
    }

    fn branch_word(&mut self, condition: Condition, width: Width, annul: bool, to: Label) {
        let parts = match width {
            Width::Word if self.is_64_bit() => {
                parts(Op::Bpcc, &[Operand::Codes(ConditionCodes::Xcc)])
            }
            Width::Int | Width::Word => parts(Op::Bicc, &[]),
            Width::Float => parts(Op::Fbfcc, &[]),
        };
        let parts = Parts { condition: condition.0, annul, ..parts };
        self.branches.push((self.words.len(), parts, to));
        self.words.push(0);
    }

    /// The next instruction is its delay slot, which executes only if it is taken.
    pub fn branch_and(&mut self, condition: Condition, width: Width, to: Label) {
        self.branch_word(condition, width, true, to);
    }

    pub fn branch(&mut self, condition: Condition, width: Width, to: Label) {
        self.branch_and(condition, width, to);
        self.nop();
    }

    /// Compares, then branches.
    pub fn branch_if(
        &mut self,
        (first, condition, second): (Reg, Condition, impl RegisterOrConstant),
        width: Width,
        to: Label,
    ) {
        self.cmp(first, second);
        self.branch(condition, width, to);
    }

    pub fn goto(&mut self, to: Label) {
        self.branch_word(Condition::ALWAYS, Width::Int, true, to);
    }

    pub fn call_stub(&mut self, to: Addr) {
        self.call(to);
        self.nop();
    }

    // Each of these leaves its delay slot to the caller.

    pub fn call(&mut self, to: Addr) {
        self.emit(Op::Call, &[Operand::Displacement(to.since(self.here()))]);
    }

    pub fn call_register(&mut self, to: Reg) {
        self.jump_and_link(to, 0, Reg::O7);
    }

    pub fn jump(&mut self, to: Reg) {
        self.jump_and_link(to, 0, G0);
    }

    /// Uses `%g3`.
    pub fn jump_to(&mut self, to: Addr) {
        let offset = self.set_base(to, G3);
        self.jump_and_link(G3, offset, G0);
    }

    fn jump_and_link(&mut self, base: Reg, offset: i64, link: Reg) {
        self.emit(Op::Jmpl, &[Operand::Address(base, offset.source()), Operand::Register(link)]);
    }

    /// `ret`, with a `restore` in its delay slot.
    pub fn ret(&mut self) {
        self.jump_and_link(Reg::I7, 8, G0);
        self.restore();
    }

    /// The same, giving the caller the sp in `from`.
    pub fn ret_with_sp(&mut self, from: Reg) {
        self.jump_and_link(Reg::I7, 8, G0);
        self.restore_sp(from);
    }

    pub fn save(&mut self, size: i64) {
        self.op(Op::Save, SP, -size, SP);
    }

    pub fn restore(&mut self) {
        self.op(Op::Restore, G0, G0, G0);
    }

    /// A `restore` that gives the caller the sp in `from`.
    pub fn restore_sp(&mut self, from: Reg) {
        self.op(Op::Restore, from, G0, SP);
    }

    pub fn trap(&mut self, number: u8) {
        let number = Operand::Address(G0, Source::Immediate(number.into()));
        let parts = match self.abi {
            Abi::Bits32 => parts(Op::Ticc, &[number]),
            Abi::Bits64 => parts(Op::Tcc, &[Operand::Codes(ConditionCodes::Icc), number]),
        };
        let word = self.encode(&Parts { condition: Condition::ALWAYS.0, ..parts });
        self.words.push(word);
    }

    /// The size of a frame whose last cell ends `end` bytes above its sp.
    pub fn frame_size(&self, end: i64) -> i64 {
        (end as u64).next_multiple_of(self.abi.stack_alignment()) as i64
    }
}

fn parts(op: Op, operands: &[Operand]) -> Parts {
    Parts { op, condition: 0, annul: false, unlikely: false, operands: operands.to_vec() }
}
