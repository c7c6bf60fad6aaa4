//! What a guest's path stands for.
//!
//! An absolute path is looked for in the sysroot, and then among the granted folders under their
//! host paths. The folder in which the simulator was started is `/cwd` to the guest.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Component, Path, PathBuf},
};

use sparcwalk_simulator::Config;

use super::{
    host::Root,
    inode::{Attributes, Kind, Place},
    volume::Volume,
};
use crate::{LoadError, call::Errno};

const STARTING_FOLDER: &str = "/cwd";
const LINK_LIMIT: usize = 40;

/// An absolute path with no link and no `..` in it.
#[derive(Clone)]
pub(super) struct Location {
    /// Whether it is a path in the sysroot, and not one of the host.
    in_sysroot: bool,
    path: PathBuf,
}

impl Location {
    /// Goes along with a folder that has been renamed.
    pub fn follow(&mut self, from: &Location, to: &Location) {
        if !self.in_sysroot
            && let Ok(rest) = self.path.strip_prefix(&from.path)
        {
            self.path = to.path.iter().chain(rest).collect();
        }
    }
}

#[derive(Clone)]
pub(super) struct Names {
    pub volume: Volume,
    sysroot: Option<usize>,
    /// Each granted folder as the user named it, which may be through a link.
    aliases: Vec<PathBuf>,
    start: PathBuf,
    pub current: Location,
    executable: Option<PathBuf>,
}

impl Names {
    pub fn new(config: &Config) -> Result<Names, LoadError> {
        let refusal = |folder: &Path, error: io::Error| LoadError::Folder {
            folder: folder.to_owned(),
            reason: error.kind(),
        };
        let granted = config.allowed.iter().map(|folder| (folder, true));
        let folders: Vec<_> =
            granted.chain(config.sysroot.iter().map(|folder| (folder, false))).collect();
        let roots = folders.iter().map(|(folder, writable)| {
            Root::open(folder, *writable).map_err(|e| refusal(folder, e))
        });
        let start = env::current_dir().unwrap_or_else(|_| STARTING_FOLDER.into());
        Ok(Names {
            volume: Volume::new(roots.collect::<Result<_, _>>()?, config.writes)
                .map_err(|(index, error)| refusal(folders[index].0, error))?,
            sysroot: config.sysroot.as_ref().map(|_| config.allowed.len()),
            aliases: config.allowed.iter().map(|folder| start.join(folder)).collect(),
            current: Location { in_sysroot: false, path: start.clone() },
            start,
            executable: config.executable.as_ref().and_then(|path| path.canonicalize().ok()),
        })
    }

    /// What lies outside the granted folders does not exist.
    pub fn place(&self, location: &Location) -> Result<Place, Errno> {
        let under = |root: usize, top: &Path| {
            Some(Place { root, path: location.path.strip_prefix(top).ok()?.to_owned() })
        };
        let mut granted = self.volume.roots.iter().enumerate().filter(|(_, root)| root.is_writable);
        let place = match location.in_sysroot {
            true => self.sysroot.and_then(|root| under(root, Path::new("/"))),
            false => granted.find_map(|(index, root)| under(index, &root.path)),
        };
        place.ok_or(Errno::NoEntry)
    }

    /// The guest's name for a location.
    pub fn name(&self, location: &Location) -> String {
        let path = match location.path.strip_prefix(&self.start) {
            Ok(rest) if !location.in_sysroot => Path::new(STARTING_FOLDER).join(rest),
            _ => location.path.clone(),
        };
        path.components().collect::<PathBuf>().to_string_lossy().into_owned()
    }

    /// The guest's name for its own file, if that lies in a granted folder.
    pub fn own_name(&self) -> Option<String> {
        let location = Location { in_sysroot: false, path: self.executable.clone()? };
        self.place(&location).ok().map(|_| self.name(&location))
    }

    /// Follows `path` from `base`, and a link at its end only if asked. The end need not exist.
    pub fn resolve(
        &mut self,
        base: &Location,
        path: &str,
        follow: bool,
    ) -> Result<Location, Errno> {
        let top = |in_sysroot| Location { in_sysroot, path: "/".into() };
        let (names_folder, path) = (path.ends_with('/') || path.ends_with("/."), Path::new(path));
        let follow = follow || names_folder;
        let found = if let Ok(rest) = path.strip_prefix(STARTING_FOLDER) {
            self.walk(top(false), &self.start.join(rest), follow)?
        } else if !path.has_root() {
            self.walk(base.clone(), path, follow)?
        } else {
            let system = self.walk(top(true), path, follow);
            let is_there = system.as_ref().is_ok_and(|found| self.kind(found).is_ok());
            match self.walk(top(false), path, follow) {
                Ok(granted) if !is_there && self.place(&granted).is_ok() => granted,
                Err(errno) if !is_there => return Err(errno),
                _ => system?,
            }
        };
        if names_folder && self.kind(&found) == Ok(Kind::File) {
            return Err(Errno::NotFolder);
        }
        Ok(found)
    }

    pub fn kind(&mut self, location: &Location) -> Result<Kind, Errno> {
        let place = self.place(location)?;
        self.volume.inspect(&place).map(|attributes| attributes.kind)
    }

    /// Links are followed here, as names of the guest. Nothing outside the roots is looked at.
    fn walk(&mut self, mut at: Location, path: &Path, follow: bool) -> Result<Location, Errno> {
        let (mut ahead, mut links) = (steps(path), 0);
        while let Some(step) = ahead.pop() {
            if step == ".." {
                at.path.pop();
                continue;
            }
            at.path.push(step);
            if let Some(index) =
                self.aliases.iter().position(|alias| !at.in_sysroot && *alias == at.path)
            {
                at.path.clone_from(&self.volume.roots[index].path);
            }
            let is_last = ahead.is_empty();
            let Some(place) = self.place(&at).ok().filter(|_| follow || !is_last) else { continue };
            match self.volume.inspect(&place) {
                Ok(Attributes { kind: Kind::Symlink, .. }) if links == LINK_LIMIT => {
                    return Err(Errno::LinkLoop);
                }
                Ok(Attributes { target: Some(mut target), .. }) => {
                    links += 1;
                    // A cross toolchain's links may spell out the sysroot's own place on the host.
                    if let Ok(rest) = target.strip_prefix(&self.volume.roots[place.root].path)
                        && at.in_sysroot
                    {
                        target = Path::new("/").join(rest);
                    }
                    at.path.pop();
                    ahead.extend(steps(&target));
                }
                _ if is_last => {}
                Ok(Attributes { kind: Kind::Folder, .. }) => {}
                Ok(_) => return Err(Errno::NotFolder),
                Err(errno) => return Err(errno),
            }
        }
        Ok(at)
    }
}

/// The components of a path, last first.
fn steps(path: &Path) -> Vec<OsString> {
    let components = path.components().rev().filter(|step| *step != Component::CurDir);
    components.map(|step| step.as_os_str().to_owned()).collect()
}
