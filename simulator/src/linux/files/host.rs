//! The only code that touches the host's files. Each access goes through an open folder, which
//! `cap-std` lets no path leave.

use std::hash::Hash;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cap_std::fs::{Dir, File, FileType, OpenOptions};

use super::journal::Journal;
use crate::{Limit, linux::call::Errno};

/// What it counts for to look up a name.
const LOOKUP_WORK: u64 = 4096;
/// About what an entry of a folder takes apart from its name.
const NAME_BYTES: usize = 64;

/// The entries of a folder.
pub(super) type Listing = Arc<[(String, Kind)]>;

pub(super) fn listing_bytes(listing: &Listing) -> usize {
    listing.iter().map(|(name, _)| NAME_BYTES + name.len()).sum()
}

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

/// A name under one of the roots.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub root: usize,
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Pipe = 1,
    Device = 2,
    Folder = 4,
    File = 8,
    Link = 10,
}

impl Kind {
    /// A host's pipes and devices are not for the guest.
    fn of(kind: FileType) -> Option<Kind> {
        let kinds = [
            (kind.is_dir(), Kind::Folder),
            (kind.is_file(), Kind::File),
            (kind.is_symlink(), Kind::Link),
        ];
        kinds.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind))
    }
}

#[derive(Clone, Copy, Hash, Default)]
pub(super) struct OpenMode {
    pub write: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
}

/// An open file. It has no offset, so clones of a machine can share it.
#[derive(Clone)]
pub(super) struct HostFile {
    pub place: Place,
    may_write: bool,
    /// Empty once the guest has closed it, or each checkpoint and journal would hold it open.
    file: Arc<Mutex<Option<File>>>,
}

impl HostFile {
    pub fn is_same(&self, other: &HostFile) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }
}

#[derive(Clone, Hash)]
pub(super) enum Change {
    MakeFolder,
    RemoveFolder,
    RemoveFile,
    MoveTo(Place),
}

#[derive(Clone)]
pub(super) struct Host {
    pub roots: Arc<[Root]>,
    journal: Journal,
    is_sealed: bool,
    /// What has been done since [`Host::take_work`].
    pub work: u64,
}

impl Host {
    pub fn new(roots: Vec<Root>) -> Host {
        Host { roots: roots.into(), journal: Journal::default(), is_sealed: false, work: 0 }
    }

    /// Shuts the writable folders, and leaves the journal to the other clones.
    pub fn seal(&mut self) {
        (self.journal, self.is_sealed) = (Journal::default(), true);
    }

    pub fn take_work(&mut self) -> Result<u64, Limit> {
        if self.journal.is_overdrawn {
            Err(Limit::Replay)
        } else {
            Ok(std::mem::take(&mut self.work))
        }
    }

