//! Reading, writing and seeking.

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Access, PAGE_SIZE};

use super::{Files, Object, OpenFile};
use crate::{
    SystemCall,
    call::{Awaited, CHUNK, Call, CallResult, Errno},
    open_flags::{O_APPEND, O_NONBLOCK},
};

const MAX_VECTOR_LENGTH: u64 = 1024;
/// A pipe that holds this much takes no more.
pub(super) const PIPE_CAPACITY: usize = 1 << 16;
/// The most that all pipes together hold, for a blocking write is taken whole.
const PIPE_BYTES_LIMIT: usize = 32 << 20;
/// The most that one call moves, as in Linux.
const TRANSFER_LIMIT: u64 = 0x7fff_e000;
/// No write or truncation makes a file larger.
pub(super) const FILE_SIZE_LIMIT: u64 = 1 << 32;

type Buffer = (Addr, u64);

impl Files {
    pub(super) fn transfer_call(
        &mut self,
        name: SystemCall,
        call: &mut Call,
    ) -> Option<CallResult> {
        use SystemCall::*;
        let one = [(call.pointer(1), call.argument(2))];
        Some(match name {
            Read => self.read(call, &one, None),
            Pread64 => self.read(call, &one, Some(call.long(3))),
            Readv => buffers(call).and_then(|all| self.read(call, &all, None)),
            Write => self.write(call, &one, None),
            Pwrite64 => self.write(call, &one, Some(call.long(3))),
            Writev => buffers(call).and_then(|all| self.write(call, &all, None)),
            Lseek => self.seek(call.int(0), call.signed(1), call.int(2)),
            Llseek => {
                let offset = call.argument(1) << 32 | call.argument(2);
                let reached = self.seek(call.int(0), offset as i64, call.int(4));
                reached.and_then(|offset| call.write_fields(call.pointer(3), 8, &[offset]))
            }
            Ftruncate => self.resize(call.int(0), call.signed(1), call),
            Ftruncate64 => self.resize(call.int(0), call.long(1) as i64, call),
            _ => return None,
        })
    }

    /// `at` is an offset to use in place of the file's own.
    fn read(&mut self, call: &mut Call, buffers: &[Buffer], at: Option<u64>) -> CallResult {
        let file = self.transfer_end(call, at, OpenFile::is_readable)?;
        let (offset, mut done) = (at.unwrap_or(file.offset), 0);
        for (address, length) in chunks(buffers) {
            // A count larger than the buffer is harmless until that much input comes.
            let room = match call.hardware.memory.check(Access::Store, address, length) {
                Ok(()) => length,
                Err(fault) if fault.address == address && done == 0 => return Err(fault.into()),
                Err(fault) => fault.address.since(address) as u64,
            };
            let Some(bytes) = self.fetch(call, &file.object, offset + done, room as usize)? else {
                return if done == 0 { block(call, &file) } else { Ok(done) };
            };
            call.write(address, &bytes)?;
            done += bytes.len() as u64;
            // To ask the console for more could block with input in hand.
            if bytes.len() as u64 != length || matches!(file.object, Object::Input) {
                break;
            }
        }
        if at.is_none() {
            self.get(call.int(0))?.offset = offset + done;
        }
        Ok(done)
    }

    /// Up to `length` bytes, or `None` if they have yet to be written.
    fn fetch(
        &mut self,
        call: &mut Call,
        object: &Object,
        offset: u64,
        length: usize,
    ) -> Result<Option<Vec<u8>>, Errno> {
        call.work += length as u64 / 8;
        Ok(Some(match object {
            Object::Input if !self.input.is_empty() => {
                self.input.drain(..length.min(self.input.len())).collect()
            }
            Object::Input => read_console(call, length)?,
            Object::Null | Object::Output(_) => Vec::new(),
            Object::Zero => vec![0; length],
            Object::Generated(all) => {
                all.iter().skip(offset as usize).take(length).copied().collect()
            }
            Object::Random => self.random_bytes(length),
            Object::Folder(..) => return Err(Errno::IsFolder),
            Object::File(file) => {
                let offsets = offset..offset + length as u64;
                self.write_back_file(*file, offsets, &mut call.hardware.memory)?;
                self.names.volume.read(*file, offset, length as u64)?
            }
            Object::Pipe(pipe) => {
                if self.pipes[pipe].is_empty() && self.pipe_ends(*pipe).any(OpenFile::is_writable) {
                    return Ok(None);
                }
                let held = self.pipes.entry(*pipe).or_default();
                let bytes = held.drain(..length.min(held.len())).collect();
                if held.capacity() > 2 * held.len().max(PIPE_CAPACITY) {
                    held.shrink_to_fit();
                }
                self.pipes_changed = true;
                bytes
            }
        }))
    }

