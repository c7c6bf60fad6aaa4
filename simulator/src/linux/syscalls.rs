//! Sends each system call to its implementation.

use sparcwalk_isa::{Arch, Reg};

use super::call::{Call, CallResult, Errno};
use super::signal::SIGPIPE;
use super::{PROCESS_ID, Process, USER_ID, address_space, files::StatFormat, system};
use crate::cpu::{ICC_CARRY, XCC_CARRY};
use crate::{Cause, Console, environment::Answer, hardware::Hardware};

fn name_of(number: u32, arch: Arch) -> Option<&'static str> {
    match arch {
        Arch::V9 => syscalls::sparc64::Sysno::new(number as usize).map(|call| call.name()),
        _ => syscalls::sparc::Sysno::new(number as usize).map(|call| call.name()),
    }
}

impl Process {
    /// The number is in `%g1`. The result goes to `%o0`, with the carry set if it is an error.
    pub(super) fn system_call(
        &mut self,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let number = hardware.cpu.get(Reg::global(1)) as u32;
        let name = name_of(number, hardware.cpu.arch);
        let call = &mut Call { hardware, console };
        if matches!(name, Some("exit" | "exit_group")) {
            return Ok(Answer::Exit(call.argument(0) as u8));
        }
        let result = name.map_or(Err(Errno::NotImplemented), |name| self.dispatch(name, call));
        match result {
            Err(Errno::NotImplemented) => self.report_unknown(number, name, console),
            Err(Errno::BrokenPipe) => self.signals.raise(SIGPIPE),
            _ => {}
        }
        if let Some(signal) = self.signals.take_fatal(console) {
            return Err(Cause::Killed(signal));
        }
        let cpu = &mut hardware.cpu;
        cpu.set(Reg::out(0), result.unwrap_or_else(|errno| errno as u64));
        cpu.ccr &= !(ICC_CARRY | XCC_CARRY);
        if result.is_err() {
            cpu.ccr |= ICC_CARRY | XCC_CARRY;
        }
        cpu.advance();
        Ok(Answer::Done)
    }

    fn report_unknown(&mut self, number: u32, name: Option<&str>, console: &mut dyn Console) {
        if self.reported.insert(number) {
            let name = name.map_or_else(|| number.to_string(), |name| format!("{name} ({number})"));
            console.notice(&format!("system call {name} is not supported and returns ENOSYS"));
        }
    }

    fn dispatch(&mut self, name: &str, call: &mut Call) -> CallResult {
        let word = call.word();
        match name {
            "read" => self.files.read(call),
            "readv" => self.files.read_vector(call),
            "write" => self.files.write(call),
            "writev" => self.files.write_vector(call),
            "close" => self.files.close(call),
            "dup" => self.files.duplicate(call, 0),
            "dup2" | "dup3" => self.files.duplicate_as(call, call.int(1)),
            "fcntl" | "fcntl64" => self.files.control(call),
            "fstat64" => self.files.stat(call),
            "fstatat64" => self.files.stat_at(call, StatFormat::Stat64),
            "statx" => self.files.stat_at(call, StatFormat::Statx),
            "ioctl" => self.files.refuse(call, Errno::NotTerminal),
            "lseek" | "_llseek" | "pread64" | "pwrite64" => {
                self.files.refuse(call, Errno::NotSeekable)
            }
            "fsync" | "fdatasync" => self.files.refuse(call, Errno::Invalid),
            "open" | "openat" | "creat" | "access" | "faccessat" | "faccessat2" | "readlink"
            | "readlinkat" | "stat" | "stat64" | "lstat" | "lstat64" | "unlink" | "unlinkat"
            | "rename" | "renameat" | "mkdir" | "mkdirat" | "rmdir" | "chdir" | "getcwd"
            | "execve" => Err(Errno::NoEntry),

            "brk" => Ok(self.address_space.set_break(call)),
            "mmap" | "mmap2" => self.address_space.map(call),
            "mremap" => self.address_space.remap(call),
            "munmap" => address_space::unmap(call),
            "mprotect" => address_space::protect(call),
            "madvise" => address_space::advise(call),
            "getpagesize" => Ok(crate::memory::PAGE_SIZE),

            "rt_sigaction" => self.signals.set_action(call),
            "rt_sigprocmask" => self.signals.set_mask(call),
            "kill" | "tkill" => self.signals.send(call, 1),
            "tgkill" => self.signals.send(call, 2),

            "clock_gettime" => self.clock.get_time(call, word),
            "clock_gettime64" => self.clock.get_time(call, 8),
            "clock_getres" => system::clock_resolution(call, word),
            "clock_getres_time64" => system::clock_resolution(call, 8),
            "gettimeofday" => self.clock.get_time_of_day(call),
            "time" => self.clock.get_seconds(call),
            "times" => system::times(call),
            "getrusage" => system::resource_usage(call),
            "nanosleep" => self.clock.sleep(call),
            "clock_nanosleep" => self.clock.sleep_on(call, word),
            "clock_nanosleep_time64" => self.clock.sleep_on(call, 8),

            "getpid" | "gettid" | "getpgrp" | "set_tid_address" => Ok(PROCESS_ID),
            "getppid" => Ok(1),
            "getuid" | "geteuid" | "getgid" | "getegid" => Ok(USER_ID),
            "getuid32" | "geteuid32" | "getgid32" | "getegid32" => Ok(USER_ID),
            "wait4" | "waitpid" | "waitid" => Err(Errno::NoChild),
            // With one thread, there is nobody to yield to or to pass a lock on to.
            "sched_yield" | "set_robust_list" => Ok(0),
            "futex" | "futex_time64" => system::futex(call),
            "uname" => system::uname(call),
            "sysinfo" => system::memory_summary(call),
            "getrlimit" => system::get_limit(call),
            "prlimit64" => system::process_limit(call),
            "getrandom" => system::get_random(call, &mut self.random),
            _ => Err(Errno::NotImplemented),
        }
    }
}
