//! Typed values, and reading them out of compiled frames.

use std::fmt;

use sparcwalk_isa::{Addr, FloatReg};

use super::Runtime;
use crate::{
    Frame, Location, RegisterMap,
    code_map::{Kind, Place, StateValue},
};

/// A value of the managed language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypedValue {
    /// Its type.
    pub kind: Kind,
    /// Its bits; a narrow integer is extended to 32.
    pub bits: u64,
}

impl TypedValue {
    /// Cuts `bits` down to what `kind` has.
    pub(crate) fn new(kind: Kind, bits: u64) -> TypedValue {
        let int = |value: i32| u64::from(value as u32);
        let bits = match kind {
            Kind::Boolean => bits & 1,
            Kind::Byte => int((bits as i8).into()),
            Kind::Char => u64::from(bits as u16),
            Kind::Short => int((bits as i16).into()),
            Kind::Int | Kind::Float => int(bits as i32),
            Kind::Long | Kind::Double | Kind::Object | Kind::Lock | Kind::Illegal => bits,
        };
        TypedValue { kind, bits }
    }
}

impl fmt::Display for TypedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.bits) {
            (Kind::Boolean, bits) => write!(f, "{}", bits != 0),
            (Kind::Byte | Kind::Char | Kind::Short | Kind::Int, bits) => {
                write!(f, "{}", bits as i32)
            }
            (Kind::Long, bits) => write!(f, "{}", bits as i64),
            (Kind::Float, bits) => write!(f, "{:?}", f32::from_bits(bits as u32)),
            (Kind::Double, bits) => write!(f, "{:?}", f64::from_bits(bits)),
            (Kind::Object | Kind::Lock, 0) => f.write_str("null"),
            (Kind::Object | Kind::Lock | Kind::Illegal, bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// A value of a frame state, read from a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fetched {
    /// The value.
    pub value: TypedValue,
    /// Where it, or its first half, lives; a constant lives nowhere.
    pub location: Option<Location>,
}

impl Runtime<'_> {
    /// The value that starts at `address`: an int fills the first four bytes of its slot.
    pub fn value_at(&self, kind: Kind, address: Addr) -> Option<TypedValue> {
        let bits = match kind.size(self.abi.word()) {
            4 => self.target.read_u32(address)?.into(),
            _ => self.target.read_u64(address)?,
        };
        Some(TypedValue::new(kind, bits))
    }

    /// Where a place of compiled code is now.
    pub fn locate(&self, frame: &Frame, registers: &RegisterMap, place: Place) -> Option<Location> {
        match place {
            Place::Register(reg) | Place::Pair(reg, _) => registers.locate(reg),
            Place::Single(reg) | Place::Double(reg) => registers.locate_float(reg),
            Place::Stack(offset) => Some(Location::Memory(frame.unextended_sp.plus(offset.into()))),
        }
    }

    /// Reads a value of a frame state; `None` if it is illegal or lives nowhere.
    pub fn fetch(
        &self,
        frame: &Frame,
        registers: &RegisterMap,
        value: &StateValue,
    ) -> Option<Fetched> {
        let kind = value.kind;
        if let Some(constant) = &value.constant {
            return Some(Fetched {
                value: TypedValue::new(kind, constant.get().0),
                location: None,
            });
        }
        let place = value.at?.0;
        let location = self.locate(frame, registers, place)?;
        let integer = |reg| Some(self.abi.address(registers.locate(reg)?.read(self.target)?).0);
        let float = |number: usize| {
            registers.read_float(FloatReg::new(number as u8), self.target).map(u64::from)
        };
        let bits = match place {
            Place::Register(reg) => integer(reg)?,
            Place::Pair(high, low) => integer(high)? << 32 | integer(low)?,
            Place::Single(reg) => float(reg.number())?,
            Place::Double(reg) => float(reg.number())? << 32 | float(reg.number() + 1)?,
            Place::Stack(_) => self.value_at(kind, location.address()?)?.bits,
        };
        Some(Fetched { value: TypedValue::new(kind, bits), location: Some(location) })
    }
}
