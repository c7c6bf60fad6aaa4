//! What the library tells of files, and of the errors in using them.

use sparcwalk_isa::Addr;
use sparcwalk_linux::SystemCall;

use crate::call::{Call, Result};

const TCGETS: u64 = 0x4024_5408;

/// Linux, SunOS and Solaris number these alike.
const ERRORS: [&str; 35] = [
    "Success",
    "Operation not permitted",
    "No such file or directory",
    "No such process",
    "Interrupted system call",
    "Input/output error",
    "No such device or address",
    "Argument list too long",
    "Exec format error",
    "Bad file descriptor",
    "No child processes",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "Permission denied",
    "Bad address",
    "Block device required",
    "Device or resource busy",
    "File exists",
    "Invalid cross-device link",
    "No such device",
    "Not a directory",
    "Is a directory",
    "Invalid argument",
    "Too many open files in system",
    "Too many open files",
    "Inappropriate ioctl for device",
    "Text file busy",
    "File too large",
    "No space left on device",
    "Illegal seek",
    "Read-only file system",
    "Too many links",
    "Broken pipe",
    "Numerical argument out of domain",
    "Numerical result out of range",
];

pub(crate) fn error_text(errno: u64) -> String {
    let known = ERRORS.get(errno as usize).map(|text| (*text).to_owned());
    known.unwrap_or_else(|| format!("Unknown error {}", errno as i32))
}

/// A stretch of `struct stat`: its offset in the kernel's `stat64`, that in glibc's, and its size.
type Stretch = (usize, usize, usize);

/// Device, inode, mode to group, size, block size, blocks, and the times.
const STAT_32: (usize, &[Stretch]) = (
    88,
    &[(0, 0, 8), (12, 12, 4), (16, 16, 16), (52, 44, 4), (56, 48, 4), (68, 52, 4), (72, 56, 24)],
);
/// Device, inode, mode, links, owner and group, and all from the size on.
const STAT_64: (usize, &[Stretch]) =
    (144, &[(0, 0, 8), (8, 16, 8), (24, 24, 4), (20, 28, 4), (28, 32, 8), (48, 56, 72)]);

impl Call<'_> {
    /// `stat` or `fstat`, by the system call that it makes.
    pub fn stat(&mut self, number: SystemCall) -> Result<i64> {
        let (file, target, buffer) = (self.word()?, self.pointer()?, self.buffer());
        if self.system(number, &[file, buffer])?.is_none() {
            return Ok(-1);
        }
        let (size, stretches) = if self.word_size() == 8 { STAT_64 } else { STAT_32 };
        let (given, mut status) = (self.load_piece(Addr(buffer), 128)?, vec![0; size]);
        for &(from, to, length) in stretches {
            status[to..to + length].copy_from_slice(&given[from..from + length]);
        }
        self.store(target, &status).map(|()| 0)
    }

    pub fn isatty(&mut self) -> Result<bool> {
        let arguments = [self.word()?, TCGETS, self.buffer()];
        Ok(self.system(SystemCall::Ioctl, &arguments)?.is_some())
    }
}
