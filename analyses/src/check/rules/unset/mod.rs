//! Follows the bits that nobody set: `argument-mismatch`, `result-mismatch`, `unwritten-slot` and
//! `destroyed-register`.
//!
//! Calls, returns and new frames make registers and stack bytes unset, and writes set them. Unset
//! bits are followed through copies, masks and shifts, and the instruction that first read them is
//! blamed only when a branch, an address or an exit status depends on them. So a struct may be
//! copied with its padding, and a register may be kept whether it was given or not.
//!
//! `state` has all that changes with each instruction. Where control goes in a way that is not
//! followed, as in a signal or a `longjmp`, everything counts as set.

mod calls;
mod compiled;
mod contract;
mod coursework;
mod explain;
mod flow;
mod operands;
mod origin;
mod state;

use std::sync::Arc;

use calls::{Crossing, Frame};
use contract::Contract;
pub(super) use operands::operands_of;
use origin::Origins;
use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_session::Run;
use sparcwalk_simulator::Event;
use state::{Cell, Registers, Shadow, Value, bit};

use super::{
    RuleFamily,
    finding::{Findings, Mark},
    step::{Executed, Executing, View},
};

/// Only this much at each end of a new frame is watched, or one `save` could take very long.
pub(super) const WATCHED_BYTES: u64 = 64 << 10;
/// Past this many threads that wait, all that is known of them is forgotten.
const THREADS_KEPT: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Unset {
    thread: Thread,
    parked: FxHashMap<u32, Thread>,
    shadow: Shadow,
    origins: Origins,
    /// The first says nothing.
    contracts: Vec<Arc<Contract>>,
    /// By a call and its target.
    contract_of: FxHashMap<(Addr, Addr), u32>,
    last_contract_of: FxHashMap<Addr, u32>,
    has_dwarf: bool,
    modules_version: u64,
}

#[derive(Clone, Default)]
struct Thread {
    registers: Registers,
    /// The calls that have been seen and have yet to return.
    frames: Vec<Frame>,
    /// As [`Frame::last`], for the function that made the oldest of them.
    outermost_last: Option<Crossing>,
    /// The window and the interruptions that all this holds for.
    level: isize,
    interruptions: usize,
    /// What a `save` or `restore` under way will write.
    crossing_window: Value,
    /// That of the last instruction, if that was a branch.
    delay_slot: Option<Addr>,
    /// Whether the running function was called from another compiler's code, and with what outs.
    is_mixed: bool,
    mixed_arguments: [Addr; 6],
    /// The last call in coursework, which a routine's reads of its arguments are blamed on.
    last_call: Option<Mark>,
}

impl Thread {
    #[inline(always)]
    fn change_window(&mut self, is_save: bool) {
        if is_save {
            self.registers.save()
        } else {
            self.registers.restore()
        }
        self.level += if is_save { 1 } else { -1 };
    }

    #[inline(always)]
    fn note_return(&mut self, crossing: Crossing) {
        match self.frames.last_mut() {
            Some(frame) => frame.last = Some(crossing),
            None => self.outermost_last = Some(crossing),
        }
    }
}

impl Unset {
    /// Forgets the contracts of calls, if code has come or gone.
    pub fn learn(&mut self, run: &Run<'_>) {
        let version = run.machine.modules_version();
        if self.contracts.is_empty()
            && run.stats().instructions == 0
            && run.machine.thread().true_frames().count() == 1
        {
            self.thread.registers.unset = state::FLOATS;
        }
        if self.contracts.is_empty() || version != self.modules_version {
            self.contracts.resize_with(self.contracts.len().max(1), Arc::default);
            self.contract_of.clear();
            self.last_contract_of.clear();
            (self.has_dwarf, self.modules_version) =
                (run.sources.dwarf().next().is_some(), version);
        }
    }

    #[cold]
    fn read_contract(&mut self, site: Addr, target: Addr, view: &View<'_>) {
        // Within one compiler's code, every call of a function has the same contract.
        let caller = view.loaded.sources.dwarf().find_map(|info| info.compiler(site));
        let last = self.last_contract_of.get(&target).copied().filter(|index| {
            let contract = &self.contracts[*index as usize];
            contract.caller == caller && !contract.is_mixed
        });
        let index = last.unwrap_or_else(|| {
            self.contracts.push(Arc::new(Contract::read(
                site,
                target,
                view.loaded.sources,
                view.abi,
            )));
            self.contracts.len() as u32 - 1
        });
        self.contract_of.insert((site, target), index);
        self.last_contract_of.insert(target, index);
    }

    pub fn switch_thread(&mut self, from: u32, to: u32) {
        if from == 0 {
            return;
        }
        let next = self.parked.remove(&to).unwrap_or_default();
        if self.parked.len() == THREADS_KEPT {
            self.parked.clear();
        }
        self.parked.insert(from, std::mem::replace(&mut self.thread, next));
    }

    #[cold]
    fn forget(&mut self, view: &View<'_>) {
        (self.thread.level, self.thread.interruptions) =
            (view.truth.level(), view.truth.interruptions());
        self.forget_values();
    }

    fn forget_values(&mut self) {
        let thread = &mut self.thread;
        thread.registers.forget();
        thread.frames.clear();
        (thread.outermost_last, thread.is_mixed) = (None, false);
        self.shadow.forget_copies();
    }

