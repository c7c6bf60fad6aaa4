//! The instructions that name a constant: fields, calls and new objects.

use super::Verifier;
use super::frame::Slot;
use crate::error::{Cause, Checked, ensure};
use crate::types::{CONSTRUCTOR, FieldType, MethodType, STRING};
use crate::{Constant, ConstantIndex, Instruction, Invoke, Member, ValueKind};

impl<'a> Verifier<'a, '_> {
    fn constant(&mut self, index: ConstantIndex) -> Checked<Option<&'a Constant>> {
        self.used_constants.insert(index);
        let constant = self.subject.class.constants.get(&index);
        self.hierarchy.budget.spend(match constant {
            Some(Constant::Class(name)) => name.len(),
            Some(Constant::Field(it) | Constant::Method(it)) => {
                it.class.len() + it.descriptor.len()
            }
            _ => 0,
        })?;
        Ok(constant)
    }

    pub(super) fn loadable(&mut self, index: ConstantIndex) -> Checked<Slot<'a>> {
        let value = match self.constant(index)? {
            Some(Constant::Int(_)) => Slot::INT,
            Some(Constant::Long(_)) => Slot::Number(ValueKind::Long),
            Some(Constant::Float(_)) => Slot::Number(ValueKind::Float),
            Some(Constant::Double(_)) => Slot::Number(ValueKind::Double),
            Some(Constant::String(_)) => Slot::Object(FieldType::class(STRING)),
            Some(Constant::Class(_)) => Slot::Object(FieldType::class("java/lang/Class")),
            _ => return Err(Cause::NotLoadable(index)),
        };
        let fits = value.is_wide() == (self.mnemonic() == "ldc2_w");
        ensure!(fits, Cause::OtherWidth(index, value.to_string()));
        Ok(value)
    }

    pub(super) fn class(&mut self, index: ConstantIndex) -> Checked<FieldType<'a>> {
        match self.constant(index)? {
            Some(Constant::Class(name)) => FieldType::named(name),
            _ => Err(Cause::NotClass(index)),
        }
    }

    /// A field, and what it holds.
    pub(super) fn field(&mut self, index: ConstantIndex) -> Checked<(&'a Member, Slot<'a>)> {
        match self.constant(index)? {
            Some(Constant::Field(field)) => {
                Ok((field, Slot::of(FieldType::parse(&field.descriptor)?)))
            }
            _ => Err(Cause::NotField(index)),
        }
    }

    fn pop_owner(&mut self, member: &Member) -> Checked {
        self.pop(Slot::Object(FieldType::named(&member.class)?))
    }

    pub(super) fn get_field(&mut self, index: ConstantIndex) -> Checked<Slot<'a>> {
        let (field, value) = self.field(index)?;
        self.pop_owner(field)?;
        Ok(value)
    }

    pub(super) fn put_field(&mut self, index: ConstantIndex) -> Checked {
        let (field, value) = self.field(index)?;
        self.pop(value)?;
        // A constructor may set its class's own fields before it calls another.
        let class = self.subject.class;
        if self.frame.stack.last() == Some(&Slot::UninitializedThis) && field.class == class.name {
            self.hierarchy.budget.spend(class.fields.len())?;
            let mut own = class.fields.iter();
            if own.any(|own| own.name == field.name && own.descriptor == field.descriptor) {
                return self.frame.pop().map(drop);
            }
        }
        self.pop_owner(field)
    }

    pub(super) fn new_object(&mut self, index: ConstantIndex) -> Checked<Slot<'a>> {
        ensure!(self.class(index)?.as_class().is_some(), Cause::NewOfArray);
        let made = Slot::Uninitialized(self.bci);
        ensure!(!self.frame.stack.contains(&made), Cause::StillUninitialized);
        self.replace(made, Slot::Top)?;
        Ok(made)
    }

    fn replace(&mut self, old: Slot<'a>, new: Slot<'a>) -> Checked {
        if self.frame.locals.contains(&old) {
            self.kinds = None;
        }
        self.frame.replace(old, new);
        self.hierarchy.budget.spend(self.frame.locals.len())
    }

    fn method(&mut self, index: ConstantIndex) -> Checked<&'a Member> {
        let site = self.subject.sites.get(&index);
        let fits = site.is_some() == (self.mnemonic() == "invokedynamic");
        match (site, self.constant(index)?) {
            (Some(Err(cause)), _) if fits => Err(cause.clone()),
            (_, Some(Constant::Method(method))) if fits => Ok(method),
            _ => Err(Cause::NotCallable(index)),
        }
    }

    pub(super) fn invoke(
        &mut self,
        how: Invoke,
        index: ConstantIndex,
    ) -> Checked<Option<Slot<'a>>> {
        let method = self.method(index)?;
        let Member { class, name, descriptor } = method;
        let called = MethodType::checked(descriptor, how != Invoke::Static)?;
        let trailer = match self.mnemonic() {
            "invokeinterface" => &[called.slots() as u8 + 1, 0][..],
            "invokedynamic" => &[0, 0],
            _ => &[],
        };
        ensure!(self.bytes()[3..].starts_with(trailer), Cause::BadTrailer(trailer.to_vec()));
        for parameter in called.parameters.iter().rev() {
            self.pop(Slot::of(*parameter))?;
        }
        match how {
            Invoke::Special if name == CONSTRUCTOR && called.result.is_none() => {
                self.construct(class)?;
            }
            _ if name.starts_with('<') => {
                return Err(Cause::CallsInitializer(name.clone(), descriptor.clone()));
            }
            Invoke::Static => {}
            // A lambda's class calls the private method that holds its body.
            Invoke::Special if !self.subject.class.is_hidden => self.pop_this(class)?,
            Invoke::Virtual if self.hierarchy.is_interface(class) => {
                return Err(Cause::VirtualOfInterface(class.clone()));
            }
            _ => self.pop_owner(method)?,
        }
        Ok(called.result.map(Slot::of))
    }

    /// Pops the receiver of a private or inherited method of `owner`.
    fn pop_this(&mut self, owner: &str) -> Checked {
        let class = self.subject.class;
        let this = FieldType::class(&class.name);
        let is_above = if self.hierarchy.is_interface(owner) {
            class.name == owner || class.interfaces.iter().any(|name| name == owner)
        } else {
            self.hierarchy.is_assignable(this, FieldType::named(owner)?)?
        };
        ensure!(is_above, Cause::NotSupertype(owner.to_owned()));
        self.pop(Slot::Object(this))
    }

    fn construct(&mut self, owner: &str) -> Checked {
        let receiver = self.frame.pop()?;
        let class = self.subject.class;
        let (made, may_be_super) = match receiver {
            Slot::UninitializedThis => (FieldType::class(&class.name), true),
            Slot::Uninitialized(bci) => match self.subject.instruction(bci) {
                Some(Instruction::New(index)) => (self.class(*index)?, false),
                _ => return Err(Cause::NoNew(bci)),
            },
            _ => return Err(Cause::AlreadyInitialized(receiver.to_string())),
        };
        let is_super = may_be_super && class.superclass.as_deref() == Some(owner);
        let fits = is_super || made.as_class() == Some(owner);
        ensure!(fits, Cause::OtherConstructor(owner.to_owned(), made.spelled()));
        if receiver == Slot::UninitializedThis {
            self.frame.is_constructing = false;
        }
        self.replace(receiver, Slot::Object(made))
    }
}
