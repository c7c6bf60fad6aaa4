//! Follows unset bits through an instruction that reads some.

use sparcwalk_isa::{Abi, ConditionCodes, Field, Op, Reg};
use sparcwalk_simulator::MemoryUse;

use super::{
    Unset,
    coursework::stores_every_argument,
    operands::{
        Operands, is_conditional_move, is_float_move, sets_integer_codes, through_arithmetic,
        through_mask_or_shift,
    },
    origin::Cause,
    state::{FLOATS, Mask, Value, bit, numbers},
};
use crate::check::rules::{
    finding::Findings,
    step::{Executing, View},
};

/// How far after a comparison the instruction that tests its codes is sought.
const TEST_REACH: u64 = 8;
/// How many instructions a row of stores that keeps the registers may have.
const CONTEXT_REACH: i64 = 32;
/// The numbers of `exit` and `exit_group`, in `%g1`.
const EXITS: [u64; 2] = [1, 188];

/// Whether the codes that `step` sets are next tested as 64 bits.
fn is_tested_wide(step: &Executing, view: &View<'_>) -> bool {
    let next = (0..TEST_REACH).map_while(|count| view.instruction(view.cpu.npc.plus(4 * count)));
    let mut tests = next.take_while(|it| !sets_integer_codes(it.op()) && it.op() != Op::Bicc);
    let test = tests.find(|it| it.op().row().fields.first() == Some(&Field::Codes));
    step.jump.is_none() && test.is_some_and(|it| it.codes() == ConditionCodes::Xcc)
}

/// Whether a store is one of a row that also keeps the sp, as in `getcontext`. A collector may scan
/// all that such a row has kept.
fn saves_context(step: &Executing, view: &View<'_>) -> bool {
    let base = step.insn.rs1();
    let keeps_sp = |distance: i64| {
        view.instruction(step.mark.pc.offset(4 * distance)).is_some_and(|it| {
            matches!(it.op(), Op::St | Op::Stx | Op::Std)
                && it.rs1() == base
                && matches!(it.rd(), Reg::SP | Reg::FP)
        })
    };
    !matches!(base, Reg::SP | Reg::FP) && (-CONTEXT_REACH..=CONTEXT_REACH).any(keeps_sp)
}

impl Unset {
    /// The unset bits of an operand. Those of a row of floats are laid over one another.
    fn operand(&mut self, mask: Mask, step: &Executing, view: &View<'_>) -> Value {
        numbers(mask & self.thread.registers.unset).fold(Value::default(), |all, number| {
            let value = self.read(number, step, view);
            Value { bits: all.bits | value.bits, origin: all.origin.or(value.origin) }
        })
    }

    pub(super) fn is_slot(&self, value: Value) -> bool {
        value.origin.is_some_and(|it| matches!(self.origins[it].cause, Cause::Slot { .. }))
    }

    pub(super) fn follow_closely(
        &mut self,
        all: Operands,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let (op, reads) = (step.insn.op(), all.first | all.second | all.stored);
        let mut it = all;
        if view.course.is_some() {
            if matches!(op, Op::Call | Op::Jmpl) && !step.insn.is_return() {
                self.thread.last_call = Some(step.mark);
            }
            let judged = if stores_every_argument(step, view) { reads & !it.stored } else { reads };
            self.read_destroyed(judged, step.mark, false, view, findings);
            for number in numbers(reads).filter(|number| self.is_destroyed(*number)) {
                for mask in [&mut it.first, &mut it.second] {
                    *mask &= !(1 << number);
                }
            }
        }
        let inputs = [it.first, it.second].map(|mask| self.operand(mask, step, view));
        let mut results = [Value::default(); 4];
        match step.memory {
            Some(used) => {
                inputs.into_iter().for_each(|value| self.depend_on(value, view, findings));
                results = self.transfer(used, it, step, view, findings);
            }
            None if step.is_trap() => self.pass_to_system(step, view, findings),
            None if inputs.iter().all(|value| value.bits == 0) => {}
            None if is_float_move(op) => {
                for (result, number) in results.iter_mut().zip(numbers(it.first | it.second)) {
                    *result = self.read(number, step, view);
                }
            }
            None => results = [self.compute(inputs, it, step, view, findings); 4],
        }
        let registers = &mut self.thread.registers;
        registers.follow(reads, it.written & !1);
        numbers(it.written).zip(results).for_each(|(number, value)| registers.put(number, value));
        if step.changes_window() {
            self.thread.crossing_window = results[0];
        } else if view.course.is_some() {
            // Once its writer has read it, `%o1` may come back as a second result.
            registers.history.own &= !(reads & bit(Reg::out(1)) & !it.written);
        }
    }

