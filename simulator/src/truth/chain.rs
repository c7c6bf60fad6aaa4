//! The frames of one stack, and the windows that they left behind.

use sparcwalk_isa::{Abi, Addr};

use super::{
    ControlTransfer,
    padded::Padded,
    window::{LINK_REGISTERS, WindowRecord},
};
use crate::cpu::Cpu;

/// The most frames that the true stack keeps; a deeper call pushes nothing. The threads that wait
/// may have as many between them, and so may the stacks that control has left.
pub const TRUE_DEPTH_LIMIT: usize = 1 << 21;
/// A landing is looked for in each of this many frames or interruptions, from the youngest.
pub(super) const SEARCHED: usize = 1024;
/// How many frames may share the sp of a landing that is found by bisection.
const NEIGHBOURS: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Chain {
    /// Every frame but the youngest, oldest first.
    pub waiting: Padded<Waiting>,
    /// One for each frame that waits for a handler, oldest first.
    pub interruptions: Vec<Interruption>,
    /// The current window: saves less restores since the stack began.
    pub level: isize,
    /// By level. Those from the current level up are left over.
    pub windows: Padded<WindowRecord>,
    /// The oldest waiting frame whose link to its caller is lost.
    pub broken: Option<usize>,
    /// Whether the stack began as a fresh context.
    pub is_context: bool,
    /// Whether it was first seen in mid-life, so that its older frames are unknown.
    pub is_partial: bool,
    /// The sp with which it began as a fresh context.
    pub base: Option<Addr>,
    /// Where the frame that control last came back to had been waiting.
    pub last_return: Addr,
    pub identity: Identity,
}

/// What tells one stack from another, and how control last left it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity {
    /// Stacks are counted from 1 as they begin. The one that a thread began with has 0.
    pub number: u32,
    /// How many switches there had been by then.
    pub left_at: u64,
    /// A bit for each register of the youngest window that the switch put in its save area.
    pub saved_slots: u16,
    pub enclosing: Option<EnclosingFrame>,
    /// A debugger has moved its pc or sp since the last switch.
    pub is_moved_by_debugger: bool,
}

/// The frame in which a stack is a local variable, known by the call that made that frame.
#[derive(Clone, Copy)]
pub(crate) struct EnclosingFrame {
    pub stack: u32,
    pub index: usize,
    pub call: Waiting,
}

/// A frame that is not the youngest.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Waiting {
    pub pc: Addr,
    pub sp: Addr,
    /// Its window.
    pub level: isize,
    /// Its `%fp` and `%i7` as it made a call, which a callee with no window shares.
    pub link: [Addr; 2],
    pub reason: Reason,
    /// Whether `link` is known.
    pub has_link: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Reason {
    Call,
    Signal,
    Trap,
}

/// What an interrupted frame was in the middle of.
#[derive(Clone, Copy)]
pub(crate) struct Interruption {
    /// Its place among the waiting frames.
    pub index: usize,
    /// Its npc and `%o7`, which tell what a handler means by another pc.
    pub npc: Addr,
    pub o7: Addr,
    /// Where the kernel keeps its pc while a signal's handler runs.
    pub saved_pc: Option<Addr>,
    pub pending: Option<ControlTransfer>,
    pub has_changed_stack: bool,
    pub popped_to: Option<isize>,
    /// Its handler has written `%wim`.
    pub has_new_wim: bool,
    /// Its handler has given up the older windows unspilled, and its own with them.
    pub is_abandoned: bool,
}

/// The frame that called the youngest.
#[derive(Clone, Copy)]
pub struct Caller {
    /// Its call.
    pub pc: Addr,
    /// Its true sp.
    pub sp: Addr,
    /// Its window.
    pub level: isize,
}

impl Caller {
    /// Whether its call returns to `target`; a struct return skips a word.
    #[inline]
    pub fn returns_to(&self, target: Addr) -> bool {
        // Needed for the 32-bit ABI. Test: `scenarios/lessons/6-struct.json`.
        matches!(target.since(self.pc), 8 | 12)
    }
}

impl Default for Waiting {
    /// Nothing returns to it.
    fn default() -> Waiting {
        Waiting::new(Addr(1), Addr(0), isize::MIN, Reason::Trap)
    }
}

