//! The system calls that a process answers.

use std::sync::LazyLock;

use sparcwalk_isa::Arch;
use strum::{EnumString, IntoStaticStr};

/// The names by number, for 32-bit programs and for 64-bit ones.
static NAMES: [&[Option<&str>]; 2] = include!(concat!(env!("OUT_DIR"), "/names.rs"));

/// A system call by its name in Linux. The two widths number some of them differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each is named as in section 2 of the Linux manual")]
pub enum SystemCall {
    Access,
    Alarm,
    Brk,
    Chdir,
    ClockGetres,
    ClockGetresTime64,
    ClockGettime,
    ClockGettime64,
    ClockNanosleep,
    ClockNanosleepTime64,
    Clone,
    Close,
    Creat,
    Dup,
    Dup2,
    Dup3,
    Execve,
    Exit,
    ExitGroup,
    Faccessat,
    Faccessat2,
    Fadvise64,
    #[strum(serialize = "fadvise64_64")]
    Fadvise6464,
    Fchdir,
    Fcntl,
    Fcntl64,
    Fdatasync,
    Flock,
    Fstat,
    Fstat64,
    Fstatat64,
    Fstatfs,
    Fstatfs64,
    Fsync,
    Ftruncate,
    Ftruncate64,
    Futex,
    FutexTime64,
    Getcwd,
    Getdents64,
    Getegid,
    Getegid32,
    Geteuid,
    Geteuid32,
    Getgid,
    Getgid32,
    Getitimer,
    Getpagesize,
    Getpgrp,
    Getpid,
    Getppid,
    Getrandom,
    Getrlimit,
    Getrusage,
    Gettid,
    Gettimeofday,
    Getuid,
    Getuid32,
    Ioctl,
    Kill,
    Link,
    Linkat,
    #[strum(serialize = "_llseek")]
    Llseek,
    Lseek,
    Lstat,
    Lstat64,
    Madvise,
    Mkdir,
    Mkdirat,
    Mlock,
    Mlockall,
    Mmap,
    Mmap2,
    Mprotect,
    Mremap,
    Msync,
    Munlock,
    Munlockall,
    Munmap,
    Nanosleep,
    #[strum(serialize = "_newselect")]
    NewSelect,
    Open,
    Openat,
    Pause,
    Pipe,
    Pipe2,
    Poll,
    Ppoll,
    PpollTime64,
    Pread64,
    Prlimit64,
    Pselect6,
    Pselect6Time64,
    Pwrite64,
    Read,
    Readlink,
    Readlinkat,
    Readv,
    Rename,
    Renameat,
    Renameat2,
    Rmdir,
    RtSigaction,
    RtSigpending,
    RtSigprocmask,
    RtSigqueueinfo,
    RtSigreturn,
    RtSigsuspend,
    RtSigtimedwait,
    RtSigtimedwaitTime64,
    RtTgsigqueueinfo,
    SchedGetPriorityMax,
    SchedGetPriorityMin,
    SchedGetaffinity,
    SchedGetparam,
    SchedGetscheduler,
    SchedYield,
    Select,
    SetRobustList,
    SetTidAddress,
    Setitimer,
    Setrlimit,
    Sigaltstack,
    Sigreturn,
    Stat,
    Stat64,
    Statfs,
    Statfs64,
    Statx,
    Symlink,
    Symlinkat,
    Sysinfo,
    Tgkill,
    Time,
    TimerCreate,
    TimerDelete,
    TimerGetoverrun,
    TimerGettime,
    TimerGettime64,
    TimerSettime,
    TimerSettime64,
    Times,
    Tkill,
    Truncate,
    Truncate64,
    Uname,
    Unlink,
    Unlinkat,
    Wait4,
    Waitid,
    Waitpid,
    Write,
    Writev,
}

/// What Linux calls the system call of this number, whether or not a process answers it.
pub(crate) fn name_of(number: u32, table: Arch) -> Option<&'static str> {
    *NAMES[usize::from(table == Arch::V9)].get(number as usize)?
}

impl SystemCall {
    /// The call that `%g1` asks for in a program of this width.
    pub fn numbered(number: u32, table: Arch) -> Option<SystemCall> {
        static TABLES: LazyLock<[Vec<Option<SystemCall>>; 2]> = LazyLock::new(|| {
            let call = |number, table| name_of(number, table)?.parse().ok();
            [Arch::V8, Arch::V9].map(|table| (0..512).map(|number| call(number, table)).collect())
        });
        *TABLES[usize::from(table.is_64_bit())].get(number as usize)?
    }

    /// Whether its times have 64 bits even in a 32-bit program.
    pub(crate) fn has_64_bit_time(self) -> bool {
        use SystemCall::*;
        matches!(self, ClockGetresTime64 | ClockGettime64 | ClockNanosleepTime64 | FutexTime64)
            || matches!(self, PpollTime64 | Pselect6Time64 | RtSigtimedwaitTime64)
            || matches!(self, TimerGettime64 | TimerSettime64)
    }

    /// Its number in a program of this width, if that has it.
    pub fn number(self, table: Arch) -> Option<u64> {
        let names = NAMES[usize::from(table == Arch::V9)];
        names.iter().position(|name| *name == Some(self.into())).map(|number| number as u64)
    }
}
