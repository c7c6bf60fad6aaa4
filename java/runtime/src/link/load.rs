//! Loads a class: lays out its fields, and writes its record and its methods' into guest memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sparcwalk_classes::{ClassFile, Constant, Type, dotted, is_library};
use sparcwalk_isa::Addr;

use super::{Class, ClassId, Initialization, Method, MethodId, Shape};
use crate::{
    Failure, Jvm, Raise, Result,
    emit::{element_shift, size_of},
    layout::{CELL, VM_WORDS, class, entry, method, object},
    memory::ReadMemory,
    throw,
};

const OBJECT: &str = "java/lang/Object";
/// What an array can be cast to, apart from other arrays.
const ARRAY_SUPERTYPES: [&str; 3] = [OBJECT, "java/lang/Cloneable", "java/io/Serializable"];
/// The size that a class with no objects claims, so that `new` fails over to the runtime.
const TOO_LARGE_TO_ALLOCATE: u64 = 0x4000_0000;
const MOST_DIMENSIONS: usize = 255;

/// The descriptor and the name of a primitive type or `void`, given either.
fn primitive_names(spelled: &str) -> Option<[&'static str; 2]> {
    let types = Type::PRIMITIVES.into_iter().map(|it| [it.descriptor(), it.keyword()]);
    types.chain([["V", "void"]]).find(|names| names.contains(&spelled))
}

