//! Fields, arrays, allocation and type tests.

use sparcwalk_classes::{
    Instruction, Type,
    ValueKind::{self, Reference},
};
use sparcwalk_isa::{Addr, Reg};

use super::{Translator, exits::Argument, states::Moment};
use crate::{
    Mistake,
    emit::{
        Assembler, Home, Label,
        reg::{G1, G3, G5, O0, O1},
    },
    layout::{TRANSFER, object},
    link::{ClassId, FieldSlot},
    services::Service,
};

impl Translator<'_> {
    pub(super) fn null_check(&mut self, reference: Reg) {
        let null = self.throws(Service::NullPointer, Vec::new());
        self.asm.branch_if_null(reference, null);
    }

    /// It comes before anything is popped.
    pub(super) fn ensure_initialized(&mut self, class: ClassId) {
        if self.vm.is_initialized(class) {
            return;
        }
        self.settle();
        let (uninitialized, ready) =
            self.calls_runtime(Service::Initialize, Moment::Before, vec![Argument::Register(O0)]);
        self.asm.set_address(self.vm.classes[class].address, O0);
        self.asm.branch_if_uninitialized(O0, uninitialized);
        self.asm.bind(ready);
    }

    /// Objects move, so code holds only the address of a cell.
    pub(super) fn load_handle(&mut self, cell: Addr) {
        let offset = self.asm.set_base(cell, G3);
        self.produce(Reference, |asm, to| asm.load_word(G3, offset, to.reg()));
    }

    pub(super) fn field(
        &mut self,
        instruction: &Instruction,
        FieldSlot { holder, stored, place }: FieldSlot,
    ) {
        let is_static =
            matches!(instruction, Instruction::GetStatic(_) | Instruction::PutStatic(_));
        if is_static {
            self.ensure_initialized(holder);
        }
        let stores = matches!(instruction, Instruction::PutStatic(_) | Instruction::PutField(_));
        let value = stores.then(|| self.pop_and_read(0));
        let (base, offset) = match is_static {
            true => (G3, self.asm.set_base(Addr(place), G3)),
            false => self.instance_field(place as i64, stores && stored == Type::Reference),
        };
        match value {
            Some(value) => self.asm.store_typed(stored, value, base, offset),
            None => self.produce(stored.kind(), |asm, to| asm.load_typed(stored, base, offset, to)),
        }
    }

    fn instance_field(&mut self, offset: i64, needs_barrier: bool) -> (Reg, i64) {
        let object = self.pop_and_read(1).reg();
        self.null_check(object);
        if needs_barrier && self.vm.options.mistake != Some(Mistake::Barrier) {
            self.asm.write_barrier(object);
        }
        if Assembler::fits(offset + 4) {
            return (object, offset);
        }
        self.asm.set(offset, G3);
        self.asm.add(object, G3, G3);
        (G3, 0)
    }

    /// Pops an index and an array, and gives the array, with its element's address in `%g3`.
    fn element(&mut self, stored: Type) -> Reg {
        let (index, array) = (self.pop_and_read(1).reg(), self.pop_and_read(2).reg());
        self.null_check(array);
        let outside = self.throws(Service::OutOfBounds, [index, G1].map(Argument::Register).into());
        self.asm.element_address(stored, array, index, outside);
        array
    }

    pub(super) fn array_load(&mut self, stored: Type) {
        self.element(stored);
        self.produce(stored.kind(), |asm, to| asm.load_typed(stored, G3, object::ELEMENTS, to));
    }

    pub(super) fn array_store(&mut self, stored: Type) {
        let (value, array) = (self.pop_and_read(0), self.element(stored));
        if stored == Type::Reference {
            let misfit = self.throws(Service::BadStore, vec![Argument::Register(value.reg())]);
            self.asm.branch_unless_storable(value.reg(), array, misfit);
            self.asm.write_barrier(array);
        }
        self.asm.store_typed(stored, value, G3, object::ELEMENTS);
    }

    pub(super) fn array_length(&mut self) {
        let array = self.pop_and_read(0).reg();
        self.null_check(array);
        self.produce(ValueKind::Int, |asm, to| asm.load_int(array, object::LENGTH, to.reg()));
    }

    pub(super) fn with_class(&mut self, instruction: &Instruction, class: ClassId) {
        let address = self.vm.classes[class].address;
        match instruction {
            Instruction::New(_) => {
                self.ensure_initialized(class);
                self.settle();
                self.allocate(Service::New, address, |asm, slow| {
                    asm.allocate_instance(G5, O0, slow)
                });
            }
            Instruction::NewMultiArray(_, count) => self.new_multi_array(address, (*count).into()),
            Instruction::CheckCast(_) => self.check_cast(address),
            Instruction::InstanceOf(_) => self.instance_of(address),
            _ => {
                self.settle();
                let length = self.pop();
                self.copy(length, O1.into());
                self.allocate(Service::NewArray, address, |asm, slow| {
                    asm.allocate_array(G5, O1, O0, slow)
                });
            }
        }
    }

    /// `inline` finds the class in `%g5`. If the frame is deoptimized in the service, the
    /// interpreter allocates again.
    fn allocate(
        &mut self,
        service: Service,
        class: Addr,
        inline: impl FnOnce(&mut Assembler, Label),
    ) {
        let (slow, made) =
            self.calls_runtime(service, Moment::Before, vec![Argument::Address(class)]);
        if self.vm.options.stress.deopt {
            self.asm.goto(slow);
        } else {
            self.asm.set_address(class, G5);
            inline(&mut self.asm, slow);
        }
        self.asm.bind(made);
        self.push_result(Reference);
    }

    fn new_multi_array(&mut self, class: Addr, count: i64) {
        self.settle();
        self.asm.set_address(TRANSFER.start, G3);
        for nth in 0..count {
            let length = self.pop();
            self.copy(length, Home::Memory(G3, 4 * nth));
        }
        self.asm.mov(count, O1);
        self.allocate(Service::NewMultiArray, class, Assembler::goto);
    }

    fn check_cast(&mut self, class: Addr) {
        let (operand, passed) = (self.pop(), self.asm.label());
        let object = self.read(operand, 0).reg();
        let failed = self
            .throws(Service::BadCast, vec![Argument::Register(object), Argument::Address(class)]);
        self.asm.branch_if_null(object, passed);
        self.asm.set_address(class, G5);
        self.asm.branch_unless_instance(object, G5, failed);
        self.asm.bind(passed);
        self.push(Reference, operand.value);
    }

    fn instance_of(&mut self, class: Addr) {
        let (object, answered) = (self.pop_and_read(0).reg(), self.asm.label());
        self.asm.mov(0, G3);
        self.asm.branch_if_null(object, answered);
        self.asm.set_address(class, G5);
        self.asm.branch_unless_instance(object, G5, answered);
        self.asm.mov(1, G3);
        self.asm.bind(answered);
        self.produce(ValueKind::Int, |asm, to| asm.mov(G3, to.reg()));
    }
}
