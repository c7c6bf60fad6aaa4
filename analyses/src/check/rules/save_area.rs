//! `save-area-store` and `stale-save-area`: a save area is the window's until it is flushed.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_simulator::{Event, Glimpse, MemoryUse, WindowCount};

use super::{
    CheckRule, RuleFamily, bulk,
    compiled::RunningFrame,
    finding::Findings,
    step::{Executed, Executing, View},
};
use crate::guest::read_word;

/// The most reported stores that are remembered.
const STORES_KEPT: usize = 1 << 16;

#[derive(Clone, Default)]
pub(super) struct SaveAreas {
    /// The windows under this level are in memory because the program saw to it, not by chance.
    /// `None` stands for all that are spilled now.
    flushed: Option<isize>,
    interruptions: usize,
    /// Reading back what a reported store wrote is no second fault.
    stored: FxHashSet<Addr>,
    /// Where the sp was last moved to with no `save`, as by `alloca`.
    grown_to: Addr,
}

/// The part of a save area that an access touches.
struct Slot {
    /// How many windows older than the current one its window is.
    age: isize,
    sp: Addr,
    reg: Reg,
}

impl Slot {
    #[inline]
    fn of(used: MemoryUse, step: &Executing, view: &View<'_>) -> Option<Slot> {
        if used.size > 8 {
            // A block copy loads whole blocks, and ignores what lies outside its buffer.
            return Slot::first_in(&used.range(), step, view)
                .filter(|_| used.stores || used.size <= 16);
        }
        let size = view.abi.save_area_size();
        let (age, sp) = if used.address.0.wrapping_sub(step.sp.0) < size {
            (0, step.sp)
        } else if used.address >= view.fp() && !view.truth.has_left_frame() {
            let (level, sp) = view.truth.window_saved_at(used.address, view.abi)?;
            (step.level - level, sp)
        } else {
            return None;
        };
        Some(Slot::at(used.address, age, sp, view))
    }

    fn at(address: Addr, age: isize, sp: Addr, view: &View<'_>) -> Slot {
        let reg = Reg::new(16 + (address.since(sp).max(0) as u64 / view.abi.word()) as u8);
        Slot { age, sp, reg }
    }

    /// The first slot that a block of any length reaches.
    fn first_in(bytes: &Range<Addr>, step: &Executing, view: &View<'_>) -> Option<Slot> {
        let own_end = step.sp.plus(view.abi.save_area_size());
        let (level, sp) = if bytes.is_empty() || bytes.end <= step.sp {
            return None;
        } else if bytes.start < own_end {
            (step.level, step.sp)
        } else if bytes.end > view.fp() && !view.truth.has_left_frame() {
            view.truth.window_saved_in(bytes.clone(), view.abi)?
        } else {
            return None;
        };
        Some(Slot::at(bytes.start, step.level - level, sp, view))
    }

    /// Why a store to it is wrong. `actor` makes the store.
    fn explain_store(&self, actor: &str, step: &Executing, view: &View<'_>) -> String {
        let effect = match self.is_live(view) {
            true => "A spill overwrites it, and a store after a spill changes the register",
            false => "That window happens to be spilled, so the store changes the register",
        };
        let advice = match self.age {
            0 => "Keep locals and arguments above the save area: the frame may be too small",
            _ => "Look for a buffer overrun or a frame too small; a patch needs a flush first",
        };
        format!("{actor} stores into {}. {effect}. {advice}.", self.describe(step, view))
    }

    fn is_live(&self, view: &View<'_>) -> bool {
        self.age <= view.cpu.registers.restorable().into()
    }

    /// Whether a load gets something other than the live registers hold.
    fn is_stale(&self, used: MemoryUse, view: &View<'_>) -> bool {
        let (registers, word) = (&view.cpu.registers, view.abi.word());
        let window = registers.older(registers.current(), self.age as u8);
        let regs = Reg::windowed().skip(self.reg.number() - 16);
        regs.take(used.size.div_ceil(word) as usize).any(|reg| {
            let live = view.abi.address(registers.get_in(window, reg)).0;
            read_word(view.memory, view.abi.save_slot(self.sp, reg), view.abi)
                .is_some_and(|saved| saved != live)
        })
    }

    fn describe(&self, step: &Executing, view: &View<'_>) -> String {
        let owner = view.truth.owner_of_window(step.level - self.age).unwrap_or(step.mark.pc);
        let (reg, function) = (self.reg, view.function(owner));
        match self.age {
            0 => format!("the slot for {reg} in the save area of {function}'s own window"),
            1 => format!("the slot for {reg} in the save area of {function}, one window up"),
            age => format!("the slot for {reg} in the save area of {function}, {age} windows up"),
        }
    }
}

