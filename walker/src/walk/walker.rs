use std::{ops::Range, sync::Arc};

use sparcwalk_isa::{Abi, Addr};

use super::{RuntimeWalk, Sender, Walk};
use crate::handler_run::HandlerRun;
use crate::{
    Rules, SymbolTable, Target,
    analysis::Analysis,
    code_map::{CodeMap, Setting},
    managed::Runtime,
};

/// Walks the stacks of one program, and remembers what it learns of its code.
pub struct StackWalker {
    pub(super) symbols: Arc<SymbolTable>,
    pub(super) code_map: Arc<CodeMap>,
    pub(super) analysis: Analysis,
    /// Kept from walk to walk only for its memory.
    pub(super) handler_run: HandlerRun,
    rules: Rules,
}

impl Clone for StackWalker {
    /// The copy learns the code afresh.
    fn clone(&self) -> StackWalker {
        let (symbols, code_map) = (self.symbols.clone(), self.code_map.clone());
        StackWalker { code_map, rules: self.rules, ..StackWalker::new(symbols) }
    }
}

impl StackWalker {
    /// A walker for the program that `symbols` describes, with an empty code map.
    pub fn new(symbols: Arc<SymbolTable>) -> StackWalker {
        StackWalker {
            symbols,
            code_map: Arc::default(),
            analysis: Analysis::default(),
            handler_run: HandlerRun::default(),
            rules: Rules::default(),
        }
    }

    /// Chooses the rules that walks apply.
    pub fn set_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// The rules that walks apply.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The program's symbols.
    pub fn symbols(&self) -> &Arc<SymbolTable> {
        &self.symbols
    }

    /// Replaces them, as when a library has been loaded.
    pub fn set_symbols(&mut self, symbols: Arc<SymbolTable>) {
        (self.symbols, self.analysis) = (symbols, Analysis::default());
    }

    /// What it knows of managed code.
    pub fn code_map(&self) -> &Arc<CodeMap> {
        &self.code_map
    }

    /// Takes the code map that another walker of the same program has.
    pub fn set_code_map(&mut self, code_map: Arc<CodeMap>) {
        (self.code_map, self.analysis) = (code_map, Analysis::default());
    }

    /// Changes the code map of a program with this `abi`.
    pub fn edit_code_map<R>(
        &mut self,
        abi: Abi,
        edit: impl FnOnce(&mut CodeMap, Setting<'_>) -> R,
    ) -> R {
        self.analysis = Analysis::default();
        let setting = Setting { symbols: &self.symbols, abi, rules: self.rules };
        edit(Arc::make_mut(&mut self.code_map), setting)
    }

    /// Inspects and changes the managed frames of `target`.
    pub fn runtime<'a>(&self, target: &'a dyn Target) -> Runtime<'a> {
        Runtime::new(target, self.code_map.clone(), self.rules)
    }

    /// The bytes that a native function's frame has once it is built, less what `alloca` adds, if
    /// its code settles that. It is about to execute `pc`, then `npc`.
    pub fn full_size(&mut self, target: &impl Target, pc: Addr, npc: Addr) -> Option<u64> {
        self.analysis.refresh(target);
        self.analysis.full_size((pc, npc), target, &self.symbols).map(u64::from)
    }

    /// Every physical frame of `target`, youngest first.
    #[inline]
    pub fn walk<'a, T: Target>(&'a mut self, target: &'a T) -> Walk<'a, T> {
        Walk::new(self, target, Sender::Youngest)
    }

    /// Promises that no memory but `written` has changed since the last walk. The next walk then
    /// need not compare all the writable code that the walker knows.
    #[inline]
    pub fn note_writes(&mut self, written: &[Range<Addr>]) {
        self.analysis.note_writes(written);
    }

    /// The frames from an unpatchable one, given by its true sp and the pc where it goes on.
    pub fn walk_from<'a, T: Target>(
        &'a mut self,
        target: &'a T,
        sp: Addr,
        pc: Addr,
    ) -> Walk<'a, T> {
        Walk::new(self, target, Sender::Unpatchable { sp, pc })
    }

    /// The frames that the runtime itself visits: from the thread's anchor if it is set, and
    /// from each entry frame to the anchor that it holds.
    pub fn runtime_walk<'a, T: Target>(&'a mut self, target: &'a T) -> RuntimeWalk<'a, T> {
        RuntimeWalk::new(self.walk(target))
    }
}
