//! The sites at which a frame is plain, kept apart so that the commonest walks find them fast.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;

use super::{Facts, Recipe, Site};

/// What a frame that needs no recipe is like.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PlainFrame {
    /// It has neither window nor stack, and its caller's call is in `%o7`.
    Leaf,
    /// It has one window, and this size if the code fixes it.
    Windowed(Option<NonZeroU32>),
}

impl PlainFrame {
    pub(super) fn of(facts: &Facts) -> Option<PlainFrame> {
        let recipe = facts.native_recipe()?;
        if (Recipe { fixed_size: recipe.fixed_size.filter(|size| *size != 0), ..*recipe })
            == Recipe::LEAF
        {
            return Some(PlainFrame::Leaf);
        }
        let size = match recipe.fixed_size {
            Some(size) => Some(NonZeroU32::new(size.try_into().ok()?)?),
            None => None,
        };
        let is_usual = facts.is_plain && !facts.planted && facts.struct_size.is_none();
        is_usual.then_some(PlainFrame::Windowed(size))
    }
}

const BLOCK: u64 = 16;

#[derive(Default)]
pub(crate) struct PlainSites {
    /// The size of each call's frame, where the code fixes it.
    calls: FxHashMap<Addr, Option<NonZeroU32>>,
    /// By a block of instructions, and by how far the npc lies from the pc.
    instructions: FxHashMap<(u64, i64), [Option<PlainFrame>; BLOCK as usize]>,
}

impl PlainSites {
    /// `Some` if a walk has met this call and found it plain, with its frame's fixed size if any.
    #[inline]
    pub fn call(&self, site: Addr) -> Option<Option<NonZeroU32>> {
        self.calls.get(&site).copied()
    }

    /// The same for a frame that is about to execute `pc`, then `npc`.
    #[inline]
    pub fn instruction(&self, pc: Addr, npc: Addr) -> Option<PlainFrame> {
        let block = self.instructions.get(&(pc.0 / 4 / BLOCK, npc.since(pc)));
        block.filter(|_| pc.is_aligned(4))?[(pc.0 / 4 % BLOCK) as usize]
    }

    pub(super) fn set(&mut self, site: Site, frame: Option<PlainFrame>) {
        match (site, frame) {
            (Site::Call(call), Some(PlainFrame::Windowed(size))) => {
                _ = self.calls.insert(call, size)
            }
            (Site::Call(call), _) => _ = self.calls.remove(&call),
            (Site::Live { pc, .. }, _) if !pc.is_aligned(4) => {}
            (Site::Live { pc, npc }, _) => {
                let block = self.instructions.entry((pc.0 / 4 / BLOCK, npc.since(pc))).or_default();
                block[(pc.0 / 4 % BLOCK) as usize] = frame;
            }
        }
    }
}
