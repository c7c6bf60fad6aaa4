//! Chooses the thread that runs, from the seed alone.

use std::{ops::Range, time::Duration};

use sparcwalk_simulator::{Cause, Hardware, Limit, Random, TRUE_DEPTH_LIMIT};

use crate::{
    Process,
    meter::ITEM_WORK,
    signal::bit,
    threads::Task,
    time::{Clock, Now},
};

/// How many instructions a thread may run while another is ready.
const SLICE: Range<u64> = 500..5000;

#[derive(Clone)]
pub(crate) struct Scheduler {
    random: Random,
    /// The instruction count at which the running thread's turn ends.
    turn_end: u64,
    /// Whether a timer may be running.
    pub watches_timers: bool,
}

impl Scheduler {
    /// Its numbers are apart from the guest's, so that asking for random bytes moves no thread.
    pub fn new(seed: u64) -> Scheduler {
        Scheduler { random: Random(!seed), turn_end: 0, watches_timers: false }
    }

    pub fn begin_turn(&mut self, now: Now) {
        self.turn_end = now.instructions + self.random.within(SLICE);
    }

    pub fn end_turn(&mut self) {
        self.turn_end = 0;
    }
}

/// Linux stores every window of a task that sleeps or is switched out, the current one too.
pub(crate) fn leave_processor(hardware: &mut Hardware) {
    // Windows that cannot be spilled stay with their thread, and fault when it needs the room.
    hardware.flush_all_windows().or_else(|_| hardware.flush_older_windows()).ok();
}

impl Process {
    pub(crate) fn now(&self, hardware: &Hardware) -> Now {
        Now { instructions: hardware.stats.instructions, idle: self.idle }
    }

    /// Brings the process to a state in which the running thread can execute an instruction.
    pub(crate) fn schedule(&mut self, hardware: &mut Hardware) -> Result<(), Cause> {
        // After most system calls the thread just goes on.
        let (task, threads) = (self.threads.running(), self.threads.count());
        let turn_end = if threads == 1 { u64::MAX } else { self.scheduler.turn_end };
        if hardware.stats.instructions < turn_end
            && !self.scheduler.watches_timers
            && task.wait.is_none()
            && self.signals.has_nothing_for(&task.signals)
        {
            hardware.wake_at = turn_end;
            return self.meter.charge(ITEM_WORK * (self.timers.all().len() + threads) as u64);
        }
        loop {
            let now = self.now(hardware);
            let searched = self.expire_timers(now);
            self.meter.charge(ITEM_WORK * (searched + self.threads.count()) as u64)?;
            let is_alone = self.threads.count() == 1;
            let has_turn = is_alone || now.instructions < self.scheduler.turn_end;
            if has_turn && self.is_ready(self.threads.running(), now) {
                break;
            }
            if self.choose(now, hardware) {
                Self::limit_parked_frames(hardware)?;
                break;
            }
            self.meter
                .charge(ITEM_WORK * (self.timers.all().count() * self.threads.count()) as u64)?;
            let next = self.next_disturbance(now).ok_or(Cause::Deadlock)?;
            self.idle = self.idle.checked_add(next).ok_or(Cause::Deadlock)?;
        }
        self.finish_wait(hardware);
        self.deliver_signals(hardware)?;
        self.scheduler.watches_timers = self.timers.all().any(|timer| timer.due.is_some());
        hardware.wake_at = self.next_wake(self.now(hardware));
        Ok(())
    }

    /// Each true stack is bounded, but a thousand of them could still exhaust the host.
    fn limit_parked_frames(hardware: &Hardware) -> Result<(), Limit> {
        let stacks = hardware.parked.values().flat_map(|parked| &parked.1.truth);
        let frames: usize = stacks.map(|truth| truth.size()).sum();
        if frames > TRUE_DEPTH_LIMIT { Err(Limit::Depth) } else { Ok(()) }
    }

    fn is_ready(&self, task: &Task, now: Now) -> bool {
        task.wait.is_none_or(|wait| {
            wait.is_over
                || wait.has_expired(now.on(Clock::Elapsed))
                || self.would_end_wait(task, self.signals.pending_for(&task.signals))
        })
    }

    fn would_end_wait(&self, task: &Task, signals: u64) -> bool {
        task.wait.is_some_and(|wait| wait.signals() & signals != 0)
            || self.signals.would_disturb(&task.signals, signals)
    }

    /// Starts the turn of a ready thread, another one if it can; `false` if none is ready.
    fn choose(&mut self, now: Now, hardware: &mut Hardware) -> bool {
        let ready = self.threads.all().filter(|(.., task)| self.is_ready(task, now));
        let mut ready: Vec<u32> = ready.map(|(id, ..)| id).collect();
        match ready.len() {
            0 => return false,
            1 => {}
            _ => ready.retain(|id| *id != self.threads.running_id()),
        }
        let chosen = self.scheduler.random.within(0..ready.len() as u64);
        if ready[chosen as usize] != self.threads.running_id() {
            leave_processor(hardware);
        }
        self.threads.switch_to(ready[chosen as usize], hardware);
        self.scheduler.begin_turn(now);
        true
    }

    fn deadlines(&self) -> impl Iterator<Item = Duration> {
        self.threads.all().filter_map(|(.., task)| task.wait?.deadline)
    }

    /// With every thread waiting: how long until a deadline, or a timer that would wake one.
    fn next_disturbance(&self, now: Now) -> Option<Duration> {
        let timers = self.timers.all().filter(|timer| timer.clock != Clock::Processor);
        let timers = timers.filter_map(|timer| {
            let (left, signal) = (timer.due?.saturating_sub(now.on(timer.clock)), timer.signal?);
            let mut takers = (self.threads.all())
                .filter(|(_, tid, _)| timer.thread.is_none_or(|only| only as u64 == *tid));
            takers.any(|(.., task)| self.would_end_wait(task, bit(signal.signal))).then_some(left)
        });
        let waits = self.deadlines().map(|time| time.saturating_sub(now.on(Clock::Elapsed)));
        waits.chain(timers).min()
    }

    /// A waiting thread's deadline needs no wake of its own: it is seen when the turn ends.
    fn next_wake(&self, now: Now) -> u64 {
        let timers =
            self.timers.all().filter_map(|timer| Some(now.count_at(timer.clock, timer.due?)));
        let turn_end = (self.threads.count() > 1).then_some(self.scheduler.turn_end);
        timers.chain(turn_end).min().unwrap_or(u64::MAX)
    }
}