impl Waiting {
    pub fn new(pc: Addr, sp: Addr, level: isize, reason: Reason) -> Waiting {
        Waiting { pc, sp, level, link: [Addr(0); 2], reason, has_link: false }
    }

    /// `None` if it was interrupted.
    #[inline(always)]
    pub fn as_caller(&self) -> Option<Caller> {
        let Waiting { pc, sp, level, reason, .. } = *self;
        (reason == Reason::Call).then_some(Caller { pc, sp, level })
    }

    #[inline]
    pub fn returns_to(&self, target: Addr) -> bool {
        self.as_caller().is_some_and(|caller| caller.returns_to(target))
    }
}

impl Chain {
    /// How many frames or windows it has, whichever is more.
    pub fn size(&self) -> usize {
        let level = self.waiting.last().map_or(0, |frame| frame.level).max(self.level);
        self.waiting.len().max(level.clamp(0, TRUE_DEPTH_LIMIT as isize) as usize)
    }

    /// Gives back memory from a time when it was deeper, but for about `spare` frames.
    pub fn trim(&mut self, spare: usize) {
        let size = self.size();
        let room = size + size / 8 + spare;
        self.waiting.trim(room);
        self.windows.trim(room);
        if self.interruptions.capacity() > 2 * self.interruptions.len() + spare {
            self.interruptions.shrink_to_fit();
        }
    }

    /// A copy with none of the windows that are left over.
    pub fn without_leftovers(&self) -> Chain {
        let (waiting, interruptions) = (self.waiting.clone(), self.interruptions.clone());
        let windows = Padded(self.windows.0.iter().take(self.size() + 1).copied().collect());
        Chain { waiting, interruptions, windows, ..*self }
    }

    /// Makes the youngest frame wait; `false` past the limit.
    #[inline(always)]
    pub fn push(&mut self, pc: Addr, sp: Addr, reason: Reason) -> bool {
        let has_room = self.waiting.len() + 1 < TRUE_DEPTH_LIMIT;
        if has_room {
            self.waiting.push(Waiting::new(pc, sp, self.level, reason));
        }
        has_room
    }

    /// Makes it wait for a callee that has the processor's window.
    #[inline(always)]
    pub fn push_caller(&mut self, pc: Addr, sp: Addr, cpu: &Cpu) {
        if self.waiting.0.len() < TRUE_DEPTH_LIMIT {
            let link = LINK_REGISTERS.map(|reg| cpu.address_in(reg));
            let frame = Waiting::new(pc, sp, self.level, Reason::Call);
            self.waiting.push(Waiting { link, has_link: true, ..frame });
        }
    }

    /// Makes a waiting frame the youngest. Gives the number of frames that end.
    #[inline(always)]
    pub fn unwind_to(&mut self, index: usize) -> usize {
        let ended = self.waiting.len() - index;
        (self.level, self.last_return) = (self.waiting[index].level, self.waiting[index].pc);
        self.waiting.truncate(index);
        while self.interruptions.pop_if(|interruption| interruption.index >= index).is_some() {}
        self.broken = self.broken.filter(|broken| *broken < index);
        ended
    }

    /// Whether [`Chain::note_save`] has only to overwrite a record.
    #[inline(always)]
    pub fn is_ready_for_save(&self) -> bool {
        let has_record = |level| self.windows.0.get(1..).is_some_and(|all| level < all.len());
        self.interruptions.is_empty() && has_record(self.level as usize)
    }

    /// A `save` has just executed.
    #[inline(always)]
    pub fn note_save(&mut self, cpu: &mut Cpu) {
        // A handler that comes back from older windows has left nothing in them.
        // Needed for a fill at the end of a switch. Test: `scenarios/kernel/sweep.json`.
        let is_older = |top: &Waiting| top.reason == Reason::Trap && self.level <= top.level;
        if !self.interruptions.is_empty() && is_older(self.waiting.top()) {
            return self.level += 1;
        }
        let link = LINK_REGISTERS.map(|reg| cpu.get(reg));
        let left = cpu.registers.previous();
        self.leave_window(cpu.registers.contents_mut(left), link);
    }

