//! What one machine has changed, laid over the originals. Clones share it until one changes more.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    sync::Arc,
};

use super::{
    inode::{Attributes, BLOCK, Change, Entry, ITEM_BYTES, Inode, New, append, blocks},
    originals::Originals,
};
use crate::call::Errno;

#[derive(Clone)]
struct Changed {
    attributes: Attributes,
    /// Whether the originals know nothing of it.
    is_new: bool,
    /// Up to this offset, the original shows where no block covers it.
    inherited: u64,
    /// By offset.
    blocks: BTreeMap<u64, Arc<Vec<u8>>>,
    /// A name that has been removed stands for `None`.
    entries: BTreeMap<OsString, Option<Inode>>,
    bytes: usize,
}

impl Changed {
    fn new(attributes: Attributes, is_new: bool) -> Changed {
        let (inherited, bytes) = (if is_new { 0 } else { attributes.size }, 2 * attributes.bytes());
        let (blocks, entries) = Default::default();
        Changed { attributes, is_new, inherited, blocks, entries, bytes }
    }

    fn block(
        &self,
        inode: Inode,
        start: u64,
        below: &mut Originals,
    ) -> Result<Arc<Vec<u8>>, Errno> {
        match self.blocks.get(&start) {
            Some(block) => Ok(block.clone()),
            None if start >= self.inherited => Ok(Arc::default()),
            None => below.read(inode, start, BLOCK.min(self.inherited - start)).map(Arc::new),
        }
    }

    fn write(
        &mut self,
        inode: Inode,
        offset: u64,
        mut bytes: &[u8],
        below: &mut Originals,
    ) -> Result<(), Errno> {
        let end = offset + bytes.len() as u64;
        for (start, part) in blocks(offset..end) {
            let mut block = self.block(inode, start, below)?;
            self.bytes -= self.blocks.remove(&start).map_or(0, |old| ITEM_BYTES + old.len());
            let (own, share);
            (own, (share, bytes)) = (Arc::make_mut(&mut block), bytes.split_at(part.len()));
            own.resize(own.len().max(part.end), 0);
            own.shrink_to(BLOCK as usize);
            own[part].copy_from_slice(share);
            self.bytes += ITEM_BYTES + block.len();
            self.blocks.insert(start, block);
        }
        self.attributes.size = self.attributes.size.max(end);
        Ok(())
    }

    fn resize(&mut self, size: u64) {
        let cut = self.blocks.split_off(&size);
        self.bytes -= cut.values().map(|block| ITEM_BYTES + block.len()).sum::<usize>();
        if let Some((start, block)) = self.blocks.iter_mut().next_back()
            && start + block.len() as u64 > size
        {
            self.bytes -= block.len() - (size - start) as usize;
            *block = Arc::new(block[..(size - start) as usize].to_vec());
        }
        (self.attributes.size, self.inherited) = (size, self.inherited.min(size));
    }
}

