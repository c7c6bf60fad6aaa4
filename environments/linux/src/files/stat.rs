//! What the guest learns of a file: its kind, size and count of names, and nothing else of the host.

use std::collections::BTreeMap;

use sparcwalk_isa::Arch;
use sparcwalk_simulator::PAGE_SIZE;

use super::{
    Files, Object, OpenFile,
    inode::{Attributes, Inode, Kind, Place},
    names::Location,
    volume::listing_bytes,
};
use crate::{
    USER_ID,
    call::{CHUNK, Call, CallResult, Errno, pack},
    time::START_TIME,
};

const STATX_BASIC_STATS: u64 = 0x7ff;
/// The most files whose numbers are remembered.
const NUMBER_LIMIT: usize = 1 << 20;
/// The most bytes of names that are kept for the folders that are open.
const NAME_BYTES_LIMIT: usize = 64 << 20;

/// Numbers files in the order in which the guest first sees them.
#[derive(Clone, Default)]
pub(super) struct Inodes {
    numbers: BTreeMap<Inode, u64>,
    last: u64,
}

impl Inodes {
    /// Past the limit, files that were seen before get new numbers.
    fn of(&mut self, inode: Inode) -> u64 {
        if self.numbers.len() > NUMBER_LIMIT {
            self.numbers.clear();
        }
        *self.numbers.entry(inode).or_insert_with(|| {
            self.last += 1;
            self.last
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum StatFormat {
    Stat,
    Stat64,
    Statx,
}

pub(super) struct Status {
    kind: Kind,
    inode: u64,
    size: u64,
    links: u64,
}

impl Status {
    /// The layouts are those of the kernel's `asm/stat.h` and `linux/stat.h`.
    pub fn bytes(&self, format: StatFormat, arch: Arch) -> Vec<u8> {
        let Status { kind, inode, size, links } = *self;
        let (device, permissions) = match kind {
            Kind::Pipe => (2, 0o600),
            Kind::Device => (2, 0o666),
            Kind::Folder => (1, 0o755),
            Kind::File => (1, 0o644),
            Kind::Symlink => (1, 0o777),
        };
        let (mode, blocks) = ((kind as u64) << 12 | permissions, size.div_ceil(512));
        let (user, time) = (USER_ID, START_TIME.as_secs());
        let times = [time, 0, time, 0, time, 0];
        let fields: &[(usize, &[u64])] = match (format, arch.is_64_bit()) {
            (StatFormat::Stat, true) => &[
                (4, &[device, 0]),
                (8, &[inode]),
                (4, &[mode, links << 16, user, user, 0, 0]),
                (8, &[size, time, time, time, PAGE_SIZE, blocks, 0, 0]),
            ],
            (StatFormat::Stat, false) => &[
                (4, &[device << 16, inode]),
                (2, &[mode, links, user, user, 0, 0]),
                (4, &[size]),
                (4, &times),
                (4, &[PAGE_SIZE, blocks, 0, 0]),
            ],
            (StatFormat::Stat64, true) => &[
                (8, &[device, inode, links]),
                (4, &[mode, user, user, 0]),
                (8, &[0, size, PAGE_SIZE, blocks]),
                (8, &times),
                (8, &[0; 3]),
            ],
            (StatFormat::Stat64, false) => &[
                (8, &[device, inode]),
                (4, &[mode, links, user, user]),
                (8, &[0, 0, size]),
                (4, &[PAGE_SIZE, 0, 0, blocks]),
                (4, &times),
                (4, &[0; 2]),
            ],
            (StatFormat::Statx, _) => &[
                (4, &[STATX_BASIC_STATS, PAGE_SIZE, 0, 0, links, user, user, mode << 16]),
                (8, &[inode, size, blocks, 0, time, 0]),
                (8, &times),
                (4, &[0, 0, 0, device]),
                (8, &[0; 14]),
            ],
        };
        fields.iter().flat_map(|(size, fields)| pack(*size, fields)).collect()
    }
}

impl Files {
    pub(super) fn status_of_folder(&mut self, folder: &Location) -> Result<Status, Errno> {
        self.status_of_place(&self.names.place(folder)?)
    }

    pub(super) fn status_of_place(&mut self, place: &Place) -> Result<Status, Errno> {
        self.names.volume.find(place).and_then(|inode| self.status_of(inode))
    }

    fn status_of(&mut self, inode: Inode) -> Result<Status, Errno> {
        let Attributes { kind, size, links, .. } = self.names.volume.attributes(inode)?;
        Ok(Status { kind, inode: self.inodes.of(inode), size, links })
    }

    pub(super) fn status_of_descriptor(&mut self, number: i32) -> Result<Status, Errno> {
        let inode = self.descriptor(number)?.key + 1;
        let kind = match self.get(number)?.object.clone() {
            Object::File(file) => return self.status_of(file),
            Object::Folder(location, ..) => return self.status_of_folder(&location),
            Object::Generated(_) => Kind::File,
            Object::Null | Object::Zero | Object::Random => Kind::Device,
            Object::Input | Object::Output(_) | Object::Pipe(_) => Kind::Pipe,
        };
        Ok(Status { kind, inode, size: 0, links: 1 })
    }

    pub(super) fn stat_descriptor(&mut self, call: &mut Call, format: StatFormat) -> CallResult {
        let status = self.status_of_descriptor(call.int(0))?;
        call.write(call.pointer(1), &status.bytes(format, call.table))
    }

    /// `getdents64`. A folder's offset counts its entries.
    pub(super) fn read_folder(&mut self, call: &mut Call) -> CallResult {
        let file = self.get(call.int(0))?.clone();
        let Object::Folder(location, mut entries, mut size) = file.object else {
            return Err(Errno::NotFolder);
        };
        let place = self.names.place(&location)?;
        if file.offset == 0 {
            let held =
                |open: &OpenFile| if let Object::Folder(.., size) = open.object { size } else { 0 };
            let others = self.open.values().map(held).sum::<usize>() - size;
            entries = self.names.volume.list(&place)?;
            size = listing_bytes(&entries);
            if others + size > NAME_BYTES_LIMIT {
                return Err(Errno::NoMemory);
            }
        }
        let (mut bytes, mut offset) = (Vec::new(), file.offset);
        for (name, inode, kind) in entries.iter().skip(offset as usize) {
            let length = (20 + name.len()).next_multiple_of(8);
            let end = bytes.len() + length;
            if end as u64 > call.argument(2).min(CHUNK) {
                break;
            }
            offset += 1;
            let inode = self.inodes.of(*inode);
            bytes.extend([pack(8, &[inode, offset]), pack(2, &[length as u64])].concat());
            bytes.push(*kind as u8);
            bytes.extend(name.bytes());
            bytes.resize(end, 0);
        }
        if bytes.is_empty() && offset < entries.len() as u64 {
            return Err(Errno::Invalid);
        }
        call.write(call.pointer(1), &bytes)?;
        let file = self.get(call.int(0))?;
        (file.object, file.offset) = (Object::Folder(location, entries, size), offset);
        Ok(bytes.len() as u64)
    }
}
