//! Changes to what is mapped. Every range is in whole pages.

use std::ops::Range;

use sparcwalk_executable::Permissions;
use sparcwalk_isa::Addr;

use super::{Memory, PAGE_SIZE, Page};

/// The most bytes that a guest may have mapped at once. Only the pages it writes cost the host.
pub const MEMORY_LIMIT: u64 = 2 << 30;

/// A mapping would pass [`MEMORY_LIMIT`].
#[derive(Debug)]
pub struct OverLimit;

impl Memory {
    /// What the guest may do at an address; `None` if nothing is mapped there.
    pub fn permissions(&self, address: Addr) -> Option<Permissions> {
        self.regions.get(&address.0).copied()
    }

    /// The stretch around an address that has its permissions.
    pub fn region(&self, address: Addr) -> Option<Range<u64>> {
        self.regions.get_key_value(&address.0).map(|(region, _)| region.clone())
    }

    /// How many separate mappings there are.
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// Whether all of a range is mapped.
    pub fn is_mapped(&self, range: Range<u64>) -> bool {
        self.unmapped_bytes(&range) == 0
    }

    /// Whether none of it is.
    pub fn is_free(&self, range: Range<u64>) -> bool {
        !self.regions.overlaps(&range)
    }

    /// The lowest unmapped stretch of `length` bytes.
    pub fn find_free(&self, within: Range<u64>, length: u64) -> Option<Range<u64>> {
        let gap = self.regions.gaps(&within).find(|gap| gap.end - gap.start >= length)?;
        Some(gap.start..gap.start + length)
    }

    fn unmapped_bytes(&self, range: &Range<u64>) -> u64 {
        self.regions.gaps(range).map(|gap| gap.end - gap.start).sum()
    }

    /// Maps a range or changes its permissions. Pages that were mapped keep their contents.
    pub fn map(&mut self, range: Range<u64>, permissions: Permissions) -> Result<(), OverLimit> {
        if range.is_empty() {
            return Ok(());
        }
        let added = self.unmapped_bytes(&range);
        if added > MEMORY_LIMIT - self.mapped_bytes {
            return Err(OverLimit);
        }
        self.mapped_bytes += added;
        self.code_version += u64::from(permissions.execute);
        self.forget_translations(&range);
        self.regions.insert(range, permissions);
        Ok(())
    }

    /// Unmaps whole pages.
    pub fn unmap(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.zero(range.clone());
            self.mapped_bytes -= range.end - range.start - self.unmapped_bytes(&range);
            self.regions.remove(range);
        }
    }

    /// Gives the pages of a range back to the host, so that they read as zero.
    pub fn zero(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        self.withheld.remove(range.clone());
        self.discard(range.clone());
        self.forget_translations(&range);
        while let Some((&page, &slot)) = self.slots.range(range.clone()).next() {
            self.slots.remove(&page);
            if !self.unalias(slot, page) {
                self.code_pages -= u64::from(self.pages[slot].has_code());
                self.free_slot(slot);
            }
        }
    }

    pub(super) fn free_slot(&mut self, slot: usize) {
        self.pages[slot] = Page::zeroed();
        self.free_slots.push(slot);
    }

    /// Unmaps `from`, and maps the free range `to`, no shorter, with those contents. None of its
    /// pages may have an alias.
    pub fn relocate(
        &mut self,
        from: Range<u64>,
        to: Range<u64>,
        permissions: Permissions,
    ) -> Result<(), OverLimit> {
        if (to.end - to.start) - (from.end - from.start) > MEMORY_LIMIT - self.mapped_bytes {
            return Err(OverLimit);
        }
        let freed = from.end - from.start - self.unmapped_bytes(&from);
        self.mapped_bytes -= freed;
        let mapped = self.map(to.clone(), permissions);
        self.mapped_bytes += freed;
        mapped?;
        // One page at a time, so that no more than one is held twice.
        while let Some((&page, &slot)) = self.slots.range(from.clone()).next() {
            let (was_direct, new) = (self.direct.holds(page), page - from.start + to.start);
            self.withdraw(page..page + PAGE_SIZE);
            self.slots.remove(&page);
            self.slots.insert(new, slot);
            if was_direct {
                self.readmit(new);
            }
        }
        self.unmap(from);
        Ok(())
    }

    fn forget_translations(&mut self, range: &Range<u64>) {
        if self.regions.overlaps(range) {
            self.withdraw(range.clone());
            self.tlbs.iter_mut().for_each(|tlb| tlb.forget(range));
            self.executing = Default::default();
            self.changes.note_pages(range.clone());
        }
        let had_code = self.regions.overlapping(range).any(|(_, allowed)| allowed.execute);
        if had_code {
            self.code_version += 1;
            self.changes.note_code(range.clone());
        }
    }
}
