//! Types, as far as a frame or an object's layout needs them.

use crate::types::{FieldType, MethodType, OBJECT};

/// What a local or a stack slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// An int, or anything narrower.
    Int,
    /// A long.
    Long,
    /// A float.
    Float,
    /// A double.
    Double,
    /// A reference, initialized or not, or null.
    Reference,
}

impl ValueKind {
    /// How many slots it takes.
    pub const fn slots(self) -> usize {
        if matches!(self, ValueKind::Long | ValueKind::Double) { 2 } else { 1 }
    }
}

/// What a field or an array element holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `Z`.
    Boolean,
    /// `B`.
    Byte,
    /// `C`.
    Char,
    /// `S`.
    Short,
    /// `I`.
    Int,
    /// `J`.
    Long,
    /// `F`.
    Float,
    /// `D`.
    Double,
    /// A class or an array.
    Reference,
}

impl Type {
    /// The primitive types, by the operand of `newarray` from 4 up.
    pub const PRIMITIVES: [Type; 8] = {
        use Type::*;
        [Boolean, Char, Float, Double, Byte, Short, Int, Long]
    };

    /// The type that a field descriptor begins with.
    pub fn of(descriptor: &str) -> Option<Type> {
        let primitive =
            Type::PRIMITIVES.into_iter().find(|it| descriptor.starts_with(it.descriptor()));
        primitive.or(descriptor.starts_with(['L', '[']).then_some(Type::Reference))
    }

    const fn names(self) -> [&'static str; 3] {
        match self {
            Type::Boolean => ["Z", "boolean", "java/lang/Boolean"],
            Type::Byte => ["B", "byte", "java/lang/Byte"],
            Type::Char => ["C", "char", "java/lang/Character"],
            Type::Short => ["S", "short", "java/lang/Short"],
            Type::Int => ["I", "int", "java/lang/Integer"],
            Type::Long => ["J", "long", "java/lang/Long"],
            Type::Float => ["F", "float", "java/lang/Float"],
            Type::Double => ["D", "double", "java/lang/Double"],
            Type::Reference => ["Ljava/lang/Object;", "object", OBJECT],
        }
    }

    /// Its descriptor. A reference has that of `Object`.
    pub const fn descriptor(self) -> &'static str {
        self.names()[0]
    }

    /// Its name in Java source, or `object`.
    pub const fn keyword(self) -> &'static str {
        self.names()[1]
    }

    /// The class that boxes it.
    pub(crate) const fn wrapper(self) -> &'static str {
        self.names()[2]
    }

    /// What it is once loaded.
    pub const fn kind(self) -> ValueKind {
        match self {
            Type::Boolean | Type::Byte | Type::Char | Type::Short | Type::Int => ValueKind::Int,
            Type::Long => ValueKind::Long,
            Type::Float => ValueKind::Float,
            Type::Double => ValueKind::Double,
            Type::Reference => ValueKind::Reference,
        }
    }
}

/// The type of a method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Its parameters, with the receiver first if it has one.
    pub parameters: Vec<Type>,
    /// `None` if it is void.
    pub result: Option<Type>,
}

impl Signature {
    /// Takes a method descriptor apart. `None` if it is malformed.
    pub fn parse(descriptor: &str, has_receiver: bool) -> Option<Signature> {
        let MethodType { parameters, result } = MethodType::parse(descriptor)?;
        let receiver = has_receiver.then_some(Type::Reference);
        let declared = parameters.into_iter().map(FieldType::stored);
        Some(Signature {
            parameters: receiver.into_iter().chain(declared).collect(),
            result: result.map(FieldType::stored),
        })
    }

    /// How many slots the parameters take.
    pub fn slots(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.kind().slots()).sum()
    }
}
