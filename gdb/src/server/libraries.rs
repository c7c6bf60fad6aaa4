//! Lets GDB find where the program and its libraries lie, and fetch the libraries' files.
//!
//! Only what the guest has loaded is served, from memory: GDB never reaches the host's files.

use gdbstub::target::{
    TargetResult,
    ext::{
        auxv::Auxv,
        host_io::{
            HostIo, HostIoClose, HostIoCloseOps, HostIoErrno, HostIoError, HostIoFstat,
            HostIoFstatOps, HostIoOpen, HostIoOpenFlags, HostIoOpenMode, HostIoOpenOps,
            HostIoPread, HostIoPreadOps, HostIoResult, HostIoStat,
        },
    },
};
use sparcwalk_executable::ModuleKind;

use super::stub::{Stub, copy_part};

impl Auxv for Stub<'_, '_> {
    fn get_auxv(&self, offset: u64, length: usize, buf: &mut [u8]) -> TargetResult<usize, Self> {
        Ok(copy_part(self.auxiliary_vector.as_deref().unwrap_or_default(), offset, length, buf))
    }
}

impl Stub<'_, '_> {
    fn open_file(&self, descriptor: u32) -> HostIoResult<&[u8], Self> {
        let file = self.files.get(descriptor as usize).map(|file| &**file);
        file.ok_or(HostIoError::Errno(HostIoErrno::EBADF))
    }
}

impl HostIo for Stub<'_, '_> {
    fn support_open(&mut self) -> Option<HostIoOpenOps<'_, Self>> {
        Some(self)
    }

    fn support_close(&mut self) -> Option<HostIoCloseOps<'_, Self>> {
        Some(self)
    }

    fn support_pread(&mut self) -> Option<HostIoPreadOps<'_, Self>> {
        Some(self)
    }

    fn support_fstat(&mut self) -> Option<HostIoFstatOps<'_, Self>> {
        Some(self)
    }
}

impl HostIoOpen for Stub<'_, '_> {
    fn open(
        &mut self,
        name: &[u8],
        flags: HostIoOpenFlags,
        _: HostIoOpenMode,
    ) -> HostIoResult<u32, Self> {
        if flags.bits() != HostIoOpenFlags::O_RDONLY.bits() {
            return Err(HostIoError::Errno(HostIoErrno::EROFS));
        }
        let mut modules = self.timeline.machine().modules().iter();
        // The loader may have been found elsewhere than where the program says it is.
        let elf = self.timeline.run.program().image.elf.as_ref();
        let asked = elf.and_then(|elf| elf.interpreter.as_deref());
        let is_loader = asked.is_some_and(|asked| asked.as_bytes() == name);
        let module = modules
            .find(|it| it.name.as_bytes() == name || is_loader && it.kind == ModuleKind::Loader);
        let file = module.and_then(|module| module.file.clone());
        let file = file.ok_or(HostIoError::Errno(HostIoErrno::ENOENT))?;
        let known = self.files.iter().position(|known| *known == file);
        Ok(known.unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        }) as u32)
    }
}

/// A file keeps its descriptor, for the next time that it is opened.
impl HostIoClose for Stub<'_, '_> {
    fn close(&mut self, descriptor: u32) -> HostIoResult<(), Self> {
        self.open_file(descriptor).map(drop)
    }
}

impl HostIoPread for Stub<'_, '_> {
    fn pread(
        &mut self,
        descriptor: u32,
        length: usize,
        offset: u64,
        buf: &mut [u8],
    ) -> HostIoResult<usize, Self> {
        Ok(copy_part(self.open_file(descriptor)?, offset, length, buf))
    }
}

impl HostIoFstat for Stub<'_, '_> {
    fn fstat(&mut self, descriptor: u32) -> HostIoResult<HostIoStat, Self> {
        Ok(HostIoStat {
            st_dev: 0,
            st_ino: descriptor,
            st_mode: HostIoOpenMode::S_IFREG | HostIoOpenMode::S_IRUSR,
            st_nlink: 1,
            st_uid: 0,
            st_gid: 0,
            st_rdev: 0,
            st_size: self.open_file(descriptor)?.len() as u64,
            st_blksize: 0,
            st_blocks: 0,
            st_atime: 0,
            st_mtime: 0,
            st_ctime: 0,
        })
    }
}
