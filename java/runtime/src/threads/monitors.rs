//! `wait`, `notify` and `sleep`. Generated code takes and gives up locks by itself.

use sparcwalk_isa::Addr;

use super::Thread;
use crate::{Blocker, Jvm, Raise, Reply, Result, layout::object, memory::ReadMemory, throw};

/// The lock id of the thread that has locked the object, or 0.
pub(super) fn owner(object: Addr, memory: &impl ReadMemory) -> u16 {
    memory.number(object.offset(object::OWNER), 2) as u16
}

impl Jvm<'_> {
    pub fn holds_lock(&self, object: Addr) -> bool {
        owner(object, &self.guest) == self.thread().lock_id
    }

    fn require_lock(&self, object: Addr) -> Result {
        match self.holds_lock(object) {
            true => Ok(()),
            false => throw("IllegalMonitorStateException", "current thread is not owner"),
        }
    }

    fn deadline_after(&self, milliseconds: i64) -> Result<u64> {
        match u64::try_from(milliseconds) {
            Ok(time) => Ok(self.now().saturating_add(time.saturating_mul(1_000_000))),
            Err(_) => throw("IllegalArgumentException", "timeout value is negative"),
        }
    }

    fn throw_if_interrupted(&mut self, message: Option<&str>) -> Result {
        let object = self.thread().object(&self.guest);
        if self.field(object, "interrupted")? == 0 {
            return Ok(());
        }
        self.set_field(object, "interrupted", 0)?;
        Err(Raise::Throw("InterruptedException", message.map(str::to_owned)))
    }

    /// Only the object forgets its owner. The displaced headers in frames still count the nesting.
    pub fn wait(&mut self, cell: Addr, milliseconds: i64) -> Result<Reply> {
        let object = self.guest.pointer(cell);
        let lock = object.offset(object::OWNER);
        if let Some(Blocker::Notification { is_notified, .. }) = self.take_blocker() {
            self.guest.set_number(lock, 2, self.thread().lock_id.into());
            // A notification is never lost to an interrupt.
            return if is_notified { Ok(()) } else { self.throw_if_interrupted(None) }
                .map(|()| Reply::Void);
        }
        let deadline = Some(self.deadline_after(milliseconds)?).filter(|_| milliseconds > 0);
        self.require_lock(object)?;
        self.throw_if_interrupted(None)?;
        self.guest.set_number(lock, 2, 0);
        Ok(Reply::Park(Blocker::Notification { cell, deadline, is_notified: false }))
    }

    /// Those that have waited longest come first. One that is interrupted or timed out waits no more.
    pub fn notify(&mut self, object: Addr, most: usize) -> Result {
        self.require_lock(object)?;
        let waits_here = |thread: &&Thread| {
            matches!(thread.blocker, Some(Blocker::Notification { cell, .. }) if self.guest.pointer(cell) == object)
                && self.vm.still_blocked_on(thread, self.now(), &self.guest) == thread.blocker
        };
        let waiting = self.vm.threads.all().filter(waits_here);
        let mut waiting: Vec<(u64, u32)> = waiting.map(|it| (it.parked_at, it.id)).collect();
        waiting.sort_unstable();
        for (_, id) in waiting.into_iter().take(most) {
            let blocker = self.vm.threads.live.get_mut(&id).and_then(|it| it.blocker.as_mut());
            if let Some(Blocker::Notification { is_notified, .. }) = blocker {
                *is_notified = true;
            }
        }
        Ok(())
    }

    pub fn sleep(&mut self, milliseconds: i64) -> Result<Reply> {
        let (has_slept, deadline) =
            (self.take_blocker().is_some(), self.deadline_after(milliseconds)?);
        self.throw_if_interrupted(Some("sleep interrupted"))?;
        Ok(if has_slept { Reply::Void } else { Reply::Park(Blocker::Time(deadline)) })
    }

    /// Parks the thread once, and returns when it runs again.
    pub fn park_once(&mut self, blocker: Blocker) -> Reply {
        if self.take_blocker().is_some() { Reply::Void } else { Reply::Park(blocker) }
    }

    /// 0 if it can run, 1 if it needs a lock, 2 if it waits, and 3 if it waits for a time.
    pub fn state_of(&self, object: Addr) -> i32 {
        let thread = self.thread_of(object);
        match thread.and_then(|thread| self.vm.still_blocked_on(thread, self.now(), &self.guest)) {
            None | Some(Blocker::Turn | Blocker::Class(_)) => 0,
            Some(Blocker::Lock(_)) => 1,
            Some(blocker) => 2 + i32::from(blocker.deadline().is_some()),
        }
    }
}
