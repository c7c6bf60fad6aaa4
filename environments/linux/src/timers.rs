//! `alarm`, the interval timers and POSIX timers.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    Process, SystemCall,
    call::{Call, CallResult, Errno},
    clock::TIMER_ABSTIME,
    signal::{self, Info, SI_KERNEL, SI_TIMER, SIGALRM, SIGPROF, SIGVTALRM},
    time::{Clock, Now, timespec_fields},
};

const TIMER_LIMIT: u32 = 1024;
const SIGEV_SIGNAL: u64 = 0;
const SIGEV_NONE: u64 = 1;
const SIGEV_THREAD_ID: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TimerId {
    Interval(i32),
    Posix(i32),
}

#[derive(Clone)]
pub(crate) struct Timer {
    pub clock: Clock,
    /// When it next expires, on its clock.
    pub due: Option<Duration>,
    interval: Duration,
    pub signal: Option<Info>,
    /// The tid of the only thread that may take the signal.
    pub thread: Option<i32>,
    overruns: u32,
}

#[derive(Clone)]
pub(crate) struct Timers(BTreeMap<TimerId, Timer>);

impl Timer {
    fn new(clock: Clock, signal: Option<Info>, thread: Option<i32>) -> Timer {
        Timer { clock, due: None, interval: Duration::ZERO, signal, thread, overruns: 0 }
    }

    /// The interval, and the time left.
    fn setting(&self, now: Now) -> [Duration; 2] {
        [self.interval, self.due.unwrap_or_default().saturating_sub(now.on(self.clock))]
    }

    /// A value of zero stops the timer.
    fn set(&mut self, [interval, value]: [Duration; 2], start: Duration) {
        self.due = (!value.is_zero()).then(|| start.saturating_add(value));
        self.interval = interval;
    }

    /// If it is due, gives the number of expiries beyond the first.
    fn expire(&mut self, now: Now) -> Option<u32> {
        let (due, now) = (self.due?, now.on(self.clock));
        let late = now.checked_sub(due)?.as_nanos();
        let interval = self.interval.as_nanos();
        self.due = late.checked_rem(interval).and_then(|over| {
            now.checked_add(Duration::from_nanos((interval - over).try_into().ok()?))
        });
        Some(late.checked_div(interval).unwrap_or(0).try_into().unwrap_or(u32::MAX))
    }
}

