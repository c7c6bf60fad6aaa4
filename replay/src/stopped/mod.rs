//! Rebuilds a stopped machine, whether a capture, a crash or a GDB stub tells of it.

mod machine;

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr, Arch};
use sparcwalk_simulator::{Fpu, Machine, ThreadState, ThreadView, WindowCount};
use sparcwalk_walker::{Stack, WindowId};

pub use machine::rebuild_machine;
pub(crate) use machine::rebuilt_run;

/// A processor's ring of windows.
#[derive(Clone, Copy)]
pub struct WindowRing {
    /// It decides which way the ring turns.
    pub arch: Arch,
    /// NWINDOWS.
    pub count: WindowCount,
}

impl WindowRing {
    /// The window that `depth` restores lead to. Each increments CWP on V8 and decrements it on V9.
    pub fn older(self, cwp: u8, depth: u8) -> u8 {
        let count = self.count.get();
        (cwp + if self.arch.has_v9_cpu() { count - depth } else { depth }) % count
    }

    /// How many older windows are live under this `%wim`.
    pub fn live_before(self, cwp: u8, wim: u64) -> u8 {
        let is_valid = |depth: &u8| wim >> self.older(cwp, *depth) & 1 == 0;
        (1..self.count.get()).take_while(is_valid).count() as u8
    }

    /// Thread 1 at `pc`, with zeros in its registers and a stack that may lie anywhere.
    pub fn blank_thread(self, pc: Addr, cwp: u8) -> ThreadState {
        ThreadState {
            id: 1,
            pc,
            npc: pc.plus(4),
            globals_and_outs: [0; 16],
            windows: vec![[0; 16]; self.count.get().into()],
            current: WindowId(cwp % self.count.get()),
            restorable: 0,
            ccr: 0,
            y: 0,
            asi: 0,
            fprs: 0,
            fpu: Fpu::default(),
            supervisor: None,
            stack: Stack { range: Addr(0)..Addr(self.arch.truncate(u64::MAX)), origin: None },
            known: None,
        }
    }
}

/// The threads of a machine: the running one, then the others by number.
pub fn running_first(machine: &Machine) -> Vec<ThreadView<'_>> {
    let mut threads = machine.threads();
    threads.sort_by_key(|thread| thread.id() != machine.thread().id());
    threads
}

/// The save area at `sp`.
pub fn save_area(sp: Addr, arch: Arch) -> Range<Addr> {
    sp..sp.plus(Abi::of(arch).save_area_size())
}

/// Words as they lie in memory, such as a window in its save area.
pub fn words_in_memory(words: &[u64], abi: Abi) -> Vec<u8> {
    let unused = 8 - abi.word() as usize;
    words.iter().flat_map(|word| word.to_be_bytes().into_iter().skip(unused)).collect()
}

/// The number that up to eight bytes of memory hold.
pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
}
