//! System calls that block. The thread's pc is past the trap, and the result comes when it wakes.

use std::time::Duration;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::Hardware;

use crate::{
    Process,
    call::{Call, CallResult, Errno, pack, set_result},
    clock::{Clock, timespec_fields},
};

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub awaited: Awaited,
    /// On the elapsed clock.
    pub deadline: Option<Duration>,
    /// The pc and npc of the trap, for a call that starts again.
    site: (Addr, Addr),
    /// Whether what it waits for has come.
    pub is_over: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    /// A wake of this futex that shares one of these bits. Earlier turns are woken first.
    Futex { address: Addr, bits: u32, turn: u64 },
    /// Only the deadline. An interrupted sleep writes what is left, as fields of this size.
    Time { remainder: Option<(Addr, usize)> },
    /// Only a signal that has a handler.
    Handler,
    /// One of these signals, to be taken with no handler.
    Signal(u64),
    /// A change in any pipe, for a read or write.
    Pipe,
    /// The same, for `poll` or `select`.
    Readiness,
}

impl Call<'_> {
    /// Blocks the thread. The result that this gives is not used.
    pub fn wait(&mut self, awaited: Awaited, deadline: Option<Duration>) -> CallResult {
        let site = (self.hardware.cpu.pc, self.hardware.cpu.npc);
        self.blocked = Some(Wait { awaited, deadline, site, is_over: false });
        Ok(0)
    }
}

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