#[derive(Clone, Default)]
pub(super) struct Overlay {
    changed: Arc<BTreeMap<Inode, Arc<Changed>>>,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl Overlay {
    pub fn attributes(&self, inode: Inode, below: &mut Originals) -> Result<Attributes, Errno> {
        self.changed
            .get(&inode)
            .map_or_else(|| below.attributes(inode), |it| Ok(it.attributes.clone()))
    }

    pub fn look_up(
        &self,
        folder: Inode,
        name: &OsStr,
        below: &mut Originals,
    ) -> Result<Inode, Errno> {
        match self.changed.get(&folder).map(|it| (it.entries.get(name), it.is_new)) {
            Some((Some(entry), _)) => entry.ok_or(Errno::NoEntry),
            Some((None, true)) => Err(Errno::NoEntry),
            _ => below.look_up(folder, name),
        }
    }

    pub fn list(
        &self,
        folder: Inode,
        below: &mut Originals,
    ) -> Result<BTreeMap<OsString, Inode>, Errno> {
        let Some(changed) = self.changed.get(&folder) else { return below.list(folder) };
        let mut entries = if changed.is_new { BTreeMap::new() } else { below.list(folder)? };
        for (name, entry) in &changed.entries {
            match entry {
                Some(inode) => entries.insert(name.clone(), *inode),
                None => entries.remove(name),
            };
        }
        Ok(entries)
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(
        &self,
        inode: Inode,
        offset: u64,
        length: u64,
        below: &mut Originals,
    ) -> Result<Vec<u8>, Errno> {
        let Some(file) = self.changed.get(&inode) else { return below.read(inode, offset, length) };
        let mut bytes = Vec::new();
        for (start, part) in blocks(offset..file.attributes.size.min(offset + length)) {
            append(&mut bytes, &file.block(inode, start, below)?, part);
        }
        Ok(bytes)
    }

    /// `is_open` tells of a file that the machine has open.
    pub fn apply(
        &mut self,
        change: &Change,
        is_open: impl Fn(Inode) -> bool,
        below: &mut Originals,
    ) -> Result<(), Errno> {
        let mut unnamed = None;
        match *change {
            Change::Open { .. } => {}
            Change::Close(inode) => self.drop_if_unnamed(inode),
            Change::Write { inode, offset, bytes } => {
                self.edit(inode, below, |file, below| file.write(inode, offset, bytes, below))??;
            }
            Change::Resize { inode, size } => {
                self.edit(inode, below, |file, _| file.resize(size))?
            }
            Change::Make { at, inode, new } => {
                self.make(inode, new);
                self.name(at, Some(inode), below)?;
            }
            Change::HardLink { to, inode, .. } => {
                self.edit(inode, below, |file, _| file.attributes.links += 1)?;
                self.name(to, Some(inode), below)?;
            }
            Change::Remove { at, inode } => {
                self.name(at, None, below)?;
                unnamed = Some(inode);
            }
            Change::Move { from, to, inode, replaced } => {
                self.name(from, None, below)?;
                self.name(to, Some(inode), below)?;
                unnamed = replaced;
            }
        }
        if let Some(inode) = unnamed {
            self.edit(inode, below, |it, _| {
                it.attributes.links = it.attributes.links.saturating_sub(1)
            })?;
            if !is_open(inode) {
                self.drop_if_unnamed(inode);
            }
        }
        Ok(())
    }

    fn make(&mut self, inode: Inode, new: New) {
        let made = Changed::new(Attributes::of(new), true);
        self.bytes += made.bytes;
        Arc::make_mut(&mut self.changed).insert(inode, Arc::new(made));
    }

    fn drop_if_unnamed(&mut self, inode: Inode) {
        if self.changed.get(&inode).is_some_and(|it| it.attributes.links == 0) {
            self.bytes -= Arc::make_mut(&mut self.changed).remove(&inode).map_or(0, |it| it.bytes);
        }
    }

    fn name(
        &mut self,
        at: Entry,
        inode: Option<Inode>,
        below: &mut Originals,
    ) -> Result<(), Errno> {
        self.edit(at.folder, below, |folder, below| {
            let bytes = ITEM_BYTES + at.name.len();
            folder.bytes -= folder.entries.remove(at.name).map_or(0, |_| bytes);
            if inode.is_some() || !folder.is_new && below.look_up(at.folder, at.name).is_ok() {
                folder.entries.insert(at.name.to_owned(), inode);
                folder.bytes += bytes;
            }
        })
    }

    fn edit<T>(
        &mut self,
        inode: Inode,
        below: &mut Originals,
        edit: impl FnOnce(&mut Changed, &mut Originals) -> T,
    ) -> Result<T, Errno> {
        let all = Arc::make_mut(&mut self.changed);
        let mut changed = match all.remove(&inode) {
            Some(changed) => {
                self.bytes -= changed.bytes;
                changed
            }
            None => Arc::new(Changed::new(below.attributes(inode)?, false)),
        };
        let result = edit(Arc::make_mut(&mut changed), below);
        self.bytes += changed.bytes;
        all.insert(inode, changed);
        Ok(result)
    }
}
