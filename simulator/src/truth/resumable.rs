//! Where each suspended stack stopped, and whether it can still be resumed from memory.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};

use super::{
    TrueStack,
    chain::{Chain, EnclosingFrame, Identity, Reason, SEARCHED, Waiting},
    window::{LINK_SLOTS, saved},
};
use crate::{Machine, ThreadView, cpu::Cpu, memory::Memory};

/// A handler whose frame is further than this from the one it interrupted is on another stack.
const LARGEST_HANDLER_FRAME: i64 = 4096;
/// How far below the youngest call a debugger is taken to build a frame of its own.
const DEBUGGER_REACH: i64 = 1 << 16;

/// A stack that control has left, and that no other has taken the place of.
#[derive(Clone, Debug)]
pub struct SuspendedStack {
    /// As [`ThreadView::stack_number`].
    pub number: u32,
    /// The call at which it waits, or the instruction before which it was interrupted.
    pub pc: Addr,
    /// If it was interrupted, its npc and `%o7`.
    pub interrupted: Option<(Addr, Addr)>,
    /// The true sp of its youngest frame.
    pub sp: Addr,
    /// A bit for each local and in of that frame that the switch put in its save area.
    pub saved_slots: u16,
    /// Those locals and ins, where they are known.
    pub window: [Option<u64>; 16],
    /// None of its frames is in memory any more.
    pub is_overwritten: bool,
}

impl Chain {
    /// The frame at which it waits. Those on an interrupt stack are not its own.
    // Needed for a kernel that switches from its interrupt stack. Test: `switch-by-trap.s`.
    fn youngest_own(&self) -> Option<usize> {
        let is_elsewhere = |index: &usize| {
            let pair = self.waiting.get(*index..index + 2);
            pair.is_some_and(|it| !(0..=LARGEST_HANDLER_FRAME).contains(&it[0].sp.since(it[1].sp)))
        };
        let trap = self.interruptions.iter().map(|it| it.index).take(SEARCHED).find(is_elsewhere);
        trap.filter(|index| self.waiting[*index].reason == Reason::Trap)
            .or(self.waiting.len().checked_sub(1))
    }

    /// The locals and ins of a waiting frame. A callee with no window leaves no record of them, and
    /// a handler that loads another task's window replaces the record.
    // Needed for the tasks of RTEMS and Zephyr. Test: `stale-window.s`.
    fn window_of(&self, index: usize, cpu: &Cpu) -> [Option<u64>; 16] {
        let frame = &self.waiting[index];
        let given = self.record(frame.level - 1).map(|parent| parent.link_addresses(cpu));
        let links = frame.has_link.then_some(frame.link).or(given);
        let record = self.record(frame.level).filter(|it| {
            let held = LINK_SLOTS.map(|slot| cpu.address(it.registers[slot]));
            let is_of_call = cpu.address(it.link[1]) == frame.pc && held == frame.link;
            let is_at_sp = it.sp(Abi::of(cpu.arch)) == frame.sp;
            frame.reason == Reason::Signal
                || is_at_sp && (frame.reason == Reason::Trap || is_of_call)
        });
        let mut window =
            record.map_or([None; 16], |it| it.registers.map(|it| Some(cpu.address(it).0)));
        if let (None, Some(links)) = (record, links) {
            [window[14], window[15]] = links.map(|it| Some(it.0));
        }
        window
    }

    fn saved_slots(&self, cpu: &Cpu, memory: &Memory) -> u16 {
        let Some(index) = self.youngest_own() else { return 0 };
        let (frame, window) = (&self.waiting[index], self.window_of(index, cpu));
        let is_there = |slot: usize| {
            window[slot].map(|value| value == saved(frame.sp, slot, Abi::of(cpu.arch), memory))
        };
        // A trap flushes all of a window. A switch by a call may leave a stale save area.
        // Needed for a kernel that keeps a task's locals in its control block. Test:
        // `links-alone-saved.s`.
        let is_flushed = !cpu.supervisor.is_guest || frame.reason != Reason::Call;
        let is_saved = |slot: &usize| is_there(*slot).unwrap_or(is_flushed);
        match LINK_SLOTS.iter().all(is_saved) {
            true => (0..16).filter(is_saved).map(|slot| 1 << slot).sum(),
            false => 0,
        }
    }

