//! Generates the interpreter: a template of SPARC code for each opcode.
//!
//! Every value is on the expression stack between two bytecodes. A template calls the runtime
//! before it pops anything, or else drops the whole stack, so the verifier's maps are exact.

mod calls;
mod control;
mod fields;
mod frames;
mod objects;
mod slots;

use sparcwalk_classes::{Instruction, Invoke, ValueKind, decode};
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_walker::code_map::{BlobKind, ResumePoints};

use crate::{
    Mistake,
    emit::{Assembler, Label, Registers, reg::*},
    layout::trap,
    services::Service,
    stubs::{Generated, Stubs},
};

const WIDE: u8 = 0xc4;
const OPCODES: usize = 256;
/// The templates' addresses: those of the opcodes, then those of their wide forms.
pub const DISPATCH_TABLE_BYTES: u64 = 2 * 4 * OPCODES as u64;

struct Templates<'a> {
    asm: Assembler,
    stubs: &'a Stubs,
    table: Addr,
    mistake: Option<Mistake>,
    shared: Shared,
}

/// The code that templates branch to.
struct Shared {
    /// Moves `Lbcp` by the offset in `%o2`.
    taken: Label,
    /// Looks for the pending exception's handler.
    exception: Label,
    /// Leaves the frame with the exception still pending.
    unwind: Label,
    null_pointer: Label,
    /// Takes the index in `%o2` and the length in `%g1`.
    out_of_bounds: Label,
    /// Calls `METHOD` with the arguments on the stack.
    invoke: Label,
    /// Calls the code in `%g3`.
    call: Label,
    /// Locks for a synchronized method, then begins it.
    lock_method: Label,
}

/// One way in which an instruction is spelled.
#[derive(Clone, Copy)]
struct Form {
    opcode: u8,
    length: i64,
    is_wide: bool,
}

/// Gives the code, and what the dispatch table at `table` is to hold. Its entries go into `stubs`.
pub fn generate(
    mut asm: Assembler,
    stubs: &mut Stubs,
    table: Addr,
    mistake: Option<Mistake>,
) -> (Generated, Vec<Addr>) {
    let [taken, exception, unwind, null_pointer, out_of_bounds, invoke, call, lock_method] =
        asm.labels();
    let shared =
        Shared { taken, exception, unwind, null_pointer, out_of_bounds, invoke, call, lock_method };
    let mut templates = Templates { asm, stubs, table, mistake, shared };

    let entry = templates.method_entry();
    let unpacker = templates.unpacker();
    let (return_point, continue_after_call) = templates.call_and_return();
    let reexecute = templates.reexecute_point();
    let reexecute_past_stop = templates.reexecute_past_stop();
    templates.taken_branch();
    templates.exceptions();
    let dispatch_table = templates.all_opcodes();

    const ATHROW: usize = 0xbf;
    let mut code = Generated::new("interpreter", BlobKind::Interpreter, templates.asm);
    code.blob.resume_points = Some(ResumePoints {
        return_point: return_point.into(),
        continue_after_call: continue_after_call.into(),
        throw: dispatch_table[ATHROW].into(),
        reexecute: reexecute.into(),
    });
    code.blob.bytecode_entries = dispatch_table[..OPCODES].iter().map(|pc| (*pc).into()).collect();
    (stubs.interpreter, stubs.unpacker) = (entry.start.get(), unpacker.start.get());
    stubs.reexecute_past_stop = reexecute_past_stop;
    code.blob.method_entries = vec![entry, unpacker];
    (code, dispatch_table)
}