impl Jvm<'_> {
    /// A class, an interface or an array type, by its name in internal form.
    pub fn load_class(&mut self, name: &str) -> Result<ClassId> {
        if let Some(id) = self.vm.classes.by_name.get(name) {
            return Ok(*id);
        }
        if let Some(element) = name.strip_prefix('[') {
            let component = match element.strip_prefix('L').and_then(|it| it.strip_suffix(';')) {
                Some(class) => self.load_class(class)?,
                None if element.starts_with('[') => self.load_class(element)?,
                None => self.primitive_class(element)?,
            };
            return self.array_of(component);
        }
        match self.vm.class_path.load(name)? {
            Some(file) => self.define(file),
            None if is_library(name) => Err(self.lacks(format!("class {}", dotted(name)))),
            None => throw("NoClassDefFoundError", name),
        }
    }

    /// A primitive type, by its name or its descriptor.
    pub fn primitive_class(&mut self, spelled: &str) -> Result<ClassId> {
        let Some([_, name]) = primitive_names(spelled) else {
            return throw("NoClassDefFoundError", spelled);
        };
        let is_it = |class: &&Arc<Class>| class.file.is_none() && class.name == name;
        match self.vm.classes.all().iter().find(is_it) {
            Some(class) => Ok(class.id),
            None => self.add_class(self.bare_class(name.to_owned(), Shape::Primitive)),
        }
    }

    pub fn array_of(&mut self, component: ClassId) -> Result<ClassId> {
        let of = self.vm.classes[component].clone();
        let descriptor = match of.shape {
            Shape::Instance { .. } => format!("L{};", of.name),
            Shape::Array { .. } => of.name.clone(),
            Shape::Primitive => primitive_names(&of.name).unwrap_or_default()[0].to_owned(),
        };
        let name = format!("[{descriptor}");
        if let Some(id) = self.vm.classes.by_name.get(&*name) {
            return Ok(*id);
        }
        let dimensions = name.bytes().take_while(|byte| *byte == b'[').count();
        let Some(element) = Type::of(&descriptor).filter(|_| dimensions <= MOST_DIMENSIONS) else {
            return Err(Raise::Throw("IllegalArgumentException", None));
        };
        let mut supertypes = Vec::new();
        for above in &of.supertypes[1..] {
            supertypes.push(self.array_of(*above)?);
        }
        for name in ARRAY_SUPERTYPES {
            supertypes.push(self.load_class(name)?);
        }
        let object = self.load_class(OBJECT)?;
        let mut class = self.bare_class(name, Shape::Array { element, component });
        class.supertypes.extend(supertypes);
        (class.superclass, class.vtable) = (Some(object), self.vm.classes[object].vtable.clone());
        self.add_class(class)
    }

    /// The next class, with nothing in it yet. All that it depends on must be loaded already.
    fn bare_class(&self, name: String, shape: Shape) -> Class {
        let id = ClassId(self.vm.classes.all().len() as u32);
        Class { id, name, supertypes: vec![id], shape, ..Class::default() }
    }

    fn define(&mut self, file: Arc<ClassFile>) -> Result<ClassId> {
        let mut parents = Vec::new();
        for (index, name) in file.superclass.iter().chain(&file.interfaces).enumerate() {
            let parent = self.load_class(name)?;
            let access = self.vm.classes[parent].access();
            let is_superclass = index == 0 && file.superclass.is_some();
            if access.is_interface() == is_superclass || access.is_final() || name.starts_with('[')
            {
                let message =
                    format!("{} cannot inherit from {}", dotted(&file.name), dotted(name));
                return throw("IncompatibleClassChangeError", message);
            }
            parents.push(parent);
        }
        let mut class = self.bare_class(file.name.clone(), Shape::Primitive);
        class.superclass = file.superclass.as_ref().and(parents.first().copied());
        for above in parents.iter().flat_map(|parent| &self.vm.classes[*parent].supertypes) {
            if !class.supertypes.contains(above) {
                class.supertypes.push(*above);
            }
        }
        self.lay_out_fields(&mut class, &file)?;
        let entries = file.constants.keys().next_back().map_or(0, |last| u64::from(*last) + 1);
        class.cache = self.vm.metadata.take(entries << entry::SHIFT)?;
        let mut uses_of_name: FxHashMap<&str, usize> = FxHashMap::default();
        for method in &file.methods {
            *uses_of_name.entry(&method.name).or_default() += 1;
        }
        for (index, method) in file.methods.iter().enumerate() {
            let is_overloaded = uses_of_name[&*method.name] > 1;
            class.methods.push(self.add_method(&class, &file, index, is_overloaded)?);
        }
        class.methods.sort_by_key(|id| self.vm.classes[*id].key());
        class.file = Some(file);
        class.vtable = self.vm.classes.build_vtable(&class);
        self.add_class(class)
    }

    fn lay_out_fields(&mut self, class: &mut Class, file: &ClassFile) -> Result {
        let abi = self.guest.abi();
        let (mut size, mut references) = match class.superclass.map(|id| &self.vm.classes[id].shape)
        {
            Some(Shape::Instance { size, references }) => (*size, references.clone()),
            _ => (object::FIELDS as u64, Vec::new()),
        };
        let own =
            file.fields.iter().filter(|it| it.stored == Type::Reference && !it.access.is_static());
        let run = size..size + own.count() as u64 * abi.word();
        let mut next_reference = run.start;
        size = run.end;
        references.extend((!run.is_empty()).then_some(run));
        for field in &file.fields {
            let (bytes, is_reference) =
                (size_of(field.stored, abi), field.stored == Type::Reference);
            let place = if field.access.is_static() {
                let cell = self.vm.metadata.take(CELL as u64)?;
                self.vm.heap.statics.extend(is_reference.then_some(cell));
                cell.0
            } else {
                let end = if is_reference { &mut next_reference } else { &mut size };
                *end = end.next_multiple_of(bytes) + bytes;
                *end - bytes
            };
            class.fields.push(place);
        }
        class.shape =
            Shape::Instance { size: size.next_multiple_of(object::ALIGNMENT), references };
        Ok(())
    }

    /// Gives static fields the constants that they begin with.
    pub fn set_initial_values(&mut self, class: &Class) -> Result {
        let fields = class.file.iter().flat_map(|file| &file.fields).zip(&class.fields);
        for (field, cell) in fields.filter(|(field, _)| field.access.is_static()) {
            let bits = match (&field.initial, field.stored) {
                (Some(Constant::String(text)), Type::Reference) => {
                    let handle = self.intern(text)?;
                    self.guest.pointer(handle).0
                }
                (_, Type::Reference) | (None, _) => continue,
                (Some(constant), _) => super::resolve::number(constant).map_or(0, |it| it.1 as u64),
            };
            self.guest.set_number(Addr(*cell), size_of(field.stored, self.guest.abi()), bits);
        }
        Ok(())
    }

    fn add_method(
        &mut self,
        class: &Class,
        file: &Arc<ClassFile>,
        index: usize,
        is_overloaded: bool,
    ) -> Result<MethodId> {
        let (info, abi) = (&file.methods[index], self.guest.abi());
        let (bytes, max_locals, max_stack) = match &info.code {
            Some(code) => (&code.bytes[..], code.max_locals.into(), code.max_stack.into()),
            None => (&[][..], info.signature.slots() as u64, 0),
        };
        let mut method = Method {
            id: MethodId(self.vm.classes.methods().len() as u32),
            class: class.id,
            name: String::new(),
            address: self.vm.metadata.take(method::SIZE)?,
            bytecodes: self.vm.bytecodes.take(bytes.len() as u64)?,
            file: file.clone(),
            index,
        };
        method.name = method.title() + if is_overloaded { &info.descriptor } else { "" };
        self.guest.write(method.bytecodes, bytes);

        let (parameters, word) = (info.signature.slots() as u64, abi.word());
        let frame =
            (max_stack + VM_WORDS as u64 + abi.fixed_area_size() / word).next_multiple_of(2) * word;
        let fields = [
            (method::ID, method.id.0.into()),
            (method::BYTECODES, method.bytecodes.0),
            (method::ARGUMENT_BYTES, parameters * word),
            (
                method::EXTRA_LOCAL_BYTES,
                max_locals.saturating_sub(parameters).next_multiple_of(2) * word,
            ),
            (method::FRAME_BYTES, frame.wrapping_neg()),
        ];
        for (field, value) in fields {
            self.guest.set_number(method.address.offset(field), 4, value);
        }
        self.guest.set_pointer(method.address.offset(method::CACHE), class.cache);
        self.unlink(&method);
        let id = method.id;
        Arc::make_mut(&mut self.vm.classes).methods.push(Arc::new(method));
        Ok(id)
    }

    /// Writes the class's record, and makes it known.
    fn add_class(&mut self, mut class: Class) -> Result<ClassId> {
        let id = class.id;
        class.address =
            self.vm.metadata.take(class::VTABLE as u64 + 4 * class.vtable.len() as u64)?;
        let classes = Arc::make_mut(&mut self.vm.classes);
        if !matches!(class.shape, Shape::Primitive) {
            classes.by_name.insert(class.name.as_str().into(), id);
        }
        classes.classes.push(Arc::new(class));
        let itable = classes.build_itable(id);

        let classes = self.vm.classes.clone();
        let class = &classes[id];
        let supertypes =
            self.write_list(class.supertypes.iter().map(|id| classes[*id].address.0))?;
        let pairs =
            itable.iter().flat_map(|(selector, id)| [(*selector).into(), classes[*id].address.0]);
        let (size, component) = match class.shape {
            Shape::Instance { size, .. } if class.is_concrete() => (size, Addr(0)),
            Shape::Array { element, component } => {
                (element_shift(element, self.guest.abi()) as u64, classes[component].address)
            }
            _ => (TOO_LARGE_TO_ALLOCATE, Addr(0)),
        };
        let fields = [
            (class::ID, id.0.into()),
            (class::SUPERTYPES, supertypes.0),
            (class::ITABLE, self.write_list(pairs)?.0),
            (class::SIZE, size),
            (class::COMPONENT, component.0),
            (class::MIRROR, self.vm.metadata.take(CELL as u64)?.0),
        ];
        let vtable = class.vtable.iter().map(|id| classes[*id].address.0);
        for (field, value) in fields.into_iter().chain((class::VTABLE..).step_by(4).zip(vtable)) {
            self.guest.set_number(class.address.offset(field), 4, value);
        }
        self.vm.initialization.push(Initialization::NotBegun);
        Ok(id)
    }

    /// Numbers of 32 bits, ended by 0.
    fn write_list(&mut self, values: impl Iterator<Item = u64>) -> Result<Addr> {
        let bytes: Vec<u8> = values.chain([0]).flat_map(|it| (it as u32).to_be_bytes()).collect();
        let address = self.vm.metadata.take(bytes.len() as u64)?;
        self.guest.write(address, &bytes);
        Ok(address)
    }

    /// The program is right, and it is our library that falls short.
    pub fn lacks(&mut self, what: String) -> Raise {
        let user = self.backtrace(self.thread().id).into_iter().find_map(|(method, bci)| {
            let method = &self.vm.classes[method];
            let is_the_programs = !method.file.is_hidden && !is_library(&method.file.name);
            is_the_programs.then(|| method.place(bci))
        });
        Failure::NotInLibrary(what, user).into()
    }
}
