//! Chooses the thread that runs, from the seed and the priorities alone.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::Answer;

use super::{Thread, Threads};
use crate::{Blocker, Failure, Jvm, Raise, Reply, Result, layout::thread, memory::ReadMemory};

/// How many instructions a thread runs before it is asked to stop at its next safepoint.
const TURN: Range<u64> = 2_000..40_000;
const NANOSECONDS_PER_STEP: u64 = 10;

pub(super) fn time_at(step: u64, threads: &Threads) -> u64 {
    (step * NANOSECONDS_PER_STEP).saturating_add(threads.idle)
}

impl Jvm<'_> {
    /// Nanoseconds since the program began.
    pub fn now(&self) -> u64 {
        time_at(self.guest.steps(), &self.vm.threads)
    }

    pub(super) fn begin_turn(&mut self) {
        self.restore_stack_limit(&self.thread().clone());
        let length = self.vm.threads.random.within(TURN);
        let is_alone = self.vm.threads.live.len() == 1;
        self.guest.hardware.wake_at = if is_alone { u64::MAX } else { self.guest.steps() + length };
    }

    /// Asks the running thread to stop: its next poll fails.
    pub fn end_turn(&mut self) {
        self.guest.set_pointer(self.thread_cell(thread::STACK_LIMIT), Addr(u64::MAX));
    }

    /// Answers a poll that has failed. In a new frame, the stack may be what is wrong.
    pub fn poll(&mut self, is_new_frame: bool) -> Result<Reply> {
        let has_room = self.make_stack_room(self.guest.pointer(self.thread().record));
        if is_new_frame && !has_room {
            return Err(Raise::Throw("StackOverflowError", None));
        }
        self.take_blocker();
        let limit = self.guest.pointer(self.thread_cell(thread::STACK_LIMIT));
        if limit == self.guest.abi().address(u64::MAX) {
            return Ok(Reply::Park(Blocker::Turn));
        }
        self.restore_stack_limit(&self.thread().clone());
        Ok(Reply::Void)
    }

    pub fn park(&mut self, blocker: Blocker) -> Result<Answer> {
        let step = self.guest.steps();
        self.update_thread(|thread| (thread.blocker, thread.parked_at) = (Some(blocker), step));
        self.schedule()
    }

    fn priority(&self, thread: &Thread) -> u64 {
        self.field(thread.object(&self.guest), "priority").unwrap_or_default().clamp(1, 10)
    }

    /// A lottery: each ready thread has as many tickets as its priority, so none starves.
    pub(super) fn schedule(&mut self) -> Result<Answer> {
        loop {
            self.vm.effort.add_visits(self.vm.threads.live.len());
            let ready = self.vm.threads.all().filter(|thread| self.is_ready(thread));
            let tickets: Vec<u32> = ready
                .flat_map(|it| std::iter::repeat_n(it.id, self.priority(it) as usize))
                .collect();
            if !tickets.is_empty() {
                let drawn = self.vm.threads.random.within(0..tickets.len() as u64);
                // The windows of the thread that is left go to memory, as under a kernel.
                self.guest.hardware.switch_thread(tickets[drawn as usize]);
                self.begin_turn();
                return Ok(Answer::Diverted);
            }
            let deadlines = self.vm.threads.all().filter_map(|thread| thread.blocker?.deadline());
            match deadlines.filter(|deadline| *deadline > self.now()).min() {
                Some(next) => self.vm.threads.idle += next - self.now(),
                None => return Err(Failure::Deadlock.into()),
            }
        }
    }

    fn is_ready(&self, thread: &Thread) -> bool {
        self.vm.still_blocked_on(thread, self.now(), &self.guest).is_none()
    }
}
