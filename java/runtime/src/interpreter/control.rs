//! Branches, switches and exceptions.

use sparcwalk_classes::{Comparison, ValueKind};
use sparcwalk_isa::Op;

use super::{Form, Templates};
use crate::{
    emit::{Condition, Label, Registers, Width, reg::*},
    layout::{method, thread},
    services::Service,
};

const TABLESWITCH: u8 = 0xaa;

impl Templates<'_> {
    /// The profile counts a taken branch at its first byte, and an untaken one at its second.
    pub(super) fn conditional(&mut self, comparison: Comparison, kind: ValueKind, operands: usize) {
        let [taken, untaken] = self.asm.labels();
        let a = self.peek(kind, operands - 1, 0).reg();
        let b = if operands == 2 { self.peek(kind, 0, 1).reg() } else { G0 };
        self.drop_slots(operands as i64);
        self.asm.branch_if((a, Condition::of(comparison), b), Width::of(kind), taken);
        self.asm.goto(untaken);
        self.asm.bind(taken);
        self.count(0);
        self.operand((1, 2), true, O2);
        self.asm.goto(self.shared.taken);
        self.asm.bind(untaken);
        self.count(1);
    }

    pub(super) fn goto(&mut self, form: Form) {
        self.operand((1, form.length - 1), true, O2);
        self.asm.goto(self.shared.taken);
    }

    /// A method's bytecodes begin at a multiple of 4, so a switch's table is aligned in memory.
    pub(super) fn switch(&mut self, form: Form) {
        let (key, table, taken) = (self.peek(ValueKind::Int, 0, 0).reg(), O1, self.shared.taken);
        self.drop_slots(1);
        let asm = &mut self.asm;
        asm.add(LBCP, 4, table);
        asm.op(Op::Andn, table, 3, table);
        asm.load_signed(table, 0, O2);
        asm.load_int(table, 4, O3);
        if form.opcode == TABLESWITCH {
            asm.load_int(table, 8, O4);
            asm.sub(key, O3, key);
            asm.sub(O4, O3, O4);
            asm.branch_if((key, Condition::ABOVE, O4), Width::Int, taken);
            asm.op(Op::Sll, key, 2, key);
            asm.op(Op::Srl, key, 0, key);
            asm.add(table, key, table);
            asm.load_signed(table, 12, O2);
        } else {
            let next = asm.label_here();
            asm.op(Op::Subcc, O3, 1, O3);
            asm.branch(Condition::LESS, Width::Int, taken);
            asm.add(table, 8, table);
            asm.load_int(table, 0, O4);
            asm.branch_if((key, Condition::NOT_EQUAL, O4), Width::Int, next);
            asm.load_signed(table, 4, O2);
        }
        asm.goto(taken);
    }

    /// A backward branch polls and counts, at its target.
    pub(super) fn taken_branch(&mut self) {
        let [onward, stop, polled, hot] = self.asm.labels();
        self.asm.bind(self.shared.taken);
        self.asm.add(LBCP, O2, LBCP);
        self.asm.branch_if((O2, Condition::GREATER, 0), Width::Int, onward);
        self.asm.poll(stop);
        self.asm.bind(polled);
        self.count_down(hot);
        self.asm.bind(onward);
        self.dispatch(0);

        self.asm.bind(stop);
        self.call_runtime(Service::Poll);
        self.asm.goto(polled);

        // The runtime has copied the locals and monitors, so compiled code can take the frame's place.
        self.asm.bind(hot);
        self.pass_bytecode();
        self.call_runtime(Service::HotLoop);
        self.asm.branch_if((O0, Condition::EQUAL, 0), Width::Int, onward);
        self.asm.jump(O0);
        self.asm.restore_sp(I5_SAVED_SP);
    }

    pub(super) fn count_down(&mut self, hot: Label) {
        self.asm.load_int(LMETHOD, method::COUNTDOWN, G1);
        self.asm.op(Op::Subcc, G1, 1, G1);
        self.asm.store_int(G1, LMETHOD, method::COUNTDOWN);
        self.asm.branch(Condition::LESS_OR_EQUAL, Width::Int, hot);
    }

    pub(super) fn throw(&mut self) {
        let exception = self.peek(ValueKind::Reference, 0, 0).reg();
        self.asm.branch_if_null(exception, self.shared.null_pointer);
        self.asm.store_word(exception, THREAD, thread::PENDING);
        self.asm.goto(self.shared.exception);
    }

    pub(super) fn exceptions(&mut self) {
        self.asm.bind(self.shared.null_pointer);
        self.raise(Service::NullPointer);

        self.asm.bind(self.shared.out_of_bounds);
        self.asm.mov(O2, O0);
        self.asm.mov(G1, O1);
        self.raise(Service::OutOfBounds);

        self.asm.bind(self.shared.exception);
        self.drop_stack();
        self.pass_bytecode();
        self.monitor_bytes(O2);
        self.asm.call_stub(self.stubs.of(Service::FindHandler));
        self.asm.branch_if((O0, Condition::EQUAL, 0), Width::Int, self.shared.unwind);
        self.asm.mov(O0, LBCP);
        self.asm.load_word(THREAD, thread::PENDING, O0);
        self.replace(0, ValueKind::Reference, Registers::Word(O0));
        self.asm.store_word(G0, THREAD, thread::PENDING);
        self.dispatch(0);

        self.asm.bind(self.shared.unwind);
        self.leave_frame();
    }
}
