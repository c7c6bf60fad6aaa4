//! The bytecodes that make objects, index arrays and test types.

use sparcwalk_classes::{
    Type,
    ValueKind::{self, Reference},
};
use sparcwalk_isa::{Op, Reg};

use super::Templates;
use super::fields::RESOLVED;
use crate::{
    emit::{Assembler, Condition, Label, Registers, Width, reg::*},
    layout::{TRANSFER, entry, global, object},
    services::Service,
};

impl Templates<'_> {
    /// Gives the array under an index and `above` more slots, with its element's address in `%g3`.
    fn element(&mut self, stored: Type, above: usize) -> Reg {
        let array = self.peek(Reference, above + 1, 2).reg();
        let index = self.peek(ValueKind::Int, above, 1).reg();
        self.asm.branch_if_null(array, self.shared.null_pointer);
        self.asm.element_address(stored, array, index, self.shared.out_of_bounds);
        array
    }

    pub(super) fn array_load(&mut self, stored: Type) {
        let value = self.asm.scratch(stored.kind(), 0);
        self.element(stored, 0);
        self.asm.load_typed(stored, G3, object::ELEMENTS, value);
        self.replace(2, stored.kind(), value);
    }

    pub(super) fn array_store(&mut self, stored: Type) {
        let value = self.peek(stored.kind(), 0, 0);
        let array = self.element(stored, stored.kind().slots());
        if stored == Type::Reference {
            self.raise_if(Service::BadStore, |asm, misfit| {
                asm.branch_unless_storable(value.reg(), array, misfit)
            });
            self.asm.write_barrier(array);
        }
        self.asm.store_typed(stored, value, G3, object::ELEMENTS);
        self.drop_slots(2 + stored.kind().slots() as i64);
    }

    pub(super) fn array_length(&mut self) {
        let array = self.peek(Reference, 0, 0);
        self.asm.branch_if_null(array.reg(), self.shared.null_pointer);
        self.asm.load_int(array.reg(), object::LENGTH, array.reg());
        self.replace(1, ValueKind::Int, array);
    }

    /// Allocates in `%o0` an object of the resolved class, inline or else by `service`.
    fn allocate(&mut self, service: Service, inline: impl FnOnce(&mut Assembler, Label)) {
        let [slow, made] = self.asm.labels();
        inline(&mut self.asm, slow);
        self.asm.goto(made);
        self.asm.bind(slow);
        self.asm.mov(RESOLVED, O0);
        self.call_runtime(service);
        self.asm.bind(made);
    }

    pub(super) fn new_instance(&mut self) {
        self.resolve_and_initialize(entry::CLASS);
        self.allocate(Service::New, |asm, slow| asm.allocate_instance(RESOLVED, O0, slow));
        self.replace(0, Reference, Registers::Word(O0));
    }

    pub(super) fn new_primitive_array(&mut self) {
        self.operand((1, 1), false, G3);
        self.asm.op(Op::Sll, G3, 2, G3);
        self.asm.set_address(global::ARRAY_CLASSES, G1);
        self.asm.load_int(G1, G3, RESOLVED);
        self.new_array();
    }

    pub(super) fn new_reference_array(&mut self) {
        self.resolve(entry::ARRAY_CLASS, 2);
        self.new_array();
    }

    fn new_array(&mut self) {
        self.asm.load_int(LESP, self.asm.word(), O1);
        self.allocate(Service::NewArray, |asm, slow| asm.allocate_array(RESOLVED, O1, O0, slow));
        self.replace(1, Reference, Registers::Word(O0));
    }

    pub(super) fn new_multi_array(&mut self) {
        self.resolve(entry::CLASS, 2);
        self.operand((3, 1), false, O1);
        let (asm, left, from, to) = (&mut self.asm, O2, G3, G4);
        asm.mov(O1, left);
        asm.mov(LESP, from);
        asm.set_address(TRANSFER.start, to);
        let next = asm.label_here();
        asm.add(from, asm.word(), from);
        asm.load_int(from, 0, G1);
        asm.store_int(G1, to, 0);
        asm.add(to, 4, to);
        asm.op(Op::Subcc, left, 1, left);
        asm.branch(Condition::GREATER, Width::Int, next);
        asm.mov(RESOLVED, O0);
        self.call_runtime(Service::NewMultiArray);
        self.operand((3, 1), false, G3);
        self.asm.shift_left(G3, i64::from(self.asm.word().ilog2()), G3);
        self.asm.add(LESP, G3, LESP);
        self.replace(0, Reference, Registers::Word(O0));
    }

    /// Null needs no class, so it resolves none. At `other`, the object is in `%o0`.
    fn test_type(&mut self, null: Label, other: Label) {
        let object = self.peek(Reference, 0, 0).reg();
        self.asm.branch_if_null(object, null);
        self.resolve(entry::CLASS, 2);
        self.peek(Reference, 0, 0);
        self.asm.branch_unless_instance(object, RESOLVED, other);
    }

    pub(super) fn check_cast(&mut self) {
        let [passed, failed] = self.asm.labels();
        self.test_type(passed, failed);
        self.asm.goto(passed);
        self.asm.bind(failed);
        self.asm.mov(RESOLVED, O1);
        self.raise(Service::BadCast);
        self.asm.bind(passed);
    }

    pub(super) fn instance_of(&mut self) {
        let [no, answered] = self.asm.labels();
        self.test_type(no, no);
        self.asm.mov(1, O0);
        self.asm.goto(answered);
        self.asm.bind(no);
        self.asm.mov(0, O0);
        self.asm.bind(answered);
        self.replace(1, ValueKind::Int, Registers::Word(O0));
    }
}