impl Templates<'_> {
    fn all_opcodes(&mut self) -> Vec<Addr> {
        let refused = self.asm.here();
        self.asm.trap(trap::UNREACHABLE);
        let mut table = Vec::new();
        for (is_wide, opcode) in
            [false, true].into_iter().flat_map(|it| (0..=u8::MAX).map(move |op| (it, op)))
        {
            let start = self.asm.here();
            let mut sample = [0; 32];
            sample[..2].copy_from_slice(&if is_wide { [WIDE, opcode] } else { [opcode, 0] });
            match decode(&sample, 0) {
                _ if opcode == WIDE && !is_wide => self.dispatch_wide(),
                Ok((instruction, length)) => {
                    self.template(&instruction, Form { opcode, length: length.into(), is_wide });
                }
                Err(_) => {}
            }
            table.push(if self.asm.here() == start { refused } else { start });
        }
        table
    }

    /// Only the kind of `instruction` counts: its operands are read as it executes.
    fn template(&mut self, instruction: &Instruction, form: Form) {
        use Instruction as I;
        // A stop is at the first instruction. These may have to begin again, and then skip that.
        if matches!(
            instruction,
            I::GetStatic(_) | I::PutStatic(_) | I::Invoke(Invoke::Static, _) | I::MonitorEnter
        ) || matches!(
            instruction,
            I::New(_) | I::NewArray(_) | I::NewReferenceArray(_) | I::NewMultiArray(..)
        ) {
            self.asm.nop();
        }
        match *instruction {
            I::Nop => {}
            I::Push(kind, bits) => self.push_constant(kind, bits, form),
            I::LoadConstant(_) => self.load_constant(form),
            I::Load(kind, index) => self.load_local(kind, index, form),
            I::Store(kind, index) => self.store_local(kind, index, form),
            I::Increment(..) => self.increment(form),
            I::ArrayLoad(stored) => self.array_load(stored),
            I::ArrayStore(stored) => self.array_store(stored),
            I::ArrayLength => self.array_length(),
            I::Shuffle(shuffle) => self.shuffle(shuffle),
            I::Arithmetic(operation, kind) => self.arithmetic(operation, kind),
            I::Negate(kind) => self.negate(kind),
            I::Convert(kind, target) => self.convert(kind, target),
            I::Compare(kind, unordered) => self.compare(kind, unordered),
            I::IfZero(comparison, kind, _) => self.conditional(comparison, kind, 1),
            I::If(comparison, kind, _) => self.conditional(comparison, kind, 2),
            I::Goto(_) => return self.goto(form),
            I::Switch { .. } => return self.switch(form),
            I::Return(kind) => return self.return_from_method(kind),
            I::GetStatic(_) => return self.get_static(),
            I::PutStatic(_) => return self.put_static(),
            I::GetField(_) => return self.get_field(),
            I::PutField(_) => return self.put_field(),
            I::Invoke(how, _) => return self.invoke(how),
            I::New(_) => self.new_instance(),
            I::NewArray(_) => self.new_primitive_array(),
            I::NewReferenceArray(_) => self.new_reference_array(),
            I::NewMultiArray(..) => self.new_multi_array(),
            I::Throw => return self.throw(),
            I::CheckCast(_) => self.check_cast(),
            I::InstanceOf(_) => self.instance_of(),
            I::MonitorEnter => self.monitor_enter(),
            I::MonitorExit => self.monitor_exit(),
        }
        self.dispatch(form.length);
    }

    /// Goes on with the bytecode this many bytes further.
    fn dispatch(&mut self, length: i64) {
        self.find_template(length, 0);
        self.asm.jump(G3);
        self.asm.add(LBCP, length, LBCP);
    }

    fn dispatch_wide(&mut self) {
        self.find_template(1, OPCODES as i64);
        self.asm.jump(G3);
        self.asm.nop();
    }

    /// Loads `%g3` with the template for the opcode that lies `at` bytes further.
    fn find_template(&mut self, at: i64, first: i64) {
        self.asm.load(Op::Ldub, LBCP, at, G3);
        if first != 0 {
            self.asm.add(G3, first, G3);
        }
        self.asm.op(Op::Sll, G3, 2, G3);
        self.asm.load_int(DISPATCH_TABLE, G3, G3);
    }

    /// Reads an operand of `bytes` bytes, `at` bytes into the bytecode, as a whole word.
    fn operand(&mut self, (at, bytes): (i64, i64), is_signed: bool, to: Reg) {
        self.asm.load(if is_signed { Op::Ldsb } else { Op::Ldub }, LBCP, at, to);
        for next in at + 1..at + bytes {
            self.asm.load(Op::Ldub, LBCP, next, G1);
            self.asm.shift_left(to, 8, to);
            self.asm.op(Op::Or, to, G1, to);
        }
    }

    /// Loads the value that lies under `above` slots.
    fn peek(&mut self, kind: ValueKind, above: usize, nth_scratch: u8) -> Registers {
        let held = self.asm.scratch(kind, nth_scratch);
        self.asm.load_value(kind, LESP, (1 + above as i64) * self.asm.word(), held);
        held
    }

    fn drop_slots(&mut self, count: i64) {
        if count != 0 {
            self.asm.add(LESP, count * self.asm.word(), LESP);
        }
    }

    /// Pops `popped` slots, and pushes a value.
    fn replace(&mut self, popped: usize, kind: ValueKind, value: Registers) {
        let dropped = popped as i64 - kind.slots() as i64;
        self.asm.store_value(kind, value, LESP, (1 + dropped) * self.asm.word());
        self.drop_slots(dropped);
    }

    /// Its arguments are in the outs. An exception that it raises is thrown.
    fn call_runtime(&mut self, service: Service) {
        self.asm.call_stub(self.stubs.of(service));
        self.asm.branch_if_pending(self.shared.exception);
    }

    /// Makes the method and `Lbcp` the first arguments of a service.
    fn pass_bytecode(&mut self) {
        self.asm.mov(LMETHOD, O0);
        self.asm.mov(LBCP, O1);
    }

    fn drop_stack(&mut self) {
        self.asm.sub(LMONITORS, self.asm.word(), LESP);
    }

    /// Calls a service that always throws.
    fn raise(&mut self, service: Service) {
        self.drop_stack();
        self.asm.call_stub(self.stubs.of(service));
        self.asm.goto(self.shared.exception);
    }

    /// Raises if the code of `test` branches to the label that it is given.
    fn raise_if(&mut self, service: Service, test: impl FnOnce(&mut Assembler, Label)) {
        let [failed, passed] = self.asm.labels();
        test(&mut self.asm, failed);
        self.asm.goto(passed);
        self.asm.bind(failed);
        self.raise(service);
        self.asm.bind(passed);
    }

    /// Adds one to the profile's counter for the byte `nth` into this bytecode.
    fn count(&mut self, nth: i64) {
        self.asm.op(Op::Sll, LBCP, 2, G1);
        self.asm.load_int(G1, 4 * nth, G3);
        self.asm.add(G3, 1, G3);
        self.asm.store_int(G3, G1, 4 * nth);
    }
}
