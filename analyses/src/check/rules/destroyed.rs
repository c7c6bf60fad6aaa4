//! `destroyed-register`: hand-written coursework keeps nothing in `%o1`-`%o5` or `%g1` over a call.
//!
//! The library may destroy any of them. The program's own function destroys one by writing it
//! without having read it, when its caller had just put a value there: else it may be a result.

use sparcwalk_isa::{Addr, Op, Reg, RegisterGroup};
use sparcwalk_simulator::Event;

use super::{
    CheckRule, Watch,
    finding::{Findings, Mark},
    step::{Executed, Executing, View},
};

const G1: Reg = Reg::global(1);

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Plain,
    /// The frame at this depth put a value in it.
    Set { depth: usize },
    /// The instruction at `by` replaced the value of the frame at this depth.
    Overwritten { depth: usize, by: Addr },
    /// The library's routine at this address has been called since, by the frame at this depth.
    Exposed { routine: Addr, depth: usize },
}

#[derive(Clone, Default)]
pub(super) struct Destroyed {
    /// `%o1` to `%o5` of each window, oldest first.
    outs: Vec<[State; 5]>,
    g1: State,
    /// The last call, which a routine's reads of its arguments are blamed on.
    call: Option<Mark>,
}

fn scratch_registers() -> impl Iterator<Item = Reg> {
    (1..=5).map(Reg::out).chain([G1])
}

/// Whether it is one of a row of stores that keep the ins up to `%i5`, given or not, as a function
/// with a variable number of arguments does.
fn stores_every_argument(step: &Executing, view: &View<'_>) -> bool {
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

impl Destroyed {
    /// The state of a register as the window at `level` names it, if it is one that is watched.
    fn state(&mut self, reg: Reg, level: isize) -> Option<&mut State> {
        let level = match (reg.group(), reg.index()) {
            _ if reg == G1 => return Some(&mut self.g1),
            (RegisterGroup::Out, 1..=5) => level,
            (RegisterGroup::In, 1..=5) => level - 1,
            _ => return None,
        };
        let level = usize::try_from(level)
            .ok()
            .filter(|level| *level < sparcwalk_simulator::TRUE_DEPTH_LIMIT)?;
        self.outs.resize(self.outs.len().max(level + 1), Default::default());
        Some(&mut self.outs[level][usize::from(reg.index()) - 1])
    }

    fn read(
        &mut self,
        reg: Reg,
        step: &Executing,
        mark: Mark,
        view: &View<'_>,
        found: &mut Findings,
    ) {
        let Some(state) = self.state(reg, step.level) else { return };
        let what = match *state {
            State::Exposed { routine, .. } => Some((routine, "may have destroyed")),
            State::Overwritten { depth, by } if depth == mark.depth => Some((by, "destroyed")),
            // An argument may come back changed, and `%o1` may come back as a second result.
            State::Set { depth } if depth < step.mark.depth || reg == Reg::out(1) => None,
            _ => return,
        };
        let is_argument =
            reg != G1 && matches!(*state, State::Exposed { depth, .. } if depth < mark.depth);
        *state = State::Plain;
        if let Some((culprit, verb)) = what.filter(|_| view.is_hand_written(mark.pc)) {
            found.report(CheckRule::DestroyedRegister, mark, view, || {
                let reader =
                    if mark.pc == step.mark.pc { "This reads" } else { "This call passes" };
                if let Some(call) = mark.caller.filter(|_| is_argument) {
                    let out = Reg::out(reg.index());
                    return format!(
                        "{reader} {reg}, argument {} of {}, but the caller left {out} unset: it \
                         holds what an earlier call of {} left there. Set {out} before the call \
                         at {}.",
                        reg.index() + 1,
                        view.function(mark.pc),
                        view.function(culprit),
                        view.place(call)
                    );
                }
                format!(
                    "{reader} {reg}, which an earlier call of {} {verb}. A call keeps only the \
                     locals and the ins: set {reg} again, or hold the value in one of %l0 to %l7.",
                    view.function(culprit)
                )
            });
        }
    }

    fn write(&mut self, reg: Reg, level: isize, depth: usize, by: Addr) {
        let Some(state) = self.state(reg, level) else { return };
        *state = match *state {
            State::Set { depth: owner } | State::Overwritten { depth: owner, .. }
                if owner < depth =>
            {
                State::Overwritten { depth: owner, by }
            }
            _ => State::Set { depth },
        };
    }
}

impl Watch for Destroyed {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if view.course.is_none() {
            return;
        }
        let stored = if stores_every_argument(step, view) { 0 } else { step.stored_registers() };
        let read = step.operand_registers() | stored;
        for reg in Reg::all().filter(|reg| read >> reg.number() & 1 != 0) {
            self.read(reg, step, step.mark, view, findings);
        }
        step.written_here()
            .for_each(|reg| self.write(reg, step.level, step.mark.depth, step.mark.pc));
        if matches!(step.insn.op(), Op::Call | Op::Jmpl) && !step.insn.is_return() {
            self.call = Some(step.mark);
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let Some(course) = view.course else { return };
        let (step, level, depth) = (executed.step, view.truth.level(), view.truth.depth());
        if step.insn.op() == Op::Save {
            self.outs.truncate(level.max(0) as usize);
        }
        if let Some(state) =
            step.written.filter(|_| step.changes_window()).and_then(|reg| self.state(reg, level))
        {
            *state = State::Plain;
        }
        if step.is_trap() && course.is_routine(step.mark.pc) {
            let call = self.call.unwrap_or(step.mark);
            for index in 1..course.effects.arguments.min(6) {
                self.read(Reg::out(index as u8), step, call, view, findings);
            }
            for reg in scratch_registers() {
                let is_result = reg == Reg::out(1) && course.effects.has_second_result;
                if let Some(state) = self.state(reg, level) {
                    *state = if is_result {
                        State::Plain
                    } else {
                        State::Exposed { routine: step.mark.pc, depth: call.depth }
                    };
                }
            }
        }
        if let Some(Event::Return { .. }) = executed.landing {
            for reg in scratch_registers() {
                if let Some(state) = self.state(reg, level)
                    && matches!(*state, State::Set { depth: owner } | State::Overwritten { depth: owner, .. } if owner > depth)
                {
                    *state = State::Plain;
                }
            }
        }
    }
}
