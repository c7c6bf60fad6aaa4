//! `below-sp`: nothing under the sp survives a signal, a trap or a call.

use std::ops::Range;

use sparcwalk_isa::{Addr, Instruction, Op, Reg};
use sparcwalk_simulator::MemoryUse;

use super::{
    CheckRule, RuleFamily, bulk,
    compiled::RunningFrame,
    finding::Findings,
    step::{Executed, Executing, StackChange, View},
};

/// The longest step of a routine that goes through memory.
pub(super) const STRIDE: u64 = 64;

#[derive(Clone, Default)]
pub(super) struct BelowSp {
    change: StackChange,
    /// How far down this stack has been. Lower memory may belong to something else.
    lowest: Addr,
    /// The part of the process's first stack that the sp has never reached, which is no one's.
    unreached: Option<Range<Addr>>,
    /// The registers, by number, that hold a copy of the sp or fp plus a constant.
    derived: u32,
    /// Where the frame began that the running function has just given back.
    released: Option<Addr>,
    /// How far the running function has come up the stack from memory that no frame has held, as
    /// it does to paint a stack or to find how much has been used.
    reached: Option<Addr>,
}

impl BelowSp {
    /// Whether `bytes`, which begin below the sp, are surely stack that no frame holds.
    fn is_dead(&self, bytes: &Range<Addr>) -> bool {
        bytes.end > self.lowest
            || self.unreached.as_ref().is_some_and(|it| it.contains(&bytes.start))
    }

    fn points_into_frame(&self, reg: Reg) -> bool {
        matches!(reg, Reg::SP | Reg::FP) || self.derived >> reg.number() & 1 != 0
    }

    #[inline]
    pub fn follow_write(&mut self, insn: Instruction, reg: Reg) {
        let is_derived = matches!(insn.op(), Op::Add | Op::Sub)
            && insn.has_immediate()
            && self.points_into_frame(insn.rs1());
        self.derived &= !(1 << reg.number());
        self.derived |= u32::from(is_derived && reg != Reg::G0) << reg.number();
    }

    pub fn lowest(&self) -> Addr {
        self.lowest
    }

    pub fn unreached(&self) -> Range<Addr> {
        self.unreached.clone().unwrap_or_default()
    }

    /// Whether an sp there is nothing new.
    #[inline]
    pub fn has_reached(&self, sp: Addr) -> bool {
        sp >= self.lowest && self.unreached.as_ref().is_some_and(|it| !it.contains(&sp))
    }

    #[inline]
    pub fn reach(&mut self, sp: Addr) {
        self.lowest = self.lowest.min(sp);
        if let Some(unreached) = self.unreached.as_mut().filter(|it| it.contains(&sp)) {
            unreached.end = sp;
        }
    }

    pub fn is_at_rest(&self, view: &View<'_>) -> bool {
        self.change.is_at_rest(view.truth.interruptions()) && self.has_reached(view.cpu.sp())
    }

    #[inline]
    pub fn marked(&self) -> u32 {
        self.derived
    }

    #[inline]
    pub fn keep_marked(&mut self, marked: u32) {
        self.derived &= marked;
    }

    #[inline(always)]
    pub fn pass_access(&self, insn: Instruction, used: MemoryUse, here: RunningFrame) -> bool {
        used.address >= here.sp
            || !self.points_into_frame(insn.rs1())
                && !self.is_dead(&used.range())
                && self.lowest.since(used.address).unsigned_abs() > STRIDE
    }

    #[inline]
    pub fn pass_move(&mut self, old: Addr, sp: Addr) {
        if sp > old {
            self.released = self.released.or(Some(old));
        }
    }

    #[inline]
    pub fn pass_landing(&mut self) {
        (self.released, self.reached) = (None, None);
    }
}

impl RuleFamily for BelowSp {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if self.change.precedes(step) {
            (self.lowest, self.derived, self.released) = (step.sp, 0, None);
        }
        self.unreached.get_or_insert_with(|| unreached_stack(step, view));
        self.reach(step.sp);
        let Some(used) = step.memory.filter(|used| used.address < step.sp) else { return };
        let (insn, distance) = (step.insn, step.sp.since(used.address));
        // Code with no window may use `%fp` as it would any other register.
        let has_frame = view.fp() > step.sp && !view.truth.in_transit(view.cpu);
        // GCC may give a frame back a few instructions before its last use of a local.
        if self.released.is_some_and(|sp| used.address >= sp)
            && insn.rs1() != Reg::SP
            && !view.is_hand_written(step.mark.pc)
        {
            return;
        }
        let is_fixed_offset = insn.has_immediate() || insn.rs2() == Reg::G0;
        let is_by_frame = || match insn.rs1() {
            Reg::SP => true,
            base => self.points_into_frame(base) && has_frame && is_fixed_offset,
        };
        let is_dead = self.is_dead(&used.range());
        let is_near = |at: Addr| at.since(used.address).unsigned_abs() <= STRIDE;
        let comes_from_below =
            if is_dead { self.reached.is_some_and(is_near) } else { is_near(self.lowest) };
        let is_by_frame = is_by_frame();
        if comes_from_below && !is_by_frame {
            self.reached = Some(used.address);
        } else if (is_dead || is_by_frame)
            && !step.is_probe()
            && !view.in_raw_handler()
            && (is_by_frame || !bulk::is_bulk(step, view))
        {
            findings.report(CheckRule::BelowSp, step.mark, view, || {
                explain(if used.stores { "This stores" } else { "This loads from" }, distance)
            });
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        self.change.follow(executed, view);
        let (step, insn) = (executed.step, executed.step.insn);
        let is_below = |bytes: &&Range<Addr>| {
            !bytes.is_empty() && bytes.start < step.sp && self.is_dead(bytes)
        };
        if let Some(bytes) = executed.stored.iter().find(is_below) {
            let (mark, actor) = executed.storer(view);
            let message = || explain(&format!("{actor} stores"), step.sp.since(bytes.start));
            findings.report(CheckRule::BelowSp, mark, view, message);
        }
        if executed.landing.is_some() {
            self.pass_landing();
        } else {
            self.pass_move(step.sp, view.cpu.sp());
        }
        if step.changes_window() || matches!(insn.op(), Op::Ldd | Op::Ldda | Op::Ticc | Op::Tcc) {
            self.derived = 0;
        } else if let Some(reg) = step.written {
            self.follow_write(insn, reg);
        }
    }
}

/// Nothing, unless the check has seen all that the stack has been used for.
#[cold]
fn unreached_stack(step: &Executing, view: &View<'_>) -> Range<Addr> {
    let stack = &view.thread.stack.range;
    let is_known = (step.mark.step == 0 || view.course.is_some())
        && !view.cpu.supervisor.is_guest
        && stack.contains(&step.sp);
    stack.start..if is_known { step.sp } else { stack.start }
}

fn explain(action: &str, distance: i64) -> String {
    format!(
        "{action} {distance} bytes below the sp, where a signal, a trap or a call may write at any \
         time. Either the frame is too small for its locals, or this is a pointer into a frame \
         that has returned."
    )
}
