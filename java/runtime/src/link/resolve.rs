//! Resolves what a bytecode names, and writes that into the constant pool cache.

use sparcwalk_classes::{
    Constant, Instruction, Invoke, Member, Type, ValueKind, dotted, is_library,
};
use sparcwalk_isa::Addr;

use super::{ClassId, Classes, Dispatch, Method, MethodId};
use crate::{
    Failure, Jvm, Result,
    layout::{CELL, class, entry, type_code},
    memory::ReadMemory,
    throw,
};

/// What a bytecode's constant stands for.
#[derive(Clone, Copy)]
pub enum Resolved {
    /// It names none.
    Nothing,
    Number(ValueKind, i64),
    /// The cell that holds a string or a class's mirror.
    Handle(Addr),
    /// For the bytecodes that make arrays, the class of the array.
    Class(ClassId),
    Field(FieldSlot),
    Method(Callee),
}

#[derive(Clone, Copy)]
pub struct FieldSlot {
    pub holder: ClassId,
    pub stored: Type,
    /// Its offset in an object, or the address of its cell.
    pub place: u64,
}

#[derive(Clone, Copy)]
pub struct Callee {
    /// The class that the bytecode names.
    pub named: ClassId,
    pub method: MethodId,
    pub dispatch: Dispatch,
}

/// A number's kind and bits.
pub(super) fn number(constant: &Constant) -> Option<(ValueKind, i64)> {
    Some(match *constant {
        Constant::Int(value) => (ValueKind::Int, value.into()),
        Constant::Long(value) => (ValueKind::Long, value),
        Constant::Float(bits) => (ValueKind::Float, bits.into()),
        Constant::Double(bits) => (ValueKind::Double, bits as i64),
        _ => return None,
    })
}

/// The type by which the interpreter moves a field.
fn moved_as(stored: Type) -> Type {
    match stored {
        Type::Boolean => Type::Byte,
        Type::Float => Type::Int,
        Type::Double => Type::Long,
        other => other,
    }
}

fn pushed_as(result: Type) -> Type {
    if result.kind() == ValueKind::Int { Type::Int } else { result }
}

