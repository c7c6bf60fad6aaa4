//! The layout of a program's own data, for those who read it from memory.

use sparcwalk_isa::Addr;

use super::{
    DebugInfo,
    entry::Entry,
    shapes::{bit_offset, is_field, parts},
    types::Types,
};

/// The type of a variable, a member, an element or what a pointer points to.
#[derive(Clone)]
pub struct DataType<'a> {
    /// The entry that has the type.
    typed: Entry<'a>,
}

impl DebugInfo {
    fn top_level_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let roots = self.all_units().filter_map(|unit| unit.root());
        roots.flat_map(|root| root.children())
    }

    fn globals(&self) -> impl Iterator<Item = Entry<'_>> {
        self.top_level_entries().filter(|entry| entry.tag() == gimli::DW_TAG_variable)
    }

    /// The type of a variable that is declared outside any function.
    pub fn type_of_global(&self, name: &str) -> Option<DataType<'_>> {
        self.globals().find(|entry| entry.is_named(name)).map(|typed| DataType { typed })
    }

    /// The address and size of each such variable that is a `struct` of this name, or an array of them.
    pub fn globals_of_struct(&self, name: &str) -> Vec<(Addr, u64)> {
        let place = |typed: Entry<'_>| {
            let address = typed.static_address()?;
            let whole = DataType { typed };
            let record = whole.element().unwrap_or_else(|| whole.clone()).bare()?;
            // What the linker has dropped is at 0.
            (address != 0 && record.is_named(name)).then_some((self.loaded(address), whole.size()?))
        };
        self.globals().filter_map(place).collect()
    }
}

impl Entry<'_> {
    fn is_named(&self, name: &str) -> bool {
        self.text(gimli::DW_AT_name).as_deref() == Some(name)
    }
}

impl<'a> DataType<'a> {
    fn bare(&self) -> Option<Entry<'a>> {
        Types::fixed().bare_type_of(&self.typed)
    }

    /// Its length in bytes.
    pub fn size(&self) -> Option<u64> {
        Types::fixed().size_of(&self.typed)
    }

    /// The type of an array's elements.
    pub fn element(&self) -> Option<DataType<'a>> {
        self.inner(gimli::DW_TAG_array_type)
    }

    /// The type that a pointer points to.
    pub fn pointee(&self) -> Option<DataType<'a>> {
        self.inner(gimli::DW_TAG_pointer_type)
    }

    fn inner(&self, tag: gimli::DwTag) -> Option<DataType<'a>> {
        self.bare().filter(|entry| entry.tag() == tag).map(|typed| DataType { typed })
    }

    /// The offset and type of a member, or of a member's member, as in `Start.Initial_stack.size`.
    pub fn member(&self, path: &str) -> Option<(u64, DataType<'a>)> {
        path.split('.').try_fold((0, self.clone()), |(offset, outer): (u64, _), name| {
            let typed = parts(&outer.definition()?).find(|it| is_field(it) && it.is_named(name))?;
            Some((offset.checked_add(bit_offset(&typed)? / 8)?, DataType { typed }))
        })
    }

    /// A unit that only points to a `struct` may know no more than its name.
    fn definition(&self) -> Option<Entry<'a>> {
        let is_declared = |entry: &Entry<'_>| {
            entry.own(gimli::DW_AT_declaration).is_some()
                && entry.own(gimli::DW_AT_signature).is_none()
        };
        let record = self.bare()?;
        if !is_declared(&record) {
            return Some(record);
        }
        let name = record.text(gimli::DW_AT_name)?;
        let mut entries = record.unit.info.top_level_entries();
        entries.find(|it| it.tag() == record.tag() && !is_declared(it) && it.is_named(&name))
    }
}
