//! Constants, from cafebabe's form to the model's.

use cafebabe::constant_pool::{ConstantPoolItem, LiteralConstant, MemberRef, NameAndType};

use crate::error::{Cause, Checked};
use crate::{Constant, Member};

/// `None` for a constant that no supported bytecode can use.
pub fn constant(item: &ConstantPoolItem) -> Checked<Option<Constant>> {
    let named = |found: &MemberRef| member(&found.class_name, &found.name_and_type);
    Ok(Some(match item {
        ConstantPoolItem::LiteralConstant(value) => literal(value)?,
        ConstantPoolItem::ClassInfo(name) => Constant::Class(name.to_string()),
        ConstantPoolItem::FieldRef(field) => Constant::Field(named(field)),
        ConstantPoolItem::MethodRef(method) | ConstantPoolItem::InterfaceMethodRef(method) => {
            Constant::Method(named(method))
        }
        _ => return Ok(None),
    }))
}

pub fn member(class: &str, named: &NameAndType) -> Member {
    Member::new(class, &named.name, &named.descriptor)
}

pub fn literal(value: &LiteralConstant) -> Checked<Constant> {
    Ok(match value {
        LiteralConstant::Integer(value) => Constant::Int(*value),
        LiteralConstant::Long(value) => Constant::Long(*value),
        LiteralConstant::Float(value) => Constant::Float(value.to_bits()),
        LiteralConstant::Double(value) => Constant::Double(value.to_bits()),
        LiteralConstant::String(text) => Constant::String(text.encode_utf16().collect()),
        LiteralConstant::StringBytes(bytes) => {
            Constant::String(code_units(bytes).ok_or(Cause::BadUtf8)?)
        }
    })
}

/// Decodes a string that Rust's cannot hold, as it has half a surrogate pair (JVMS 4.4.7).
fn code_units(bytes: &[u8]) -> Option<Vec<u16>> {
    let mut bytes = bytes.iter().map(|byte| u16::from(*byte));
    let mut units = Vec::new();
    while let Some(first) = bytes.next() {
        let (mut unit, more) = match first {
            0x01..=0x7f => (first, 0),
            0xc0..=0xdf => (first & 0x1f, 1),
            0xe0..=0xef => (first & 0x0f, 2),
            _ => return None,
        };
        for _ in 0..more {
            unit = unit << 6 | bytes.next().filter(|next| next & 0xc0 == 0x80)? & 0x3f;
        }
        units.push(unit);
    }
    Some(units)
}
