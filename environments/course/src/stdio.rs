//! Streams. Nothing is buffered, so output is never lost and keeps its order with system calls.

use std::collections::BTreeMap;

use sparcwalk_isa::Addr;
use sparcwalk_linux::{MAX_DESCRIPTORS, SystemCall, open_flags::*};
use sparcwalk_simulator::{Access, Cause, FRUITLESS_READ_LIMIT, Limit, TEXT_LIMIT};

use crate::{
    blocks::pieces,
    call::{Call, Result},
    files::error_text,
    numbers::Input,
    scanf::{Scanned, scan},
};

pub(crate) const STDIN: u64 = 0;
pub(crate) const STDOUT: u64 = 1;
pub(crate) const STDERR: u64 = 2;

const SEEK_CUR: u64 = 1;

const BUFFER_BYTES: usize = 4096;

pub(crate) const SOLARIS_FILE_SIZE: u64 = 16;
const SUNOS_FILE_SIZE: u64 = 20;
/// Where a `FILE` holds its descriptor.
const DESCRIPTOR_OFFSET: u64 = 8;
/// The flags that the macros `feof` and `ferror` test on Solaris and SunOS.
const IO_EOF: u8 = 0x10;
const IO_ERROR: u8 = 0x20;

/// Where a `FILE` has the byte with those flags. The byte that `fileno` reads comes next.
fn flag_offset(file_size: u64) -> u64 {
    if file_size == SUNOS_FILE_SIZE { 17 } else { 12 }
}

/// Solaris has `O_CREAT`, `O_TRUNC` and `O_EXCL` one bit lower than SunOS and Linux do.
pub(crate) fn linux_flags(flags: u64) -> u64 {
    const SOLARIS_CREAT: u64 = 0x100;
    if flags & SOLARIS_CREAT == 0 { flags } else { flags & 0xff | (flags & 0x700) << 1 }
}

#[derive(Clone, Default)]
pub(crate) struct Streams {
    by_descriptor: BTreeMap<u64, Stream>,
    /// The `FILE` of each descriptor that has one.
    files: BTreeMap<u64, Addr>,
    /// The stream that the current routine has used.
    used: Option<u64>,
    fruitless_reads: u32,
    pub errno: u64,
}

