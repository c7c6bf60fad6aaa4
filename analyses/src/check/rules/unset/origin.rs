//! Where unset bits were first read. That instruction is blamed if something comes to depend on them.

use std::ops::Index;

use rustc_hash::FxHashMap;
use sparcwalk_isa::{
    Abi, Addr, Instruction, Passing, REGISTER_WORDS, Reg, RegisterGroup, TypeClass,
};
use sparcwalk_simulator::Access;

use super::{
    Unset,
    calls::{Crossing, value_at},
    contract::Place,
    coursework::{Destroyer, unwritten_slot},
    explain::explain,
    state::{FIRST_FLOAT, Value},
};
use crate::check::rules::{
    CheckRule,
    finding::{Culprit, Findings, Mark},
    step::{Executing, View},
};

/// A load further above the caller's sp than this many words is never taken for an argument's.
const ARRAY_WORDS: u64 = 256;

#[derive(Clone, Copy)]
pub enum Cause {
    /// Coursework loaded a slot at this offset from `%fp`.
    Slot {
        offset: i64,
        is_partial: bool,
    },
    Destroyed(Destroyer),
    Passed(Lookup),
}

/// One side of a call has looked for an argument or a result.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub crossing: Crossing,
    pub place: Place,
    /// Whether it took the value there for an address, which that is not.
    pub is_dereference: bool,
    /// The first 64 words of the array that had been stored then.
    pub stored_words: u64,
    /// The registers that it had read then.
    pub taken: u64,
}

#[derive(Clone)]
pub struct Origin {
    pub cause: Cause,
    pub culprit: Culprit,
    is_blamed: bool,
}

/// One for each instruction and cause, which stands for the last time that it executed.
#[derive(Clone, Default)]
pub struct Origins {
    list: Vec<Origin>,
    by_key: FxHashMap<(Addr, u64, Option<Place>), u32>,
    /// The one that is blamed for each call, target and direction.
    by_call: FxHashMap<(Addr, Addr, bool), u32>,
}

impl Index<u32> for Origins {
    type Output = Origin;

    fn index(&self, index: u32) -> &Origin {
        &self.list[index as usize]
    }
}

impl Origins {
    pub fn add(&mut self, cause: Cause, mark: Mark, view: &View<'_>) -> u32 {
        let key = match cause {
            Cause::Slot { .. } => (mark.pc, 0, None),
            Cause::Destroyed(_) => (mark.pc, 1 + mark.depth as u64, None),
            Cause::Passed(lookup) => (mark.pc, lookup.crossing.site.0, Some(lookup.place)),
        };
        let index = *self.by_key.entry(key).or_insert(self.list.len() as u32);
        let Some(origin) = self.list.get_mut(index as usize) else {
            self.list.push(Origin { cause, culprit: Culprit::new(mark, view), is_blamed: false });
            return index;
        };
        if !matches!(cause, Cause::Destroyed(_)) {
            origin.culprit.renew(mark, view);
        }
        (origin.cause, origin.is_blamed) = (cause, false);
        index
    }
}

impl Unset {
    fn lookup(
        &mut self,
        crossing: Crossing,
        place: Place,
        step: &Executing,
        view: &View<'_>,
    ) -> u32 {
        let (abi, contract) = (view.abi, &self.contracts[crossing.contract as usize]);
        let named = contract.prototype.as_ref().map_or(0, |it| it.words);
        let words = if crossing.is_return { 0 } else { named.max(place.word(abi) + 1).min(64) };
        let is_stored = |word: &u64| {
            let cell = self.shadow.cell(crossing.sp.plus(abi.argument_offset(*word)), abi.word());
            u64::from(cell.fresh.count_ones()) < abi.word()
        };
        let stored_words =
            (REGISTER_WORDS..words).filter(is_stored).fold(0, |all, it| all | 1 << it);
        let taken = self.thread.registers.history.taken;
        let has_window = self.thread.frames.last().is_some_and(|it| step.level > it.level);
        let taken = if has_window { taken & !0xffff_ffff | taken >> 16 & 0xff00 } else { taken };
        let lookup = Lookup { crossing, place, is_dereference: false, stored_words, taken };
        self.origins.add(Cause::Passed(lookup), step.mark, view)
    }