    #[inline(always)]
    pub fn leave_window(&mut self, contents: &[u64], link: [u64; 2]) {
        if let (Ok(level @ ..TRUE_DEPTH_LIMIT), Ok(registers)) =
            (usize::try_from(self.level), <&[u64; 16]>::try_from(contents))
        {
            match self.windows.get_mut(level) {
                Some(slot) => *slot = WindowRecord::new(*registers, link),
                None => self.windows.resize(level + 1, WindowRecord::new(*registers, link)),
            }
        }
        self.level += 1;
    }

    /// The record at a level, even if it is left over.
    #[inline]
    pub fn record(&self, level: isize) -> Option<&WindowRecord> {
        self.windows.get(usize::try_from(level).ok()?)
    }

    /// A window older than the current one.
    #[inline]
    pub fn window(&self, level: isize) -> Option<&WindowRecord> {
        self.record(level).filter(|_| level < self.level)
    }

    pub fn window_mut(&mut self, level: isize) -> Option<&mut WindowRecord> {
        self.windows.get_mut(usize::try_from(level).ok()?)
    }

    /// The level of the oldest window that is sure to be on the stack in use: a handler may be on
    /// another.
    // Needed for the interrupt stacks of RTEMS and Zephyr. Test:
    // `a_rerun_shows_the_line_and_the_ending_that_differ`.
    pub fn first_level(&self) -> isize {
        self.interruptions.last().map_or(0, |it| self.waiting[it.index].level + 1).max(0)
    }

    /// The windows from that one up to the current one.
    pub fn older_windows(&self) -> Option<&[WindowRecord]> {
        self.windows.get(self.first_level() as usize..usize::try_from(self.level).ok()?)
    }

    /// How many of the oldest frames a trap handler has abandoned. It is one of them once its
    /// window is left.
    pub fn abandoned(&self) -> usize {
        self.interruptions.iter().rfind(|it| it.is_abandoned).map_or(0, |it| {
            let (first, own) = (it.index + 1, self.waiting[it.index].level + 1);
            let is_lost = |frame: &&Waiting| frame.level <= own && own < self.level;
            first + self.waiting[first..].iter().take_while(is_lost).count()
        })
    }

    /// The youngest interruption that came at this sp.
    pub fn interruption_at(&self, sp: Addr) -> Option<Interruption> {
        let mut youngest_first = self.interruptions.iter().rev().take(SEARCHED).copied();
        youngest_first.find(|interruption| self.waiting[interruption.index].sp == sp)
    }

    /// The waiting frame in which control lands, when it comes with the processor's sp and pc.
    pub fn landing_frame(&self, cpu: &Cpu) -> Option<usize> {
        let (sp, target) = (cpu.sp(), cpu.pc);
        // Young frames may be on several stacks. The others are taken to be in order.
        // Needed for a `longjmp` out of a deep recursion. Test:
        // `a_jump_finds_its_frame_far_down_a_deep_stack`.
        let young = self.waiting.len().saturating_sub(SEARCHED);
        let near = self.waiting[..young].partition_point(|frame| frame.sp > sp);
        let indices = (near..young.min(near + NEIGHBOURS)).chain(young..self.waiting.len());
        let frames = || indices.clone().map(|index| (index, &self.waiting[index]));
        // Needed for `longjmp`, Boost.Context and RTEMS. Test:
        // `a_jump_into_an_older_frame_pops_down_to_it`.
        let mut with_this_sp = frames().filter(|(_, frame)| frame.sp == sp);
        // Needed for a routine with no window that makes a call. Test: `call-with-no-window.s`.
        let expecting = with_this_sp.clone().rfind(|(_, frame)| match frame.reason {
            Reason::Call => frame.returns_to(target),
            Reason::Signal | Reason::Trap => frame.pc == target,
        });
        let abi = Abi::of(cpu.arch);
        // A frame that has grown since it marked the place is known by its fp.
        // Needed for a `longjmp` into a frame that has used `alloca` since. Test:
        // `each_kind_of_jump_lands_in_the_frame_that_the_source_says`.
        let has_grown = |(_, frame): &(usize, &Waiting)| {
            let fp = self.window(frame.level - 1).map(|window| window.sp(abi));
            fp == Some(cpu.fp()) && frame.sp < sp && Some(sp) < fp
        };
        let found = expecting.or_else(|| with_this_sp.next()).or_else(|| frames().find(has_grown));
        found.map(|(index, _)| index)
    }
}
