//! One debugging information entry, with what it inherits from those it completes.

use std::{iter, ops::Range};

use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, DwTag, Operation};

use super::{Reader, ranges::Item, unit::Unit};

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
        let mut ranges = self.unit.raw().die_ranges(&self.raw).ok();
        let budget = &self.unit.info.budget;
        iter::from_fn(move || ranges.as_mut()?.next().ok()?)
            .take_while(|_| budget.admits::<Item<usize>>(2))
            .map(|range| range.begin..range.end)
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
