//! What every system call needs: its arguments, guest memory and error numbers.

use std::{
    io::{self, ErrorKind},
    ops::Range,
    time::Duration,
};

use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_simulator::{AccessFault, Console, Cpu, Hardware, ICC_CARRY, XCC_CARRY};

use crate::time::Now;

/// An error number, as SPARC Linux numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is an error of section 3 of the Linux manual")]
pub enum Errno {
    NotPermitted = 1,
    NoEntry = 2,
    NoProcess = 3,
    Interrupted = 4,
    Io = 5,
    BadDescriptor = 9,
    NoChild = 10,
    TryAgain = 11,
    NoMemory = 12,
    NoAccess = 13,
    BadAddress = 14,
    Exists = 17,
    OtherDevice = 18,
    NoDevice = 19,
    NotFolder = 20,
    IsFolder = 21,
    Invalid = 22,
    TooManyFiles = 24,
    NotTerminal = 25,
    FileTooLarge = 27,
    NoSpace = 28,
    NotSeekable = 29,
    ReadOnly = 30,
    BrokenPipe = 32,
    OutOfRange = 34,
    NotSupported = 45,
    TimedOut = 60,
    LinkLoop = 62,
    NameTooLong = 63,
    NotEmpty = 66,
    NotImplemented = 90,
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Errno {
        match error.kind() {
            ErrorKind::NotFound => Errno::NoEntry,
            ErrorKind::PermissionDenied => Errno::NoAccess,
            ErrorKind::AlreadyExists => Errno::Exists,
            ErrorKind::CrossesDevices => Errno::OtherDevice,
            ErrorKind::NotADirectory => Errno::NotFolder,
            ErrorKind::IsADirectory => Errno::IsFolder,
            ErrorKind::InvalidInput => Errno::Invalid,
            ErrorKind::FileTooLarge => Errno::FileTooLarge,
            ErrorKind::StorageFull => Errno::NoSpace,
            ErrorKind::ReadOnlyFilesystem => Errno::ReadOnly,
            ErrorKind::BrokenPipe => Errno::BrokenPipe,
            ErrorKind::InvalidFilename => Errno::NameTooLong,
            ErrorKind::DirectoryNotEmpty => Errno::NotEmpty,
            _ => Errno::Io,
        }
    }
}

impl From<AccessFault> for Errno {
    fn from(_: AccessFault) -> Errno {
        Errno::BadAddress
    }
}

pub(crate) type CallResult = Result<u64, Errno>;

pub(crate) fn set_result(cpu: &mut Cpu, result: CallResult) {
    cpu.set(Reg::out(0), result.unwrap_or_else(|errno| errno as u64));
    cpu.ccr &= !(ICC_CARRY | XCC_CARRY);
    if result.is_err() {
        cpu.ccr |= ICC_CARRY | XCC_CARRY;
    }
}

/// The most that one call moves through a host buffer.
pub(crate) const CHUNK: u64 = 1 << 16;

/// What a blocked thread waits for.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub awaited: Awaited,
    /// On the elapsed clock.
    pub deadline: Option<Duration>,
    /// The pc and npc of the trap, for a call that starts again.
    pub site: (Addr, Addr),
    /// Whether what it waits for has come.
    pub is_over: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    /// A wake of this futex that shares one of these bits. Earlier turns are woken first.
    Futex { address: Addr, bits: u32, turn: u64 },
    /// Only the deadline. An interrupted sleep writes what is left, as fields of this size.
    Time { remainder: Option<(Addr, usize)> },
    /// Only a signal that has a handler.
    Handler,
    /// One of these signals, to be taken with no handler.
    Signal(u64),
    /// A change in any pipe, for a read or write.
    Pipe,
    /// The same, for `poll` or `select`.
    Readiness,
}

/// A system call under way.
pub(crate) struct Call<'a> {
    pub hardware: &'a mut Hardware,
    pub console: &'a mut dyn Console,
    /// Whose table of calls it is in. The trap decides that, and not the program.
    pub table: Arch,
    /// The size of each field of its `timespec`s.
    pub time_size: usize,
    pub now: Now,
    /// What the call has to wait for, if it cannot finish yet.
    pub blocked: Option<Wait>,
    /// The bytes that it has moved, or their equivalent.
    pub work: u64,
    /// The memory that it has written.
    pub stored: Vec<Range<Addr>>,
}

impl Call<'_> {
    /// The size of a `long` or a pointer.
    pub fn word(&self) -> usize {
        self.table.word_size() as usize
    }

    pub fn argument(&self, n: u8) -> u64 {
        self.table.truncate(self.hardware.cpu.get(Reg::out(n)))
    }

    pub fn int(&self, n: u8) -> i32 {
        self.argument(n) as i32
    }

    /// A `long`.
    pub fn signed(&self, n: u8) -> i64 {
        if self.table.is_64_bit() { self.argument(n) as i64 } else { self.int(n).into() }
    }

    /// A 64-bit value, for which a 32-bit program uses two registers.
    pub fn long(&self, n: u8) -> u64 {
        match self.table.is_64_bit() {
            true => self.argument(n),
            false => self.argument(n) << 32 | self.argument(n + 1),
        }
    }

    pub fn pointer(&self, n: u8) -> Addr {
        Addr(self.argument(n))
    }

    /// An argument that may be null.
    pub fn optional_pointer(&self, n: u8) -> Option<Addr> {
        Some(self.pointer(n)).filter(|address| address.0 != 0)
    }

    /// Blocks the thread. The result that this gives is not used.
    pub fn wait(&mut self, awaited: Awaited, deadline: Option<Duration>) -> CallResult {
        let site = (self.hardware.cpu.pc, self.hardware.cpu.npc);
        self.blocked = Some(Wait { awaited, deadline, site, is_over: false });
        Ok(0)
    }

    /// Reads `N` unsigned fields of `size` bytes each.
    pub fn read_fields<const N: usize>(&self, from: Addr, size: usize) -> Result<[u64; N], Errno> {
        let mut fields = [[0; 8]; N];
        for (index, field) in fields.iter_mut().enumerate() {
            self.hardware.memory.read(from.plus((index * size) as u64), &mut field[8 - size..])?;
        }
        Ok(fields.map(u64::from_be_bytes))
    }

    /// Writes fields of `size` bytes each, and gives the usual result of 0.
    pub fn write_fields(&mut self, to: Addr, size: usize, fields: &[u64]) -> CallResult {
        self.write(to, &pack(size, fields))
    }

    /// The same at the argument `n`, unless that is null.
    pub fn write_optional(&mut self, n: u8, size: usize, fields: &[u64]) -> CallResult {
        self.optional_pointer(n).map_or(Ok(0), |to| self.write_fields(to, size, fields))
    }

    /// Writes bytes, and gives the usual result of 0.
    pub fn write(&mut self, to: Addr, bytes: &[u8]) -> CallResult {
        self.hardware.memory.write(to, bytes)?;
        let end = to.plus(bytes.len() as u64);
        match self.stored.last_mut() {
            Some(last) if last.end == to => last.end = end,
            _ => self.stored.push(to..end),
        }
        self.work += bytes.len() as u64;
        Ok(0)
    }
}

/// The low `size` bytes of each field, big-endian.
pub(crate) fn pack(size: usize, fields: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size * fields.len());
    fields.iter().for_each(|field| bytes.extend_from_slice(&field.to_be_bytes()[8 - size..]));
    bytes
}
