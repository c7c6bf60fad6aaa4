//! The folders as they were, for a machine and all its clones.
//!
//! They are read from the disk. At most one of the machines changes the disk, and it first keeps
//! here whatever the change would destroy.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::{OsStr, OsString},
    hash::BuildHasher,
    ops::Range,
};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use sparcwalk_simulator::FILES_LIMIT;

use super::{
    host::{Disk, Root},
    inode::{Attributes, BLOCK, Change, Entry, ITEM_BYTES, Inode, Kind, append, blocks},
};
use crate::call::Errno;

/// Which of the disk's answers are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Caching {
    /// There is no other machine to keep them for.
    #[default]
    Off,
    /// All while there is ample room, so that not even another program's changes upset a replay.
    WhileRoom,
    /// They are about to change.
    All,
}

#[derive(Default)]
struct Cache {
    names: BTreeMap<(Inode, OsString), Result<Inode, Errno>>,
    /// The folders of which `names` has every entry.
    listed: FxHashSet<Inode>,
    attributes: FxHashMap<Inode, Attributes>,
    /// By offset, and only for files whose attributes are kept.
    blocks: FxHashMap<(Inode, u64), Vec<u8>>,
    /// The changes that the disk refused, by their count and hash.
    refusals: FxHashMap<(u64, u64), Errno>,
    /// The files that have lost a name or been closed.
    left: FxHashSet<Inode>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Originals {
    pub disk: Disk,
    pub caching: Caching,
    cache: Cache,
}

impl Originals {
    /// Takes the disk as it stands for the originals.
    pub fn renew(&mut self) {
        for inode in std::mem::take(&mut self.cache).left {
            self.disk.forget_if_gone(inode);
        }
    }

    pub fn is_over_limit(&self) -> bool {
        self.cache.bytes + 2 * ITEM_BYTES * self.disk.known_count() > FILES_LIMIT
    }

    /// Whether to keep an answer of this size. If so, it is counted.
    fn admits(&mut self, bytes: usize) -> bool {
        let admits = match self.caching {
            Caching::Off => false,
            Caching::WhileRoom => self.cache.bytes < FILES_LIMIT / 2,
            Caching::All => true,
        };
        self.cache.bytes += if admits { bytes } else { 0 };
        admits
    }

    pub fn look_up(&mut self, folder: Inode, name: &OsStr) -> Result<Inode, Errno> {
        let key = (folder, name.to_owned());
        if let Some(answer) = self.cache.names.get(&key) {
            return *answer;
        }
        let is_listed = self.cache.listed.contains(&folder);
        let answer = if is_listed { Err(Errno::NoEntry) } else { self.disk.look_up(folder, name) };
        if self.admits(ITEM_BYTES + name.len()) {
            self.cache.names.insert(key, answer);
        }
        answer
    }

    pub fn list(&mut self, folder: Inode) -> Result<BTreeMap<OsString, Inode>, Errno> {
        let kept = self.cache.names.range((folder, OsString::new())..).map(|(key, _)| key);
        let mut names: BTreeSet<_> =
            kept.take_while(|key| key.0 == folder).map(|key| key.1.clone()).collect();
        if !self.cache.listed.contains(&folder) && self.disk.has_path(folder) {
            names.extend(self.disk.names(folder)?);
        }
        let entry = |name: OsString| self.look_up(folder, &name).ok().map(|inode| (name, inode));
        let entries = names.into_iter().filter_map(entry).collect();
        if self.admits(0) {
            self.cache.listed.insert(folder);
        }
        Ok(entries)
    }

