//! Time. An instruction takes a nanosecond, and while every thread waits the clock leaps ahead.

use std::time::Duration;

use sparcwalk_isa::Addr;

use crate::{
    SystemCall,
    call::{Call, CallResult, Errno, pack},
    wait::Awaited,
};

/// Every run begins at 2000-01-01 00:00:00 UTC.
pub(crate) const START_TIME: Duration = Duration::from_secs(946_684_800);
pub(crate) const TICKS_PER_SECOND: u64 = 100;
pub(crate) const TIMER_ABSTIME: i32 = 1;

/// What a clock id measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    Calendar,
    Elapsed,
    Processor,
}

impl Clock {
    pub fn with_id(id: i32) -> Result<Clock, Errno> {
        match id {
            // `CLOCK_REALTIME`, and its coarse, alarm and atomic forms.
            0 | 5 | 8 | 11 => Ok(Clock::Calendar),
            1 | 4 | 6 | 7 | 9 => Ok(Clock::Elapsed),
            // A negative id names the CPU clock of a process or thread.
            2 | 3 | ..0 => Ok(Clock::Processor),
            _ => Err(Errno::Invalid),
        }
    }
}

/// An instant, on every clock.
#[derive(Clone, Copy)]
pub(crate) struct Now {
    pub instructions: u64,
    pub idle: Duration,
}

impl Now {
    pub fn on(self, clock: Clock) -> Duration {
        let busy = Duration::from_nanos(self.instructions);
        match clock {
            Clock::Processor => busy,
            Clock::Elapsed => busy.saturating_add(self.idle),
            Clock::Calendar => busy.saturating_add(self.idle).saturating_add(START_TIME),
        }
    }

    /// The instruction count at which a clock reaches `time`, if no thread waits until then.
    pub fn count_at(self, clock: Clock, time: Duration) -> u64 {
        let left = time.saturating_sub(self.on(clock)).as_nanos();
        self.instructions.saturating_add(left.try_into().unwrap_or(u64::MAX))
    }
}

/// The two fields of a `timespec`.
pub(crate) fn timespec_fields(time: Duration) -> [u64; 2] {
    [time.as_secs(), time.subsec_nanos().into()]
}

impl Call<'_> {
    /// The elapsed time once `length` has passed.
    pub fn after(&self, length: Duration) -> Duration {
        self.now.on(Clock::Elapsed).saturating_add(length)
    }

    /// The elapsed time at which a clock shows `time`.
    pub fn when(&self, clock: Clock, time: Duration) -> Duration {
        self.after(time.saturating_sub(self.now.on(clock)))
    }

    /// `size` is that of each field.
    pub fn timespec(&self, from: Addr, size: usize) -> Result<Duration, Errno> {
        let [seconds, nanoseconds] = self.read_fields(from, size)?;
        duration(seconds, size, self.arch().truncate(nanoseconds))
    }

    pub fn optional_timespec(&self, argument: u8, size: usize) -> Result<Option<Duration>, Errno> {
        self.optional_pointer(argument).map(|from| self.timespec(from, size)).transpose()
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
    let word = call.word();
    Some(match name {
        SystemCall::ClockGettime => get_time(call, word),
        SystemCall::ClockGettime64 => get_time(call, 8),
        SystemCall::ClockGetres => resolution(call, word),
        SystemCall::ClockGetresTime64 => resolution(call, 8),
        SystemCall::Gettimeofday => get_time_of_day(call),
        SystemCall::Time => get_seconds(call),
        SystemCall::Times => times(call),
        SystemCall::Getrusage => resource_usage(call),
        SystemCall::Nanosleep => sleep(call, 0, word),
        SystemCall::ClockNanosleep => sleep_on(call, word),
        SystemCall::ClockNanosleepTime64 => sleep_on(call, 8),
        _ => return None,
    })
}

fn get_time(call: &mut Call, size: usize) -> CallResult {
    let now = call.now.on(Clock::with_id(call.int(0))?);
    call.write_fields(call.pointer(1), size, &timespec_fields(now))
}

fn resolution(call: &mut Call, size: usize) -> CallResult {
    Clock::with_id(call.int(0))?;
    call.optional_pointer(1).map_or(Ok(0), |to| call.write_fields(to, size, &[0, 1]))
}

fn get_time_of_day(call: &mut Call) -> CallResult {
    if let Some(to) = call.optional_pointer(0) {
        call.write(to, &call.timeval_bytes(call.now.on(Clock::Calendar)))?;
    }
    call.optional_pointer(1).map_or(Ok(0), |zone| call.write_fields(zone, 4, &[0, 0]))
}

fn get_seconds(call: &mut Call) -> CallResult {
    let seconds = call.now.on(Clock::Calendar).as_secs();
    if let Some(to) = call.optional_pointer(0) {
        call.write_fields(to, call.word(), &[seconds])?;
    }
    Ok(seconds)
}

fn times(call: &mut Call) -> CallResult {
    let ticks =
        |clock| (call.now.on(clock).as_millis() * u128::from(TICKS_PER_SECOND) / 1000) as u64;
    let (busy, elapsed) = (ticks(Clock::Processor), ticks(Clock::Elapsed));
    if let Some(to) = call.optional_pointer(0) {
        call.write_fields(to, call.word(), &[busy, 0, 0, 0])?;
    }
    Ok(elapsed)
}

fn resource_usage(call: &mut Call) -> CallResult {
    let mut bytes = call.timeval_bytes(call.now.on(Clock::Processor));
    bytes.resize(18 * call.word(), 0);
    call.write(call.pointer(1), &bytes)
}

/// The length is the argument `first`, and the next one takes what a signal leaves of it.
fn sleep(call: &mut Call, first: u8, size: usize) -> CallResult {
    let deadline = call.after(call.timespec(call.pointer(first), size)?);
    let remainder = call.optional_pointer(first + 1).map(|to| (to, size));
    call.wait(Awaited::Time { remainder }, Some(deadline))
}

fn sleep_on(call: &mut Call, size: usize) -> CallResult {
    let clock = Clock::with_id(call.int(0))?;
    if call.int(1) & TIMER_ABSTIME == 0 {
        return sleep(call, 2, size);
    }
    let deadline = call.when(clock, call.timespec(call.pointer(2), size)?);
    call.wait(Awaited::Time { remainder: None }, Some(deadline))
}
