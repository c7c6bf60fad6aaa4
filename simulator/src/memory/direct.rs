//! Puts pages where compiled code reaches them with no lookup: in a [`Space`].
//!
//! A page of plain data moves there. Any other may have a copy there, for loads. Either is
//! withdrawn before anything about it changes. A clone shares the pages where they lie, and so
//! retires the space.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use rangemap::RangeMap;
use sparcwalk_isa::Addr;

use super::{Access, Memory, PAGE_SIZE, page::Storage, page_start};
use crate::jit::Space;

/// The untouched pages of an aligned stretch this long are opened together.
const STRETCH: u64 = 256 << 10;
/// The most pages that are held twice.
const MOST_COPIES: usize = 512;
/// The host limits a process's mappings.
const MOST_RANGES: usize = 2048;
/// To open a range again takes a fault and an exit, which last about as long as this many calls.
const EFFORT_OF_REOPENING: u64 = 8;

#[derive(Default)]
pub(crate) struct Direct {
    space: Option<Arc<Space>>,
    /// What is open, and for which kind of access.
    open: RangeMap<u64, Access>,
    /// The original of each copy, held so that a store finds it shared; `None` once one has come.
    originals: BTreeMap<u64, Option<Storage>>,
    /// What the space has cost, in calls of the host's kernel.
    pub effort: u64,
}

impl Clone for Direct {
    fn clone(&self) -> Direct {
        self.space.iter().for_each(|space| space.retire());
        Direct::default()
    }
}

impl Direct {
    /// Begins to use a space that is all closed, or none.
    pub fn replace(&mut self, space: Option<Arc<Space>>) {
        self.space.iter().for_each(|old| old.retire());
        *self = Direct { space, ..Direct::default() };
    }

    #[inline]
    pub fn uses(&self, space: &Arc<Space>) -> bool {
        self.space().is_some_and(|own| Arc::ptr_eq(own, space)) && self.open.len() < MOST_RANGES
    }

    #[inline]
    fn space(&self) -> Option<&Arc<Space>> {
        self.space.as_ref().filter(|space| !space.is_retired())
    }

    /// Whether the page itself is there.
    pub(super) fn holds(&self, page: u64) -> bool {
        self.space().is_some() && self.open.get(&page) == Some(&Access::Store)
    }
}

impl Memory {
    /// Opens the page of an address for an access; `None` if it cannot be.
    pub(crate) fn admit(&mut self, access: Access, address: Addr) -> Option<()> {
        let page = page_start(address.0);
        if !self.may_open(access, page) {
            return None;
        } else if self.direct.holds(page) {
            return Some(());
        }
        // A load must leave a page shared, which is how a file's mapping knows that it is clean.
        let may_move = (self.touched_page(page))
            .is_none_or(|it| !it.has_code() && (access == Access::Store || !it.is_shared()));
        if !may_move || !self.may_open(Access::Store, page) {
            return (access == Access::Load).then(|| self.copy_in(page))?;
        }
        let is_fresh = |at: &u64| !self.slots.contains_key(at) && self.may_open(Access::Store, *at);
        let (first, step) = (page - page % STRETCH, PAGE_SIZE as usize);
        let below = (first / PAGE_SIZE..page / PAGE_SIZE).rev().map(|number| number * PAGE_SIZE);
        let above = (page + PAGE_SIZE..first + STRETCH).step_by(step);
        let start = below.take_while(is_fresh).last().unwrap_or(page);
        let last = above.take_while(is_fresh).last().unwrap_or(page);
        self.move_in(start..last + PAGE_SIZE)
    }

    fn may_open(&self, access: Access, page: u64) -> bool {
        self.direct.space().is_some_and(|space| page < space.extent)
            && self.direct.open.len() < MOST_RANGES
            && self.check(access, Addr(page), PAGE_SIZE).is_ok()
            && self.check(Access::Load, Addr(page), PAGE_SIZE).is_ok()
            && !self.is_aliased(Addr(page))
    }

    /// Opens a page that had been open at another address.
    pub(super) fn readmit(&mut self, page: u64) {
        if self.may_open(Access::Store, page) {
            self.move_in(page..page + PAGE_SIZE);
        }
    }

    fn move_in(&mut self, range: Range<u64>) -> Option<()> {
        self.withdraw(range.clone());
        let places = self.direct.space()?.open(range.clone())?;
        for (page, place) in range.clone().step_by(PAGE_SIZE as usize).zip(places) {
            let slot = self.touch(Addr(page));
            self.pages[slot].move_to(place);
        }
        self.note_open(range, Access::Store);
        Some(())
    }

    fn copy_in(&mut self, page: u64) -> Option<()> {
        let (originals, range) = (&self.direct.originals, page..page + PAGE_SIZE);
        if originals.len() >= MOST_COPIES || originals.contains_key(&page) {
            return None;
        }
        let mut place = self.direct.space()?.open(range.clone())?.pop()?;
        let slot = self.touch(Addr(page));
        *place.bytes_mut() = *self.pages[slot].bytes();
        self.direct.originals.insert(page, Some(self.pages[slot].storage.clone()));
        self.note_open(range.clone(), Access::Load);
        place.seal().or_else(|| {
            self.close(range);
            None
        })
    }

    fn note_open(&mut self, range: Range<u64>, access: Access) {
        self.changes.note_pages(range.clone());
        self.direct.open.insert(range, access);
        self.direct.effort += 1;
    }

    /// Takes whole pages out of the space, with their contents.
    pub(super) fn withdraw(&mut self, range: Range<u64>) {
        let Some(space) = self.direct.space().filter(|_| self.direct.open.overlaps(&range)) else {
            return;
        };
        let held = self.slots.range(range.clone()).filter(|(page, _)| self.direct.holds(**page));
        let slots: Vec<usize> = held.map(|(_, slot)| *slot).collect();
        if slots.len() > MOST_COPIES {
            return space.retire();
        }
        slots.into_iter().for_each(|slot| self.pages[slot].move_to_heap());
        self.close(range);
    }

    /// The same for pages that the guest gives back. The heap would use each again, where the host
    /// must fault a fresh one in, so a guest that does this often loses its space.
    pub(super) fn discard(&mut self, range: Range<u64>) {
        for (open, _) in self.direct.open.overlapping(&range) {
            let bytes = open.end.min(range.end) - open.start.max(range.start);
            self.direct.effort += EFFORT_OF_REOPENING + bytes / PAGE_SIZE;
        }
        self.close(range);
    }

    fn close(&mut self, range: Range<u64>) {
        let direct = &mut self.direct;
        if let Some(space) = direct.space().filter(|_| direct.open.overlaps(&range)) {
            space.close(range.start..range.end.min(space.extent));
            direct.originals.range_mut(range.clone()).for_each(|(_, original)| *original = None);
            direct.open.remove(range);
            direct.effort += 1;
        }
    }
}
