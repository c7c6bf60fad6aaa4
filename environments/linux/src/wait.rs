//! System calls that block. The thread's pc is past the trap, and the result comes when it wakes.

use std::time::Duration;

use sparcwalk_simulator::Hardware;

use crate::{
    Process,
    call::{Awaited, Errno, Wait, pack, set_result},
    time::{Clock, timespec_fields},
};

impl Wait {
    /// The signals that end it even while they are blocked.
    pub fn signals(&self) -> u64 {
        if let Awaited::Signal(set) = self.awaited { set } else { 0 }
    }

    pub fn has_expired(&self, now: Duration) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now)
    }

    fn start_again(&self, hardware: &mut Hardware) {
        (hardware.cpu.pc, hardware.cpu.npc) = self.site;
    }
}

impl Process {
    /// Gives the running thread the result of its wait, unless only a handler can end that.
    pub(crate) fn finish_wait(&mut self, hardware: &mut Hardware) {
        let now = self.now(hardware).on(Clock::Elapsed);
        let task = self.threads.running_mut();
        let Some(wait) = task.wait else { return };
        let pending = self.signals.pending_for(&task.signals);
        let has_come = wait.is_over || pending & wait.signals() != 0;
        if !has_come && !wait.has_expired(now) {
            return;
        }
        task.wait = None;
        let cpu = &mut hardware.cpu;
        match wait.awaited {
            Awaited::Futex { .. } if !has_come => set_result(cpu, Err(Errno::TimedOut)),
            Awaited::Signal(_) if !has_come => set_result(cpu, Err(Errno::TryAgain)),
            Awaited::Futex { .. } | Awaited::Time { .. } | Awaited::Handler => {
                set_result(cpu, Ok(0))
            }
            Awaited::Signal(_) | Awaited::Pipe => wait.start_again(hardware),
            Awaited::Readiness => {
                task.poll_deadline = wait.deadline;
                wait.start_again(hardware);
            }
        }
    }

    /// Ends the running thread's wait for a handler, which may ask that the call start again.
    pub(crate) fn interrupt_wait(&mut self, restarts: bool, hardware: &mut Hardware) {
        let task = self.threads.running_mut();
        task.poll_deadline = None;
        let Some(wait) = task.wait.take() else { return };
        let mut errno = Errno::Interrupted;
        match (wait.awaited, wait.deadline) {
            (Awaited::Futex { .. } | Awaited::Pipe, None) if restarts => {
                return wait.start_again(hardware);
            }
            (Awaited::Time { remainder: Some((to, size)) }, Some(deadline)) => {
                let left = deadline.saturating_sub(self.now(hardware).on(Clock::Elapsed));
                if hardware.memory.write(to, &pack(size, &timespec_fields(left))).is_err() {
                    errno = Errno::BadAddress;
                }
            }
            _ => {}
        }
        set_result(&mut hardware.cpu, Err(errno));
    }
}
