//! Follows every path through a function, for the stack that it takes and the calls that it makes.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Abi, Addr, Instruction, IntCondition, Op, Reg, Source};
use sparcwalk_walker::{SymbolTable, Target};

use crate::guest::{instruction, writes};

/// An instruction that is reached with more sps than this is in a loop that moves the sp.
const MOST_STATES: usize = 4;
/// How far before its jump a switch loads from its table.
const SWITCH_REACH: i64 = 12;

/// What the code says of one function. Depths are in bytes under the sp with which it is entered.
#[derive(Default)]
pub(super) struct Summary {
    /// The greatest depth that constants give.
    pub frame: u64,
    /// The site, target and depth of each direct call or tail call.
    pub calls: Vec<(Addr, Addr, u64)>,
    /// The site and depth of each call or jump through a register.
    pub indirect: Vec<(Addr, u64)>,
    /// Where the sp first gets a value that is no constant distance from the old one.
    pub dynamic: Option<Addr>,
    /// Where a path leads to memory that holds no code.
    pub unreadable: Option<Addr>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct State {
    depth: i64,
    /// The depth to which a `restore` leads back.
    outer: i64,
}

type Constants = [Option<i64>; 32];
const NO_CONSTANTS: Constants = [None; 32];

struct Tracer<'a> {
    target: &'a dyn Target,
    symbols: &'a SymbolTable,
    /// The starts of the functions that paths have entered, and the targets of their branches.
    entered: FxHashSet<Addr>,
    joins: FxHashSet<Addr>,
    /// The first state in which each instruction is reached, and any others.
    seen: FxHashMap<Addr, (State, Vec<State>)>,
    slots: FxHashSet<Addr>,
    pending: Vec<(Addr, State)>,
    /// The jumps that look like a switch's.
    switches: Vec<(Addr, State)>,
    /// The deepest state in which a call returns.
    at_calls: Option<State>,
    summary: Summary,
}

/// Summarises the code that is entered at `entry`.
pub(super) fn summarise(entry: Addr, target: &dyn Target, symbols: &SymbolTable) -> Summary {
    // The dynamic linker rewrites such an entry, and its first call goes through the linker.
    let name = symbols.function_at(entry).and_then(|function| function.name.as_deref());
    if name.is_some_and(|name| name.ends_with("@plt")) {
        return Summary { indirect: vec![(entry, 0)], ..Summary::default() };
    }
    let mut tracer = Tracer {
        target,
        symbols,
        entered: FxHashSet::default(),
        joins: FxHashSet::default(),
        seen: FxHashMap::default(),
        slots: FxHashSet::default(),
        pending: vec![(entry, State::default())],
        switches: Vec::new(),
        at_calls: None,
        summary: Summary::default(),
    };
    tracer.settle();
    let has_cases = tracer.trace_unnamed_blocks(entry);
    let Tracer { mut summary, switches, .. } = tracer;
    if !has_cases {
        // With no block of its own to go to and no frame, it may leave through a table of functions.
        let leaving = switches.iter().filter(|(_, state)| state.depth <= 0);
        summary.indirect.extend(leaving.map(|(site, _)| (*site, 0)));
    }
    summary.indirect.sort_unstable();
    summary
}

fn value_of(source: Source, constants: &Constants) -> Option<i64> {
    match source {
        Source::Immediate(value) => Some(value),
        Source::Register(Reg::G0) => Some(0),
        Source::Register(reg) => constants[reg.number()],
    }
}

