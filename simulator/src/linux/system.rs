//! Time, limits and identity: all fixed, or counted from the instructions executed.

use std::time::Duration;

use super::address_space::STACK_SIZE;
use super::call::{CHUNK, Call, CallResult, Errno, pack};
use super::files::MAX_DESCRIPTORS;
use super::random::Random;
use crate::MEMORY_LIMIT;

/// Every run begins at 2000-01-01 00:00:00 UTC.
const START_TIME: Duration = Duration::from_secs(946_684_800);
pub(super) const TICKS_PER_SECOND: u64 = 100;

const CLOCK_REALTIME: i32 = 0;
const CLOCK_REALTIME_COARSE: i32 = 5;
const CLOCK_PROCESS_CPUTIME_ID: i32 = 2;
const CLOCK_THREAD_CPUTIME_ID: i32 = 3;
const TIMER_ABSTIME: i32 = 1;
const RLIMIT_STACK: i32 = 3;
const RLIMIT_NOFILE: i32 = 6;
const RESOURCES: i32 = 16;
const FUTEX_COMMAND: i32 = 0x7f;
const FUTEX_WAIT: i32 = 0;
const FUTEX_WAKE: i32 = 1;
const FUTEX_WAIT_BITSET: i32 = 9;
const FUTEX_WAKE_BITSET: i32 = 10;

/// An instruction takes a nanosecond, and a sleep passes at once.
#[derive(Clone, Default)]
pub(super) struct Clock {
    slept: Duration,
}

fn cpu_time(call: &Call) -> Duration {
    Duration::from_nanos(call.hardware.stats.instructions)
}

impl Clock {
    fn now(&self, call: &Call, clock: i32) -> Duration {
        let since_start = cpu_time(call).saturating_add(self.slept);
        match clock {
            CLOCK_REALTIME | CLOCK_REALTIME_COARSE => since_start.saturating_add(START_TIME),
            // A negative id names the CPU clock of a process or thread.
            CLOCK_PROCESS_CPUTIME_ID | CLOCK_THREAD_CPUTIME_ID | ..0 => cpu_time(call),
            _ => since_start,
        }
    }

    /// `size` is that of each field of a `timespec`.
    pub fn get_time(&self, call: &mut Call, size: usize) -> CallResult {
        let now = self.now(call, call.int(0));
        call.write_fields(call.pointer(1), size, &[now.as_secs(), now.subsec_nanos().into()])
    }

    pub fn get_time_of_day(&self, call: &mut Call) -> CallResult {
        if let Some(to) = call.optional_pointer(0) {
            call.write(to, &timeval(call, self.now(call, CLOCK_REALTIME)))?;
        }
        call.optional_pointer(1).map_or(Ok(0), |zone| call.write_fields(zone, 4, &[0, 0]))
    }

    pub fn get_seconds(&self, call: &mut Call) -> CallResult {
        let seconds = self.now(call, CLOCK_REALTIME).as_secs();
        if let Some(to) = call.optional_pointer(0) {
            call.write_fields(to, call.word(), &[seconds])?;
        }
        Ok(seconds)
    }

    pub fn sleep(&mut self, call: &Call) -> CallResult {
        self.slept = self.slept.saturating_add(timespec(call, 0, call.word())?);
        Ok(0)
    }

    pub fn sleep_on(&mut self, call: &Call, size: usize) -> CallResult {
        let mut length = timespec(call, 2, size)?;
        if call.int(1) & TIMER_ABSTIME != 0 {
            length = length.saturating_sub(self.now(call, call.int(0)));
        }
        self.slept = self.slept.saturating_add(length);
        Ok(0)
    }
}

fn timespec(call: &Call, argument: u8, size: usize) -> Result<Duration, Errno> {
    let [seconds, nanoseconds] = call.read_fields(call.pointer(argument), size)?;
    let nanoseconds = call.arch().truncate(nanoseconds);
    if seconds >> (8 * size - 1) != 0 || nanoseconds >= 1_000_000_000 {
        return Err(Errno::Invalid);
    }
    Ok(Duration::new(seconds, nanoseconds as u32))
}

