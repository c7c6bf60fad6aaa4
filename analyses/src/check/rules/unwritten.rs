//! `unwritten-slot`: hand-written coursework uses no stack slot before it has written it.
//!
//! The unwritten bits of a load are followed through copies, masks and shifts, and it is blamed
//! only when something depends on them. So a struct may be copied with its padding, a bit-field
//! may be set in a fresh word, and a value may be thrown away.

use std::ops::Range;

use sparcwalk_isa::{Addr, Op, Reg, RegisterGroup};

use super::{
    CheckRule, Watch,
    finding::{Culprit, Findings},
    step::{Executed, Executing, View},
};

/// Only this much at the top of a new frame is watched, or one `save` could take very long.
const WATCHED_BYTES: u64 = 64 << 10;
/// With this many registers to follow, the oldest is forgotten.
const VALUES_KEPT: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Unwritten {
    /// For each byte from the top of the stack down.
    bytes: Vec<Byte>,
    /// The registers that have unwritten bits.
    values: Vec<(Register, Value)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Byte {
    /// It is as a new frame found it.
    Fresh,
    /// It has been stored, from a value in which these bits were unwritten.
    Stored(u8),
}

/// A register, by the level of its window. An in goes by its name as the caller's out.
#[derive(Clone, Copy, PartialEq)]
struct Register(isize, Reg);

impl Register {
    fn new(reg: Reg, level: isize) -> Register {
        match reg.group() {
            RegisterGroup::In => Register(level - 1, Reg::out(reg.index())),
            RegisterGroup::Global => Register(isize::MIN, reg),
            _ => Register(level, reg),
        }
    }
}

#[derive(Clone)]
struct Value {
    unwritten: u64,
    load: Culprit,
    /// Of the load, from `%fp`.
    offset: i64,
    /// Whether the load found some bits written.
    is_partial: bool,
}

impl Value {
    fn report(self, view: &View<'_>, findings: &mut Findings) {
        let what = match self.is_partial {
            true => "and the program uses bits of it that have not been set",
            false => "where no value has been stored",
        };
        let message = format!(
            "This loads from [%fp{:+}], {what} since its frame was made. It gets whatever an \
             earlier call left there. Store a value first, or check the offset.",
            self.offset
        );
        findings.blame(CheckRule::UnwrittenSlot, self.load, view, message);
    }
}

/// Where the bytes of `range` are in `bytes`, if they are in the stack.
fn indexes(range: Range<Addr>, view: &View<'_>) -> Option<Range<usize>> {
    let stack = &view.thread.stack.range;
    (stack.start <= range.start && range.start <= range.end && range.end <= stack.end)
        .then(|| stack.end.since(range.end) as usize..stack.end.since(range.start) as usize)
}

fn registers_in(set: u32) -> impl Iterator<Item = Reg> {
    Reg::all().filter(move |reg| set >> reg.number() & 1 != 0)
}

/// The unwritten bits of the result of an operation that works bit by bit, from the values and the
/// unwritten bits of its operands.
fn unwritten_result(op: Op, [a, b]: [u64; 2], [in_a, in_b]: [u64; 2]) -> Option<u64> {
    let of_and = |a: u64, b: u64| in_a & in_b | in_a & b | in_b & a;
    Some(match op {
        Op::And | Op::Andcc => of_and(a, b),
        Op::Andn | Op::Andncc => of_and(a, !b),
        Op::Or | Op::Orcc => of_and(!a, !b),
        Op::Orn | Op::Orncc => of_and(!a, b),
        _ if in_b != 0 => return None,
        Op::Sll => in_a << (b & 31),
        Op::Srl => u64::from(in_a as u32 >> (b & 31)),
        Op::Sra => i64::from(in_a as i32 >> (b & 31)) as u64,
        Op::Sllx => in_a << (b & 63),
        Op::Srlx => in_a >> (b & 63),
        Op::Srax => (in_a as i64 >> (b & 63)) as u64,
        _ => return None,
    })
}

impl Unwritten {
    fn mark(&mut self, range: Range<Addr>, byte: Byte, view: &View<'_>) {
        if let Some(indexes) = indexes(range, view) {
            if byte != Byte::Stored(0) {
                self.bytes.resize(self.bytes.len().max(indexes.end), Byte::Stored(0));
            }
            let known = self.bytes.len();
            self.bytes[indexes.start.min(known)..indexes.end.min(known)].fill(byte);
        }
    }

    fn value(&self, reg: Reg, level: isize) -> Option<&Value> {
        let register = Register::new(reg, level);
        self.values.iter().find(|(it, _)| *it == register).map(|(_, value)| value)
    }

    fn set(&mut self, reg: Reg, level: isize, value: Option<Value>) {
        let register = Register::new(reg, level);
        self.values.retain(|(it, _)| *it != register);
        if let Some(value) = value.filter(|value| value.unwritten != 0 && reg != Reg::G0) {
            if self.values.len() == VALUES_KEPT {
                self.values.remove(0);
            }
            self.values.push((register, value));
        }
    }

    /// Something depends on `reg`. The load behind it is blamed, once.
    fn depend_on(&mut self, reg: Reg, level: isize, view: &View<'_>, findings: &mut Findings) {
        if let Some(value) = self.value(reg, level).cloned() {
            self.values.retain(|(_, it)| it.load.mark.step != value.load.mark.step);
            value.report(view, findings);
        }
    }

    /// Judges the operands of `step`, and gives its result if that has unwritten bits.
    fn compute(
        &mut self,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) -> Option<Value> {
        let (insn, operands) = (step.insn, step.operand_registers());
        let source = registers_in(operands).find_map(|reg| self.value(reg, step.level))?.clone();
        let bits = |reg| self.value(reg, step.level).map_or(0, |value| value.unwritten);
        let unwritten = [bits(insn.rs1()), if insn.has_immediate() { 0 } else { bits(insn.rs2()) }];
        let values = [view.cpu.get(insn.rs1()), view.cpu.value_of(insn.source())];
        let sets_codes = matches!(insn.op(), Op::Andcc | Op::Andncc | Op::Orcc | Op::Orncc);
        let result =
            unwritten_result(insn.op(), values, unwritten).map(|it| view.abi.address(it).0);
        if let Some(unwritten) = result.filter(|it| *it == 0 || !sets_codes) {
            return Some(Value { unwritten, ..source });
        }
        registers_in(operands).for_each(|reg| self.depend_on(reg, step.level, view, findings));
        None
    }

    fn store(&mut self, range: Range<Addr>, step: &Executing, view: &View<'_>) {
        self.mark(range.clone(), Byte::Stored(0), view);
        let registers = if self.values.is_empty() { 0 } else { step.stored_registers() };
        let each = range.end.since(range.start) as u64 / u64::from(registers.count_ones().max(1));
        for (index, reg) in (0..).zip(registers_in(registers)) {
            let Some(unwritten) = self.value(reg, step.level).map(|it| it.unwritten) else {
                continue;
            };
            let bytes = &unwritten.to_be_bytes()[8 - each.min(8) as usize..];
            let is_copy = bytes.iter().all(|bits| *bits == 0xff);
            for (offset, bits) in (index * each..).zip(bytes) {
                let (at, byte) = (range.start.plus(offset), Byte::Stored(*bits));
                self.mark(at..at.plus(1), if is_copy { Byte::Fresh } else { byte }, view);
            }
        }
    }

    /// What a load of `range` gets, if it has unwritten bits. Fresh bytes beside written ones do
    /// not count, since a word may be loaded for the sake of one byte.
    fn loaded(&self, range: Range<Addr>, step: &Executing, view: &View<'_>) -> Option<Value> {
        let bytes = self.bytes.get(indexes(range.clone(), view)?)?;
        let is_partial = bytes.iter().any(|byte| *byte != Byte::Fresh);
        let unwritten = bytes.iter().rev().fold(0, |bits: u64, byte| {
            bits << 8
                | match byte {
                    Byte::Stored(bits) => u64::from(*bits),
                    Byte::Fresh => 0xff * u64::from(!is_partial),
                }
        });
        let bias = view.abi.bias() as i64;
        (unwritten != 0 && range.start >= step.sp && view.is_hand_written(step.mark.pc)).then(
            || {
                let (load, offset) =
                    (Culprit::new(step.mark, view), range.start.since(view.fp()) + bias);
                Value { unwritten, load, offset, is_partial }
            },
        )
    }

    fn load(
        &mut self,
        range: Range<Addr>,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let count = step.written_here().count() as u64;
        if count == 0 {
            // Floating-point registers are not followed.
            let value = self.loaded(range, step, view).filter(|value| !value.is_partial);
            return value.into_iter().for_each(|value| value.report(view, findings));
        }
        let each = range.end.since(range.start) as u64 / count;
        for (index, reg) in (0..).zip(step.written_here()) {
            let start = range.start.plus(index * each);
            self.set(reg, step.level, self.loaded(start..start.plus(each), step, view));
        }
    }
}

impl Watch for Unwritten {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let Some(course) = view.course else { return };
        let result = if self.values.is_empty() { None } else { self.compute(step, view, findings) };
        if step.is_trap() && !course.is_routine(step.mark.pc) {
            // Every system call takes its first argument, and few take more than three.
            (0..3).for_each(|index| self.depend_on(Reg::out(index), step.level, view, findings));
        }
        match step.memory {
            Some(used) if !used.stores => return self.load(used.range(), step, view, findings),
            Some(used) => self.store(used.range(), step, view),
            None => {}
        }
        step.written_here().for_each(|reg| self.set(reg, step.level, result.clone()));
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let Some(course) = view.course else { return };
        let (step, sp, level) = (executed.step, view.cpu.sp(), view.truth.level());
        if step.changes_window() {
            self.values.retain(|(Register(owner, _), _)| *owner <= level.min(step.level));
            step.written.into_iter().for_each(|reg| self.set(reg, level, None));
        } else if step.is_trap() && course.is_routine(step.mark.pc) {
            for index in 0..6 {
                if u32::from(index) < course.effects.arguments {
                    self.depend_on(Reg::out(index), level, view, findings);
                }
                self.set(Reg::out(index), level, None);
            }
        }
        if sp < step.sp {
            // Loads from a save area have a rule of their own.
            let save_area = view.abi.save_area_size();
            let old = if step.changes_window() { step.sp } else { step.sp.plus(save_area) };
            self.mark(sp.max(Addr(old.0.saturating_sub(WATCHED_BYTES)))..old, Byte::Fresh, view);
            self.mark(sp..sp.plus(save_area), Byte::Stored(0), view);
        } else {
            executed.stored.iter().for_each(|it| self.mark(it.clone(), Byte::Stored(0), view));
        }
    }
}
