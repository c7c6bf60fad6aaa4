//! The system calls that take a path.

use super::{
    Files, Object,
    inode::{Kind, New, Place},
    names::Location,
    stat::StatFormat,
    volume::OpenMode,
};
use crate::{
    SystemCall,
    call::{Call, CallResult, Errno},
    open_flags::*,
};

const AT_FDCWD: i32 = -100;
const AT_SYMLINK_NOFOLLOW: i32 = 0x100;
const AT_REMOVEDIR: i32 = 0x200;
const AT_SYMLINK_FOLLOW: i32 = 0x400;
const AT_EMPTY_PATH: i32 = 0x1000;
const RENAME_NOREPLACE: i32 = 1;
const W_OK: i32 = 2;
const PATH_MAX: u64 = 4096;
/// The C library and the loader try files here as a matter of course.
const SYSTEM_FOLDERS: [&str; 7] = ["/dev", "/etc", "/lib", "/proc", "/sys", "/usr", "/var"];

/// The arguments that name a file: the path, and perhaps before it the folder that it starts from.
#[derive(Clone, Copy)]
enum Named {
    By(u8),
    At(u8),
}

impl Named {
    fn path(self, call: &Call) -> Result<String, Errno> {
        let start = call.pointer(self.next() - 1);
        let mut bytes = Vec::new();
        for index in 0..PATH_MAX {
            match call.read_fields(start.plus(index), 1)? {
                [0] => return String::from_utf8(bytes).map_err(|_| Errno::NoEntry),
                [byte] => bytes.push(byte as u8),
            }
        }
        Err(Errno::NameTooLong)
    }

    fn folder(self, call: &Call) -> i32 {
        if let Named::At(first) = self { call.int(first) } else { AT_FDCWD }
    }

    /// The argument that follows them.
    fn next(self) -> u8 {
        match self {
            Named::By(first) => first + 1,
            Named::At(first) => first + 2,
        }
    }
}

impl Files {
    pub(super) fn path_call(&mut self, name: SystemCall, call: &mut Call) -> Option<CallResult> {
        use Named::{At, By};
        use SystemCall::*;
        Some(match name {
            Open => self.open_path(call, By(0), call.int(1)),
            Openat => self.open_path(call, At(0), call.int(2)),
            Creat => self.open_path(call, By(0), O_CREAT | O_TRUNC | O_WRONLY),
            Truncate => self.truncate(call, call.signed(1)),
            Truncate64 => self.truncate(call, call.long(1) as i64),
            Access => self.access(call, By(0)),
            Faccessat | Faccessat2 => self.access(call, At(0)),
            Stat => self.stat(call, By(0), 0, StatFormat::Stat, 1),
            Lstat => self.stat(call, By(0), AT_SYMLINK_NOFOLLOW, StatFormat::Stat, 1),
            Stat64 => self.stat(call, By(0), 0, StatFormat::Stat64, 1),
            Lstat64 => self.stat(call, By(0), AT_SYMLINK_NOFOLLOW, StatFormat::Stat64, 1),
            Fstatat64 => self.stat(call, At(0), call.int(3), StatFormat::Stat64, 2),
            Statx => self.stat(call, At(0), call.int(2), StatFormat::Statx, 4),
            Statfs | Statfs64 => self
                .place(call, By(0), true)
                .and_then(|place| self.file_system_at(&place)?.write(call, name == Statfs64)),
            Readlink => self.read_link(call, By(0)),
            Readlinkat => self.read_link(call, At(0)),
            Mkdir => self.make_folder(call, By(0)),
            Mkdirat => self.make_folder(call, At(0)),
            Rmdir => self.remove(call, By(0), AT_REMOVEDIR),
            Unlink => self.remove(call, By(0), 0),
            Unlinkat => self.remove(call, At(0), call.int(2)),
            Rename => self.rename(call, By(0), By(1), 0),
            Renameat => self.rename(call, At(0), At(2), 0),
            Renameat2 => self.rename(call, At(0), At(2), call.int(4)),
            Link => self.link(call, By(0), By(1), 0),
            Linkat => self.link(call, At(0), At(2), call.int(4)),
            Symlink => self.symbolic_link(call, By(1)),
            Symlinkat => self.symbolic_link(call, At(1)),
            Chdir => self.locate(call, By(0), true).and_then(|folder| self.enter(folder)),
            Fchdir => self.folder(call.int(0)).and_then(|folder| self.enter(folder)),
            Getcwd => self.current_folder(call),
            _ => return None,
        })
    }

    fn folder(&mut self, number: i32) -> Result<Location, Errno> {
        if number == AT_FDCWD {
            return Ok(self.names.current.clone());
        }
        match &self.get(number)?.object {
            Object::Folder(location, ..) => Ok(location.clone()),
            _ => Err(Errno::NotFolder),
        }
    }

