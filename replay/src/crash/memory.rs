//! The memory of a crash: what its files hold, read only as it is needed.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
    str::FromStr,
    sync::{Arc, Mutex, PoisonError},
};

use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;
use sparcwalk_executable::{Image, Permissions};
use sparcwalk_isa::{Addr, Arch, ParseError};
use sparcwalk_session::Error;
use sparcwalk_simulator::GuestMemory;
use sparcwalk_walker::parse_number;

const BLOCK: u64 = 16 << 10;
const MOST_KEPT_BLOCKS: usize = 4096;

/// A file of raw memory, written `FILE@ADDRESS`.
#[derive(Clone, Debug)]
pub struct RawMemory {
    /// The file.
    pub file: PathBuf,
    /// Where its first byte lay.
    pub address: Addr,
}

impl FromStr for RawMemory {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<RawMemory, ParseError> {
        let parts = text.rsplit_once('@').filter(|(file, _)| !file.is_empty());
        let raw = parts.and_then(|(file, address)| {
            Some(RawMemory { file: file.into(), address: Addr(parse_number(address)?) })
        });
        raw.ok_or_else(|| ParseError::not(text, "FILE@ADDRESS, such as ram.bin@0x40000000"))
    }
}

pub(super) enum Source {
    Bytes(Vec<u8>),
    /// With the blocks that have been read.
    File(Mutex<(File, FxHashMap<u64, Vec<u8>>)>),
}

impl Source {
    pub fn file(file: File) -> Arc<Source> {
        Arc::new(Source::File(Mutex::new((file, FxHashMap::default()))))
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Option<()> {
        let (file, blocks) = match self {
            Source::Bytes(all) => {
                let part = all.get(usize::try_from(offset).ok()?..)?.get(..bytes.len())?;
                bytes.copy_from_slice(part);
                return Some(());
            }
            Source::File(open) => &mut *open.lock().unwrap_or_else(PoisonError::into_inner),
        };
        for (at, byte) in (offset..).zip(bytes) {
            let start = at - at % BLOCK;
            if !blocks.contains_key(&start) {
                let mut block = Vec::new();
                file.seek(SeekFrom::Start(start)).ok()?;
                file.take(BLOCK).read_to_end(&mut block).ok()?;
                if blocks.len() == MOST_KEPT_BLOCKS {
                    blocks.clear();
                }
                blocks.insert(start, block);
            }
            *byte = *blocks[&start].get((at - start) as usize)?;
        }
        Some(())
    }
}

/// Bytes of a source, whose first would lie at `origin`.
#[derive(Clone)]
struct Part {
    source: Arc<Source>,
    origin: u64,
}

impl PartialEq for Part {
    fn eq(&self, other: &Part) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.origin == other.origin
    }
}

impl Eq for Part {}

#[derive(Clone, Default)]
pub(super) struct CrashMemory {
    parts: RangeMap<u64, Part>,
    /// Where there may have been memory.
    pub mapped: RangeSet<u64>,
    /// The part of that which a core shows to have been writable.
    pub writable: RangeSet<u64>,
    /// The code of the program and its libraries.
    code: RangeSet<u64>,
    /// Where there may have been other code.
    pub unknown_code: RangeSet<u64>,
}

impl CrashMemory {
    /// For a file that does not say what was mapped.
    pub fn unbounded(arch: Arch) -> CrashMemory {
        let (mut memory, end) = (CrashMemory::default(), arch.truncate(u64::MAX));
        memory.mapped.insert(0..end);
        // No function calls from address 0, which is what a cleared link holds.
        memory.unknown_code.insert(4..end);
        memory
    }

    pub fn is_code(&self, address: Addr) -> bool {
        self.code.contains(&address.0)
    }

