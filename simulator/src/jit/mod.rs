//! Compiles the code that runs often to x86-64. `docs/engines.md` has the design.
//!
//! Compiled code does only the usual case of each instruction. At anything else it exits, with the
//! machine exactly as the interpreter would have it, and the interpreter goes on.

mod cache;
mod context;
mod emit;
mod entry;
mod exit;
mod graph;
mod helpers;
mod host_memory;
mod operands;
mod probed;
mod region;
mod space;
mod tables;
mod tlb;

use std::sync::{Arc, atomic::Ordering};

use cache::Cache;
use exit::Resume;
use region::{Planner, Region};
pub(crate) use space::{DirectPage, Space};
use sparcwalk_isa::{Abi, Arch};
use sparcwalk_x86 as x86;

use crate::{
    Breakpoints, breakpoints::fresh_stamp, hardware::Hardware, trap::Trap, truth::WindowRecord,
};

/// A space is given up once it has cost this many calls of the host's kernel, and one more for each
/// so many instructions: it saves about that much time.
const FREE_EFFORT: u64 = 10_000;
const INSTRUCTIONS_PER_EFFORT: u64 = 1 << 14;

/// Code that exits sooner than this has cost more than it saved, and its next instructions are
/// likely to do the same. They are interpreted.
const SHORTEST_STAY: u64 = 16;

/// What compiled code takes for granted about its machine.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    arch: Arch,
    windows: u8,
    keeps_truth: bool,
    watches_sp: bool,
    is_probed: bool,
    /// Whether the guest's memory lies in a [`Space`].
    is_direct: bool,
}

impl Shape {
    fn of(hardware: &Hardware, is_direct: bool, is_probed: bool) -> Shape {
        let Hardware { cpu, thread, .. } = hardware;
        Shape {
            arch: cpu.arch,
            windows: cpu.registers.count(),
            keeps_truth: thread.truth.is_some(),
            watches_sp: hardware.sp_watch.is_some(),
            is_probed,
            is_direct,
        }
    }

    /// The host's registers that may hold the guest's.
    fn hosts(self) -> &'static [x86::Gpr] {
        &emit::HOSTS[..emit::HOSTS.len() - usize::from(self.is_probed)]
    }

    fn pointer_width(self) -> x86::Width {
        if self.arch.is_64_bit() { x86::Width::W64 } else { x86::Width::W32 }
    }

    fn abi(self) -> Abi {
        Abi::of(self.arch)
    }
}

pub(crate) struct Jit {
    cache: Cache,
    space: Option<Arc<Space>>,
    /// Marks the memory whose changes it follows.
    stamp: u64,
    /// Those that the compiled code stops short of.
    breakpoints: Breakpoints,
    is_eager: bool,
    /// Whether the pc is where an environment has left it.
    follows_trap: bool,
    /// Where the windows lie when the true stack cannot hold them.
    spare_windows: Vec<WindowRecord>,
    /// The records of the true stack that live windows have taken the place of, by index.
    displaced: Vec<(usize, WindowRecord)>,
    executed: u64,
    /// That of the probe that follows the code, if one does.
    planner: Option<Planner>,
}

