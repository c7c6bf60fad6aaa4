//! Follows compiled code. Each family of rules takes in the cases that plainly break none of its
//! own, by its `pass_` methods, and declines the rest: those are interpreted and judged in full.
//!
//! So nothing is ever found here. A load or store may be taken in twice, which changes nothing.
//! For anything else, every family agrees before any takes it in. Once the bytes of a local or a
//! home are set and settled they are made quiet, and compiled code asks about them no more.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Instruction, NOP, Op, Reg, Source, decode};
use sparcwalk_session::Loaded;
use sparcwalk_simulator::{
    DelaySlot, Event, Glimpse, Handover, Machine, Marks, MemoryUse, Plan, Probe, Site,
    TRUE_DEPTH_LIMIT, Transfer, Until, WatchedPages,
};

use super::{
    Checker, RuleFamily, ThreadRules,
    below_sp::STRIDE,
    finding::Mark,
    step::{Executed, Executing, View, is_probe},
    unset::{WATCHED_BYTES, operands_of},
};
use crate::{guest, stacks::running_context};

const SP: u64 = 1 << Reg::SP.number();
const FP: u64 = 1 << Reg::FP.number();
const I7: u64 = 1 << Reg::I7.number();
const LOCALS_AND_INS: u64 = 0xffff << 16;
/// The mark of `%g0` says that the running function has no window of its own.
const WINDOWLESS: u64 = 1;
const BLOCK: u8 = 64;
/// The high bits of the address spaces whose second operand is a mask.
const PARTIAL_STORES: u8 = 0xc;

// The bits of `Plan::note`.
const LOADS: u8 = 1;
const STORES: u8 = 2;
const DECLINED: u8 = 4;
const THUNK: u8 = 8;
pub(super) const PROBE: u8 = 16;
/// `frame_size` follows the uses of this many bytes after a save area.
const FOLLOWED_BYTES: u64 = 256;

/// What a check keeps in order to run compiled code.
#[derive(Clone, Default)]
pub(super) struct Compiled {
    /// They hold every frame and save area that there has been, the dead stack under them, and all
    /// memory with unset bits. No rule cares about a pointer to anywhere else.
    pages: Box<WatchedPages>,
    /// The last bytes that were added to them.
    covered: Range<Addr>,
    /// The step at which the last run ended, and whether any has gone by unseen. If so, there may be
    /// frames outside the pages.
    pub next_step: u64,
    pub has_missed_steps: bool,
    has_begun: bool,
}

impl Compiled {
    /// Call this for each instruction that is judged in full, before it executes.
    #[inline]
    pub fn cover_frame(&mut self, rules: &ThreadRules, view: &View<'_>) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.pages.insert(rules.below_sp.unreached());
        }
        let top = rules.frame_size.top(view.here()).unwrap_or_default().max(view.cpu.sp());
        cover(&mut self.pages, &mut self.covered, rules.below_sp.lowest()..top, view.abi);
    }
}

/// Watches the stack between two sps.
#[inline]
fn cover(pages: &mut WatchedPages, covered: &mut Range<Addr>, sps: Range<Addr>, abi: Abi) {
    if sps.start < covered.start || sps.end > covered.end {
        let end = sps.end.0.saturating_add(abi.save_area_size());
        pages.insert(Addr(sps.start.0.saturating_sub(STRIDE))..Addr(end));
        let touches = sps.start <= covered.end && covered.start <= sps.end;
        *covered = match touches {
            true => sps.start.min(covered.start)..sps.end.max(covered.end),
            false => sps,
        };
    }
}

/// The running frame, as compiled code has it.
#[derive(Clone, Copy)]
pub(super) struct RunningFrame {
    pub sp: Addr,
    pub fp: Addr,
    pub level: isize,
    pub abi: Abi,
}

struct Follower<'a> {
    checker: &'a mut Checker,
    covered: &'a mut Range<Addr>,
    here: RunningFrame,
    arch: Arch,
    is_windowless: bool,
    /// The first sp of the running context.
    context: Option<Addr>,
}