    fn locate(&mut self, call: &Call, named: Named, follow: bool) -> Result<Location, Errno> {
        let path = named.path(call)?;
        let base = match path.chars().next() {
            None => return Err(Errno::NoEntry),
            Some('/') => AT_FDCWD,
            Some(_) => named.folder(call),
        };
        let base = self.folder(base)?;
        self.names.resolve(&base, &path, follow)
    }

    fn place(&mut self, call: &Call, named: Named, follow: bool) -> Result<Place, Errno> {
        let location = self.locate(call, named, follow)?;
        self.names.place(&location)
    }

    /// The bytes of a file, for the kernel's own use.
    pub fn read_whole(&mut self, path: &str, limit: u64) -> Result<Vec<u8>, Errno> {
        let location = self.names.resolve(&self.names.current.clone(), path, true)?;
        if self.names.kind(&location)? != Kind::File {
            return Err(Errno::IsFolder);
        }
        let place = self.names.place(&location)?;
        let file = self.names.volume.open(&place, OpenMode::default())?;
        let bytes = self.names.volume.read_all(file, limit);
        self.close_if_unused(file);
        bytes
    }

    /// The path and the flags, if the call opens a file.
    pub fn path_to_open(name: SystemCall, call: &Call) -> Option<(String, i32)> {
        let named = match name {
            SystemCall::Open => Named::By(0),
            SystemCall::Openat => Named::At(0),
            _ => return None,
        };
        Some((named.path(call).ok()?, call.int(named.next())))
    }

    /// Opens a file that holds `contents`, and cannot be written.
    pub fn open_generated(&mut self, contents: Vec<u8>, flags: i32, path: &str) -> CallResult {
        match flags {
            _ if flags & O_DIRECTORY != 0 => Err(Errno::NotFolder),
            _ if flags & O_ACCMODE != 0 => Err(Errno::NoAccess),
            _ => self.add(Object::Generated(contents.into()), flags, path),
        }
    }

    /// The guest's name for its own file, if that lies in a granted folder.
    pub fn own_name(&self) -> Option<String> {
        self.names.own_name()
    }

    fn open_path(&mut self, call: &mut Call, named: Named, flags: i32) -> CallResult {
        let path = named.path(call)?;
        self.free_number(0)?;
        let object = match path.as_str() {
            "/dev/stdin" => return self.duplicate(0, 0, flags),
            "/dev/stdout" => return self.duplicate(1, 0, flags),
            "/dev/stderr" => return self.duplicate(2, 0, flags),
            "/dev/null" => Object::Null,
            "/dev/zero" => Object::Zero,
            "/dev/random" | "/dev/urandom" => Object::Random,
            _ if flags & O_TMPFILE != 0 => return Err(Errno::NotSupported),
            _ => {
                let follow =
                    flags & O_NOFOLLOW == 0 && flags & (O_CREAT | O_EXCL) != O_CREAT | O_EXCL;
                let location = self.locate(call, named, follow)?;
                let place = self.names.place(&location);
                let place = place.inspect_err(|_| self.explain_refusal(&path, call))?;
                let object = self.open_place(location, &place, flags, call)?;
                let number = self.add(object, flags, &path)?;
                self.get(number as i32)?.is_in_sysroot = !self.names.volume.is_writable(&place);
                return Ok(number);
            }
        };
        self.add(object, flags, &path)
    }

    fn open_place(
        &mut self,
        location: Location,
        place: &Place,
        flags: i32,
        call: &mut Call,
    ) -> Result<Object, Errno> {
        let has = |flag| flags & flag != 0;
        let mode = OpenMode { write: has(O_ACCMODE), create: has(O_CREAT), truncate: has(O_TRUNC) };
        match self.names.kind(&location) {
            Ok(_) if mode.create && has(O_EXCL) => Err(Errno::Exists),
            Ok(Kind::Folder) if mode.write || mode.create => Err(Errno::IsFolder),
            Ok(Kind::Folder) => Ok(Object::Folder(location, [].into(), 0)),
            Ok(Kind::Symlink) => Err(Errno::LinkLoop),
            Ok(_) if has(O_DIRECTORY) => Err(Errno::NotFolder),
            Err(errno) if errno != Errno::NoEntry || !mode.create => Err(errno),
            _ => {
                let file = self.names.volume.open(place, mode)?;
                if mode.truncate {
                    let resized = self.resize_file(file, 0, &mut call.hardware.memory);
                    resized.inspect_err(|_| self.close_if_unused(file))?;
                }
                Ok(Object::File(file))
            }
        }
    }

    fn explain_refusal(&mut self, path: &str, call: &mut Call) {
        let is_routine = SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
        if !is_routine && !std::mem::replace(&mut self.has_explained_refusal, true) {
            call.console.notice(&format!(
                "the program cannot open {path:?}, which is in no folder granted with --allow"
            ));
        }
    }