    /// Judges operands that have unset bits, and gives those of the result.
    fn compute(
        &mut self,
        [first, second]: [Value; 2],
        operands: Operands,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) -> Value {
        let (insn, op) = (step.insn, step.insn.op());
        let origin = if first.bits != 0 { first.origin } else { second.origin };
        let values = [view.cpu.get(insn.rs1()), view.cpu.value_of(insn.source())];
        let exact = through_mask_or_shift(op, values, [first.bits, second.bits]);
        let has_result = step.written.is_some() && op != Op::Jmpl || operands.written & FLOATS != 0;
        // Coursework is blamed at once for any other use of a slot.
        let is_slot = self.is_slot(first) || self.is_slot(second);
        if exact.is_none() && (is_slot || !has_result) {
            [first, second].into_iter().for_each(|value| self.depend_on(value, view, findings));
            return Value::default();
        }
        if is_conditional_move(op) {
            self.depend_on(first, view, findings);
            let old = self.thread.registers.get(operands.written.trailing_zeros() as usize % 64);
            return Value { bits: second.bits & old.bits, ..second };
        }
        let bits = match exact {
            _ if operands.written & FLOATS != 0 => return Value { bits: 0xffff_ffff, origin },
            Some(bits) => bits,
            None => through_arithmetic(insn, values, [first.bits, second.bits]),
        };
        let value = Value { bits: view.abi.address(bits).0, origin };
        let is_tested = value.bits as u32 != 0
            || view.abi == Abi::Bits64 && (is_slot || is_tested_wide(step, view));
        if sets_integer_codes(op) && is_tested {
            self.depend_on(value, view, findings);
        }
        value
    }

    /// Follows a load or store, and gives what it loads into each register.
    fn transfer(
        &mut self,
        used: MemoryUse,
        operands: Operands,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) -> [Value; 4] {
        let (mut loaded, mask) = ([Value::default(); 4], operands.stored | operands.written);
        let each = used.size / u64::from(mask.count_ones().max(1));
        if used.stores {
            self.shadow.fill(used.range(), false);
        }
        if used.size > 16 {
            // A block load fills 16 floats.
            let first = mask & mask.wrapping_neg();
            self.thread.registers.mark_set(first.wrapping_mul(0xffff) * u64::from(used.loads));
        }
        if used.loads == used.stores || !(1..=8).contains(&each) || used.size > 16 {
            return loaded;
        }
        for (index, number) in numbers(mask).enumerate() {
            let address = used.address.plus(index as u64 * each);
            if used.loads {
                loaded[index] = self.load(address, each, step, view);
            } else if !self.is_destroyed(number) {
                let unread = self.thread.registers.unset & !self.thread.registers.described;
                if unread >> number & 1 != 0 && saves_context(step, view) {
                    continue;
                }
                let value = self.read(number, step, view);
                let all = !0 >> (64 - 8 * each);
                // A whole copy of a fresh slot is fresh too, and its own load is blamed.
                match self.is_slot(value) && value.bits & all == all {
                    true => self.shadow.refresh(address, each, !0),
                    false => self.shadow.store_copy(address, each, value),
                }
            }
        }
        if used.loads && mask & FLOATS != 0 && loaded.iter().any(|it| self.is_slot(*it)) {
            // Coursework is blamed at once for a float, unless some of it was written.
            if self.shadow.cell(used.address, used.size).fresh.count_ones()
                == used.size.min(8) as u32
            {
                self.depend_on(loaded[0], view, findings);
            }
            return Default::default();
        }
        loaded
    }

    fn pass_to_system(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let is_exit = view.course.is_none()
            && EXITS.contains(&view.cpu.get(Reg::global(1)))
            && step.insn.branches_always();
        if view.course.is_some_and(|course| course.is_routine(step.mark.pc)) {
            return;
        }
        // Every system call takes its first argument, and few take more than three.
        for index in 0..3 {
            let value = self.thread.registers.get(Reg::out(index).number());
            if self.is_slot(value) || index == 0 && is_exit && value.bits & 0xff != 0 {
                self.depend_on(value, view, findings);
            }
        }
    }
}
