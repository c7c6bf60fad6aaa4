//! The stacks that control has left, and may come back to.

use std::collections::BTreeMap;

use sparcwalk_isa::Addr;

use super::{
    SPARE_FRAMES,
    chain::{Chain, TRUE_DEPTH_LIMIT},
};
use crate::cpu::Cpu;

/// Nothing tells a finished context from one that waits, so past this many the lowest is forgotten.
const STACK_LIMIT: usize = 1 << 17;
/// Only this many keep room to spare.
const ROOMY_STACKS: usize = 1024;
/// A stack may hold others in its frames, so the one that a landing is in need not be the nearest.
// Needed for a `longjmp` past a fiber whose stack is a local array. Test: `stack-in-a-frame.s`.
const STACKS_SEARCHED: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Suspended {
    /// By the sp of the youngest waiting frame.
    chains: BTreeMap<Addr, Chain>,
    /// The sum of their sizes.
    size: usize,
}

impl Chain {
    /// Whether control comes to the planted frame of a context to begin again, not to return.
    // Needed for a `makecontext` on a stack that is used again. Test:
    // `each_kind_of_jump_lands_in_the_frame_that_the_source_says`.
    pub fn is_restarted_by(&self, index: usize, target: Addr) -> bool {
        self.is_context && index == 0 && !self.waiting[0].returns_to(target)
    }
}

impl Suspended {
    pub fn is_empty(&self) -> bool {
        self.chains.is_empty()
    }

    pub fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.chains.values()
    }

    pub fn insert(&mut self, mut chain: Chain) {
        // Another stack has been copied over it.
        // Needed for greenlet. Test: `copied-over.s`.
        let is_overwritten = chain.windows.iter().take(chain.size()).any(|it| it.is_lost[1])
            && chain.broken.is_some();
        // A trap handler may have moved to a stack of its own.
        // Needed for a kernel that switches from its interrupt stack. Test: `switch-by-trap.s`.
        let own = chain.interruptions.last().map(|interruption| &chain.waiting[interruption.index]);
        let lowest = chain.waiting.last().into_iter().chain(own).map(|frame| frame.sp).min();
        if let Some(sp) = lowest.filter(|_| !is_overwritten) {
            chain.trim(if self.chains.len() < ROOMY_STACKS { SPARE_FRAMES } else { 2 });
            self.size += chain.size();
            self.size -= self.chains.insert(sp, chain).map_or(0, |replaced| replaced.size());
        }
        while (self.chains.len() > STACK_LIMIT || self.size > TRUE_DEPTH_LIMIT)
            && let Some((_, forgotten)) = self.chains.pop_first()
        {
            self.size -= forgotten.size();
        }
    }

    /// The stack in which control lands, and the frame.
    pub fn take(&mut self, cpu: &Cpu) -> Option<(Chain, usize)> {
        let (chain, index) = self.take_first(cpu.sp(), |chain| chain.landing_frame(cpu))?;
        (!chain.is_restarted_by(index, cpu.pc)).then_some((chain, index))
    }

    /// Whether control, where it is, would land in one of them that `accepts` the frame.
    pub fn holds(&self, cpu: &Cpu, accepts: impl Fn(&Chain, usize) -> bool) -> bool {
        let mut nearest = self.chains.range(..=cpu.sp()).rev().take(STACKS_SEARCHED);
        nearest
            .any(|(_, chain)| chain.landing_frame(cpu).is_some_and(|index| accepts(chain, index)))
    }

    /// Forgets the stack that began at `base`, as another begins there now.
    pub fn forget_based_at(&mut self, base: Addr) {
        self.take_first(base, |chain| (chain.base == Some(base)).then_some(0));
    }

    /// The stack with a frame that was interrupted at this sp.
    pub fn take_interrupted(&mut self, sp: Addr) -> Option<Chain> {
        self.take_first(sp, |chain| Some(chain.interruption_at(sp)?.index)).map(|(chain, _)| chain)
    }

    fn take_first(
        &mut self,
        sp: Addr,
        find: impl Fn(&Chain) -> Option<usize>,
    ) -> Option<(Chain, usize)> {
        let mut nearest = self.chains.range(..=sp).rev().take(STACKS_SEARCHED);
        let (key, index) = nearest.find_map(|(key, chain)| Some((*key, find(chain)?)))?;
        let chain = self.chains.remove(&key)?;
        self.size -= chain.size();
        Some((chain, index))
    }
}
