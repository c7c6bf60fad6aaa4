//! Spares a walk the outer frames that an earlier one found exact.
//!
//! A walker names *junctions*: places in its walk from which the rest depends only on what it goes
//! on to read. When a walk is exact, its junctions are kept, with those reads. A later walk that
//! comes to a kept junction, at the same true frame, ends there. A junction is dropped as soon as
//! anything that was read beyond it, or any true frame there, may have changed.

use std::{
    cell::{Cell, RefCell},
    cmp::Reverse,
    ops::Range,
};

use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_simulator::{FrameRole, Machine, Standing, TrueStack};
use sparcwalk_walker::{Home, Junction, Stack, Target, WindowId};

use super::{WalkedFrame, WalkedSp};

/// Each store is looked up in every run, so there are no junctions past this many.
const MOST_RUNS: usize = 64;
/// Among the bits for windows, this stands for anything that may change at every step.
const VOLATILE: u64 = 1 << 63;

/// What one walk has read, from its first junction on.
#[derive(Default)]
pub(crate) struct Log {
    marks: RefCell<Vec<LoggedJunction>>,
    reads: RefCell<Vec<Range<Addr>>>,
    is_on: Cell<bool>,
    /// The windows read since the last mark.
    windows: Cell<u64>,
    /// The live window whose links the last junction holds.
    callee: Cell<Option<WindowId>>,
    /// The kept junction at which the walk has ended.
    joined: Cell<Option<usize>>,
}

struct LoggedJunction {
    junction: Junction,
    /// How many frames, and how many reads, came before it.
    frames: usize,
    reads: usize,
    /// The windows read between the mark before and this one.
    windows_before: u64,
}

impl Log {
    #[inline]
    pub fn note_read(&self, address: Addr, size: usize) {
        if self.is_on.get() {
            self.reads.borrow_mut().push(address..Addr(address.0.saturating_add(size as u64)));
        }
    }

    #[inline]
    pub fn note_window(&self, window: WindowId, reg: Reg) {
        if self.is_on.get() && (reg < Reg::FP || self.callee.get() != Some(window)) {
            self.windows.set(self.windows.get() | 1 << (window.0 & 31));
        }
    }

    #[inline]
    pub fn note_volatile(&self) {
        self.windows.set(self.windows.get() | VOLATILE);
    }

    #[inline]
    pub fn mark(&self, junction: Junction, frames: usize) {
        let (reads, windows_before) = (self.reads.borrow().len(), self.windows.take());
        self.marks.borrow_mut().push(LoggedJunction { junction, frames, reads, windows_before });
        self.is_on.set(true);
        self.callee.set(if let Home::Live(window) = junction.callee { Some(window) } else { None });
    }
}

struct ExactJunction {
    junction: Junction,
    /// Its true frame, counted from the oldest, and that frame's window.
    index: usize,
    level: isize,
    /// How many of the reads are its own or those of older junctions.
    reads: usize,
}

/// What every junction takes for granted.
#[derive(PartialEq)]
struct Assumptions {
    revision: u64,
    stack: Stack,
    code_version: u64,
    trap_table: Option<Addr>,
}

/// The junctions that still hold.
#[derive(Default)]
pub(crate) struct Reuse {
    pub log: Log,
    /// Oldest first.
    kept: Vec<ExactJunction>,
    /// The memory that was read beyond each, in the same order.
    reads: Vec<Range<Addr>>,
    /// Where each run of those begins. The addresses of a run descend.
    runs: Vec<usize>,
    /// The depth of the true stack, and how many of its oldest frames a null fp cuts off.
    depth: usize,
    cut_off: usize,
    /// The level of the oldest live window, and which that is.
    oldest_live: Option<(isize, WindowId)>,
    assumptions: Option<Assumptions>,
}

impl Reuse {
    pub fn forget(&mut self) {
        self.keep(0);
    }

    #[inline]
    fn keep(&mut self, count: usize) {
        if count < self.kept.len() {
            self.kept.truncate(count);
            self.reads.truncate(self.kept.last().map_or(0, |it| it.reads));
            while self.runs.pop_if(|start| *start >= self.reads.len()).is_some() {}
        }
    }

    /// Call this after every step, and every wake of the environment. It drops the junctions of frames that have ended or moved.
    #[inline]
    pub fn follow(&mut self, machine: &Machine) {
        let Some(truth) = machine.thread().truth() else { return };
        let registers = &machine.hardware.cpu.registers;
        let (older, mut level) = (registers.restorable(), truth.level());
        let oldest = (level - isize::from(older), registers.older(registers.current(), older));
        // With every window live, the outs are the ins of the oldest.
        let is_full = older + 1 >= registers.count();
        match std::mem::replace(&mut self.oldest_live, (!is_full).then_some(oldest)) {
            Some(before) if before == oldest && !is_full => {}
            before => level = before.map_or(oldest.0, |it| it.0.min(oldest.0)),
        }
        self.depth = truth.depth();
        while self.kept.last().is_some_and(|it| it.level >= level || it.index + 1 >= self.depth) {
            self.keep(self.kept.len() - 1);
        }
    }

    /// Gets ready for a walk, after these writes; `None` if they are unknown.
    #[inline]
    pub fn begin(&mut self, machine: &Machine, written: Option<&[Range<Addr>]>) -> Standing {
        let (thread, hardware) = (machine.thread(), &machine.hardware);
        let Some(truth) = thread.truth() else { return thread.standing() };
        let (stack, revision) = (thread.stack(), truth.revision());
        let (code_version, trap_table) = (thread.code_version(), thread.trap_table());
        let assumptions = Some(Assumptions { revision, stack, code_version, trap_table });
        match written.filter(|_| assumptions == self.assumptions) {
            Some(ranges) => ranges.iter().for_each(|range| self.note_write(range)),
            None => {
                self.assumptions = assumptions;
                self.forget();
            }
        }
        let (known, cut_off) = self.kept.last().map_or((0, 0), |it| (it.index + 1, self.cut_off));
        let standing = truth.standing_above(known, cut_off, &hardware.cpu, &hardware.memory);
        if let Standing::Whole(frames) = standing
            && self.depth - frames != self.cut_off
        {
            self.forget();
            self.cut_off = self.depth - frames;
        }
        self.restart_log();
        standing
    }