    /// Whether its first function has returned to the address that was planted for it.
    // Needed for glibc's `makecontext`. Test:
    // `a_snapshot_with_no_tasks_passes_until_it_is_updated`.
    fn has_finished(&self) -> bool {
        self.is_context && self.waiting.first().is_none_or(|it| it.has_link)
    }

    /// For each of the youngest save areas that lead to a caller, whether it still does.
    // Needed for a stack whose memory is used for something else. Test:
    // `a_fiber_is_shown_until_it_finishes_or_its_stack_goes`.
    fn links_hold(&self, index: usize, cpu: &Cpu, memory: &Memory) -> impl Iterator<Item = bool> {
        let (abi, frame) = (Abi::of(cpu.arch), self.waiting[index]);
        let youngest = frame.level - isize::from(self.identity.saved_slots == 0);
        (1..=youngest).rev().take(SEARCHED).filter_map(move |level| {
            let sp = if level == frame.level { frame.sp } else { self.record(level)?.sp(abi) };
            let links = self.record(level - 1)?.link_addresses(cpu).map(|it| it.0);
            Some(LINK_SLOTS.map(|slot| saved(sp, slot, abi, memory)) == links)
        })
    }

    /// From the youngest of its own frames to the oldest.
    fn span(&self) -> Option<Range<Addr>> {
        Some(self.waiting[self.youngest_own()?].sp..self.waiting[0].sp.plus(1))
    }

    /// The frame of this stack that holds all of a span, as it would an array.
    fn enclosing_frame(&self, span: &Range<Addr>) -> Option<EnclosingFrame> {
        let older = self.waiting.partition_point(|frame| frame.sp >= span.end);
        self.waiting.get(older).filter(|frame| frame.sp < span.start)?;
        let index = older.checked_sub(1)?;
        Some(EnclosingFrame { stack: self.identity.number, index, call: self.waiting[index] })
    }

    /// Whether the frame that held it has returned.
    // Needed for a fiber whose stack is a local array. Test:
    // `a_fiber_is_shown_until_it_finishes_or_its_stack_goes`.
    fn has_lost_enclosing<'a>(&self, all: impl Iterator<Item = &'a Chain>) -> bool {
        let Some(EnclosingFrame { stack, index, call }) = self.identity.enclosing else {
            return false;
        };
        let mut chains = all.filter(|chain| chain.identity.number == stack).peekable();
        chains.peek().is_some() && chains.all(|chain| chain.waiting.get(index) != Some(&call))
    }
}

impl TrueStack {
    /// A debugger has moved the pc or the sp, as it does to call a function.
    pub(crate) fn note_debugger_move(&mut self) {
        self.chain.identity.is_moved_by_debugger = true;
    }

    /// The stack in use is about to give way to `next`.
    pub(super) fn note_switch(&mut self, next: &mut Chain, cpu: &Cpu, memory: &Memory) {
        self.shared.switches += 1;
        let is_moved = std::mem::take(&mut self.chain.identity.is_moved_by_debugger);
        let is_near = |frame: &Waiting| (0..=DEBUGGER_REACH).contains(&frame.sp.since(cpu.sp()));
        if next.waiting.is_empty() && is_moved && self.chain.waiting.last().is_none_or(is_near) {
            // A call that the debugger made has returned to no caller, on the same stack.
            // Needed for GDB's `call`. Test: `gdb_lists_tasks_as_threads_and_walks_them`.
            next.identity = self.chain.identity;
        } else if next.waiting.is_empty() {
            self.shared.stacks = self.shared.stacks.saturating_add(1);
            next.identity.number = self.shared.stacks;
            // Between a handler's stack and a task's lies much that belongs to neither.
            // Needed for a kernel that starts tasks from its interrupt stack. Test:
            // `switch-by-trap.s`.
            let enclosing = self.chain.enclosing_frame(&(cpu.sp()..cpu.sp().plus(1)));
            next.identity.enclosing = enclosing.filter(|_| self.chain.interruptions.is_empty());
        }
        self.chain.identity.left_at = self.shared.switches;
        self.chain.identity.saved_slots = self.chain.saved_slots(cpu, memory);
    }
}

