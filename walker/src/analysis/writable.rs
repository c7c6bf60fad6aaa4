//! The code that an analysis has read, and that a store may change.

use std::{collections::BTreeMap, ops::Range};

use sparcwalk_isa::Addr;

use crate::Target;

/// Runs of bytes by their first address. A kernel's code is all writable, and to compare it word by
/// word before each walk would take most of a sweep's time.
#[derive(Default)]
pub(super) struct WritableCode(BTreeMap<Addr, Vec<u8>>);

impl WritableCode {
    pub fn extend(&mut self, words: impl IntoIterator<Item = (Addr, u32)>) {
        for (address, word) in words {
            let before = self.0.range(..=address).next_back();
            let reach = before.map(|(start, bytes)| (*start, start.plus(bytes.len() as u64)));
            if reach.is_some_and(|(_, end)| address < end) {
                continue;
            }
            let start = reach.filter(|(_, end)| address == *end).map_or(address, |it| it.0);
            let after = self.0.remove(&address.plus(4)).unwrap_or_default();
            self.0.entry(start).or_default().extend(word.to_be_bytes().into_iter().chain(after));
        }
    }

    #[inline]
    pub fn overlaps(&self, range: &Range<Addr>) -> bool {
        let before = self.0.range(..range.end).next_back();
        before.is_some_and(|(start, bytes)| start.plus(bytes.len() as u64) > range.start)
    }

    #[inline]
    pub fn is_unchanged(&self, target: &impl Target) -> bool {
        self.0.is_empty() || self.compare(target)
    }

    fn compare(&self, target: &impl Target) -> bool {
        const CHUNK: usize = 1024;
        let mut buffer = [0; CHUNK];
        self.0.iter().all(|(start, bytes)| {
            bytes.chunks(CHUNK).zip((start.0..).step_by(CHUNK)).all(|(chunk, at)| {
                let now = &mut buffer[..chunk.len()];
                target.read(Addr(at), now) && now == chunk
            })
        })
    }
}
