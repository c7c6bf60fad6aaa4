//! `java.lang.Class`.

use sparcwalk_isa::Addr;

use crate::{
    Failure, Jvm, Reply, Result,
    link::{Class, ClassId, Shape},
    memory::ReadMemory,
};

impl Jvm<'_> {
    pub(super) fn mirror_reply(&mut self, class: Option<ClassId>) -> Result<Reply> {
        let cell = class.map(|class| self.mirror(class)).transpose()?;
        Ok(Reply::Pointer(cell.map(|cell| self.guest.pointer(cell)).unwrap_or_default()))
    }

    fn mirrored(&self, slot: i64) -> Result<ClassId> {
        let id = self.field(self.object_at(slot)?, "id")?;
        let class = self.vm.classes.all().get(id as usize).map(|class| class.id);
        class.ok_or_else(|| Failure::NoClassId(id).into())
    }

    pub(super) fn class_native(&mut self, name: &str) -> Result<Reply> {
        if name == "primitive" {
            let class = self.primitive_class(&self.text_at(0)?)?;
            return self.mirror_reply(Some(class));
        }
        if name == "find" {
            return self.find_class();
        }
        let class = self.vm.classes[self.mirrored(0)?].clone();
        let boolean = |holds: bool| Reply::Int(holds.into());
        Ok(match name {
            "name" => Reply::Pointer(self.new_string(&class.java_name())?),
            "isInstance" => {
                let object = self.reference_at(1);
                boolean(object != Addr(0) && self.class_of(object)?.is_subtype_of(class.id))
            }
            "isAssignableFrom" => {
                boolean(self.vm.classes[self.mirrored(1)?].is_subtype_of(class.id))
            }
            "isInterface" => boolean(class.access().is_interface()),
            "isPrimitive" => boolean(matches!(class.shape, Shape::Primitive)),
            "getSuperclass" => {
                self.mirror_reply(class.superclass.filter(|_| !class.access().is_interface()))?
            }
            "getComponentType" => self.mirror_reply(class.component())?,
            "isAbstract" => boolean(!class.is_concrete()),
            "hasConstructor" => {
                boolean(self.vm.classes.declared(&class, "<init>", "()V").is_some())
            }
            "initialize" => self.initialize(class.id)?.unwrap_or(Reply::Void),
            "allocate" => self.allocate_instance(class.id)?,
            "construct" => self.construct(&class),
            "enumValues" => self.enum_values(class.id)?,
            "newArray" => {
                let array = self.array_of(class.id)?;
                self.allocate_arrays(array, &[self.int_at(1)])?
            }
            _ => return self.no_native(),
        })
    }

    /// Null if the program has no class of that name.
    fn find_class(&mut self) -> Result<Reply> {
        let name = self.text_at(0)?.replace('.', "/");
        let is_found = self.vm.class_path.load(&name)?.is_some();
        if !is_found {
            // The class path remembers the name, so it counts against the limit on classes.
            self.vm.metadata.take(name.len() as u64 + 64)?;
        }
        let class = is_found.then(|| self.load_class(&name)).transpose()?;
        self.mirror_reply(class)
    }

    /// Runs the constructor with no parameters. Its argument is cleared, which says so next time.
    fn construct(&mut self, class: &Class) -> Reply {
        let object = self.reference_at(1);
        self.guest.set_pointer(self.cell(1), Addr(0));
        let constructor = self.vm.classes.declared(class, "<init>", "()V");
        let constructor = constructor.filter(|_| object != Addr(0));
        constructor.map_or(Reply::Void, |it| Reply::Call(it.id, vec![object]))
    }

    fn enum_values(&mut self, class: ClassId) -> Result<Reply> {
        let is_values = |field: &sparcwalk_classes::Field| {
            field.name == "$VALUES"
                && field.descriptor.starts_with("[L")
                && field.access.is_static()
        };
        let found =
            self.vm.classes.find_field(class, is_values).filter(|(it, _)| it.holder == class);
        let Some((values, _)) = found else { return Ok(Reply::Pointer(Addr(0))) };

        let first = self.initialize(class)?;
        Ok(first.unwrap_or(Reply::Pointer(self.guest.pointer(Addr(values.place)))))
    }
}
