//! What compiled code sees of the true stack, to follow [the plain cases](super::plain) by itself.

use sparcwalk_isa::Addr;

use super::{
    TRUE_DEPTH_LIMIT, Transfer, TrueStack,
    chain::{Chain, LeftWindow, Reason, Waiting},
};

/// The parts that plain calls, returns and window changes touch. Each vector begins with an item
/// that is only padding.
pub(crate) struct Records<'a> {
    pub waiting: &'a mut Vec<Waiting>,
    pub windows: &'a mut Vec<LeftWindow>,
    pub level: &'a mut isize,
    pub last_return: &'a mut Addr,
    pub popped_to: &'a mut Option<isize>,
}

/// What compiled code may do with a [`Records`].
pub(crate) struct Limits {
    /// Whether nothing unusual is under way. If not, it must leave the true stack alone.
    pub is_plain: bool,
    /// How many waiting frames it may not end.
    pub kept_frames: usize,
    /// A store below the save area of this level's window may change a spilled frame.
    pub first_level: usize,
    /// Whether a jump by the oldest frame may land on another stack.
    pub has_other_stacks: bool,
}

impl TrueStack {
    /// Whether the next instruction is the delay slot of a call or jump.
    pub fn has_pending_transfer(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether two have the same frames and windows, and are in the middle of the same thing.
    pub fn agrees_with(&self, other: &TrueStack) -> bool {
        let summary = |truth: &TrueStack| {
            let Chain { level, broken, last_return, .. } = truth.chain;
            (level, broken, last_return, truth.pending, truth.has_changed_stack, truth.popped_to)
        };
        let window = |chain: &Chain, level| {
            chain.window(level).map(|window| (window.registers, window.link, window.is_lost))
        };
        summary(self) == summary(other)
            && *self.chain.waiting == *other.chain.waiting
            && (0..self.chain.level).all(|at| window(&self.chain, at) == window(&other.chain, at))
    }

    /// Whether a symbol names this place in code.
    pub fn is_labelled(&self, address: Addr) -> bool {
        self.common.labels.contains_key(&address)
    }

    /// Whether one declares a function there.
    #[inline]
    pub(crate) fn is_function(&self, address: Addr) -> bool {
        self.common.labels.get(&address) == Some(&true)
    }

    /// A stack that is deeper than `max_depth` has yet to be counted, so it is not plain.
    #[inline]
    pub(crate) fn limits(&self, max_depth: u64) -> Limits {
        let chain = &self.chain;
        let has_plain_caller = (chain.waiting.last())
            .is_none_or(|frame| frame.reason == Reason::Call && frame.level <= chain.level);
        let is_recorded = usize::try_from(chain.level)
            .is_ok_and(|level| level <= chain.windows.len() && level < TRUE_DEPTH_LIMIT / 2);
        let has_plain_pop = self.popped_to.is_none_or(|lowest| {
            chain.waiting.last().is_some_and(|frame| frame.level == lowest) && !self.is_rebuilding()
        });
        let interrupted = chain.interruptions.last().map_or(0, |it| it.index + 2);
        Limits {
            is_plain: has_plain_caller
                && is_recorded
                && self.depth() as u64 <= max_depth
                && !self.has_changed_stack
                && has_plain_pop,
            kept_frames: chain.broken.map_or(interrupted, |_| chain.waiting.len()),
            first_level: chain.first_level() as usize,
            has_other_stacks: !self.common.suspended.is_empty(),
        }
    }

    #[inline]
    pub(crate) fn records(&mut self) -> Records<'_> {
        let chain = &mut self.chain;
        Records {
            waiting: &mut chain.waiting.0,
            windows: &mut chain.windows.0,
            level: &mut chain.level,
            last_return: &mut chain.last_return,
            popped_to: &mut self.popped_to,
        }
    }

    /// Goes on from where compiled code stopped, which may be within a transfer or just after the
    /// youngest frame gave up its window.
    pub(crate) fn take_over(&mut self, pending: Option<Transfer>, has_popped: bool) {
        self.pending = pending;
        if has_popped {
            self.popped_to = Some(self.chain.level);
        }
    }
}
