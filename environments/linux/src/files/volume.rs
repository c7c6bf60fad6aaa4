//! A machine's files: the folders as they were, with its own changes over them.
//!
//! One machine also makes its changes on the disk. While it has no clone, the disk alone holds them.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    io,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use sparcwalk_simulator::{FILES_LIMIT, FileWrites, Limit};

use super::{
    host::Root,
    inode::{Attributes, Change, Entry, ITEM_BYTES, Inode, Kind, New, Place},
    originals::{Caching, Originals},
    overlay::Overlay,
};
use crate::call::Errno;

/// What it counts for to look up a name.
const LOOKUP_WORK: u64 = 4096;
pub(super) const NAME_MAX: usize = 255;

/// The entries of a folder.
pub(super) type Listing = Arc<[(String, Inode, Kind)]>;

pub(super) fn listing_bytes(listing: &Listing) -> usize {
    listing.iter().map(|(name, ..)| ITEM_BYTES / 2 + name.len()).sum()
}

#[derive(Clone, Copy, Default)]
pub(super) struct OpenMode {
    pub write: bool,
    pub create: bool,
    pub truncate: bool,
}

/// Whether a machine's changes reach the disk. Those of a clone never do.
struct WritesThrough(bool);

impl Clone for WritesThrough {
    fn clone(&self) -> WritesThrough {
        WritesThrough(false)
    }
}

#[derive(Clone)]
pub(super) struct Volume {
    pub roots: Arc<[Root]>,
    root_inodes: Vec<Inode>,
    /// The folders as they were before this machine or one of its clones changed them.
    originals: Arc<Mutex<Originals>>,
    overlay: Overlay,
    writes_through: WritesThrough,
    open: BTreeSet<Inode>,
    /// How many changes have been tried.
    changes: u64,
    /// The last root and the folders under it that a path went through.
    last_path: (usize, Vec<(OsString, Inode)>),
    is_over_limit: bool,
    /// What has been done since [`Volume::take_work`].
    pub work: u64,
}

impl Volume {
    /// The error comes with the index of its root.
    pub fn new(roots: Vec<Root>, writes: FileWrites) -> Result<Volume, (usize, io::Error)> {
        let mut originals = Originals::default();
        let add = |(index, root)| originals.disk.add_root(root).map_err(|error| (index, error));
        let root_inodes = roots.iter().enumerate().map(add).collect::<Result<_, _>>()?;
        Ok(Volume {
            roots: roots.into(),
            root_inodes,
            originals: Arc::new(Mutex::new(originals)),
            overlay: Overlay::default(),
            writes_through: WritesThrough(writes == FileWrites::Through),
            open: BTreeSet::new(),
            changes: 0,
            last_path: (0, Vec::new()),
            is_over_limit: false,
            work: 0,
        })
    }

    pub fn writes_through(&self) -> bool {
        self.writes_through.0
    }

    pub fn take_work(&mut self) -> Result<u64, Limit> {
        if self.is_over_limit { Err(Limit::Files) } else { Ok(std::mem::take(&mut self.work)) }
    }

    /// The only way to the files.
    fn with<T>(&mut self, act: impl FnOnce(&mut Overlay, &mut Originals) -> T) -> T {
        let is_alone = Arc::strong_count(&self.originals) == 1;
        let mut originals = self.originals.lock().unwrap_or_else(PoisonError::into_inner);
        originals.caching = if is_alone { Caching::Off } else { Caching::WhileRoom };
        if is_alone && self.writes_through.0 {
            originals.renew();
            if self.overlay.bytes > 0 {
                self.overlay = Overlay::default();
            }
        }
        let result = act(&mut self.overlay, &mut originals);
        self.is_over_limit |=
            self.overlay.bytes > FILES_LIMIT || self.writes_through.0 && originals.is_over_limit();
        result
    }

    fn change(&mut self, change: Change) -> Result<(), Errno> {
        if self.is_over_limit {
            return Err(Errno::NoMemory);
        }
        self.changes += 1;
        if matches!(change, Change::Remove { .. } | Change::Move { .. }) {
            self.last_path.1.clear();
        }
        let (count, writes_through, roots) =
            (self.changes, self.writes_through.0, self.roots.clone());
        let open = std::mem::take(&mut self.open);
        let result = self.with(|overlay, originals| {
            match writes_through {
                true => originals.write_through(count, &change, &roots)?,
                false => originals.recorded_result(count, &change)?,
            }
            if writes_through && originals.caching == Caching::Off {
                return Ok(());
            }
            overlay.apply(&change, |inode| open.contains(&inode), originals)
        });
        self.open = open;
        self.is_over_limit |= result == Err(Errno::NoMemory);
        result
    }

