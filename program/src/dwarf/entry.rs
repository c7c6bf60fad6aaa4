//! One debugging information entry, with what it inherits from those it completes.

use std::{iter, ops::Range};

use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, DwTag, Operation, UnitOffset};

use super::{Reader, unit::Unit};

/// Real chains of origins have three links or so; a damaged one may be a circle.
const MAX_ORIGINS: usize = 8;
const MAX_NAME_PARTS: usize = 32;

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub(super) unit: Unit<'a>,
    pub(super) raw: DebuggingInformationEntry<Reader>,
}

/// Tells an entry from all others in the file.
pub(super) type EntryId = (usize, usize);

/// The bits of a constant, signed or not.
pub(super) fn integer_bits(value: &AttributeValue<Reader>) -> Option<u64> {
    value.udata_value().or_else(|| Some(value.sdata_value()? as u64))
}

impl<'a> Unit<'a> {
    pub(super) fn root(self) -> Option<Entry<'a>> {
        self.entry(self.raw().header.root_offset())
    }

    pub(super) fn entry(self, offset: UnitOffset) -> Option<Entry<'a>> {
        Some(Entry { unit: self, raw: self.raw().unit.entry(offset).ok()? })
    }

    /// The entry that a reference leads to, in this unit or another.
    pub(super) fn follow(self, reference: AttributeValue<Reader>) -> Option<Entry<'a>> {
        match reference {
            AttributeValue::UnitRef(offset) => self.entry(offset),
            AttributeValue::DebugInfoRef(offset) => {
                let unit = self.info.unit(self.info.unit_holding(offset)?)?;
                unit.entry(offset.to_unit_offset(&unit.skeleton().header)?)
            }
            AttributeValue::DebugTypesRef(signature) => {
                self.info.type_signed(signature).and_then(|(unit, offset)| unit.entry(offset))
            }
            _ => None,
        }
    }

    /// Whether `struct`, `union` and `enum` are part of a type's name.
    pub(super) fn is_c(self) -> bool {
        const DW_LANG_C23: gimli::DwLang = gimli::DwLang(0x3e);
        matches!(
            self.root().and_then(|root| root.own(gimli::DW_AT_language)),
            Some(AttributeValue::Language(
                gimli::DW_LANG_C
                    | gimli::DW_LANG_C89
                    | gimli::DW_LANG_C99
                    | gimli::DW_LANG_C11
                    | gimli::DW_LANG_C17
                    | DW_LANG_C23
            ))
        )
    }

    /// The compiler, and for GCC its options.
    pub(super) fn producer(self) -> String {
        self.root().and_then(|root| root.text(gimli::DW_AT_producer)).unwrap_or_default()
    }

    pub(super) fn is_from_llvm(self) -> bool {
        self.producer().contains("clang")
    }
}

impl<'a> Entry<'a> {
    pub(super) fn id(&self) -> EntryId {
        (self.unit.index, self.raw.offset().0)
    }

    pub(super) fn tag(&self) -> DwTag {
        self.raw.tag()
    }

    /// An attribute of this very entry.
    pub(super) fn own(&self, name: DwAt) -> Option<AttributeValue<Reader>> {
        self.raw.attr_value(name)
    }

    /// This entry, then the abstract instance, declaration or type that it stands for, and so on.
    pub(super) fn lineage(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let links =
            [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification, gimli::DW_AT_signature];
        iter::successors(Some(self.clone()), move |entry| {
            entry.unit.follow(links.into_iter().find_map(|link| entry.own(link))?)
        })
        .take(MAX_ORIGINS)
    }

    /// An attribute, its own or inherited, with the unit that gives it its meaning.
    pub(super) fn inherited(&self, name: DwAt) -> Option<(Unit<'a>, AttributeValue<Reader>)> {
        match self.own(name) {
            Some(value) => Some((self.unit, value)),
            None => self.lineage().find_map(|entry| Some((entry.unit, entry.own(name)?))),
        }
    }