    #[inline]
    pub fn restart_log(&mut self) {
        let Log { marks, reads, is_on, joined, .. } = &mut self.log;
        marks.get_mut().clear();
        reads.get_mut().clear();
        (*is_on.get_mut(), *joined.get_mut()) = (false, None);
    }

    /// The first of the `count` oldest reads that overlaps `range`.
    #[inline]
    fn first_read_in(&self, range: &Range<Addr>, count: usize) -> Option<usize> {
        let starts = self.runs.iter().copied().take_while(|start| *start < count);
        starts.enumerate().find_map(|(number, start)| {
            let end = self.runs.get(number + 1).map_or(count, |next| count.min(*next));
            let run = &self.reads[start..end];
            if range.end <= run.last()?.start || run[0].end <= range.start {
                return None;
            }
            let index = run.partition_point(|read| read.start >= range.end);
            (run.get(index)?.end > range.start).then_some(start + index)
        })
    }

    #[inline]
    fn note_write(&mut self, range: &Range<Addr>) {
        if let Some(read) = self.first_read_in(range, self.reads.len()) {
            self.keep(self.kept.partition_point(|it| it.reads <= read));
        }
    }

    /// Whether a walk that has given so many `frames` has come to a kept junction. It sees the
    /// memory of `overlaid` otherwise than it is, so nothing beyond may have read that.
    #[inline]
    pub fn joins(
        &self,
        junction: Junction,
        frames: usize,
        mut overlaid: impl Iterator<Item = Range<Addr>>,
    ) -> bool {
        let Some(index) = self.depth.checked_sub(frames + 1) else { return false };
        let place = match self.kept.last() {
            Some(last) if last.index == index => self.kept.len() - 1,
            Some(last) if last.index > index => self.kept.partition_point(|it| it.index < index),
            _ => return false,
        };
        let kept = &self.kept[place];
        let joins = (kept.index, kept.junction) == (index, junction)
            && overlaid.all(|range| self.first_read_in(&range, kept.reads).is_none());
        self.log.joined.set(joins.then_some(place));
        joins
    }

    #[inline]
    pub fn has_joined(&self) -> bool {
        self.log.joined.get().is_some()
    }

    /// Keeps the junctions of a walk that gave these `frames` and was exact.
    #[inline]
    pub fn learn(&mut self, frames: &[WalkedFrame], machine: &Machine) {
        if let Some(truth) = machine.thread().truth().filter(|_| self.log.is_on.get()) {
            self.learn_marks(frames, truth, machine);
        }
    }

    fn learn_marks(&mut self, mut frames: &[WalkedFrame], truth: &TrueStack, machine: &Machine) {
        self.keep(self.log.joined.get().map_or(0, |place| place + 1));
        let (cpu, thread) = (&machine.hardware.cpu, machine.thread());
        let save_area = |sp: Addr| sp..sp.plus(Abi::of(cpu.arch).save_area_size());
        let mut windows = self.log.windows.get();
        while let Some(mark) = self.log.marks.get_mut().pop() {
            let Some(index) = self.depth.checked_sub(mark.frames + 1) else { return };
            let level = truth.level_of(index);
            // The windows from the frame's own to the oldest live one stay as they are.
            let Ok(depth @ 1..) = usize::try_from(truth.level() - level) else { return };
            let steady = (depth..).map_while(|depth| thread.live_window(depth));
            let is_live = depth <= cpu.registers.restorable().into();
            if windows & !steady.fold(0, |bits, window| bits | 1 << window.0) != 0
                || truth.frame(index, cpu).role != FrameRole::Calling
            {
                // The junction before it may still do, with all these reads.
                windows |= mark.windows_before;
                continue;
            }
            if is_live && self.oldest_live.is_none()
                || self.kept.last().is_some_and(|it| it.index >= index || it.level > level)
                || self.runs.len() >= MOST_RUNS
            {
                return;
            }
            // The judge has read the registers of these frames.
            let (before, beyond) = frames.split_at(mark.frames.min(frames.len()));
            let reads = self.log.reads.get_mut();
            for frame in beyond {
                match (frame.window, frame.sp) {
                    (Some(Home::Spilled(sp)), _) | (None, WalkedSp::At(sp)) => {
                        reads.push(save_area(sp));
                    }
                    _ => {}
                }
            }
            reads[mark.reads..].sort_unstable_by_key(|read| Reverse(read.end));
            let own = self.reads.len();
            for read in reads.drain(mark.reads..) {
                // What an older junction has read already holds this one too.
                let holds = |it: &Range<Addr>| it.start <= read.start && read.end <= it.end;
                if self.reads[..own].iter().rev().take(2).any(holds) {
                    continue;
                }
                match self.reads[own..].last_mut() {
                    Some(last) if read.end >= last.start => last.start = last.start.min(read.start),
                    _ => self.reads.push(read),
                }
            }
            if let Some(first) = self.reads.get(own)
                && self.reads[..own].last().is_none_or(|last| last.start < first.end)
            {
                self.runs.push(own);
            }
            self.kept.push(ExactJunction {
                junction: mark.junction,
                index,
                level,
                reads: self.reads.len(),
            });
            (frames, windows) = (before, mark.windows_before);
        }
    }
}
