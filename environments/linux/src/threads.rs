//! The threads of the process: how they begin and end, and which one has the processor.

use std::{collections::BTreeMap, time::Duration};

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_simulator::{Cpu, Hardware, Thread, TrueStack};
use sparcwalk_walker::Stack;

use crate::{
    PROCESS_ID,
    call::{Call, CallResult, Errno, Wait, set_result},
    signal::ThreadSignals,
};

const THREAD_LIMIT: usize = 1024;
/// `CLONE_VM`, `CLONE_SIGHAND` and `CLONE_THREAD`.
const CLONE_AS_THREAD: u64 = 0x1_0900;
const CLONE_SETTLS: u64 = 0x8_0000;
const CLONE_PARENT_SETTID: u64 = 0x10_0000;
const CLONE_CHILD_CLEARTID: u64 = 0x20_0000;
const CLONE_CHILD_SETTID: u64 = 0x100_0000;
/// The most of its parent's frame that a new thread gets a copy of.
const FRAME_LIMIT: u64 = 1 << 16;

/// What the kernel knows of a thread.
#[derive(Clone, Default)]
pub(crate) struct Task {
    pub wait: Option<Wait>,
    /// The deadline of a `poll` that is about to start again.
    pub poll_deadline: Option<Duration>,
    pub signals: ThreadSignals,
    /// The futex that is cleared and woken when it ends.
    pub exit_futex: Option<Addr>,
    /// The list of the robust mutexes that it holds.
    pub robust_list: Option<Addr>,
}

#[derive(Clone)]
pub(crate) struct Threads {
    /// By id. The running one is always there.
    tasks: BTreeMap<u32, Task>,
    running: u32,
    last_id: u32,
}

/// The number by which the guest knows a thread.
fn tid(id: u32) -> u64 {
    PROCESS_ID - 1 + u64::from(id)
}

impl Threads {
    pub fn new() -> Threads {
        Threads { tasks: BTreeMap::from([(1, Task::default())]), running: 1, last_id: 1 }
    }

    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    pub fn running_id(&self) -> u32 {
        self.running
    }

    pub fn running_tid(&self) -> u64 {
        tid(self.running)
    }

    pub fn running(&self) -> &Task {
        &self.tasks[&self.running]
    }

    pub fn running_mut(&mut self) -> &mut Task {
        self.tasks.entry(self.running).or_default()
    }

    pub fn with_tid(&mut self, wanted: i32) -> Option<&mut Task> {
        self.tasks.get_mut(&u32::try_from(i64::from(wanted) - tid(0) as i64).ok()?)
    }

    /// Each with its id and tid.
    pub fn all(&self) -> impl Iterator<Item = (u32, u64, &Task)> {
        self.tasks.iter().map(|(id, task)| (*id, tid(*id), task))
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Task> {
        self.tasks.values_mut()
    }

    /// Gives the processor to a thread. As in Linux, the one that loses it has its windows spilled.
    pub fn switch_to(&mut self, id: u32, hardware: &mut Hardware) {
        hardware.switch_thread(id);
        self.running = id;
    }

    /// Drops the running thread for another; `false` if it is the last.
    pub fn end_running(&mut self, hardware: &mut Hardware) -> bool {
        let ended = self.running;
        let Some(other) = self.tasks.keys().copied().find(|id| *id != ended) else { return false };
        hardware.flush_older_windows().ok();
        self.switch_to(other, hardware);
        hardware.parked.remove(&ended);
        self.tasks.remove(&ended).is_some()
    }

    /// `clone`, for a thread. There are no other processes.
    pub fn start(&mut self, call: &mut Call) -> CallResult {
        let flags = call.argument(0);
        if flags & CLONE_AS_THREAD != CLONE_AS_THREAD {
            return Err(Errno::NotImplemented);
        }
        if self.count() == THREAD_LIMIT || self.last_id == i32::MAX as u32 / 4 {
            return Err(Errno::TryAgain);
        }
        let id = self.last_id + 1;
        let (mut cpu, stack) = copy_to_new_stack(call)?;
        for (flag, argument) in [(CLONE_PARENT_SETTID, 2), (CLONE_CHILD_SETTID, 4)] {
            if flags & flag != 0 {
                call.write_fields(call.pointer(argument), 4, &[tid(id)])?;
            }
        }
        if flags & CLONE_SETTLS != 0 {
            cpu.set(Reg::global(7), call.argument(3));
        }
        // `%o1` tells the child from its parent.
        set_result(&mut cpu, Ok(self.running_tid()));
        cpu.set(Reg::out(1), 1);
        cpu.advance();
        let truth = call.hardware.thread.truth.as_ref().map(|_| TrueStack::new(&[]));
        call.hardware.park(cpu, Thread { id, stack, truth });
        let task = Task {
            signals: self.running().signals.inherited(),
            exit_futex: call.optional_pointer(4).filter(|_| flags & CLONE_CHILD_CLEARTID != 0),
            ..Task::default()
        };
        call.hardware.cpu.set(Reg::out(1), 0);
        self.tasks.insert(id, task);
        self.last_id = id;
        Ok(tid(id))
    }
}

/// As the kernel does, starts the child in a copy of its parent's frame below the given sp.
fn copy_to_new_stack(call: &mut Call) -> Result<(Cpu, Stack), Errno> {
    let abi = Abi::of(call.hardware.cpu.arch);
    let top = Addr(BiasedSp(call.argument(1)).address(abi).0 & !15);
    let hardware = &mut *call.hardware;
    hardware.flush_all_windows().map_err(|_| Errno::BadAddress)?;
    let mut cpu = hardware.cpu.clone();
    let own_size = BiasedSp(cpu.get(Reg::FP)).address(abi).0.wrapping_sub(cpu.sp().0);
    let size = if own_size <= FRAME_LIMIT { own_size } else { 0 }.max(abi.save_area_size());
    let sp = Addr(top.0.checked_sub(size).ok_or(Errno::BadAddress)?);
    let mut frame = vec![0; size as usize];
    hardware.memory.read(cpu.sp(), &mut frame)?;
    hardware.memory.write(sp, &frame)?;
    cpu.set(Reg::SP, BiasedSp::of(sp, abi).0);
    cpu.set(Reg::FP, BiasedSp::of(top, abi).0);
    let region = hardware.memory.region(sp).ok_or(Errno::BadAddress)?;
    let base = region.end.min(top.0 + abi.fixed_area_size());
    Ok((cpu, Stack { range: Addr(region.start)..Addr(base), origin: Some(sp) }))
}
