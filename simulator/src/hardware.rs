use std::collections::BTreeMap;

use sparcwalk_walker::Stack;

use crate::{Event, SpWatch, cpu::Cpu, memory::Memory, truth::TrueStack};

/// All that instructions and traps act on.
#[derive(Clone)]
pub struct Hardware {
    /// The registers of the running thread.
    pub cpu: Cpu,
    /// What else belongs to that thread.
    pub thread: Thread,
    /// The threads that are not running, by id.
    pub parked: BTreeMap<u32, Box<(Cpu, Thread)>>,
    /// The memory that the threads share.
    pub memory: Memory,
    /// The counts so far.
    pub stats: Stats,
    /// The events that no observer has been shown yet.
    pub events: Vec<Event>,
    /// The instruction count at which the environment is woken; 0 means before the next one.
    pub wake_at: u64,
    /// The signal whose handler was last entered, until a debugger takes it.
    pub handled_signal: Option<u8>,
    /// What stops the run when the sp goes beyond where it has been.
    pub sp_watch: Option<SpWatch>,
}

/// A thread, apart from its registers.
#[derive(Clone)]
pub struct Thread {
    /// Threads are numbered from 1.
    pub id: u32,
    /// Where its frames may lie.
    pub stack: Stack,
    /// Its true stack, if that is kept.
    pub truth: Option<TrueStack>,
}

/// Counts since the program began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Instructions executed. An annulled one does not count.
    pub instructions: u64,
    /// Windows moved to memory.
    pub spills: u64,
    /// Windows brought back.
    pub fills: u64,
    /// The most true frames at once, or 0 if the true stack is not kept.
    pub max_depth: u64,
}

impl Hardware {
    /// With one thread, and nothing counted.
    pub fn new(cpu: Cpu, thread: Thread, memory: Memory) -> Hardware {
        let stats = Stats { max_depth: thread.truth.is_some().into(), ..Stats::default() };
        Hardware {
            cpu,
            thread,
            parked: BTreeMap::new(),
            memory,
            stats,
            events: Vec::new(),
            wake_at: u64::MAX,
            handled_signal: None,
            sp_watch: None,
        }
    }

    /// Adds a thread that is not running.
    pub fn park(&mut self, cpu: Cpu, thread: Thread) {
        self.parked.insert(thread.id, Box::new((cpu, thread)));
    }

    /// Gives the processor to the parked thread `id`, if there is one, and parks the running one.
    pub fn exchange_thread(&mut self, id: u32) {
        let Some(mut parked) = self.parked.remove(&id) else { return };
        let (cpu, thread) = &mut *parked;
        if let (Some(old), Some(new)) = (&mut self.thread.truth, &mut thread.truth) {
            old.hand_over(new);
        }
        std::mem::swap(&mut self.cpu, cpu);
        std::mem::swap(&mut self.thread, thread);
        self.parked.insert(thread.id, parked);
    }

    /// Keeps [`Stats::max_depth`] up to date.
    #[inline]
    pub(crate) fn note_depth(&mut self) {
        let depth = self.thread.truth.as_ref().map_or(0, TrueStack::depth);
        self.stats.max_depth = self.stats.max_depth.max(depth as u64);
    }
}
