//! A stub's memory, read a block at a time.

use std::{cell::RefCell, ops::Range};

use rustc_hash::FxHashMap;
use sparcwalk_executable::{Image, Permissions};
use sparcwalk_isa::Addr;
use sparcwalk_replay::capture::GuestMemory;

use super::stub::Stub;

/// Smaller than a page, and than any stub's packet.
const BLOCK: u64 = 128;

pub(super) struct RemoteMemory<'a> {
    pub stub: RefCell<&'a mut Stub>,
    pub image: &'a Image,
    /// The save area that may be stale.
    pub withheld: Option<Range<Addr>>,
    pub blocks: RefCell<FxHashMap<u64, Option<Vec<u8>>>>,
}

impl RemoteMemory<'_> {
    /// A lost connection reads as no memory; [`Stub::failure`] tells the two apart.
    fn byte(&self, address: Addr) -> Option<u8> {
        if self.withheld.as_ref().is_some_and(|area| area.contains(&address)) {
            return None;
        }
        let start = address.0 - address.0 % BLOCK;
        let read = || self.stub.borrow_mut().read(Addr(start), BLOCK as usize).ok().flatten();
        let mut blocks = self.blocks.borrow_mut();
        Some(blocks.entry(start).or_insert_with(read).as_ref()?[(address.0 - start) as usize])
    }
}

impl GuestMemory for RemoteMemory<'_> {
    fn fetch(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let mut places = bytes.iter_mut().zip(0..);
        places.all(|(byte, offset)| self.byte(address.plus(offset)).map(|it| *byte = it).is_some())
    }

    /// A stub does not say, so outside the program's segments anything goes.
    fn access(&self, address: Addr) -> Option<Permissions> {
        self.byte(address)?;
        let within = |start: Addr, size| address.0.wrapping_sub(start.0) < size;
        let segment = self.image.segments.iter().find(|it| within(it.address, it.size));
        let anything = Permissions { read: true, write: true, execute: true };
        Some(segment.map_or(anything, |segment| segment.permissions))
    }
}
