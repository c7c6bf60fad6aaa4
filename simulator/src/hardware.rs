use sparcwalk_frames::Stack;

use crate::{Event, cpu::Cpu, engine::Driver, memory::Memory, truth::TrueStack};

/// All that instructions and traps act on.
#[derive(Clone)]
pub(crate) struct Hardware {
    /// The registers of the running thread.
    pub cpu: Cpu,
    /// What else belongs to that thread.
    pub thread: Thread,
    pub memory: Memory,
    pub stats: Stats,
    /// The events that no observer has been shown yet.
    pub events: Vec<Event>,
    /// The instruction count at which the environment is woken; 0 means before the next one.
    pub wake_at: u64,
    /// The signal whose handler was last entered, until a debugger takes it.
    pub handled_signal: Option<u8>,
    pub driver: Driver,
}

/// A thread, apart from its registers.
#[derive(Clone)]
pub(crate) struct Thread {
    pub id: u32,
    pub stack: Stack,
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
    pub fn new(cpu: Cpu, thread: Thread, memory: Memory) -> Hardware {
        let stats = Stats { max_depth: thread.truth.is_some().into(), ..Stats::default() };
        Hardware {
            cpu,
            thread,
            memory,
            stats,
            events: Vec::new(),
            wake_at: u64::MAX,
            handled_signal: None,
            driver: Driver::default(),
        }
    }

    /// Exchanges the running thread with one that is parked.
    pub fn swap_thread(&mut self, (cpu, thread): &mut (Cpu, Thread)) {
        if let (Some(old), Some(new)) = (&mut self.thread.truth, &mut thread.truth) {
            old.hand_over(new);
        }
        std::mem::swap(&mut self.cpu, cpu);
        std::mem::swap(&mut self.thread, thread);
    }

    /// Keeps [`Stats::max_depth`] up to date.
    #[inline]
    pub fn note_depth(&mut self) {
        let depth = self.thread.truth.as_ref().map_or(0, TrueStack::depth);
        self.stats.max_depth = self.stats.max_depth.max(depth as u64);
    }
}
