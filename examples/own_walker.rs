//! Judges a walker of your own: `cargo run --example own_walker -- PROGRAM`.
//!
//! This one follows the fp chain, and guesses from the code whether the youngest frame has a window.

use std::{error::Error, path::PathBuf, sync::Arc};

use sparcwalk::{
    Program, Session, SessionOptions,
    frames::{Abi, Addr, BiasedSp, Home, SymbolTable, Target},
    isa::{Op, Reg, decode},
    simulator::BufferConsole,
    sweep::{LoadedCode, Refusal, Sample, SweepOptions, Trace, WalkedFrame, Walker},
};

#[derive(Default)]
struct LeafAware {
    symbols: Option<Arc<SymbolTable>>,
}

impl LeafAware {
    /// Whether a `save` lies between the start of the function and the pc.
    fn has_window(&self, target: &impl Target) -> Option<bool> {
        let start = self.symbols.as_ref()?.function_at(target.pc())?.start;
        let words = (start.0..target.pc().0).step_by(4).map_while(|at| target.read_u32(Addr(at)));
        Some(words.filter_map(|word| decode(word, target.arch())).any(|it| it.op() == Op::Save))
    }
}

impl Walker for LeafAware {
    fn name(&self) -> String {
        "leaf-aware".to_owned()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        self.symbols = Some(code.symbols().clone());
        Ok(())
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let (target, abi) = (sample.flushed(), Abi::of(sample.arch()));
        let mut sp = BiasedSp(target.register(Reg::SP)).address(abi);
        trace.push(WalkedFrame::at(target.pc()).with_sp(sp))?;

        let caller = abi.address(target.register(Reg::O7));
        if !self.has_window(&target).ok_or(Refusal::new("unknown-function"))? && caller != Addr(0) {
            trace.push(WalkedFrame::at(caller).with_sp(sp))?;
        }
        loop {
            let saved = |reg| Home::Spilled(sp).locate(reg, abi).read(&target);
            let (fp, call) = saved(Reg::FP).zip(saved(Reg::I7)).ok_or(Refusal::new("bad-fp"))?;
            if fp == 0 {
                return Ok(());
            }
            sp = BiasedSp(fp).address(abi);
            trace.push(WalkedFrame::at(Addr(call)).with_sp(sp))?;
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let program = Program::load(&files, None)?;
    let mut session = Session::start(&program, &SessionOptions::default())?;
    let make = || Box::new(LeafAware::default()) as Box<dyn Walker>;
    let report = session.sweep(&make, &SweepOptions::default(), &mut BufferConsole::default())?;
    print!("{report:.3}");
    Ok(())
}