impl Timers {
    pub fn new() -> Timers {
        let kinds =
            [(Clock::Elapsed, SIGALRM), (Clock::Processor, SIGVTALRM), (Clock::Processor, SIGPROF)];
        let timer =
            |(clock, signal)| Timer::new(clock, Some(Info::new(signal, SI_KERNEL, 0)), None);
        Timers((0..).map(TimerId::Interval).zip(kinds.map(timer)).collect())
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Timer> {
        self.0.values()
    }

    fn get(&mut self, id: TimerId) -> Result<&mut Timer, Errno> {
        self.0.get_mut(&id).ok_or(Errno::Invalid)
    }

    fn alarm(&mut self, call: &Call) -> CallResult {
        let timer = self.get(TimerId::Interval(0))?;
        let [_, left] = timer.setting(call.now);
        let value = Duration::from_secs((call.int(0) as u32).into());
        timer.set([Duration::ZERO, value], call.now.on(timer.clock));
        let rounded = left.saturating_add(Duration::from_millis(500)).as_secs();
        Ok(rounded.max((!left.is_zero()).into()))
    }

    /// The arguments `new` and `old` point to an `itimerval`.
    fn exchange_interval(&mut self, call: &mut Call, new: Option<u8>, old: u8) -> CallResult {
        let timer = self.get(TimerId::Interval(call.int(0)))?;
        let before = timer.setting(call.now).map(|time| call.timeval_bytes(time));
        if let Some(new) = new {
            let setting = match call.optional_pointer(new) {
                Some(from) => {
                    [call.timeval(from)?, call.timeval(from.plus(2 * call.word() as u64))?]
                }
                None => Default::default(),
            };
            timer.set(setting, call.now.on(timer.clock));
        }
        call.optional_pointer(old).map_or(Ok(0), |to| call.write(to, &before.concat()))
    }

    /// The arguments `new` and `old` point to an `itimerspec`.
    fn exchange(&mut self, call: &mut Call, new: Option<u8>, old: u8) -> CallResult {
        let timer = self.get(TimerId::Posix(call.int(0)))?;
        let before = timer.setting(call.now).map(timespec_fields);
        if let Some(from) = new.map(|new| call.pointer(new)) {
            let setting =
                [call.timespec(from)?, call.timespec(from.plus(2 * call.time_size as u64))?];
            let is_absolute = call.int(1) & TIMER_ABSTIME != 0;
            timer.set(setting, if is_absolute { Duration::ZERO } else { call.now.on(timer.clock) });
        }
        call.write_optional(old, call.time_size, before.as_flattened())
    }

    fn create(&mut self, call: &mut Call) -> CallResult {
        let (clock, word) = (call.clock()?, call.word());
        let is_free = |id: &u32| !self.0.contains_key(&TimerId::Posix(*id as i32));
        let id = (0..TIMER_LIMIT).find(is_free).ok_or(Errno::TryAgain)?;
        let ([value], [number, kind, tid]) = match call.optional_pointer(1) {
            Some(event) => {
                (call.read_fields(event, word)?, call.read_fields(event.plus(word as u64), 4)?)
            }
            None => ([u64::from(id) << (8 * (word - 4))], [SIGALRM.into(), SIGEV_SIGNAL, 0]),
        };
        let signal = match kind {
            SIGEV_NONE => None,
            SIGEV_SIGNAL | SIGEV_THREAD_ID => {
                signal::numbered(number as i32).map(Some).ok_or(Errno::Invalid)?
            }
            _ => return Err(Errno::Invalid),
        };
        call.write_fields(call.pointer(2), 4, &[id.into()])?;
        let info = signal.map(|signal| Info::of_timer(signal, id, value));
        let thread = (kind == SIGEV_THREAD_ID).then_some(tid as i32);
        self.0.insert(TimerId::Posix(id as i32), Timer::new(clock, info, thread));
        Ok(0)
    }

    /// `None` if the call is not about timers.
    pub fn call(&mut self, name: SystemCall, call: &mut Call) -> Option<CallResult> {
        use SystemCall::*;
        let posix = TimerId::Posix(call.int(0));
        Some(match name {
            Alarm => self.alarm(call),
            Setitimer => self.exchange_interval(call, Some(1), 2),
            Getitimer => self.exchange_interval(call, None, 1),
            TimerCreate => self.create(call),
            TimerSettime | TimerSettime64 => self.exchange(call, Some(2), 3),
            TimerGettime | TimerGettime64 => self.exchange(call, None, 1),
            TimerGetoverrun => self.get(posix).map(|timer| timer.overruns.into()),
            TimerDelete => self.0.remove(&posix).map(|_| 0).ok_or(Errno::Invalid),
            _ => return None,
        })
    }
}

impl Process {
    /// Sends the signal of each timer that is due. Gives how many items it has looked through.
    pub(crate) fn expire_timers(&mut self, now: Now) -> usize {
        let mut searched = self.timers.0.len();
        for (id, timer) in &mut self.timers.0 {
            let (Some(missed), Some(mut info)) = (timer.expire(now), timer.signal) else {
                continue;
            };
            let pending = match timer.thread.map(|tid| self.threads.with_tid(tid)) {
                Some(Some(task)) => &mut task.signals.pending,
                Some(None) => continue,
                None => &mut self.signals.pending,
            };
            searched += pending.len();
            if let TimerId::Posix(id) = id
                && let Some(earlier) = pending.of_timer(*id as u32, info.signal)
            {
                timer.overruns = earlier.add_overruns(missed.saturating_add(1));
            } else {
                timer.overruns = if info.code == SI_TIMER { info.add_overruns(missed) } else { 0 };
                pending.add_from_timer(info);
            }
        }
        searched
    }
}