    /// The unset bits of a register that `step` reads. A register that nobody set counts only if
    /// an argument or a result could be in it.
    pub(super) fn read(&mut self, number: usize, step: &Executing, view: &View<'_>) -> Value {
        let value = self.thread.registers.get(number);
        if value.bits == 0 || value.origin.is_some() {
            return value;
        }
        let frame = self.thread.frames.last().filter(|frame| frame.depth == step.mark.depth);
        let last = frame.map_or(self.thread.outermost_last, |frame| frame.last);
        let entry_in =
            |windows| frame.filter(|it| step.level - it.level == windows).map(|it| it.entry);
        let (is_float, reg) = (number >= FIRST_FLOAT, Reg::new(number as u8));
        let (crossing, place) = match last {
            _ if !is_float && reg.group() == RegisterGroup::In => (entry_in(1), number - 16),
            Some(last)
                if self.contracts[last.contract as usize].likely_results() >> number & 1 != 0 =>
            {
                (Some(last), number)
            }
            Some(_) => (None, number),
            None if is_float => (frame.map(|it| it.entry), number),
            None => (entry_in(0), number),
        };
        let Some(crossing) = crossing else { return Value::default() };
        let width = if is_float || view.abi == Abi::Bits32 { 0xffff_ffff } else { !0 };
        let origin = Some(self.lookup(crossing, Place::Register(place), step, view));
        let value = Value { bits: value.bits & width, origin };
        self.thread.registers.put(number, value);
        value
    }

    /// The call in whose argument array `insn` loads from `address`, and the offset in the frame.
    pub(super) fn array_at(
        &self,
        address: Addr,
        insn: Instruction,
        depth: usize,
        abi: Abi,
    ) -> Option<(Crossing, u64)> {
        let frame = self.thread.frames.last().filter(|frame| frame.depth == depth)?;
        let entry = frame.entry;
        let offset = address.0.checked_sub(entry.sp.0)?;
        // Only `va_arg` reaches the array through a pointer.
        let is_direct = matches!(insn.rs1(), Reg::FP | Reg::SP) && insn.has_immediate();
        let prototype = self.contracts[entry.contract as usize].prototype.as_ref();
        let is_variadic = prototype.map_or(offset < abi.fixed_area_size(), |it| it.is_variadic);
        let array = abi.save_area_size()..abi.argument_offset(ARRAY_WORDS);
        (array.contains(&offset) && (is_direct || is_variadic)).then_some((entry, offset))
    }

    /// Whether a load is from past the last argument, in a call between two compilers.
    pub(super) fn is_past_arguments(
        &self,
        address: Addr,
        step: &Executing,
        view: &View<'_>,
    ) -> bool {
        self.array_at(address, step.insn, step.mark.depth, view.abi).is_some_and(
            |(entry, offset)| {
                let contract = &self.contracts[entry.contract as usize];
                let words =
                    contract.prototype.as_ref().map_or(0, |it| it.words).max(REGISTER_WORDS);
                entry.is_whole
                    && contract.open_from().is_none()
                    && offset >= view.abi.argument_offset(words)
            },
        )
    }

