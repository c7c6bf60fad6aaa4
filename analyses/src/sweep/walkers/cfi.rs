//! Walks by the unwind tables alone, so that a sweep tests the tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sparcwalk_executable::ModuleKind;
use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_program::{NoUnwindRow, RegisterRule, UnwindRow, UnwindTables};
use sparcwalk_walker::{End, Target};

use crate::sweep::{BuiltIn, LoadedCode, Refusal, Sample, Trace, WalkedFrame, Walker};

#[derive(Default)]
pub(super) struct Cfi {
    /// Each with how far above its link-time addresses its file lies.
    tables: Vec<(u64, Arc<UnwindTables>)>,
    rows: FxHashMap<Addr, Result<UnwindRow, NoUnwindRow>>,
}

/// A frame's integer registers, where they are known.
type Registers = [Option<u64>; 32];

impl Walker for Cfi {
    fn name(&self) -> String {
        BuiltIn::Cfi.to_string()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        let program = code.modules().iter().find(|module| module.kind == ModuleKind::Program);
        let own = code.program_tables.clone().ok_or(
            "it has no .eh_frame or .debug_frame; build an executable with -fasynchronous-unwind-tables",
        )?;
        let others = code.modules().iter().filter_map(|module| {
            Some((module.bias, Arc::new(UnwindTables::parse(module.file.as_deref()?)?)))
        });
        let own = (program.map_or(0, |module| module.bias), own);
        (self.tables, self.rows) = ([own].into_iter().chain(others).collect(), Default::default());
        Ok(())
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let (memory, abi) = (sample.flushed(), Abi::of(sample.arch()));
        let mut registers: Registers =
            std::array::from_fn(|number| Some(sample.register(Reg::new(number as u8))));
        let (mut pc, mut row_at) = (sample.pc(), sample.pc());
        loop {
            let known =
                |reg: Reg| registers[reg.number()].ok_or(Refusal::new("register-undefined"));
            trace.push(WalkedFrame::at(pc).with_sp(BiasedSp(known(Reg::SP)?).address(abi)))?;
            for reg in (16..32).map(Reg::new) {
                registers[reg.number()].into_iter().for_each(|value| trace.recover(reg, value));
            }
            let row = match self.row(row_at, abi) {
                Ok(row) => row,
                // The ABI marks the oldest frame with a null fp.
                Err(NoUnwindRow::Missing) if abi.address(known(Reg::FP)?) == Addr(0) => {
                    return Ok(());
                }
                Err(NoUnwindRow::Missing) => return Err(Refusal::new("no-unwind-entry")),
                Err(NoUnwindRow::Unsupported) => {
                    return Err(Refusal::new("unsupported-unwind-rule"));
                }
                Err(NoUnwindRow::Damaged) => return Err(Refusal::new("damaged-unwind-entry")),
            };
            if row.rules[row.link.number()] == RegisterRule::Undefined {
                return Ok(());
            }
            let cfa = abi.address(known(row.cfa_register)?.wrapping_add_signed(row.cfa_offset));
            registers = of_caller(row, cfa, &registers, &memory)?;
            pc = abi
                .address(registers[row.link.number()].ok_or(Refusal::new("register-undefined"))?);
            if pc == Addr(0) {
                return Ok(());
            }
            // As in libgcc, a caller is looked up just before its return address.
            row_at = pc.plus(4);
        }
    }
}

impl Cfi {
    fn row(&mut self, pc: Addr, abi: Abi) -> &Result<UnwindRow, NoUnwindRow> {
        self.rows.entry(pc).or_insert_with(|| {
            let mut rows = (self.tables.iter())
                .map(|(bias, tables)| tables.row(abi.address(pc.0.wrapping_sub(*bias))));
            rows.find(|row| *row != Err(NoUnwindRow::Missing)).unwrap_or(Err(NoUnwindRow::Missing))
        })
    }
}

fn of_caller(
    row: &UnwindRow,
    cfa: Addr,
    callee: &Registers,
    memory: &impl Target,
) -> Result<Registers, End> {
    let mut caller = *callee;
    for (value, rule) in caller.iter_mut().zip(row.rules) {
        *value = match rule {
            RegisterRule::Same => *value,
            RegisterRule::Undefined => None,
            RegisterRule::In(reg) => callee[reg.number()],
            RegisterRule::SavedAt(offset) => {
                Some(memory.read_word(cfa.offset(offset)).ok_or(End::Unreadable(cfa))?)
            }
            RegisterRule::Is(offset) => Some(cfa.offset(offset).0),
        };
    }
    caller[Reg::SP.number()] = Some(BiasedSp::of(cfa, Abi::of(memory.arch())).0);
    Ok(caller)
}
