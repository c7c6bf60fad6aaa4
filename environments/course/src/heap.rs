//! `malloc` and its kin. Their books are kept outside the guest, which so cannot spoil them.

use std::collections::{BTreeMap, BTreeSet};

use sparcwalk_isa::Addr;
use sparcwalk_linux::{Errno, SystemCall};
use sparcwalk_simulator::MEMORY_LIMIT;

use crate::call::{Call, Result};

const ALIGNMENT: u64 = 16;
const STATIC_BYTES: u64 = 64;
/// The most blocks, in use or free. Each costs the host more than the smallest does the guest.
const BLOCK_LIMIT: usize = 1 << 23;

#[derive(Clone, Default)]
pub(crate) struct Heap {
    /// The size of each block in use.
    used: BTreeMap<u64, u64>,
    /// The size and address of each block that has been freed.
    free: BTreeSet<(u64, u64)>,
    has_warned: bool,
}

/// A result that lies in the library's own memory, where the next of its kind replaces it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Static {
    BrokenDownTime,
    TimeText,
    ErrorText(u64),
    Locale,
}

impl Call<'_> {
    /// Stores up to 63 bytes, and gives their address, or 0 if there is no room.
    pub fn store_static(&mut self, kind: Static, bytes: &[u8]) -> Result<u64> {
        let known = self.course.statics.get(&kind).map(|place| place.0);
        let place = Addr(known.map_or_else(|| self.allocate(STATIC_BYTES), Ok)?);
        if place.0 != 0 {
            self.course.statics.insert(kind, place);
            self.store_string(place, bytes)?;
        }
        Ok(place.0)
    }

    /// Moves the end of the heap to where `new_end` says, and gives where it was.
    pub fn move_break(&mut self, new_end: impl FnOnce(u64) -> u64) -> Result<Option<u64>> {
        let end = self.system(SystemCall::Brk, &[0])?.unwrap_or(0);
        let wanted = new_end(end);
        let has_moved = self.system(SystemCall::Brk, &[wanted])? == Some(wanted);
        if !has_moved {
            self.set_errno(Errno::NoMemory as u64);
        }
        Ok(has_moved.then_some(end))
    }

    /// Gives 0 if there is no room.
    pub fn allocate(&mut self, wanted: u64) -> Result<u64> {
        // The spare bytes forgive a string whose terminator was not counted.
        let size = (wanted.min(MEMORY_LIMIT) + 1).next_multiple_of(ALIGNMENT);
        let fitting = self.course.heap.free.range((size, 0)..(2 * size, 0)).next().copied();
        let (size, address) = match fitting {
            Some(block) => block,
            None if self.course.heap.used.len() + self.course.heap.free.len() == BLOCK_LIMIT => {
                self.set_errno(Errno::NoMemory as u64);
                return Ok(0);
            }
            None => match self.move_break(|end| end.next_multiple_of(ALIGNMENT) + size)? {
                Some(end) => (size, end.next_multiple_of(ALIGNMENT)),
                None => return Ok(0),
            },
        };
        self.course.heap.free.remove(&(size, address));
        self.course.heap.used.insert(address, size);
        Ok(address)
    }

    pub fn allocate_zeros(&mut self, size: u64) -> Result<u64> {
        let address = self.allocate(size)?;
        if address != 0 {
            self.fill(Addr(address), 0, size)?;
        }
        Ok(address)
    }

    pub fn release(&mut self, address: u64) {
        let heap = &mut self.course.heap;
        if let Some(size) = heap.used.remove(&address) {
            heap.free.insert((size, address));
        } else if address != 0 && !std::mem::replace(&mut heap.has_warned, true) {
            self.console.notice(&format!(
                "`free` ignores {address:#x}, which is not from `malloc` or is free already"
            ));
        }
    }

    pub fn reallocate(&mut self, old: u64, size: u64) -> Result<u64> {
        let held = self.course.heap.used.get(&old).copied().unwrap_or(0);
        if size < held {
            return Ok(old);
        }
        // Room to spare keeps a block that grows by steps from being copied at each.
        let new = self.allocate(size.max(held + held / 2))?;
        if new != 0 {
            self.copy(Addr(new), Addr(old), held)?;
            self.release(old);
        }
        Ok(new)
    }
}
