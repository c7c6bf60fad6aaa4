//! A verified class.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Code, Signature, Type, dotted, types::MethodType};

/// A place in a class's constant pool, as its bytecodes give it.
pub type ConstantIndex = u16;

/// A class or an interface. Class names are in internal form: `java/lang/String`, `[I`.
#[derive(Clone, Debug, Default)]
pub struct ClassFile {
    /// Its name.
    pub name: String,
    /// Its flags.
    pub access: Access,
    /// Only `java/lang/Object` has none.
    pub superclass: Option<String>,
    /// The interfaces that it names itself.
    pub interfaces: Vec<String>,
    /// The file that it was compiled from.
    pub source: Option<String>,
    /// It was made for an `invokedynamic`, so stack traces leave it out.
    pub is_hidden: bool,
    /// Its own fields.
    pub fields: Vec<Field>,
    /// Its own methods.
    pub methods: Vec<Method>,
    /// The constants that its bytecodes use.
    pub constants: BTreeMap<ConstantIndex, Constant>,
}

/// The `ACC_` bits of a class, field or method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access(pub u16);

macro_rules! flags {
    ($($name:ident $bit:literal $flag:literal,)*) => {
        impl Access {
            $(#[doc = concat!("Whether `", $flag, "` is set.")]
            pub const fn $name(self) -> bool { self.0 & $bit != 0 })*
        }
    };
}

flags! {
    is_public 0x0001 "ACC_PUBLIC",
    is_private 0x0002 "ACC_PRIVATE",
    is_protected 0x0004 "ACC_PROTECTED",
    is_static 0x0008 "ACC_STATIC",
    is_final 0x0010 "ACC_FINAL",
    is_synchronized 0x0020 "ACC_SYNCHRONIZED",
    is_native 0x0100 "ACC_NATIVE",
    is_interface 0x0200 "ACC_INTERFACE",
    is_abstract 0x0400 "ACC_ABSTRACT",
}

/// A field.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type as the class file spells it.
    pub descriptor: String,
    /// How it is stored.
    pub stored: Type,
    /// Its flags.
    pub access: Access,
    /// The number or string with which a static field begins.
    pub initial: Option<Constant>,
}

/// A method.
#[derive(Clone, Debug)]
pub struct Method {
    /// Its name.
    pub name: String,
    /// Its type as the class file spells it.
    pub descriptor: String,
    /// The same, taken apart.
    pub signature: Signature,
    /// Its flags.
    pub access: Access,
    /// `None` if it is abstract or native.
    pub code: Option<Arc<Code>>,
}

/// What a bytecode's index stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An int.
    Int(i32),
    /// A long.
    Long(i64),
    /// The bits of a float.
    Float(u32),
    /// The bits of a double.
    Double(u64),
    /// A string, in UTF-16.
    String(Vec<u16>),
    /// A class, an interface or an array type.
    Class(String),
    /// A field.
    Field(Member),
    /// A method. For `invokedynamic` it is a static one, of a hidden class, that does what the
    /// call site would.
    Method(Member),
}

/// A field or method as a bytecode names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The class in which the search for it begins.
    pub class: String,
    /// Its name.
    pub name: String,
    /// Its type.
    pub descriptor: String,
}

impl Member {
    /// `'int Main.add(int, java.lang.String[])'`, as `java` names a method that is missing.
    pub fn spell_method(&self) -> String {
        let Some(declared) = MethodType::parse(&self.descriptor) else { return self.name.clone() };
        let parameters: Vec<_> = declared.parameters.iter().map(|it| it.spelled()).collect();
        let (result, class) = (declared.spelled_result(), dotted(&self.class));
        format!("'{result} {class}.{}({})'", self.name, parameters.join(", "))
    }

    /// A member of `class`.
    pub fn new(class: &str, name: &str, descriptor: &str) -> Self {
        Member { class: class.to_owned(), name: name.to_owned(), descriptor: descriptor.to_owned() }
    }
}
