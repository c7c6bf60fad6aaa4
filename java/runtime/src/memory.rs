//! Typed reads of guest memory, and regions that are handed out in order.
//!
//! The runtime only follows pointers that it made. If a damaged heap leads it off the map, a read
//! gives 0, which is no class: the next lookup then stops the run with the reason.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};
use sparcwalk_simulator::ThreadView;
use sparcwalk_walker::Target;

use crate::{Failure, Result};

pub trait ReadMemory {
    fn abi(&self) -> Abi;

    fn peek(&self, at: Addr, bytes: &mut [u8]);

    /// A big-endian number of `size` bytes.
    #[inline]
    fn number(&self, at: Addr, size: u64) -> u64 {
        let mut bytes = [0; 8];
        self.peek(at, &mut bytes[8 - size as usize..]);
        u64::from_be_bytes(bytes)
    }

    #[inline]
    fn int(&self, at: Addr) -> i32 {
        self.number(at, 4) as i32
    }

    /// A pointer to metadata or code.
    #[inline]
    fn short_pointer(&self, at: Addr) -> Addr {
        Addr(self.number(at, 4))
    }

    #[inline]
    fn pointer(&self, at: Addr) -> Addr {
        match self.abi() {
            Abi::Bits32 => self.short_pointer(at),
            Abi::Bits64 => Addr(self.number(at, 8)),
        }
    }
}

impl ReadMemory for ThreadView<'_> {
    #[inline]
    fn abi(&self) -> Abi {
        Abi::of(self.arch())
    }

    #[inline]
    fn peek(&self, at: Addr, bytes: &mut [u8]) {
        if !self.read(at, bytes) {
            bytes.fill(0);
        }
    }
}

/// Memory that is never given back.
#[derive(Clone)]
pub struct Region {
    name: &'static str,
    range: Range<Addr>,
    next: Addr,
}

impl Region {
    pub fn new(name: &'static str, range: Range<Addr>) -> Region {
        Region { name, next: range.start, range }
    }

    /// What [`Region::take`] gives next.
    pub fn next(&self) -> Addr {
        self.next
    }

    pub fn room(&self) -> u64 {
        self.range.end.0 - self.next.0
    }

    /// Zeroed bytes at a multiple of 8.
    pub fn take(&mut self, bytes: u64) -> Result<Addr> {
        if bytes > self.room() {
            let size = self.range.end.0 - self.range.start.0;
            return Err(Failure::RegionLimit(self.name, size).into());
        }
        let start = self.next;
        self.next = start.plus(bytes.next_multiple_of(8));
        Ok(start)
    }
}
