//! A stub's memory, read a block at a time.

use std::{
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;
use sparcwalk_executable::{Image, Permissions};
use sparcwalk_isa::Addr;
use sparcwalk_simulator::GuestMemory;

use super::stub::Stub;

/// Smaller than a page, and than any stub's packet.
const BLOCK: u64 = 128;

pub(super) struct RemoteMemory {
    stub: Arc<Mutex<Stub>>,
    /// The start, size and permissions of each of the program's segments.
    segments: Vec<(Addr, u64, Permissions)>,
    /// The save area that may be stale.
    withheld: Option<Range<Addr>>,
    blocks: Mutex<FxHashMap<u64, Option<Vec<u8>>>>,
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RemoteMemory {
    pub fn new(stub: Arc<Mutex<Stub>>, image: &Image, withheld: Option<Range<Addr>>) -> Self {
        let segments = image.segments.iter().map(|it| (it.address, it.size, it.permissions));
        RemoteMemory { stub, segments: segments.collect(), withheld, blocks: Mutex::default() }
    }

    /// A lost connection reads as no memory; [`Stub::failure`] tells the two apart.
    fn byte(&self, address: Addr) -> Option<u8> {
        if self.withheld.as_ref().is_some_and(|area| area.contains(&address)) {
            return None;
        }
        let start = address.0 - address.0 % BLOCK;
        let read = || lock(&self.stub).read(Addr(start), BLOCK as usize).ok().flatten();
        let mut blocks = lock(&self.blocks);
        Some(blocks.entry(start).or_insert_with(read).as_ref()?[(address.0 - start) as usize])
    }
}

impl GuestMemory for RemoteMemory {
    fn fetch(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let mut places = bytes.iter_mut().zip(0..);
        places.all(|(byte, offset)| self.byte(address.plus(offset)).map(|it| *byte = it).is_some())
    }

    /// A stub does not say, so outside the program's segments anything goes.
    fn access(&self, address: Addr) -> Option<Permissions> {
        self.byte(address)?;
        let segment =
            self.segments.iter().find(|(start, size, _)| address.0.wrapping_sub(start.0) < *size);
        let anything = Permissions { read: true, write: true, execute: true };
        Some(segment.map_or(anything, |(.., permissions)| *permissions))
    }
}
