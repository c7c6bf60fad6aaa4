//! Time. An instruction takes a nanosecond, and while every thread waits the clock leaps ahead.

use std::time::Duration;

/// Every run begins at 2000-01-01 00:00:00 UTC.
pub(crate) const START_TIME: Duration = Duration::from_secs(946_684_800);
pub(crate) const TICKS_PER_SECOND: u64 = 100;

/// What a clock id measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    Calendar,
    Elapsed,
    Processor,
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

    pub fn ticks(self, clock: Clock) -> u64 {
        (self.on(clock).as_millis() * u128::from(TICKS_PER_SECOND) / 1000) as u64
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
