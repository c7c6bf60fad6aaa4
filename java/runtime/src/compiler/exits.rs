//! The code after a method's body: calls of the runtime, exceptions, traps and the deopt handler.

use sparcwalk_classes::ValueKind::{self, Reference};
use sparcwalk_isa::{Addr, Reg};

use super::{
    Translator,
    plan::{Catch, Site},
    states::Moment,
};
use crate::{
    emit::{
        Label, Registers,
        reg::{F0, G0, G1, G5, O0, O1, THREAD},
    },
    layout::{CELL, thread, trap},
    services::Service,
};

/// Code that is emitted later, for a bytecode.
pub struct SlowPath<'a> {
    start: Label,
    site: Site,
    emit: Box<dyn FnOnce(&mut Translator<'a>) + 'a>,
}

/// What a service is given. No argument may be in the out of an earlier one.
#[derive(Clone, Copy)]
pub enum Argument {
    Register(Reg),
    Address(Addr),
}

impl<'a> Translator<'a> {
    fn later(&mut self, site: Site, emit: impl FnOnce(&mut Translator<'a>) + 'a) -> Label {
        let start = self.asm.label();
        self.slow_paths.push(SlowPath { start, site, emit: Box::new(emit) });
        start
    }

    fn call_service(
        &mut self,
        service: Service,
        moment: Moment,
        arguments: &[Argument],
        speculation: Option<usize>,
    ) {
        for (nth, argument) in (0..).zip(arguments) {
            match *argument {
                Argument::Register(reg) => self.asm.move_if_apart(reg, Reg::out(nth)),
                Argument::Address(address) => self.asm.set_address(address, Reg::out(nth)),
            }
        }
        self.asm.call_stub(self.vm.stubs.of(service));
        self.safepoints.push(self.safepoint(moment, speculation));
        // A poll and a trap come before their bytecode begins.
        if moment == Moment::Before && !matches!(service, Service::Poll | Service::UncommonTrap) {
            self.nmethod.past_stops.insert(self.asm.here());
        }
    }

    /// Gives a path that calls a service and goes on at `then`. The stack must be settled.
    pub(super) fn calls_runtime_then(
        &mut self,
        service: Service,
        moment: Moment,
        arguments: Vec<Argument>,
        then: Label,
    ) -> Label {
        self.later(self.site, move |translator| {
            translator.call_service(service, moment, &arguments, None);
            let thrown = match moment {
                Moment::Entering => translator.later(translator.site, Translator::leave_scope),
                _ => translator.dispatch(translator.site),
            };
            translator.asm.branch_if_pending(thrown);
            translator.asm.goto(then);
        })
    }

    /// Gives such a path, and a label to bind where it comes back.
    pub(super) fn calls_runtime(
        &mut self,
        service: Service,
        moment: Moment,
        arguments: Vec<Argument>,
    ) -> (Label, Label) {
        let then = self.asm.label();
        (self.calls_runtime_then(service, moment, arguments, then), then)
    }

    /// Gives a path that throws. The scope's stack is dropped, so it need not be settled.
    pub(super) fn throws(&mut self, service: Service, arguments: Vec<Argument>) -> Label {
        self.later(self.site, move |translator| {
            translator.call_service(service, Moment::Throwing, &arguments, None);
            let dispatch = translator.dispatch(translator.site);
            translator.asm.goto(dispatch);
        })
    }

    pub(super) fn throw(&mut self) {
        let exception = self.pop_and_read(0).reg();
        self.null_check(exception);
        self.asm.store_word(exception, THREAD, thread::PENDING);
        let dispatch = self.dispatch(self.site);
        self.asm.goto(dispatch);
    }

    /// The call never comes back here, as the runtime deoptimizes the frame.
    pub(super) fn uncommon_trap(&mut self, moment: Moment, speculation: Option<usize>) {
        self.call_service(Service::UncommonTrap, moment, &[], speculation);
        self.asm.trap(trap::UNREACHABLE);
    }

    /// Where the pending exception goes from a bytecode.
    pub(super) fn dispatch(&mut self, site: Site) -> Label {
        if let Some(label) = self.dispatches.get(&site) {
            return *label;
        }
        let label = self.later(site, Translator::try_handlers);
        self.dispatches.insert(site, label);
        label
    }

    fn try_handlers(&mut self) {
        let scope = self.scope();
        for nth in scope.handlers_at(self.point().bci) {
            let other = self.asm.label();
            self.asm.load_word(THREAD, thread::PENDING, O0);
            match scope.catches[nth] {
                Some(Catch::Class(class)) => {
                    self.asm.set_address(self.vm.classes[class].address, G5);
                    self.asm.branch_unless_instance(O0, G5, other);
                }
                Some(Catch::Any | Catch::Rethrow(_)) => {}
                Some(Catch::Nothing) | None => continue,
            }
            self.asm.copy_value(Reference, O0, self.homes.of(scope.first_stack, Reference));
            self.asm.store_word(G0, THREAD, thread::PENDING);
            if let Some(Catch::Rethrow(speculation)) = scope.catches[nth] {
                return self.uncommon_trap(Moment::Rethrowing, Some(speculation));
            }
            self.asm.goto(self.target(scope.code.handlers[nth].bci));
            self.asm.bind(other);
        }
        self.unlock_all(self.locks_held(self.site, Moment::Before));
        self.leave_scope();
    }

    /// With the exception still pending, for the caller to find.
    fn leave_scope(&mut self) {
        match self.scope().caller {
            Some(call) => {
                let dispatch = self.dispatch(call);
                self.asm.goto(dispatch);
            }
            None => self.asm.ret(),
        }
    }

    /// Gives the deopt handler, which comes last.
    pub(super) fn finish_slow_paths(&mut self) -> Addr {
        while !self.slow_paths.is_empty() {
            for SlowPath { start, site, emit } in std::mem::take(&mut self.slow_paths) {
                self.site = site;
                self.asm.bind(start);
                self.note_position(None, Moment::Running);
                emit(self);
            }
        }
        // A patched return address lies 8 bytes before the handler, and must not be a real call.
        self.asm.trap(trap::UNREACHABLE);
        self.asm.trap(trap::UNREACHABLE);
        let (handler, asm) = (self.asm.here(), &mut self.asm);
        asm.store_word(O0, THREAD, thread::RESULTS);
        asm.store_word(O1, THREAD, thread::RESULTS + CELL);
        asm.store_value(ValueKind::Double, Registers::Float(F0), THREAD, thread::FLOAT_RESULT);
        asm.call_stub(self.vm.stubs.of(Service::Unpack));
        asm.load_word(THREAD, thread::CALLER_SP, G1);
        asm.jump_to(self.vm.stubs.deopt_blob);
        asm.restore_sp(G1);
        handler
    }
}
