//! Walks by the unwind tables alone, so that a sweep tests the tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sparcwalk_executable::{Image, ModuleKind};
use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_program::{
    CfaRule, NoUnwindRow, RegisterRule, UnwindExpression, UnwindRow, UnwindTables,
};
use sparcwalk_walker::{End, SignalFrame, SymbolTable, Target};

use crate::sweep::{BuiltIn, LoadedCode, Refusal, Sample, Trace, WalkedFrame, Walker};

/// The reason of a refusal in code that no entry covers.
pub(crate) const NO_ENTRY: &str = "no-unwind-entry";

#[derive(Default)]
pub(crate) struct Cfi {
    files: Vec<File>,
    symbols: Arc<SymbolTable>,
    /// Each with the bias of its file.
    rows: FxHashMap<Addr, Result<Box<(UnwindRow, u64)>, NoUnwindRow>>,
    trampolines: FxHashMap<Addr, Option<SignalFrame>>,
}

#[derive(Clone)]
struct File {
    /// That of a library.
    image: Option<Arc<Image>>,
    /// How far above its link-time addresses it lies.
    bias: u64,
    tables: Arc<UnwindTables>,
}

/// A frame's integer registers, where they are known.
type Registers = [Option<u64>; 32];

fn known(registers: &Registers, reg: Reg) -> Result<u64, Refusal> {
    registers[reg.number()].ok_or(Refusal::new("register-undefined"))
}

impl Walker for Cfi {
    fn name(&self) -> String {
        BuiltIn::Cfi.to_string()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        let program = code.modules().iter().find(|module| module.kind == ModuleKind::Program);
        let tables = code.program_tables.clone().ok_or(
            "it has no .eh_frame or .debug_frame; build an executable with -fasynchronous-unwind-tables",
        )?;
        let own = File { image: None, bias: program.map_or(0, |module| module.bias), tables };
        let others = code.modules().iter().filter_map(|module| {
            let is_same = |image: &Arc<Image>| Arc::ptr_eq(image, &module.image);
            let known = self.files.iter().find(|file| file.image.as_ref().is_some_and(is_same));
            known.cloned().or_else(|| {
                let tables = Arc::new(UnwindTables::parse(module.file.as_deref()?)?);
                Some(File { image: Some(module.image.clone()), bias: module.bias, tables })
            })
        });
        let files = [own].into_iter().chain(others).collect();
        *self = Cfi { files, symbols: code.symbols().clone(), ..Cfi::default() };
        Ok(())
    }

    fn reads_unwind_tables(&self) -> bool {
        true
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let (memory, abi) = (sample.flushed(), Abi::of(sample.arch()));
        let mut registers: Registers =
            std::array::from_fn(|number| Some(sample.register(Reg::new(number as u8))));
        let (mut pc, mut is_calling) = (sample.pc(), false);
        loop {
            let sp = BiasedSp(known(&registers, Reg::SP)?).address(abi);
            trace.push(WalkedFrame::at(pc).with_sp(sp))?;
            for reg in Reg::windowed() {
                registers[reg.number()].into_iter().for_each(|value| trace.recover(reg, value));
            }
            if let Some(layout) = self.signal_frame(pc, is_calling, sample) {
                (pc, is_calling) = (behind_signal(layout, sp, &mut registers, &memory)?, false);
                continue;
            }
            let (row, bias) = match self.row(pc, is_calling, abi) {
                Ok(found) => found,
                Err(NoUnwindRow::Missing) => {
                    let is_root = self.is_root(pc, is_calling, &registers, abi);
                    return if is_root { Ok(()) } else { Err(Refusal::new(NO_ENTRY)) };
                }
                Err(NoUnwindRow::Unsupported) => {
                    return Err(Refusal::new("unsupported-unwind-rule"));
                }
                Err(NoUnwindRow::Damaged) => return Err(Refusal::new("damaged-unwind-entry")),
            };
            if row.rules[row.link.number()] == RegisterRule::Undefined {
                return Ok(());
            }
            registers = of_caller(row, *bias, &registers, &memory)?;
            pc = abi.address(known(&registers, row.link)?);
            if pc == Addr(0) {
                return Ok(());
            }
            is_calling = !row.is_signal_frame;
            if row.is_signal_frame {
                // libgcc and GDB add 8 to the link of every frame.
                pc = abi.address(pc.plus(8).0);
            }
        }
    }
}

