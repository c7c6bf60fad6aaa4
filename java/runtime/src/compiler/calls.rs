//! Calls, and the calls that are inlined.

use sparcwalk_classes::ValueKind;
use sparcwalk_isa::Parsed;
use sparcwalk_walker::code_map::{Begins, Safepoint};

use super::{
    CallSite, Translator,
    operands::{Operand, Value},
    plan::Site,
    states::Moment,
};
use crate::{
    emit::{
        ArgumentWord, Home, Side, argument_words,
        reg::{G3, G4, METHOD, O0, SP},
    },
    layout::method,
    link::{Callee, Dispatch},
    services::Service,
    stubs::CacheState,
};

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee) {
        let (target, abi) = (&self.vm.classes[callee.method], self.asm.abi);
        let (signature, is_static) = (&target.info().signature, target.info().access.is_static());
        if is_static {
            self.ensure_initialized(target.class);
        }
        let first = self.next_slot() - signature.slots();
        self.settle_where(|operand| {
            operand.slot < first || matches!(operand.value, Value::Float(_))
        });
        let (arguments, words) =
            (self.pop_slots(signature.slots()), argument_words(&signature.parameters, abi));
        for word in &words {
            let argument = arguments.iter().find(|operand| operand.slot == first + word.slot);
            argument.into_iter().for_each(|argument| self.pass(*word, *argument));
        }
        if !is_static {
            self.null_check(O0);
        }
        // A direct call goes through its method, so that giving code up patches no call.
        if callee.dispatch == Dispatch::Direct && !self.vm.options.stress.deopt {
            self.asm.set_address(target.address, METHOD);
            self.asm.load_int(METHOD, method::FROM_COMPILED, G3);
            self.asm.call_register(G3);
        } else {
            self.asm.call(self.vm.stubs.of(Service::InlineCacheMiss));
        }
        self.asm.nop();

        let references = words.iter().filter(|word| word.kind == ValueKind::Reference);
        let arguments = references.map(|it| Parsed(it.passed(Side::Caller(SP), abi).place(abi)));
        let safepoint = self.safepoint(Moment::InCall, None);
        self.safepoints.push(Safepoint { arguments: arguments.collect(), ..safepoint });
        let (caller, bci, state) =
            (self.scope().method.id, self.point().bci, CacheState::Classes(Vec::new()));
        self.nmethod.sites.insert(self.asm.here(), CallSite { caller, bci, callee, state });
        let dispatch = self.dispatch(self.site);
        self.asm.branch_if_pending(dispatch);
        signature.result.iter().for_each(|result| self.push_result(result.kind()));
    }

    fn pass(&mut self, word: ArgumentWord, Operand { kind, slot, value }: Operand) {
        let to = word.passed(Side::Caller(SP), self.asm.abi);
        let from = match value {
            Value::Constant(bits) => {
                let reg = if let Home::Registers(to) = to { to.reg() } else { G4 };
                match (kind.slots(), self.asm.is_64_bit()) {
                    (2, false) if !word.is_low_half => self.asm.set(bits >> 32, reg),
                    (2, false) => self.asm.set((bits as i32).into(), reg),
                    _ => self.asm.set_value(kind, bits, reg.into()),
                }
                reg.into()
            }
            Value::Slot(slot) => word.within(self.homes.of(slot, kind)),
            Value::Float(_) => word.within(self.homes.of(slot, kind)),
        };
        self.asm.copy_argument(word, from, to);
    }

    /// Once the stack is settled, the arguments are the callee's first locals.
    pub(super) fn inline(&mut self, index: usize) {
        let (site, callee) = (self.site, &self.plan.scopes[index]);
        let info = callee.method.info();
        self.settle();
        self.pop_slots(info.signature.slots());
        if !info.access.is_static() {
            let receiver = self.read_slot(callee.first_local, ValueKind::Reference, 0);
            self.null_check(receiver);
        }
        let stack = std::mem::take(&mut self.stack);
        self.site = Site { scope: index, point: 0 };
        self.note_position(Some(Begins::Method), Moment::Entering);
        self.lock_method();
        self.scope_body(index);
        self.bind_past_stops(self.returns[index]);
        (self.site, self.stack) = (site, stack);
        info.signature
            .result
            .iter()
            .for_each(|it| self.push(it.kind(), Value::Slot(callee.first_local)));
        self.note_position(None, Moment::Running);
    }
}
