//! `java.lang.Class`.

use sparcwalk_frames::Addr;

use super::Found;
use crate::link::{ClassId, Shape};
use crate::memory::Peek;
use crate::raise::Raise;
use crate::services::Reply;
use crate::vm::Jvm;

impl Jvm<'_> {
    pub(super) fn mirror_reply(&mut self, class: Option<ClassId>) -> Result<Reply, Raise> {
        let cell = class.map(|class| self.mirror(class)).transpose()?;
        Ok(Reply::Pointer(cell.map(|cell| self.guest.pointer(cell)).unwrap_or_default()))
    }

    fn mirrored(&self, slot: i64) -> Result<ClassId, Raise> {
        let id = self.field(self.object_at(slot)?, "id")?;
        let class = self.vm.classes.all().get(id as usize).map(|class| class.id);
        class.ok_or_else(|| Raise::Fatal(format!("no class has the id {id}")))
    }

    pub(super) fn class_native(&mut self, name: &str) -> Found {
        if name == "primitive" {
            let class = self.primitive_class(&self.text(self.object_at(0)?)?)?;
            return self.mirror_reply(Some(class)).map(Some);
        }
        let class = self.vm.classes[self.mirrored(0)?].clone();
        let truth = |holds: bool| Reply::Int(holds.into());
        Ok(Some(match name {
            "getName" => Reply::Pointer(self.new_string(&class.java_name())?),
            "isInstance" => {
                let object = self.reference_at(1);
                truth(object != Addr(0) && self.class_of(object)?.is_subtype_of(class.id))
            }
            "isAssignableFrom" => truth(self.vm.classes[self.mirrored(1)?].is_subtype_of(class.id)),
            "isInterface" => truth(class.access().is_interface()),
            "isPrimitive" => truth(matches!(class.shape, Shape::Primitive)),
            "getSuperclass" => {
                self.mirror_reply(class.superclass.filter(|_| !class.access().is_interface()))?
            }
            "getComponentType" => self.mirror_reply(class.component())?,
            "enumValues" => self.enum_values(class.id)?,
            "newArray" => {
                let array = self.array_of(class.id)?;
                self.allocate_arrays(array, &[self.int_at(1)])?
            }
            _ => return Ok(None),
        }))
    }

    fn enum_values(&mut self, class: ClassId) -> Result<Reply, Raise> {
        let is_values = |field: &sparcwalk_classes::Field| {
            field.name == "$VALUES"
                && field.descriptor.starts_with("[L")
                && field.access.is_static()
        };
        let found =
            self.vm.classes.find_field(class, is_values).filter(|(it, _)| it.holder == class);
        let Some((values, _)) = found else { return Ok(Reply::Pointer(Addr(0))) };
        self.take_blocker();
        let first = self.initialize(class)?;
        Ok(first.unwrap_or(Reply::Pointer(self.guest.pointer(Addr(values.place)))))
    }
}
