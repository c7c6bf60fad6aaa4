//! The program's own unwinder, run as the handler of a signal or an interrupt in a copy of the machine.

use std::sync::Arc;

use sparcwalk_executable::ModuleKind;
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_simulator::{BufferConsole, SignalCall, SignalCallError, Stop, TrapType, Until};
use sparcwalk_walker::{SymbolTable, Target};

use crate::sweep::{
    BuiltIn, LoadedCode, Refusal, Sample, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker,
    walker::RefusalKind,
};

/// The `max` that the unwinder is given.
const MOST_PCS: u64 = 4096;
/// An unwinder that executes more instructions than this is taken to loop.
const MOST_STEPS: u64 = 20_000_000;
/// The trap types of a bad fetch, instruction, alignment or access.
const FAULTS: [u64; 4] = [0x01, 0x02, 0x07, 0x09];
/// A kernel may recover from one, as for a guarded load. The unwinder then has this many steps left.
const RECOVERY_STEPS: u64 = 5_000;

pub(super) struct Guest {
    symbol: String,
    /// `None` until its library is loaded.
    function: Option<Addr>,
    symbols: Arc<SymbolTable>,
    until: Until,
}

impl Guest {
    pub fn new(symbol: &str) -> Guest {
        Guest {
            symbol: symbol.to_owned(),
            function: None,
            symbols: Arc::default(),
            until: Until::default(),
        }
    }

    /// Runs the call until it returns, and gives its result.
    fn complete(&mut self, call: &mut SignalCall) -> Result<i32, Refusal> {
        let (machine, thread) = (&mut call.machine, call.thread);
        let console = &mut BufferConsole::default();
        let table = machine.hardware.cpu.supervisor.trap_table();
        let vectors = || table.into_iter().flat_map(|table| FAULTS.map(|it| table.plus(16 * it)));
        self.until.step = Some(machine.stats().instructions + MOST_STEPS);
        self.until.breakpoints.insert(call.trampoline);
        vectors().for_each(|vector| _ = self.until.breakpoints.insert(vector));
        let mut stop = machine.run(console, &self.until);
        vectors().for_each(|vector| _ = self.until.breakpoints.remove(vector));
        let cpu = &machine.hardware.cpu;
        let trapped = (stop == Stop::Breakpoint && cpu.pc != call.trampoline)
            .then(|| (TrapType(cpu.supervisor.trap_type), Addr(cpu.get(Reg::local(1)))));
        if trapped.is_some() {
            self.until.step = Some(machine.stats().instructions + RECOVERY_STEPS);
            stop = machine.run(console, &self.until);
        }
        self.until.breakpoints.remove(call.trampoline);
        let crash = |how| Err(Refusal(RefusalKind::Crashed(how)));
        if let Some((trap, pc)) = trapped.filter(|_| stop != Stop::Breakpoint) {
            return crash(format!("in {}, it takes {trap}", self.symbols.name_or_address(pc)));
        }
        match stop {
            Stop::Breakpoint => Ok(machine.thread().register(Reg::out(0)) as i32),
            Stop::StepReached | Stop::ModulesChanged => Err(Refusal(RefusalKind::Looped)),
            Stop::Exited(_) if machine.thread().id() != thread => {
                Err(Refusal::new("process-ended"))
            }
            Stop::Exited(status) => crash(format!("it exits with status {status}")),
            Stop::Fault(fault) => {
                crash(format!("in {}, {}", self.symbols.name_or_address(fault.pc), fault.cause))
            }
        }
    }
}

impl Walker for Guest {
    fn name(&self) -> String {
        BuiltIn::Guest(self.symbol.clone()).to_string()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        if code.modules().is_empty() && !code.is_bare {
            let needed = "so it needs --env linux or --env bare";
            return Err(format!("a guest's unwinder is called from a signal or a trap, {needed}"));
        }
        self.symbols = code.symbols().clone();
        let is_dynamic = code.modules().iter().any(|module| module.kind == ModuleKind::Loader);
        let may_come = is_dynamic && code.symbols().named(&self.symbol).is_empty();
        self.function = (!may_come).then(|| code.symbols().address_of(&self.symbol)).transpose()?;
        Ok(())
    }

    fn needs_traps(&self) -> bool {
        true
    }

    fn reads_unwind_tables(&self) -> bool {
        true
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let function = self.function.ok_or(Refusal::new("unwinder-not-loaded"))?;
        let word = Abi::of(sample.arch()).word();
        let mut call = match sample.machine.call_from_signal(function, MOST_PCS * word) {
            Ok(call) => call,
            Err(SignalCallError::NoSignals) => return Err(Refusal::new("no-signals")),
            Err(SignalCallError::NoRoom) => return Err(Refusal::new("no-room-for-a-signal")),
        };
        call.machine.set_register(Reg::out(0), call.buffer.0);
        call.machine.set_register(Reg::out(1), MOST_PCS);
        let count = u64::try_from(self.complete(&mut call)?).ok();

        let memory = call.machine.thread();
        let slots = 0..count.unwrap_or(MOST_PCS).min(MOST_PCS);
        let pcs = slots.map_while(|index| memory.read_word(call.buffer.plus(index * word)));
        // An unwinder that gives up has filled the buffer as far as it is no longer zero.
        let mut pcs: Vec<Addr> =
            pcs.take_while(|pc| count.is_some() || *pc != 0).map(Addr).collect();
        // What comes before the trampoline is the unwinder's own.
        let is_trampoline = |pc: &Addr| matches!(call.trampoline.since(*pc), 0 | 1 | 8);
        let own = pcs.iter().position(is_trampoline).map_or(0, |index| index + 1);
        // On bare metal the interrupted instruction passes for a call, so 8 may be added to it.
        let cpu = &sample.machine.hardware.cpu;
        if cpu.supervisor.is_guest
            && pcs.get(own).is_some_and(|it| matches!(it.since(cpu.pc), 7 | 8))
        {
            pcs[own] = cpu.pc;
        }
        for pc in &pcs[own..] {
            let pc = WalkedPc::AtOrReturn(*pc);
            trace.push(WalkedFrame { pc, sp: WalkedSp::Unknown, window: None })?;
        }
        match count {
            None => Err(Refusal::new("negative-result")),
            Some(MOST_PCS..) => Err(Refusal::new("buffer-full")),
            Some(_) => Ok(()),
        }
    }
}
