//! Source lines, scopes and variables from DWARF 2 to 5.
//!
//! A unit is read when it is first asked about. Whatever cannot be read is absent.

mod block_variables;
mod breakpoints;
mod budget;
mod buffers;
mod contents;
mod data_type;
mod declarations;
mod doubts;
mod effects;
mod entry;
mod finding;
mod flow;
mod function;
mod lines;
mod location;
mod program_point;
mod prototype;
mod ranges;
mod scopes;
mod shapes;
mod split;
mod stepping;
mod types;
mod unit;
mod unwind;
mod unwind_row;
mod variables;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, iter,
    ops::Range,
    sync::{Arc, Mutex, OnceLock},
};

use budget::Budget;
use function::Functions;
use gimli::{
    Abbreviations, BigEndian, DebuggingInformationEntry, Dwarf, EndianArcSlice, SectionId, UnitRef,
};
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, elf};
use ranges::{Interval, IntervalMap};
use sparcwalk_dumps::{FrameValues, PassedDump, SourceInfo, SourceLine, SourceScope, SourceText};
use sparcwalk_files::Granted;
use sparcwalk_isa::{Abi, Addr, Arch, Instruction, Reg, decode};
use unit::{LazyUnit, Unit};

use crate::{ElfError, ElfLimit, ThreadStorage, elf::identify, limits::DEBUG_BYTES};

pub use buffers::Buffer;
pub use data_type::DataType;
pub use prototype::{Passed, Prototype};
pub use stepping::{PathAndLine, Statement};
pub use unwind::{NoUnwindRow, UnwindTables};
pub use unwind_row::{CfaRule, RegisterRule, UnwindExpression, UnwindRow};

type Reader = EndianArcSlice<BigEndian>;

/// An expression can branch backwards, so a damaged one may never end.
const MAX_OPERATIONS: u32 = 1000;

/// The debug information of one ELF file.
pub struct DebugInfo {
    arch: Arch,
    /// How far above its link-time addresses the file is loaded.
    bias: u64,
    dwarf: Dwarf<Reader>,
    /// The sections that hold instructions, each with its address.
    code: IntervalMap<(u64, Box<[u8]>)>,
    /// The functions with names such as `parse.isra.0`.
    clones: BTreeSet<u64>,
    functions: Mutex<Functions>,
    /// By the index of a unit.
    long_double_sizes: Mutex<BTreeMap<usize, Option<u64>>>,
    pub(crate) thread_storage: Option<ThreadStorage>,
    /// Where `.dwo` files may be read.
    folders: Granted,
    /// Those of `.debug_info` in order, then those of `.debug_types`.
    units: Vec<LazyUnit>,
    unit_by_address: OnceLock<IntervalMap<usize>>,
    /// By their offsets in `.debug_abbrev`.
    abbreviations: BTreeMap<usize, OnceLock<Option<Arc<Abbreviations>>>>,
    budget: Budget,
}

impl DebugInfo {
    /// Finds the DWARF in an executable or shared object; `None` if none can be read.
    pub fn parse(elf_bytes: &[u8]) -> Result<Option<DebugInfo>, ElfError> {
        let arch = identify(elf_bytes)?;
        let file = object::File::parse(elf_bytes)?;
        check_size(&file)?;
        let budget = Budget::of_file(elf_bytes);
        let dwarf = Dwarf::load(|id| {
            let bytes = section_bytes(&file, id).unwrap_or_default();
            Ok::<_, ElfError>(Reader::new(bytes, BigEndian))
        })?;
        let (mut code_units, mut type_units) = (dwarf.units(), dwarf.type_units());
        let units: Vec<_> = iter::from_fn(|| code_units.next().ok()?)
            .chain(iter::from_fn(|| type_units.next().ok()?))
            .take_while(|_| budget.admits::<LazyUnit>(2))
            .map(LazyUnit::new)
            .collect();
        let abbreviations =
            units.iter().map(|unit| (unit.abbreviations_offset(), OnceLock::new())).collect();
        let code = file.sections().filter(is_code).map(|section| {
            let bytes = section.data().ok().filter(|bytes| budget.admits::<u8>(bytes.len()));
            let start = section.address();
            (start..start.saturating_add(section.size()), (start, bytes.unwrap_or_default().into()))
        });
        let code = code.collect();
        let clones = file.symbols().filter(|symbol| {
            symbol.kind() == object::SymbolKind::Text
                && symbol.name().is_ok_and(|it| it.contains('.'))
        });
        Ok((!units.is_empty()).then(|| DebugInfo {
            arch,
            bias: 0,
            dwarf,
            code,
            clones: clones.map(|symbol| symbol.address()).collect(),
            functions: Mutex::default(),
            long_double_sizes: Mutex::default(),
            thread_storage: ThreadStorage::parse(elf_bytes),
            folders: Granted::default(),
            units,
            unit_by_address: OnceLock::new(),
            abbreviations,
            budget,
        }))
    }

    /// The same information for a file loaded `bias` bytes higher, as [`sparcwalk_executable::Image::moved_by`].
    pub fn moved_by(mut self, bias: u64) -> DebugInfo {
        self.bias = self.bias.wrapping_add(bias);
        self
    }

    fn loaded(&self, linked: u64) -> Addr {
        Addr(self.arch.truncate(linked.wrapping_add(self.bias)))
    }

