//! The flags of `open`, from the kernel's `asm/fcntl.h`.

#![allow(missing_docs, reason = "each is named as in the Linux manual")]

pub const O_WRONLY: i32 = 1;
pub const O_RDWR: i32 = 2;
pub const O_ACCMODE: i32 = 3;
pub const O_APPEND: i32 = 0x8;
pub const O_NONBLOCK: i32 = 0x4000;
pub const O_CLOEXEC: i32 = 0x40_0000;
pub const O_CREAT: i32 = 0x200;
pub const O_TRUNC: i32 = 0x400;
pub const O_EXCL: i32 = 0x800;
pub const O_DIRECTORY: i32 = 0x1_0000;
pub const O_NOFOLLOW: i32 = 0x2_0000;
pub const O_TMPFILE: i32 = 0x200_0000;