    /// The only way to what lies at `place`. `weigh` gives the size of what an answer holds.
    fn consult<T: Clone + Send + Sync + 'static>(
        &mut self,
        question: impl Hash,
        place: &Place,
        weigh: fn(&T) -> usize,
        act: impl Fn(&Dir) -> io::Result<T>,
    ) -> Result<T, Errno> {
        let root = &self.roots[place.root];
        if self.is_sealed && root.is_writable {
            return Err(Errno::NoAccess);
        }
        let weigh = |answer: &Result<T, Errno>| answer.as_ref().map_or(0, weigh);
        let answer = self.journal.ask((question, place), weigh, || Ok(act(&root.folder)?));
        self.work += weigh(&answer) as u64;
        answer
    }

    fn ask<T: Clone + Send + Sync + 'static>(
        &mut self,
        question: impl Hash,
        place: &Place,
        weigh: fn(&T) -> usize,
        act: impl Fn(&Dir, &Path) -> io::Result<T>,
    ) -> Result<T, Errno> {
        let path = Path::new(".").join(&place.path);
        self.work += LOOKUP_WORK * path.components().count() as u64;
        self.consult(question, place, weigh, |folder| act(folder, &path))
    }

    fn ask_file<T: Clone + Send + Sync + 'static>(
        &mut self,
        question: impl Hash,
        file: &HostFile,
        weigh: fn(&T) -> usize,
        act: impl Fn(&mut File) -> io::Result<T>,
    ) -> Result<T, Errno> {
        self.consult(question, &file.place, weigh, |folder| {
            match &mut *file.file.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(open) => act(open),
                // A clone has gone its own way, after the original closed the file.
                None => act(&mut folder.open_with(
                    &file.place.path,
                    OpenOptions::new().read(true).write(file.may_write),
                )?),
            }
        })
    }

    pub fn require_writable(&self, place: &Place) -> Result<(), Errno> {
        if self.roots[place.root].is_writable { Ok(()) } else { Err(Errno::ReadOnly) }
    }

    /// The kind and size of what is there. A link is not followed.
    pub fn inspect(&mut self, place: &Place) -> Result<(Kind, u64), Errno> {
        self.ask(
            "inspect",
            place,
            |_| 0,
            |folder, path| {
                let facts = folder.symlink_metadata(path)?;
                let kind = Kind::of(facts.file_type()).ok_or(io::ErrorKind::PermissionDenied)?;
                Ok((kind, if kind == Kind::Folder { 0 } else { facts.len() }))
            },
        )
    }

    pub fn read_link(&mut self, place: &Place) -> Result<PathBuf, Errno> {
        self.ask(
            "link",
            place,
            |target: &PathBuf| target.as_os_str().len(),
            |folder, path| folder.read_link_contents(path),
        )
    }

    /// The two dots, and then by name, whatever order the host keeps them in.
    pub fn list(&mut self, place: &Place) -> Result<Listing, Errno> {
        self.ask("list", place, listing_bytes, |folder, path| {
            let mut entries = Vec::from([".", ".."].map(|name| (name.to_owned(), Kind::Folder)));
            for entry in folder.read_dir(path)? {
                let entry = entry?;
                entries
                    .extend(entry.file_name().into_string().ok().zip(Kind::of(entry.file_type()?)));
            }
            entries[2..].sort_by(|(a, _), (b, _)| a.cmp(b));
            Ok(entries.into())
        })
    }

    pub fn change(&mut self, place: &Place, change: Change) -> Result<u64, Errno> {
        self.require_writable(place)?;
        if let Change::MoveTo(target) = &change {
            self.require_writable(target)?;
        }
        let roots = self.roots.clone();
        let done = self.ask(
            &change,
            place,
            |_| 0,
            |folder, path| match &change {
                Change::MakeFolder => folder.create_dir(path),
                Change::RemoveFolder => folder.remove_dir(path),
                Change::RemoveFile => folder.remove_file(path),
                Change::MoveTo(target) => {
                    folder.rename(path, &roots[target.root].folder, &target.path)
                }
            },
        );
        done.map(|()| 0)
    }

    pub fn open(&mut self, place: &Place, mode: OpenMode) -> Result<HostFile, Errno> {
        let changes = mode.write || mode.create || mode.truncate;
        if changes {
            self.require_writable(place)?;
        }
        let file = self.ask(
            mode,
            place,
            |_| 0,
            |folder, path| {
                let mut options = OpenOptions::new();
                options.read(true).write(changes).truncate(mode.truncate);
                options.create(mode.create).create_new(mode.create && mode.exclusive);
                Ok(Arc::new(Mutex::new(Some(folder.open_with(path, &options)?))))
            },
        )?;
        Ok(HostFile { place: place.clone(), may_write: changes, file })
    }

    pub fn close(&mut self, file: &HostFile) {
        let close = |_: &Dir| {
            file.file.lock().unwrap_or_else(PoisonError::into_inner).take();
            Ok(())
        };
        // Only a sealed clone fails, and it leaves the file to the others.
        self.consult("close", &file.place, |_| 0, close).ok();
    }

    pub fn size(&mut self, file: &HostFile) -> Result<u64, Errno> {
        self.ask_file("size", file, |_| 0, |file| Ok(file.metadata()?.len()))
    }

    pub fn resize(&mut self, file: &HostFile, size: u64) -> Result<(), Errno> {
        self.ask_file(("resize", size), file, |_| 0, |file| file.set_len(size))
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(&mut self, file: &HostFile, offset: u64, length: u64) -> Result<Vec<u8>, Errno> {
        self.ask_file(("read", offset, length), file, Vec::len, |file| {
            let mut bytes = Vec::with_capacity(length as usize);
            file.seek(SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes)?;
            bytes.shrink_to_fit();
            Ok(bytes)
        })
    }

    /// The whole file, if it has at most `limit` bytes.
    pub fn read_all(&mut self, file: &HostFile, limit: u64) -> Result<Vec<u8>, Errno> {
        match self.size(file)? {
            size if size > limit => Err(Errno::FileTooLarge),
            size => self.read(file, 0, size),
        }
    }

    pub fn write(&mut self, file: &HostFile, offset: u64, bytes: &[u8]) -> Result<(), Errno> {
        self.ask_file(
            ("write", offset, bytes),
            file,
            |_| 0,
            |file| {
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(bytes)
            },
        )
    }
}