    fn linked(&self, loaded: Addr) -> u64 {
        self.arch.truncate(loaded.0.wrapping_sub(self.bias))
    }

    /// Whether the linker kept the code at `start`. What it drops stays in the DWARF, at address 0 or so.
    fn is_kept(&self, start: u64) -> bool {
        self.code.at(start).next().is_some()
    }

    fn instruction(&self, address: u64) -> Option<Instruction> {
        let (start, bytes) = self.code.at(address).next().filter(|_| address.is_multiple_of(4))?;
        let word = bytes.get(usize::try_from(address - start).ok()?..)?.first_chunk()?;
        decode(u32::from_be_bytes(*word), self.arch)
    }

    /// The code that an entry covers, at link-time addresses.
    fn ranges_of<'a>(
        &'a self,
        unit: UnitRef<'_, Reader>,
        entry: &DebuggingInformationEntry<Reader>,
    ) -> impl Iterator<Item = Range<u64>> + use<'a> {
        let mut ranges = unit.die_ranges(entry).ok();
        iter::from_fn(move || ranges.as_mut()?.next().ok()?)
            .take_while(|_| self.budget.admits::<Interval<usize>>(2))
            .map(|range| range.begin..range.end)
    }

    /// The units that claim an address. Several may, where the linker merged copies of a function.
    fn units_at(&self, address: u64) -> impl Iterator<Item = Unit<'_>> {
        let index = self.unit_by_address.get_or_init(|| self.index_units());
        let claiming: BTreeSet<usize> = index.at(address).copied().collect();
        claiming.into_iter().filter_map(|index| self.unit(index))
    }

    /// Trusts `.debug_aranges` for the units that it lists, which saves opening them.
    fn index_units(&self) -> IntervalMap<usize> {
        let mut claims = Vec::new();
        let mut headers = self.dwarf.debug_aranges.headers();
        while let Ok(Some(header)) = headers.next() {
            let Some(index) = self.unit_holding(header.debug_info_offset()) else { continue };
            let mut entries = header.entries();
            while let Ok(Some(entry)) = entries.next()
                && self.budget.admits::<Interval<usize>>(1)
            {
                claims.push((entry.range().begin..entry.range().end, index));
            }
        }
        let listed: BTreeSet<usize> = claims.iter().map(|(_, index)| *index).collect();
        for index in (0..self.units.len()).filter(|index| !listed.contains(index)) {
            let mut ranges = self.unit(index).and_then(|unit| unit.skeleton().unit_ranges().ok());
            while let Some(Ok(Some(range))) = ranges.as_mut().map(|ranges| ranges.next())
                && self.budget.admits::<Interval<usize>>(2)
            {
                claims.push((range.begin..range.end, index));
            }
        }
        claims.into_iter().filter(|(range, _)| self.is_kept(range.start)).collect()
    }
}

impl SourceInfo for DebugInfo {
    fn line(&self, pc: Addr) -> Option<SourceLine> {
        let pc = self.linked(pc);
        self.units_at(pc).find_map(|unit| {
            let row = unit.lines().at(pc)?;
            unit.source_line(row.file, row.line)
        })
    }

    fn text(&self, pc: Addr) -> Option<SourceText<'_>> {
        let pc = self.linked(pc);
        let path = self.units_at(pc).find_map(|unit| unit.path(unit.lines().at(pc)?.file))?;
        Some(SourceText { path, contents: None })
    }

    fn places(&self, pc: Addr) -> Vec<PassedDump> {
        self.prototype(pc).map_or(Vec::new(), |it| it.places(Abi::of(self.arch)))
    }

    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope> {
        let pc = self.linked(pc);
        let found = self.units_at(pc).find_map(|unit| variables::scopes_at(unit, pc, frame));
        let note = || {
            let name = self.units_at(pc).find_map(Unit::missing_file)?;
            let note = format!(
                "its variables are in {name}, which was not found beside the program, or is from another build"
            );
            let (function, variables) = ("??".to_owned(), Vec::new());
            Some(vec![SourceScope { function, inlined_at: None, variables, note: Some(note) }])
        };
        found.or_else(note).unwrap_or_default()
    }
}

impl fmt::Debug for DebugInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DebugInfo").field("units", &self.units.len()).finish_non_exhaustive()
    }
}

/// Goes by the sizes that the sections claim, so that none is unpacked to find out.
fn check_size(file: &object::File<'_>) -> Result<(), ElfError> {
    let is_read =
        |name: &str| [".debug_", ".zdebug_", ".eh_frame"].iter().any(|it| name.starts_with(it));
    let sections = file.sections().filter(|section| section.name().is_ok_and(is_read));
    let sizes =
        sections.filter_map(|section| Some(section.compressed_data().ok()?.uncompressed_size));
    if sizes.fold(0, u64::saturating_add) > DEBUG_BYTES as u64 {
        return Err(ElfError::TooLarge(ElfLimit::DebugInfo));
    }
    Ok(())
}

fn integer_register(register: gimli::Register) -> Option<Reg> {
    (register.0 < 32).then(|| Reg::new(register.0 as u8))
}

fn section_bytes(file: &object::File<'_>, id: SectionId) -> Option<Arc<[u8]>> {
    file.section_by_name(id.name())?.uncompressed_data().ok().map(Arc::from)
}

fn is_code(section: &object::Section<'_, '_>) -> bool {
    matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(elf::SHF_EXECINSTR))
}
