//! Frame states, oop maps and positions, for the code map.

use sparcwalk_classes::ValueKind;
use sparcwalk_isa::Parsed;
use sparcwalk_walker::code_map::{Begins, FrameState, Kind, Position, Safepoint, StateValue};

use super::{Translator, plan::Site};
use crate::{emit::Label, link::Method, stubs::oop_map};

/// How far a scope has got with its bytecode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// It has yet to take a synchronized method's lock.
    Entering,
    /// The interpreter could execute the bytecode from the start.
    Before,
    /// The arguments have gone to the callee.
    InCall,
    /// The runtime is making an exception, so the stack is dead.
    Throwing,
    /// An exception is the stack's only value.
    Rethrowing,
    /// Somewhere within it, where nothing is known of values.
    Running,
}

const ILLEGAL: StateValue =
    StateValue { kind: Kind::Illegal, at: None, constant: None, header: None };

impl Translator<'_> {
    pub(super) fn locks_held(&self, site: Site, moment: Moment) -> usize {
        let is_synchronized = self.plan.scopes[site.scope].method.info().access.is_synchronized();
        usize::from(self.plan.point(site).locks)
            + usize::from(is_synchronized && moment != Moment::Entering)
    }

    fn value(&self, slot: usize, kind: Option<ValueKind>) -> StateValue {
        kind.map_or(ILLEGAL, |kind| StateValue {
            kind: Method::kind_in_code_map(kind),
            at: Some(Parsed(self.homes.of(slot, kind).place(self.asm.abi))),
            ..ILLEGAL
        })
    }

    fn state(&self, site: Site, moment: Moment, has_values: bool) -> FrameState {
        let (scope, point) = (&self.plan.scopes[site.scope], self.plan.point(site));
        let mut state = FrameState {
            method: scope.method.name.clone(),
            bci: point.bci as i32,
            num_locals: 0,
            num_stack: 0,
            num_locks: 0,
            values: Vec::new(),
            rethrow_exception: moment == Moment::Rethrowing,
            during_call: moment == Moment::InCall,
            leaf_graph_id: None,
            caller: scope.caller.map(|call| Box::new(self.state(call, Moment::InCall, has_values))),
        };
        if !has_values {
            return state;
        }
        let stack = match moment {
            Moment::InCall => {
                point.stack[..point.stack.len() - scope.method.arguments_at(point)].to_vec()
            }
            Moment::Throwing => vec![None; point.stack.len()],
            Moment::Rethrowing => vec![Some(ValueKind::Reference)],
            Moment::Entering | Moment::Before | Moment::Running => point.stack.clone(),
        };
        let locks = self.locks_held(site, moment);
        let local = |nth: usize| {
            self.value(scope.first_local + nth, point.locals.get(nth).copied().flatten())
        };
        let lock = |slot: usize| StateValue {
            kind: Kind::Lock,
            header: self.value(slot + 1, Some(ValueKind::Reference)).at,
            ..self.value(slot, Some(ValueKind::Reference))
        };
        state.values.extend((0..scope.code.max_locals.into()).map(local));
        state
            .values
            .extend((scope.first_stack..).zip(&stack).map(|(slot, kind)| self.value(slot, *kind)));
        state.values.extend((scope.first_lock..).step_by(2).take(locks).map(lock));
        (state.num_locals, state.num_stack, state.num_locks) =
            (scope.code.max_locals, stack.len() as u16, locks as u16);
        state
    }

    /// For the call that has just been emitted. Its oop map is the references of its state.
    pub(super) fn safepoint(&self, moment: Moment, speculation: Option<usize>) -> Safepoint {
        let state = FrameState {
            leaf_graph_id: speculation.map(|nth| nth as u64),
            ..self.state(self.site, moment, true)
        };
        let map = oop_map(self.asm.here(), state.references());
        Safepoint { state: Some(state), ..map }
    }

    /// Says that the code from here on is for the bytecode in hand.
    pub(super) fn note_position(&mut self, begins: Option<Begins>, moment: Moment) {
        // A stop needs an instruction of its own, or a dump there would show the next position.
        let is_same = |last: &Position| {
            last.state.bci == self.point().bci as i32
                && last.state.method == self.scope().method.name
        };
        if self.stop_here().is_some_and(|last| begins.is_none() || !is_same(last)) {
            self.asm.nop();
        }
        let state = self.state(self.site, moment, moment != Moment::Running);
        self.positions.push(Position { pc: self.asm.here().into(), begins, state });
    }

    fn stop_here(&self) -> Option<&Position> {
        self.positions
            .last()
            .filter(|last| last.pc.get() == self.asm.here() && last.begins.is_some())
    }

    /// A branch must not land on a stop that was meant for the way into it.
    pub(super) fn bind_past_stops(&mut self, label: Label) {
        if self.stop_here().is_some() {
            self.asm.nop();
        }
        self.asm.bind(label);
    }
}
