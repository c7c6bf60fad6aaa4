//! Sends each system call to its implementation.

use sparcwalk_isa::{Arch, Reg};
use sparcwalk_simulator::{Answer, Cause, Console, Hardware, PAGE_SIZE, signal::SIGPIPE};

use crate::{
    PROCESS_ID, Process, SystemCall, USER_ID,
    call::{Awaited, CHUNK, Call, CallResult, Errno, set_result},
    clock,
    meter::ITEM_WORK,
    scheduler,
    signal::{SI_USER, SIGXFSZ},
    system,
    system_call::name_of,
};

/// The most unknown calls that are reported.
const REPORT_LIMIT: usize = 100;

impl Process {
    /// The number is in `%g1`. The result goes to `%o0`, with the carry set if it is an error.
    pub(crate) fn system_call(
        &mut self,
        table: Arch,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let number = hardware.cpu.get(Reg::global(1)) as u32;
        let name = SystemCall::numbered(number, table);
        // Almost any call can make a signal or a thread ready.
        hardware.wake_at = 0;
        let (now, mut stored) = (self.now(hardware), std::mem::take(&mut self.stored));
        stored.clear();
        let work = ITEM_WORK * (hardware.memory.region_count() + self.files.table_size()) as u64;
        let has_64_bit_time = name.is_some_and(SystemCall::has_64_bit_time);
        let time_size = if has_64_bit_time { 8 } else { table.word_size() as usize };
        let call =
            &mut Call { table, time_size, now, hardware, console, blocked: None, work, stored };
        let result = match name {
            Some(SystemCall::ExitGroup) => return Ok(self.exit(call)),
            Some(SystemCall::Exit) => return Ok(self.exit_thread(call)),
            Some(name @ (SystemCall::RtSigreturn | SystemCall::Sigreturn))
                if name != SystemCall::Sigreturn || !table.is_64_bit() =>
            {
                // A frame of the other width is looked for at an odd address.
                if table.is_64_bit() != hardware.cpu.arch.is_64_bit() {
                    return Err(Cause::BadSignalFrame);
                }
                return self.return_from_handler(name == SystemCall::RtSigreturn, hardware);
            }
            Some(name) => self.dispatch(name, call),
            None => Err(Errno::NotImplemented),
        };
        let wait = call.blocked;
        self.stored = std::mem::take(&mut call.stored);
        self.meter.charge(call.work + self.files.take_work()?)?;
        match result {
            Err(Errno::NotImplemented) => {
                self.report_unknown(number, name_of(number, table), console)
            }
            Err(Errno::BrokenPipe) => {
                self.signal_thread(SIGPIPE, SI_USER);
            }
            _ => {}
        }
        if std::mem::take(&mut self.files.passed_size_limit) {
            self.signal_thread(SIGXFSZ, SI_USER);
        }
        if let Some(signal) = self.fatal_signal() {
            return Err(Cause::Killed(signal));
        }
        self.announce_pipe_changes();
        self.threads.running_mut().wait = wait;
        match wait {
            None => set_result(&mut hardware.cpu, result),
            Some(_) => scheduler::leave_processor(hardware),
        }
        hardware.cpu.advance();
        Ok(Answer::Done)
    }

    fn exit(&mut self, call: &mut Call) -> Answer {
        self.files.finish(&mut call.hardware.memory);
        Answer::Exit(call.argument(0) as u8)
    }

    fn exit_thread(&mut self, call: &mut Call) -> Answer {
        self.threads.announce_exit(call);
        self.scheduler.end_turn();
        if self.threads.end_running(call.hardware) { Answer::Diverted } else { self.exit(call) }
    }

    fn announce_pipe_changes(&mut self) {
        if std::mem::take(&mut self.files.pipes_changed) {
            for wait in self.threads.all_mut().filter_map(|task| task.wait.as_mut()) {
                wait.is_over |= matches!(wait.awaited, Awaited::Pipe | Awaited::Readiness);
            }
        }
    }

    fn report_unknown(&mut self, number: u32, name: Option<&str>, console: &mut dyn Console) {
        if self.reported.len() < REPORT_LIMIT && self.reported.insert(number) {
            let name = name.map_or_else(|| number.to_string(), |name| format!("{name} ({number})"));
            console.notice(&format!("system call {name} is not supported and returns ENOSYS"));
        }
    }

    fn dispatch(&mut self, name: SystemCall, call: &mut Call) -> CallResult {
        self.open_proc_file(name, call)
            .or_else(|| self.files.call(name, call))
            .or_else(|| self.memory_call(name, call))
            .or_else(|| self.signal_call(name, call))
            .or_else(|| clock::clock_call(name, call))
            .or_else(|| {
                self.timers.call(name, call).inspect(|_| self.scheduler.watches_timers = true)
            })
            .unwrap_or_else(|| self.process_call(name, call))
    }

    fn process_call(&mut self, name: SystemCall, call: &mut Call) -> CallResult {
        use SystemCall::*;
        match name {
            Clone => {
                if self.threads.count() == 1 {
                    self.scheduler.begin_turn(call.now);
                }
                self.threads.start(call)
            }
            Futex | FutexTime64 => self.threads.futex(call),
            SchedYield => {
                self.scheduler.end_turn();
                Ok(0)
            }
            Gettid => Ok(self.threads.running_tid()),
            SetTidAddress => {
                self.threads.running_mut().exit_futex = call.optional_pointer(0);
                Ok(self.threads.running_tid())
            }
            SetRobustList => {
                self.threads.running_mut().robust_list = call.optional_pointer(0);
                Ok(0)
            }
            Poll | Ppoll | PpollTime64 | Select | NewSelect | Pselect6 | Pselect6Time64 => {
                self.await_files(name, call)
            }

            Getpid | Getpgrp => Ok(PROCESS_ID),
            Getppid => Ok(1),
            Getuid | Geteuid | Getgid | Getegid => Ok(USER_ID),
            Getuid32 | Geteuid32 | Getgid32 | Getegid32 => Ok(USER_ID),
            Wait4 | Waitpid | Waitid => Err(Errno::NoChild),
            Execve => Err(Errno::NoEntry),
            Getpagesize => Ok(PAGE_SIZE),
            SchedGetaffinity => system::processors(call),
            // The one policy is `SCHED_OTHER`, whose one priority is 0.
            SchedGetscheduler | SchedGetPriorityMin | SchedGetPriorityMax => Ok(0),
            SchedGetparam => call.write_fields(call.pointer(1), 4, &[0]),
            Uname => system::uname(call),
            Sysinfo => system::memory_summary(call),
            Getrlimit => self.files.limits.get(call),
            Setrlimit => self.files.limits.set(call),
            Prlimit64 => self.files.limits.exchange(call),
            Getrandom => {
                let bytes = self.files.random_bytes(call.argument(1).min(CHUNK) as usize);
                call.write(call.pointer(0), &bytes).map(|_| bytes.len() as u64)
            }
            _ => Err(Errno::NotImplemented),
        }
    }
}
