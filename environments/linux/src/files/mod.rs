//! Descriptors and what they lead to. The three standard streams look like pipes whatever the host
//! has, so that runs are the same.

mod control;
#[cfg_attr(target_family = "wasm", path = "no_host.rs")]
mod host;
mod inode;
mod mapping;
mod names;
mod originals;
mod overlay;
mod paths;
mod poll;
mod stat;
mod statfs;
mod transfer;
mod volume;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use inode::Inode;
use mapping::{Residents, SharedMapping};
use names::{Location, Names};
use sparcwalk_simulator::{Config, Limit, Random, Stream};
use stat::{Inodes, StatFormat};
use volume::Listing;

use crate::{
    LoadError, SystemCall,
    call::{Call, CallResult, Errno},
    open_flags::*,
    resources::Limits,
};

#[derive(Clone)]
enum Object {
    Input,
    Output(Stream),
    Null,
    Zero,
    Random,
    /// An end of the pipe with this key.
    Pipe(u64),
    File(Inode),
    /// A file of `/proc`.
    Generated(Arc<[u8]>),
    /// With its entries as they were when the guest began to read them, and their size.
    Folder(Location, Listing, usize),
}

/// What duplicated descriptors share.
#[derive(Clone)]
struct OpenFile {
    object: Object,
    flags: i32,
    offset: u64,
    /// The path by which the guest opened it.
    name: String,
    /// Where the start of the file was last mapped.
    mapped_at: Option<u64>,

    is_in_sysroot: bool,
}

impl OpenFile {
    fn new(object: Object, flags: i32, name: &str) -> OpenFile {
        let flags = flags & (O_ACCMODE | O_APPEND | O_NONBLOCK);
        let name = name.to_owned();
        OpenFile { object, flags, offset: 0, name, mapped_at: None, is_in_sysroot: false }
    }

    fn is_readable(&self) -> bool {
        self.flags & O_ACCMODE != O_WRONLY
    }

    fn is_writable(&self) -> bool {
        self.flags & O_ACCMODE != 0
    }
}

#[derive(Clone, Copy)]
struct Descriptor {
    key: u64,
    closes_on_exec: bool,
}

#[derive(Clone)]
pub(crate) struct Files {
    descriptors: BTreeMap<i32, Descriptor>,
    open: BTreeMap<u64, OpenFile>,
    pipes: BTreeMap<u64, VecDeque<u8>>,
    next_key: u64,
    names: Names,
    inodes: Inodes,
    shared: Vec<SharedMapping>,
    residents: Residents,
    /// Standard input that has been taken from the console, and that the guest has yet to read.
    input: VecDeque<u8>,
    pub limits: Limits,
    /// Whether a call has passed `RLIMIT_FSIZE`, for which its thread has yet to get a signal.
    pub passed_size_limit: bool,
    random: Random,
    /// Whether a pipe has changed since the threads that wait for one were last told.
    pub pipes_changed: bool,
    has_explained_refusal: bool,
}

impl Files {
    /// How many items a call may have to look through.
    pub fn table_size(&self) -> usize {
        self.descriptors.len() + self.shared.len()
    }

    /// What the host has done since this was last asked.
    pub fn take_work(&mut self) -> Result<u64, Limit> {
        self.names.volume.take_work()
    }

    pub fn new(config: &Config) -> Result<Files, LoadError> {
        let streams = [
            OpenFile::new(Object::Input, 0, ""),
            OpenFile::new(Object::Output(Stream::Stdout), O_WRONLY, ""),
            OpenFile::new(Object::Output(Stream::Stderr), O_WRONLY, ""),
        ];
        let descriptor = |key| Descriptor { key, closes_on_exec: false };
        Ok(Files {
            descriptors: (0..).zip((0..3).map(descriptor)).collect(),
            open: (0..).zip(streams).collect(),
            pipes: BTreeMap::new(),
            next_key: 3,
            names: Names::new(config)?,
            inodes: Inodes::default(),
            shared: Vec::new(),
            residents: Residents::new(),
            input: VecDeque::new(),
            limits: Limits::new(config.stack),
            passed_size_limit: false,
            random: Random(config.seed),
            pipes_changed: false,
            has_explained_refusal: false,
        })
    }

