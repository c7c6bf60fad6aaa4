//! Types, as far as a frame or an object's layout needs them.

use crate::types::{FieldType, MethodType};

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
    /// The type that a field descriptor begins with.
    pub fn of(descriptor: &str) -> Option<Type> {
        Some(match descriptor.as_bytes().first()? {
            b'Z' => Type::Boolean,
            b'B' => Type::Byte,
            b'C' => Type::Char,
            b'S' => Type::Short,
            b'I' => Type::Int,
            b'J' => Type::Long,
            b'F' => Type::Float,
            b'D' => Type::Double,
            b'L' | b'[' => Type::Reference,
            _ => return None,
        })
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
