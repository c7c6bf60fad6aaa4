//! Files apart from where they are kept, and the changes that can be made to them.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The unit in which the contents of files are kept in memory.
pub(super) const BLOCK: u64 = 8192;
/// About what it takes to keep a name, a block or a file's attributes, apart from their own bytes.
pub(super) const ITEM_BYTES: usize = 128;

/// A file, folder or link, whatever names it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Inode {
    /// It was on the disk.
    Found(u64),
    /// The guest made it.
    Made(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Pipe = 1,
    Device = 2,
    Folder = 4,
    File = 8,
    Symlink = 10,
}

#[derive(Clone)]
pub(super) struct Attributes {
    pub kind: Kind,
    pub size: u64,
    /// How many names it has.
    pub links: u64,
    /// What a symbolic link says.
    pub target: Option<PathBuf>,
}

impl Attributes {
    pub fn of(new: New) -> Attributes {
        let (kind, target) = match new {
            New::File => (Kind::File, None),
            New::Folder => (Kind::Folder, None),
            New::Symlink(target) => (Kind::Symlink, Some(target.to_owned())),
        };
        let size = target.as_ref().map_or(0, |target| target.as_os_str().len() as u64);
        Attributes { kind, size, links: 1, target }
    }

    pub fn bytes(&self) -> usize {
        ITEM_BYTES + self.target.as_ref().map_or(0, |target| target.as_os_str().len())
    }
}

/// A path under one of the roots, through no link.
#[derive(Clone, Hash)]
pub(super) struct Place {
    pub root: usize,
    pub path: PathBuf,
}

/// A place as a name in a folder.
#[derive(Clone, Copy, Hash)]
pub(super) struct Entry<'a> {
    pub place: &'a Place,
    pub folder: Inode,
    pub name: &'a OsStr,
}

#[derive(Clone, Copy, Hash)]
pub(super) enum New<'a> {
    File,
    Folder,
    Symlink(&'a Path),
}

/// Something that a guest does to a file, once it is known to be valid.
#[derive(Hash)]
pub(super) enum Change<'a> {
    Open { place: &'a Place, inode: Inode, writes: bool },
    Close(Inode),
    Write { inode: Inode, offset: u64, bytes: &'a [u8] },
    Resize { inode: Inode, size: u64 },
    Make { at: Entry<'a>, inode: Inode, new: New<'a> },
    HardLink { from: &'a Place, to: Entry<'a>, inode: Inode },
    Remove { at: Entry<'a>, inode: Inode },
    Move { from: Entry<'a>, to: Entry<'a>, inode: Inode, replaced: Option<Inode> },
}

/// Each block's share of some offsets: where the block starts, and the part of it.
pub(super) fn blocks(offsets: Range<u64>) -> impl Iterator<Item = (u64, Range<usize>)> {
    let first = if offsets.is_empty() { offsets.end } else { offsets.start / BLOCK * BLOCK };
    (first..offsets.end).step_by(BLOCK as usize).map(move |start| {
        let part = offsets.start.saturating_sub(start)..(offsets.end - start).min(BLOCK);
        (start, part.start as usize..part.end as usize)
    })
}

/// Adds a part of a block, which is zero past the bytes that it holds.
pub(super) fn append(bytes: &mut Vec<u8>, block: &[u8], part: Range<usize>) {
    let end = bytes.len() + part.len();
    bytes.extend(&block[part.start.min(block.len())..part.end.min(block.len())]);
    bytes.resize(end, 0);
}
