//! The pages that compiled code may touch. It reaches guest memory in no other way.

use sparcwalk_frames::Addr;

use crate::Access;
use crate::memory::{Changes, Memory, PAGE_SIZE, page_start};

pub(super) const ENTRIES: usize = 1 << 16;

/// An entry of zeros matches only the page at address 0, so the first alone needs another tag.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Translation {
    guest: u64,
    host: usize,
}

#[repr(C)]
pub(super) struct Tlb {
    pub loads: [Translation; ENTRIES],
    pub stores: [Translation; ENTRIES],
    /// The indices in use, so that clearing touches no others.
    used_count: usize,
    used: [u16; ENTRIES],
    is_used: [bool; ENTRIES],
}

fn index(address: u64) -> usize {
    (address / PAGE_SIZE) as usize % ENTRIES
}

impl Tlb {
    pub fn clear(&mut self) {
        self.evict(0);
        for place in 0..std::mem::take(&mut self.used_count) {
            let index = usize::from(self.used[place]);
            self.is_used[index] = false;
            self.evict(index);
        }
    }

    fn evict(&mut self, index: usize) {
        let none = Translation { guest: if index == 0 { PAGE_SIZE } else { 0 }, host: 0 };
        (self.loads[index], self.stores[index]) = (none, none);
    }

    /// Drops the pages that have changed.
    #[inline]
    pub fn follow(&mut self, changes: &mut Changes) {
        while let Some(range) = changes.pages.pop() {
            if (range.end - range.start) / PAGE_SIZE > self.used_count as u64 {
                self.clear();
                continue;
            }
            for page in (page_start(range.start)..range.end).step_by(PAGE_SIZE as usize) {
                if self.is_used[index(page)] {
                    self.evict(index(page));
                }
            }
        }
    }

    /// The host's address of a span within one page, unless the access needs the interpreter.
    pub fn refill(
        &mut self,
        memory: &mut Memory,
        access: Access,
        start: Addr,
        length: usize,
    ) -> Option<usize> {
        let exposed = memory.expose(access, start, length)?;
        self.follow(&mut memory.changes);
        if exposed.is_lasting {
            let index = index(start.0);
            let translation = Translation { guest: page_start(start.0), host: exposed.page };
            self.loads[index] = translation;
            if access == Access::Store {
                self.stores[index] = translation;
            }
            if !std::mem::replace(&mut self.is_used[index], true) {
                self.used[self.used_count] = index as u16;
                self.used_count += 1;
            }
        }
        Some(exposed.page + (start.0 % PAGE_SIZE) as usize)
    }
}