    /// `None` if the call is not about files.
    pub fn call(&mut self, name: SystemCall, call: &mut Call) -> Option<CallResult> {
        use SystemCall::*;
        let first = call.int(0);
        Some(match name {
            Close => self.close(first),
            Dup => self.duplicate(first, 0, 0),
            Dup2 => self.duplicate_as(first, call.int(1), 0),
            Dup3 if first == call.int(1) => Err(Errno::Invalid),
            Dup3 => self.duplicate_as(first, call.int(1), call.int(2)),
            Fcntl | Fcntl64 => self.control(call),
            Ioctl => self.control_device(call),
            Flock | Fadvise64 | Fadvise6464 => self.get(first).map(|_| 0),
            Fsync | Fdatasync => self.synchronize(first, call),
            // This one gives the second descriptor in `%o1`.
            Pipe => self.make_pipe(0).map(|[reader, writer]| {
                call.hardware.cpu.set(sparcwalk_isa::Reg::out(1), writer);
                reader
            }),
            Pipe2 => call
                .write_fields(call.pointer(0), 4, &[0, 0])
                .and_then(|_| self.make_pipe(call.int(1)))
                .and_then(|ends| call.write_fields(call.pointer(0), 4, &ends)),
            Fstat => self.stat_descriptor(call, StatFormat::Stat),
            Fstat64 => self.stat_descriptor(call, StatFormat::Stat64),
            Fstatfs | Fstatfs64 => {
                self.file_system_of(first).and_then(|it| it.write(call, name == Fstatfs64))
            }
            Getdents64 => self.read_folder(call),
            _ => return self.transfer_call(name, call).or_else(|| self.path_call(name, call)),
        })
    }

    fn descriptor(&self, number: i32) -> Result<Descriptor, Errno> {
        self.descriptors.get(&number).copied().ok_or(Errno::BadDescriptor)
    }

    fn get(&mut self, number: i32) -> Result<&mut OpenFile, Errno> {
        self.open.get_mut(&self.descriptor(number)?.key).ok_or(Errno::BadDescriptor)
    }

    fn inode(&mut self, number: i32) -> Result<Inode, Errno> {
        match &self.get(number)?.object {
            Object::File(file) => Ok(*file),
            _ => Err(Errno::Invalid),
        }
    }

    fn free_number(&self, lowest: i32) -> Result<i32, Errno> {
        let is_free = |number: &i32| !self.descriptors.contains_key(number);
        (lowest..self.limits.descriptors()).find(is_free).ok_or(Errno::TooManyFiles)
    }

    fn add(&mut self, object: Object, flags: i32, name: &str) -> CallResult {
        let (number, key) = (self.free_number(0)?, self.next_key);
        self.next_key += 1;
        self.open.insert(key, OpenFile::new(object, flags, name));
        self.descriptors.insert(number, Descriptor { key, closes_on_exec: flags & O_CLOEXEC != 0 });
        Ok(number as u64)
    }

    fn close(&mut self, number: i32) -> CallResult {
        let Descriptor { key, .. } =
            self.descriptors.remove(&number).ok_or(Errno::BadDescriptor)?;
        if self.descriptors.values().any(|other| other.key == key) {
            return Ok(0);
        }
        match self.open.remove(&key).map(|closed| closed.object) {
            Some(Object::Pipe(pipe)) => {
                self.pipes_changed = true;
                if self.pipe_ends(pipe).next().is_none() {
                    self.pipes.remove(&pipe);
                }
            }
            Some(Object::File(file)) => self.close_if_unused(file),
            _ => {}
        }
        Ok(0)
    }

    fn synchronize(&mut self, number: i32, call: &mut Call) -> CallResult {
        if !matches!(self.get(number)?.object, Object::Folder(..)) {
            let file = self.inode(number)?;
            self.write_back_file(file, 0..u64::MAX, &mut call.hardware.memory)?;
        }
        Ok(0)
    }

    fn close_if_unused(&mut self, file: Inode) {
        let holds = |open: &OpenFile| matches!(open.object, Object::File(it) if it == file);
        if !self.open.values().any(holds) && !self.is_mapped(file) {
            self.names.volume.close(file);
        }
    }

    /// Gives the file another descriptor: the first free one from `lowest` up.
    fn duplicate(&mut self, old: i32, lowest: i32, flags: i32) -> CallResult {
        if !(0..self.limits.descriptors()).contains(&lowest) {
            return Err(Errno::Invalid);
        }
        self.duplicate_as(old, self.free_number(lowest)?, flags)
    }

    fn duplicate_as(&mut self, old: i32, new: i32, flags: i32) -> CallResult {
        let Descriptor { key, .. } = self.descriptor(old)?;
        if !(0..self.limits.descriptors()).contains(&new) {
            return Err(Errno::BadDescriptor);
        }
        if new != old {
            self.close(new).ok();
            self.descriptors
                .insert(new, Descriptor { key, closes_on_exec: flags & O_CLOEXEC != 0 });
        }
        Ok(new as u64)
    }

    fn make_pipe(&mut self, flags: i32) -> Result<[u64; 2], Errno> {
        self.free_number(self.free_number(0)? + 1)?;
        let (pipe, flags) = (self.next_key, flags & (O_NONBLOCK | O_CLOEXEC));
        self.pipes.insert(pipe, VecDeque::new());
        Ok([
            self.add(Object::Pipe(pipe), flags, "")?,
            self.add(Object::Pipe(pipe), flags | O_WRONLY, "")?,
        ])
    }

    fn pipe_ends(&self, pipe: u64) -> impl Iterator<Item = &OpenFile> {
        self.open.values().filter(move |end| matches!(end.object, Object::Pipe(key) if key == pipe))
    }
}
