//! The only code that touches the host's files. Each access goes through an open folder, which
//! `cap-std` lets no path leave.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cap_std::fs::{Dir, File, FileType, OpenOptions};

use super::journal::Journal;
use crate::linux::call::Errno;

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
    file: Arc<Mutex<File>>,
}

impl HostFile {
    fn at<T>(&self, offset: u64, act: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, Errno> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        Ok(act(&mut file)?)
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
}

impl Host {
    pub fn new(roots: Vec<Root>) -> Host {
        Host { roots: roots.into(), journal: Journal::default(), is_sealed: false }
    }

    /// Shuts the writable folders, and leaves the journal to the other clones.
    pub fn seal(&mut self) {
        (self.journal, self.is_sealed) = (Journal::default(), true);
    }

    /// The only way to what lies at `place`.
    fn journal(&mut self, place: &Place) -> io::Result<&mut Journal> {
        let is_shut = self.is_sealed && self.roots[place.root].is_writable;
        if is_shut { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(&mut self.journal) }
    }

    fn ask<T: Clone + Send + Sync + 'static>(
        &mut self,
        question: impl std::hash::Hash,
        place: &Place,
        act: impl Fn(&Dir, &Path) -> io::Result<T>,
    ) -> Result<T, Errno> {
        let (roots, path) = (self.roots.clone(), Path::new(".").join(&place.path));
        self.journal(place)?.ask((question, place), || Ok(act(&roots[place.root].folder, &path)?))
    }

    pub fn require_writable(&self, place: &Place) -> Result<(), Errno> {
        if self.roots[place.root].is_writable { Ok(()) } else { Err(Errno::ReadOnly) }
    }

    /// The kind and size of what is there. A link is not followed.
    pub fn inspect(&mut self, place: &Place) -> Result<(Kind, u64), Errno> {
        self.ask("inspect", place, |folder, path| {
            let facts = folder.symlink_metadata(path)?;
            let kind = Kind::of(facts.file_type()).ok_or(io::ErrorKind::PermissionDenied)?;
            Ok((kind, if kind == Kind::Folder { 0 } else { facts.len() }))
        })
    }

    pub fn read_link(&mut self, place: &Place) -> Result<PathBuf, Errno> {
        self.ask("link", place, |folder, path| folder.read_link_contents(path))
    }

    /// By name, whatever order the host keeps them in.
    pub fn list(&mut self, place: &Place) -> Result<Vec<(String, Kind)>, Errno> {
        self.ask("list", place, |folder, path| {
            let mut entries = Vec::new();
            for entry in folder.read_dir(path)? {
                let entry = entry?;
                entries
                    .extend(entry.file_name().into_string().ok().zip(Kind::of(entry.file_type()?)));
            }
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            Ok(entries)
        })
    }

    pub fn change(&mut self, place: &Place, change: Change) -> Result<u64, Errno> {
        self.require_writable(place)?;
        if let Change::MoveTo(target) = &change {
            self.require_writable(target)?;
        }
        let roots = self.roots.clone();
        let done = self.ask(&change, place, |folder, path| match &change {
            Change::MakeFolder => folder.create_dir(path),
            Change::RemoveFolder => folder.remove_dir(path),
            Change::RemoveFile => folder.remove_file(path),
            Change::MoveTo(target) => folder.rename(path, &roots[target.root].folder, &target.path),
        });
        done.map(|()| 0)
    }

    pub fn open(&mut self, place: &Place, mode: OpenMode) -> Result<HostFile, Errno> {
        let changes = mode.write || mode.create || mode.truncate;
        if changes {
            self.require_writable(place)?;
        }
        let file = self.ask(mode, place, |folder, path| {
            let mut options = OpenOptions::new();
            options.read(true).write(changes).truncate(mode.truncate);
            options.create(mode.create).create_new(mode.create && mode.exclusive);
            Ok(Arc::new(Mutex::new(folder.open_with(path, &options)?)))
        })?;
        Ok(HostFile { place: place.clone(), file })
    }

    pub fn size(&mut self, file: &HostFile) -> Result<u64, Errno> {
        self.journal(&file.place)?
            .ask(("size", &file.place), || file.at(0, |file| Ok(file.metadata()?.len())))
    }

    pub fn resize(&mut self, file: &HostFile, size: u64) -> Result<(), Errno> {
        self.journal(&file.place)?
            .ask(("resize", &file.place, size), || file.at(0, |file| file.set_len(size)))
    }

    /// Gives fewer bytes only at the end of the file.
    pub fn read(&mut self, file: &HostFile, offset: u64, length: u64) -> Result<Vec<u8>, Errno> {
        self.journal(&file.place)?.ask(("read", &file.place, offset, length), || {
            let mut bytes = Vec::new();
            file.at(offset, |file| file.take(length).read_to_end(&mut bytes))?;
            Ok(bytes)
        })
    }

    pub fn write(&mut self, file: &HostFile, offset: u64, bytes: &[u8]) -> Result<(), Errno> {
        let question = ("write", &file.place, offset, bytes);
        self.journal(&file.place)?.ask(question, || file.at(offset, |file| file.write_all(bytes)))
    }
}
