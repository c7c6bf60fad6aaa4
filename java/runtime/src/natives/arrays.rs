//! `Object.clone` and `System.arraycopy`, with the messages of `java`.

use sparcwalk_classes::Type;
use sparcwalk_isa::Addr;

use crate::{
    Jvm, Result,
    emit::size_of,
    heap::cards::write_barrier,
    layout::object,
    link::{ClassId, Shape},
    memory::ReadMemory,
    throw,
};

/// One side of an `arraycopy`.
struct CopyRange {
    role: &'static str,
    array: Addr,
    start: i64,
    element: Type,
    component: ClassId,
}

impl CopyRange {
    fn type_name(&self) -> &'static str {
        if self.element == Type::Reference { "object array" } else { self.element.keyword() }
    }
}

impl Jvm<'_> {
    pub(super) fn clone_argument(&mut self) -> Result<Addr> {
        let (class, cloneable) =
            (self.class_of(self.reference_at(0))?, self.load_class("java/lang/Cloneable")?);
        if !class.is_subtype_of(cloneable) {
            return throw("CloneNotSupportedException", class.java_name());
        }
        let size = self.size_of_object(self.reference_at(0))?;
        self.make_room(size)?;
        self.vm.effort.add_bytes(size);
        let original = self.reference_at(0);
        // One that is born tenured has its card marked.
        let copy = self.new_object(class.id, self.length(original))?;
        let fields = object::FIELDS as u64;
        self.guest.copy(original.plus(fields), copy.plus(fields), size - fields);
        Ok(copy)
    }

    fn side(&self, role: &'static str, slot: i64) -> Result<CopyRange> {
        let (array, start) = (self.reference_at(slot), self.int_at(slot + 1).into());
        let class = self.class_of(array)?;
        match class.shape {
            Shape::Array { element, component } => {
                Ok(CopyRange { role, array, start, element, component })
            }
            _ => throw(
                "ArrayStoreException",
                format!("arraycopy: {role} type {} is not an array", class.java_name()),
            ),
        }
    }

    pub(super) fn array_copy(&mut self) -> Result {
        self.object_at(0).and(self.object_at(2))?;
        let (from, to, count) =
            (self.side("source", 0)?, self.side("destination", 2)?, self.int_at(4).into());
        if from.element != to.element {
            let (from, to) = (from.type_name(), to.type_name());
            return throw(
                "ArrayStoreException",
                format!("arraycopy: type mismatch: can not copy {from}[] into {to}[]"),
            );
        }
        self.check_ranges([&from, &to], count)?;
        let size = size_of(from.element, self.guest.abi());
        let first =
            |side: &CopyRange| side.array.offset(object::ELEMENTS).plus(side.start as u64 * size);
        self.vm.effort.add_bytes(count as u64 * size);
        let mut fitting = count as u64;
        if !self.vm.classes[from.component].is_subtype_of(to.component) {
            let elements =
                (0..fitting).map(|index| self.guest.pointer(first(&from).plus(index * size)));
            let fits = |it: &Addr| {
                *it == Addr(0) || self.class_of(*it).is_ok_and(|it| it.is_subtype_of(to.component))
            };
            fitting = elements.take_while(fits).count() as u64;
        }
        if from.element == Type::Reference {
            write_barrier(to.array, &mut self.guest);
        }
        self.guest.copy(first(&from), first(&to), fitting * size);
        if fitting == count as u64 {
            Ok(())
        } else {
            throw("ArrayStoreException", self.misfit(&from, &to))
        }
    }

    fn check_ranges(&self, sides: [&CopyRange; 2], count: i64) -> Result {
        let outside = |side: &CopyRange, last: &str, index: i64| {
            let (role, name, length) = (side.role, side.type_name(), self.length(side.array));
            format!("{last}{role} index {index} out of bounds for {name}[{length}]")
        };
        let negative = sides.iter().find(|side| side.start < 0).map(|it| outside(it, "", it.start));
        let past = sides.iter().find(|side| side.start + count > self.length(side.array).into());
        let fault = negative
            .or((count < 0).then(|| format!("length {count} is negative")))
            .or(past.map(|side| outside(side, "last ", side.start + count)));
        fault.map_or(Ok(()), |it| {
            throw("ArrayIndexOutOfBoundsException", format!("arraycopy: {it}"))
        })
    }

    fn misfit(&self, from: &CopyRange, to: &CopyRange) -> String {
        let classes = &self.vm.classes;
        let [source, target] = [from, to].map(|side| classes[side.component].java_name());
        match classes[to.component].is_subtype_of(from.component) {
            true => format!(
                "arraycopy: element type mismatch: can not cast one of the elements of {source}[] \
                 to the type of the destination array, {target}"
            ),
            false => format!("arraycopy: type mismatch: can not copy {source}[] into {target}[]"),
        }
    }
}
