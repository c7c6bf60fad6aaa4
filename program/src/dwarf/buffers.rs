//! The arrays within a static variable that are large enough to be stacks.

use std::ops::Range;

use super::{
    DebugInfo,
    entry::Entry,
    shapes::{bit_offset, is_field, parts},
    types::Types,
};

/// Anything smaller is an element of a buffer, and no buffer itself.
const SMALLEST_BUFFER: u64 = 256;
/// The most parts of one variable that are visited, and how deep.
const MOST_PARTS: usize = 1 << 17;
const MOST_NESTING: usize = 16;

/// An array of small elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// As C would write it, such as `pool[2]` or `tasks[1].stack`.
    pub name: String,
    /// Its bytes, counted from the start of the variable.
    pub offsets: Range<u64>,
}

impl DebugInfo {
    /// The buffers of the static variable that was linked at `address`, lowest first.
    pub fn buffers_of(&self, address: u64) -> Vec<Buffer> {
        let opens = |entry: &Entry<'_>| {
            use gimli::{DW_TAG_lexical_block, DW_TAG_namespace, DW_TAG_subprogram};
            [DW_TAG_namespace, DW_TAG_subprogram, DW_TAG_lexical_block].contains(&entry.tag())
        };
        let roots = self.all_units().filter_map(|unit| unit.root());
        let mut entries = roots.flat_map(|root| root.descendants(opens));
        let mut search = Search { found: Vec::new(), parts_left: MOST_PARTS };
        if let Some(variable) = entries.find(|entry| entry.static_address() == Some(address)) {
            search.visit(&variable, variable.qualified_name().unwrap_or_default(), 0, 0);
        }
        search.found.sort_by_key(|buffer| buffer.offsets.start);
        search.found
    }
}

struct Search {
    found: Vec<Buffer>,
    parts_left: usize,
}

impl Search {
    fn visit(&mut self, typed: &Entry<'_>, name: String, at: u64, depth: usize) -> Option<()> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        let size = Types::fixed().size_of(typed).filter(|size| *size >= SMALLEST_BUFFER)?;
        let bare = Types::fixed().bare_type_of(typed).filter(|_| depth < MOST_NESTING)?;
        match bare.tag() {
            gimli::DW_TAG_array_type => {
                let lengths: Option<Vec<u64>> =
                    Types::fixed().lengths(&bare)?.into_iter().collect();
                self.visit_array(&bare, &lengths?, name, at..at.checked_add(size)?, depth)?;
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type => {
                for field in parts(&bare).filter(is_field) {
                    let member = field.text(gimli::DW_AT_name).map(|it| format!(".{it}"));
                    let name = format!("{name}{}", member.unwrap_or_default());
                    self.visit(&field, name, at.checked_add(bit_offset(&field)? / 8)?, depth + 1);
                }
            }
            gimli::DW_TAG_union_type => {
                self.found.push(Buffer { name, offsets: at..at.checked_add(size)? });
            }
            _ => {}
        }
        Some(())
    }

    fn visit_array(
        &mut self,
        array: &Entry<'_>,
        lengths: &[u64],
        name: String,
        offsets: Range<u64>,
        depth: usize,
    ) -> Option<()> {
        let Some((length, inner)) = lengths.split_first() else {
            self.visit(array, name, offsets.start, depth + 1);
            return Some(());
        };
        let stride = (offsets.end - offsets.start).checked_div(*length)?;
        if stride < SMALLEST_BUFFER {
            self.found.push(Buffer { name, offsets });
            return Some(());
        }
        for index in 0..*length {
            self.parts_left = self.parts_left.checked_sub(1)?;
            let start = offsets.start + index * stride;
            self.visit_array(
                array,
                inner,
                format!("{name}[{index}]"),
                start..start + stride,
                depth,
            )?;
        }
        Some(())
    }
}