impl Checker {
    /// Whether every rule has taken in all that has happened, and waits for nothing.
    fn is_at_rest(&mut self, view: &View<'_>) -> bool {
        let (rules, interruptions) = (&mut self.rules, view.truth.interruptions());
        (view.cpu.supervisor.traps_enabled || !view.cpu.supervisor.is_guest)
            && self.overflow.change.is_at_rest(interruptions)
            && view.truth.depth() < TRUE_DEPTH_LIMIT
            && !rules.is_waiting()
            && rules.below_sp.is_at_rest(view)
            && rules.save_area.is_at_rest(interruptions)
            && rules.frame_size.is_at_rest(view.here())
            && rules.supervisor.is_at_rest(view)
            && self.unset.is_at_rest(view)
    }

    /// Runs compiled code, if there is any and the rules allow.
    pub(super) fn run_compiled(
        &mut self,
        compiled: &mut Compiled,
        machine: &mut Machine,
        until: &Until,
        loaded: &Loaded<'_>,
    ) -> Attempt {
        let Some(view) = View::of(machine, false, loaded).filter(|it| self.is_at_rest(it)) else {
            return Attempt::NotNow;
        };
        compiled.cover_frame(&self.rules, &view);
        let start = machine.stats().instructions;
        let (here, arch) = (view.here(), view.cpu.arch);
        let is_windowless = view.truth.caller().is_some_and(|it| it.level == here.level);
        let Compiled { pages, covered, .. } = compiled;
        let context = running_context(&machine.hardware);
        let mut follower = Follower { checker: self, covered, here, arch, is_windowless, context };
        let Some((handover, mut marks)) = machine.run_probed(until, &mut follower, pages) else {
            return Attempt::NoCode;
        };
        follower.take_marks(&mut marks);
        match handover {
            Handover::Arrived => return Attempt::Arrived,
            Handover::Landing(slot) => {
                self.judge_landing(slot, machine, loaded);
                return Attempt::Arrived;
            }
            Handover::InBranch => self.unset.expect_slot(machine.hardware.cpu.pc),
            // The next few are likely to be declined too.
            Handover::Declined if machine.stats().instructions == start => return Attempt::NoCode,
            Handover::Declined => {}
        }
        Attempt::Declined
    }

    /// Judges a landing whose delay slot the rules have taken in already.
    fn judge_landing(&mut self, slot: Addr, machine: &mut Machine, loaded: &Loaded<'_>) {
        let step = View::of(machine, false, loaded).and_then(|view| {
            // Only the slot of the pc thunk bears on a landing, and that can be taken in twice.
            let insn = view.instruction(slot).filter(|it| is_thunk_slot(*it));
            let mut step = Executing::new(insn.or(decode(NOP, view.cpu.arch))?, None, &view);
            (step.mark.pc, step.mark.step) = (slot, step.mark.step - 1);
            Some(step)
        });
        let landing = machine.land(slot);
        if let (Some(step), Some(view)) = (&step, View::of(machine, false, loaded)) {
            let executed = Executed { step, landing, stored: &[] };
            self.overflow.after(&executed, machine, &view, &mut self.findings);
            self.rules.after(&executed, &view, &mut self.findings);
            self.unset.after(&executed, &view, &mut self.findings);
        }
    }
}

/// What came of [`Checker::run_compiled`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    /// A rule must see the next instruction.
    NotNow,
    /// No code has run, and none is sought until control jumps.
    NoCode,
    /// The code has left the next instruction to be judged in full.
    Declined,
    /// A transfer has led to where there may be more compiled code.
    Arrived,
}

fn is_thunk_slot(insn: Instruction) -> bool {
    insn.op() == Op::Add && guest::reads(insn, Reg::O7) && ![Reg::O7, Reg::SP].contains(&insn.rd())
}

