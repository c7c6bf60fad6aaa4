//! The system calls that read clocks and sleep.

use std::time::Duration;

use sparcwalk_isa::Addr;

use crate::{
    SystemCall,
    call::{Awaited, Call, CallResult, Errno, pack},
    time::{Clock, timespec_fields},
};

pub(crate) const TIMER_ABSTIME: i32 = 1;

impl Call<'_> {
    /// The clock that the first argument names.
    pub fn clock(&self) -> Result<Clock, Errno> {
        match self.int(0) {
            // `CLOCK_REALTIME`, and its coarse, alarm and atomic forms.
            0 | 5 | 8 | 11 => Ok(Clock::Calendar),
            1 | 4 | 6 | 7 | 9 => Ok(Clock::Elapsed),
            // A negative id names the CPU clock of a process or thread.
            2 | 3 | ..0 => Ok(Clock::Processor),
            _ => Err(Errno::Invalid),
        }
    }

    /// The elapsed time once `length` has passed.
    pub fn after(&self, length: Duration) -> Duration {
        self.now.on(Clock::Elapsed).saturating_add(length)
    }

    /// The elapsed time at which a clock shows `time`.
    pub fn when(&self, clock: Clock, time: Duration) -> Duration {
        self.after(time.saturating_sub(self.now.on(clock)))
    }

    pub fn timespec(&self, from: Addr) -> Result<Duration, Errno> {
        let [seconds, nanoseconds] = self.read_fields(from, self.time_size)?;
        duration(seconds, self.time_size, self.table.truncate(nanoseconds))
    }

    pub fn optional_timespec(&self, argument: u8) -> Result<Option<Duration>, Errno> {
        self.optional_pointer(argument).map(|from| self.timespec(from)).transpose()
    }

    /// The microseconds are an `int` even in a 64-bit process.
    pub fn timeval(&self, from: Addr) -> Result<Duration, Errno> {
        let [seconds] = self.read_fields(from, self.word())?;
        let [microseconds] = self.read_fields(from.plus(self.word() as u64), 4)?;
        duration(seconds, self.word(), microseconds * 1000)
    }

    pub fn timeval_bytes(&self, time: Duration) -> Vec<u8> {
        let mut bytes = pack(self.word(), &[time.as_secs()]);
        bytes.extend(time.subsec_micros().to_be_bytes());
        bytes.resize(2 * self.word(), 0);
        bytes
    }
}

fn duration(seconds: u64, size: usize, nanoseconds: u64) -> Result<Duration, Errno> {
    if seconds >> (8 * size - 1) != 0 || nanoseconds >= 1_000_000_000 {
        return Err(Errno::Invalid);
    }
    Ok(Duration::new(seconds, nanoseconds as u32))
}

/// `None` if the call is not about clocks.
pub(crate) fn clock_call(name: SystemCall, call: &mut Call) -> Option<CallResult> {
    use SystemCall::*;
    Some(match name {
        ClockGettime | ClockGettime64 => call.clock().and_then(|clock| {
            call.write_fields(call.pointer(1), call.time_size, &timespec_fields(call.now.on(clock)))
        }),
        ClockGetres | ClockGetresTime64 => {
            call.clock().and_then(|_| call.write_optional(1, call.time_size, &[0, 1]))
        }
        Gettimeofday => get_time_of_day(call),
        Time => {
            let seconds = call.now.on(Clock::Calendar).as_secs();
            call.write_optional(0, call.word(), &[seconds]).map(|_| seconds)
        }
        Times => {
            let [busy, elapsed] = [Clock::Processor, Clock::Elapsed].map(|it| call.now.ticks(it));
            call.write_optional(0, call.word(), &[busy, 0, 0, 0]).map(|_| elapsed)
        }
        Getrusage => resource_usage(call),
        Nanosleep => sleep(call, 0),
        ClockNanosleep | ClockNanosleepTime64 => sleep_on(call),
        _ => return None,
    })
}

fn get_time_of_day(call: &mut Call) -> CallResult {
    if let Some(to) = call.optional_pointer(0) {
        call.write(to, &call.timeval_bytes(call.now.on(Clock::Calendar)))?;
    }
    call.write_optional(1, 4, &[0, 0])
}

fn resource_usage(call: &mut Call) -> CallResult {
    let mut bytes = call.timeval_bytes(call.now.on(Clock::Processor));
    bytes.resize(18 * call.word(), 0);
    call.write(call.pointer(1), &bytes)
}

/// The length is the argument `first`, and the next one takes what a signal leaves of it.
fn sleep(call: &mut Call, first: u8) -> CallResult {
    let deadline = call.after(call.timespec(call.pointer(first))?);
    let remainder = call.optional_pointer(first + 1).map(|to| (to, call.time_size));
    call.wait(Awaited::Time { remainder }, Some(deadline))
}

fn sleep_on(call: &mut Call) -> CallResult {
    let clock = call.clock()?;
    if call.int(1) & TIMER_ABSTIME == 0 {
        return sleep(call, 2);
    }
    let deadline = call.when(clock, call.timespec(call.pointer(2))?);
    call.wait(Awaited::Time { remainder: None }, Some(deadline))
}
