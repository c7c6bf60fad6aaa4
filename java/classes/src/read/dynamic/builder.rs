//! Writes a hidden class, bytecode by bytecode.

use std::collections::BTreeMap;

use crate::error::{Cause, Checked, ensure};
use crate::opcode::opcode;
use crate::read::{MapEntry, Unverified, declare};
use crate::types::{CONSTRUCTOR, FieldType, MethodType, OBJECT};
use crate::{Access, ClassFile, Code, Constant, Field, Member, ValueKind};

/// `ACC_PUBLIC`, `ACC_FINAL` and `ACC_SYNTHETIC`.
pub const INSTANCE: Access = Access(0x1011);
/// The same, and `ACC_STATIC`.
pub const STATIC: Access = Access(0x1019);
/// `ACC_PUBLIC` and `ACC_SYNTHETIC`.
pub const PLAIN: Access = Access(0x1001);

#[derive(Default)]
pub struct Builder {
    pub class: ClassFile,
    maps: Vec<Vec<MapEntry>>,
    /// The method being written.
    bytes: Vec<u8>,
    /// The branches in it that wait for [`Builder::bind_target`].
    branches: Vec<usize>,
    map: Vec<MapEntry>,
}

impl Builder {
    pub fn new(name: &str) -> Self {
        let class = ClassFile {
            name: name.to_owned(),
            access: INSTANCE,
            superclass: Some(OBJECT.to_owned()),
            is_hidden: true,
            ..ClassFile::default()
        };
        Builder { class, ..Builder::default() }
    }

    pub fn finish(self) -> Unverified {
        Unverified { class: self.class, maps: self.maps, sites: BTreeMap::new() }
    }

    pub fn field(&mut self, name: &str, declared: FieldType, access: Access) -> Constant {
        let (name, descriptor) = (name.to_owned(), declared.to_string());
        let member = Member::new(&self.class.name, &name, &descriptor);
        let stored = declared.stored();
        self.class.fields.push(Field { name, descriptor, stored, access, initial: None });
        Constant::Field(member)
    }

    /// Returns from the bytecodes written so far, and makes a method of them.
    pub fn end_method(
        &mut self,
        name: &str,
        descriptor: &str,
        access: Access,
        stack: usize,
    ) -> Checked {
        self.leave(MethodType::checked(descriptor, !access.is_static())?.result);
        ensure!(self.class.constants.len() < u16::MAX.into(), Cause::TooManyConstants);
        let mut method = declare(name, descriptor, access)?;
        let code = Code {
            bytes: std::mem::take(&mut self.bytes),
            max_locals: method.signature.slots() as u16,
            max_stack: stack as u16,
            ..Code::default()
        };
        method.code = Some(code.into());
        self.class.methods.push(method);
        self.maps.push(std::mem::take(&mut self.map));
        Ok(())
    }

    pub fn op(&mut self, mnemonic: &str) {
        self.bytes.push(opcode(mnemonic));
    }

    pub fn with_constant(&mut self, mnemonic: &str, constant: Constant) {
        let index = (self.class.constants.len() + 1) as u16;
        self.class.constants.insert(index, constant);
        self.op(mnemonic);
        self.bytes.extend(index.to_be_bytes());
    }

    pub fn with_class(&mut self, mnemonic: &str, class: FieldType) {
        self.with_constant(mnemonic, Constant::Class(class.name()));
    }

    pub fn call(&mut self, mnemonic: &str, class: &str, name: &str, descriptor: &str) {
        self.with_constant(mnemonic, Constant::Method(Member::new(class, name, descriptor)));
        if mnemonic == "invokeinterface" {
            let slots = MethodType::parse(descriptor).map_or(0, |called| called.slots());
            self.bytes.extend([(slots + 1) as u8, 0]);
        }
    }

    /// Leaves two references to a new object, one of them for its constructor.
    pub fn allocate(&mut self, class: &str) {
        self.with_class("new", FieldType::class(class));
        self.op("dup");
    }

    pub fn construct(&mut self, class: &str) {
        self.call("invokespecial", class, CONSTRUCTOR, "()V");
    }

    /// Pushes the local at `slot`, and moves `slot` past it.
    pub fn load(&mut self, declared: FieldType, slot: &mut usize) {
        self.op(&format!("{}load", prefix(declared)));
        self.bytes.push(*slot as u8);
        *slot += declared.stored().kind().slots();
    }

    pub fn leave(&mut self, result: Option<FieldType>) {
        self.op(&format!("{}return", result.map_or("", prefix)));
    }

    /// Branches forward to [`Builder::bind_target`].
    pub fn branch(&mut self, mnemonic: &str) {
        self.branches.push(self.bytes.len());
        self.op(mnemonic);
        self.bytes.extend([0, 0]);
    }

    /// Places the method's one branch target, at which the stack is empty.
    pub fn bind_target(&mut self) {
        let here = self.bytes.len();
        for branch in self.branches.drain(..) {
            self.bytes[branch + 1..][..2].copy_from_slice(&((here - branch) as u16).to_be_bytes());
        }
        self.map.push(MapEntry { offset_delta: here as u16, ..MapEntry::default() });
    }
}

/// The letter with which the mnemonics for a type begin.
pub fn prefix(declared: FieldType) -> &'static str {
    match declared.stored().kind() {
        ValueKind::Int => "i",
        ValueKind::Long => "l",
        ValueKind::Float => "f",
        ValueKind::Double => "d",
        ValueKind::Reference => "a",
    }
}