/// The size of an access and what it does, unless only the running processor can say.
fn access_of(insn: Instruction) -> Option<(u8, u8)> {
    Some(match (Transfer::of(insn.op()), insn.op()) {
        (_, Op::Ldda) => return None,
        (Some(Transfer::Load(size) | Transfer::LoadSigned(size)), _) => (size, LOADS),
        (Some(Transfer::Store(size)), _) => (size, STORES),
        (Some(Transfer::CompareAndSwap(size)), _) => (size, LOADS | STORES),
        (Some(Transfer::TestAndSet), _) => (1, LOADS | STORES),
        (Some(Transfer::Swap), _) => (4, LOADS | STORES),
        (Some(Transfer::LoadPair), _) | (_, Op::Lddf | Op::Ldxfsr) => (8, LOADS),
        (Some(Transfer::StorePair), _) | (_, Op::Stdf | Op::Stxfsr) => (8, STORES),
        (_, Op::Ldf | Op::Ldfa | Op::Ldfsr) => (4, LOADS),
        (_, Op::Stf | Op::Stfa | Op::Stfsr) => (4, STORES),
        // Whatever their address space makes of them, they stay within an aligned block.
        (_, Op::Lddfa | Op::Stdfa) if insn.asi().is_none_or(|it| it >> 4 != PARTIAL_STORES) => {
            (BLOCK, 0)
        }
        _ => return None,
    })
}