    pub fn is_writable(&self, place: &Place) -> bool {
        self.roots[place.root].is_writable
    }

    pub fn require_writable(&self, place: &Place) -> Result<(), Errno> {
        if self.is_writable(place) { Ok(()) } else { Err(Errno::ReadOnly) }
    }

    /// A root's own name belongs to its parent, which is out of reach.
    fn entry<'a>(&mut self, place: &'a Place) -> Result<Entry<'a>, Errno> {
        let (path, name) =
            place.path.parent().zip(place.path.file_name()).ok_or(Errno::NoAccess)?;
        let (root, mut last_path) = std::mem::take(&mut self.last_path);
        let same =
            last_path.iter().zip(path).take_while(|((known, _), step)| known == step).count();
        last_path.truncate(if root == place.root { same } else { 0 });
        let mut folder = last_path.last().map_or(self.root_inodes[place.root], |(_, inode)| *inode);
        for step in path.iter().skip(last_path.len()) {
            folder = self.with(|overlay, below| overlay.look_up(folder, step, below))?;
            if self.attributes(folder)?.kind != Kind::Folder {
                return Err(Errno::NotFolder);
            }
            last_path.push((step.to_owned(), folder));
        }
        self.work += LOOKUP_WORK * (last_path.len() as u64 + 2);
        self.last_path = (place.root, last_path);
        if name.len() > NAME_MAX {
            Err(Errno::NameTooLong)
        } else {
            Ok(Entry { place, folder, name })
        }
    }

    /// An entry that is about to change, and what it names now.
    fn writable<'a>(&mut self, place: &'a Place) -> Result<(Entry<'a>, Option<Inode>), Errno> {
        self.require_writable(place)?;
        let entry = self.entry(place)?;
        match self.with(|overlay, below| overlay.look_up(entry.folder, entry.name, below)) {
            Err(Errno::NoEntry) => Ok((entry, None)),
            found => Ok((entry, Some(found?))),
        }
    }

    /// A link is not followed.
    pub fn find(&mut self, place: &Place) -> Result<Inode, Errno> {
        if place.path.as_os_str().is_empty() {
            return Ok(self.root_inodes[place.root]);
        }
        let Entry { folder, name, .. } = self.entry(place)?;
        self.with(|overlay, below| overlay.look_up(folder, name, below))
    }

    pub fn attributes(&mut self, inode: Inode) -> Result<Attributes, Errno> {
        self.with(|overlay, below| overlay.attributes(inode, below))
    }

    pub fn inspect(&mut self, place: &Place) -> Result<Attributes, Errno> {
        self.find(place).and_then(|inode| self.attributes(inode))
    }

    /// The two dots, and then by name, whatever order the host keeps them in.
    pub fn list(&mut self, place: &Place) -> Result<Listing, Errno> {
        let folder = self.find(place)?;
        let parent = self.entry(place).map_or(folder, |entry| entry.folder);
        let dots = [(".", folder), ("..", parent)];
        let mut all = Vec::from(dots.map(|(name, inode)| (name.to_owned(), inode, Kind::Folder)));
        for (name, inode) in self.with(|overlay, below| overlay.list(folder, below))? {
            if let (Ok(name), Ok(attributes)) = (name.into_string(), self.attributes(inode)) {
                all.push((name, inode, attributes.kind));
            }
        }
        self.work += LOOKUP_WORK * all.len() as u64;
        Ok(all.into())
    }

    pub fn make(&mut self, place: &Place, new: New) -> Result<Inode, Errno> {
        if self.find(place).is_ok() {
            return Err(Errno::Exists);
        }
        let ((at, _), inode) = (self.writable(place)?, Inode::Made(self.changes));
        self.change(Change::Make { at, inode, new }).map(|()| inode)
    }

    pub fn link(&mut self, from: &Place, to: &Place) -> Result<(), Errno> {
        let inode = self.find(from)?;
        if self.find(to).is_ok() {
            return Err(Errno::Exists);
        }
        let (to, _) = self.writable(to)?;
        self.require_writable(from).map_err(|_| Errno::OtherDevice)?;
        if self.attributes(inode)?.kind == Kind::Folder {
            return Err(Errno::NotPermitted);
        }
        self.change(Change::HardLink { from, to, inode })
    }

    /// Whether `inode` may give up a name to a call that is about a folder, or about any other kind.
    fn check_removable(&mut self, inode: Inode, as_folder: bool) -> Result<(), Errno> {
        match (self.attributes(inode)?.kind == Kind::Folder, as_folder) {
            (false, false) => Ok(()),
            (false, true) => Err(Errno::NotFolder),
            (true, false) => Err(Errno::IsFolder),
            (true, true) => {
                let count = self.with(|overlay, below| overlay.list(inode, below))?.len();
                self.work += LOOKUP_WORK * count as u64;
                if count == 0 { Ok(()) } else { Err(Errno::NotEmpty) }
            }
        }
    }

    pub fn remove(&mut self, place: &Place, as_folder: bool) -> Result<(), Errno> {
        let (at, inode) = self.writable(place)?;
        let inode = inode.ok_or(Errno::NoEntry)?;
        self.check_removable(inode, as_folder)?;
        self.change(Change::Remove { at, inode })
    }

    pub fn rename(&mut self, from: &Place, to: &Place) -> Result<(), Errno> {
        let ((from, inode), (to, replaced)) = (self.writable(from)?, self.writable(to)?);
        let inode = inode.ok_or(Errno::NoEntry)?;
        if replaced == Some(inode) {
            return Ok(());
        }
        let host_path = |place: &Place| self.roots[place.root].path.join(&place.path);
        if host_path(to.place).starts_with(host_path(from.place)) {
            return Err(Errno::Invalid);
        }
        if let Some(replaced) = replaced {
            let is_folder = self.attributes(inode)?.kind == Kind::Folder;
            self.check_removable(replaced, is_folder)?;
        }
        self.change(Change::Move { from, to, inode, replaced })
    }

    /// A symbolic link may only lead downwards, so that no program of the host follows it outside.
    pub fn symbolic_link(&mut self, target: &Path, place: &Place) -> Result<(), Errno> {
        if target.has_root() || target.iter().any(|step| step == "..") {
            return Err(Errno::NotPermitted);
        }
        self.make(place, New::Symlink(target)).map(drop)
    }

    /// It leaves `mode.truncate` to the caller, who knows where the file is mapped.
    pub fn open(&mut self, place: &Place, mode: OpenMode) -> Result<Inode, Errno> {
        let writes = mode.write || mode.truncate;
        if writes {
            self.require_writable(place)?;
        }
        let inode = match self.find(place) {
            Err(Errno::NoEntry) if mode.create => self.make(place, New::File)?,
            found => found?,
        };
        // The host may forbid reading it.
        self.read(inode, 0, 1)?;
        self.change(Change::Open { place, inode, writes })?;
        self.open.insert(inode);
        Ok(inode)
    }

    /// The last descriptor or mapping of a file has gone.
    pub fn close(&mut self, inode: Inode) {
        self.open.remove(&inode);
        // It fails only at the limit, which ends the run.
        self.change(Change::Close(inode)).ok();
    }

    pub fn size(&mut self, inode: Inode) -> Result<u64, Errno> {
        self.attributes(inode).map(|attributes| attributes.size)
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(&mut self, inode: Inode, offset: u64, length: u64) -> Result<Vec<u8>, Errno> {
        let bytes = self.with(|overlay, below| overlay.read(inode, offset, length, below))?;
        self.work += bytes.len() as u64;
        Ok(bytes)
    }

    /// The whole file, if it has at most `limit` bytes.
    pub fn read_all(&mut self, inode: Inode, limit: u64) -> Result<Vec<u8>, Errno> {
        match self.size(inode)? {
            size if size > limit => Err(Errno::FileTooLarge),
            size => self.read(inode, 0, size),
        }
    }

    pub fn write(&mut self, inode: Inode, offset: u64, bytes: &[u8]) -> Result<(), Errno> {
        self.change(Change::Write { inode, offset, bytes })
    }

    pub fn resize(&mut self, inode: Inode, size: u64) -> Result<(), Errno> {
        self.change(Change::Resize { inode, size })
    }
}
