//! Entry, branches, returns and locks.

use sparcwalk_classes::{
    Comparison,
    ValueKind::{self, Reference},
};
use sparcwalk_isa::{Addr, Reg};
use sparcwalk_walker::code_map::Begins;

use super::{
    Translator,
    exits::Argument,
    operands::Operand,
    plan::{Catch, Site, Treatment},
    states::Moment,
};
use crate::{
    emit::{
        Condition, Home, Label, Side, Width, argument_words,
        reg::{G1, G3, G4},
    },
    layout::{CELL, TRANSFER, class},
    services::Service,
};

impl Translator<'_> {
    pub(super) fn label_targets(&mut self) {
        let mut targets = Vec::from_iter(self.plan.loop_head.map(|_| self.site));
        for (index, scope) in self.plan.scopes.iter().enumerate() {
            let treatments = scope.code.points.iter().zip(&scope.treatments);
            let running =
                treatments.filter(|(_, treatment)| matches!(treatment, Some(Treatment::Run(_))));
            let caught = scope.code.handlers.iter().zip(&scope.catches);
            let caught =
                caught.filter(|(_, catch)| matches!(catch, Some(Catch::Any | Catch::Class(_))));
            let bcis = running
                .flat_map(|(point, _)| point.instruction.targets())
                .chain(caught.map(|it| it.0.bci));
            targets.extend(bcis.map(|bci| Site { scope: index, point: scope.point_of(bci) }));
        }
        self.targets = targets.into_iter().map(|site| (site, self.asm.label())).collect();
    }

    pub(super) fn target(&self, bci: u32) -> Label {
        self.targets[&Site { point: self.scope().point_of(bci), ..self.site }]
    }

    /// Follows the `save`. Gives the pc at which the frame is complete.
    pub(super) fn prologue(&mut self) -> Addr {
        let (scope, abi) = (self.scope(), self.asm.abi);
        let Some(loop_head) = self.plan.loop_head else {
            for word in argument_words(&scope.method.info().signature.parameters, abi) {
                let home = word.within(self.homes.of(word.slot, word.kind));
                self.asm.copy_argument(word, word.passed(Side::Callee, abi), home);
            }
            let complete = self.asm.here();
            self.note_position(Some(Begins::Method), Moment::Entering);
            self.poll(Service::Enter, Moment::Entering);
            self.lock_method();
            return complete;
        };
        let locals =
            self.point().locals.iter().enumerate().filter_map(|(slot, it)| Some((slot, (*it)?)));
        let locks = (scope.first_lock..).take(2 * self.locks_held(self.site, Moment::Before));
        self.asm.set_address(TRANSFER.start, G3);
        for (slot, kind) in locals.chain(locks.map(|slot| (slot, Reference))) {
            self.asm.copy_value(
                kind,
                Home::Memory(G3, CELL * slot as i64),
                self.homes.of(slot, kind),
            );
        }
        let complete = self.asm.here();
        self.asm.goto(self.target(loop_head));
        complete
    }

    /// The stack must be settled.
    pub(super) fn poll(&mut self, service: Service, moment: Moment) {
        let (stop, polled) = self.calls_runtime(service, moment, Vec::new());
        if self.vm.options.stress.deopt {
            self.asm.goto(stop)
        } else {
            self.asm.poll(stop)
        }
        self.asm.bind(polled);
    }

    pub(super) fn conditional(&mut self, comparison: Comparison, second: Operand, target: u32) {
        let first = self.pop();
        self.settle();
        let (a, b) = (self.read(first, 0).reg(), self.read_small(second, 1));
        self.asm.branch_if(
            (a, Condition::of(comparison), b),
            Width::of(first.kind),
            self.target(target),
        );
    }

    pub(super) fn switch(&mut self, cases: &[(i32, u32)], default: u32) {
        let key = self.pop();
        self.settle();
        let key = self.read(key, 0).reg();
        self.search_cases(key, cases, default);
    }

    fn search_cases(&mut self, key: Reg, cases: &[(i32, u32)], default: u32) {
        let (lower, rest) = cases.split_at(cases.len() / 2);
        let Some(((middle, target), higher)) = rest.split_first() else {
            return self.asm.goto(self.target(default));
        };
        let middle = self.read_small(Operand::constant(ValueKind::Int, (*middle).into()), 1);
        self.asm.branch_if((key, Condition::EQUAL, middle), Width::Int, self.target(*target));
        if !higher.is_empty() {
            let below = self.asm.label();
            self.asm.branch(Condition::LESS, Width::Int, below);
            self.search_cases(key, higher, default);
            self.asm.bind(below);
        }
        self.search_cases(key, lower, default);
    }

    pub(super) fn return_from_scope(&mut self, kind: Option<ValueKind>) {
        let scope = self.scope();
        self.unlock_all(self.locks_held(self.site, Moment::Before));
        if let Some(kind) = kind {
            let to = match scope.caller {
                Some(_) => self.homes.of(scope.first_local, kind),
                None => Home::Registers(self.asm.returned(kind)),
            };
            let result = self.pop();
            self.copy(result, to);
        }
        if scope.caller.is_none() {
            self.asm.ret();
        } else if scope.treatments[self.site.point + 1..].iter().any(Option::is_some) {
            self.asm.goto(self.returns[self.site.scope]);
        }
    }

    /// At a scope's first bytecode.
    pub(super) fn lock_method(&mut self) {
        let (scope, access) = (self.scope(), self.scope().method.info().access);
        if !access.is_synchronized() {
            return;
        }
        let retry = self.asm.label_here();
        let object = match access.is_static() {
            true => {
                let object = self.asm.scratch(Reference, 0).reg();
                self.asm.set_address(self.vm.classes[scope.method.class].address, object);
                self.asm.load_int(object, class::MIRROR, object);
                self.asm.load_word(object, 0, object);
                object
            }
            false => self.read_slot(scope.first_local, Reference, 0),
        };
        self.lock(object, Moment::Entering, retry);
    }

    pub(super) fn monitor_enter(&mut self) {
        self.settle();
        let retry = self.asm.label();
        self.bind_past_stops(retry);
        let object = self.pop_and_read(0).reg();
        self.null_check(object);
        self.lock(object, Moment::Before, retry);
    }

    /// After a wait it goes back to `retry`, since the object may have moved.
    fn lock(&mut self, object: Reg, moment: Moment, retry: Label) {
        let contended = self.calls_runtime_then(
            Service::AwaitLock,
            moment,
            vec![Argument::Register(object)],
            retry,
        );
        let slot = self.scope().first_lock + 2 * self.locks_held(self.site, moment);
        self.asm.lock(object, contended);
        for (slot, reg) in [(slot, object), (slot + 1, G1)] {
            self.asm.copy_value(Reference, reg, self.homes.of(slot, Reference));
        }
    }

    /// It uses no outs, so a value may wait in them.
    pub(super) fn unlock(&mut self, nth: usize) {
        let slot = self.scope().first_lock + 2 * nth;
        for (slot, reg) in [(slot, G3), (slot + 1, G4)] {
            self.asm.copy_value(Reference, self.homes.of(slot, Reference), reg);
        }
        self.asm.unlock(G3, G4);
    }

    pub(super) fn unlock_all(&mut self, count: usize) {
        (0..count).rev().for_each(|nth| self.unlock(nth));
    }
}
