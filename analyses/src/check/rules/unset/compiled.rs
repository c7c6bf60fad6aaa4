//! What compiled code may do with no closer look: it reads no unset bits, and no call of it is
//! between two compilers.

use sparcwalk_isa::{Abi, Addr, Instruction};
use sparcwalk_simulator::{Glimpse, Marks, MemoryUse, Site, WatchedPages};

use super::{
    Unset,
    state::{Cell, DEPTH_KEPT, Mask},
};
use crate::check::rules::{compiled::RunningFrame, step::View};

impl Unset {
    pub fn is_at_rest(&self, view: &View<'_>) -> bool {
        let thread = &self.thread;
        (thread.level, thread.interruptions) == (view.truth.level(), view.truth.interruptions())
            && !thread.is_mixed
            && thread.delay_slot != Some(view.cpu.pc)
    }

    /// Compiled code has stopped at the delay slot of a branch.
    pub fn expect_slot(&mut self, pc: Addr) {
        self.thread.delay_slot = Some(pc);
    }

    /// Adds the pages that have come to need a shadow.
    pub fn watch_shadow(&mut self, pages: &mut WatchedPages) {
        self.thread.delay_slot = None;
        self.shadow.take_new_pages().for_each(|bytes| pages.insert(bytes));
    }

    /// The registers that have unset bits.
    #[inline(always)]
    pub fn registers(&self) -> Mask {
        self.thread.registers.unset
    }

    #[inline(always)]
    pub fn unread(&self) -> Mask {
        self.thread.registers.history.unread
    }

    /// Takes the others for set, and gives those that are not.
    #[inline(always)]
    pub fn keep_marked(&mut self, marked: Mask) -> Mask {
        self.thread.registers.mark_set(!marked);
        self.registers()
    }

    #[inline(always)]
    pub fn take_marks(&mut self, marks: &mut Marks) {
        let Marks { marked, used } = *marks;
        (marks.used.taken, marks.used.written) = (0, 0);
        self.keep_marked(marked);
        let history = &mut self.thread.registers.history;
        history.taken |= used.taken & !history.written;
        history.own |= used.written;
        history.written |= used.written;
        history.unread = used.unread;
    }

    /// Fresh bytes count only where an argument could be. Gives whether all the bytes are then set.
    #[inline(always)]
    pub fn pass_access(
        &mut self,
        insn: Instruction,
        used: MemoryUse,
        abi: Abi,
        now: &Glimpse<'_>,
    ) -> Option<bool> {
        let MemoryUse { address, size, .. } = used;
        if used.stores {
            self.shadow.store_set(address, size);
            return Some(true);
        } else if self.shadow.cell(address, size) == Cell::default() {
            return Some(true);
        }
        let is_argument = |at| self.array_at(at, insn, now.depth, abi).is_some();
        let is_copy = self.shadow.load(address, size).1.bits != 0;
        (!is_copy && !is_argument(address) && !is_argument(address.plus(size / 2))).then_some(false)
    }

    /// The sp has moved along the stack to `sp`, and the bytes up to `end` are new.
    #[inline(always)]
    pub fn pass_growth(&mut self, sp: Addr, end: Addr, old: RunningFrame) {
        if sp < old.sp {
            self.shadow.renew_frame(sp, sp.plus(old.abi.save_area_size()), end);
        }
    }

    #[inline(always)]
    pub fn pass_window(&mut self, site: &Site, is_save: bool, marks: &mut Marks) {
        let (reads, writes) = (site.plan.reads, site.plan.writes);
        self.take_marks(marks);
        self.thread.registers.follow(reads, 0);
        self.thread.change_window(is_save);
        self.thread.registers.follow(0, writes);
    }

    /// As [`Unset::find_contract`], if it has been read and is not between two compilers.
    #[inline(always)]
    fn unmixed_contract(&self, sites: [Addr; 2], target: Addr) -> Option<(u32, Option<Addr>)> {
        self.find_contract(sites, target).ok().filter(|it| !self.contracts[it.0 as usize].is_mixed)
    }

    #[inline(always)]
    pub fn pass_call(
        &mut self,
        site: Addr,
        target: Addr,
        here: RunningFrame,
        depth: usize,
        marks: &mut Marks,
    ) -> bool {
        let Some(found) = self.unmixed_contract([site; 2], target) else { return false };
        self.take_marks(marks);
        self.push_frame(site, target, here, depth);
        self.bind(target, found);
        true
    }

    /// Its frame would come and go, and touch no argument or result.
    #[inline(always)]
    pub fn pass_thunk(&self, site: Addr, target: Addr) -> bool {
        self.unmixed_contract([site; 2], target).is_some() && self.thread.frames.len() < DEPTH_KEPT
    }

    pub fn pass_tail_call(&mut self, site: Addr, target: Addr, marks: &mut Marks) -> bool {
        self.take_marks(marks);
        let Some(frame) = self.thread.frames.last() else { return true };
        let found = self.unmixed_contract([site, frame.entry.site], target);
        found.inspect(|found| self.bind(target, *found)).is_some()
    }

    /// `depth` is that of the function that returns.
    #[inline(always)]
    pub fn pass_return(
        &mut self,
        is_thunk: bool,
        here: RunningFrame,
        depth: usize,
        marks: &mut Marks,
    ) -> bool {
        // The older frames of a deep recursion are not kept.
        if self.thread.frames.is_empty() {
            self.take_marks(marks);
            self.forget_values();
            return true;
        }
        let frames = &mut self.thread.frames;
        let older = frames.len().checked_sub(2).map(|index| frames[index].entry.contract);
        if older.is_some_and(|it| self.contracts[it as usize].is_mixed) {
            return false;
        }
        let Some(frame) = frames.pop_if(|it| (it.depth, it.level) == (depth, here.level)) else {
            return false;
        };
        self.take_marks(marks);
        if let Some(crossing) = self.hand_back(&frame, is_thunk, false, here.abi) {
            self.thread.note_return(crossing);
        }
        true
    }
}
