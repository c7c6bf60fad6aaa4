//! Lets a tool follow compiled code, which asks it only about the instructions that it chooses.
//!
//! Compiled code keeps a set of marked registers and a summary of how registers are used. It asks
//! the tool before an instruction that reads a marked register or reaches a watched page, before
//! each change of window, and as each transfer lands. If the tool declines, the code exits there.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr, Instruction, Reg};

use crate::{
    Caller, Event, Machine, Memory, Until,
    truth::{Waiting, WindowRecord},
};

/// A tool that follows compiled code. Each method gives whether the code may go on.
///
/// An instruction that has been allowed may still exit, and is then left undone. A change of window
/// and a landing never are.
pub trait Probe {
    /// What to do at an instruction. Compiled code keeps the answer.
    fn plan(insn: Instruction, slot: DelaySlot) -> Plan;

    /// Compiled code is about to run.
    fn start(&mut self, pages: &mut WatchedPages) -> Marks;

    /// A load or store is next. `operands` add up to its address.
    fn access(&mut self, site: &Site, operands: [u64; 2], now: &mut Glimpse<'_>) -> bool;

    /// Any other instruction is. `operands` are the values of `rs1` and of the second source.
    fn instruction(&mut self, site: &Site, operands: [u64; 2], now: &mut Glimpse<'_>) -> bool;

    /// A delay slot has executed, and the true stack has yet to take in what follows.
    fn landing(&mut self, event: Event, now: &mut Glimpse<'_>) -> bool;

    /// The call at `site` is next, and `target` only adds its address to `local` and returns. The
    /// call's delay slot at most adds a constant to that. This stands for every other question
    /// about the four instructions, and for the call's write of `%o7`.
    fn thunk(&mut self, site: Addr, target: Addr, local: Reg, now: &mut Glimpse<'_>) -> bool;
}

/// Whether an instruction is in the delay slot of a transfer between frames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DelaySlot {
    /// It is not, though it may be in a branch's.
    None,
    /// Of a call.
    OfCall,
    /// Of a jump or a return.
    OfJump,
}

/// What compiled code does for a [`Probe`] at one instruction. A set of registers has a bit for
/// each, which the probe chooses. At a change of window it is always asked, and does the rest itself.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// For the summary.
    pub reads: u64,
    /// Likewise. They also lose their marks.
    pub writes: u64,
    /// The probe is asked if any of these is marked.
    pub tested: u64,
    /// Whether it is asked in any case.
    pub always_asks: bool,
    /// The bytes that it loads or stores, if it is also asked when they lie in a watched page.
    pub size: u8,
    /// Whether they count as watched wherever they lie. More than 8 are never quiet, nor count so.
    pub is_watched: bool,
    /// Whether the probe, if asked, gives `writes` their marks. Only for an `add`, `sub` or `or`.
    pub marks_result: bool,
    /// For the probe's own use.
    pub note: u8,
}

/// An instruction that a [`Probe`] is asked about.
#[derive(Clone, Copy)]
pub struct Site {
    /// Its address.
    pub pc: Addr,
    /// The instruction.
    pub insn: Instruction,
    /// What the probe made of it.
    pub plan: Plan,
}

/// What some instructions in a row have done with the registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct RegisterUse {
    /// They wrote these.
    pub written: u64,
    /// They read these before that.
    pub taken: u64,
    /// They wrote these after the last branch and its delay slot, and have not read them since.
    pub unread: u64,
}

/// All that compiled code keeps for a [`Probe`].
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Marks {
    /// The marked registers.
    pub marked: u64,
    /// Since the probe last reset it. It is up to date at a change of window, a landing and an exit.
    pub used: RegisterUse,
}

/// A set of pages, by a hash of their numbers. So it may seem to hold others too.
#[derive(Clone)]
pub struct WatchedPages([bool; WatchedPages::COUNT]);

impl Default for WatchedPages {
    fn default() -> WatchedPages {
        WatchedPages([false; WatchedPages::COUNT])
    }
}

impl WatchedPages {
    pub(crate) const COUNT: usize = 1 << 15;
    pub(crate) const SHIFT: u8 = 13;

    /// Adds the pages of these bytes.
    pub fn insert(&mut self, bytes: Range<Addr>) {
        let pages = bytes.start.0 >> Self::SHIFT..bytes.end.0.div_ceil(1 << Self::SHIFT);
        pages.take(Self::COUNT).for_each(|page| self.0[page as usize % Self::COUNT] = true);
    }

    pub(crate) fn address(&mut self) -> usize {
        self.0.as_mut_ptr().expose_provenance()
    }
}

/// Bytes near the sp that count as unwatched, until compiled code exits.
// It must be valid as zeros.
#[repr(C)]
pub struct QuietBytes {
    /// The address that the first of `bytes` stands for.
    pub(crate) start: u64,
    /// Only those from the first index up to the second may be quiet.
    used: [usize; 2],
    /// All ones if quiet. The last few are there for an access that begins before them.
    pub(crate) bytes: [u8; QuietBytes::SPAN + 8],
}

impl QuietBytes {
    pub(crate) const SPAN: usize = 1 << 16;