impl ThreadView<'_> {
    /// Which stack it is on: 0 for the one that it began with, and others from 1 as they began.
    pub fn stack_number(&self) -> u32 {
        self.thread.truth.as_ref().map_or(0, |truth| truth.chain.identity.number)
    }
}

impl Machine {
    /// Of the `limit` stacks that were left last, those that may be resumed, and how many more
    /// were left.
    pub fn suspended_stacks(&self, limit: usize) -> (Vec<SuspendedStack>, usize) {
        let ThreadView { cpu, thread, memory } = self.thread();
        let Some(truth) = &thread.truth else { return (Vec::new(), 0) };
        let mut left: Vec<&Chain> = truth.shared.suspended.chains().collect();
        left.sort_by_key(|chain| std::cmp::Reverse(chain.identity.left_at));
        let more = left.iter().skip(limit).filter(|chain| !chain.has_finished()).count();

        let threads = self.threads();
        let running = threads.iter().filter_map(|it| Some(&it.thread.truth.as_ref()?.chain));
        // The number and span of each stack that has run since the one in hand.
        let in_use = threads.iter().filter_map(|it| {
            let chain = &it.thread.truth.as_ref()?.chain;
            let oldest = chain.waiting.first().map_or(it.cpu.sp(), |frame| frame.sp);
            Some((chain.identity.number, it.cpu.sp().min(oldest)..oldest.plus(1)))
        });
        let (mut later, mut stacks): (Vec<_>, _) = (in_use.collect(), Vec::new());
        for chain in left.iter().take(limit) {
            let (Some(index), Some(span)) = (chain.youngest_own(), chain.span()) else { continue };
            let Identity { number, saved_slots, .. } = chain.identity;
            // One that only grows into it has smashed it. One that begins in it has replaced it.
            // Needed for a stack that is used again, one in a local array, and GDB's `call`. Tests:
            // `stack-used-again.s`, `stack-in-a-frame.s`,
            // `gdb_lists_tasks_as_threads_and_walks_them`.
            let is_replaced = later.iter().any(|(other, its_span): &(u32, Range<Addr>)| {
                *other == number && number != 0
                    || span.contains(&its_span.end.offset(-1))
                        && chain.enclosing_frame(its_span).is_none()
            });
            later.push((number, span));
            let frame = chain.waiting[index];
            // Needed for a fiber whose stack is unmapped. Test:
            // `a_fiber_is_shown_until_it_finishes_or_its_stack_goes`.
            let all = running.clone().chain(left.iter().copied().take(limit));
            let is_gone = memory.permissions(frame.sp).is_none() || chain.has_lost_enclosing(all);
            if is_replaced || is_gone || chain.has_finished() {
                continue;
            }
            let links: Vec<bool> = chain.links_hold(index, cpu, memory).collect();
            let interruption = chain.interruptions.iter().rfind(|it| it.index == index);
            stacks.push(SuspendedStack {
                number,
                pc: frame.pc,
                interrupted: interruption.map(|it| (it.npc, it.o7)),
                sp: frame.sp,
                saved_slots,
                window: chain.window_of(index, cpu),
                is_overwritten: !links.is_empty() && !links.contains(&true),
            });
        }
        (stacks, more)
    }
}