impl Streams {
    /// `standard` is where the first three lie, if the program names them.
    pub fn new(standard: Option<Addr>, file_size: u64) -> Streams {
        let file = |descriptor| Some((descriptor, standard?.plus(descriptor * file_size)));
        Streams { files: (STDIN..=STDERR).filter_map(file).collect(), ..Streams::default() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Stream {
    /// A byte that has been looked at or put back.
    pub ahead: Option<u8>,
    pub has_ended: bool,
    pub has_failed: bool,
}

/// A stream as `scanf` reads it.
struct Reading<'c, 'a> {
    call: &'c mut Call<'a>,
    descriptor: u64,
    failure: Option<Cause>,
    taken: usize,
}

impl Input for Reading<'_, '_> {
    fn peek(&mut self) -> Option<u8> {
        if self.taken > TEXT_LIMIT {
            self.failure = Some(Limit::Text.into());
            return None;
        }
        self.call.peek(self.descriptor).map_err(|cause| self.failure = Some(cause)).ok()?
    }

    fn advance(&mut self) {
        self.call.stream(self.descriptor).ahead = None;
        self.taken += 1;
    }
}

impl Call<'_> {
    pub fn stream(&mut self, descriptor: u64) -> &mut Stream {
        // The numbers that no file can have share a stream.
        let descriptor = descriptor.min(MAX_DESCRIPTORS as u64);
        self.course.streams.used = Some(descriptor);
        self.course.streams.by_descriptor.entry(descriptor).or_default()
    }

    /// The descriptor of the `FILE` that the next argument points to.
    pub fn file(&mut self) -> Result<u64> {
        let file = self.pointer()?;
        self.descriptor_of(file)
    }

    fn descriptor_of(&self, file: Addr) -> Result<u64> {
        self.load_number(file.plus(DESCRIPTOR_OFFSET), 4)
    }

    /// Shows the state of the stream that was just used in its `FILE`, whose buffer stays empty.
    pub fn update_file(&mut self) {
        let streams = &mut self.course.streams;
        let Some(descriptor) = streams.used.take() else { return };
        if let (Some(file), Some(stream)) =
            (streams.files.get(&descriptor), streams.by_descriptor.get(&descriptor))
        {
            let flags =
                u8::from(stream.has_ended) * IO_EOF + u8::from(stream.has_failed) * IO_ERROR;
            let place = file.plus(flag_offset(self.course.layout.file_size));
            // The program's own `__iob` may be anything at all.
            self.hardware.memory.write(*file, &[0; 4]).ok();
            self.hardware.memory.write(place, &[flags]).ok();
        }
    }

    /// Gives how many bytes were written, or -1.
    pub fn put(&mut self, descriptor: u64, bytes: &[u8]) -> Result<i64> {
        let buffer = self.buffer();
        for piece in bytes.chunks(BUFFER_BYTES) {
            self.hardware.memory.write(Addr(buffer), piece)?;
            if self.system(SystemCall::Write, &[descriptor, buffer, piece.len() as u64])?.is_none()
            {
                self.stream(descriptor).has_failed = true;
                return Ok(-1);
            }
        }
        Ok(bytes.len() as i64)
    }

    pub fn peek(&mut self, descriptor: u64) -> Result<Option<u8>> {
        if let Stream { ahead: None, has_ended: false, .. } = self.stream(descriptor) {
            let buffer = self.buffer();
            let reply = self.system(SystemCall::Read, &[descriptor, buffer, 1])?;
            let [byte] = self.hardware.memory.load(Addr(buffer))?;
            let stream = self.stream(descriptor);
            (stream.ahead, stream.has_ended) =
                ((reply == Some(1)).then_some(byte), reply == Some(0));
            stream.has_failed |= reply.is_none();
        }
        Ok(self.stream(descriptor).ahead)
    }

    fn note_read(&mut self, has_found: bool) -> Result<()> {
        let count = &mut self.course.streams.fruitless_reads;
        *count = if has_found { 0 } else { FRUITLESS_READ_LIMIT.min(*count + 1) };
        if *count == FRUITLESS_READ_LIMIT { Err(Cause::EndlessReading) } else { Ok(()) }
    }

    /// Up to `most` bytes, and no further than the first `last`.
    pub fn get(&mut self, descriptor: u64, most: u64, last: Option<u8>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < most && (last.is_none() || bytes.last() != last.as_ref()) {
            let Some(byte) = self.peek(descriptor)? else { break };
            self.stream(descriptor).ahead = None;
            bytes.push(byte);
            if bytes.len() > TEXT_LIMIT {
                return Err(Limit::Text.into());
            }
        }
        self.note_read(!bytes.is_empty() || most == 0).map(|()| bytes)
    }

    /// `fread`, in bytes.
    pub fn read_block(&mut self, descriptor: u64, start: Addr, length: u64) -> Result<u64> {
        let (buffer, mut done) = (self.buffer(), 0);
        while done < length
            && let Some(first) = self.peek(descriptor)?
        {
            self.stream(descriptor).ahead = None;
            let most = (length - done - 1).min(BUFFER_BYTES as u64);
            let arguments = [descriptor, buffer, most];
            let count = if most == 0 { None } else { self.system(SystemCall::Read, &arguments)? };
            let count = count.unwrap_or(0).min(most);
            let rest = self.load_piece(Addr(buffer), count)?;
            self.store(start.plus(done), &[&[first], &rest[..]].concat())?;
            done += 1 + count;
        }
        self.note_read(done > 0 || length == 0).map(|()| done)
    }

    /// `fwrite`, in bytes.
    pub fn write_block(&mut self, descriptor: u64, start: Addr, length: u64) -> Result<u64> {
        self.hardware.memory.check(Access::Load, start, length)?;
        for (done, size) in pieces(length) {
            let bytes = self.load_piece(start.plus(done), size)?;
            if self.put(descriptor, &bytes)? < 0 {
                return Ok(done);
            }
        }
        Ok(length)
    }

    /// A byte, or -1 at the end.
    pub fn get_char(&mut self, descriptor: u64) -> Result<i64> {
        Ok(self.get(descriptor, 1, None)?.first().map_or(-1, |byte| (*byte).into()))
    }

    pub fn scan(&mut self, descriptor: u64, format: &[u8]) -> Result<Scanned> {
        let word = self.word_size();
        let mut reading = Reading { call: self, descriptor, failure: None, taken: 0 };
        let scanned = scan(format, &mut reading, word);
        reading.failure.map_or(Ok(()), Err)?;
        // A format that stores nothing may still have skipped something.
        let skips = scanned.result == 0 && format.contains(&b'*');
        self.note_read(scanned.result > 0 || skips).map(|()| scanned)
    }

    /// Stores what was scanned through the arguments that are left.
    pub fn assign(&mut self, scanned: Scanned) -> Result<i64> {
        for item in &scanned.items {
            let place = self.pointer()?;
            self.store(place, item)?;
        }
        Ok(scanned.result)
    }

    /// One word from standard input, or else what `scanf` would return.
    pub fn scan_word(&mut self, format: &[u8]) -> Result<std::result::Result<i32, i64>> {
        let Scanned { items, result } = self.scan(STDIN, format)?;
        Ok(items.concat().try_into().map(i32::from_be_bytes).map_err(|_| result))
    }

    /// Opens the path and the mode that come next among the arguments.
    fn open_named(&mut self) -> Result<Option<u64>> {
        let (path, mode) = (self.word()?, self.text()?);
        let (access, more) = match mode.first() {
            Some(b'w') => (O_WRONLY, O_CREAT | O_TRUNC),
            Some(b'a') => (O_WRONLY, O_CREAT | O_APPEND),
            _ => (0, 0),
        };
        let flags = more | if mode.contains(&b'+') { O_RDWR } else { access };
        self.system(SystemCall::Open, &[path, flags as u64, 0o666])
    }

    pub fn fopen(&mut self) -> Result<u64> {
        let Some(descriptor) = self.open_named()? else { return Ok(0) };
        let file = self.fdopen(descriptor)?;
        if file == 0 {
            return self.system(SystemCall::Close, &[descriptor]).map(|_| 0);
        }
        Ok(file)
    }

    pub fn fdopen(&mut self, descriptor: u64) -> Result<u64> {
        let size = self.course.layout.file_size;
        let file = Addr(self.allocate_zeros(size)?);
        if file.0 != 0 {
            *self.stream(descriptor) = Stream::default();
            self.course.streams.files.insert(descriptor, file);
            self.store_number(file.plus(DESCRIPTOR_OFFSET), descriptor, 4)?;
            self.store_number(file.plus(flag_offset(size) + 1), descriptor, 1)?;
        }
        Ok(file.0)
    }

    /// The stream keeps its descriptor.
    pub fn freopen(&mut self) -> Result<u64> {
        let Some(opened) = self.open_named()? else { return Ok(0) };
        let file = self.pointer()?;
        let descriptor = self.descriptor_of(file)?;
        if opened != descriptor {
            self.system_or_minus_one(SystemCall::Dup2, &[opened, descriptor])?;
            self.system_or_minus_one(SystemCall::Close, &[opened])?;
        }
        *self.stream(descriptor) = Stream::default();
        Ok(file.0)
    }

    pub fn getline(&mut self) -> Result<i64> {
        let (place, room, descriptor) = (self.pointer()?, self.pointer()?, self.file()?);
        let (line, word) = (self.get(descriptor, u64::MAX, Some(b'\n'))?, self.word_size());
        let (mut block, size) = (self.load_number(place, word)?, line.len() as u64 + 1);
        if block == 0 || self.load_number(room, word)? < size {
            block = self.reallocate(block, size)?;
            if block == 0 {
                return Ok(-1);
            }
            self.store_number(place, block, word)?;
            self.store_number(room, size, word)?;
        }
        if line.is_empty() {
            return Ok(-1);
        }
        self.store_string(Addr(block), &line).map(|()| line.len() as i64)
    }

    pub fn fclose(&mut self) -> Result<i64> {
        let descriptor = self.file()?;
        self.course.streams.by_descriptor.remove(&descriptor);
        self.course.streams.files.remove(&descriptor);
        self.system_or_minus_one(SystemCall::Close, &[descriptor])
    }

    /// Gives the new offset, or -1.
    pub fn seek(&mut self, descriptor: u64, offset: u64, whence: u64) -> Result<i64> {
        let is_ahead = whence == SEEK_CUR && self.stream(descriptor).ahead.is_some();
        let offset = offset.wrapping_sub(is_ahead.into());
        let reached = self.system_or_minus_one(SystemCall::Lseek, &[descriptor, offset, whence])?;
        if reached >= 0 {
            *self.stream(descriptor) = Stream::default();
        }
        Ok(reached)
    }

    pub fn tell(&mut self, descriptor: u64) -> Result<i64> {
        let offset = self.system_or_minus_one(SystemCall::Lseek, &[descriptor, 0, SEEK_CUR])?;
        Ok(offset - i64::from(offset > 0 && self.stream(descriptor).ahead.is_some()))
    }

    pub fn perror(&mut self) -> Result<i64> {
        let mut text = self.optional_text()?;
        let errno = match self.course.layout.errno {
            Some(errno) => u32::from_be_bytes(self.hardware.memory.load(errno)?).into(),
            None => self.course.streams.errno,
        };
        let cause = error_text(errno);
        text.extend(if text.is_empty() { &b""[..] } else { b": " });
        self.put(STDERR, &[&text, cause.as_bytes(), b"\n"].concat())
    }
}
