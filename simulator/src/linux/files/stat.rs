//! What the guest learns of a file: its kind and size, and nothing else of the host.

use sparcwalk_isa::Arch;

use super::host::{Kind, Place};
use super::{Files, Object};
use crate::linux::call::{CHUNK, Call, CallResult, Errno, pack};
use crate::linux::{USER_ID, clock::START_TIME};
use crate::memory::PAGE_SIZE;

const STATX_BASIC_STATS: u64 = 0x7ff;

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
}

impl Status {
    /// The layouts are those of the kernel's `asm/stat.h` and `linux/stat.h`.
    pub fn bytes(&self, format: StatFormat, arch: Arch) -> Vec<u8> {
        let Status { kind, inode, size } = *self;
        let (device, permissions) = match kind {
            Kind::Pipe => (2, 0o600),
            Kind::Device => (2, 0o666),
            Kind::Folder => (1, 0o755),
            Kind::File => (1, 0o644),
            Kind::Link => (1, 0o777),
        };
        let (mode, blocks) = ((kind as u64) << 12 | permissions, size.div_ceil(512));
        let (user, time) = (USER_ID, START_TIME.as_secs());
        let times = [time, 0, time, 0, time, 0];
        let fields: &[(usize, &[u64])] = match (format, arch.is_64_bit()) {
            (StatFormat::Stat, true) => &[
                (4, &[device, 0]),
                (8, &[inode]),
                (4, &[mode, 1 << 16, user, user, 0, 0]),
                (8, &[size, time, time, time, PAGE_SIZE, blocks, 0, 0]),
            ],
            (StatFormat::Stat, false) => &[
                (4, &[device << 16, inode]),
                (2, &[mode, 1, user, user, 0, 0]),
                (4, &[size]),
                (4, &times),
                (4, &[PAGE_SIZE, blocks, 0, 0]),
            ],
            (StatFormat::Stat64, true) => &[
                (8, &[device, inode, 1]),
                (4, &[mode, user, user, 0]),
                (8, &[0, size, PAGE_SIZE, blocks]),
                (8, &times),
                (8, &[0; 3]),
            ],
            (StatFormat::Stat64, false) => &[
                (8, &[device, inode]),
                (4, &[mode, 1, user, user]),
                (8, &[0, 0, size]),
                (4, &[PAGE_SIZE, 0, 0, blocks]),
                (4, &times),
                (4, &[0; 2]),
            ],
            (StatFormat::Statx, _) => &[
                (4, &[STATX_BASIC_STATS, PAGE_SIZE, 0, 0, 1, user, user, mode << 16]),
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
    fn inode(&mut self, place: &Place) -> u64 {
        let next = self.inodes.len() as u64 + 1;
        *self.inodes.entry(place.clone()).or_insert(next)
    }

    pub(super) fn status_of_place(&mut self, place: &Place) -> Result<Status, Errno> {
        let (kind, size) = self.names.host.inspect(place)?;
        Ok(Status { kind, inode: self.inode(place), size })
    }

    pub(super) fn status_of_descriptor(&mut self, number: i32) -> Result<Status, Errno> {
        let inode = self.descriptor(number)?.key + 1;
        match self.get(number)?.object.clone() {
            Object::File(file) => {
                let size = self.names.host.size(&file)?;
                Ok(Status { kind: Kind::File, inode: self.inode(&file.place), size })
            }
            Object::Folder(location, _) => {
                self.status_of_place(&self.names.place(&location).ok_or(Errno::NoEntry)?)
            }
            Object::Null | Object::Zero | Object::Random => {
                Ok(Status { kind: Kind::Device, inode, size: 0 })
            }
            _ => Ok(Status { kind: Kind::Pipe, inode, size: 0 }),
        }
    }

    pub(super) fn stat_descriptor(&mut self, call: &mut Call, format: StatFormat) -> CallResult {
        let status = self.status_of_descriptor(call.int(0))?;
        call.write(call.pointer(1), &status.bytes(format, call.arch()))
    }

    /// `getdents64`. A folder's offset counts its entries.
    pub(super) fn read_folder(&mut self, call: &mut Call) -> CallResult {
        let file = self.get(call.int(0))?.clone();
        let Object::Folder(location, mut entries) = file.object else {
            return Err(Errno::NotFolder);
        };
        let place = self.names.place(&location).ok_or(Errno::NoEntry)?;
        if file.offset == 0 {
            entries = [".", ".."].map(|name| (name.to_owned(), Kind::Folder)).into();
            entries.extend(self.names.host.list(&place)?);
        }
        let (mut bytes, mut offset) = (Vec::new(), file.offset);
        for (name, kind) in entries.iter().skip(offset as usize) {
            let length = (20 + name.len()).next_multiple_of(8);
            let end = bytes.len() + length;
            if end as u64 > call.argument(2).min(CHUNK) {
                break;
            }
            offset += 1;
            let inode = self.inode(&Place { path: place.path.join(name), ..place });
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
        (file.object, file.offset) = (Object::Folder(location, entries), offset);
        Ok(bytes.len() as u64)
    }
}