    /// Adds a mapping of a core.
    pub fn map(&mut self, range: Range<u64>, permissions: Permissions) {
        let Permissions { read, write, execute } = permissions;
        let sets = [
            (read || write || execute, &mut self.mapped),
            (write, &mut self.writable),
            (execute, &mut self.unknown_code),
        ];
        for (_, set) in sets.into_iter().filter(|it| it.0 && !range.is_empty()) {
            set.insert(range.clone());
        }
    }

    /// Puts `length` bytes from `offset` of `source` at `address`, where nothing is known yet.
    pub fn add_part(&mut self, address: Addr, length: u64, source: &Arc<Source>, offset: u64) {
        let part = Part { source: source.clone(), origin: address.0.wrapping_sub(offset) };
        let range = address.0..address.0.saturating_add(length);
        for gap in self.parts.gaps(&range).filter(|gap| !gap.is_empty()).collect::<Vec<_>>() {
            self.parts.insert(gap, part.clone());
        }
    }

    pub fn add(&mut self, address: Addr, bytes: Vec<u8>) {
        self.add_part(address, bytes.len() as u64, &Arc::new(Source::Bytes(bytes)), 0);
    }

    pub fn add_raw(&mut self, raw: &RawMemory) -> Result<(), Error> {
        let refuse = |cause: &dyn std::fmt::Display| Error::in_file(&raw.file, cause);
        let found = raw.file.metadata().map_err(|error| refuse(&error))?;
        if !found.is_file() || found.len() == 0 {
            return Err(refuse(&"raw memory must be a plain file that is not empty"));
        }
        let last = raw.address.0.checked_add(found.len() - 1);
        let end = self.mapped.last().map_or(u64::MAX, |range| range.end);
        if last.is_none_or(|last| last > end) {
            return Err(refuse(&format!("at {}, it passes the end of memory", raw.address)));
        }
        let file = File::open(&raw.file).map_err(|error| refuse(&error))?;
        self.add_part(raw.address, found.len(), &Source::file(file), 0);
        Ok(())
    }

    /// Adds what no run changes. The data of a file is only what the program began with.
    pub fn add_image(&mut self, image: &Image) {
        let sections = image.elf.iter().flat_map(|elf| elf.code.iter().chain(&elf.constants));
        let constants: RangeSet<u64> =
            sections.map(|it| it.start.0..it.end.0).filter(|it| !it.is_empty()).collect();
        for segment in &image.segments {
            let (start, source) =
                (segment.address.0, Arc::new(Source::Bytes(segment.bytes.clone())));
            let filled = start..start.saturating_add(segment.bytes.len() as u64);
            let parts: Vec<_> = match segment.permissions.write {
                true => constants.overlapping(&filled).cloned().collect(),
                false => vec![filled.clone()],
            };
            for part in parts {
                let (from, to) = (part.start.max(start), part.end.min(filled.end));
                self.add_part(Addr(from), to - from, &source, from - start);
            }
            if segment.size > 0 {
                self.unknown_code.remove(start..start.saturating_add(segment.size));
            }
        }
        for section in image.code().iter().filter(|it| !it.bytes.is_empty()) {
            let start = section.address.0;
            self.code.insert(start..start.saturating_add(section.bytes.len() as u64));
        }
    }
}

impl GuestMemory for CrashMemory {
    fn fetch(&self, Addr(mut address): Addr, mut bytes: &mut [u8]) -> bool {
        while !bytes.is_empty() {
            let Some((range, part)) = self.parts.get_key_value(&address) else { return false };
            let length = (range.end - address).min(bytes.len() as u64);
            let (first, rest) = bytes.split_at_mut(length as usize);
            if part.source.read(address.wrapping_sub(part.origin), first).is_none() {
                return false;
            }
            (address, bytes) = (address + length, rest);
        }
        true
    }

    fn access(&self, address: Addr) -> Option<Permissions> {
        let is_code = self.is_code(address);
        let execute = is_code || self.unknown_code.contains(&address.0);
        self.parts.get(&address.0).map(|_| Permissions { read: true, write: !is_code, execute })
    }
}
