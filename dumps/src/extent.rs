use crate::{DUMP_WEIGHT_LIMIT, StackDump};

/// How much of a large stack a dump holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The most frames. If there are more, the walk's end is `cut`.
    pub frames: usize,
    /// The frames end as `cut` once they [weigh](DUMP_WEIGHT_LIMIT) this much.
    pub weight: u64,
    /// Of a larger part of a frame, only the slots at its two ends are listed.
    pub region_bytes: u64,
    /// Whether it has a software stack that is not settled.
    pub unsettled: bool,
}

impl Extent {
    /// As much as a dump can hold.
    pub const WHOLE: Extent = Extent {
        frames: usize::MAX,
        weight: DUMP_WEIGHT_LIMIT + 1,
        region_bytes: 16 << 20,
        unsettled: true,
    };

    /// What is left for other stacks of the same dump.
    pub fn after(self, stack: &StackDump) -> Extent {
        Extent { weight: self.weight.saturating_sub(stack.weight()), ..self }
    }

    /// Whether a stack that has this many frames must end there.
    pub(crate) fn is_full(&self, frames: usize) -> bool {
        frames == self.frames || self.weight == 0
    }

    pub(crate) fn spend(&mut self, weight: u64) {
        self.weight = self.weight.saturating_sub(weight);
    }
}