    /// Makes them none, and moves the span to around `sp`.
    pub(crate) fn reset(&mut self, sp: Addr) {
        let [low, high] = std::mem::replace(&mut self.used, [Self::SPAN, 0]);
        self.bytes[low.min(high)..high].fill(0);
        self.start = sp.0.saturating_sub(Self::SPAN as u64 / 2);
    }

    /// Adds the 1, 2, 4 or 8 bytes of an access. The span follows the sp.
    #[inline(always)]
    pub fn insert(&mut self, address: Addr, size: u64, sp: Addr) {
        if sp.0.wrapping_sub(self.start) >= Self::SPAN as u64 {
            self.reset(sp);
        }
        let index = address.0.wrapping_sub(self.start);
        if index < Self::SPAN as u64 {
            let (index, size) = (index as usize, size as usize);
            match size {
                8 => self.bytes[index..index + 8].fill(!0),
                4 => self.bytes[index..index + 4].fill(!0),
                _ => (self.bytes[index], self.bytes[index + size / 2]) = (!0, !0),
            }
            self.used = [self.used[0].min(index), self.used[1].max(index + size)];
        }
    }

    /// Takes out all that lie below `end`.
    #[inline(always)]
    pub fn remove_below(&mut self, end: Addr) {
        let ([low, high], end) = (self.used, end.0.saturating_sub(self.start));
        let end = end.min(high as u64) as usize;
        if low < end {
            self.bytes[low..end].fill(0);
            self.used = if end == high { [Self::SPAN, 0] } else { [end, high] };
        }
    }
}

/// What a [`Probe`] can see of the machine while compiled code runs.
pub struct Glimpse<'a> {
    /// Compiled code goes on with what the probe leaves here.
    pub marks: &'a mut Marks,
    /// Likewise.
    pub pages: &'a mut WatchedPages,
    /// Likewise.
    pub quiet: &'a mut QuietBytes,
    /// The guest's memory.
    pub memory: &'a Memory,
    /// How many instructions have executed.
    pub step: u64,
    /// As [`crate::TrueStack::level`].
    pub level: isize,
    /// As [`crate::TrueStack::depth`].
    pub depth: usize,
    /// Whether this is a return to compiled code, which never begins with an illegal instruction.
    pub returns_to_compiled: bool,
    /// The youngest waiting frame, and the one before it.
    pub(crate) caller: &'a Waiting,
    pub(crate) second_caller: &'a Waiting,
    /// The previous window, the current one and the next.
    pub(crate) near: &'a [WindowRecord; 3],
    /// Those before the current one that are sure to be on the stack in use.
    pub(crate) older: &'a [WindowRecord],
}

impl Glimpse<'_> {
    /// As [`crate::TrueStack::caller`].
    #[inline]
    pub fn caller(&self) -> Option<Caller> {
        self.caller.as_caller()
    }

    /// Where the next older frame waits, for whatever reason.
    #[inline]
    pub fn waiting_pc(&self) -> Option<Addr> {
        (self.depth > 1).then_some(self.caller.pc)
    }

    /// The window of the caller's caller.
    #[inline]
    pub fn second_caller_level(&self) -> Option<isize> {
        Some(self.second_caller.as_caller()?.level)
    }

    /// At a landing, an out.
    #[inline]
    pub fn out(&self, index: usize) -> u64 {
        self.near[2].registers[8 + index]
    }

    /// At a `restore` or `return`, the `%fp` of the window that it enters.
    #[inline]
    pub fn previous_fp(&self) -> u64 {
        self.near[0].registers[Reg::FP.number() - 16]
    }

    /// The level that [`crate::TrueStack::window_saved_at`] gives.
    #[inline]
    pub fn window_saved_at(&self, address: Addr, abi: Abi) -> Option<isize> {
        let (index, holds) = WindowRecord::search(self.older, address, abi);
        holds.then_some(self.level - (self.older.len() - index) as isize)
    }
}

/// Where compiled code has left a machine that a [`Probe`] follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    /// At the target of a transfer, for which there may be more compiled code.
    Arrived,
    /// Before an instruction that it cannot do, or that the probe has declined.
    Declined,
    /// The same, in the delay slot of a branch.
    InBranch,
    /// After the delay slot at this address. [`Machine::land`] must come next.
    Landing(Addr),
}

impl Machine {
    /// Runs compiled code under `probe`, within `until`. `None` if there is none for the pc yet,
    /// which asking again may change. A machine is only ever followed by one type of probe.
    pub fn run_probed<P: Probe>(
        &mut self,
        until: &Until,
        probe: &mut P,
        pages: &mut WatchedPages,
    ) -> Option<(Handover, Marks)> {
        let hardware = &mut self.hardware;
        let last_step = until.step.unwrap_or(u64::MAX).min(hardware.wake_at);
        let jit = self.driver.jit_for_probe(hardware, last_step)?;
        jit.run_probed(hardware, last_step, &until.breakpoints, probe, pages)
    }

    /// Completes a [`Handover::Landing`].
    pub fn land(&mut self, slot: Addr) -> Option<Event> {
        self.hardware.follow(slot, None)
    }
}
