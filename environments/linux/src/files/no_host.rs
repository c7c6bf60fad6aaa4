//! Stands in for `host.rs` in WebAssembly, where there is no folder to grant.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
};

use super::inode::{Attributes, Change, Inode};
use crate::call::Errno;

pub(super) struct Root {
    pub path: PathBuf,
    pub is_writable: bool,
}

impl Root {
    pub fn open(_: &Path, _: bool) -> io::Result<Root> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[derive(Default)]
pub(super) struct Disk;

impl Disk {
    pub fn known_count(&self) -> usize {
        0
    }

    pub fn add_root(&mut self, _: &Root) -> io::Result<Inode> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn forget_if_gone(&mut self, _: Inode) {}

    pub fn has_path(&self, _: Inode) -> bool {
        false
    }

    pub fn is_open(&self, _: Inode) -> bool {
        false
    }

    pub fn look_up(&mut self, _: Inode, _: &OsStr) -> Result<Inode, Errno> {
        Err(Errno::NoEntry)
    }

    pub fn names(&self, _: Inode) -> Result<Vec<OsString>, Errno> {
        Err(Errno::NoEntry)
    }

    pub fn attributes(&self, _: Inode) -> Result<Attributes, Errno> {
        Err(Errno::NoEntry)
    }

    pub fn read(&self, _: Inode, _: u64, _: u64) -> Result<Vec<u8>, Errno> {
        Err(Errno::NoEntry)
    }

    pub fn apply(&mut self, _: &Change, _: &[Root]) -> Result<(), Errno> {
        Err(Errno::NoEntry)
    }
}
