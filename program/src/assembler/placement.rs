//! Gives sections their addresses and gathers them into segments.

use sparcwalk_executable::{Permissions, Segment};
use sparcwalk_isa::{Addr, Arch};

use super::{
    cause::Cause,
    error::{Diagnostic, Result},
    sections::{Class, Section, code_padding},
};
use crate::limits;

const PAGE_BYTES: u64 = 0x2000;

/// The sections that are loaded, in address order.
fn in_order(sections: &[Section]) -> Vec<usize> {
    let mut order: Vec<_> =
        (0..sections.len()).filter(|index| sections[*index].class != Class::NotLoaded).collect();
    order.sort_by_key(|index| (sections[*index].class, sections[*index].order));
    order
}

/// The address of each section that is loaded. Each class starts on a new page.
pub fn addresses(sections: &[Section], arch: Arch) -> Result<Vec<Option<u64>>> {
    let base: u64 = if arch.is_64_bit() { 0x10_0000 } else { 0x1_0000 };
    let mut addresses = vec![None; sections.len()];
    let (mut next, mut class) = (base, Class::Text);
    for index in in_order(sections) {
        let section = &sections[index];
        if std::mem::replace(&mut class, section.class) != section.class {
            next = next.next_multiple_of(PAGE_BYTES);
        }
        let address = next.next_multiple_of(section.alignment);
        addresses[index] = Some(address);
        next = address + section.size;
        let zeros = if class.has_bytes() { 0 } else { limits::ZERO_BYTES };
        let limit = 2 * limits::CONTENT_BYTES + zeros;
        if next - base > limit as u64 {
            return Err(Diagnostic::of_program(Cause::TooMuchPadding(limit)));
        }
    }
    Ok(addresses)
}

/// One segment for each class that holds anything.
pub fn segments(sections: &[Section], addresses: &[Option<u64>], arch: Arch) -> Vec<Segment> {
    let mut segments: Vec<(Class, Segment)> = Vec::new();
    for index in in_order(sections) {
        let Section { class, size, ref bytes, .. } = sections[index];
        let Some(address) = addresses[index].filter(|_| size > 0) else { continue };
        if segments.last().is_none_or(|(last, _)| *last != class) {
            let write = !matches!(class, Class::Text | Class::ReadOnly);
            let permissions = Permissions { read: true, write, execute: class.is_code() };
            let address = Addr(address);
            segments.push((class, Segment { address, bytes: Vec::new(), size: 0, permissions }));
        }
        let (_, segment) = segments.last_mut().expect("one was just pushed");
        let offset = address - segment.address.0;
        segment.size = offset + size;
        if class.has_bytes() {
            if class.is_code() {
                segment.bytes.extend(code_padding(offset - segment.bytes.len() as u64, arch));
            }
            segment.bytes.resize(offset as usize, 0);
            segment.bytes.extend(bytes);
        }
    }
    segments.into_iter().map(|(_, segment)| segment).collect()
}
