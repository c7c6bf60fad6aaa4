//! The only code that touches the host's files. Each access goes through an open folder, which
//! `cap-std` lets no path leave.

use std::{
    ffi::{OsStr, OsString},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use cap_fs_ext::{DirExt, MetadataExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use rustc_hash::FxHashMap;

use super::inode::{Attributes, Change, Entry, Inode, Kind, New, Place};
use crate::call::Errno;

/// Only folders that another program moves about can seem to lie deeper.
const DEPTH_LIMIT: usize = 4096;

/// A folder that the guest may use.
pub(super) struct Root {
    folder: Dir,
    /// Its absolute path on the host, with no symbolic link in it.
    pub path: PathBuf,
    pub is_writable: bool,
}

impl Root {
    pub fn open(path: &Path, is_writable: bool) -> io::Result<Root> {
        let path = path.canonicalize()?;
        let folder = Dir::open_ambient_dir(&path, cap_std::ambient_authority())?;
        Ok(Root { folder, path, is_writable })
    }
}

/// The host's own numbers for a device and a file on it.
type Identity = (u64, u64);

/// The last step of a path to a file, as the disk stands now.
#[derive(PartialEq)]
enum DiskPath {
    Root(Arc<Path>),
    In(Inode, OsString),
}

struct DiskFile {
    kind: Kind,
    identity: Identity,
    path: Option<DiskPath>,
    /// Open while the run that writes has it open.
    file: Option<File>,
}

/// The files on the disk that any run has come across. It follows them as they move.
#[derive(Default)]
pub(super) struct Disk {
    roots: FxHashMap<Arc<Path>, Dir>,
    known: FxHashMap<Inode, DiskFile>,
    /// Those that still have a name. The host gives the numbers of the others to new files.
    by_identity: FxHashMap<Identity, Inode>,
    found: u64,
}

/// A host's pipes and devices are not for the guest.
fn kind_of(metadata: &Metadata) -> Result<Kind, Errno> {
    let kinds = [
        (metadata.is_dir(), Kind::Folder),
        (metadata.is_file(), Kind::File),
        (metadata.is_symlink(), Kind::Symlink),
    ];
    kinds.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind)).ok_or(Errno::NoAccess)
}

impl Disk {
    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    pub fn add_root(&mut self, root: &Root) -> io::Result<Inode> {
        let path: Arc<Path> = root.path.as_path().into();
        self.roots.insert(path.clone(), root.folder.try_clone()?);
        Ok(self.recognise(&root.folder.dir_metadata()?, Kind::Folder, DiskPath::Root(path)))
    }

    fn recognise(&mut self, metadata: &Metadata, kind: Kind, path: DiskPath) -> Inode {
        let inode = self.by_identity.get(&(metadata.dev(), metadata.ino())).copied();
        if let Some(inode) = inode
            && let Some(known) = self.known.get_mut(&inode).filter(|known| known.kind == kind)
        {
            if !matches!(known.path, Some(DiskPath::Root(_))) {
                known.path = Some(path);
            }
            return inode;
        }
        self.found += 1;
        self.remember(Inode::Found(self.found), metadata, kind, path)
    }

    fn remember(&mut self, inode: Inode, metadata: &Metadata, kind: Kind, path: DiskPath) -> Inode {
        let identity = (metadata.dev(), metadata.ino());
        self.by_identity.insert(identity, inode);
        self.known.insert(inode, DiskFile { kind, identity, path: Some(path), file: None });
        inode
    }

    /// Drops a file that no run can ask about any more.
    pub fn forget_if_gone(&mut self, inode: Inode) {
        let is_gone = |known: &DiskFile| {
            known.file.is_none() && self.by_identity.get(&known.identity) != Some(&inode)
        };
        if self.known.get(&inode).is_some_and(is_gone) {
            self.known.remove(&inode);
        }
    }

    fn locate(&self, mut inode: Inode) -> Result<(&Dir, PathBuf), Errno> {
        let mut names = Vec::new();
        while names.len() < DEPTH_LIMIT {
            match self.known.get(&inode).and_then(|known| known.path.as_ref()) {
                None => return Err(Errno::NoEntry),
                Some(DiskPath::In(folder, name)) => {
                    names.push(name.as_os_str());
                    inode = *folder;
                }
                Some(DiskPath::Root(root)) => {
                    names.push(".".as_ref());
                    return Ok((&self.roots[root], names.into_iter().rev().collect()));
                }
            }
        }
        Err(Errno::NameTooLong)
    }

    fn open_file(&self, inode: Inode) -> Option<&File> {
        self.known.get(&inode)?.file.as_ref()
    }

    pub fn has_path(&self, inode: Inode) -> bool {
        self.known.get(&inode).is_some_and(|known| known.path.is_some())
    }

