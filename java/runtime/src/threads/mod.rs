//! Java threads. One runs at a time, and they change places only in the runtime's services.

mod life;
mod monitors;
mod scheduler;
mod stacks;
mod status;

use std::collections::BTreeMap;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::Random;

use crate::{Blocker, Jvm, layout::thread, memory::ReadMemory};

#[derive(Clone)]
pub struct Thread {
    /// Counted from 1, and never used again.
    pub id: u32,
    /// Its record in guest memory.
    pub record: Addr,
    /// What the objects that it has locked hold.
    lock_id: u16,
    stack: stacks::Stack,
    /// The step at which it last stopped running.
    pub parked_at: u64,
    stage: life::Stage,
    /// Why it stands at its trap. The service takes this when the thread runs again.
    blocker: Option<Blocker>,
    /// Its entry in the code map.
    described: sparcwalk_walker::code_map::Added,
}

#[derive(Clone)]
pub struct Threads {
    live: BTreeMap<u32, Thread>,
    /// The lock ids and records of those that have ended.
    spare: Vec<(u16, Addr)>,
    last_id: u32,
    /// Where each begins.
    entry: Addr,
    random: Random,
    /// The nanoseconds for which all have waited at once.
    idle: u64,
    /// 1 once the main thread has died of an exception.
    exit_status: u8,
}

impl Threads {
    pub fn new(seed: u64, entry: Addr) -> Threads {
        let (live, spare) = Default::default();
        Threads { live, spare, last_id: 0, entry, random: Random(seed), idle: 0, exit_status: 0 }
    }

    pub fn all(&self) -> impl Iterator<Item = &Thread> {
        self.live.values()
    }

    /// It does not borrow the threads.
    pub fn ids(&self) -> impl Iterator<Item = u32> + use<> {
        Vec::from_iter(self.live.keys().copied()).into_iter()
    }
}

impl Jvm<'_> {
    /// The one that is running.
    pub fn thread(&self) -> &Thread {
        &self.vm.threads.live[&self.guest.running().id()]
    }

    /// A field of its record.
    pub fn thread_cell(&self, field: i64) -> Addr {
        self.thread().record.offset(field)
    }

    /// The live thread of a `java.lang.Thread`.
    pub fn thread_of(&self, object: Addr) -> Option<&Thread> {
        self.vm.threads.all().find(|it| it.object(&self.guest) == object)
    }

    fn update_thread<R>(&mut self, update: impl FnOnce(&mut Thread) -> R) -> Option<R> {
        self.vm.threads.live.get_mut(&self.guest.running().id()).map(update)
    }

    /// What the running thread has been waiting for, if it is repeating its request.
    pub fn take_blocker(&mut self) -> Option<Blocker> {
        self.update_thread(|thread| thread.blocker.take()).flatten()
    }

    pub fn pending(&self) -> Option<Addr> {
        Some(self.guest.pointer(self.thread_cell(thread::PENDING))).filter(|it| *it != Addr(0))
    }

    pub fn set_pending(&mut self, exception: Addr) {
        self.guest.set_pointer(self.thread_cell(thread::PENDING), exception);
    }
}

impl Thread {
    /// Its `java.lang.Thread`.
    pub fn object(&self, memory: &impl ReadMemory) -> Addr {
        memory.pointer(self.record.offset(thread::OBJECT))
    }
}
