//! A compilation unit and the tables that are made from it on demand.

use std::sync::OnceLock;

use gimli::{
    AttributeValue, DebugInfoOffset, DebugTypeSignature, Reader as _, UnitHeader, UnitOffset,
    UnitRef, UnitType,
};
use sparcwalk_frames::SourceLine;

use super::{DebugInfo, Reader, entry::Entry, lines::LineTable, scopes::ScopeTree};

/// A unit of which only the header has to be read at start-up.
pub(super) struct LazyUnit {
    header: UnitHeader<Reader>,
    opened: OnceLock<Option<Box<OpenUnit>>>,
}

struct OpenUnit {
    raw: gimli::Unit<Reader>,
    lines: OnceLock<LineTable>,
    scopes: OnceLock<ScopeTree>,
}

impl LazyUnit {
    pub(super) fn new(header: UnitHeader<Reader>) -> LazyUnit {
        LazyUnit { header, opened: OnceLock::new() }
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
        let open = lazy.opened.get_or_init(|| {
            let raw = self.dwarf.unit(lazy.header.clone()).ok()?;
            Some(Box::new(OpenUnit { raw, lines: OnceLock::new(), scopes: OnceLock::new() }))
        });
        Some(Unit { info: self, index, open: open.as_ref()? })
    }

    pub(super) fn unit_holding(&self, offset: DebugInfoOffset) -> Option<usize> {
        let started =
            |unit: &LazyUnit| unit.header.debug_info_offset().is_some_and(|at| at <= offset);
        self.units.partition_point(started).checked_sub(1)
    }

    fn type_signed(&self, signature: DebugTypeSignature) -> Option<Entry<'_>> {
        self.units.iter().enumerate().find_map(|(index, unit)| match unit.header.type_() {
            UnitType::Type { type_signature, type_offset } if type_signature == signature => {
                self.unit(index)?.entry(type_offset)
            }
            _ => None,
        })
    }
}

impl<'a> Unit<'a> {
    pub(super) fn raw(self) -> UnitRef<'a, Reader> {
        self.open.raw.unit_ref(&self.info.dwarf)
    }

    pub(super) fn lines(self) -> &'a LineTable {
        self.open.lines.get_or_init(|| LineTable::read(self))
    }

    pub(super) fn scopes(self) -> &'a ScopeTree {
        self.open.scopes.get_or_init(|| ScopeTree::read(self))
    }

    pub(super) fn root(self) -> Option<Entry<'a>> {
        self.entry(self.open.raw.header.root_offset())
    }

    pub(super) fn entry(self, offset: UnitOffset) -> Option<Entry<'a>> {
        Some(Entry { unit: self, raw: self.open.raw.entry(offset).ok()? })
    }

    /// The entry that a reference leads to, in this unit or another.
    pub(super) fn follow(self, reference: AttributeValue<Reader>) -> Option<Entry<'a>> {
        match reference {
            AttributeValue::UnitRef(offset) => self.entry(offset),
            AttributeValue::DebugInfoRef(offset) => {
                let unit = self.info.unit(self.info.unit_holding(offset)?)?;
                unit.entry(offset.to_unit_offset(&unit.open.raw.header)?)
            }
            AttributeValue::DebugTypesRef(signature) => self.info.type_signed(signature),
            _ => None,
        }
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
        let mut path = self.text(file.path_name())?;
        for outer in [folder, working].into_iter().flatten() {
            if !path.starts_with('/') {
                path = format!("{}/{path}", self.text(outer).unwrap_or_default());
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

    pub(super) fn is_from_llvm(self) -> bool {
        let producer = self.root().and_then(|root| root.text(gimli::DW_AT_producer));
        producer.is_some_and(|producer| producer.contains("clang"))
    }
}
