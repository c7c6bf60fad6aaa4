//! The true stack, kept from the calls and returns that execute. It knows of no walker.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sparcwalk_frames::{Addr, Symbol, SymbolKind};
use sparcwalk_isa::{Instruction, Op, Reg};

use crate::{Event, cpu::Cpu};

/// How far forward a `call` may go and still only be reading the pc.
const PC_READ_REACH: i64 = 16;

/// The most frames that the true stack keeps; a deeper call pushes nothing. Only recursion that
/// takes no stack gets this far before it overflows.
pub const TRUE_DEPTH_LIMIT: usize = 1 << 20;

/// One frame of the true stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrueFrame {
    /// The live pc of the youngest frame, or the call site of an older one.
    pub pc: Addr,
    /// The true sp; for a caller, as it was when control landed in its callee.
    pub sp: Addr,
}

#[derive(Clone)]
pub(crate) struct TrueStack {
    /// Every frame but the youngest, oldest first.
    callers: Vec<TrueFrame>,
    /// The transfer whose delay slot is about to execute.
    pending: Option<Transfer>,
    /// The named places in code, and whether each is declared a function.
    labels: Arc<FxHashMap<Addr, bool>>,
}

#[derive(Clone, Copy)]
struct Transfer {
    site: Addr,
    kind: TransferKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TransferKind {
    DirectCall,
    IndirectCall,
    Jump,
}

impl TrueStack {
    pub fn new(symbols: &[Symbol]) -> TrueStack {
        let mut labels = FxHashMap::default();
        for symbol in symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Data) {
            *labels.entry(symbol.address).or_default() |= symbol.kind == SymbolKind::Function;
        }
        TrueStack { callers: Vec::new(), pending: None, labels: Arc::new(labels) }
    }

    pub fn callers(&self) -> &[TrueFrame] {
        &self.callers
    }

    /// Forgets a transfer under way, because the pc was moved from outside.
    pub fn cancel_transfer(&mut self) {
        self.pending = None;
    }

    /// Takes in one completed step at `site`; `insn` is `None` if the environment completed it.
    #[inline]
    pub fn follow(&mut self, site: Addr, insn: Option<Instruction>, cpu: &Cpu) -> Option<Event> {
        let kind = insn.and_then(|insn| match insn.op() {
            Op::Call => Some(TransferKind::DirectCall),
            Op::Jmpl if insn.rd() == Reg::O7 => Some(TransferKind::IndirectCall),
            Op::Jmpl | Op::Return => Some(TransferKind::Jump),
            _ => None,
        });
        let landed =
            std::mem::replace(&mut self.pending, kind.map(|kind| Transfer { site, kind }))?;
        match landed.kind {
            TransferKind::Jump => self.land_jump(landed.site, cpu),
            _ => self.land_call(landed, cpu),
        }
    }

    fn land_call(&mut self, Transfer { site, kind }: Transfer, cpu: &Cpu) -> Option<Event> {
        let target = cpu.pc;
        let reads_pc = kind == TransferKind::DirectCall
            && (1..=PC_READ_REACH).contains(&target.since(site))
            && !self.labels.contains_key(&target);
        if reads_pc {
            None
        } else if cpu.address(cpu.get(Reg::O7)) == site {
            if self.callers.len() + 1 < TRUE_DEPTH_LIMIT {
                self.callers.push(TrueFrame { pc: site, sp: cpu.sp() });
            }
            Some(Event::Call { site, target })
        } else {
            Some(Event::TailCall { site, target })
        }
    }

    fn land_jump(&mut self, site: Addr, cpu: &Cpu) -> Option<Event> {
        let target = cpu.pc;
        match self.resumed_caller(target, cpu.sp()) {
            Some(index) => {
                let frames = self.callers.len() - index;
                self.callers.truncate(index);
                Some(Event::Return { site, target, frames })
            }
            None => (self.labels.get(&target) == Some(&true))
                .then_some(Event::TailCall { site, target }),
        }
    }

    /// The caller in which a jump to `target` lands.
    fn resumed_caller(&self, target: Addr, sp: Addr) -> Option<usize> {
        let mut with_this_sp = (self.callers.iter().enumerate().rev())
            .take_while(|(_, caller)| caller.sp <= sp)
            .filter(|(_, caller)| caller.sp == sp);
        let returned_to =
            with_this_sp.clone().find(|(_, caller)| matches!(target.since(caller.pc), 8 | 12));
        // With the nearest caller's frame gone, this can be no jump within the youngest frame.
        let unwound = self.callers.last()?.sp < sp;
        returned_to.or_else(|| with_this_sp.next().filter(|_| unwound)).map(|(index, _)| index)
    }
}
