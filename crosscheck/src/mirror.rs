//! Unicorn's copy of guest memory.

use std::{collections::BTreeSet, ops::Range};

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Memory, PAGE_SIZE};
use unicorn_engine::Prot;

use super::{CrosscheckError, Failure, Mismatch, halt::Stores, registers::Engine};

/// Unicorn is slow with many regions, so it gets few large ones. They allow every access: it never
/// executes an instruction that memory has refused us.
const CHUNK: u64 = 16 << 20;
const MOST_CHUNKS: usize = 500;

pub(super) struct Mirror {
    chunks: BTreeSet<u64>,
    /// Two pages that the guest does not use: one for stubs and one for their data.
    pub private: Range<u64>,
}

impl Mirror {
    pub fn new(engine: &mut Engine, memory: &Memory) -> Result<Mirror, Failure> {
        let private = memory.find_free(0xfe00_0000..0xff00_0000, 2 * PAGE_SIZE);
        let private = private.ok_or(CrosscheckError::Crowded)?;
        let mut mirror = Mirror { chunks: BTreeSet::new(), private };
        mirror.update(engine, &Memory::new(), memory)?;
        Ok(mirror)
    }

    /// Makes the changes that turned `old` into `new`, first comparing what they overwrite.
    pub fn update(
        &mut self,
        engine: &mut Engine,
        old: &Memory,
        new: &Memory,
    ) -> Result<(), Failure> {
        if !new.is_free(self.private.clone()) {
            return Err(CrosscheckError::Crowded.into());
        }
        for range in new.mapped_ranges().chain([self.private.clone()]) {
            for chunk in range.start / CHUNK..range.end.div_ceil(CHUNK) {
                if self.chunks.len() >= MOST_CHUNKS {
                    return Err(CrosscheckError::Crowded.into());
                }
                if self.chunks.insert(chunk) {
                    engine.mem_map(chunk * CHUNK, CHUNK, Prot::ALL)?;
                }
            }
        }
        for page in new.pages_unlike(old) {
            compare(engine, Addr(page.start), &old.peek(&page))?;
            write(engine, Addr(page.start), &new.peek(&page))?;
        }
        Ok(())
    }
}

pub(super) fn write(engine: &mut Engine, start: Addr, bytes: &[u8]) -> Result<(), Failure> {
    engine.mem_write(start.0, bytes)?;
    Ok(engine.ctl_remove_cache(start.0, start.0 + bytes.len() as u64)?)
}

pub(super) fn compare(engine: &Engine, start: Addr, ours: &[u8]) -> Result<(), Failure> {
    Ok(Mismatch::of_bytes(start, ours, &engine.mem_read_as_vec(start.0, ours.len())?)?)
}

pub(super) fn compare_stores(engine: &Engine, stores: &Stores) -> Result<(), Failure> {
    stores.iter().try_for_each(|(start, bytes)| compare(engine, *start, bytes))
}

pub(super) fn compare_all(engine: &Engine, memory: &Memory) -> Result<(), Failure> {
    let pages = memory.pages_unlike(&Memory::new());
    pages.iter().try_for_each(|page| compare(engine, Addr(page.start), &memory.peek(page)))
}