/// The microseconds are an `int` even in a 64-bit process.
fn timeval(call: &Call, time: Duration) -> Vec<u8> {
    let mut bytes = pack(call.word(), &[time.as_secs()]);
    bytes.extend(time.subsec_micros().to_be_bytes());
    bytes.resize(2 * call.word(), 0);
    bytes
}

pub(super) fn clock_resolution(call: &mut Call, size: usize) -> CallResult {
    call.optional_pointer(1).map_or(Ok(0), |to| call.write_fields(to, size, &[0, 1]))
}

pub(super) fn times(call: &mut Call) -> CallResult {
    let ticks = cpu_time(call).as_millis() as u64 * TICKS_PER_SECOND / 1000;
    if let Some(to) = call.optional_pointer(0) {
        call.write_fields(to, call.word(), &[ticks, 0, 0, 0])?;
    }
    Ok(ticks)
}

pub(super) fn resource_usage(call: &mut Call) -> CallResult {
    let mut bytes = timeval(call, cpu_time(call));
    bytes.resize(18 * call.word(), 0);
    call.write(call.pointer(1), &bytes)
}

pub(super) fn uname(call: &mut Call) -> CallResult {
    let machine = if call.arch().has_v9_cpu() { "sparc64" } else { "sparc" };
    let fields = ["Linux", "sparcwalk", "6.1.0", "#1", machine, "(none)"];
    call.write(call.pointer(0), fields.map(|text| format!("{text:\0<65}")).concat().as_bytes())
}

/// `sysinfo`, from which `qsort` learns how much memory it may borrow.
pub(super) fn memory_summary(call: &mut Call) -> CallResult {
    const UNIT: u64 = 1024;
    let (word, units) = (call.word(), MEMORY_LIMIT / UNIT);
    let one_process = 1 << (8 * word - 16);
    let uptime = cpu_time(call).as_secs();
    let mut bytes = pack(word, &[uptime, 0, 0, 0, units, units, 0, 0, 0, 0, one_process, 0, 0]);
    bytes.extend(pack(4, &[UNIT]));
    call.write(call.pointer(0), &bytes)
}

fn limit(resource: i32, infinity: u64) -> Result<[u64; 2], Errno> {
    match resource {
        RLIMIT_STACK => Ok([STACK_SIZE; 2]),
        RLIMIT_NOFILE => Ok([MAX_DESCRIPTORS as u64; 2]),
        0..RESOURCES => Ok([infinity; 2]),
        _ => Err(Errno::Invalid),
    }
}

pub(super) fn get_limit(call: &mut Call) -> CallResult {
    let infinity = if call.arch().is_64_bit() { u64::MAX } else { i32::MAX as u64 };
    call.write_fields(call.pointer(1), call.word(), &limit(call.int(0), infinity)?)
}

pub(super) fn process_limit(call: &mut Call) -> CallResult {
    let limit = limit(call.int(1), u64::MAX)?;
    if call.optional_pointer(2).is_some() {
        return Err(Errno::NotPermitted);
    }
    call.optional_pointer(3).map_or(Ok(0), |to| call.write_fields(to, 8, &limit))
}

pub(super) fn get_random(call: &mut Call, random: &mut Random) -> CallResult {
    let mut bytes = vec![0; call.argument(1).min(CHUNK) as usize];
    random.fill(&mut bytes);
    call.write(call.pointer(0), &bytes)?;
    Ok(bytes.len() as u64)
}

/// With one thread a wake finds nobody, and a wait that would block could never end.
pub(super) fn futex(call: &Call) -> CallResult {
    match call.int(1) & FUTEX_COMMAND {
        FUTEX_WAKE | FUTEX_WAKE_BITSET => Ok(0),
        FUTEX_WAIT | FUTEX_WAIT_BITSET
            if call.read_fields(call.pointer(0), 4)? != [u64::from(call.int(2) as u32)] =>
        {
            Err(Errno::TryAgain)
        }
        _ => Err(Errno::NotImplemented),
    }
}