impl Cfi {
    /// The row of the frame at `pc`. As in libgcc, a caller is looked up before its return address.
    pub fn row(
        &mut self,
        pc: Addr,
        is_calling: bool,
        abi: Abi,
    ) -> Result<&(UnwindRow, u64), NoUnwindRow> {
        let pc = if is_calling { pc.plus(4) } else { pc };
        let found = self.rows.entry(pc).or_insert_with(|| {
            let mut rows = self.files.iter().map(|File { bias, tables, .. }| {
                tables.row(abi.address(pc.0.wrapping_sub(*bias))).map(|row| Box::new((row, *bias)))
            });
            rows.find(|row| *row != Err(NoUnwindRow::Missing)).unwrap_or(Err(NoUnwindRow::Missing))
        });
        found.as_deref().map_err(|why| *why)
    }

    /// Linux's trampoline is known by its code, as in GDB, unless an entry describes it as one.
    /// In glibc 2.36, the entry of another function covers the call that seems to lead to it.
    fn signal_frame(&mut self, pc: Addr, is_calling: bool, sample: &Sample) -> Option<SignalFrame> {
        let resume = if is_calling { pc.plus(8) } else { pc };
        let layout = self.trampolines.get(&resume).copied().unwrap_or_else(|| {
            let layout = SignalFrame::returning_by(resume, sample, &self.symbols);
            // Code with no symbol may be on the stack, and change.
            if self.symbols.function_at(resume).is_some() {
                self.trampolines.insert(resume, layout);
            }
            layout
        })?;
        let row = self.row(pc, is_calling, Abi::of(sample.arch()));
        (!row.is_ok_and(|(row, _)| row.is_signal_frame)).then_some(layout)
    }

    /// The ABI marks the oldest frame with a null fp. A leaf that it calls has that fp too.
    fn is_root(&self, pc: Addr, is_calling: bool, registers: &Registers, abi: Abi) -> bool {
        let address = |reg: Reg| registers[reg.number()].map(|value| abi.address(value));
        let function = |pc| self.symbols.function_at(pc).map(|it| it.start);
        let is_called = |call| function(call).is_some() && function(call) != function(pc);
        address(Reg::FP) == Some(Addr(0))
            && (is_calling || !address(Reg::O7).is_some_and(is_called))
    }
}

/// Loads the globals and outs that the kernel has saved, and gives the interrupted pc.
fn behind_signal(
    layout: SignalFrame,
    sp: Addr,
    registers: &mut Registers,
    memory: &impl Target,
) -> Result<Addr, End> {
    let word = Abi::of(memory.arch()).word();
    let read = |offset| memory.read_word(sp.plus(offset)).ok_or(End::Unreadable(sp));
    for (number, value) in (1..16).zip(&mut registers[1..]) {
        *value = Some(read(layout.registers + number * word)?);
    }
    read(layout.pc).map(Addr)
}

fn of_caller(
    row: &UnwindRow,
    bias: u64,
    callee: &Registers,
    memory: &impl Target,
) -> Result<Registers, Refusal> {
    let abi = Abi::of(memory.arch());
    let evaluate = |expression: &UnwindExpression, cfa| {
        expression.evaluate(cfa, bias, |reg| callee[reg.number()], |at, to| memory.read(at, to))
    };
    let cfa = abi.address(match &row.cfa {
        CfaRule::Offset(reg, offset) => known(callee, *reg)?.wrapping_add_signed(*offset),
        CfaRule::Computed(it) => evaluate(it, None).ok_or(Refusal::new("bad-unwind-expression"))?,
    });
    let load = |address| memory.read_word(address).ok_or(End::Unreadable(address));
    let mut caller = *callee;
    caller[Reg::SP.number()] = Some(BiasedSp::of(cfa, abi).0);
    for (value, rule) in caller.iter_mut().zip(&row.rules) {
        *value = match rule {
            RegisterRule::Same => continue,
            RegisterRule::Undefined => None,
            RegisterRule::In(reg) => callee[reg.number()],
            RegisterRule::SavedAt(offset) => Some(load(cfa.offset(*offset))?),
            RegisterRule::Is(offset) => Some(cfa.offset(*offset).0),
            RegisterRule::SavedAtComputed(it) => {
                evaluate(it, Some(cfa)).map(|address| load(Addr(address))).transpose()?
            }
            RegisterRule::IsComputed(it) => evaluate(it, Some(cfa)),
        };
    }
    Ok(caller)
}
