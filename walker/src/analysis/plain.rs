//! The instructions at which a frame is plain, laid out so that neighbours are found together.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;

/// What a frame that needs no recipe is like.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PlainFrame {
    /// It has neither window nor stack, and its caller's call is in `%o7`.
    Leaf,
    /// It has one window, and this size if the code fixes it.
    Windowed(Option<NonZeroU32>),
}

const BLOCK: u64 = 16;

/// By a block of instructions, and by how far the npc lies from the pc.
#[derive(Default)]
pub(super) struct PlainInstructions(FxHashMap<(u64, i64), [Option<PlainFrame>; BLOCK as usize]>);

impl PlainInstructions {
    #[inline]
    pub fn get(&self, pc: Addr, npc: Addr) -> Option<PlainFrame> {
        let block = self.0.get(&(pc.0 / 4 / BLOCK, npc.since(pc))).filter(|_| pc.is_aligned(4))?;
        block[(pc.0 / 4 % BLOCK) as usize]
    }

    pub fn set(&mut self, pc: Addr, npc: Addr, frame: Option<PlainFrame>) {
        if pc.is_aligned(4) {
            let block = self.0.entry((pc.0 / 4 / BLOCK, npc.since(pc))).or_default();
            block[(pc.0 / 4 % BLOCK) as usize] = frame;
        }
    }
}