    /// The unset bits that `step` loads from up to 8 bytes.
    pub(super) fn load(
        &mut self,
        address: Addr,
        size: u64,
        step: &Executing,
        view: &View<'_>,
    ) -> Value {
        let all = !0 >> (64 - 8 * size);
        let (mut fresh, copy) = self.shadow.load(address, size);
        if self.is_past_arguments(address, step, view) {
            fresh = all;
        }
        let cause = copy.origin.filter(|_| copy.bits != 0).map(|it| &self.origins[it]);
        if view.is_hand_written(step.mark.pc) && address >= step.sp {
            // Fresh bytes beside written ones do not count: a word may be loaded for one byte.
            let is_slot = cause.is_some_and(|it| matches!(it.cause, Cause::Slot { .. }));
            if fresh == all || is_slot {
                let offset = address.since(view.fp()) + view.abi.bias() as i64;
                let is_partial = fresh != all;
                let origin = self.origins.add(Cause::Slot { offset, is_partial }, step.mark, view);
                return Value {
                    bits: if is_partial { copy.bits } else { all },
                    origin: Some(origin),
                };
            }
        }
        if let Some(origin) = cause {
            // A string routine reads whole words, past the end of a string too.
            let is_aside =
                copy.bits != all && origin.culprit.mark.depth < step.mark.depth && size >= 4;
            let is_followed = matches!(origin.cause, Cause::Passed(_)) && !is_aside;
            return if is_followed { copy } else { Value::default() };
        }
        match self.array_at(address, step.insn, step.mark.depth, view.abi).filter(|_| fresh != 0) {
            Some((entry, offset))
                if fresh == all || self.contracts[entry.contract as usize].is_mixed =>
            {
                Value {
                    bits: fresh,
                    origin: Some(self.lookup(entry, Place::Stack(offset), step, view)),
                }
            }
            _ => Value::default(),
        }
    }

    /// The address of a load may be an argument that came by value: a complex integer, or a
    /// variable argument if the load is about to fault.
    pub(super) fn judge_address(
        &mut self,
        address: Addr,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let Some(frame) = self.thread.frames.last() else { return };
        let (entry, abi) = (frame.entry, view.abi);
        let contract = &self.contracts[entry.contract as usize];
        let Some(prototype) = &contract.prototype else { return };
        let base = abi.address(view.cpu.get(step.insn.rs1()));
        let is_number = |owner| {
            contract.passed(owner).is_some_and(|it| {
                it.layout.class == TypeClass::ComplexInteger
                    && matches!(it.passing, Passing::Parts(_))
            })
        };
        let named =
            contract.arguments.shares.iter().filter(|it| is_number(it.owner)).map(|it| it.place);
        let faults = prototype.is_variadic && view.memory.check(Access::Load, address, 1).is_err();
        let unnamed = prototype.words..prototype.words + if faults { 32 } else { 0 };
        let holds_base = |place: &Place| match place.word(abi) {
            _ if matches!(place, Place::Register(FIRST_FLOAT..)) => false,
            word @ ..REGISTER_WORDS => self.thread.mixed_arguments[word as usize] == base,
            _ => value_at(*place, entry.sp, view) == Some(base),
        };
        // A null pointer is a mistake of the program's, not of its compilers.
        let place = named.chain(unnamed.map(|it| Place::of_word(it, abi))).find(holds_base);
        if let Some(place) = place.filter(|_| base != Addr(0)) {
            let origin = self.lookup(entry, place, step, view);
            if let Cause::Passed(lookup) = &mut self.origins.list[origin as usize].cause {
                lookup.is_dereference = true;
            }
            self.depend_on(Value { bits: !0, origin: Some(origin) }, view, findings);
        }
    }

    /// Something depends on `value`. The instruction that first read it is blamed, once.
    pub(super) fn depend_on(&mut self, value: Value, view: &View<'_>, findings: &mut Findings) {
        let Some(index) = value.origin.filter(|_| value.bits != 0) else { return };
        if std::mem::replace(&mut self.origins.list[index as usize].is_blamed, true) {
            return;
        }
        let Origin { cause, culprit, .. } = self.origins[index].clone();
        match cause {
            Cause::Slot { offset, is_partial } => findings.blame(
                CheckRule::UnwrittenSlot,
                culprit,
                view,
                unwritten_slot(offset, is_partial),
            ),
            Cause::Passed(lookup) => {
                let Crossing { site, callee, is_return, contract, .. } = lookup.crossing;
                if *self.origins.by_call.entry((site, callee, is_return)).or_insert(index) == index
                {
                    let rule = if is_return {
                        CheckRule::ResultMismatch
                    } else {
                        CheckRule::ArgumentMismatch
                    };
                    let message = explain(&lookup, &self.contracts[contract as usize], view);
                    findings.blame(rule, culprit, view, message);
                }
            }
            Cause::Destroyed(_) => {}
        }
    }
}
