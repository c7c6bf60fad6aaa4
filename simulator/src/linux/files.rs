//! The three standard streams. They look like pipes whatever the host has, so that runs are the same.

use std::{collections::BTreeMap, io};

use sparcwalk_frames::Addr;

use super::USER_ID;
use super::call::{CHUNK, Call, CallResult, Errno, pack};
use crate::{Access, Stream, memory::PAGE_SIZE};

pub(super) const MAX_DESCRIPTORS: i32 = 1024;
const MAX_VECTOR_LENGTH: u64 = 1024;
const FIFO_MODE: u64 = 0o010_600;
const AT_EMPTY_PATH: i32 = 0x1000;
const STATX_BASIC_STATS: u64 = 0x7ff;
const F_DUPFD: i32 = 0;
const F_DUPFD_CLOEXEC: i32 = 1030;
const F_GETFD: i32 = 1;
const F_SETFD: i32 = 2;
const F_GETFL: i32 = 3;
const F_SETFL: i32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum File {
    Input,
    Output(Stream),
}

#[derive(Clone, Copy)]
pub(super) enum StatFormat {
    Stat64,
    Statx,
}

#[derive(Clone)]
pub(super) struct Files(BTreeMap<i32, File>);

impl Files {
    pub fn standard() -> Files {
        let streams = [File::Input, File::Output(Stream::Stdout), File::Output(Stream::Stderr)];
        Files((0..).zip(streams).collect())
    }

    /// The file that the first argument names.
    fn named(&self, call: &Call) -> Result<File, Errno> {
        self.0.get(&call.int(0)).copied().ok_or(Errno::BadDescriptor)
    }

    /// Fails a call that makes no sense for a pipe.
    pub fn refuse(&self, call: &Call, errno: Errno) -> CallResult {
        self.named(call).and(Err(errno))
    }

    pub fn close(&mut self, call: &Call) -> CallResult {
        self.0.remove(&call.int(0)).map(|_| 0).ok_or(Errno::BadDescriptor)
    }

    /// Gives the file another descriptor: the first free one from `lowest` up.
    pub fn duplicate(&mut self, call: &Call, lowest: i32) -> CallResult {
        if !(0..MAX_DESCRIPTORS).contains(&lowest) {
            return Err(Errno::Invalid);
        }
        let free = (lowest..MAX_DESCRIPTORS).find(|number| !self.0.contains_key(number));
        self.duplicate_as(call, free.ok_or(Errno::TooManyFiles)?)
    }

    pub fn duplicate_as(&mut self, call: &Call, descriptor: i32) -> CallResult {
        if !(0..MAX_DESCRIPTORS).contains(&descriptor) {
            return Err(Errno::BadDescriptor);
        }
        self.0.insert(descriptor, self.named(call)?);
        Ok(descriptor as u64)
    }

    pub fn control(&mut self, call: &Call) -> CallResult {
        let file = self.named(call)?;
        match call.int(1) {
            F_DUPFD | F_DUPFD_CLOEXEC => self.duplicate(call, call.int(2)),
            F_GETFD | F_SETFD | F_SETFL => Ok(0),
            F_GETFL => Ok((file != File::Input).into()),
            _ => Err(Errno::Invalid),
        }
    }

    pub fn read(&self, call: &mut Call) -> CallResult {
        self.read_into(call, call.pointer(1), call.argument(2))
    }

    /// A pipe may give less than was asked for, so only the first buffer with room is filled.
    pub fn read_vector(&self, call: &mut Call) -> CallResult {
        let first = buffers(call)?.into_iter().find(|(_, length)| *length != 0);
        let (address, length) = first.unwrap_or_default();
        self.read_into(call, address, length)
    }

