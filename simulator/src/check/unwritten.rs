//! `unwritten-slot`: hand-written coursework reads no stack slot before it has written it.
//!
//! A value that is only stored again is excused, as a copy of a struct takes its padding along.

use std::ops::Range;

use sparcwalk_frames::Addr;
use sparcwalk_isa::Op;

use super::finding::{Findings, Mark};
use super::step::{Executed, Step, View};
use super::{CheckRule, Watch};

/// Only this much at the top of a new frame is watched, or one `save` could take very long.
const WATCHED_BYTES: u64 = 64 << 10;

#[derive(Clone, Default)]
pub(super) struct Unwritten {
    /// For each byte from the top of the stack down: whether it is as a new frame found it.
    is_fresh: Vec<bool>,
    /// The loads of such bytes whose values have not been used yet.
    pending: Vec<Load>,
}

#[derive(Clone, Copy)]
struct Load {
    mark: Mark,
    /// The registers that it filled, a bit for each.
    registers: u32,
    /// From `%fp`.
    offset: i64,
}

/// Where the bytes of `range` are in `is_fresh`, if they are in the stack.
fn indexes(range: Range<Addr>, view: &View<'_>) -> Option<Range<usize>> {
    let stack = &view.thread.stack.range;
    (stack.start <= range.start && range.start <= range.end && range.end <= stack.end)
        .then(|| stack.end.since(range.end) as usize..stack.end.since(range.start) as usize)
}

impl Unwritten {
    fn mark(&mut self, range: Range<Addr>, is_fresh: bool, view: &View<'_>) {
        if let Some(indexes) = indexes(range, view) {
            if is_fresh {
                self.is_fresh.resize(self.is_fresh.len().max(indexes.end), false);
            }
            let known = self.is_fresh.len();
            self.is_fresh[indexes.start.min(known)..indexes.end.min(known)].fill(is_fresh);
        }
    }

    /// Judges the loads that `step` has to do with, and says whether it only copies one.
    fn settle(&mut self, step: &Step, view: &View<'_>, findings: &mut Findings) -> bool {
        let leaves = step.changes_window()
            || step.jump.is_some()
            || matches!(step.insn.op(), Op::Call | Op::Jmpl | Op::Ticc | Op::Tcc);
        let (stored, used) = (step.stored_registers(), step.operand_registers());
        let lost = step.written_here().fold(0, |set, reg| set | 1 << reg.number());
        let mut copies = false;
        self.pending.retain(|load| {
            if load.registers & stored != 0 && load.registers & used == 0 {
                copies = true;
            } else if leaves || load.registers & (used | lost) != 0 {
                load.report(view, findings);
            } else {
                return true;
            }
            false
        });
        copies
    }
}

impl Load {
    fn report(self, view: &View<'_>, findings: &mut Findings) {
        findings.report(CheckRule::UnwrittenSlot, self.mark, view, || {
            format!(
                "This loads from [%fp{:+}], where no value has been stored since its frame was \
                 made. It gets whatever an earlier call left there. Store a value first, or check \
                 the offset.",
                self.offset
            )
        });
    }
}

impl Watch for Unwritten {
    #[inline]
    fn before(&mut self, step: &Step, view: &View<'_>, findings: &mut Findings) {
        let Some(course) = view.course else { return };
        let copies = self.settle(step, view, findings);
        let Some(used) = step.memory else { return };
        let range = used.range();
        if used.stores {
            return self.mark(range, copies, view);
        }
        let bytes = indexes(range, view).and_then(|indexes| self.is_fresh.get(indexes));
        if bytes.is_some_and(|bytes| bytes.iter().all(|is_fresh| *is_fresh))
            && used.address >= step.sp
            && course.is_hand_written(step.mark.pc)
            && !step.is_probe()
        {
            let registers = step.written_here().fold(0, |set, reg| set | 1 << reg.number());
            let load = Load { mark: step.mark, registers, offset: used.address.since(view.fp()) };
            if registers == 0 || step.jump.is_some() {
                load.report(view, findings);
            } else {
                self.pending.push(load);
            }
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, _: &mut Findings) {
        if view.course.is_none() {
            return;
        }
        let (step, sp) = (executed.step, view.cpu.sp());
        if sp < step.sp {
            // Loads from a save area have a rule of their own.
            let save_area = view.abi.save_area_size();
            let old = if step.changes_window() { step.sp } else { step.sp.plus(save_area) };
            self.mark(sp.max(Addr(old.0.saturating_sub(WATCHED_BYTES)))..old, true, view);
            self.mark(sp..sp.plus(save_area), false, view);
        } else {
            executed.stored.iter().for_each(|range| self.mark(range.clone(), false, view));
        }
    }
}
