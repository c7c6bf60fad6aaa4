//! The constant pool cache, and the bytecodes that load constants and fields through it.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::Reg;

use super::{Form, Templates};
use crate::{
    Mistake,
    emit::{Condition, Label, Width, reg::*},
    layout::{entry, type_code},
    services::Service,
};

/// The bytecode's entry in the cache, and the field of it that was tested.
pub const ENTRY: Reg = O5;
pub const RESOLVED: Reg = O4;

/// How fields are moved. The cache names any other type by one of these.
const FIELD_TYPES: [Type; 6] =
    [Type::Reference, Type::Int, Type::Long, Type::Byte, Type::Char, Type::Short];
const FIELD_LENGTH: i64 = 3;
const LDC2_W: u8 = 0x14;

impl Templates<'_> {
    pub(super) fn find_entry(&mut self, index_bytes: i64) {
        self.operand((1, index_bytes), false, ENTRY);
        self.asm.shift_left(ENTRY, entry::SHIFT, ENTRY);
        self.asm.add(LCPOOL_CACHE, ENTRY, ENTRY);
    }

    /// Loads a field of the entry, once the runtime has filled it in. Gives where to try again.
    pub(super) fn resolve(&mut self, field: i64, index_bytes: i64) -> Label {
        let [retry, look] = self.asm.labels();
        self.asm.goto(look);
        self.asm.bind(retry);
        self.pass_bytecode();
        self.call_runtime(Service::Resolve);
        self.asm.bind(look);
        self.find_entry(index_bytes);
        self.asm.load_int(ENTRY, field, RESOLVED);
        self.asm.branch_if((RESOLVED, Condition::EQUAL, 0), Width::Int, retry);
        look
    }

    pub(super) fn resolve_and_initialize(&mut self, field: i64) {
        let (retry, uninitialized, ready) =
            (self.resolve(field, 2), self.asm.label(), self.asm.label());
        self.asm.load_int(ENTRY, entry::CLASS, O0);
        self.asm.branch_if_uninitialized(O0, uninitialized);
        self.asm.goto(ready);
        self.asm.bind(uninitialized);
        self.call_runtime(Service::Initialize);
        self.asm.goto(retry);
        self.asm.bind(ready);
    }

    /// Emits `case` for each of `types`, and runs the one that the entry names. None may fall through.
    pub(super) fn for_each_type(&mut self, types: &[Type], case: impl Fn(&mut Self, Type)) {
        self.asm.load_int(ENTRY, entry::TYPE, O3);
        for stored in types {
            let other = self.asm.label();
            self.asm.branch_if((O3, Condition::NOT_EQUAL, type_code(*stored)), Width::Int, other);
            case(self, *stored);
            self.asm.bind(other);
        }
    }

    /// A slot is a word, and an int fills the start of both it and a cell: so a word will do.
    pub(super) fn load_constant(&mut self, form: Form) {
        let kind = if form.opcode == LDC2_W { ValueKind::Long } else { ValueKind::Reference };
        let value = self.asm.scratch(kind, 0);
        self.resolve(entry::CELL, form.length - 1);
        self.asm.load_value(kind, RESOLVED, 0, value);
        self.replace(0, kind, value);
    }

    pub(super) fn get_static(&mut self) {
        self.resolve_and_initialize(entry::CELL);
        self.load_field(0);
    }

    pub(super) fn get_field(&mut self) {
        self.resolve(entry::OFFSET, 2);
        self.add_object(0);
        self.load_field(1);
    }

    /// Makes the field's offset its address, and gives the object.
    fn add_object(&mut self, above: usize) -> Reg {
        let object = self.peek(ValueKind::Reference, above, 1).reg();
        self.asm.branch_if_null(object, self.shared.null_pointer);
        self.asm.add(object, RESOLVED, RESOLVED);
        object
    }

    fn load_field(&mut self, popped: usize) {
        self.for_each_type(&FIELD_TYPES, |templates, stored| {
            let value = templates.asm.scratch(stored.kind(), 0);
            templates.asm.load_typed(stored, RESOLVED, 0, value);
            templates.replace(popped, stored.kind(), value);
            templates.dispatch(FIELD_LENGTH);
        });
    }

    /// A static field is a root, so it needs no barrier.
    pub(super) fn put_static(&mut self) {
        self.resolve_and_initialize(entry::CELL);
        self.for_each_type(&FIELD_TYPES, |templates, stored| templates.store_field(stored, 0));
    }

    pub(super) fn put_field(&mut self) {
        self.resolve(entry::OFFSET, 2);
        self.for_each_type(&FIELD_TYPES, |templates, stored| {
            let object = templates.add_object(stored.kind().slots());
            if stored == Type::Reference && templates.mistake != Some(Mistake::Barrier) {
                templates.asm.write_barrier(object);
            }
            templates.store_field(stored, 1);
        });
    }

    fn store_field(&mut self, stored: Type, objects: usize) {
        let value = self.peek(stored.kind(), 0, 0);
        self.asm.store_typed(stored, value, RESOLVED, 0);
        self.drop_slots((stored.kind().slots() + objects) as i64);
        self.dispatch(FIELD_LENGTH);
    }
}
