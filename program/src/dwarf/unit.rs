//! A compilation unit and the tables that are made from it on demand.

use std::sync::{Arc, OnceLock};

use gimli::{
    Abbreviations, AttributeValue, DebugAbbrev, DebugAbbrevOffset, DebugInfoOffset,
    DebugTypeSignature, FileEntry, Reader as _, Section, UnitHeader, UnitOffset, UnitRef, UnitType,
};
use sparcwalk_dumps::SourceLine;

use super::{DebugInfo, Reader, lines::LineTable, scopes::ScopeTree, split::Split};
use crate::limits::MIB;

/// The longest table of abbreviations, or header of a line program. Each is unpacked whole.
const MAX_TABLE_BYTES: usize = MIB;

/// A unit of which only the header has to be read at start-up.
pub(super) struct LazyUnit {
    header: UnitHeader<Reader>,
    opened: OnceLock<Option<Box<OpenUnit>>>,
}

struct OpenUnit {
    raw: gimli::Unit<Reader>,
    /// What the compiler has moved to a `.dwo` file.
    split: OnceLock<Option<Split>>,
    lines: OnceLock<LineTable>,
    scopes: OnceLock<ScopeTree>,
}

impl LazyUnit {
    pub(super) fn new(header: UnitHeader<Reader>) -> LazyUnit {
        LazyUnit { header, opened: OnceLock::new() }
    }

    pub(super) fn abbreviations_offset(&self) -> usize {
        self.header.debug_abbrev_offset().0
    }
}

/// A unit that is open for reading.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub(super) info: &'a DebugInfo,
    pub(super) index: usize,
    open: &'a OpenUnit,
}

impl DebugInfo {
    pub(super) fn unit(&self, index: usize) -> Option<Unit<'_>> {
        let lazy = self.units.get(index)?;
        let open = lazy.opened.get_or_init(|| self.open(lazy).map(Box::new));
        Some(Unit { info: self, index, open: open.as_ref()? })
    }

    pub(super) fn all_units(&self) -> impl Iterator<Item = Unit<'_>> {
        (0..self.units.len()).filter_map(|index| self.unit(index))
    }

    fn open(&self, lazy: &LazyUnit) -> Option<OpenUnit> {
        let abbreviations = self.abbreviations_at(lazy.abbreviations_offset())?;
        let length = self.line_header_length(&lazy.header, &abbreviations).unwrap_or(0);
        let budget = &self.budget;
        if length > MAX_TABLE_BYTES || !budget.admits::<OpenUnit>(1) || !budget.admits::<u8>(length)
        {
            return None;
        }
        let raw =
            gimli::Unit::new_with_abbreviations(&self.dwarf, lazy.header.clone(), abbreviations)
                .ok()?;
        let paths = raw.line_program.as_ref().map_or(0, |program| {
            program.header().file_names().len() + program.header().include_directories().len()
        });
        let (split, lines, scopes) = Default::default();
        budget.admits::<FileEntry<Reader>>(paths).then_some(OpenUnit { raw, split, lines, scopes })
    }

    /// A table ends where the next begins, so that none is read twice.
    fn abbreviations_at(&self, offset: usize) -> Option<Arc<Abbreviations>> {
        let mut tables = self.abbreviations.range(offset..);
        let (table, next) = (tables.next()?.1, tables.next());
        let read = || {
            let section = self.dwarf.debug_abbrev.reader();
            let end = next.map_or(usize::MAX, |(next, _)| *next).min(section.len());
            let length = end.checked_sub(offset)?.min(MAX_TABLE_BYTES);
            let bytes = section.range(offset..offset + length);
            let table = self.budget.admits::<[u8; 32]>(length).then(|| DebugAbbrev::from(bytes))?;
            table.abbreviations(DebugAbbrevOffset(0)).ok().map(Arc::new)
        };
        table.get_or_init(read).clone()
    }

    /// The `header_length` of a unit's line program (DWARF 5, section 6.2.4).
    fn line_header_length(
        &self,
        header: &UnitHeader<Reader>,
        abbreviations: &Abbreviations,
    ) -> Option<usize> {
        let root = header.entry(abbreviations, header.root_offset()).ok()?;
        let lengths = root.attrs().iter().filter_map(|attribute| {
            let AttributeValue::DebugLineRef(offset) = attribute.value() else { return None };
            let mut bytes = self.dwarf.debug_line.reader().clone();
            bytes.skip(offset.0).ok()?;
            let (_, format) = bytes.read_initial_length().ok()?;
            let sizes = if bytes.read_u16().ok()? >= 5 { 2 } else { 0 };
            bytes.skip(sizes).and_then(|()| bytes.read_length(format)).ok()
        });
        lengths.max()
    }

    pub(super) fn unit_holding(&self, offset: DebugInfoOffset) -> Option<usize> {
        let started =
            |unit: &LazyUnit| unit.header.debug_info_offset().is_some_and(|at| at <= offset);
        self.units.partition_point(started).checked_sub(1)
    }

    /// The unit that defines a type, and where.
    pub(super) fn type_signed(
        &self,
        signature: DebugTypeSignature,
    ) -> Option<(Unit<'_>, UnitOffset)> {
        self.units.iter().enumerate().find_map(|(index, unit)| match unit.header.type_() {
            UnitType::Type { type_signature, type_offset } if type_signature == signature => {
                Some((self.unit(index)?, type_offset))
            }
            _ => None,
        })
    }
}

