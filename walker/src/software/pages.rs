//! Stack pages.

use std::ops::Range;

use sparcwalk_isa::Addr;

use super::{SoftwareVm, Stuck};

const MOST_PAGES: u64 = 1 << 16;
/// The most words that are read of all pages together.
pub(super) const MOST_WORDS: u64 = 1 << 24;

/// One stack page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// Its place in the table, from 0.
    pub(crate) number: usize,
    /// Its memory.
    pub(crate) range: Range<Addr>,
    /// Whether the VM's registers point into it.
    pub(crate) is_active: bool,
    /// The last word pushed.
    pub(crate) sp: Addr,
    /// Its top frame; 0 if it is free.
    pub(crate) fp: Addr,
}

impl Page {
    /// Whether it holds frames.
    pub(crate) fn is_used(&self) -> bool {
        self.fp != Addr(0)
    }
}

impl SoftwareVm<'_> {
    /// Every page, free ones included.
    pub fn pages(&self) -> Result<Vec<Page>, Stuck> {
        let (words, format) = (self.words, &self.stack.pages);
        let (table, count) = (words.operand(&format.table)?, words.operand(&format.count)?.0);
        let active = words.operand(&format.active)?;
        if count > MOST_PAGES {
            return Err(Stuck::TooMany("pages"));
        }
        let mut total = 0u64;
        let page = |number: u64| {
            let entry = words.at(table, number as i64 * i64::from(format.stride));
            let range = words.get(entry, format.low)?..words.get(entry, format.high)?;
            total = total.saturating_add(range.end.0.saturating_sub(range.start.0) / words.size());
            if total > MOST_WORDS {
                return Err(Stuck::TooMany("words in the pages"));
            }
            let (sp, fp) = match entry == active {
                true => (words.operand(&self.stack.sp)?, words.operand(&self.stack.fp)?),
                false => (words.get(entry, format.sp)?, words.get(entry, format.fp)?),
            };
            Ok(Page { number: number as usize, range, is_active: entry == active, sp, fp })
        };
        (0..count).map(page).collect()
    }

    /// The fewest bytes that any page has never used. Pages start zeroed, so that is the run of
    /// zero words at its low end.
    pub fn minimum_unused_headroom(&self) -> Result<Option<u64>, Stuck> {
        let mut least = None;
        for Page { range, .. } in self.pages()?.into_iter().filter(|page| !page.range.is_empty()) {
            let most = range.end.0.saturating_sub(range.start.0).min(least.unwrap_or(u64::MAX));
            let mut unused = 0;
            while unused < most && self.words.get(range.start.plus(unused), 0)? == Addr(0) {
                unused += self.words.size();
            }
            least = Some(unused.min(most));
        }
        Ok(least)
    }
}