    fn read_into(&self, call: &mut Call, address: Addr, length: u64) -> CallResult {
        if self.named(call)? != File::Input {
            return Err(Errno::BadDescriptor);
        }
        let mut bytes = vec![0; length.min(CHUNK) as usize];
        if bytes.is_empty() {
            return Ok(0);
        }
        // A count larger than the buffer is harmless until that much input comes.
        call.hardware.memory.check(Access::Store, address, 1)?;
        if let Err(fault) = call.hardware.memory.check(Access::Store, address, bytes.len() as u64) {
            bytes.truncate(fault.address.since(address) as usize);
        }
        let count = call.console.read(&mut bytes).map_err(errno_of)?;
        call.write(address, &bytes[..count])?;
        Ok(count as u64)
    }

    pub fn write(&self, call: &mut Call) -> CallResult {
        self.write_from(call, &[(call.pointer(1), call.argument(2))])
    }

    pub fn write_vector(&self, call: &mut Call) -> CallResult {
        self.write_from(call, &buffers(call)?)
    }

    fn write_from(&self, call: &mut Call, buffers: &[(Addr, u64)]) -> CallResult {
        let File::Output(stream) = self.named(call)? else { return Err(Errno::BadDescriptor) };
        let memory = &call.hardware.memory;
        for (address, length) in buffers {
            memory.check(Access::Load, *address, *length)?;
        }
        for (address, length) in buffers {
            for done in (0..*length).step_by(CHUNK as usize) {
                let mut bytes = vec![0; (length - done).min(CHUNK) as usize];
                memory.read(address.plus(done), &mut bytes)?;
                call.console.write(stream, &bytes).map_err(errno_of)?;
            }
        }
        Ok(buffers.iter().map(|(_, length)| length).sum())
    }

    pub fn stat(&self, call: &mut Call) -> CallResult {
        self.describe(call, StatFormat::Stat64, call.pointer(1))
    }

    pub fn stat_at(&self, call: &mut Call, format: StatFormat) -> CallResult {
        let (flags, to) = match format {
            StatFormat::Stat64 => (call.int(3), call.pointer(2)),
            StatFormat::Statx => (call.int(2), call.pointer(4)),
        };
        if call.read_fields(call.pointer(1), 1)? != [0] || flags & AT_EMPTY_PATH == 0 {
            return Err(Errno::NoEntry);
        }
        self.describe(call, format, to)
    }

    /// The layouts are those of the kernel's `asm/stat.h` and `linux/stat.h`.
    fn describe(&self, call: &mut Call, format: StatFormat, to: Addr) -> CallResult {
        let inode = match self.named(call)? {
            File::Input => 1,
            File::Output(Stream::Stdout) => 2,
            File::Output(Stream::Stderr) => 3,
        };
        let (size, parts) = match format {
            StatFormat::Stat64 if call.arch().is_64_bit() => (
                144,
                [
                    pack(8, &[0, inode, 1]),
                    pack(4, &[FIFO_MODE, USER_ID, USER_ID, 0]),
                    pack(8, &[0, 0, PAGE_SIZE]),
                ],
            ),
            StatFormat::Stat64 => (
                104,
                [
                    pack(8, &[0, inode]),
                    pack(4, &[FIFO_MODE, 1, USER_ID, USER_ID]),
                    pack(4, &[0, 0, 0, 0, 0, 0, PAGE_SIZE]),
                ],
            ),
            StatFormat::Statx => (
                256,
                [
                    pack(4, &[STATX_BASIC_STATS, PAGE_SIZE, 0, 0, 1, USER_ID, USER_ID]),
                    pack(2, &[FIFO_MODE, 0]),
                    pack(8, &[inode]),
                ],
            ),
        };
        let mut bytes = parts.concat();
        bytes.resize(size, 0);
        call.write(to, &bytes)
    }
}

/// The `iovec` array of `readv` or `writev`.
fn buffers(call: &Call) -> Result<Vec<(Addr, u64)>, Errno> {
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

fn errno_of(error: io::Error) -> Errno {
    if error.kind() == io::ErrorKind::BrokenPipe { Errno::BrokenPipe } else { Errno::Io }
}
