//! Pauses a run where the sp goes beyond where it has been, so that stack use is measured at full speed.

use std::ops::Range;

use sparcwalk_isa::{Addr, Instruction, Op, Reg};

use crate::{access::may_write, hardware::Hardware};

/// Makes a run stop, as at a breakpoint, until [`SpWatch::hit`] is taken.
#[derive(Clone, Debug, Default)]
pub struct SpWatch {
    /// What an instruction may put in the sp unnoticed, while the place stays the same.
    pub quiet: Range<Addr>,
    /// Where that holds.
    pub place: StackPlace,
    /// What has just happened.
    pub hit: Option<SpHit>,
}

/// Whose frames the sp is making.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StackPlace {
    /// The running thread.
    pub thread: u32,
    /// The number of its true stack.
    pub stack: u32,
    /// The signals and traps on that stack that have yet to return.
    pub interruptions: usize,
}

/// Why an [`SpWatch`] stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpHit {
    /// An instruction moved the sp along its stack, from this address.
    Moved(Addr),
    /// An instruction gave it a value from elsewhere.
    Loaded,
    /// Another thread or stack runs, or a process has entered or left a signal handler.
    Elsewhere,
}

impl Hardware {
    /// Whose frames the sp is making now.
    pub fn stack_place(&self) -> StackPlace {
        let interruptions = self.thread.truth.as_ref().map_or(0, |truth| truth.interruptions());
        StackPlace { thread: self.thread.id, stack: self.running().stack_number(), interruptions }
    }

    /// What may be put in the sp now with no stop.
    pub(crate) fn quiet_sps(&self) -> Range<Addr> {
        let watch = self.sp_watch.as_ref().filter(|watch| watch.place == self.stack_place());
        watch.map(|watch| watch.quiet.clone()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn has_sp_hit(&self) -> bool {
        self.sp_watch.as_ref().is_some_and(|watch| watch.hit.is_some())
    }

    /// Whether the watch stops the run after `insn`, before which the sp was `old`.
    #[inline(never)]
    pub(crate) fn watch_instruction(&mut self, insn: Instruction, old: Addr) -> bool {
        if !may_write(insn, Reg::SP) || self.quiet_sps().contains(&self.cpu.sp()) {
            return self.watch_place();
        }
        let adds_register = insn.op() == Op::Add && !insn.has_immediate();
        let hit = match (insn.op(), insn.rs1()) {
            (Op::Save | Op::Add | Op::Sub | Op::And | Op::Andn, Reg::SP) => SpHit::Moved(old),
            _ if adds_register && insn.rs2() == Reg::SP => SpHit::Moved(old),
            // A trap handler takes its frame under the one that it interrupted.
            (Op::Add | Op::Sub, Reg::FP) => SpHit::Moved(self.cpu.fp()),
            _ => SpHit::Loaded,
        };
        self.sp_watch.iter_mut().for_each(|watch| watch.hit = Some(hit));
        true
    }

    /// Whether the watch stops the run here. A guest's own trap takes no stack by itself.
    #[inline]
    pub(crate) fn watch_place(&mut self) -> bool {
        let Some(was) = self.sp_watch.as_ref().map(|watch| watch.place) else { return false };
        let now = self.stack_place();
        let has_moved = (now.thread, now.stack) != (was.thread, was.stack)
            || now != was && !self.cpu.supervisor.is_guest;
        if let Some(watch) = self.sp_watch.as_mut().filter(|_| has_moved) {
            watch.hit.get_or_insert(SpHit::Elsewhere);
        }
        self.has_sp_hit()
    }
}
