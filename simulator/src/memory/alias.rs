//! Pages that stand for part of a file: they may lie at several addresses, or be withheld.

use std::ops::Range;

use sparcwalk_isa::Addr;

use super::{Memory, PAGE_SIZE, PageBytes, page_offset, page_start};

impl Memory {
    /// Makes a mapped page that has not been touched the very page that lies at `other`.
    pub fn alias(&mut self, page: Addr, other: Addr) {
        let slot = self.touch(other);
        self.note_page(slot, other);
        // It may have been opened along with a neighbour.
        self.withdraw(page.0..page.0 + PAGE_SIZE);
        if let Some(unused) = self.slots.insert(page.0, slot) {
            self.free_slot(unused);
        }
        self.aliases.entry(slot).or_insert_with(|| vec![other.0]).push(page.0);
    }

    /// Whether a store to another address can change this one.
    pub fn is_aliased(&self, address: Addr) -> bool {
        let slot = || self.slots.get(&page_start(address.0));
        !self.aliases.is_empty() && slot().is_some_and(|slot| self.aliases.contains_key(slot))
    }

    /// Takes one address from a slot. Gives whether it still has another.
    pub(super) fn unalias(&mut self, slot: usize, page: u64) -> bool {
        let Some(pages) = self.aliases.get_mut(&slot) else { return false };
        pages.retain(|other| *other != page);
        if pages.len() == 1 {
            self.aliases.remove(&slot);
        }
        true
    }

    /// Makes any access to pages that have just been zeroed fail, until they are zeroed again.
    pub fn withhold(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.withdraw(range.clone());
            self.withheld.insert(range);
        }
    }

    /// A page as it is now. The next store to it makes a copy.
    pub fn page_bytes(&mut self, page: Addr) -> PageBytes {
        let slot = self.touch(page);
        self.note_page(slot, page);
        self.pages[slot].share()
    }

    /// Whether nothing has been stored to a page since it gave these bytes.
    pub fn page_is(&self, page: Addr, bytes: &PageBytes) -> bool {
        self.touched_page(page.0).is_some_and(|it| std::ptr::eq(it.bytes(), &**bytes))
    }

    /// Tells the follower of a change to the page in `slot`, at every address that it has.
    pub(super) fn note_page(&mut self, slot: usize, address: Addr) {
        self.withdraw(page_start(address.0)..page_start(address.0).saturating_add(PAGE_SIZE));
        match self.aliases.get(&slot) {
            Some(pages) => pages.iter().for_each(|page| self.changes.note_page(Addr(*page))),
            None => self.changes.note_page(address),
        }
    }

    /// The same, for code that has been overwritten.
    pub(super) fn note_code(&mut self, slot: usize, start: Addr, length: u64) {
        let own = [page_start(start.0)];
        for page in self.aliases.get(&slot).map_or(&own[..], Vec::as_slice) {
            let start = page + page_offset(start) as u64;
            self.changes.note_code(start..start + length);
        }
    }
}
