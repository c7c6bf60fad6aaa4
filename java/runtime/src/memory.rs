//! Typed reads and writes of guest memory, and regions that are handed out in order.
//!
//! The runtime only follows pointers that it made. If a damaged heap leads it off the map, a read
//! gives 0, which is no class: the next lookup then stops the run with the reason.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};
use sparcwalk_simulator::ThreadView;
use sparcwalk_walker::Target;

use crate::{guest::Guest, raise::Raise};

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

impl ReadMemory for Guest<'_> {
    #[inline]
    fn abi(&self) -> Abi {
        self.running().abi()
    }

    #[inline]
    fn peek(&self, at: Addr, bytes: &mut [u8]) {
        self.running().peek(at, bytes);
    }
}

pub trait WriteMemory {
    fn set_number(&mut self, at: Addr, size: u64, value: u64);
    fn set_int(&mut self, at: Addr, value: i64);
    fn set_short_pointer(&mut self, at: Addr, value: Addr);
    fn set_pointer(&mut self, at: Addr, value: Addr);
    fn fill(&mut self, range: Range<Addr>, byte: u8);
    /// The two may overlap.
    fn copy(&mut self, from: Addr, to: Addr, length: u64);
}

/// The most bytes that are moved at once.
const CHUNK: usize = 512;

impl WriteMemory for Guest<'_> {
    #[inline]
    fn set_number(&mut self, at: Addr, size: u64, value: u64) {
        self.write(at, &value.to_be_bytes()[8 - size as usize..]);
    }

    fn set_int(&mut self, at: Addr, value: i64) {
        self.set_number(at, 4, value as u64);
    }

    fn set_short_pointer(&mut self, at: Addr, value: Addr) {
        self.set_number(at, 4, value.0);
    }

    #[inline]
    fn set_pointer(&mut self, at: Addr, value: Addr) {
        self.set_number(at, self.abi().word(), value.0);
    }

    fn fill(&mut self, range: Range<Addr>, byte: u8) {
        let bytes = [byte; CHUNK];
        for at in (range.start.0..range.end.0).step_by(CHUNK) {
            self.write(Addr(at), &bytes[..CHUNK.min((range.end.0 - at) as usize)]);
        }
    }

    fn copy(&mut self, from: Addr, to: Addr, length: u64) {
        let (mut buffer, chunks) = ([0; CHUNK], length.div_ceil(CHUNK as u64));
        for index in 0..chunks {
            let offset = CHUNK as u64 * if to > from { chunks - 1 - index } else { index };
            let bytes = &mut buffer[..CHUNK.min((length - offset) as usize)];
            self.peek(from.plus(offset), bytes);
            self.write(to.plus(offset), bytes);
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
    pub fn take(&mut self, bytes: u64) -> Result<Addr, Raise> {
        if bytes > self.room() {
            let limit = (self.range.end.0 - self.range.start.0).div_ceil(1 << 20);
            return Err(Raise::Fatal(format!("its {} pass the limit of {limit} MiB", self.name)));
        }
        let start = self.next;
        self.next = start.plus(bytes.next_multiple_of(8));
        Ok(start)
    }
}