impl Probe for Follower<'_> {
    fn plan(insn: Instruction, slot: DelaySlot) -> Plan {
        let (op, operands) = (insn.op(), operands_of(insn));
        let (sources, writes) = (operands.first | operands.second, operands.written & !1);
        let reads = sources | operands.stored;
        let (size, note) = access_of(insn).unwrap_or_default();
        let is_sum = matches!(op, Op::Add | Op::Sub | Op::Or);
        let moves_sp = writes == SP && insn.rs1() == Reg::SP;
        let is_thunk = slot == DelaySlot::OfJump && is_thunk_slot(insn);
        let is_declined = match op {
            Op::Ticc | Op::Tcc => true,
            _ if slot == DelaySlot::OfJump
                && operands.written != 0
                && guest::reads(insn, Reg::O7)
                && !is_thunk =>
            {
                true
            }
            Op::Save => !moves_sp || slot != DelaySlot::None,
            Op::Restore => writes & (SP | FP) != 0,
            Op::Add | Op::Sub if moves_sp => false,
            Op::Jmpl | Op::Return => {
                let is_by_link = matches!(insn.rs1(), Reg::O7 | Reg::I7) && insn.has_immediate();
                match insn.is_return() {
                    true => writes != 0,
                    false => is_by_link || op == Op::Return || writes & (SP | LOCALS_AND_INS) != 0,
                }
            }
            Op::Prefetch | Op::Prefetcha => false,
            _ => writes & (SP | FP | I7) != 0 || insn.word() >> 30 == 3 && size == 0,
        };
        let is_by_frame = is_sum && sources & (SP | FP) != 0
            || size > 0 && sources & SP != 0
            || size == BLOCK && sources & FP != 0;
        let note = note | if is_probe(insn, note & STORES != 0) { PROBE } else { 0 };
        // A load of a block sets 16 floats, which changes nothing if they are set already.
        let block =
            if size == BLOCK { (writes & writes.wrapping_neg()).wrapping_mul(0xffff) } else { 0 };
        let needs_window = writes & LOCALS_AND_INS != 0 && !is_thunk && op != Op::Restore;
        Plan {
            reads,
            writes,
            tested: reads & !1 | block | if needs_window { WINDOWLESS } else { 0 },
            always_asks: is_declined
                || is_thunk
                || is_by_frame
                || insn.is_return()
                || op == Op::Ldd,
            size,
            is_watched: sources & FP != 0,
            marks_result: is_sum,
            note: note | if is_declined { DECLINED } else { 0 } | if is_thunk { THUNK } else { 0 },
        }
    }

    fn start(&mut self, pages: &mut WatchedPages) -> Marks {
        self.checker.unset.watch_shadow(pages);
        let mut marks = Marks::default();
        self.give_marks(&mut marks);
        marks
    }

    #[inline(always)]
    fn access(&mut self, site: &Site, [base, offset]: [u64; 2], now: &mut Glimpse<'_>) -> bool {
        if site.plan.size == BLOCK || !self.passes_operands(site, now) {
            return false;
        }
        let (here, insn, note) = (self.here, site.insn, site.plan.note);
        let used = MemoryUse {
            address: here.abi.address(base.wrapping_add(offset)),
            size: site.plan.size.into(),
            loads: note & LOADS != 0,
            stores: note & STORES != 0,
        };
        let Checker { rules, unset, findings, .. } = &mut *self.checker;
        rules.keep_marked(now.marks.marked);
        if !rules.below_sp.pass_access(insn, used, here)
            || !(rules.frame_size.is_in_callers(used.address, here)
                || rules.save_area.pass_access(used, here, now))
        {
            return false;
        }
        let Some(is_set) = unset.pass_access(insn, used, here.abi, now) else { return false };
        let Some(is_settled) = rules.frame_size.pass_access(site, used, here, now, findings) else {
            return false;
        };
        if is_set && is_settled && used.address >= here.sp {
            now.quiet.insert(used.address, used.size, here.sp);
        }
        if insn.op() == Op::Ldd {
            rules.below_sp.keep_marked(0);
        }
        true
    }

    #[inline(always)]
    fn instruction(&mut self, site: &Site, [a, b]: [u64; 2], now: &mut Glimpse<'_>) -> bool {
        if !self.passes_operands(site, now) {
            return false;
        }
        let sum = a.wrapping_add(b);
        match site.insn.op() {
            Op::Add => self.sum(site, sum, now),
            Op::Sub => self.sum(site, a.wrapping_sub(b), now),
            Op::Or => self.sum(site, a | b, now),
            Op::Save => self.save(site, sum, now),
            Op::Restore => self.restore(site, now),
            Op::Return => self.begin_return(site, a, now) && self.restore(site, now),
            Op::Jmpl if site.insn.is_return() => self.begin_return(site, a, now),
            _ => true,
        }
    }

    #[inline(always)]
    fn landing(&mut self, event: Event, now: &mut Glimpse<'_>) -> bool {
        let (here, Checker { rules, unset, overflow, .. }) = (self.here, &mut *self.checker);
        let outs = [0, 1, 2].map(|index| here.abi.address(now.out(index)).0);
        let depth = match event {
            Event::Call { site, target } => {
                if !unset.pass_call(site, target, here, now.depth + 1, now.marks) {
                    return false;
                }
                overflow.stacks.contexts.follow_call(site, here.sp, outs);
                self.is_windowless = true;
                now.depth + 1
            }
            Event::Return { site, target, .. } => {
                let Some(is_thunk) = rules.returns.is_under_way(site) else { return false };
                if !rules.leaf_registers.has_none_past(now.depth - 1)
                    || !unset.pass_return(is_thunk, here, now.depth, now.marks)
                {
                    return false;
                }
                rules.returns.end_return();
                rules.frame_size.pass_return(here);
                overflow.stacks.contexts.follow_return(target, here.sp, Addr(outs[0]), now.memory);
                self.is_windowless = now.second_caller_level() == Some(here.level);
                now.depth - 1
            }
            Event::TailCall { site, target } if unset.pass_tail_call(site, target, now.marks) => {
                now.depth
            }
            _ => return false,
        };
        rules.pass_landing(depth, now.marks.marked);
        self.give_marks(now.marks);
        true
    }

    #[inline(always)]
    fn thunk(&mut self, site: Addr, target: Addr, local: Reg, now: &mut Glimpse<'_>) -> bool {
        let (here, Checker { rules, unset, overflow, .. }) = (self.here, &mut *self.checker);
        let (marked, link) = (now.marks.marked, 1 << Reg::O7.number());
        if marked & (WINDOWLESS | link | 1 << local.number()) != 0
            || !rules.leaf_registers.has_none_past(now.depth)
            || !rules.returns.has_none_past(now.depth)
            || !unset.pass_thunk(site, target)
        {
            return false;
        }
        let outs = [0, 1, 2].map(|index| here.abi.address(now.out(index)).0);
        overflow.stacks.contexts.follow_call(site, here.sp, outs);
        overflow.stacks.contexts.follow_return(site.plus(8), here.sp, Addr(outs[0]), now.memory);
        rules.frame_size.pass_return(here);
        rules.pass_landing(now.depth, marked);
        now.marks.marked = unset.keep_marked(marked) | u64::from(rules.below_sp.marked());
        now.marks.used.written |= link;
        true
    }
}

