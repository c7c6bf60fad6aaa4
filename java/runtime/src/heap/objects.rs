//! Objects, as Rust reads and makes them. Nothing here collects.

use std::{ops::Range, sync::Arc};

use sparcwalk_classes::Type;
use sparcwalk_isa::{Abi, Addr};

use super::cards;
use crate::{
    Failure, Jvm, Result,
    emit::size_of,
    layout::{CELL, class, object},
    link::{Class, ClassId, Classes, FieldSlot, Shape},
    memory::ReadMemory,
};

fn array_size(element: Type, length: u32, abi: Abi) -> u64 {
    (object::ELEMENTS as u64 + u64::from(length) * size_of(element, abi))
        .next_multiple_of(object::ALIGNMENT)
}

/// An object's size, and where its references are.
pub(super) struct Layout<'a> {
    pub size: u64,
    fields: &'a [Range<u64>],
    word: u64,
    /// The count of its elements, if those are references.
    elements: u64,
}

impl<'a> Layout<'a> {
    #[inline]
    pub fn of(object: Addr, classes: &'a Classes, memory: &impl ReadMemory) -> Result<Layout<'a>> {
        let word = memory.abi().word();
        Ok(match &classes.class_of(object, memory)?.shape {
            Shape::Instance { size, references } => {
                Layout { size: *size, fields: references, word, elements: 0 }
            }
            Shape::Array { element, .. } => {
                let length = memory.int(object.offset(object::LENGTH)) as u32;
                let count = if *element == Type::Reference { length.into() } else { 0 };
                let size = array_size(*element, length, memory.abi());
                Layout { size, fields: &[], word, elements: count }
            }
            Shape::Primitive => return Err(Failure::PrimitiveObject(object).into()),
        })
    }

    pub fn fields(&self, object: Addr) -> impl Iterator<Item = Addr> + use<'a> {
        let word = self.word as usize;
        self.fields
            .iter()
            .flat_map(move |run| run.clone().step_by(word).map(move |it| object.plus(it)))
    }

    /// Its elements, if those are references.
    pub fn elements(&self, object: Addr) -> Range<Addr> {
        let first = object.offset(object::ELEMENTS);
        first..first.plus(self.elements * self.word)
    }

    pub fn slots(&self, object: Addr) -> impl Iterator<Item = Addr> + use<'a> {
        let Range { start, end } = self.elements(object);
        self.fields(object).chain((start.0..end.0).step_by(self.word as usize).map(Addr))
    }

    pub fn has_slot(&self, object: Addr, slot: Addr) -> bool {
        self.elements(object).contains(&slot) || self.fields(object).any(|field| field == slot)
    }
}

/// Some elements of a `char[]`.
pub fn chars(array: Addr, start: u32, count: u32, memory: &impl ReadMemory) -> Vec<u16> {
    let mut bytes = vec![[0; 2]; count as usize];
    let first = array.offset(object::ELEMENTS).plus(2 * u64::from(start));
    memory.peek(first, bytes.as_flattened_mut());
    bytes.into_iter().map(u16::from_be_bytes).collect()
}

impl Classes {
    /// A field that the library declares. A subclass's field of the same name does not hide it.
    fn library_field(
        &self,
        object: Addr,
        name: &str,
        memory: &impl ReadMemory,
    ) -> Result<FieldSlot> {
        let class = self.class_of(object, memory)?;
        let ours = self.superclasses(class.id).filter(|it| it.name.starts_with("java/lang/"));
        let found = ours.filter_map(|it| self.find_field(it.id, |field| field.name == name)).last();
        let missing = || Failure::NoField(object, name.to_owned()).into();
        found.map(|(slot, _)| slot).ok_or_else(missing)
    }

    pub fn field(&self, object: Addr, name: &str, memory: &impl ReadMemory) -> Result<u64> {
        let FieldSlot { stored, place, .. } = self.library_field(object, name, memory)?;
        Ok(memory.number(object.plus(place), size_of(stored, memory.abi())))
    }

    pub fn utf16(&self, string: Addr, memory: &impl ReadMemory) -> Result<Vec<u16>> {
        let value = Addr(self.field(string, "value", memory)?);
        self.class_of(value, memory)?;
        Ok(chars(value, 0, memory.int(value.offset(object::LENGTH)) as u32, memory))
    }
}

/// [`Jvm::allocate`], or for a constant, which will live long, [`Jvm::allocate_tenured`].
type Allocator<'a> = fn(&mut Jvm<'a>, u64) -> Result<Addr>;

impl<'a> Jvm<'a> {
    pub fn class_of(&self, object: Addr) -> Result<Arc<Class>> {
        self.vm.classes.class_of(object, &self.guest).cloned()
    }

    pub fn size_of_object(&self, object: Addr) -> Result<u64> {
        Ok(Layout::of(object, &self.vm.classes, &self.guest)?.size)
    }

    /// The bytes in an instance of the class, or in an array of it with this length.
    pub fn size_of_new(&self, class: ClassId, length: u32) -> u64 {
        match self.vm.classes[class].shape {
            Shape::Instance { size, .. } => size,
            Shape::Array { element, .. } => array_size(element, length, self.guest.abi()),
            Shape::Primitive => object::FIELDS as u64,
        }
    }

