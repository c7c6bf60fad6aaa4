//! What the checker asks of the true stack.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};

use super::{TransferKind, TrueStack, chain::Caller, window::WindowRecord};

impl TrueStack {
    /// The frame that waits for the youngest.
    #[inline(always)]
    pub fn caller(&self) -> Option<Caller> {
        self.chain.waiting.last()?.as_caller()
    }

    /// The current window: saves less restores since the stack began.
    #[inline]
    pub fn level(&self) -> isize {
        self.chain.level
    }

    /// The sp with which the stack in use began, if that was as a fresh context.
    #[inline]
    pub fn base(&self) -> Option<Addr> {
        self.chain.base
    }

    /// The window of the youngest trap or signal that has yet to return.
    pub fn handler_level(&self) -> Option<isize> {
        (!self.chain.interruptions.is_empty()).then(|| self.chain.first_level())
    }

    /// How many signals and traps on this stack have yet to return.
    #[inline]
    pub fn interruptions(&self) -> usize {
        self.chain.interruptions.len()
    }

    /// How many of the oldest frames a trap handler has abandoned.
    pub(crate) fn abandoned(&self) -> usize {
        self.chain.abandoned()
    }

    /// The jump or return whose delay slot is about to execute.
    #[inline]
    pub fn jump_under_way(&self) -> Option<Addr> {
        let is_jump = |kind| matches!(kind, TransferKind::Jump | TransferKind::Return);
        self.pending.filter(|transfer| is_jump(transfer.kind)).map(|transfer| transfer.site)
    }

    /// Where the frame that control last came back to had been waiting.
    pub fn last_return(&self) -> Addr {
        self.chain.last_return
    }

    /// The level and sp of the older window whose save area holds `address`.
    #[inline]
    pub fn window_saved_at(&self, address: Addr, abi: Abi) -> Option<(isize, Addr)> {
        let windows = self.chain.older_windows()?;
        let (index, holds) = WindowRecord::search(windows, address, abi);
        holds.then(|| (self.chain.first_level() + index as isize, windows[index].sp(abi)))
    }

    /// The level and sp of the youngest older window whose save area overlaps `bytes`.
    pub fn window_saved_in(&self, bytes: Range<Addr>, abi: Abi) -> Option<(isize, Addr)> {
        let windows = self.chain.older_windows()?;
        let ends_above = |it: &WindowRecord| it.sp(abi).plus(abi.save_area_size()) > bytes.start;
        let index = windows.partition_point(ends_above).checked_sub(1)?;
        let (window, level) = (&windows[index], self.chain.first_level() + index as isize);
        (ends_above(window) && window.sp(abi) < bytes.end).then_some((level, window.sp(abi)))
    }

    /// The pc of the oldest waiting frame in the window at `level`.
    pub fn owner_of_window(&self, level: isize) -> Option<Addr> {
        let waiting = &self.chain.waiting;
        let first = waiting.get(waiting.partition_point(|frame| frame.level < level));
        first.filter(|frame| frame.level == level).map(|frame| frame.pc)
    }
}