impl Tracer<'_> {
    fn read(&self, pc: Addr) -> Option<Instruction> {
        instruction(self.target, pc)
    }

    fn abi(&self) -> Abi {
        Abi::of(self.target.arch())
    }

    fn destination(&self, pc: Addr, insn: Instruction) -> Addr {
        self.abi().address(pc.offset(insn.displacement()).0)
    }

    fn settle(&mut self) {
        while let Some((pc, state)) = self.pending.pop() {
            self.trace(pc, state);
        }
    }

    /// The cases of a switch and landing pads, which no branch names. Gives whether there are any.
    fn trace_unnamed_blocks(&mut self, entry: Addr) -> bool {
        let Some(function) = self.symbols.function_at(entry) else { return false };
        let mut has_any = false;
        for pc in (function.start.0..function.end.0).step_by(4).map(Addr) {
            let at_switches = self.switches.iter().map(|(_, state)| *state);
            let at_calls = self.at_calls.filter(|_| entry == function.start);
            let Some(state) = at_switches.max_by_key(|it| it.depth).or(at_calls) else { break };
            if !self.seen.contains_key(&pc)
                && !self.slots.contains(&pc)
                && self.read(pc).is_some_and(|insn| !insn.is_nop() && insn.op() != Op::Unimp)
            {
                has_any = true;
                self.pending.push((pc, state));
                self.settle();
            }
        }
        has_any
    }

    /// Gives the end of the function at `pc`.
    fn enter(&mut self, pc: Addr) -> Option<Addr> {
        let function = self.symbols.function_at(pc)?;
        if self.entered.insert(function.start) {
            self.seen.reserve(function.end.since(function.start).min(1 << 16) as usize / 4);
            for pc in (function.start.0..function.end.0).step_by(4).map(Addr) {
                if let Some(branch) = self.read(pc).filter(|insn| insn.op().is_branch()) {
                    self.joins.insert(self.destination(pc, branch));
                }
            }
        }
        Some(function.end)
    }

    /// Follows straight-line code up to its first transfer.
    fn trace(&mut self, mut pc: Addr, mut state: State) {
        let (end, mut constants) = (self.enter(pc), NO_CONSTANTS);
        let mut may_run_on = !self.read(pc.offset(-8)).is_some_and(Instruction::is_call);
        loop {
            if Some(pc) == end {
                if may_run_on {
                    self.go(pc.offset(-4), pc, state);
                }
                return;
            }
            match self.seen.entry(pc) {
                Entry::Vacant(entry) => _ = entry.insert((state, Vec::new())),
                Entry::Occupied(entry) => {
                    let (first, others) = entry.into_mut();
                    if *first == state || others.contains(&state) {
                        return;
                    } else if others.len() + 1 == MOST_STATES {
                        self.summary.dynamic.get_or_insert(pc);
                        return;
                    }
                    others.push(state);
                }
            }
            if self.joins.contains(&pc) {
                constants = NO_CONSTANTS;
            }
            if self.target.code_at(pc).is_none() {
                self.summary.unreadable.get_or_insert(pc);
                return;
            }
            let Some(insn) = self.read(pc) else { return };
            match insn.op() {
                Op::Unimp | Op::Rett | Op::Done | Op::Retry => return,
                Op::Call | Op::Jmpl | Op::Return => {
                    return self.transfer(pc, insn, state, constants);
                }
                op if op.is_branch() => return self.branch(pc, insn, state, constants),
                Op::Ticc | Op::Tcc => {
                    constants = NO_CONSTANTS;
                    may_run_on = insn.int_condition() != IntCondition::ALWAYS;
                }
                _ => {
                    self.execute(pc, insn, &mut state, &mut constants);
                    may_run_on |= !insn.is_nop();
                }
            }
            pc = pc.plus(4);
        }
    }

    fn execute(&mut self, pc: Addr, insn: Instruction, state: &mut State, known: &mut Constants) {
        let (op, first) = (insn.op(), value_of(Source::Register(insn.rs1()), known));
        let second = value_of(insn.source(), known);
        let is_wide = self.abi() == Abi::Bits64;
        let signed = |value: i64| if is_wide { value } else { (value as i32).into() };
        match op {
            Op::Restore | Op::Return => *state = State { depth: state.outer, outer: state.outer },
            Op::Save => state.outer = state.depth,
            _ => {}
        }
        if op != Op::Return && writes(insn, Reg::SP) {
            let taken = match (op, insn.rs1()) {
                (Op::Save | Op::Add, Reg::SP) => second.map(i64::wrapping_neg),
                (Op::Sub, Reg::SP) => second,
                // A context switch: when the task runs again, it has the sp that it had.
                (Op::Ld | Op::Ldd | Op::Ldx, _) => Some(0),
                _ => None,
            };
            match taken.map(signed).filter(|it| it.unsigned_abs() < 1 << 40) {
                Some(taken) => state.depth += taken,
                None => _ = self.summary.dynamic.get_or_insert(pc),
            }
            self.summary.frame = self.summary.frame.max(state.depth.max(0) as u64);
        }
        if matches!(op, Op::Save | Op::Restore | Op::Return | Op::Ldd | Op::Ldda) {
            *known = NO_CONSTANTS;
        } else if writes(insn, insn.rd()) {
            known[insn.rd().number()] = match (op, first.zip(second)) {
                (Op::Sethi, _) => Some(insn.high_constant() as i64),
                (Op::Or, Some((a, b))) => Some(a | b),
                (Op::Xor, Some((a, b))) => Some(a ^ b),
                (Op::Add, Some((a, b))) => Some(a.wrapping_add(b)),
                (Op::Sub, Some((a, b))) => Some(a.wrapping_sub(b)),
                _ => None,
            };
        }
    }

    /// The state after the delay slot of the transfer at `pc`.
    fn after_slot(&mut self, pc: Addr, mut state: State, mut constants: Constants) -> State {
        self.slots.insert(pc.plus(4));
        if let Some(slot) = self.read(pc.plus(4)) {
            self.execute(pc.plus(4), slot, &mut state, &mut constants);
        }
        state
    }

    fn branch(&mut self, pc: Addr, insn: Instruction, state: State, constants: Constants) {
        let skips_slot = insn.annuls() && (insn.branches_always() || insn.branches_never());
        let after = if skips_slot { state } else { self.after_slot(pc, state, constants) };
        if !insn.branches_never() {
            self.go(pc, self.destination(pc, insn), after);
        }
        if !insn.branches_always() {
            self.go(pc, pc.plus(8), if insn.annuls() { state } else { after });
        }
    }

    /// Goes on at `to`, which is a tail call if another function begins there.
    fn go(&mut self, site: Addr, to: Addr, state: State) {
        let function = self.symbols.function_at(to).filter(|function| function.start == to);
        if function.is_some_and(|it| !it.contains(site) && self.symbols.whole_of(it) == it) {
            self.summary.calls.push((site, to, state.depth.max(0) as u64));
        } else {
            self.pending.push((to, state));
        }
    }

    fn transfer(&mut self, pc: Addr, insn: Instruction, mut state: State, mut known: Constants) {
        let target = match insn.op() {
            Op::Call => Some(self.destination(pc, insn)),
            _ => (value_of(Source::Register(insn.rs1()), &known))
                .zip(value_of(insn.source(), &known))
                .map(|(a, b)| self.abi().address(a.wrapping_add(b) as u64)),
        };
        if insn.op() == Op::Return {
            self.execute(pc, insn, &mut state, &mut known);
        }
        let after = self.after_slot(pc, state, known);
        let (depth, slot) = (after.depth.max(0) as u64, self.read(pc.plus(4)));
        if !insn.is_call() {
            match target {
                Some(to) => self.go(pc, to, after),
                None if insn.is_return() || slot.is_some_and(|it| it.op() == Op::Rett) => {}
                None if after.depth >= state.depth && self.follows_table_load(pc) => {
                    self.switches.push((pc, after))
                }
                None => self.summary.indirect.push((pc, depth)),
            }
            return;
        }
        let own = self.symbols.function_at(pc);
        match target {
            // It reads the pc, or is a subroutine of the function's own.
            Some(to) if own.is_some_and(|it| it.contains(to) && it.start != to) => {
                self.pending.push((to, after));
            }
            // The linker gives a weak function that is missing the address 0.
            Some(Addr(0)) if self.target.code_at(Addr(0)).is_none() => {}
            Some(to) => self.summary.calls.push((pc, to, depth)),
            None => self.summary.indirect.push((pc, depth)),
        }
        if !slot.is_some_and(|slot| slot.op() == Op::Restore || writes(slot, Reg::O7)) {
            self.at_calls = self.at_calls.filter(|it| it.depth >= after.depth).or(Some(after));
            let skips_size = self.read(pc.plus(8)).is_some_and(|it| it.op() == Op::Unimp);
            let next = pc.plus(if skips_size && self.abi() == Abi::Bits32 { 12 } else { 8 });
            // A call at the very end never returns.
            if own.is_none_or(|function| function.contains(next)) {
                self.pending.push((next, after));
            }
        }
    }

    /// Whether the jump at `pc` goes where a table says, by the load from two registers before it.
    fn follows_table_load(&self, pc: Addr) -> bool {
        let own = self.symbols.function_at(pc);
        let before = (1..=SWITCH_REACH).map(|back| pc.offset(-4 * back));
        let before = before.filter(|at| own.is_some_and(|function| function.contains(*at)));
        before.filter_map(|at| self.read(at)).any(|insn| {
            matches!(insn.op(), Op::Ld | Op::Ldsw | Op::Ldx)
                && matches!(insn.source(), Source::Register(index) if index != Reg::G0)
        })
    }
}
