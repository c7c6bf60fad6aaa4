//! What keeps a thread from running.

use sparcwalk_dumps::{ThreadState, ThreadStatus};
use sparcwalk_isa::Addr;
use sparcwalk_simulator::Machine;
use sparcwalk_walker::printable;

use super::{Thread, monitors::owner, scheduler::time_at};
use crate::{Blocker, Vm, memory::ReadMemory};

impl Vm {
    /// What it still waits for. Once a `wait` is over, that is the lock.
    pub(super) fn still_blocked_on(
        &self,
        thread: &Thread,
        now: u64,
        memory: &impl ReadMemory,
    ) -> Option<Blocker> {
        let blocker = thread.blocker?;
        let has_ended = || {
            blocker.deadline().is_some_and(|deadline| deadline <= now)
                || self.classes.field(thread.object(memory), "interrupted", memory) != Ok(0)
        };
        match blocker {
            Blocker::Turn => None,
            Blocker::Notification { is_notified: false, .. } if !has_ended() => Some(blocker),
            Blocker::Lock(cell) | Blocker::Notification { cell, .. } => {
                (owner(memory.pointer(cell), memory) != 0).then_some(Blocker::Lock(cell))
            }
            Blocker::Time(_) => (!has_ended()).then_some(blocker),
            Blocker::Class(class) => self.initialization[class.0 as usize].owner().map(|_| blocker),
        }
    }

    /// The name, priority and state of a thread of `machine`.
    pub fn thread_status(&self, id: u32, machine: &Machine) -> Option<ThreadStatus> {
        let (thread, memory) = (self.threads.live.get(&id)?, &machine.thread());
        let now = time_at(machine.stats().instructions, &self.threads);
        let blocked_on =
            self.still_blocked_on(thread, now, memory).map(|it| self.explain(it, memory));
        let state = match blocked_on {
            Some(_) => ThreadState::Blocked,
            None if memory.id() == id => ThreadState::Running,
            None => ThreadState::Runnable,
        };
        let priority = self.classes.field(thread.object(memory), "priority", memory).ok()? as i32;
        Some(ThreadStatus { name: self.name_of(thread, memory), priority, state, blocked_on })
    }

    fn name_of(&self, thread: &Thread, memory: &impl ReadMemory) -> String {
        let name = self.classes.field(thread.object(memory), "name", memory);
        let text = name.and_then(|name| self.classes.utf16(Addr(name), memory));
        printable(&String::from_utf16_lossy(&text.unwrap_or_default()))
    }

    fn explain(&self, blocker: Blocker, memory: &impl ReadMemory) -> String {
        let thread = |found: Option<&Thread>| {
            found.map_or("??".into(), |it| {
                format!("thread {} (\"{}\")", it.id, self.name_of(it, memory))
            })
        };
        let object = |cell: Addr| {
            let class = self.classes.class_of(memory.pointer(cell), memory);
            format!("a {}", printable(&class.map_or("??".into(), |class| class.java_name())))
        };
        match blocker {
            Blocker::Lock(cell) => {
                let holder =
                    self.threads.all().find(|it| it.lock_id == owner(memory.pointer(cell), memory));
                format!("the lock of {}, which {} holds", object(cell), thread(holder))
            }
            Blocker::Notification { cell, .. } => {
                match self.threads.all().find(|it| it.object(memory) == memory.pointer(cell)) {
                    joined @ Some(_) => format!("the end of {}", thread(joined)),
                    None => format!("a notification of {}", object(cell)),
                }
            }
            Blocker::Class(class) => {
                let initializer = self.initialization[class.0 as usize].owner();
                let initializer = thread(initializer.and_then(|id| self.threads.live.get(&id)));
                format!(
                    "the class {}, which {initializer} initializes",
                    printable(&self.classes[class].java_name())
                )
            }
            Blocker::Turn | Blocker::Time(_) => "the end of its sleep".into(),
        }
    }
}
