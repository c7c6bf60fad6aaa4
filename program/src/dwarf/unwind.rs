//! Call frame information from `.eh_frame` and `.debug_frame`.

use std::{collections::BTreeMap, iter, sync::OnceLock};

use gimli::{
    BaseAddresses, BigEndian, CfaRule, CieOrFde, DebugFrame, EhFrame, FrameDescriptionEntry,
    Register, SectionId, UnwindContext, UnwindOffset, UnwindSection, Vendor,
};
use object::{Object, ObjectSection};
use sparcwalk_isa::{Abi, Addr, Reg, RegisterGroup};

use super::{Reader, check_size, ranges::RangeMap, section_bytes};
use crate::elf::identify;

/// gimli lacks `DW_CFA_GNU_window_save`. AArch64 gives the same opcode to an instruction that only
/// sets a rule for this register, so that rule stands for a saved window.
const WINDOW_SAVED: Register = gimli::AArch64::RA_SIGN_STATE;

/// Entries past this many are missing.
const MAX_ENTRIES: usize = 1 << 20;

/// The unwind tables of one ELF file, at its link-time addresses.
pub struct UnwindTables {
    abi: Abi,
    eh_frame: Option<Table<EhFrame<Reader>>>,
    debug_frame: Option<Table<DebugFrame<Reader>>>,
}

/// How to get from a frame to its caller, at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwindRow {
    /// The canonical frame address, which is the caller's true sp, is this register's value...
    pub cfa_register: Reg,
    /// ...plus this.
    pub cfa_offset: i64,
    /// The caller's register that holds the address of its call.
    pub link: Reg,
    /// Where the caller's registers are, by number.
    pub rules: [RegisterRule; 32],
}

/// Where a register of the caller is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterRule {
    /// In the same register.
    Same,
    /// Nowhere.
    Undefined,
    /// In this register.
    In(Reg),
    /// In memory, this far from the canonical frame address.
    SavedAt(i64),
    /// Its value is the canonical frame address plus this.
    Is(i64),
}

/// Why there is no [`UnwindRow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoUnwindRow {
    /// No entry covers the address.
    Missing,
    /// The entry needs a DWARF expression or a floating-point register.
    Unsupported,
    /// The entry cannot be read.
    Damaged,
}

impl UnwindTables {
    /// Finds them in an executable or shared object; `None` if it has neither section.
    pub fn parse(elf_bytes: &[u8]) -> Option<UnwindTables> {
        let abi = Abi::of(identify(elf_bytes).ok()?);
        let file = object::File::parse(elf_bytes).ok()?;
        check_size(&file).ok()?;
        let read = |id| Some(Reader::new(section_bytes(&file, id)?, BigEndian));
        let address = file.section_by_name(".eh_frame").map_or(0, |section| section.address());
        let eh_frame = read(SectionId::EhFrame).map(EhFrame::from).map(|mut section| {
            section.set_address_size(abi.word() as u8);
            section.set_vendor(Vendor::AArch64);
            Table::new(section, BaseAddresses::default().set_eh_frame(address))
        });
        let debug_frame = read(SectionId::DebugFrame).map(DebugFrame::from).map(|mut section| {
            section.set_address_size(abi.word() as u8);
            section.set_vendor(Vendor::AArch64);
            Table::new(section, BaseAddresses::default())
        });
        let has_any = eh_frame.is_some() || debug_frame.is_some();
        has_any.then_some(UnwindTables { abi, eh_frame, debug_frame })
    }

    /// The row for the instruction at `pc`: from `.eh_frame`, or else from `.debug_frame`.
    pub fn row(&self, pc: Addr) -> Result<UnwindRow, NoUnwindRow> {
        let row = self.eh_frame.as_ref().and_then(|table| table.row(pc, self.abi));
        let row = row.or_else(|| self.debug_frame.as_ref()?.row(pc, self.abi));
        row.unwrap_or(Err(NoUnwindRow::Missing))
    }
}

struct Table<Section> {
    section: Section,
    bases: BaseAddresses,
    entries: OnceLock<RangeMap<FrameDescriptionEntry<Reader>>>,
}

impl<Section: UnwindSection<Reader>> Table<Section> {
    fn new(section: Section, bases: BaseAddresses) -> Self {
        Table { section, bases, entries: OnceLock::new() }
    }

    fn index(&self) -> RangeMap<FrameDescriptionEntry<Reader>> {
        let entries = || {
            let mut entries = self.section.entries(&self.bases);
            iter::from_fn(move || entries.next().ok()?).take(MAX_ENTRIES)
        };
        // Many descriptions share one common entry, which is read once however long it is.
        let common: BTreeMap<usize, _> = entries()
            .filter_map(|entry| match entry {
                CieOrFde::Cie(common) => Some((common.offset(), common)),
                CieOrFde::Fde(_) => None,
            })
            .collect();
        let descriptions = entries().filter_map(|entry| {
            let CieOrFde::Fde(partial) = entry else { return None };
            let common = common.get(&UnwindOffset::into(partial.cie_offset()))?;
            partial.parse(|_, _, _| Ok(common.clone())).ok()
        });
        descriptions.map(|entry| (entry.initial_address()..entry.end_address(), entry)).collect()
    }

    fn row(&self, pc: Addr, abi: Abi) -> Option<Result<UnwindRow, NoUnwindRow>> {
        let entry = self.entries.get_or_init(|| self.index()).at(pc.0).next()?;
        let mut context = UnwindContext::new();
        Some(match entry.unwind_info_for_address(&self.section, &self.bases, &mut context, pc.0) {
            Ok(row) => convert(row, entry.cie().return_address_register(), abi)
                .ok_or(NoUnwindRow::Unsupported),
            Err(_) => Err(NoUnwindRow::Damaged),
        })
    }
}

fn convert(row: &gimli::UnwindTableRow<usize>, link: Register, abi: Abi) -> Option<UnwindRow> {
    let integer = |register: Register| (register.0 < 32).then(|| Reg::new(register.0 as u8));
    let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
    let is_saved = matches!(row.register(WINDOW_SAVED), Some(gimli::RegisterRule::Constant(_)));
    let mut rules = [RegisterRule::Same; 32];
    for (rule, reg) in rules.iter_mut().zip((0..).map(Reg::new)) {
        *rule = match row.register(Register(reg.number() as u16)) {
            None if is_saved && matches!(reg.group(), RegisterGroup::Local | RegisterGroup::In) => {
                RegisterRule::SavedAt(abi.save_slot(Addr(0), reg).since(Addr(0)))
            }
            None | Some(gimli::RegisterRule::SameValue) => RegisterRule::Same,
            Some(gimli::RegisterRule::Undefined) => RegisterRule::Undefined,
            Some(gimli::RegisterRule::Offset(offset)) => RegisterRule::SavedAt(offset),
            Some(gimli::RegisterRule::ValOffset(offset)) => RegisterRule::Is(offset),
            Some(gimli::RegisterRule::Register(other)) => RegisterRule::In(integer(other)?),
            Some(_) => return None,
        };
    }
    Some(UnwindRow {
        cfa_register: integer(register)?,
        cfa_offset: offset,
        link: integer(link)?,
        rules,
    })
}