impl Jvm<'_> {
    /// It may load classes, but initializes none.
    pub fn resolve(&mut self, method: &Method, instruction: &Instruction) -> Result<Resolved> {
        use Instruction as I;
        let index = match *instruction {
            I::NewArray(element) => {
                return self.primitive_array_class(element).map(Resolved::Class);
            }
            I::LoadConstant(index) | I::GetStatic(index) | I::PutStatic(index) => index,
            I::GetField(index) | I::PutField(index) | I::Invoke(_, index) | I::New(index) => index,
            I::NewReferenceArray(index) | I::NewMultiArray(index, _) => index,
            I::CheckCast(index) | I::InstanceOf(index) => index,
            _ => return Ok(Resolved::Nothing),
        };
        let at = self.vm.classes[method.class].cache.plus(u64::from(index) << entry::SHIFT);
        match (method.file.constants.get(&index), instruction) {
            (Some(constant), I::LoadConstant(_)) => self.resolve_constant(constant, at),
            (Some(Constant::Class(name)), _) => {
                let named = self.load_class(name)?;
                let mut class = named;
                if matches!(instruction, I::NewReferenceArray(_)) {
                    class = self.array_of(named)?;
                    self.fill_entry(at, &[(entry::ARRAY_CLASS, self.record_of(class))]);
                }
                self.fill_entry(at, &[(entry::CLASS, self.record_of(named))]);
                Ok(Resolved::Class(class))
            }
            (Some(Constant::Field(member)), _) => {
                let is_static = matches!(instruction, I::GetStatic(_) | I::PutStatic(_));
                self.resolve_field(member, is_static, at)
            }
            (Some(Constant::Method(member)), I::Invoke(how, _)) => {
                self.resolve_method(member, *how, at)
            }
            _ => Err(Failure::OtherConstant(index).into()),
        }
    }

    fn fill_entry(&mut self, at: Addr, fields: &[(i64, i64)]) {
        fields.iter().for_each(|(field, value)| self.guest.set_int(at.offset(*field), *value));
    }

    fn record_of(&self, class: ClassId) -> i64 {
        self.vm.classes[class].address.0 as i64
    }

    pub fn primitive_array_class(&mut self, element: Type) -> Result<ClassId> {
        let component = self.primitive_class(element.keyword())?;
        self.array_of(component)
    }

    fn resolve_constant(&mut self, constant: &Constant, at: Addr) -> Result<Resolved> {
        let cell = match (constant, number(constant)) {
            (Constant::String(text), _) => self.intern(text)?,
            (Constant::Class(name), _) => {
                let class = self.load_class(name)?;
                self.mirror(class)?
            }
            (_, Some((kind, bits))) => {
                if self.guest.int(at.offset(entry::CELL)) == 0 {
                    let cell = self.vm.metadata.take(CELL as u64)?;
                    self.guest.set_number(cell, 4 * kind.slots() as u64, bits as u64);
                    self.guest.set_short_pointer(at.offset(entry::CELL), cell);
                }
                return Ok(Resolved::Number(kind, bits));
            }
            _ => return Err(Failure::NotLoadable.into()),
        };
        self.guest.set_short_pointer(at.offset(entry::CELL), cell);
        Ok(Resolved::Handle(cell))
    }

    fn resolve_field(&mut self, member: &Member, is_static: bool, at: Addr) -> Result<Resolved> {
        let named = self.load_class(&member.class)?;
        let is_it = |field: &sparcwalk_classes::Field| {
            field.name == member.name && field.descriptor == member.descriptor
        };
        let field = || format!("field {}.{}", dotted(&member.class), member.name);
        let Some((slot, is_declared_static)) = self.vm.classes.find_field(named, is_it) else {
            return match is_library(&member.class) {
                true => Err(self.lacks(field())),
                false => throw("NoSuchFieldError", &member.name),
            };
        };
        if is_static != is_declared_static {
            let wanted = if is_static { "static" } else { "non-static" };
            return throw("IncompatibleClassChangeError", format!("Expected {wanted} {}", field()));
        }
        let fields = [
            (entry::CLASS, self.record_of(slot.holder)),
            (entry::TYPE, type_code(moved_as(slot.stored))),
            (if is_static { entry::CELL } else { entry::OFFSET }, slot.place as i64),
        ];
        self.fill_entry(at, &fields);
        Ok(Resolved::Field(slot))
    }

    fn resolve_method(&mut self, member: &Member, how: Invoke, at: Addr) -> Result<Resolved> {
        let named = self.load_class(&member.class)?;
        let classes = self.vm.classes.clone();
        let found = classes.look_up(named, &member.name, &member.descriptor).map(|id| &classes[id]);
        let Some(method) = found.filter(|it| it.class == named || member.name != "<init>") else {
            let spelled = member.spell_method();
            let mut supertypes = classes[named].supertypes.iter().map(|id| &classes[*id].name);
            // A user's class may inherit from ours what the JDK's has and ours lacks.
            let is_ours = is_library(&member.class)
                || supertypes.any(|name| is_library(name) && name != "java/lang/Object");
            return match is_ours {
                true => Err(self.lacks(format!("method {spelled}"))),
                false => throw("NoSuchMethodError", spelled),
            };
        };
        let (info, is_static) = (method.info(), how == Invoke::Static);
        if info.access.is_static() != is_static {
            let wanted = if is_static { "Expected static" } else { "Expecting non-static" };
            let message = format!("{wanted} method {}", member.spell_method());
            return throw("IncompatibleClassChangeError", message);
        }
        let dispatch = classes.dispatch_of(method);
        let dispatch_code = match dispatch {
            Dispatch::Direct => 0,
            Dispatch::Virtual(index) => class::VTABLE + 4 * i64::from(index),
            Dispatch::Interface(selector) => -i64::from(selector),
        };
        let fields = [
            (entry::CLASS, self.record_of(method.class)),
            (entry::TYPE, info.signature.result.map_or(0, |result| type_code(pushed_as(result)))),
            (entry::ARGUMENT_BYTES, info.signature.slots() as i64 * self.guest.abi().word() as i64),
            (entry::DISPATCH, dispatch_code),
            (if is_static { entry::STATIC_METHOD } else { entry::METHOD }, method.address.0 as i64),
        ];
        self.fill_entry(at, &fields);
        let dispatch = if how == Invoke::Special { Dispatch::Direct } else { dispatch };
        Ok(Resolved::Method(Callee { named, method: method.id, dispatch }))
    }
}

impl Classes {
    /// JVMS 5.4.3.2: the class, its interfaces, then its superclass. Also gives whether it is static.
    pub fn find_field(
        &self,
        class: ClassId,
        is_it: impl Fn(&sparcwalk_classes::Field) -> bool,
    ) -> Option<(FieldSlot, bool)> {
        let mut holders = self.superclasses(class).flat_map(|class| {
            let inherited = class.superclass.map(|id| &self[id]);
            let own = class.supertypes.iter();
            own.filter(move |id| inherited.is_none_or(|above| !above.is_subtype_of(**id)))
        });
        holders.find_map(|holder| {
            let fields = self[*holder].file.as_ref()?.fields.iter();
            let (field, place) = fields.zip(&self[*holder].fields).find(|(it, _)| is_it(it))?;
            let slot = FieldSlot { holder: *holder, stored: field.stored, place: *place };
            Some((slot, field.access.is_static()))
        })
    }
}
