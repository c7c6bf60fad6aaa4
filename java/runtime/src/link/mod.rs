//! The classes and methods that have been loaded, and how bytecodes come to refer to them.

mod describe;
mod dispatch;
mod initialization;
mod load;
mod resolve;

use std::{
    ops::{Index, Range},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use sparcwalk_classes::{self as classes, Access, ClassFile, Code, Point, Type, dotted};
use sparcwalk_isa::Addr;

use crate::{
    Failure, Result,
    layout::{class, method, object},
    memory::ReadMemory,
};

pub use dispatch::Dispatch;
pub use initialization::{Initialization, Request};

pub use resolve::{Callee, FieldSlot, Resolved};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId(pub u32);

#[derive(Default)]
pub struct Class {
    pub id: ClassId,
    /// In internal form: `java/lang/String`, `[I`, `int`.
    pub name: String,
    /// Its record in guest memory.
    pub address: Addr,
    /// An array or a primitive type has none.
    pub file: Option<Arc<ClassFile>>,
    pub superclass: Option<ClassId>,
    /// Itself, and all that it can be cast to.
    pub supertypes: Vec<ClassId>,
    pub shape: Shape,
    /// For each field of its file: the offset in an instance, or the address of a static's cell.
    pub fields: Vec<u64>,
    /// Sorted by name and descriptor.
    pub methods: Vec<MethodId>,
    pub vtable: Vec<MethodId>,
    /// Its constant pool cache.
    pub cache: Addr,
}

#[derive(Default)]
pub enum Shape {
    /// Each of its classes keeps its references in one run of offsets.
    Instance {
        size: u64,
        references: Vec<Range<u64>>,
    },
    Array {
        element: Type,
        component: ClassId,
    },
    #[default]
    Primitive,
}

pub struct Method {
    pub id: MethodId,
    pub class: ClassId,
    /// `Class.method`, and its descriptor too if it is overloaded.
    pub name: String,
    /// Its record in guest memory.
    pub address: Addr,
    pub bytecodes: Addr,
    pub file: Arc<ClassFile>,
    index: usize,
}

impl Class {
    pub fn java_name(&self) -> String {
        dotted(&self.name)
    }

    pub fn access(&self) -> Access {
        self.file.as_ref().map(|file| file.access).unwrap_or_default()
    }

    pub fn is_subtype_of(&self, other: ClassId) -> bool {
        self.supertypes.contains(&other)
    }

    /// The class of an array's elements.
    pub fn component(&self) -> Option<ClassId> {
        if let Shape::Array { component, .. } = self.shape { Some(component) } else { None }
    }

    /// Whether it can have objects.
    pub fn is_concrete(&self) -> bool {
        !self.access().is_abstract() && !self.access().is_interface()
    }
}

impl Method {
    pub fn info(&self) -> &classes::Method {
        &self.file.methods[self.index]
    }

    fn key(&self) -> (&str, &str) {
        (&self.info().name, &self.info().descriptor)
    }

    /// A method with no bytecodes is never interpreted or compiled.
    pub fn code(&self) -> Result<&Arc<Code>> {
        let missing = || Failure::NoBytecodes(self.name.clone()).into();
        self.info().code.as_ref().ok_or_else(missing)
    }

    pub fn point(&self, bci: u32) -> Result<&Point> {
        let code = self.code()?;
        let missing = || Failure::NoBci(self.name.clone(), bci).into();
        code.index_of(bci).map(|index| &code.points[index]).ok_or_else(missing)
    }

    /// `Class.method`.
    pub fn title(&self) -> String {
        format!("{}.{}", dotted(&self.file.name), self.info().name)
    }

    /// The interpreter's count for a byte of its bytecodes.
    pub fn count_at(&self, bci: u32, memory: &impl ReadMemory) -> u32 {
        memory.int(Addr(self.bytecodes.plus(bci.into()).0 * 4)) as u32
    }
}

/// What has been loaded. Entries never change, so checkpoints share them.
#[derive(Clone, Default)]
pub struct Classes {
    classes: Vec<Arc<Class>>,
    methods: Vec<Arc<Method>>,
    by_name: FxHashMap<Arc<str>, ClassId>,
    /// The number of each name and descriptor that an interface declares, from 1.
    selectors: FxHashMap<Arc<str>, u32>,
}

impl Index<ClassId> for Classes {
    type Output = Arc<Class>;

    fn index(&self, id: ClassId) -> &Arc<Class> {
        &self.classes[id.0 as usize]
    }
}

impl Index<MethodId> for Classes {
    type Output = Arc<Method>;

    fn index(&self, id: MethodId) -> &Arc<Method> {
        &self.methods[id.0 as usize]
    }
}

impl Classes {
    /// In the order in which they were loaded.
    pub fn all(&self) -> &[Arc<Class>] {
        &self.classes
    }

    pub fn methods(&self) -> &[Arc<Method>] {
        &self.methods
    }

    /// The class whose record is at `address`.
    #[inline]
    pub fn class_at(&self, address: Addr, memory: &impl ReadMemory) -> Option<&Arc<Class>> {
        let class = self.classes.get(memory.int(address.offset(class::ID)) as u32 as usize)?;
        (class.address == address).then_some(class)
    }

    /// Records are written at rising addresses.
    pub fn has_record_at(&self, address: Addr) -> bool {
        self.classes.binary_search_by_key(&address, |class| class.address).is_ok()
    }

    pub fn method_at(&self, address: Addr, memory: &impl ReadMemory) -> Result<&Arc<Method>> {
        let method = self.methods.get(memory.int(address.offset(method::ID)) as u32 as usize);
        let method = method.filter(|method| method.address == address);
        method.ok_or_else(|| Failure::NoRecord("method", address).into())
    }

    #[inline]
    pub fn class_of(&self, object: Addr, memory: &impl ReadMemory) -> Result<&Arc<Class>> {
        let class = self.class_at(memory.short_pointer(object.offset(object::CLASS)), memory);
        class.ok_or_else(|| Failure::NotObject(object).into())
    }

    /// A class and its superclasses, from itself up.
    pub fn superclasses(&self, id: ClassId) -> impl Iterator<Item = &Arc<Class>> {
        std::iter::successors(Some(&self[id]), |class| Some(&self[class.superclass?]))
    }

    /// The method that the class itself declares.
    pub fn declared(&self, class: &Class, name: &str, descriptor: &str) -> Option<&Arc<Method>> {
        let found = class.methods.binary_search_by_key(&(name, descriptor), |id| self[*id].key());
        found.ok().map(|index| &self[class.methods[index]])
    }
}