    fn truncate(&mut self, call: &mut Call, size: i64) -> CallResult {
        let number = self.open_path(call, Named::By(0), O_WRONLY)? as i32;
        let result = self.resize(number, size, call);
        self.close(number).and(result)
    }

    fn access(&mut self, call: &Call, named: Named) -> CallResult {
        let place = self.place(call, named, true)?;
        self.names.volume.inspect(&place)?;
        if call.int(named.next()) & W_OK != 0 {
            self.names.volume.require_writable(&place)?;
        }
        Ok(0)
    }

    /// The argument `to` points to the result.
    fn stat(
        &mut self,
        call: &mut Call,
        named: Named,
        flags: i32,
        format: StatFormat,
        to: u8,
    ) -> CallResult {
        let status = if flags & AT_EMPTY_PATH != 0 && named.path(call)?.is_empty() {
            match named.folder(call) {
                AT_FDCWD => self.status_of_folder(&self.names.current.clone())?,
                number => self.status_of_descriptor(number)?,
            }
        } else {
            let place = self.place(call, named, flags & AT_SYMLINK_NOFOLLOW == 0)?;
            self.status_of_place(&place)?
        };
        call.write(call.pointer(to), &status.bytes(format, call.table))
    }

    fn read_link(&mut self, call: &mut Call, named: Named) -> CallResult {
        let mut target = if named.path(call)? == "/proc/self/exe" {
            self.names.own_name().ok_or(Errno::NoEntry)?.into_bytes()
        } else {
            let place = self.place(call, named, false)?;
            let target = self.names.volume.inspect(&place)?.target;
            target.ok_or(Errno::Invalid)?.into_os_string().into_encoded_bytes()
        };
        target.truncate(usize::try_from(call.int(named.next() + 1)).map_err(|_| Errno::Invalid)?);
        call.write(call.pointer(named.next()), &target)?;
        Ok(target.len() as u64)
    }

    fn make_folder(&mut self, call: &Call, named: Named) -> CallResult {
        let place = self.place(call, named, false)?;
        self.names.volume.make(&place, New::Folder).map(|_| 0)
    }

    fn remove(&mut self, call: &Call, named: Named, flags: i32) -> CallResult {
        let place = self.old_name(call, named)?;
        self.names.volume.remove(&place, flags & AT_REMOVEDIR != 0).map(|()| 0)
    }

    /// A name that is to go. A dot at its end would stand for a folder that has another name.
    fn old_name(&mut self, call: &Call, named: Named) -> Result<Place, Errno> {
        let (place, path) = (self.place(call, named, false)?, named.path(call)?);
        match path.trim_end_matches('/').rsplit('/').next() {
            Some("." | "..") => Err(Errno::Invalid),
            _ => Ok(place),
        }
    }

    fn rename(&mut self, call: &Call, from: Named, to: Named, flags: i32) -> CallResult {
        let (old, new) = (self.locate(call, from, false)?, self.locate(call, to, false)?);
        let (from, to) = (self.old_name(call, from)?, self.old_name(call, to)?);
        match flags {
            RENAME_NOREPLACE if self.names.volume.find(&to).is_ok() => return Err(Errno::Exists),
            0 | RENAME_NOREPLACE => self.names.volume.rename(&from, &to)?,
            _ => return Err(Errno::Invalid),
        }
        self.names.current.follow(&old, &new);
        for file in self.open.values_mut() {
            if let Object::Folder(location, ..) = &mut file.object {
                location.follow(&old, &new);
            }
        }
        Ok(0)
    }

    fn link(&mut self, call: &Call, from: Named, to: Named, flags: i32) -> CallResult {
        let from = self.place(call, from, flags & AT_SYMLINK_FOLLOW != 0)?;
        let to = self.place(call, to, false)?;
        self.names.volume.link(&from, &to).map(|()| 0)
    }

    fn symbolic_link(&mut self, call: &Call, named: Named) -> CallResult {
        let (target, place) = (Named::By(0).path(call)?, self.place(call, named, false)?);
        if target.is_empty() {
            return Err(Errno::NoEntry);
        }
        self.names.volume.symbolic_link(target.as_ref(), &place).map(|()| 0)
    }

    fn enter(&mut self, folder: Location) -> CallResult {
        if self.names.kind(&folder)? != Kind::Folder {
            return Err(Errno::NotFolder);
        }
        self.names.current = folder;
        Ok(0)
    }

    fn current_folder(&self, call: &mut Call) -> CallResult {
        let name = self.names.name(&self.names.current) + "\0";
        if name.len() as u64 > call.argument(1) {
            return Err(Errno::OutOfRange);
        }
        call.write(call.pointer(0), name.as_bytes()).map(|_| name.len() as u64)
    }
}