impl Jit {
    pub fn is_supported() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("movbe")
    }

    /// `None` if the host refuses the memory.
    pub fn new(hardware: &mut Hardware, is_eager: bool, may_map: bool) -> Option<Jit> {
        let space = may_map.then(|| Space::new(hardware.cpu.arch)).flatten();
        let cache = Cache::new(Shape::of(hardware, space.is_some(), false), space.as_deref())?;
        hardware.memory.direct.replace(space.clone());
        Some(Jit {
            cache,
            space,
            stamp: fresh_stamp(),
            breakpoints: Breakpoints::default(),
            is_eager,
            follows_trap: true,
            spare_windows: Vec::new(),
            displaced: Vec::new(),
            executed: 0,
            planner: None,
        })
    }

    pub fn executed(&self) -> u64 {
        self.executed
    }

    /// As [`crate::engine::Driver::run`].
    pub fn run(
        &mut self,
        hardware: &mut Hardware,
        last_step: u64,
        breakpoints: &Breakpoints,
    ) -> Result<(), Trap> {
        self.planner = None;
        self.follow_breakpoints(breakpoints);
        let must_stop = |hardware: &Hardware| {
            hardware.stats.instructions >= last_step
                || breakpoints.contains(hardware.cpu.pc)
                || hardware.has_sp_hit()
        };
        // A pause can come anywhere, so it does not make its place a candidate for compiling.
        let mut has_arrived = std::mem::take(&mut self.follows_trap) || self.is_eager;
        loop {
            let (start, code) =
                (hardware.stats.instructions, self.code_at_pc(hardware, has_arrived));
            #[allow(unsafe_code)]
            // SAFETY: there is a JIT only where `is_supported` has found AVX2.
            let resume = code.map(|code| unsafe { self.enter(hardware, code, last_step) });
            if let Some(Resume::Landing(delayed)) = resume {
                hardware.follow(delayed.site.plus(4), None);
            } else if !matches!(resume, Some(Resume::Arrived(_))) && !must_stop(hardware) {
                let now = hardware.stats.instructions;
                let may_return = !matches!(resume, Some(Resume::Spent(_)));
                let result = match resume {
                    Some(Resume::Trap(_, insn)) => hardware.execute(insn),
                    _ if may_return && self.is_eager => {
                        hardware.interpret(now + 1, breakpoints, true)
                    }
                    _ if may_return && code.is_some() && now - start < SHORTEST_STAY => hardware
                        .interpret(last_step.min(now + 4 * SHORTEST_STAY), breakpoints, false)
                        .and_then(|()| match must_stop(hardware) {
                            true => Ok(()),
                            false => hardware.interpret(last_step, breakpoints, true),
                        }),
                    _ => hardware.interpret(last_step, breakpoints, may_return),
                };
                self.follows_trap = matches!(result, Err(Trap::Software(_) | Trap::Exception(_)));
                result?;
            }
            if must_stop(hardware) {
                return Ok(());
            }
            has_arrived = true;
        }
    }

    fn code_at_pc(&mut self, hardware: &mut Hardware, has_arrived: bool) -> Option<usize> {
        let (pc, truth) = (hardware.cpu.pc, hardware.thread.truth.as_ref());
        if hardware.cpu.npc != pc.plus(4) || truth.is_some_and(|it| it.pending.is_some()) {
            return None;
        }
        self.follow_memory(hardware);
        let entry = self.cache.entry(pc);
        if entry.code.is_some() || !has_arrived || !entry.warm(self.is_eager) {
            return entry.code;
        }
        let is_compiled = |address| self.cache.tables.code(address).is_some();
        let region =
            Region::find(hardware, &self.breakpoints, self.is_eager, self.planner, is_compiled);
        self.cache.compile(&region);
        // Finding the region may have shown that a page holds code.
        self.follow_memory(hardware);
        self.cache.tables.code(pc)
    }

    fn follow_breakpoints(&mut self, breakpoints: &Breakpoints) {
        if self.breakpoints.stamp() != breakpoints.stamp() {
            let (old, new) = (self.breakpoints.addresses(), breakpoints.addresses());
            for address in old.symmetric_difference(new) {
                self.cache.forget_code(&(address.0..address.0.saturating_add(1)));
            }
            self.breakpoints.clone_from(breakpoints);
        }
    }

    #[inline]
    fn follow_memory(&mut self, hardware: &mut Hardware) {
        let (direct, worth) =
            (&mut hardware.memory.direct, FREE_EFFORT + self.executed / INSTRUCTIONS_PER_EFFORT);
        let is_spent = |space: &mut Arc<Space>| {
            !direct.uses(space)
                || direct.effort > worth
                || hardware.cpu.arch != self.cache.shape.arch
        };
        if self.space.take_if(is_spent).is_some() {
            direct.replace(None);
        }
        let shape = Shape::of(hardware, self.space.is_some(), self.planner.is_some());
        let changes = &mut hardware.memory.changes;
        if changes.follower != self.stamp || shape != self.cache.shape {
            changes.follower = self.stamp;
            self.cache.clear(shape);
        }
        if changes.was_cloned.load(Ordering::Relaxed) {
            *changes.was_cloned.get_mut() = false;
            self.cache.context.tlb.clear();
        }
        self.cache.context.tlb.follow(changes);
        while let Some(range) = changes.code.pop() {
            self.cache.forget_code(&range);
        }
    }
}
