//! Tasks and fibers as GDB's threads. GDB knows a running one by its number, not its thread's.

use std::convert::Infallible;

use gdbstub::{common::Tid, target::ext::thread_extra_info::ThreadExtraInfo};
use sparcwalk_session::tasks::{Task, Waiting};
use sparcwalk_walker::printable;

use super::stub::{Stub, copy_part};

impl Stub<'_, '_> {
    pub(super) fn suspended_task(&self, tid: Tid) -> Option<&Task> {
        self.tasks.suspended.iter().find(|task| task.id.number as usize == tid.get())
    }

    /// The thread that runs a task. A suspended one can only wait for the running thread.
    pub(super) fn thread_behind(&self, tid: Tid) -> u32 {
        let number = tid.get() as u32;
        match self.tasks.running.iter().find(|(_, task)| task.number == number) {
            Some((thread, _)) => *thread,
            None if self.suspended_task(tid).is_some() => self.timeline.machine().thread().id(),
            None => number,
        }
    }

    /// Those with no frames have no registers to give.
    pub(super) fn tids(&self) -> impl Iterator<Item = Tid> {
        let threads = self.timeline.machine().threads().into_iter();
        let suspended =
            self.tasks.suspended.iter().filter(|it| matches!(it.waiting, Waiting::At(_)));
        let numbers = threads.map(|thread| self.tasks.number_on(thread.id()));
        numbers.chain(suspended.map(|it| it.id.number)).filter_map(|it| Tid::new(it as usize))
    }
}

impl ThreadExtraInfo for Stub<'_, '_> {
    fn thread_extra_info(&self, tid: Tid, buf: &mut [u8]) -> Result<usize, Infallible> {
        let mut running = self.tasks.running.iter().map(|(_, task)| task);
        let running = running.find(|task| task.number as usize == tid.get());
        let (task, state) = match self.suspended_task(tid) {
            Some(task) => (Some(&task.id), "suspended"),
            None => (running, "running"),
        };
        let text = task.map_or(String::new(), |task| match &task.name {
            Some(name) => format!("{}, {state}", printable(name)),
            None => state.to_owned(),
        });
        Ok(copy_part(text.as_bytes(), 0, buf.len(), buf))
    }
}
