//! Files in memory. A private mapping is a copy. The shared mappings of a page are one page of
//! memory, which is written back before the file is used in any other way.

use std::{collections::BTreeMap, ops::Range};

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Memory, PAGE_SIZE, PageBytes, page_start};

use super::{Files, Object, inode::Inode};
use crate::call::{CHUNK, Errno};

/// The most shared mappings of files.
const SHARED_LIMIT: usize = 1024;

#[derive(Clone)]
pub(crate) struct SharedMapping {
    pub(super) file: Inode,
    range: Range<u64>,
    offset: u64,
    /// Whether its descriptor was open for writing.
    may_write: bool,
}

/// A page of a file that is in memory.
#[derive(Clone)]
pub(super) struct Resident {
    /// One of the places where it is mapped.
    address: Addr,
    /// As the file has it. Memory shares these bytes until the guest stores to the page.
    clean: PageBytes,
    may_write: bool,
}

/// By file and offset.
pub(super) type Residents = BTreeMap<(Inode, u64), Resident>;

impl SharedMapping {
    pub fn moved_to(self, range: Range<u64>) -> SharedMapping {
        SharedMapping { range, ..self }
    }

    fn offsets(&self) -> Range<u64> {
        self.offset..self.offset + (self.range.end - self.range.start)
    }

    fn address(&self, offset: u64) -> u64 {
        self.range.start + (offset.clamp(self.offset, self.offsets().end) - self.offset)
    }

    fn part(&self, range: Range<u64>) -> Option<SharedMapping> {
        let range = range.start.max(self.range.start)..range.end.min(self.range.end);
        (!range.is_empty()).then(|| {
            let offset = self.offset + (range.start - self.range.start);
            SharedMapping { range, offset, ..*self }
        })
    }
}

fn whole_pages(offsets: Range<u64>) -> Range<u64> {
    page_start(offsets.start)..page_start(offsets.end.saturating_add(PAGE_SIZE - 1))
}

impl Files {
    /// Whether a descriptor may be mapped.
    pub fn check_mappable(
        &mut self,
        number: i32,
        is_shared: bool,
        writes: bool,
    ) -> Result<(), Errno> {
        let is_full = is_shared && self.shared.len() >= SHARED_LIMIT;
        let file = self.get(number)?;
        match file.object {
            _ if !file.is_readable() || is_shared && writes && !file.is_writable() => {
                Err(Errno::NoAccess)
            }
            Object::File(_) if is_full => Err(Errno::NoMemory),
            Object::File(_) | Object::Zero => Ok(()),
            _ => Err(Errno::NoDevice),
        }
    }

    /// Fills memory that has just been mapped.
    pub fn fill_mapping(
        &mut self,
        number: i32,
        range: Range<u64>,
        offset: u64,
        is_shared: bool,
        memory: &mut Memory,
    ) -> Result<(), Errno> {
        let Ok(file) = self.inode(number) else { return Ok(()) };
        let open = self.get(number)?;
        if offset == 0 {
            open.mapped_at = Some(range.start);
        }
        if is_shared {
            let may_write = open.is_writable();
            return self.share(SharedMapping { file, range, offset, may_write }, memory);
        }
        let length = range.end - range.start;
        self.write_back_file(file, offset..offset + length, memory)?;
        for done in (0..length).step_by(CHUNK as usize) {
            let bytes = self.names.volume.read(file, offset + done, CHUNK.min(length - done))?;
            memory.patch(Addr(range.start + done), &bytes);
            if bytes.len() < CHUNK as usize {
                break;
            }
        }
        Ok(())
    }

    pub fn share(&mut self, mapping: SharedMapping, memory: &mut Memory) -> Result<(), Errno> {
        let (file, offsets) = (mapping.file, mapping.offsets());
        self.write_back_file(file, offsets.clone(), memory)?;
        self.shared.push(mapping);
        self.load(file, offsets, memory)
    }

    /// Where the start of an open file was last mapped, and the path by which it was opened.
    pub fn mapped_start(&mut self, number: i32) -> Option<(u64, String)> {
        let file = self.get(number).ok()?;
        Some((file.mapped_at?, file.name.clone()))
    }

    pub fn contents(&mut self, number: i32, limit: u64) -> Result<Vec<u8>, Errno> {
        let file = self.inode(number)?;
        self.names.volume.read_all(file, limit)
    }

    fn shared_within(&self, range: &Range<u64>) -> Vec<SharedMapping> {
        self.shared.iter().filter_map(|shared| shared.part(range.clone())).collect()
    }

    pub fn has_shared_mapping(&self, range: &Range<u64>) -> bool {
        !self.shared_within(range).is_empty()
    }

    /// Whether these addresses may be made writable.
    pub fn may_write(&self, range: &Range<u64>) -> bool {
        self.shared_within(range).iter().all(|shared| shared.may_write)
    }

    /// Writes to their files what the guest has changed in these addresses.
    pub fn write_back(&mut self, range: Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        let parts = self.shared_within(&range);
        parts.iter().try_for_each(|part| self.write_back_file(part.file, part.offsets(), memory))
    }

    /// The machine runs no more, so the disk gets the stores that it has yet to see.
    pub fn finish(&mut self, memory: &mut Memory) {
        if self.names.volume.writes_through() {
            // Nobody is left to be told of a failure.
            self.write_back(0..u64::MAX, memory).ok();
        }
    }

