//! Allocation, the write barrier, locks, type tests, method lookup and calls.

use sparcwalk_classes::Type;
use sparcwalk_isa::{Abi, Addr, Op, Reg};

use super::{Assembler, Condition, Label, Width, assembler::RegisterOrConstant, reg::*};
use crate::layout::{card::*, class, global, method, object, thread};

/// A longer array is left to the runtime, so that its size cannot overflow here.
const LONGEST_INLINE_ARRAY: i64 = 4000;

pub const fn element_shift(stored: Type, abi: Abi) -> i64 {
    match (stored, abi) {
        (Type::Boolean | Type::Byte, _) => 0,
        (Type::Char | Type::Short, _) => 1,
        (Type::Int | Type::Float, _) | (Type::Reference, Abi::Bits32) => 2,
        (Type::Long | Type::Double, _) | (Type::Reference, Abi::Bits64) => 3,
    }
}

/// The bytes in a field or an element.
pub const fn size_of(stored: Type, abi: Abi) -> u64 {
    1 << element_shift(stored, abi)
}

impl Assembler {
    pub fn branch_if_null(&mut self, reference: Reg, to: Label) {
        self.branch_if((reference, Condition::EQUAL, 0), Width::Word, to);
    }

    pub fn branch_if_pending(&mut self, to: Label) {
        self.load_word(THREAD, thread::PENDING, G1);
        self.branch_if((G1, Condition::NOT_EQUAL, 0), Width::Word, to);
    }

    /// Branches if the stack is too deep, or the thread has been asked to stop.
    pub fn poll(&mut self, to: Label) {
        self.load_word(THREAD, thread::STACK_LIMIT, G1);
        self.branch_if((SP, Condition::BELOW_OR_EQUAL, G1), Width::Word, to);
    }

    /// Branches unless the class is initialized, or this thread is initializing it.
    pub fn branch_if_uninitialized(&mut self, class: Reg, to: Label) {
        let ready = self.label();
        self.load_int(class, class::STATE, G1);
        self.branch_if((G1, Condition::EQUAL, class::INITIALIZED), Width::Int, ready);
        self.branch_if((G1, Condition::NOT_EQUAL, THREAD), Width::Int, to);
        self.bind(ready);
    }

    /// Leaves in `%g3` the address from which the element lies at `ELEMENTS`. At `outside`, `%g1`
    /// has the length.
    pub fn element_address(&mut self, stored: Type, array: Reg, index: Reg, outside: Label) {
        self.load_int(array, object::LENGTH, G1);
        self.branch_if((index, Condition::ABOVE_OR_EQUAL, G1), Width::Int, outside);
        self.scale(index, element_shift(stored, self.abi), G3);
        self.add(array, G3, G3);
    }

    /// A whole word from an int that is not negative.
    fn scale(&mut self, count: Reg, shift: impl RegisterOrConstant, to: Reg) {
        self.op(Op::Sll, count, shift, to);
        if self.is_64_bit() {
            self.op(Op::Srl, to, 0, to);
        }
    }

    /// Marks the card and deck of the object's start. It comes before the store, so that no
    /// instruction sees an unmarked pointer. It keeps `%g3`.
    pub fn write_barrier(&mut self, object: Reg) {
        self.mov(i64::from(MARKED), G4);
        for (table, bits) in [(CARDS, CARD_BITS), (DECKS, DECK_BITS)] {
            self.shift_right(object, bits.into(), G1);
            self.store(Op::Stb, G4, table, G1);
        }
    }

    /// Takes `%g3` bytes of the nursery, which is zeroed.
    fn allocate(&mut self, class: Reg, to: Reg, full: Label) {
        let top = self.set_base(global::NURSERY_TOP, G1);
        self.load_word(G1, top, to);
        self.load_word(G1, top + global::NURSERY_END.since(global::NURSERY_TOP), G4);
        self.add(to, G3, G3);
        self.branch_if((G3, Condition::ABOVE, G4), Width::Word, full);
        self.store_word(G3, G1, top);
        self.store_int(class, to, object::CLASS);
    }

