//! Builds interpreted frames, grows them by monitors, and takes them down.

use sparcwalk_classes::ValueKind;
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_walker::code_map::MethodEntry;

use super::Templates;
use crate::{
    emit::{Condition, Label, Width, reg::*},
    layout::{CELL, VM_WORDS, method, thread, unpack},
    services::Service,
};

impl Templates<'_> {
    /// Lowers the caller's sp for the locals, then takes a window. Both sizes are in registers.
    fn take_frame(&mut self, extra_locals: Reg, frame: Reg) {
        self.asm.sub(SP, extra_locals, SP);
        self.asm.op(Op::Save, SP, frame, SP);
    }

    fn load_constant_registers(&mut self) {
        self.asm.load_word(LMETHOD, method::CACHE, LCPOOL_CACHE);
        self.asm.mov(THREAD, LTHREAD_CACHE);
        self.asm.set_address(self.table, DISPATCH_TABLE);
    }

    pub(super) fn method_entry(&mut self) -> MethodEntry {
        let (start, word) = (self.asm.here(), self.asm.word());
        self.asm.load_int(METHOD, method::EXTRA_LOCAL_BYTES, G1);
        self.asm.load_signed(METHOD, method::FRAME_BYTES, G3);
        self.take_frame(G1, G3);
        self.asm.mov(METHOD, LMETHOD);
        self.asm.load_int(METHOD, method::BYTECODES, LBCP);
        self.asm.load_int(METHOD, method::ARGUMENT_BYTES, G1);
        self.asm.add(GARGS, G1, LLOCALS);
        self.asm.sub(LLOCALS, word, LLOCALS);
        self.asm.add(FP, self.asm.bias() - VM_WORDS * word, LMONITORS);
        self.drop_stack();
        self.load_constant_registers();
        let complete = self.asm.here();

        let [stop, polled, hot, counted] = self.asm.labels();
        self.asm.poll(stop);
        self.asm.bind(polled);
        self.count_down(hot);
        self.asm.bind(counted);
        self.begin_method();

        // A stack overflow is the caller's to catch.
        self.asm.bind(stop);
        self.asm.call_stub(self.stubs.of(Service::Enter));
        self.asm.branch_if_pending(self.shared.unwind);
        self.asm.goto(polled);

        self.asm.bind(hot);
        self.asm.mov(LMETHOD, O0);
        self.call_runtime(Service::Hot);
        self.asm.goto(counted);

        self.lock_method();
        MethodEntry { start: start.into(), frame_complete: complete.into(), unpacks: false }
    }

    fn begin_method(&mut self) {
        self.asm.load_int(LMETHOD, method::LOCKS, G1);
        self.asm.branch_if((G1, Condition::NOT_EQUAL, 0), Width::Int, self.shared.lock_method);
        self.dispatch(0);
    }

    fn lock_method(&mut self) {
        let has_cell = self.asm.label();
        self.asm.bind(self.shared.lock_method);
        self.asm.load_int(LMETHOD, method::LOCKS, G1);
        self.asm.branch_if(
            (G1, Condition::NOT_EQUAL, method::LOCKS_RECEIVER),
            Width::Int,
            has_cell,
        );
        self.asm.mov(LLOCALS, G1);
        self.asm.bind(has_cell);
        self.asm.load_word(G1, 0, O0);
        self.acquire(self.shared.lock_method);
        self.push_monitor();
        self.dispatch(0);
    }

    /// Builds the next frame of a deoptimization. One that is not the youngest then calls this
    /// again, from where it would have called its callee: so each step is a sound stack.
    pub(super) fn unpacker(&mut self) -> MethodEntry {
        let (start, record, left) = (self.asm.here(), G4, O0);
        self.asm.load_word(THREAD, thread::UNPACK_CURSOR, record);
        self.asm.load_word(record, unpack::EXTRA_LOCAL_BYTES, G1);
        self.asm.load_word(record, unpack::FRAME_BYTES, G3);
        self.take_frame(G1, G3);
        for nth in 0..5 {
            self.asm.load_word(record, unpack::REGISTERS + CELL * i64::from(nth), Reg::local(nth));
        }
        self.load_constant_registers();
        self.asm.load_word(record, unpack::RESUME, G3);
        self.asm.load_word(record, unpack::STORE_COUNT, left);
        self.asm.add(record, unpack::STORES, record);
        let store = self.asm.label_here();
        self.asm.load_word(record, 0, O1);
        self.asm.load_int(record, CELL, O2);
        self.asm.store_int(O2, O1, 0);
        self.asm.add(record, 2 * CELL, record);
        self.asm.op(Op::Subcc, left, 1, left);
        self.asm.branch(Condition::GREATER, Width::Int, store);
        self.asm.store_word(record, THREAD, thread::UNPACK_CURSOR);
        let (complete, has_callee) = (self.asm.here(), self.asm.label());

        self.asm.branch_if((G3, Condition::EQUAL, 0), Width::Int, has_callee);
        self.asm.jump(G3);
        self.asm.nop();
        self.asm.bind(has_callee);
        self.asm.set_address(start, G3);
        self.asm.goto(self.shared.call);
        MethodEntry { start: start.into(), frame_complete: complete.into(), unpacks: true }
    }

    /// A synchronized method may have been deoptimized before it got its lock.
    pub(super) fn reexecute_point(&mut self) -> Addr {
        let (start, has_monitors) = (self.asm.here(), self.asm.label());
        self.asm.branch_if_pending(self.shared.exception);
        self.monitor_bytes(G1);
        self.asm.branch_if((G1, Condition::NOT_EQUAL, 0), Width::Int, has_monitors);
        self.begin_method();
        self.asm.bind(has_monitors);
        self.dispatch(0);
        start
    }

    /// The same for a bytecode that compiled code had begun, so that no stop counts it twice.
    pub(super) fn reexecute_past_stop(&mut self) -> Addr {
        let start = self.asm.here();
        self.asm.branch_if_pending(self.shared.exception);
        self.find_template(0, 0);
        self.asm.add(G3, 4, G3);
        self.asm.jump(G3);
        self.asm.nop();
        start
    }

    pub(super) fn monitor_bytes(&mut self, to: Reg) {
        self.asm.add(FP, self.asm.bias() - VM_WORDS * self.asm.word(), to);
        self.asm.sub(to, LMONITORS, to);
    }

    /// Locks the object in `%o0`, and leaves the displaced header in `%o1`. If another thread has
    /// the lock, it waits and goes back to `retry`, since the object may have moved.
    fn acquire(&mut self, retry: Label) {
        let [contended, locked] = self.asm.labels();
        self.asm.lock(O0, contended);
        self.asm.goto(locked);
        self.asm.bind(contended);
        self.call_runtime(Service::AwaitLock);
        self.asm.goto(retry);
        self.asm.bind(locked);
        self.asm.mov(G1, O1);
    }

    /// Moves the expression stack down, and puts `%o0` and `%o1` in the gap.
    fn push_monitor(&mut self) {
        let word = self.asm.word();
        self.asm.sub(SP, 2 * word, SP);
        self.shift_stack(LESP, Op::Add, LMONITORS, -2 * word);
        self.asm.store_word(O0, LMONITORS, -word);
        self.asm.store_word(O1, LMONITORS, -2 * word);
        self.asm.sub(LESP, 2 * word, LESP);
        self.asm.sub(LMONITORS, 2 * word, LMONITORS);
    }

    /// Moves the slots between `start` and `end` by `distance` bytes. `toward` leads to `end`.
    fn shift_stack(&mut self, start: Reg, toward: Op, end: Reg, distance: i64) {
        let (moved, asm, slot) = (self.asm.label(), &mut self.asm, G3);
        asm.mov(start, slot);
        let next = asm.label_here();
        asm.op(toward, slot, asm.word(), slot);
        asm.branch_if((slot, Condition::EQUAL, end), Width::Word, moved);
        asm.load_word(slot, 0, G1);
        asm.store_word(G1, slot, distance);
        asm.goto(next);
        asm.bind(moved);
    }

    /// It keeps the first scratch.
    fn unlock_youngest(&mut self) {
        self.asm.load_word(LMONITORS, self.asm.word(), G3);
        self.asm.load_word(LMONITORS, 0, G1);
        self.asm.unlock(G3, G1);
    }

    pub(super) fn monitor_enter(&mut self) {
        let retry = self.asm.label_here();
        let object = self.peek(ValueKind::Reference, 0, 0).reg();
        self.asm.branch_if_null(object, self.shared.null_pointer);
        self.acquire(retry);
        self.drop_slots(1);
        self.push_monitor();
    }

    /// The verifier has proved that locks nest, so it is the youngest that ends.
    pub(super) fn monitor_exit(&mut self) {
        self.drop_slots(1);
        self.unlock_youngest();
        let size = 2 * self.asm.word();
        self.shift_stack(LMONITORS, Op::Sub, LESP, size);
        for reg in [LMONITORS, LESP, SP] {
            self.asm.add(reg, size, reg);
        }
    }

    pub(super) fn return_from_method(&mut self, kind: Option<ValueKind>) {
        if let Some(kind) = kind {
            self.asm.load_value(kind, LESP, self.asm.word(), self.asm.returned(kind));
        }
        self.leave_frame();
    }

    /// Gives up the locks that are left, and gives the caller back its sp.
    pub(super) fn leave_frame(&mut self) {
        let (next, locked) = (self.asm.label_here(), self.asm.label());
        self.monitor_bytes(G1);
        self.asm.branch_if((G1, Condition::NOT_EQUAL, 0), Width::Int, locked);
        self.asm.ret_with_sp(I5_SAVED_SP);
        self.asm.bind(locked);
        self.unlock_youngest();
        self.asm.add(LMONITORS, 2 * self.asm.word(), LMONITORS);
        self.asm.goto(next);
    }
}
