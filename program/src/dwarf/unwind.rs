//! Call frame information from `.eh_frame` and `.debug_frame`.

use std::{collections::BTreeMap, iter, sync::OnceLock};

use gimli::{
    BaseAddresses, BigEndian, CallFrameInstruction, CieOrFde, DebugFrame, EhFrame,
    FrameDescriptionEntry, Register, SectionId, UnwindContext, UnwindContextStorage, UnwindOffset,
    UnwindSection, UnwindTableRow, Vendor,
};
use object::{Object, ObjectSection};
use sparcwalk_isa::{Abi, Addr, Reg};

use super::{
    Reader, check_size, integer_register,
    ranges::IntervalMap,
    section_bytes,
    unwind_row::{CfaRule, RegisterRule, UnwindExpression, UnwindRow, in_save_area},
};
use crate::elf::identify;

/// Entries past this many are missing.
const MAX_ENTRIES: usize = 1 << 20;

/// The unwind tables of one ELF file, at its link-time addresses.
pub struct UnwindTables {
    abi: Abi,
    eh_frame: Option<Table<EhFrame<Reader>>>,
    debug_frame: Option<Table<DebugFrame<Reader>>>,
}

/// Room for more remembered states than gimli's own four.
struct Storage;

impl UnwindContextStorage<usize> for Storage {
    type Rules = [(Register, gimli::RegisterRule<usize>); 128];
    type Stack = Box<[UnwindTableRow<usize, Self>; 32]>;
}

/// Why there is no [`UnwindRow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoUnwindRow {
    /// No entry covers the address.
    Missing,
    /// The entry keeps a frame's links in a floating-point register.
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
    entries: OnceLock<IntervalMap<FrameDescriptionEntry<Reader>>>,
}

impl<Section: UnwindSection<Reader>> Table<Section> {
    fn new(section: Section, bases: BaseAddresses) -> Self {
        Table { section, bases, entries: OnceLock::new() }
    }

    fn index(&self) -> IntervalMap<FrameDescriptionEntry<Reader>> {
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
        let mut context = UnwindContext::<usize, Storage>::new_in();
        let row = entry.unwind_info_for_address(&self.section, &self.bases, &mut context, pc.0);
        Some(match (row, self.saved_with_window(entry, pc)) {
            (Ok(row), Some(saved)) => {
                self.convert(entry, row, saved, abi).ok_or(NoUnwindRow::Unsupported)
            }
            _ => Err(NoUnwindRow::Damaged),
        })
    }

    /// A bit for each register whose last rule before `pc` came from `DW_CFA_GNU_window_save`.
    /// gimli lacks that, and reads its opcode as AArch64's.
    fn saved_with_window(&self, entry: &FrameDescriptionEntry<Reader>, pc: Addr) -> Option<u32> {
        use CallFrameInstruction::*;
        let (mut saved, mut initial, mut remembered) = (0, 0, Vec::new());
        let mut at = entry.initial_address();
        let bit = |register| integer_register(register).map_or(0, |reg| 1 << reg.number());
        let common = entry.cie().instructions(&self.section, &self.bases);
        for mut instructions in [common, entry.instructions(&self.section, &self.bases)] {
            while at <= pc.0
                && let Some(instruction) = instructions.next().ok()?
            {
                match instruction {
                    SetLoc { address } => at = address,
                    AdvanceLoc { delta } => {
                        let unit = entry.cie().code_alignment_factor();
                        at = at.saturating_add(unit.wrapping_mul(delta.into()));
                    }
                    NegateRaState => saved = 0xffff_0000,
                    RememberState => remembered.push(saved),
                    RestoreState => saved = remembered.pop()?,
                    Restore { register } => saved ^= (saved ^ initial) & bit(register),
                    Undefined { register }
                    | SameValue { register }
                    | Offset { register, .. }
                    | OffsetExtendedSf { register, .. }
                    | ValOffset { register, .. }
                    | ValOffsetSf { register, .. }
                    | Register { dest_register: register, .. }
                    | Expression { register, .. }
                    | ValExpression { register, .. } => saved &= !bit(register),
                    _ => {}
                }
            }
            initial = saved;
        }
        Some(saved)
    }

    fn convert(
        &self,
        entry: &FrameDescriptionEntry<Reader>,
        row: &UnwindTableRow<usize, Storage>,
        saved_with_window: u32,
        abi: Abi,
    ) -> Option<UnwindRow> {
        use gimli::RegisterRule as Given;
        let read = |it: gimli::UnwindExpression<usize>| {
            Some(UnwindExpression(it.get(&self.section).ok()?, entry.cie().encoding()))
        };
        let link = integer_register(entry.cie().return_address_register())?;
        let mut rules = [const { RegisterRule::Same }; 32];
        for (rule, reg) in rules.iter_mut().zip((0..).map(Reg::new)) {
            *rule = match row.register(Register(reg.number() as u16)) {
                _ if saved_with_window >> reg.number() & 1 == 1 => in_save_area(reg, abi),
                None | Some(Given::SameValue) => RegisterRule::Same,
                Some(Given::Undefined) => RegisterRule::Undefined,
                Some(Given::Offset(offset)) => RegisterRule::SavedAt(offset),
                Some(Given::ValOffset(offset)) => RegisterRule::Is(offset),
                Some(Given::Register(other)) => match integer_register(other) {
                    Some(other) => RegisterRule::In(other),
                    None if reg != link => RegisterRule::Undefined,
                    None => return None,
                },
                Some(Given::Expression(it)) => RegisterRule::SavedAtComputed(read(it)?),
                Some(Given::ValExpression(it)) => RegisterRule::IsComputed(read(it)?),
                Some(_) => return None,
            };
        }
        let cfa = match *row.cfa() {
            gimli::CfaRule::RegisterAndOffset { register, offset } => {
                CfaRule::Offset(integer_register(register)?, offset)
            }
            gimli::CfaRule::Expression(it) => CfaRule::Computed(read(it)?),
        };
        Some(UnwindRow { cfa, link, rules, is_signal_frame: entry.is_signal_trampoline(), abi })
    }
}