    pub(super) fn write_back_file(
        &mut self,
        file: Inode,
        offsets: Range<u64>,
        memory: &mut Memory,
    ) -> Result<(), Errno> {
        let (volume, offsets) = (&mut self.names.volume, whole_pages(offsets));
        for ((_, offset), page) in
            self.residents.range_mut((file, offsets.start)..(file, offsets.end))
        {
            volume.work += 64;
            if !page.may_write || memory.page_is(page.address, &page.clean) {
                continue;
            }
            let now = memory.page_bytes(page.address);
            // A store beyond the end of the file does not make it longer.
            let length = volume.size(file)?.saturating_sub(*offset).min(PAGE_SIZE) as usize;
            let differs = |index: &usize| now[*index] != page.clean[*index];
            if let Some((first, last)) = (0..length).find(differs).zip((0..length).rfind(differs)) {
                volume.write(file, offset + first as u64, &now[first..=last])?;
            }
            volume.work += PAGE_SIZE;
            page.clean = now;
        }
        Ok(())
    }

    /// Makes every mapping of these offsets show the file. They must have been written back.
    fn load(&mut self, file: Inode, offsets: Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        let (volume, offsets) = (&mut self.names.volume, whole_pages(offsets));
        let stale = self.residents.range((file, offsets.start)..(file, offsets.end));
        for key in stale.map(|(key, _)| *key).collect::<Vec<_>>() {
            self.residents.remove(&key);
        }
        let end = volume.size(file)?.next_multiple_of(PAGE_SIZE).clamp(offsets.start, offsets.end);
        for shared in self.shared.iter().filter(|shared| shared.file == file) {
            let [first, past_file, last] =
                [offsets.start, end, offsets.end].map(|it| shared.address(it));
            if first == last {
                continue;
            }
            memory.zero(first..last);
            memory.withhold(past_file..last);
            for address in (first..past_file).step_by(PAGE_SIZE as usize).map(Addr) {
                let offset = shared.offset + (address.0 - shared.range.start);
                volume.work += 64;
                if let Some(page) = self.residents.get_mut(&(file, offset)) {
                    memory.alias(address, page.address);
                    page.may_write |= shared.may_write;
                    continue;
                }
                memory.patch(address, &volume.read(file, offset, PAGE_SIZE)?);
                let (clean, may_write) = (memory.page_bytes(address), shared.may_write);
                self.residents.insert((file, offset), Resident { address, clean, may_write });
            }
        }
        Ok(())
    }

    /// Writes to a file, and so to its mappings.
    pub(super) fn write_file(
        &mut self,
        file: Inode,
        offset: u64,
        bytes: &[u8],
        memory: &mut Memory,
    ) -> Result<(), Errno> {
        if !self.is_mapped(file) {
            return self.names.volume.write(file, offset, bytes);
        }
        let offsets = offset.min(self.names.volume.size(file)?)..offset + bytes.len() as u64;
        self.write_back_file(file, offsets.clone(), memory)?;
        self.names.volume.write(file, offset, bytes)?;
        self.load(file, offsets, memory)
    }

    pub(super) fn resize_file(
        &mut self,
        file: Inode,
        size: u64,
        memory: &mut Memory,
    ) -> Result<(), Errno> {
        let old = self.names.volume.size(file)?;
        let offsets = old.min(size)..old.max(size);
        self.write_back_file(file, offsets.clone(), memory)?;
        self.names.volume.resize(file, size)?;
        self.load(file, offsets, memory)
    }

    pub(super) fn is_mapped(&self, file: Inode) -> bool {
        self.shared.iter().any(|shared| shared.file == file)
    }

    /// Writes back addresses that are about to be unmapped, and gives what was mapped there.
    fn detach(
        &mut self,
        range: Range<u64>,
        memory: &mut Memory,
    ) -> Result<Vec<SharedMapping>, Errno> {
        self.write_back(range.clone(), memory)?;
        let parts = self.shared_within(&range);
        let rest = |it: &SharedMapping| [it.part(0..range.start), it.part(range.end..u64::MAX)];
        self.shared = self.shared.iter().flat_map(rest).flatten().collect();
        for part in &parts {
            memory.zero(part.range.clone());
            self.load(part.file, part.offsets(), memory)?;
        }
        Ok(parts)
    }

    /// Lets go of the files behind addresses that are about to be unmapped.
    pub fn release(&mut self, range: Range<u64>, memory: &mut Memory) -> Result<(), Errno> {
        if self.has_shared_mapping(&range) {
            self.detach(range, memory)?.iter().for_each(|part| self.close_if_unused(part.file));
        }
        Ok(())
    }

    /// Takes the file from behind addresses that are about to move or change their length.
    pub fn detach_whole(
        &mut self,
        range: Range<u64>,
        memory: &mut Memory,
    ) -> Result<Option<SharedMapping>, Errno> {
        let mut parts = self.shared_within(&range);
        parts.sort_by_key(|part| part.range.start);
        let Some(first) = parts.first() else { return Ok(None) };
        let whole = SharedMapping { range: range.clone(), ..*first };
        let fits = |part: &SharedMapping| {
            (part.file, part.may_write) == (whole.file, whole.may_write)
                && part.offset == whole.offset + (part.range.start - range.start)
        };
        let length: u64 = parts.iter().map(|part| part.range.end - part.range.start).sum();
        if length != range.end - range.start || !parts.iter().all(fits) {
            return Err(Errno::BadAddress);
        }
        self.detach(range, memory).map(|_| Some(whole))
    }
}
