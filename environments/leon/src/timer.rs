//! GRLIB's GPTIMER: a prescaler on the system clock, and two timers that count its underflows.

const FIRST_LINE: u8 = 6;
const TIMERS: usize = 2;
/// The timers, their first line, a line for each, and no freezing in debug mode.
const CONFIGURATION: u32 = TIMERS as u32 | (FIRST_LINE as u32) << 3 | 1 << 8 | 1 << 9;
const PRESCALER_BITS: u32 = 0xffff;

const ENABLE: u32 = 1 << 0;
const RESTART: u32 = 1 << 1;
const LOAD: u32 = 1 << 2;
const INTERRUPT_ENABLE: u32 = 1 << 3;
const INTERRUPT_PENDING: u32 = 1 << 4;
/// Counts the underflows of the timer before it.
const CHAIN: u32 = 1 << 5;

#[derive(Clone, Copy, Default)]
struct Counter {
    value: u32,
    reload: u32,
}

impl Counter {
    fn period(self) -> u64 {
        u64::from(self.reload) + 1
    }

    /// Counts down, and gives the number of underflows.
    fn count(&mut self, ticks: u64) -> u64 {
        let Some(beyond) = ticks.checked_sub(u64::from(self.value) + 1) else {
            self.value -= ticks as u32;
            return 0;
        };
        self.value = self.reload - (beyond % self.period()) as u32;
        1 + beyond / self.period()
    }

    /// The ticks until the `nth` underflow, from 1.
    fn ticks_until(self, nth: u64) -> Option<u64> {
        (nth - 1).checked_mul(self.period())?.checked_add(u64::from(self.value) + 1)
    }
}

#[derive(Clone, Copy, Default)]
struct Timer {
    counter: Counter,
    control: u32,
}

impl Timer {
    fn has(self, flag: u32) -> bool {
        self.control & flag != 0
    }

    fn count(&mut self, ticks: u64) -> u64 {
        let underflows = if self.has(ENABLE) { self.counter.count(ticks) } else { 0 };
        if underflows == 0 || self.has(RESTART) {
            return underflows;
        }
        self.counter.value = u32::MAX;
        self.control &= !ENABLE;
        1
    }

    fn write_control(&mut self, value: u32) {
        let still_pending = self.control & !value & INTERRUPT_PENDING;
        self.control = value & (ENABLE | RESTART | INTERRUPT_ENABLE | CHAIN) | still_pending;
        if value & LOAD != 0 {
            self.counter.value = self.counter.reload;
        }
    }
}

#[derive(Clone)]
pub(crate) struct Timers {
    prescaler: Counter,
    timers: [Timer; TIMERS],
    /// The cycle that the counters stand at.
    now: u64,
}

impl Timers {
    /// As a boot loader leaves them: the first counts microseconds of a 40 MHz clock.
    pub fn new() -> Timers {
        let counter = Counter { value: 0, reload: u32::MAX - 1 };
        let first = Timer { counter, control: ENABLE | RESTART };
        let prescaler = Counter { value: 0, reload: 39 };
        Timers { prescaler, timers: [first, Timer::default()], now: 0 }
    }

    /// Counts up to cycle `now`, and gives a bit for each interrupt line raised on the way.
    pub fn catch_up(&mut self, now: u64) -> u16 {
        let ticks = self.prescaler.count(now.wrapping_sub(self.now));
        self.now = now;
        let (mut lines, mut underflows) = (0, 0);
        for (line, timer) in (FIRST_LINE..).zip(&mut self.timers) {
            underflows = timer.count(if timer.has(CHAIN) { underflows } else { ticks });
            if underflows != 0 && timer.has(INTERRUPT_ENABLE) {
                timer.control |= INTERRUPT_PENDING;
                lines |= 1 << line;
            }
        }
        lines
    }

    /// The cycles until one of `lines` is raised.
    pub fn next_interrupt(&self, lines: u16) -> Option<u64> {
        (0..TIMERS)
            .filter(|index| lines >> FIRST_LINE >> index & 1 != 0)
            .filter(|index| self.timers[*index].has(INTERRUPT_ENABLE))
            .filter_map(|index| self.cycles_until(index, 1))
            .min()
    }

    fn cycles_until(&self, index: usize, nth: u64) -> Option<u64> {
        let timer = self.timers[index];
        if !timer.has(ENABLE) || (nth > 1 && !timer.has(RESTART)) {
            return None;
        }
        let ticks = timer.counter.ticks_until(nth)?;
        if timer.has(CHAIN) {
            self.cycles_until(index.checked_sub(1)?, ticks)
        } else {
            self.prescaler.ticks_until(ticks)
        }
    }

    pub fn read(&self, offset: u8) -> u32 {
        let timer = usize::from(offset / 16).checked_sub(1).and_then(|n| self.timers.get(n));
        match (offset, timer, offset % 16) {
            (0, ..) => self.prescaler.value,
            (4, ..) => self.prescaler.reload,
            (8, ..) => CONFIGURATION,
            (_, Some(timer), 0) => timer.counter.value,
            (_, Some(timer), 4) => timer.counter.reload,
            (_, Some(timer), 8) => timer.control,
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u8, value: u32) {
        let timer = usize::from(offset / 16).checked_sub(1).and_then(|n| self.timers.get_mut(n));
        match (offset, timer, offset % 16) {
            (0, ..) => self.prescaler.value = value & PRESCALER_BITS,
            (4, ..) => {
                let value = value & PRESCALER_BITS;
                self.prescaler = Counter { value, reload: value };
            }
            (_, Some(timer), 0) => timer.counter.value = value,
            (_, Some(timer), 4) => timer.counter.reload = value,
            (_, Some(timer), 8) => timer.write_control(value),
            _ => {}
        }
    }
}
