//! Routines on blocks of memory. They work piece by piece, so the host never holds a large one.

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Access, PAGE_SIZE};

use crate::{
    call::{Call, Result},
    strings::compare,
};

/// The offset and size of each piece of a block.
pub(crate) fn pieces(length: u64) -> impl DoubleEndedIterator<Item = (u64, u64)> {
    let offsets = (0..length.div_ceil(PAGE_SIZE)).map(|index| index * PAGE_SIZE);
    offsets.map(move |offset| (offset, PAGE_SIZE.min(length - offset)))
}

impl Call<'_> {
    pub fn load_piece(&mut self, start: Addr, size: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size as usize];
        self.hardware.memory.read(start, &mut bytes)?;
        self.charge(size).map(|()| bytes)
    }

    pub fn fill(&mut self, start: Addr, byte: u8, length: u64) -> Result<()> {
        self.hardware.memory.check(Access::Store, start, length)?;
        let bytes = vec![byte; length.min(PAGE_SIZE) as usize];
        pieces(length)
            .try_for_each(|(at, size)| self.store(start.plus(at), &bytes[..size as usize]))
    }

    /// The two may overlap.
    pub fn copy(&mut self, target: Addr, source: Addr, length: u64) -> Result<()> {
        self.hardware.memory.check(Access::Load, source, length)?;
        self.hardware.memory.check(Access::Store, target, length)?;
        let copy_piece = |(at, size)| {
            let bytes = self.load_piece(source.plus(at), size)?;
            self.store(target.plus(at), &bytes)
        };
        match target < source {
            true => pieces(length).try_for_each(copy_piece),
            false => pieces(length).rev().try_for_each(copy_piece),
        }
    }

    pub fn memcmp(&mut self) -> Result<i64> {
        let (left, right, length) = (self.pointer()?, self.pointer()?, self.word()?);
        for (at, size) in pieces(length) {
            let (a, b) =
                (self.load_piece(left.plus(at), size)?, self.load_piece(right.plus(at), size)?);
            if a != b {
                return Ok(compare(&a, &b));
            }
        }
        Ok(0)
    }

    /// It reads no page beyond the byte that it finds.
    pub fn memchr(&mut self) -> Result<u64> {
        let (mut at, wanted, mut left) = (self.pointer()?, self.word()? as u8, self.word()?);
        while left > 0 {
            let size = left.min(PAGE_SIZE - at.0 % PAGE_SIZE);
            if let Some(offset) = memchr::memchr(wanted, &self.load_piece(at, size)?) {
                return Ok(at.0 + offset as u64);
            }
            (at, left) = (at.plus(size), left - size);
        }
        Ok(0)
    }
}
