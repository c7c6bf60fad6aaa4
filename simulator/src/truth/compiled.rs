//! What compiled code sees of the true stack, to follow [the plain cases](super::plain) by itself.

use super::{
    TRUE_DEPTH_LIMIT, TrueStack,
    chain::{Chain, Reason},
};

impl TrueStack {
    /// Whether two have the same frames and windows, and are in the middle of the same thing.
    pub(crate) fn agrees_with(&self, other: &TrueStack) -> bool {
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

    /// Whether nothing unusual is under way. If something is, compiled code must leave the true
    /// stack alone. A stack that is deeper than `max_depth` has yet to be counted.
    #[inline]
    pub(crate) fn is_plain(&self, max_depth: u64) -> bool {
        let chain = &self.chain;
        let has_plain_caller = (chain.waiting.last())
            .is_none_or(|frame| frame.reason == Reason::Call && frame.level <= chain.level);
        let is_recorded = usize::try_from(chain.level)
            .is_ok_and(|level| level <= chain.windows.len() && level < TRUE_DEPTH_LIMIT / 2);
        let has_plain_pop = self.popped_to.is_none_or(|lowest| {
            chain.waiting.last().is_some_and(|frame| frame.level == lowest) && !self.is_rebuilding()
        });
        has_plain_caller
            && is_recorded
            && self.depth() as u64 <= max_depth
            && !self.has_changed_stack
            && has_plain_pop
    }

    /// How many waiting frames compiled code may not end.
    #[inline]
    pub(crate) fn kept_frames(&self) -> usize {
        let interrupted = self.chain.interruptions.last().map_or(0, |it| it.index + 2);
        self.chain.broken.map_or(interrupted, |_| self.chain.waiting.len())
    }

    /// Whether a jump by the oldest frame may land on another stack.
    #[inline]
    pub(crate) fn has_other_stacks(&self) -> bool {
        !self.shared.suspended.is_empty()
    }
}
