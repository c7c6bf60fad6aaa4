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
mod region;
mod routines;
mod tlb;
mod x86;

use std::sync::atomic::Ordering;

use cache::Cache;
use exit::Outcome;
use region::Region;
use sparcwalk_isa::{Abi, Arch};

use crate::{
    Breakpoints, breakpoints::fresh_stamp, hardware::Hardware, trap::Trap, truth::LeftWindow,
};

/// What compiled code takes for granted about its machine.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    arch: Arch,
    windows: u8,
    keeps_truth: bool,
    watches_sp: bool,
}

impl Shape {
    fn of(hardware: &Hardware) -> Shape {
        let Hardware { cpu, thread, .. } = hardware;
        Shape {
            arch: cpu.arch,
            windows: cpu.registers.count(),
            keeps_truth: thread.truth.is_some(),
            watches_sp: hardware.sp_watch.is_some(),
        }
    }

    fn abi(self) -> Abi {
        Abi::of(self.arch)
    }
}

pub(crate) struct Jit {
    cache: Cache,
    /// Marks the memory whose changes it follows.
    stamp: u64,
    /// Those that the compiled code stops short of.
    breakpoints: Breakpoints,
    is_eager: bool,
    /// Whether the pc is where an environment has left it.
    follows_trap: bool,
    /// Where the windows lie when the true stack cannot hold them.
    spare_windows: Vec<LeftWindow>,
    /// The records of the true stack that live windows have taken the place of, by index.
    displaced: Vec<(usize, LeftWindow)>,
    executed: u64,
}

impl Jit {
    pub fn is_supported() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("movbe")
    }

    /// `None` if the host refuses the memory.
    pub fn new(hardware: &Hardware, is_eager: bool) -> Option<Jit> {
        Some(Jit {
            cache: Cache::new(Shape::of(hardware))?,
            stamp: fresh_stamp(),
            breakpoints: Breakpoints::default(),
            is_eager,
            follows_trap: true,
            spare_windows: Vec::new(),
            displaced: Vec::new(),
            executed: 0,
        })
    }

    pub fn executed(&self) -> u64 {
        self.executed
    }

    /// As [`Hardware::drive`].
    pub fn run(
        &mut self,
        hardware: &mut Hardware,
        last_step: u64,
        breakpoints: &Breakpoints,
    ) -> Result<(), Trap> {
        self.follow_breakpoints(breakpoints);
        let must_stop = |hardware: &Hardware| {
            hardware.stats.instructions >= last_step
                || breakpoints.contains(hardware.cpu.pc)
                || hardware.has_sp_hit()
        };
        // A pause can come anywhere, so it does not make its place a candidate for compiling.
        let mut has_arrived = std::mem::take(&mut self.follows_trap) || self.is_eager;
        loop {
            let outcome = match self.code_at_pc(hardware, has_arrived) {
                Some(code) => self.enter(hardware, code, last_step),
                None => Outcome::Declined,
            };
            if outcome != Outcome::Arrived && !must_stop(hardware) {
                let may_return = outcome != Outcome::Spent;
                let is_brief = may_return && self.is_eager;
                let end = if is_brief { hardware.stats.instructions + 1 } else { last_step };
                let result = hardware.interpret(end, breakpoints, may_return);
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
        if hardware.cpu.npc != pc.plus(4) || truth.is_some_and(|it| it.has_pending_transfer()) {
            return None;
        }
        self.follow_memory(hardware);
        let entry = self.cache.entry(pc);
        if entry.code.is_some() || !has_arrived || !entry.warm(self.is_eager) {
            return entry.code;
        }
        let is_compiled = |address| self.cache.tables.code(address).is_some();
        let region = Region::find(hardware, &self.breakpoints, self.is_eager, is_compiled);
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
        let shape = Shape::of(hardware);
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
