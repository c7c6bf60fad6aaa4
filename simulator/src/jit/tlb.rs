//! The pages that compiled code may touch. It reaches guest memory in no other way.

use sparcwalk_isa::Addr;

use crate::Access;
use crate::memory::{Changes, Memory, PAGE_SIZE, page_start};

/// One for each page of a 32-bit address space.
const ENTRIES: usize = (1 << 32) / PAGE_SIZE as usize;

/// A tag is the address of the guest's page. Zero matches only the page at address 0, so the
/// first entry alone needs another tag while it is empty.
#[repr(C)]
pub(super) struct Tlb {
    pub load_tags: [u64; ENTRIES],
    pub store_tags: [u64; ENTRIES],
    pub host_pages: [usize; ENTRIES],
    /// The indices in use, so that clearing touches no others.
    used_count: usize,
    used: [u32; ENTRIES],
    is_used: [bool; ENTRIES],
}

fn index(address: u64) -> usize {
    (address / PAGE_SIZE) as usize % ENTRIES
}

impl Tlb {
    pub fn clear(&mut self) {
        self.evict(0);
        for place in 0..std::mem::take(&mut self.used_count) {
            let index = self.used[place] as usize;
            self.is_used[index] = false;
            self.evict(index);
        }
    }

    fn evict(&mut self, index: usize) {
        let none = if index == 0 { PAGE_SIZE } else { 0 };
        (self.load_tags[index], self.store_tags[index]) = (none, none);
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
            let (index, tag) = (index(start.0), page_start(start.0));
            if self.load_tags[index] != tag {
                self.evict(index);
            }
            (self.load_tags[index], self.host_pages[index]) = (tag, exposed.page);
            if access == Access::Store {
                self.store_tags[index] = tag;
            }
            if !std::mem::replace(&mut self.is_used[index], true) {
                self.used[self.used_count] = index as u32;
                self.used_count += 1;
            }
        }
        Some(exposed.page + (start.0 % PAGE_SIZE) as usize)
    }
}
