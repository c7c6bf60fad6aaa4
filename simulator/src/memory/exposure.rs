//! Lets the JIT hold pointers into pages and copies of code, and tells it when they go stale.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
};

use sparcwalk_isa::Addr;

use super::{Access, Memory, PAGE_SIZE, page_offset, page_start};

/// With more changes than this unread, the follower must start afresh.
const MOST_CHANGES: usize = 4096;

/// What has happened since the follower last looked. Nothing is noted while there is none.
#[derive(Default)]
pub(crate) struct Changes {
    /// Its stamp, or 0.
    pub follower: u64,
    /// Pages that have moved, changed their permissions or begun to hold code.
    pub pages: Vec<Range<u64>>,
    /// Bytes whose code is no longer what was fetched.
    pub code: Vec<Range<u64>>,
    /// Whether every page has become shared.
    pub was_cloned: AtomicBool,
}

impl Clone for Changes {
    fn clone(&self) -> Changes {
        if self.follower != 0 {
            self.was_cloned.store(true, Ordering::Relaxed);
        }
        Changes::default()
    }
}

impl Changes {
    pub(super) fn note_page(&mut self, address: Addr) {
        let start = page_start(address.0);
        self.note_pages(start..start.saturating_add(PAGE_SIZE));
    }

    pub(super) fn note_pages(&mut self, range: Range<u64>) {
        note(&mut self.follower, &mut self.pages, range);
    }

    pub(super) fn note_code(&mut self, range: Range<u64>) {
        note(&mut self.follower, &mut self.code, range);
    }
}

fn note(follower: &mut u64, list: &mut Vec<Range<u64>>, range: Range<u64>) {
    let is_full = list.len() >= MOST_CHANGES;
    match list.last_mut() {
        _ if *follower == 0 => {}
        Some(last) if last.end == range.start => last.end = range.end,
        _ if is_full => *follower = 0,
        _ => list.push(range),
    }
}

/// Where a guest's page lies in the host.
pub(crate) struct Exposed {
    pub page: usize,
    /// Whether all of it allows the access until [`Changes`] says otherwise. If not, only the
    /// span that was asked for does, and only now.
    pub is_lasting: bool,
}

impl Memory {
    /// The page of a span that lies within one. `None` if the access would fault or change code.
    pub(crate) fn expose(&mut self, access: Access, start: Addr, length: usize) -> Option<Exposed> {
        let known = self.known_slot(access, start, length);
        let slot = match known {
            Some(slot) => slot,
            None => {
                self.check(access, start, length as u64).ok()?;
                self.refill(access, start, 1).ok()?
            }
        };
        let is_whole = known.is_some() || self.is_whole_page(start);
        let page = &mut self.pages[slot];
        if access != Access::Store {
            let page = page.bytes().as_ptr().expose_provenance();
            return Some(Exposed { page, is_lasting: is_whole });
        }
        if page.has_code_at(page_offset(start), length) {
            return None;
        }
        if page.is_shared() {
            self.note_page(slot, start);
        }
        let page = &mut self.pages[slot];
        let is_lasting = is_whole && !page.has_code();
        Some(Exposed { page: page.bytes_mut().as_mut_ptr().expose_provenance(), is_lasting })
    }

    /// Whether any of a span within one page has been fetched since it was last written.
    pub(crate) fn was_fetched(&self, start: Addr, length: usize) -> bool {
        let slot = (self.known_slot(Access::Load, start, length))
            .or_else(|| self.slots.get(&page_start(start.0)).copied());
        slot.is_some_and(|slot| self.pages[slot].has_code_at(page_offset(start), length))
    }
}
