//! How a type divides into members and elements.

use sparcwalk_dumps::{Member, Shape, ValueKind};

use super::{
    entry::{Entry, integer_bits},
    types::Types,
};

/// Types that nest deeper show as bytes.
const MAX_DEPTH: u32 = 12;
const MAX_ENUMERATORS: usize = 4096;

pub(super) fn is_record(entry: &Entry<'_>) -> bool {
    matches!(
        entry.tag(),
        gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type
    )
}

/// The children of a type, which may be defined in a unit of its own.
pub(super) fn parts<'a>(entry: &Entry<'a>) -> impl Iterator<Item = Entry<'a>> + use<'a> {
    let definition = entry.own(gimli::DW_AT_signature).and_then(|it| entry.unit.follow(it));
    definition.as_ref().unwrap_or(entry).children()
}

/// Whether it takes room in each object, as a static member does not.
pub(super) fn is_field(entry: &Entry<'_>) -> bool {
    matches!(entry.tag(), gimli::DW_TAG_member | gimli::DW_TAG_inheritance)
        && entry.own(gimli::DW_AT_declaration).is_none()
}

/// `None` for a virtual base, which has no fixed place.
pub(super) fn bit_offset(field: &Entry<'_>) -> Option<u64> {
    if let Some(bits) = field.number(gimli::DW_AT_data_bit_offset) {
        return Some(bits);
    }
    let bytes = match field.own(gimli::DW_AT_data_member_location) {
        None => 0,
        Some(location) => match location.exprloc_value() {
            None => location.udata_value()?,
            Some(expression) => {
                match expression.operations(field.unit.raw().encoding()).next().ok()?? {
                    gimli::Operation::PlusConstant { value } => value,
                    _ => return None,
                }
            }
        },
    };
    let within = field.own(gimli::DW_AT_bit_offset).as_ref().and_then(integer_bits);
    Some(bytes.checked_mul(8)?.wrapping_add(within.unwrap_or(0)))
}

impl Types<'_> {
    pub(super) fn shape_of(&mut self, typed: &Entry<'_>, depth: u32) -> Option<Shape> {
        let (size, kind) = (self.afresh().size_of(typed)?, self.afresh().kind_of(typed));
        let parts = if depth < MAX_DEPTH { self.parts_of(typed, size, kind, depth) } else { None };
        Some(parts.unwrap_or(Shape::Plain(kind, size)))
    }

    fn parts_of(
        &mut self,
        typed: &Entry<'_>,
        size: u64,
        kind: ValueKind,
        depth: u32,
    ) -> Option<Shape> {
        let entry = self.bare_type_of(typed)?;
        Some(match (entry.tag(), entry.encoding()) {
            (gimli::DW_TAG_enumeration_type, _) => {
                let names = parts(&entry).take(MAX_ENUMERATORS).filter_map(|name| {
                    let value = integer_bits(&name.own(gimli::DW_AT_const_value)?)?;
                    Some((name.text(gimli::DW_AT_name)?, value))
                });
                Shape::Enumeration { kind, size, names: names.collect() }
            }
            (_, Some(gimli::DW_ATE_boolean)) => {
                let names = vec![("false".to_owned(), 0), ("true".to_owned(), 1)];
                Shape::Enumeration { kind, size, names }
            }
            (_, Some(gimli::DW_ATE_complex_float)) => Shape::Complex(ValueKind::Float, size / 2),
            (gimli::DW_TAG_pointer_type, _) if self.is_char(&entry) => Shape::StringPointer(size),
            (gimli::DW_TAG_array_type, _) => {
                let mut lengths = self.lengths(&entry)?;
                let (mut shape, mut stride) = if self.is_char(&entry) {
                    let length = lengths.pop()??;
                    (Shape::Characters(length), length)
                } else {
                    (self.shape_of(&entry, depth + 1)?, self.afresh().size_of(&entry)?)
                };
                for length in lengths.into_iter().rev().take(MAX_DEPTH as usize) {
                    shape = Shape::Array { element: Box::new(shape), stride, length: length? };
                    stride = stride.checked_mul(length?)?;
                }
                shape
            }
            _ if is_record(&entry) => {
                let mut members = Vec::new();
                for field in parts(&entry).filter(is_field) {
                    self.step().or((depth == 0 && members.len() < 256).then_some(()))?;
                    members.extend(self.member(&field, depth));
                }
                Shape::Record(members)
            }
            _ => return None,
        })
    }

    fn member(&mut self, field: &Entry<'_>, depth: u32) -> Option<Member> {
        let name = match field.tag() {
            gimli::DW_TAG_inheritance => Some(format!("<{}>", self.afresh().name_of(field))),
            _ => field.text(gimli::DW_AT_name),
        };
        let (bit_offset, bits) = (bit_offset(field)?, field.number(gimli::DW_AT_bit_size));
        Some(Member { name, bit_offset, bits, shape: self.shape_of(field, depth + 1)? })
    }

    /// Plain `char` only: its signed and unsigned kin are small numbers more often than text.
    fn is_char(&mut self, typed: &Entry<'_>) -> bool {
        let name = self.afresh().bare_type_of(typed).and_then(|it| it.text(gimli::DW_AT_name));
        name.as_deref() == Some("char")
    }
}
