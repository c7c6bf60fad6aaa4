//! What only hand-written coursework is held to. Compiled code computes with padding, and knows
//! which registers its own functions keep.
//!
//! `unwritten-slot`: it uses no stack slot before it has written it.
//!
//! `destroyed-register`: it keeps nothing in `%o1`-`%o5` or `%g1` over a call. The library may
//! destroy any of them. The program's own function destroys one by writing it without having read
//! it, when its caller had just put a value there: else it may be a result.

use sparcwalk_course::Course;
use sparcwalk_isa::{Addr, Op, Reg, RegisterGroup};

use super::{
    Unset,
    origin::Cause,
    state::{FIRST_FLOAT, Mask, Value, bit, numbers},
};
use crate::check::rules::{
    CheckRule,
    finding::{Findings, Mark},
    step::{Executing, View},
};

const G1: Reg = Reg::global(1);
const SCRATCH: Mask = 0x1f << 9 | bit(G1);

/// The call that has left a register unfit to read.
#[derive(Clone, Copy)]
pub struct Destroyer {
    function: Addr,
    /// The depth of the frame that called it.
    depth: usize,
    is_library: bool,
}

/// Whether it is one of a row of stores that keep the ins up to `%i5`, given or not, as a function
/// with a variable number of arguments does.
pub fn stores_every_argument(step: &Executing, view: &View<'_>) -> bool {
    let (op, first) = (step.insn.op(), step.insn.rd());
    let stores = |index: u8| {
        let at =
            step.mark.pc.0.wrapping_add_signed(4 * (i64::from(index) - i64::from(first.index())));
        view.instruction(Addr(at))
            .is_some_and(|it| it.op() == op && it.rd() == Reg::new(24 + index))
    };
    matches!(op, Op::St | Op::Stx)
        && first.group() == RegisterGroup::In
        && (first.index().min(4)..=5).all(stores)
}

pub fn unwritten_slot(offset: i64, is_partial: bool) -> String {
    let what = match is_partial {
        true => "and the program uses bits of it that have not been set",
        false => "where no value has been stored",
    };
    format!(
        "This loads from [%fp{offset:+}], {what} since its frame was made. It gets whatever an \
         earlier call left there. Store a value first, or check the offset."
    )
}

impl Destroyer {
    fn explain(self, reg: Reg, mark: Mark, is_passed: bool, view: &View<'_>) -> String {
        let reader = if is_passed { "This call passes" } else { "This reads" };
        let function = view.function(self.function);
        if let Some(call) = mark.caller.filter(|_| reg != G1 && self.depth < mark.depth) {
            let out = Reg::out(reg.index());
            return format!(
                "{reader} {reg}, argument {} of {}, but the caller left {out} unset: it holds what \
                 an earlier call of {function} left there. Set {out} before the call at {}.",
                reg.index() + 1,
                view.function(mark.pc),
                view.place(call)
            );
        }
        let verb = if self.is_library { "may have destroyed" } else { "destroyed" };
        format!(
            "{reader} {reg}, which an earlier call of {function} {verb}. A call keeps only the \
             locals and the ins: set {reg} again, or hold the value in one of %l0 to %l7."
        )
    }
}

impl Unset {
    fn destroyer(&self, number: usize) -> Option<Destroyer> {
        match self.origins[self.thread.registers.get(number).origin?].cause {
            Cause::Destroyed(destroyer) => Some(destroyer),
            _ => None,
        }
    }

    fn destroy(&mut self, mask: Mask, destroyer: Destroyer, view: &View<'_>) {
        let mark = Mark { pc: destroyer.function, step: 0, depth: destroyer.depth, caller: None };
        let origin = Some(self.origins.add(Cause::Destroyed(destroyer), mark, view));
        numbers(mask).for_each(|it| self.thread.registers.put(it, Value { bits: !0, origin }));
    }

    /// A function of the program's own has returned, and had replaced the values in `mask`.
    pub(super) fn note_overwritten(&mut self, mask: Mask, function: Addr, view: &View<'_>) {
        let depth = view.truth.depth();
        for number in numbers(self.thread.registers.described & SCRATCH) {
            if self.destroyer(number).is_some_and(|it| !it.is_library && it.depth > depth) {
                self.thread.registers.mark_set(1 << number);
            }
        }
        let is_exposed = |it: &usize| self.destroyer(*it).is_some_and(|it| it.is_library);
        let mask =
            numbers(mask & SCRATCH).filter(|it| !is_exposed(it)).fold(0, |all, it| all | 1 << it);
        if mask != 0 {
            self.destroy(mask, Destroyer { function, depth, is_library: false }, view);
        }
    }

    /// Blames `mark` for each destroyed register among `reads`. Gives those that are destroyed.
    pub(super) fn read_destroyed(
        &mut self,
        reads: Mask,
        mark: Mark,
        is_passed: bool,
        view: &View<'_>,
        findings: &mut Findings,
    ) -> Mask {
        let mut found = 0;
        for number in numbers(reads & self.thread.registers.described) {
            let Some(destroyer) = self.destroyer(number) else { continue };
            found |= 1 << number;
            if destroyer.is_library || destroyer.depth == mark.depth {
                self.thread.registers.mark_set(1 << number);
                self.thread.registers.history.own &= !(1 << number);
                if view.is_hand_written(mark.pc) {
                    findings.report(CheckRule::DestroyedRegister, mark, view, || {
                        destroyer.explain(Reg::new(number as u8), mark, is_passed, view)
                    });
                }
            }
        }
        found
    }

    pub(super) fn is_destroyed(&self, number: usize) -> bool {
        self.destroyer(number).is_some()
    }

    /// A routine of the built-in library has run.
    pub(super) fn follow_routine(
        &mut self,
        course: &Course,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let call = self.thread.last_call.unwrap_or(step.mark);
        let arguments = ((1 << course.effects.arguments.min(6)) - 1) << 8;
        let others = arguments & !self.read_destroyed(arguments, call, true, view, findings);
        // Coursework often leaves its exit status to chance.
        let is_exit = || view.function(step.mark.pc).ends_with("exit");
        for number in numbers(others & self.thread.registers.described) {
            let value = self.thread.registers.get(number);
            if self.is_slot(value) || !is_exit() {
                self.depend_on(value, view, findings);
            }
        }
        let second = if course.effects.has_second_result { bit(Reg::out(1)) } else { 0 };
        let results = bit(Reg::out(0)) | second | 0xf << FIRST_FLOAT;
        self.thread.registers.follow(SCRATCH, results);
        let destroyer = Destroyer { function: step.mark.pc, depth: call.depth, is_library: true };
        self.destroy(SCRATCH & !second, destroyer, view);
    }
}