    /// Takes in what is rare: a change of window, a trap, or the end of a transfer between frames.
    fn follow_control(
        &mut self,
        executed: &Executed<'_>,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let (step, thread) = (executed.step, &mut self.thread);
        if step.changes_window() {
            thread.change_window(step.insn.op() == Op::Save);
            if let Some(reg) = step.written {
                thread.registers.follow(0, bit(reg) & !1);
                thread.registers.put(reg.number(), std::mem::take(&mut thread.crossing_window));
            }
        } else if step.is_trap() {
            match view.course.filter(|course| course.is_routine(step.mark.pc)) {
                Some(course) => self.follow_routine(course, step, view, findings),
                None if view.course.is_some() => thread.registers.mark_set(bit(Reg::out(0))),
                None => thread.registers.mark_set(bit(Reg::out(0)) | bit(Reg::out(1))),
            }
            executed.stored.iter().for_each(|range| self.shadow.fill(range.clone(), false));
        }
        match executed.landing {
            Some(Event::Call { site, target }) => {
                self.push_frame(site, target, view.here(), view.truth.depth());
                self.enter(site, target, view);
            }
            Some(Event::TailCall { site, target }) => self.enter(site, target, view),
            Some(Event::Return { target, frames, .. }) => {
                let is_plain = frames == 1 && step.caller.is_some_and(|it| it.returns_to(target));
                let (depth, level) = (view.truth.depth() + 1, view.truth.level());
                match self.thread.frames.pop() {
                    Some(frame) if is_plain && (frame.depth, frame.level) == (depth, level) => {
                        self.judge_empty_result(&frame, step, view, findings);
                        self.leave(frame, step, view)
                    }
                    _ => self.forget(view),
                }
            }
            Some(Event::Switch { .. }) => self.forget(view),
            _ => return,
        }
        self.note_frame(view);
    }

    fn note_frame(&mut self, view: &View<'_>) {
        let frame = self.thread.frames.last();
        self.thread.is_mixed =
            frame.is_some_and(|frame| self.contracts[frame.entry.contract as usize].is_mixed);
        if self.thread.is_mixed && frame.is_some_and(|frame| frame.last.is_none()) {
            let out = |index| view.abi.address(view.cpu.get(Reg::out(index as u8)));
            self.thread.mixed_arguments = std::array::from_fn(out);
        }
    }

    /// The sp has gone down from `old`.
    fn grow_frame(&mut self, old: Addr, step: &Executing, view: &View<'_>) {
        // Loads from a save area have a rule of their own.
        let (sp, save_area) = (view.cpu.sp(), view.abi.save_area_size());
        let end = if step.changes_window() { old } else { old.plus(save_area) };
        let (start, top) = (sp.plus(save_area), Addr(end.0.saturating_sub(WATCHED_BYTES)));
        if top > start {
            self.shadow.forget_copies();
            // So long a move may be to another stack, over memory that is in use.
            if !step.moves_sp_along() {
                return;
            }
            self.shadow.fill(start..top.min(start.plus(WATCHED_BYTES / 64)), true);
        }
        self.shadow.fill(start.max(top)..end, step.moves_sp_along() || view.course.is_some());
        self.shadow.fill(sp..start, false);
    }
}

impl RuleFamily for Unset {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if step.level != self.thread.level || step.interruptions != self.thread.interruptions {
            // A handler that keeps traps off, as for a spill, leaves the program's state alone.
            if view.in_raw_handler() {
                step.memory
                    .iter()
                    .filter(|it| it.stores)
                    .for_each(|it| self.shadow.fill(it.range(), false));
                return;
            }
            self.forget(view);
        }
        let mut operands = operands_of(step.insn);
        if step.changes_window() {
            operands.written = 0;
        }
        let reads = operands.first | operands.second | operands.stored;
        let is_plain = reads & self.thread.registers.unset == 0
            && view.course.is_none()
            && !step.is_trap()
            && step.memory.is_none_or(|used| match used.stores {
                _ if used.size > 8 || self.thread.is_mixed => false,
                true => {
                    self.shadow.store_set(used.address, used.size);
                    true
                }
                false => self.shadow.cell(used.address, used.size) == Cell::default(),
            });
        if is_plain {
            self.thread.registers.follow(reads, operands.written & !1);
        } else {
            self.follow_closely(operands, step, view, findings);
            if let Some(used) = step.memory.filter(|used| used.loads && self.thread.is_mixed) {
                self.judge_address(used.address, step, view, findings);
            }
        }
        // What was written before a branch may be meant for its other way.
        let (insn, is_branch) = (step.insn, step.insn.op().is_branch());
        let has_slot =
            is_branch && !(insn.annuls() && (insn.branches_always() || insn.branches_never()));
        let slot = has_slot.then(|| step.mark.pc.plus(4));
        if std::mem::replace(&mut self.thread.delay_slot, slot) == Some(step.mark.pc) || is_branch {
            self.thread.registers.history.unread = 0;
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let step = executed.step;
        if step.level != self.thread.level || step.interruptions != self.thread.interruptions {
            return;
        }
        if step.written == Some(Reg::SP) && view.cpu.sp() < step.sp {
            self.grow_frame(step.sp, step, view);
        }
        if executed.landing.is_some() || step.changes_window() || step.is_trap() {
            self.follow_control(executed, view, findings);
        }
    }
}
