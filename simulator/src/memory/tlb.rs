use std::ops::Range;

use sparcwalk_isa::Addr;

use super::{PAGE_SIZE, page_start};

const ENTRIES: usize = 256;

/// A page that allows some access, and the slot that holds it.
#[derive(Clone, Copy)]
pub(super) struct Translation {
    page: u64,
    slot: usize,
}

impl Default for Translation {
    /// Matches no address.
    fn default() -> Translation {
        Translation { page: u64::MAX, slot: 0 }
    }
}

impl Translation {
    pub fn new(address: Addr, slot: usize) -> Translation {
        Translation { page: page_start(address.0), slot }
    }

    /// A misaligned address always misses, which leaves that check to the slow path.
    #[inline(always)]
    pub fn slot(self, address: Addr, alignment: u64) -> Option<usize> {
        (address.0 & (!(PAGE_SIZE - 1) | (alignment - 1)) == self.page).then_some(self.slot)
    }
}

/// The recent translations for one kind of access.
#[derive(Clone)]
pub(super) struct Tlb([Translation; ENTRIES]);

impl Default for Tlb {
    fn default() -> Tlb {
        Tlb([Translation::default(); ENTRIES])
    }
}

impl Tlb {
    #[inline(always)]
    pub fn slot(&self, address: Addr, alignment: u64) -> Option<usize> {
        self.0[index(address)].slot(address, alignment)
    }

    pub fn insert(&mut self, address: Addr, slot: usize) {
        self.0[index(address)] = Translation::new(address, slot);
    }

    /// Drops the pages of a range, and perhaps others.
    pub fn forget(&mut self, range: &Range<u64>) {
        if range.end - range.start > ENTRIES as u64 * PAGE_SIZE {
            return self.0.fill(Translation::default());
        }
        for page in (page_start(range.start)..range.end).step_by(PAGE_SIZE as usize) {
            self.0[index(Addr(page))] = Translation::default();
        }
    }
}

#[inline(always)]
fn index(address: Addr) -> usize {
    // A program, its libraries and its stack differ mostly in their high bits.
    let page = address.0 / PAGE_SIZE;
    (page ^ page >> 11 ^ page >> 21) as usize % ENTRIES
}
