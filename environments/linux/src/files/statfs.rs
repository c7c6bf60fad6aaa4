//! `statfs` and its kin. They say nothing of the host: every folder seems to be on an empty tmpfs.

use sparcwalk_simulator::PAGE_SIZE;

use super::{Files, Object, inode::Place, transfer::FILE_SIZE_LIMIT, volume::NAME_MAX};
use crate::call::{Call, CallResult, Errno, pack};

const ST_RDONLY: u64 = 0x1;
/// Says that the other flags are filled in.
const ST_VALID: u64 = 0x20;

/// The kinds are numbered as in the kernel's `linux/magic.h`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Magic {
    Tmpfs = 0x0102_1994,
    Pipefs = 0x5049_5045,
    Proc = 0x9fa0,
}

pub(super) struct FileSystem {
    magic: Magic,
    is_read_only: bool,
}

impl FileSystem {
    /// The layouts are those of the kernel's `asm-generic/statfs.h`. `statfs64` has counts of 64
    /// bits, and takes the size of its result before the address.
    pub fn write(self, call: &mut Call, is_statfs64: bool) -> CallResult {
        let word = call.word();
        let count_size = if is_statfs64 { 8 } else { word };
        let count = if self.magic == Magic::Tmpfs { FILE_SIZE_LIMIT / PAGE_SIZE } else { 0 };
        let flags = ST_VALID | if self.is_read_only { ST_RDONLY } else { 0 };
        let mut bytes = pack(word, &[self.magic as u64, PAGE_SIZE]);
        bytes.extend(pack(count_size, &[count; 5]));
        bytes.extend(pack(4, &[0, 0]));
        bytes.extend(pack(word, &[NAME_MAX as u64, PAGE_SIZE, flags, 0, 0, 0, 0]));
        bytes.resize(bytes.len().next_multiple_of(count_size), 0);
        if is_statfs64 && call.argument(1) != bytes.len() as u64 {
            return Err(Errno::Invalid);
        }
        call.write(call.pointer(1 + u8::from(is_statfs64)), &bytes)
    }
}

impl Files {
    pub(super) fn file_system_at(&mut self, place: &Place) -> Result<FileSystem, Errno> {
        self.names.volume.find(place)?;
        Ok(FileSystem { magic: Magic::Tmpfs, is_read_only: !self.names.volume.is_writable(place) })
    }

    pub(super) fn file_system_of(&mut self, number: i32) -> Result<FileSystem, Errno> {
        let file = self.get(number)?;
        let magic = match file.object {
            Object::Input | Object::Output(_) | Object::Pipe(_) => Magic::Pipefs,
            Object::Generated(_) => Magic::Proc,
            _ => Magic::Tmpfs,
        };
        Ok(FileSystem { magic, is_read_only: file.is_in_sysroot })
    }
}