impl RuleFamily for SaveAreas {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if std::mem::replace(&mut self.interruptions, step.interruptions) != step.interruptions {
            self.flushed = None;
        }
        let spilled = || step.level - isize::from(view.cpu.registers.restorable());
        let flushed = *self.flushed.get_or_insert_with(spilled);
        if let Some(used) = step.memory
            && let Some(slot) = Slot::of(used, step, view)
        {
            // A kernel knows how many windows it has.
            let is_flushed = step.level - slot.age < flushed
                || view.cpu.supervisor.is_guest && !slot.is_live(view);
            self.judge(used, &slot, is_flushed, step, view, findings);
        }
        if bulk::traps_to_flush(step, view) {
            self.flushed = Some(step.level + 1);
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let (step, level) = (executed.step, view.truth.level());
        for bytes in executed.stored {
            if let Some(slot) = Slot::first_in(bytes, step, view)
                && (slot.is_live(view)
                    || self.flushed.is_some_and(|flushed| step.level - slot.age >= flushed))
            {
                self.remember_store(bytes.start);
                let (mark, actor) = executed.storer(view);
                let explain = || slot.explain_store(&actor, step, view);
                findings.report(CheckRule::SaveAreaStore, mark, view, explain);
            }
        }
        if step.moves_sp_along() && !step.changes_window() {
            self.grown_to = view.cpu.sp();
        }
        match (step.insn.op(), executed.landing) {
            (_, Some(Event::Switch { .. })) => self.flushed = None,
            (Op::Flushw, _) => self.flushed = self.flushed.max(Some(level)),
            _ if level < step.level => self.pass_restore(level),
            (Op::Save, _) => self.pass_save(level),
            _ => {}
        }
    }
}

impl SaveAreas {
    pub fn is_at_rest(&self, interruptions: usize) -> bool {
        self.interruptions == interruptions && self.flushed.is_some()
    }

    /// Passes an access to no save area, and a load from one that was flushed.
    #[inline(always)]
    pub fn pass_access(&self, used: MemoryUse, here: RunningFrame, now: &Glimpse<'_>) -> bool {
        let is_flushed = |level| !used.stores && Some(level) < self.flushed;
        used.address.0.wrapping_sub(here.sp.0) >= here.abi.save_area_size()
            && (used.address < here.fp
                || now.window_saved_at(used.address, here.abi).is_none_or(is_flushed))
    }

    #[inline]
    pub fn pass_growth(&mut self, sp: Addr) {
        self.grown_to = sp;
    }

    #[inline]
    pub fn pass_save(&mut self, level: isize) {
        // No register file holds more.
        self.flushed = self.flushed.max(Some(level - isize::from(WindowCount::MAX)));
    }

    #[inline]
    pub fn pass_restore(&mut self, level: isize) {
        self.flushed = self.flushed.map(|flushed| flushed.min(level));
    }

    fn remember_store(&mut self, address: Addr) {
        if self.stored.len() < STORES_KEPT {
            self.stored.insert(address);
        }
    }

    #[cold]
    fn judge(
        &mut self,
        used: MemoryUse,
        slot: &Slot,
        is_flushed: bool,
        step: &Executing,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let is_live = slot.is_live(view);
        let is_integer = matches!(step.insn.op(), Op::St | Op::Stx | Op::Std) || !used.stores;
        let spills_or_fills = slot.age == 0 && is_integer && step.insn.rd() == slot.reg;
        // The last probe of new stack may fall where the save area has just come to lie.
        let is_probe = slot.age == 0
            && step.is_probe()
            && match step.insn.rs1() {
                Reg::SP => {
                    self.grown_to == step.sp
                        || !step.insn.has_immediate() && step.insn.rs2() != Reg::G0
                }
                base => base != Reg::FP,
            };
        if spills_or_fills || is_probe || step.discards_load() || view.in_raw_handler() {
            return;
        }
        // The current window is never filled from what is there now.
        let is_bulk = slot.age == 0 && bulk::is_bulk(step, view);
        // A kernel may copy a trap's frame whole, and use only what the handler has stored in it.
        let is_trap_frame = view.cpu.supervisor.is_guest
            && view.truth.handler_level() == Some(step.level - slot.age);
        if is_bulk || is_trap_frame && !used.stores && bulk::copies(step, view) {
            return;
        }
        if used.stores && (is_live || !is_flushed) {
            self.remember_store(used.address);
            findings.report(CheckRule::SaveAreaStore, step.mark, view, || {
                slot.explain_store("This", step, view)
            });
        }
        let base = view.address_in(step.insn.rs1());
        // A string routine reads a little past the end of a buffer, and ignores what it gets.
        let is_meant = slot.reg.number() >= Reg::FP.number()
            || step.insn.rs1() == Reg::FP
            || base.plus(view.abi.bias()) == slot.sp && base != used.address
            || slot.age == 0;
        if !used.stores
            && is_live
            && !is_flushed
            && is_meant
            && !self.stored.contains(&used.address)
            && slot.is_stale(used, view)
        {
            findings.report(CheckRule::StaleSaveArea, step.mark, view, || {
                format!(
                    "This loads {}. That window is still in the register file, so memory holds an \
                     old value. Flush the windows first, with `ta 3` or `flushw`.",
                    slot.describe(step, view)
                )
            });
        }
    }
}
