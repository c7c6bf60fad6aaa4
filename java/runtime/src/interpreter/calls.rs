//! The invoke bytecodes, and the one place that every interpreted call returns to.

use sparcwalk_classes::{Invoke, Type, ValueKind};
use sparcwalk_isa::{Addr, Op};

use super::{
    Templates,
    fields::{ENTRY, RESOLVED},
};
use crate::{
    emit::{Condition, Registers, Width, reg::*},
    layout::{CELL, entry, method, object, thread},
    services::Service,
};

/// This opcode and the next, `invokedynamic`, are five bytes long. The other calls are three.
const INVOKEINTERFACE: i64 = 0xb9;

impl Templates<'_> {
    pub(super) fn invoke(&mut self, how: Invoke) {
        self.count(0);
        if how == Invoke::Static {
            self.resolve_and_initialize(entry::STATIC_METHOD);
        } else {
            self.resolve(entry::METHOD, 2);
            self.asm.load_int(ENTRY, entry::ARGUMENT_BYTES, G1);
            self.asm.load_word(LESP, G1, O0);
            self.asm.branch_if_null(O0, self.shared.null_pointer);
        }
        if matches!(how, Invoke::Virtual | Invoke::Interface) {
            self.select();
        }
        self.asm.mov(RESOLVED, METHOD);
        self.asm.goto(self.shared.invoke);
    }

    /// Calls the method of the receiver in `%o0`. It falls through if there is only the one.
    fn select(&mut self) {
        let [direct, by_selector, missing] = self.asm.labels();
        let (asm, dispatch) = (&mut self.asm, O1);
        asm.load_signed(ENTRY, entry::DISPATCH, dispatch);
        asm.branch_if((dispatch, Condition::EQUAL, 0), Width::Int, direct);
        asm.branch(Condition::LESS, Width::Int, by_selector);
        asm.load_int(O0, object::CLASS, G1);
        asm.load_int(G1, dispatch, METHOD);
        asm.goto(self.shared.invoke);

        asm.bind(by_selector);
        asm.sub(G0, dispatch, dispatch);
        asm.find_interface_method(O0, dispatch, missing);
        asm.goto(self.shared.invoke);
        asm.bind(missing);
        asm.mov(RESOLVED, O1);
        self.raise(Service::NoImplementation);
        self.asm.bind(direct);
    }

    /// Gives the return point, and where a deoptimized frame goes on after its call.
    pub(super) fn call_and_return(&mut self) -> (Addr, Addr) {
        let (word, popped) = (self.asm.word(), self.asm.label());
        self.asm.bind(self.shared.invoke);
        self.asm.add(LESP, word, GARGS);
        self.asm.load_int(METHOD, method::FROM_INTERPRETED, G3);
        self.asm.bind(self.shared.call);
        let return_point = self.asm.call_interpreted();
        self.asm.branch_if_pending(self.shared.exception);
        self.find_entry(2);
        self.asm.load_int(ENTRY, entry::ARGUMENT_BYTES, G1);
        self.asm.add(LESP, G1, LESP);
        self.asm.bind(popped);
        self.push_result();

        let continue_after_call = self.asm.here();
        self.asm.branch_if_pending(self.shared.exception);
        self.asm.load_word(THREAD, thread::RESULTS, O0);
        self.asm.load_word(THREAD, thread::RESULTS + CELL, O1);
        self.asm.load_value(ValueKind::Double, THREAD, thread::FLOAT_RESULT, Registers::Float(F0));
        self.find_entry(2);
        self.asm.goto(popped);
        (return_point, continue_after_call)
    }

    fn push_result(&mut self) {
        let [pushed, is_long] = self.asm.labels();
        let results = [Type::Int, Type::Reference, Type::Long, Type::Double, Type::Float];
        self.for_each_type(&results, |templates, result| {
            templates.replace(0, result.kind(), templates.asm.scratch(result.kind(), 0));
            templates.asm.goto(pushed);
        });
        self.asm.bind(pushed);
        self.asm.load(Op::Ldub, LBCP, 0, G1);
        self.asm.branch_if((G1, Condition::GREATER_OR_EQUAL, INVOKEINTERFACE), Width::Int, is_long);
        self.dispatch(3);
        self.asm.bind(is_long);
        self.dispatch(5);
    }
}