impl ThreadRules {
    #[inline(always)]
    fn pass_landing(&mut self, depth: usize, marked: u64) {
        self.flusher.pass_landing(depth);
        self.below_sp.pass_landing();
        self.below_sp.keep_marked(marked as u32);
        self.frame_size.keep_marked(0);
    }

    /// A register that has lost its mark has been written.
    #[inline(always)]
    fn keep_marked(&mut self, marked: u64) {
        self.below_sp.keep_marked(marked as u32);
        self.frame_size.keep_marked(marked as u32);
    }
}

impl Follower<'_> {
    /// Whether it reads nothing that is unset, and writes nothing of its caller's.
    #[inline(always)]
    fn passes_operands(&self, site: &Site, now: &Glimpse<'_>) -> bool {
        let suspect = self.checker.unset.registers() | WINDOWLESS;
        site.plan.note & DECLINED == 0 && site.plan.tested & now.marks.marked & suspect == 0
    }

    #[inline(always)]
    fn take_marks(&mut self, marks: &mut Marks) {
        self.checker.rules.keep_marked(marks.marked);
        self.checker.unset.take_marks(marks);
    }

    #[inline(always)]
    fn give_marks(&self, marks: &mut Marks) {
        let Checker { rules, unset, .. } = &*self.checker;
        let pointers = rules.below_sp.marked() | rules.frame_size.marked();
        marks.marked = unset.registers() | u64::from(pointers) | u64::from(self.is_windowless);
        marks.used.unread = unset.unread();
    }

    fn mark(&self, site: &Site, now: &Glimpse<'_>) -> Mark {
        Mark { pc: site.pc, step: now.step, depth: now.depth, caller: now.waiting_pc() }
    }

    /// Whether `sp` is aligned, and near the sp.
    #[inline(always)]
    fn may_move_sp(&self, sp: Addr) -> bool {
        sp.is_aligned(self.here.abi.stack_alignment())
            && self.here.sp.0.abs_diff(sp.0) <= WATCHED_BYTES
    }

    /// Whether the sp has been so low before.
    #[inline(always)]
    fn has_reached(&self, sp: Addr) -> bool {
        self.checker.overflow.has_reached(sp) && self.checker.rules.below_sp.has_reached(sp)
    }

    /// Passes a `save` that takes the sp lower than it has been, as each of a deep recursion does.
    #[inline(never)]
    fn deepen(&mut self, sp: Addr, now: &mut Glimpse<'_>) -> bool {
        let (old, Checker { rules, overflow, .. }) = (self.here, &mut *self.checker);
        if !overflow.pass_deepening(sp, old, self.context, now.memory) {
            return false;
        }
        rules.below_sp.reach(sp);
        cover(now.pages, self.covered, rules.below_sp.lowest()..old.sp, old.abi);
        true
    }

    #[inline(always)]
    fn sum(&mut self, site: &Site, value: u64, now: &mut Glimpse<'_>) -> bool {
        let (insn, old, writes) = (site.insn, self.here, site.plan.writes);
        if writes == SP {
            let sp = BiasedSp(value).address(old.abi);
            if !self.may_move_sp(sp) || !self.has_reached(sp) {
                return false;
            }
            self.here.sp = sp;
            let Checker { rules, unset, .. } = &mut *self.checker;
            rules.save_area.pass_growth(sp);
            rules.below_sp.pass_move(old.sp, sp);
            rules.frame_size.follow_sp(self.here);
            let followed = sp.max(old.sp).plus(old.abi.save_area_size() + FOLLOWED_BYTES);
            now.quiet.remove_below(followed.max(rules.frame_size.arguments_end(self.here)));
            unset.pass_growth(sp, old.sp.plus(old.abi.save_area_size()), old);
            cover(now.pages, self.covered, rules.below_sp.lowest()..sp, old.abi);
        }
        let Checker { rules, unset, .. } = &mut *self.checker;
        rules.keep_marked(now.marks.marked);
        rules.below_sp.follow_write(insn, insn.rd());
        rules.frame_size.follow_write(insn, insn.rd(), old.abi.address(value), false, self.here);
        let unset = unset.keep_marked(now.marks.marked & !writes);
        let pointers = rules.below_sp.marked() | rules.frame_size.marked();
        now.marks.marked = unset | u64::from(pointers) | u64::from(self.is_windowless);
        if site.plan.note & THUNK != 0 {
            rules.returns.note_thunk();
        }
        true
    }

    #[inline(always)]
    fn save(&mut self, site: &Site, value: u64, now: &mut Glimpse<'_>) -> bool {
        let old = self.here;
        let sp = BiasedSp(value).address(old.abi);
        let has_save_area = sp < old.sp && old.sp.0 - sp.0 >= old.abi.save_area_size();
        if !(has_save_area
            && self.may_move_sp(sp)
            && (self.has_reached(sp) || self.deepen(sp, now)))
        {
            return false;
        }
        self.here = RunningFrame { sp, fp: old.sp, level: old.level + 1, ..old };
        let (mark, Checker { rules, unset, .. }) = (self.mark(site, now), &mut *self.checker);
        rules.save_area.pass_save(self.here.level);
        rules.below_sp.keep_marked(0);
        rules.frame_size.pass_save(mark, self.here);
        rules.returns.follow_save(old.level);
        unset.pass_growth(sp, old.sp, old);
        unset.pass_window(site, true, now.marks);
        self.is_windowless = now.caller().is_some_and(|it| it.level == old.level + 1);
        self.give_marks(now.marks);
        true
    }

    #[inline(always)]
    fn restore(&mut self, site: &Site, now: &mut Glimpse<'_>) -> bool {
        let old = self.here;
        if old.fp < old.sp {
            return false;
        }
        let fp = BiasedSp(now.previous_fp()).address(old.abi);
        self.here = RunningFrame { sp: old.fp, fp, level: old.level - 1, ..old };
        let Checker { rules, unset, .. } = &mut *self.checker;
        rules.save_area.pass_restore(self.here.level);
        rules.below_sp.pass_move(old.sp, old.fp);
        rules.below_sp.keep_marked(0);
        rules.frame_size.pass_restore(self.here);
        now.quiet.remove_below(rules.frame_size.arguments_end(self.here));
        unset.pass_window(site, false, now.marks);
        cover(now.pages, self.covered, rules.below_sp.lowest()..old.fp, old.abi);
        self.is_windowless = now.caller().is_some_and(|it| it.level == old.level - 1);
        self.give_marks(now.marks);
        true
    }

    /// Passes a return to just past the caller's call, and past its `unimp` word if it has one.
    #[inline(always)]
    fn begin_return(&mut self, site: &Site, link: u64, now: &Glimpse<'_>) -> bool {
        let link = self.here.abi.address(link);
        let Some(caller) = now.caller().filter(|it| it.pc == link) else { return false };
        let skips = site.insn.source() == Source::Immediate(12);
        let target = link.plus(if skips { 12 } else { 8 });
        let is_unimp = |pc| now.memory.instruction(pc, self.arch).map(|it| it.op() == Op::Unimp);
        let is_code = || now.memory.permissions(target).is_some_and(|it| it.execute);
        if !(now.returns_to_compiled || is_unimp(target) == Some(false) && is_code())
            || skips && (self.here.abi == Abi::Bits64 || is_unimp(link.plus(8)) != Some(true))
        {
            return false;
        }
        let mark = self.mark(site, now);
        self.checker.rules.returns.begin_return(mark, site.insn, caller, now.level, target);
        true
    }
}