    pub fn attributes(&mut self, inode: Inode) -> Result<Attributes, Errno> {
        if let Some(attributes) = self.cache.attributes.get(&inode) {
            return Ok(attributes.clone());
        }
        let attributes = self.disk.attributes(inode)?;
        if self.admits(attributes.bytes()) {
            self.cache.attributes.insert(inode, attributes.clone());
        }
        Ok(attributes)
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(&mut self, inode: Inode, offset: u64, length: u64) -> Result<Vec<u8>, Errno> {
        if self.caching == Caching::Off && !self.cache.attributes.contains_key(&inode) {
            return self.disk.read(inode, offset, length);
        }
        let (end, mut bytes) = (self.attributes(inode)?.size.min(offset + length), Vec::new());
        for (start, part) in blocks(offset..end) {
            if let Some(block) = self.cache.blocks.get(&(inode, start)) {
                append(&mut bytes, block, part);
                continue;
            }
            let block = self.disk.read(inode, start, BLOCK)?;
            append(&mut bytes, &block, part);
            if self.admits(ITEM_BYTES + block.len()) {
                self.cache.blocks.insert((inode, start), block);
            }
        }
        Ok(bytes)
    }

    /// What the disk said when the machine that writes made the same change at the same count.
    pub fn recorded_result(&self, count: u64, change: &Change) -> Result<(), Errno> {
        if self.cache.refusals.is_empty() {
            return Ok(());
        }
        let refusal = self.cache.refusals.get(&(count, FxBuildHasher.hash_one(change)));
        refusal.map_or(Ok(()), |errno| Err(*errno))
    }

    /// Changes the disk. The error is `NoMemory` if the originals would pass their limit.
    pub fn write_through(
        &mut self,
        count: u64,
        change: &Change,
        roots: &[Root],
    ) -> Result<(), Errno> {
        if let Change::Close(inode)
        | Change::Remove { inode, .. }
        | Change::Move { replaced: Some(inode), .. } = change
        {
            self.cache.left.insert(*inode);
        }
        if self.caching == Caching::Off {
            return self.disk.apply(change, roots);
        }
        self.caching = Caching::All;
        let result = self.preserve(change).and_then(|()| self.disk.apply(change, roots));
        match (result, change) {
            (Err(errno), _) => {
                self.cache.bytes += ITEM_BYTES;
                self.cache.refusals.insert((count, FxBuildHasher.hash_one(change)), errno);
            }
            // No machine needs anything of it from the disk.
            (_, Change::Make { inode, new, .. }) => {
                self.cache.bytes += Attributes::of(*new).bytes();
                self.cache.attributes.insert(*inode, Attributes::of(*new));
            }
            _ => {}
        }
        self.caching = Caching::WhileRoom;
        result
    }

    fn preserve(&mut self, change: &Change) -> Result<(), Errno> {
        match *change {
            Change::Close(inode) if !self.disk.has_path(inode) => {
                self.preserve_contents(inode, 0..u64::MAX)
            }
            Change::Open { .. } | Change::Close(_) => Ok(()),
            Change::Write { inode, offset, bytes } => {
                self.preserve_contents(inode, offset..offset + bytes.len() as u64)
            }
            Change::Resize { inode, size } => self.preserve_contents(inode, size..u64::MAX),
            Change::Make { at, .. } => self.preserve_entry(at, None),
            Change::HardLink { to, inode, .. } => {
                self.attributes(inode).and_then(|_| self.preserve_entry(to, None))
            }
            Change::Remove { at, inode } => self.preserve_entry(at, Some(inode)),
            Change::Move { from, to, replaced, .. } => {
                self.preserve_entry(from, None).and_then(|()| self.preserve_entry(to, replaced))
            }
        }
    }

    /// `unnamed` is the file that loses this name. If it is open, it can be read until it is closed.
    fn preserve_entry(&mut self, entry: Entry, unnamed: Option<Inode>) -> Result<(), Errno> {
        self.look_up(entry.folder, entry.name).ok();
        match unnamed {
            Some(inode) if self.disk.is_open(inode) => self.attributes(inode).map(drop),
            Some(inode) => self.preserve_contents(inode, 0..u64::MAX),
            None => Ok(()),
        }
    }

    fn preserve_contents(&mut self, inode: Inode, offsets: Range<u64>) -> Result<(), Errno> {
        let attributes = self.attributes(inode)?;
        let size = if attributes.kind == Kind::File { attributes.size } else { 0 };
        for (start, _) in blocks(offsets.start..offsets.end.min(size)) {
            self.read(inode, start, 1)?;
            if self.is_over_limit() {
                return Err(Errno::NoMemory);
            }
        }
        Ok(())
    }
}
