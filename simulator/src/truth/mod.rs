//! The true stack, kept from the instructions that execute and the symbols. It knows of no walker.
//!
//! Each heuristic says which code needs it, and names a test that fails without it. A name that ends
//! in `.s` is a program in `tests/programs/truth`.

mod chain;
mod compiled;
mod copies;
mod environment;
mod frame;
mod inspect;
mod interruption;
mod landing;
mod padded;
pub(crate) mod plain;
mod resumable;
mod runtime;
mod suspended;
mod transit;
mod window;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use chain::Chain;
pub(crate) use landing::loads_sp_for_jump;
use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Addr, Instruction, Op, Reg};
use sparcwalk_walker::{Symbol, SymbolKind};
use suspended::Suspended;
pub use transit::Standing;
pub(crate) use window::{LINK_REGISTERS, LINK_SLOTS, WindowRecord, saved};

use crate::{Event, cpu::Cpu, memory::Memory};

pub use chain::{Caller, TRUE_DEPTH_LIMIT};
pub(crate) use chain::{Reason, Waiting};
pub use frame::{FrameRole, TrueFrame};
pub use resumable::SuspendedStack;
pub use runtime::PlantedFrame;

/// The room that a stack keeps while it is not in use, so that it need not grow at each turn.
const SPARE_FRAMES: usize = 128;

/// The frames that one thread has really called.
#[derive(Clone)]
pub struct TrueStack {
    /// The frames of the stack in use.
    pub(crate) chain: Chain,
    /// The transfer whose delay slot is about to execute.
    pub(crate) pending: Option<ControlTransfer>,
    /// Whether a `restore` has led to another sp than the one that its `save` left.
    has_changed_stack: bool,
    /// The lowest level since control last landed, if the youngest frame has given up its window.
    pub(crate) popped_to: Option<isize>,
    /// The running thread holds this for them all.
    shared: Shared,
}

/// What the threads of a process share.
#[derive(Clone, Default)]
struct Shared {
    /// The named places in code, and whether each is declared a function.
    labels: Arc<FxHashMap<Addr, bool>>,
    suspended: Suspended,
    /// The stacks that a program may have copied, the latest last.
    copies: VecDeque<Arc<Chain>>,
    /// The stacks begun and the switches made so far.
    stacks: u32,
    switches: u64,
    /// See [`TrueStack::revision`].
    revision: u64,
    deopt_handlers: Arc<FxHashSet<Addr>>,
    /// From where to where a leaf runs once it has saved a context. To land there brings its frame
    /// back to life, as a 64-bit `longjmp` does to `setjmp`.
    capturing_leaves: BTreeMap<Addr, Addr>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ControlTransfer {
    pub site: Addr,
    pub kind: TransferKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransferKind {
    DirectCall,
    IndirectCall,
    Jump,
    /// A jump in the form of `ret` or `retl`.
    Return,
}

impl TransferKind {
    /// The kind of a `call`, `jmpl` or `return`.
    #[inline(always)]
    pub fn of(insn: Instruction) -> TransferKind {
        match insn.op() {
            Op::Call => TransferKind::DirectCall,
            Op::Jmpl if insn.rd() == Reg::O7 => TransferKind::IndirectCall,
            _ if insn.is_return() => TransferKind::Return,
            _ => TransferKind::Jump,
        }
    }
}

impl TrueStack {
    /// A stack of one frame, in a program with these symbols.
    pub fn new(symbols: &[Symbol]) -> TrueStack {
        let (chain, shared) = Default::default();
        let mut truth =
            TrueStack { chain, pending: None, has_changed_stack: false, popped_to: None, shared };
        truth.add_labels(symbols);
        truth
    }

    /// Labels tell a tail call from a jump, and a call from a read of the pc.
    pub fn add_labels(&mut self, symbols: &[Symbol]) {
        let labels = Arc::make_mut(&mut self.shared.labels);
        for symbol in symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Data) {
            *labels.entry(symbol.address).or_default() |= symbol.kind == SymbolKind::Function;
        }
    }

    /// Forgets the symbols of code that has been unloaded.
    pub fn remove_labels(&mut self, symbols: &[Symbol]) {
        let labels = Arc::make_mut(&mut self.shared.labels);
        for symbol in symbols {
            labels.remove(&symbol.address);
        }
    }

    /// Whether a symbol names this place in code.
    pub(crate) fn is_labelled(&self, address: Addr) -> bool {
        self.shared.labels.contains_key(&address)
    }

    /// Whether one declares a function there.
    #[inline]
    pub(crate) fn is_function(&self, address: Addr) -> bool {
        self.shared.labels.get(&address) == Some(&true)
    }

    /// Passes what the threads share on to the one that runs next.
    pub(crate) fn hand_over(&mut self, next: &mut TrueStack) {
        self.chain.trim(SPARE_FRAMES);
        std::mem::swap(&mut self.shared, &mut next.shared);
    }

    /// How many frames or windows the stack in use has, whichever is more.
    pub fn size(&self) -> usize {
        self.chain.size()
    }

    /// How many frames there are.
    #[inline]
    pub fn depth(&self) -> usize {
        // The padding stands for the youngest.
        self.chain.waiting.0.len()
    }

    /// Changes when an instruction changes older frames, other than by ending them.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.shared.revision
    }

    /// Takes in one completed step at `site`; `insn` is `None` if the environment completed it.
    #[inline(always)]
    pub(crate) fn follow(
        &mut self,
        site: Addr,
        insn: Option<Instruction>,
        cpu: &mut Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        let landed = self.pending.take();
        if let Some(insn) = insn
            && !self.begin_plainly(site, insn, cpu, memory)
        {
            match insn.op() {
                Op::Save => self.chain.note_save(cpu),
                _ => self.note_other_restore(cpu),
            }
            self.note_transfer(site, insn);
        }
        self.land(landed?, cpu, memory)
    }

    /// All of [`TrueStack::follow`] but the landing, so it needs no pc. For a `save` or `restore`
    /// that is not plain, it changes nothing and gives `false`.
    #[inline(always)]
    pub(crate) fn begin_plainly(
        &mut self,
        site: Addr,
        insn: Instruction,
        cpu: &mut Cpu,
        memory: &Memory,
    ) -> bool {
        match (insn.op(), plain::stored_bytes(insn.op())) {
            (Op::Save, _) if self.chain.is_ready_for_save() => self.chain.note_save(cpu),
            (Op::Restore | Op::Return, _) if self.note_plain_restore(cpu) => {}
            (Op::Save | Op::Restore | Op::Return, _) => return false,
            (_, Some(size)) => self.note_store(insn, size, cpu, memory),
            (_, None) => {}
        }
        self.note_transfer(site, insn);
        true
    }

    /// The landing, if one is due and it is plain.
    #[inline(always)]
    pub(crate) fn finish_plainly(&mut self, cpu: &Cpu) -> Option<Event> {
        self.land_plainly(self.pending?, cpu).inspect(|_| self.pending = None)
    }

    #[inline(always)]
    fn note_transfer(&mut self, site: Addr, insn: Instruction) {
        if matches!(insn.op(), Op::Call | Op::Jmpl | Op::Return) {
            self.pending = Some(ControlTransfer { site, kind: TransferKind::of(insn) });
        }
    }
}
