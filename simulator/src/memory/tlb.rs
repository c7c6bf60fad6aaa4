use sparcwalk_frames::Addr;

use super::{PAGE_SIZE, page_start};

const ENTRIES: usize = 256;

/// Remembers, for one kind of access, pages that allow it and the slots that hold them.
#[derive(Clone)]
pub(super) struct Tlb([Entry; ENTRIES]);

#[derive(Clone, Copy)]
struct Entry {
    page: u64,
    slot: usize,
}

impl Tlb {
    /// No aligned address matches its entries.
    pub const EMPTY: Tlb = Tlb([Entry { page: u64::MAX, slot: 0 }; ENTRIES]);

    /// A misaligned address always misses, which leaves that check to the slow path.
    #[inline(always)]
    pub fn slot(&self, address: Addr, alignment: u64) -> Option<usize> {
        let entry = self.0[index(address)];
        (address.0 & (!(PAGE_SIZE - 1) | (alignment - 1)) == entry.page).then_some(entry.slot)
    }

    pub fn insert(&mut self, address: Addr, slot: usize) {
        self.0[index(address)] = Entry { page: page_start(address.0), slot };
    }
}

#[inline(always)]
fn index(address: Addr) -> usize {
    (address.0 / PAGE_SIZE) as usize % ENTRIES
}