    pub fn is_open(&self, inode: Inode) -> bool {
        self.open_file(inode).is_some()
    }

    pub fn look_up(&mut self, folder: Inode, name: &OsStr) -> Result<Inode, Errno> {
        let (root, path) = self.locate(folder)?;
        let metadata = root.symlink_metadata(path.join(name))?;
        Ok(self.recognise(&metadata, kind_of(&metadata)?, DiskPath::In(folder, name.to_owned())))
    }

    pub fn names(&self, folder: Inode) -> Result<Vec<OsString>, Errno> {
        let (root, path) = self.locate(folder)?;
        root.read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    pub fn attributes(&self, inode: Inode) -> Result<Attributes, Errno> {
        let metadata = match self.open_file(inode) {
            Some(file) => file.metadata()?,
            None => self.locate(inode).and_then(|(root, path)| Ok(root.symlink_metadata(path)?))?,
        };
        Ok(match kind_of(&metadata)? {
            Kind::Folder => Attributes::of(New::Folder),
            Kind::Symlink => {
                let (root, path) = self.locate(inode)?;
                let target = root.read_link_contents(path)?;
                Attributes { links: metadata.nlink(), ..Attributes::of(New::Symlink(&target)) }
            }
            kind => {
                Attributes { kind, size: metadata.len(), links: metadata.nlink(), target: None }
            }
        })
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(&self, inode: Inode, offset: u64, length: u64) -> Result<Vec<u8>, Errno> {
        let read = |mut file: &File| {
            let mut bytes = Vec::with_capacity(length as usize);
            file.seek(SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes)?;
            bytes.shrink_to_fit();
            Ok(bytes)
        };
        match self.open_file(inode) {
            Some(file) => read(file),
            None => self.locate(inode).and_then(|(root, path)| read(&root.open(path)?)),
        }
    }

    /// The places in `change` are those of the run that writes, which sees the disk as it stands.
    pub fn apply(&mut self, change: &Change, roots: &[Root]) -> Result<(), Errno> {
        let root = |place: &Place| &roots[place.root].folder;
        match *change {
            Change::Open { place, inode, writes } => {
                let mut options = OpenOptions::new();
                let file = root(place).open_with(&place.path, options.read(true).write(writes))?;
                let known = self.known.get_mut(&inode).ok_or(Errno::NoEntry)?;
                if writes || known.file.is_none() {
                    known.file = Some(file);
                }
            }
            Change::Close(inode) => {
                self.known.get_mut(&inode).and_then(|known| known.file.take());
            }
            Change::Write { inode, offset, bytes } => {
                let mut file = self.open_file(inode).ok_or(Errno::BadDescriptor)?;
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(bytes)?;
            }
            Change::Resize { inode, size } => {
                self.open_file(inode).ok_or(Errno::BadDescriptor)?.set_len(size)?;
            }
            Change::Make { at, inode, new } => {
                let (root, path) = (root(at.place), &at.place.path);
                match new {
                    New::File => {
                        root.open_with(path, OpenOptions::new().write(true).create_new(true))?;
                    }
                    New::Folder => root.create_dir(path)?,
                    New::Symlink(target) => DirExt::symlink(root, target, path)?,
                }
                let metadata = root.symlink_metadata(path)?;
                self.remember(inode, &metadata, kind_of(&metadata)?, path_to(at));
            }
            Change::HardLink { from, to, .. } => {
                root(from).hard_link(&from.path, root(to.place), &to.place.path)?;
            }
            Change::Remove { at, inode } => {
                let (root, path) = (root(at.place), &at.place.path);
                let metadata = root.symlink_metadata(path)?;
                if metadata.is_dir() { root.remove_dir(path) } else { root.remove_file(path) }?;
                self.unname(inode, at, &metadata);
            }
            Change::Move { from, to, inode, replaced } => {
                let old = root(to.place).symlink_metadata(&to.place.path);
                root(from.place).rename(&from.place.path, root(to.place), &to.place.path)?;
                if let (Some(replaced), Ok(metadata)) = (replaced, old) {
                    self.unname(replaced, to, &metadata);
                }
                if let Some(known) = self.known.get_mut(&inode) {
                    known.path = Some(path_to(to));
                }
            }
        }
        Ok(())
    }

    /// Notes that a file, which had this metadata, has lost a name.
    fn unname(&mut self, inode: Inode, at: Entry, metadata: &Metadata) {
        let Some(known) = self.known.get_mut(&inode) else { return };
        known.path.take_if(|old| *old == path_to(at));
        if metadata.is_dir() || metadata.nlink() <= 1 {
            self.by_identity.remove(&known.identity);
        }
    }
}

fn path_to(entry: Entry) -> DiskPath {
    DiskPath::In(entry.folder, entry.name.to_owned())
}