    /// Every random byte that the guest gets comes from here.
    pub fn random_bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.random.fill(&mut bytes);
        bytes
    }

    fn write(&mut self, call: &mut Call, buffers: &[Buffer], at: Option<u64>) -> CallResult {
        let file = self.transfer_end(call, at, OpenFile::is_writable)?;
        for (address, length) in buffers {
            call.work += length.min(&TRANSFER_LIMIT) / PAGE_SIZE;
            call.hardware.memory.check(Access::Load, *address, *length)?;
        }
        let (mut offset, mut room) = (at.unwrap_or(file.offset), u64::MAX);
        match &file.object {
            Object::File(inode) => {
                if file.flags & O_APPEND != 0 {
                    offset = self.names.volume.size(*inode)?;
                }
                room = self.limits.file_size().saturating_sub(offset);
                if room == 0 && buffers.iter().any(|(_, length)| *length > 0) {
                    self.passed_size_limit = true;
                    return Err(Errno::FileTooLarge);
                }
            }
            Object::Pipe(pipe) if !self.pipe_ends(*pipe).any(OpenFile::is_readable) => {
                return Err(Errno::BrokenPipe);
            }
            Object::Pipe(pipe) => match PIPE_CAPACITY.saturating_sub(self.pipes[pipe].len()) {
                0 => return block(call, &file),
                free if file.flags & O_NONBLOCK != 0 => room = free as u64,
                free if matches!(buffers, [(_, length)] if *length <= free as u64) => {}
                free => {
                    let held: usize = self.pipes.values().map(|pipe| pipe.len()).sum();
                    room = free.max(PIPE_BYTES_LIMIT.saturating_sub(held)) as u64;
                }
            },
            _ => {}
        }
        let mut done = 0;
        for (address, length) in chunks(buffers) {
            if done == room {
                break;
            }
            let mut bytes = vec![0; length.min(room - done) as usize];
            call.hardware.memory.read(address, &mut bytes)?;
            call.work += bytes.len() as u64;
            self.store(call, &file.object, offset + done, &bytes)?;
            done += bytes.len() as u64;
        }
        if at.is_none() {
            self.get(call.int(0))?.offset = offset + done;
        }
        Ok(done)
    }

    fn store(
        &mut self,
        call: &mut Call,
        object: &Object,
        offset: u64,
        bytes: &[u8],
    ) -> Result<(), Errno> {
        match object {
            Object::Output(stream) => call.console.write(*stream, bytes)?,
            Object::File(_) if offset + bytes.len() as u64 > FILE_SIZE_LIMIT => {
                return Err(Errno::FileTooLarge);
            }
            Object::File(file) => {
                self.write_file(*file, offset, bytes, &mut call.hardware.memory)?;
            }
            Object::Pipe(pipe) => {
                self.pipes.entry(*pipe).or_default().extend(bytes);
                self.pipes_changed = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn transfer_end(
        &mut self,
        call: &Call,
        at: Option<u64>,
        allows: fn(&OpenFile) -> bool,
    ) -> Result<OpenFile, Errno> {
        let file = self.get(call.int(0))?;
        match at {
            Some(_) if is_stream(file) => Err(Errno::NotSeekable),
            Some(offset) if offset > i64::MAX as u64 => Err(Errno::Invalid),
            _ if !allows(file) => Err(Errno::BadDescriptor),
            _ => Ok(file.clone()),
        }
    }

    fn seek(&mut self, number: i32, distance: i64, whence: i32) -> CallResult {
        let file = self.get(number)?;
        let base = match whence {
            _ if is_stream(file) => return Err(Errno::NotSeekable),
            0 => 0,
            1 => file.offset,
            2 => self.inode(number).map_or(Ok(0), |file| self.names.volume.size(file))?,
            _ => return Err(Errno::Invalid),
        };
        let offset = base.checked_add_signed(distance).filter(|offset| *offset <= i64::MAX as u64);
        self.get(number)?.offset = offset.ok_or(Errno::Invalid)?;
        offset.ok_or(Errno::Invalid)
    }

    pub(super) fn resize(&mut self, number: i32, size: i64, call: &mut Call) -> CallResult {
        let file = self.inode(number)?;
        match u64::try_from(size) {
            Ok(size) if size > FILE_SIZE_LIMIT => Err(Errno::FileTooLarge),
            Ok(size) if self.get(number)?.is_writable() => {
                if size > self.limits.file_size() && size > self.names.volume.size(file)? {
                    self.passed_size_limit = true;
                    return Err(Errno::FileTooLarge);
                }
                self.resize_file(file, size, &mut call.hardware.memory).map(|()| 0)
            }
            _ => Err(Errno::Invalid),
        }
    }
}

/// Up to `length` bytes of standard input.
pub(super) fn read_console(call: &mut Call, length: usize) -> Result<Vec<u8>, Errno> {
    let mut bytes = vec![0; length];
    let count = call.console.read(&mut bytes)?;
    bytes.truncate(count);
    Ok(bytes)
}

fn is_stream(file: &OpenFile) -> bool {
    matches!(file.object, Object::Input | Object::Output(_) | Object::Pipe(_))
}

fn block(call: &mut Call, file: &OpenFile) -> CallResult {
    if file.flags & O_NONBLOCK != 0 { Err(Errno::TryAgain) } else { call.wait(Awaited::Pipe, None) }
}

fn chunks(buffers: &[Buffer]) -> impl Iterator<Item = Buffer> {
    let (mut buffers, mut left) = (buffers.iter(), TRANSFER_LIMIT);
    let (mut address, mut rest) = (Addr(0), 0);
    std::iter::from_fn(move || {
        while rest == 0 {
            (address, rest) = *buffers.next()?;
            rest = rest.min(left);
            left -= rest;
        }
        let chunk = (address, rest.min(CHUNK));
        (address, rest) = (address.plus(chunk.1), rest - chunk.1);
        Some(chunk)
    })
}

/// The `iovec` array of `readv` or `writev`.
fn buffers(call: &Call) -> Result<Vec<Buffer>, Errno> {
    if call.argument(2) > MAX_VECTOR_LENGTH {
        return Err(Errno::Invalid);
    }
    (0..call.argument(2))
        .map(|index| {
            let entry = call.pointer(1).plus(index * 2 * call.word() as u64);
            call.read_fields(entry, call.word()).map(|[address, length]| (Addr(address), length))
        })
        .collect()
}
