//! Files in memory. A mapping is a copy, and a shared one is written back.

use std::ops::Range;

use sparcwalk_frames::Addr;

use super::{Files, O_ACCMODE, O_RDWR, Object, host::HostFile};
use crate::linux::call::{CHUNK, Errno};
use crate::memory::Memory;

/// The most shared mappings of files.
const SHARED_LIMIT: usize = 1024;
/// The most bytes in those that are written back, of which the host holds a second copy.
const WRITABLE_BYTES_LIMIT: u64 = 256 << 20;

#[derive(Clone)]
pub(super) struct SharedMapping {
    pub file: HostFile,
    range: Range<u64>,
    offset: u64,
    /// The bytes as the file has them, as far as it goes; none unless it is writable.
    known: Vec<u8>,
    is_writable: bool,
}

impl SharedMapping {
    /// The part of it that shows these offsets of `file`.
    fn showing(&self, file: &HostFile, offsets: Range<u64>) -> Range<u64> {
        let address = |offset: u64| {
            self.range.start.saturating_add(offset.saturating_sub(self.offset)).min(self.range.end)
        };
        if self.file.place == file.place {
            address(offsets.start)..address(offsets.end)
        } else {
            0..0
        }
    }

    fn overlaps(&self, range: &Range<u64>) -> bool {
        self.range.start < range.end && range.start < self.range.end
    }

    fn part(&self, range: Range<u64>) -> Option<SharedMapping> {
        let range = range.start.max(self.range.start)..range.end.min(self.range.end);
        if range.is_empty() {
            return None;
        }
        let [start, end] = [range.start, range.end].map(|at| (at - self.range.start) as usize);
        let known = self.known[start.min(self.known.len())..end.min(self.known.len())].to_vec();
        let (file, offset) = (self.file.clone(), self.offset + start as u64);
        Some(SharedMapping { file, range, offset, known, ..*self })
    }
}

impl Files {
    /// Whether a descriptor may be mapped; `writes` if stores would reach its file.
    pub fn check_mappable(&mut self, number: i32, writes: bool) -> Result<(), Errno> {
        let file = self.get(number)?;
        match file.object {
            _ if !file.is_readable() || writes && !file.is_writable() => Err(Errno::NoAccess),
            Object::File(_) | Object::Zero => Ok(()),
            _ => Err(Errno::NoDevice),
        }
    }

    pub fn check_room_to_share(&mut self, number: i32, range: &Range<u64>) -> Result<(), Errno> {
        let file = self.get(number)?;
        let is_written_back = matches!(file.object, Object::File(_)) && file.is_writable();
        let writable = self.shared.iter().filter(|it| it.is_writable).map(|it| &it.range);
        let bytes: u64 =
            writable.chain(is_written_back.then_some(range)).map(|it| it.end - it.start).sum();
        let has_room = self.shared.len() < SHARED_LIMIT && bytes <= WRITABLE_BYTES_LIMIT;
        has_room.then_some(()).ok_or(Errno::NoMemory)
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
        let Ok(file) = self.host_file(number) else { return Ok(()) };
        let length = range.end - range.start;
        self.write_back_file(&file, offset..offset.saturating_add(length), memory)?;
        let is_writable = is_shared && self.get(number)?.flags & O_ACCMODE == O_RDWR;
        let mut known = Vec::new();
        for done in (0..length).step_by(CHUNK as usize) {
            let bytes = self.names.host.read(&file, offset + done, CHUNK.min(length - done))?;
            memory.patch(Addr(range.start + done), &bytes);
            if is_writable {
                known.extend(&bytes);
            }
            if bytes.len() < CHUNK as usize {
                break;
            }
        }
        if offset == 0 {
            self.get(number)?.mapped_at = Some(range.start);
        }
        if is_shared {
            self.shared.push(SharedMapping { file, range, offset, known, is_writable });
        }
        Ok(())
    }

    /// Where the start of an open file was last mapped, and the path by which it was opened.
    pub fn mapped_start(&mut self, number: i32) -> Option<(u64, String)> {
        let file = self.get(number).ok()?;
        Some((file.mapped_at?, file.name.clone()))
    }

    pub fn contents(&mut self, number: i32, limit: u64) -> Result<Vec<u8>, Errno> {
        let file = self.host_file(number)?;
        self.names.host.read_all(&file, limit)
    }

    pub fn has_shared_mapping(&self, range: &Range<u64>) -> bool {
        self.shared.iter().any(|shared| shared.overlaps(range))
    }

    /// Writes to their files what the guest has changed in these addresses.
    pub fn write_back(&mut self, range: Range<u64>, memory: &Memory) -> Result<(), Errno> {
        (0..self.shared.len())
            .try_for_each(|index| self.write_back_part(index, range.clone(), memory))
    }

    pub(super) fn write_back_file(
        &mut self,
        file: &HostFile,
        offsets: Range<u64>,
        memory: &Memory,
    ) -> Result<(), Errno> {
        (0..self.shared.len()).try_for_each(|index| {
            self.write_back_part(index, self.shared[index].showing(file, offsets.clone()), memory)
        })
    }

    fn write_back_part(
        &mut self,
        index: usize,
        range: Range<u64>,
        memory: &Memory,
    ) -> Result<(), Errno> {
        let (host, shared) = (&mut self.names.host, &mut self.shared[index]);
        let (start, end) = (range.start.max(shared.range.start), range.end.min(shared.range.end));
        if !shared.is_writable || start >= end {
            return Ok(());
        }
        // A store beyond the end of the file does not make it longer.
        let in_file = host.size(&shared.file)?.saturating_sub(shared.offset);
        let end = (end - shared.range.start).min(in_file) as usize;
        shared.known.resize(shared.known.len().max(end), 0);
        for from in ((start - shared.range.start) as usize..end).step_by(CHUNK as usize) {
            let known = &mut shared.known[from..end.min(from + CHUNK as usize)];
            let mut now = vec![0; known.len()];
            host.work += now.len() as u64;
            if memory.read(Addr(shared.range.start + from as u64), &mut now).is_ok() && now != known
            {
                host.write(&shared.file, shared.offset + from as u64, &now)?;
                known.copy_from_slice(&now);
            }
        }
        Ok(())
    }

    /// Makes a write to a file show where it is mapped.
    pub(super) fn show_in_mappings(
        &mut self,
        file: &HostFile,
        offset: u64,
        bytes: &[u8],
        memory: &mut Memory,
    ) {
        for shared in &mut self.shared {
            let range = shared.showing(file, offset..offset + bytes.len() as u64);
            if !range.is_empty() {
                let [from, to] =
                    [range.start, range.end].map(|at| (at - shared.range.start) as usize);
                let bytes = &bytes[(shared.offset + from as u64 - offset) as usize..][..to - from];
                memory.patch(Addr(range.start), bytes);
                self.names.host.work += bytes.len() as u64;
                if shared.is_writable {
                    shared.known.resize(shared.known.len().max(to), 0);
                    shared.known[from..to].copy_from_slice(bytes);
                }
            }
        }
    }

    /// Writes back addresses that are about to be unmapped, and forgets their files.
    pub fn release(&mut self, range: Range<u64>, memory: &Memory) -> Result<(), Errno> {
        self.write_back(range.clone(), memory)?;
        for cut in self.shared.extract_if(.., |it| it.overlaps(&range)).collect::<Vec<_>>() {
            self.shared.extend(cut.part(0..range.start));
            self.shared.extend(cut.part(range.end..u64::MAX));
            self.names.host.work += cut.known.len() as u64;
            self.close_if_unused(&cut.file);
        }
        Ok(())
    }
}