impl<'a> Unit<'a> {
    /// The unit that holds its entries.
    pub(super) fn raw(self) -> UnitRef<'a, Reader> {
        self.split().map_or(self.skeleton(), |split| split.unit.unit_ref(&split.dwarf))
    }

    /// The unit in the program's own file, which holds its lines even if it is split.
    pub(super) fn skeleton(self) -> UnitRef<'a, Reader> {
        self.open.raw.unit_ref(&self.info.dwarf)
    }

    fn split(self) -> Option<&'a Split> {
        self.open.split.get_or_init(|| self.info.open_split(&self.open.raw)).as_ref()
    }

    /// The name of its `.dwo` file, with no folder, if that cannot be read.
    pub(super) fn missing_file(self) -> Option<String> {
        let name = self.info.split_name(&self.open.raw).filter(|_| self.split().is_none())?;
        Some(name.rsplit(['/', '\\']).next()?.to_owned())
    }

    pub(super) fn lines(self) -> &'a LineTable {
        self.open.lines.get_or_init(|| LineTable::read(self.info, self.skeleton()))
    }

    pub(super) fn scopes(self) -> &'a ScopeTree {
        self.open.scopes.get_or_init(|| ScopeTree::read(self.info, self.raw()))
    }

    pub(super) fn text(self, value: AttributeValue<Reader>) -> Option<String> {
        Some(self.raw().attr_string(value).ok()?.to_string_lossy().ok()?.into_owned())
    }

    /// A file of the line table, as a path from the root if the compiler recorded one.
    pub(super) fn path(self, file: u64) -> Option<String> {
        let header = self.open.raw.line_program.as_ref()?.header();
        let file = header.file(file)?;
        let working = self.open.raw.comp_dir.clone().map(AttributeValue::String);
        let folder = file.directory(header).filter(|_| file.directory_index() != 0);
        let text = |value| {
            Some(self.skeleton().attr_string(value).ok()?.to_string_lossy().ok()?.into_owned())
        };
        let mut path: String = text(file.path_name())?;
        for outer in [folder, working].into_iter().flatten() {
            if !path.starts_with('/') {
                path = format!("{}/{path}", text(outer).unwrap_or_default());
            }
        }
        Some(path)
    }

    /// Line 0 stands for code that comes from no line.
    pub(super) fn source_line(self, file: u64, line: u64) -> Option<SourceLine> {
        let line = u32::try_from(line).ok().filter(|line| *line != 0)?;
        let file = self.path(file)?.rsplit(['/', '\\']).next()?.to_owned();
        Some(SourceLine { file, line })
    }
}