    pub fn allocate_instance(&mut self, class: Reg, to: Reg, slow: Label) {
        self.load_int(class, class::SIZE, G3);
        self.allocate(class, to, slow);
    }

    /// A negative length goes to `slow` too.
    pub fn allocate_array(&mut self, class: Reg, length: Reg, to: Reg, slow: Label) {
        let padding = object::ALIGNMENT as i64 - 1;
        self.branch_if((length, Condition::ABOVE, LONGEST_INLINE_ARRAY), Width::Int, slow);
        self.load_int(class, class::SIZE, G3);
        self.scale(length, G3, G3);
        self.add(G3, object::ELEMENTS + padding, G3);
        self.op(Op::Andn, G3, padding, G3);
        self.allocate(class, to, slow);
        self.store_int(length, to, object::LENGTH);
    }

    /// Leaves the displaced header in `%g1`: 0, or this thread's id if it had the lock already.
    /// Threads switch only at safepoints, so nothing here needs to be atomic.
    pub fn lock(&mut self, object: Reg, contended: Label) {
        let free = self.label();
        self.load(Op::Lduh, object, object::OWNER, G1);
        self.load(Op::Lduh, THREAD, thread::LOCK_ID, G3);
        self.branch_if((G1, Condition::EQUAL, 0), Width::Int, free);
        self.branch_if((G1, Condition::NOT_EQUAL, G3), Width::Int, contended);
        self.bind(free);
        self.store(Op::Sth, G3, object, object::OWNER);
    }

    pub fn unlock(&mut self, object: Reg, header: Reg) {
        self.store(Op::Sth, header, object, object::OWNER);
    }

    /// Branches unless the object, which is not null, can be cast to `class`. It keeps `%g3`.
    pub fn branch_unless_instance(&mut self, object: Reg, class: Reg, to: Label) {
        self.load_int(object, object::CLASS, G4);
        self.load_int(G4, class::SUPERTYPES, G4);
        self.search(class, 4, to);
    }

    /// Branches unless the array can hold `value`. It keeps `%g3`.
    pub fn branch_unless_storable(&mut self, value: Reg, array: Reg, to: Label) {
        let null = self.label();
        self.branch_if_null(value, null);
        self.load_int(array, object::CLASS, G5);
        self.load_int(G5, class::COMPONENT, G5);
        self.branch_unless_instance(value, G5, to);
        self.bind(null);
    }

    /// Finds in `METHOD` what the receiver's class has for a selector.
    pub fn find_interface_method(&mut self, receiver: Reg, selector: Reg, missing: Label) {
        self.load_int(receiver, object::CLASS, G4);
        self.load_int(G4, class::ITABLE, G4);
        self.search(selector, 8, missing);
        self.load_int(G4, -4, METHOD);
    }

    /// Goes on in the method in `METHOD`, as a compiled caller would.
    pub fn enter_compiled(&mut self) {
        self.load_int(METHOD, method::FROM_COMPILED, G3);
        self.jump(G3);
        self.nop();
    }

    /// Calls the code in `%g3` as the interpreter does, which takes its sp back afterwards.
    /// Gives the return point.
    pub fn call_interpreted(&mut self) -> Addr {
        self.mov(SP, LLAST_SP);
        self.call_register(G3);
        self.mov(SP, O5_SAVED_SP);
        let return_point = self.here();
        self.mov(LLAST_SP, SP);
        return_point
    }

    /// Searches the list at `%g4`, and leaves that just past the entry found.
    fn search(&mut self, wanted: Reg, stride: i64, missing: Label) {
        let next = self.label_here();
        self.load_int(G4, 0, G1);
        self.add(G4, stride, G4);
        self.branch_if((G1, Condition::EQUAL, G0), Width::Int, missing);
        self.branch_if((G1, Condition::NOT_EQUAL, wanted), Width::Int, next);
    }
}