    fn make(&mut self, class: ClassId, length: u32, allocate: Allocator<'a>) -> Result<Addr> {
        let object = allocate(self, self.size_of_new(class, length))?;
        let class = &self.vm.classes[class];
        self.guest.set_short_pointer(object.offset(object::CLASS), class.address);
        if matches!(class.shape, Shape::Array { .. }) {
            self.guest.set_int(object.offset(object::LENGTH), length.into());
        }
        Ok(object)
    }

    /// An instance ignores the length.
    pub fn new_object(&mut self, class: ClassId, length: u32) -> Result<Addr> {
        self.make(class, length, Jvm::allocate)
    }

    pub fn new_instance_of(&mut self, name: &str) -> Result<Addr> {
        let class = self.load_class(name)?;
        self.new_object(class, 0)
    }

    pub fn length(&self, array: Addr) -> u32 {
        self.guest.int(array.offset(object::LENGTH)) as u32
    }

    /// Stores an element of an array of references.
    pub fn set_element(&mut self, array: Addr, index: u64, value: Addr) {
        cards::write_barrier(array, &mut self.guest);
        let slot = array.offset(object::ELEMENTS).plus(index * self.guest.abi().word());
        self.guest.set_pointer(slot, value);
    }

    /// The bits of a field that the library declares.
    pub fn field(&self, object: Addr, name: &str) -> Result<u64> {
        self.vm.classes.field(object, name, &self.guest)
    }

    pub fn set_field(&mut self, object: Addr, name: &str, bits: u64) -> Result {
        let FieldSlot { stored, place, .. } =
            self.vm.classes.library_field(object, name, &self.guest)?;
        self.guest.set_number(object.plus(place), size_of(stored, self.guest.abi()), bits);
        Ok(())
    }

    pub fn set_reference(&mut self, object: Addr, name: &str, value: Addr) -> Result {
        cards::write_barrier(object, &mut self.guest);
        self.set_field(object, name, value.0)
    }

    pub fn text(&self, string: Addr) -> Result<String> {
        Ok(String::from_utf16_lossy(&self.vm.classes.utf16(string, &self.guest)?))
    }

    fn make_string(&mut self, text: &[u16], allocate: Allocator<'a>) -> Result<Addr> {
        let (chars, string) = (self.load_class("[C")?, self.load_class("java/lang/String")?);
        let (value, string) =
            (self.make(chars, text.len() as u32, allocate)?, self.make(string, 0, allocate)?);
        let bytes: Vec<u8> = text.iter().flat_map(|unit| unit.to_be_bytes()).collect();
        self.guest.write(value.offset(object::ELEMENTS), &bytes);
        self.set_reference(string, "value", value)?;
        Ok(string)
    }

    pub fn new_string(&mut self, text: &str) -> Result<Addr> {
        self.make_string(&text.encode_utf16().collect::<Vec<_>>(), Jvm::allocate)
    }

    /// The cell that holds the one string with this text.
    pub fn intern(&mut self, text: &[u16]) -> Result<Addr> {
        if let Some(cell) = self.vm.heap.interned.get(text) {
            return Ok(*cell);
        }
        let string = self.make_string(text, Jvm::allocate_tenured)?;
        let cell = self.add_interned(text, string)?;
        self.vm.heap.handles.push(cell);
        Ok(cell)
    }

    /// The same for `String.intern`, by which a string that is not known becomes the one.
    pub fn intern_object(&mut self, string: Addr) -> Result<Addr> {
        let text = self.vm.classes.utf16(string, &self.guest)?;
        self.vm.effort.add_bytes(2 * text.len() as u64);
        if let Some(cell) = self.vm.heap.interned.get(&*text) {
            return Ok(*cell);
        }
        let cell = self.add_interned(&text, string)?;
        self.vm.heap.statics.push(cell);
        Ok(cell)
    }

    fn add_interned(&mut self, text: &[u16], string: Addr) -> Result<Addr> {
        let cell = self.vm.metadata.take(CELL as u64)?;
        self.guest.set_pointer(cell, string);
        Arc::make_mut(&mut self.vm.heap.interned).insert(text.into(), cell);
        Ok(cell)
    }

    /// The cell that holds a class's `java.lang.Class`.
    pub fn mirror(&mut self, id: ClassId) -> Result<Addr> {
        let cell = self.guest.short_pointer(self.vm.classes[id].address.offset(class::MIRROR));
        if self.guest.pointer(cell) == Addr(0) {
            let class = self.load_class("java/lang/Class")?;
            let mirror = self.make(class, 0, Jvm::allocate_tenured)?;
            self.set_field(mirror, "id", id.0.into())?;
            self.guest.set_pointer(cell, mirror);
            self.vm.heap.handles.push(cell);
        }
        Ok(cell)
    }

    /// It stays with the object as that moves. The odd step visits every value before it repeats.
    pub fn identity_hash(&mut self, object: Addr) -> i32 {
        let at = object.offset(object::HASH);
        while self.guest.number(at, 2) == 0 {
            self.vm.heap.last_hash = self.vm.heap.last_hash.wrapping_add(0x9e37);
            self.guest.set_number(at, 2, self.vm.heap.last_hash.into());
        }
        // Spread over 31 bits, as programs expect of a hash.
        ((self.guest.number(at, 2) as u32).wrapping_mul(0x9e37_79b1) >> 1) as i32
    }
}