    pub(super) fn text(&self, name: DwAt) -> Option<String> {
        let (unit, value) = self.inherited(name)?;
        unit.text(value)
    }

    pub(super) fn number(&self, name: DwAt) -> Option<u64> {
        self.inherited(name)?.1.udata_value()
    }

    /// The operation that is an attribute's whole expression.
    pub(super) fn sole_operation(&self, name: DwAt) -> Option<Operation<Reader>> {
        let mut operations =
            self.own(name)?.exprloc_value()?.operations(self.unit.raw().encoding());
        operations.next().ok()?.filter(|_| matches!(operations.next(), Ok(None)))
    }

    pub(super) fn referent(&self, name: DwAt) -> Option<Entry<'a>> {
        let (unit, value) = self.inherited(name)?;
        unit.follow(value)
    }

    /// A file attribute, as an index into the line table of the unit that comes with it.
    pub(super) fn file(&self, name: DwAt) -> Option<(Unit<'a>, u64)> {
        match self.inherited(name)? {
            (unit, AttributeValue::FileIndex(file)) => Some((unit, file)),
            _ => None,
        }
    }

    /// The file and line at which it is called, if it is an inlined call.
    pub(super) fn call_site(&self) -> Option<(Unit<'a>, u64, u64)> {
        let (unit, file) = self.file(gimli::DW_AT_call_file)?;
        Some((unit, file, self.number(gimli::DW_AT_call_line)?))
    }

    /// Whether a function lists all its calls, which LLVM does only when it optimises.
    pub(super) fn lists_calls(&self) -> bool {
        self.own(gimli::DW_AT_call_all_calls)
            .or(self.own(gimli::DW_AT_GNU_all_call_sites))
            .is_some()
    }

    pub(super) fn encoding(&self) -> Option<gimli::DwAte> {
        match self.inherited(gimli::DW_AT_encoding)? {
            (_, AttributeValue::Encoding(encoding)) => Some(encoding),
            _ => None,
        }
    }

    /// The link-time address of a static variable.
    pub(super) fn static_address(&self) -> Option<u64> {
        match self.sole_operation(gimli::DW_AT_location)? {
            Operation::Address { address } => Some(address),
            Operation::AddressIndex { index } => self.unit.raw().address(index).ok(),
            _ => None,
        }
    }

    /// Its name after those of the namespaces and classes that it is declared in.
    pub(super) fn qualified_name(&self) -> Option<String> {
        let name = self.text(gimli::DW_AT_name)?;
        let declared = self.lineage().last()?;
        let owners = declared.unit.scopes().owners_of(declared.raw.offset()).take(MAX_NAME_PARTS);
        let owners = owners.filter_map(|owner| declared.unit.entry(owner)?.text(gimli::DW_AT_name));
        Some(owners.fold(name, |inner, owner| format!("{owner}::{inner}")))
    }

    /// The code that it covers, at link-time addresses.
    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<u64>> + use<'a> {
        self.unit.info.ranges_of(self.unit.raw(), &self.raw)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        self.descendants(|_| false)
    }

    /// Its children, with the children in turn of those that `opens` accepts.
    pub(super) fn descendants<F: Fn(&Entry<'a>) -> bool>(
        &self,
        opens: F,
    ) -> impl Iterator<Item = Entry<'a>> + use<'a, F> {
        let unit = self.unit;
        let mut cursor = unit.raw().unit.entries_at_offset(self.raw.offset()).ok();
        // The depth of the next entry to give; the first at depth 0 is this one.
        let mut wanted = 0;
        iter::from_fn(move || {
            loop {
                let raw = cursor.as_mut()?.next_dfs().ok()??;
                match raw.depth() {
                    0 if wanted == 0 => wanted = 1,
                    ..=0 => return None,
                    depth if depth <= wanted => {
                        let entry = Entry { unit, raw: raw.clone() };
                        wanted = depth + isize::from(opens(&entry));
                        return Some(entry);
                    }
                    _ => {}
                }
            }
        })
        .fuse()
    }
}
