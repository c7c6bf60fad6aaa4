//! `frame-too-small`: a frame has room for its save area, for what calls need, and for its locals.
//!
//! Locals are addressed down from `%fp`, and arguments up from `%sp`. Where the two meet, a frame
//! is blamed once a value is lost: one use stores it, the other overwrites it, the first loads it.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr, Instruction, Op, Reg};
use sparcwalk_simulator::{Event, Glimpse, MemoryUse, Site, TRUE_DEPTH_LIMIT};

use super::{
    CheckRule, RuleFamily,
    compiled::{PROBE, RunningFrame},
    finding::{Findings, Mark},
    step::{Executed, Executing, View},
};

/// An address further than this below `%fp` is not taken for a local.
const LOCALS_REACH: i64 = 1 << 24;

/// What the frames of one `save` have, and what the run has shown them to need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSize {
    /// The bytes that it takes; negative if it moves the sp the wrong way.
    pub size: i64,
    /// The bytes from `%sp` up: the save area, the argument homes and the stack arguments.
    pub fixed: u64,
    /// The bytes from `%fp` down.
    pub locals: u64,
    alignment: u64,
}

impl FrameSize {
    /// The size that it should have.
    pub fn needed(self) -> u64 {
        (self.fixed + self.locals).max(self.size.unsigned_abs()).next_multiple_of(self.alignment)
    }
}

#[derive(Clone, Default)]
pub(super) struct FrameSizes {
    /// Oldest first.
    frames: Vec<Frame>,
    /// The registers, a bit for each, that were computed from `%fp` and from `%sp` in this window.
    from_fp: u32,
    from_sp: u32,
    /// The arguments of the trap under way.
    outs: [Addr; 6],
    /// The oldest frame that may have a local below its sp.
    overgrown: Option<usize>,
}

#[derive(Clone)]
struct Frame {
    save: Mark,
    level: isize,
    sp: Addr,
    fp: Addr,
    /// The lowest address that has been formed for a local, and the lowest that has been used.
    locals_start: Addr,
    lowest_used: Addr,
    /// The end of the argument homes, or of the last stack argument.
    arguments_end: Addr,
    /// Of the 64 four-byte slots after the save area: those that hold a local, those that hold an
    /// argument, and those in which the one has replaced the other.
    locals: u64,
    arguments: u64,
    replaced: u64,
    /// The slots that the frame's own code has filled through `%sp`, and those of them that a
    /// routine of the library has since been free to overwrite.
    kept: u64,
    exposed: u64,
    /// The instruction or the routine that last replaced a value.
    replacer: Addr,
}

/// What an access takes a slot for.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Local,
    /// Through a pointer, which may lead to a local or to a parameter in its home.
    Pointer,
    Argument,
}

impl Frame {
    #[inline(always)]
    fn new(save: Mark, RunningFrame { sp, fp, level, abi }: RunningFrame) -> Frame {
        Frame {
            save,
            level,
            sp,
            fp,
            locals_start: fp,
            lowest_used: fp,
            arguments_end: sp.plus(abi.fixed_area_size()),
            locals: 0,
            arguments: 0,
            replaced: 0,
            kept: 0,
            exposed: 0,
            replacer: save.pc,
        }
    }

    fn size(&self, abi: Abi) -> FrameSize {
        let size = self.fp.since(self.sp);
        FrameSize {
            // A 32-bit sp may wrap round.
            size: if abi == Abi::Bits32 { (size as i32).into() } else { size },
            fixed: self.arguments_end.since(self.sp) as u64,
            locals: self.fp.since(self.lowest_used) as u64,
            alignment: abi.stack_alignment(),
        }
    }

    /// The slots that `bytes` touch, a bit for each.
    #[inline(always)]
    fn slots(&self, bytes: &Range<Addr>, abi: Abi) -> u64 {
        let first = self.sp.plus(abi.save_area_size());
        let offset = |at: Addr| at.since(first).clamp(0, 256) as u64;
        let below = |slot: u64| !u64::MAX.unbounded_shl(slot as u32);
        below(offset(bytes.end).div_ceil(4)) & !below(offset(bytes.start) / 4)
    }

    #[inline(always)]
    fn store(&mut self, slots: u64, used_as: Use, by: Addr) {
        let slots = match used_as {
            // A pointer to a home that the running callee has filled leads to its parameter.
            Use::Pointer => slots & (!self.arguments | self.replaced),
            _ => slots,
        };
        let (own, other) = match used_as {
            Use::Argument => (&mut self.arguments, &mut self.locals),
            _ => (&mut self.locals, &mut self.arguments),
        };
        let lost = slots & *other;
        (*own, *other) = (*own | slots, *other & !slots);
        if lost != 0 {
            (self.replaced, self.replacer) = (self.replaced | lost, by);
        }
    }

    /// A call has returned, and its homes hold nothing now.
    fn free_homes(&mut self, abi: Abi) {
        let homes = self.sp.plus(homes_offset(abi))..self.sp.plus(abi.fixed_area_size());
        self.arguments &= !self.slots(&homes, abi) | self.replaced;
    }

    /// The frame has grown or shrunk, and the places of arguments have moved with the sp.
    fn move_sp(&mut self, sp: Addr) {
        let slots = self.sp.since(sp) / 4;
        let (up, down) = (slots.max(0) as u32, (-slots).max(0) as u32);
        self.locals = self.locals.unbounded_shl(up).unbounded_shr(down);
        (self.arguments, self.replaced, self.kept, self.exposed) = (0, 0, 0, 0);
        self.arguments_end = sp.plus(self.arguments_end.since(self.sp) as u64);
        (self.sp, self.locals_start) = (sp, self.locals_start.max(sp));
    }

    /// Judges a load by the instruction at `by`.
    fn load(&mut self, slots: u64, used_as: Use, by: Addr, view: &View<'_>, found: &mut Findings) {
        if slots & self.exposed != 0 {
            let offset = view.abi.save_area_size() + 4 * u64::from(slots.trailing_zeros());
            return self.blame(view, found, || {
                format!(
                    "The value that {} uses is kept at {}, {}, so a call of the library may \
                     overwrite it. Give it room of its own, below %fp.",
                    view.place(by),
                    address_from("%sp", offset as i64, view.abi),
                    role_of(offset, view.abi)
                )
            });
        }
        let other_use = if used_as == Use::Argument { self.locals } else { self.arguments };
        let lost = slots & self.replaced & other_use;
        if lost == 0 {
            return;
        }
        let offset = view.abi.save_area_size() + 4 * u64::from(lost.trailing_zeros());
        self.blame(view, found, || {
            let local = address_from("%fp", self.sp.plus(offset).since(self.fp), view.abi);
            let slot = address_from("%sp", offset as i64, view.abi);
            let (role, reader) = (role_of(offset, view.abi), view.place(by));
            let replacer = match view.course.is_some_and(|it| it.is_routine(self.replacer)) {
                true => format!("A real {} may store over", view.function(self.replacer)),
                false => format!("The store at {} overwrites", view.place(self.replacer)),
            };
            let victim = if used_as == Use::Argument { "argument" } else { "local" };
            format!(
                "The local at {local} is also {slot}, {role}. {replacer} the {victim}, and \
                 {reader} then uses it."
            )
        });
    }

    #[cold]
    fn blame(&self, view: &View<'_>, findings: &mut Findings, message: impl FnOnce() -> String) {
        findings.report(CheckRule::FrameTooSmall, self.save, view, message);
        self.trace(self.save, view, findings);
    }

    /// Names this frame as the cause of what the instruction at `mark` has been found to break.
    #[cold]
    fn trace(&self, mark: Mark, view: &View<'_>, findings: &mut Findings) {
        findings.note_frame(self.save.pc, self.size(view.abi));
        findings.trace_to_frame(mark, self.save.pc);
    }

    #[inline]
    fn note_local(&mut self, start: Addr, abi: Abi, findings: &mut Findings) {
        if start < self.lowest_used {
            (self.lowest_used, self.locals_start) = (start, self.locals_start.min(start));
            findings.note_frame(self.save.pc, self.size(abi));
        }
    }

    #[inline]
    fn note_argument(&mut self, end: Addr, abi: Abi, findings: &mut Findings) {
        if end > self.arguments_end {
            self.arguments_end = end;
            findings.note_frame(self.save.pc, self.size(abi));
        }
    }

    /// Takes in a store by the instruction at `pc`, of a function at `depth`.
    #[inline(always)]
    fn keep(&mut self, slots: u64, used_as: Use, pc: Addr, depth: usize) {
        self.store(slots, used_as, pc);
        let is_kept = used_as == Use::Argument && depth == self.save.depth;
        self.kept = self.kept & !slots | if is_kept { slots } else { 0 };
        self.exposed &= !slots;
    }

    /// Takes in that the instruction at `mark` uses `start` as a local.
    #[inline]
    fn reach_local(&mut self, start: Addr, mark: Mark, view: &View<'_>, findings: &mut Findings) {
        self.note_local(start, view.abi, findings);
        if start < self.sp.plus(view.abi.save_area_size()) {
            self.trace(mark, view, findings);
        }
    }

    /// Takes in that the instruction at `mark` uses the bytes up to `end` for an argument.
    #[inline]
    fn reach_argument(&mut self, end: Addr, mark: Mark, view: &View<'_>, findings: &mut Findings) {
        self.note_argument(end, view.abi, findings);
        if end > self.fp {
            self.trace(mark, view, findings);
        }
    }
}

fn address_from(register: &str, offset: i64, abi: Abi) -> String {
    match abi.bias() {
        0 => format!("[{register}{offset:+}]"),
        bias => format!("[{register}+{bias}{offset:+}]"),
    }
}

fn homes_offset(abi: Abi) -> u64 {
    abi.fixed_area_size() - 6 * abi.word()
}

/// What the ABI keeps at `offset` from the sp, past the save area.
fn role_of(offset: u64, abi: Abi) -> String {
    match offset.checked_sub(homes_offset(abi)).map(|it| it / abi.word() + 1) {
        None => "the pointer for a struct result".to_owned(),
        Some(number @ ..=6) => format!("the home where a callee may store argument {number}"),
        Some(number) => format!("the place of argument {number} of a call"),
    }
}

/// How many argument homes a real C library may fill in a routine that took `arguments` words.
fn homes_filled(routine: &str, arguments: u32) -> u32 {
    match routine {
        // `.mul` and its like keep to registers, and nothing is lost to a call that never returns.
        _ if routine.starts_with('.') || routine.ends_with("exit") => 0,
        _ if routine.contains("printf") || routine.contains("scanf") => 6,
        _ => arguments.min(6),
    }
}

impl RuleFamily for FrameSizes {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if step.is_trap() {
            self.outs = std::array::from_fn(|it| view.address_in(Reg::out(it as u8)));
        }
        let Some(used) = step.memory.filter(|_| !view.in_raw_handler()) else { return };
        let is_probe = step.is_probe() && (used.loads || !self.is_based_on(Reg::FP, step.insn));
        let base = view.address_in(step.insn.rs1());
        let found = self.frame_used(used.address, step.insn, Some(base), view.here());
        let Some((index, used_as)) = found else { return };
        let (frame, bytes) = (&mut self.frames[index], used.range());
        if bytes.start < frame.sp {
            self.overgrown = Some(self.overgrown.map_or(index, |it| it.min(index)));
        }
        match used_as {
            _ if is_probe && (used_as != Use::Argument || !step.insn.has_immediate()) => {}
            Use::Argument if used.stores || bytes.end <= frame.arguments_end => {
                frame.reach_argument(bytes.end, step.mark, view, findings);
            }
            Use::Argument => {}
            _ => frame.reach_local(bytes.start, step.mark, view, findings),
        }
        if used_as == Use::Pointer && frame.level < step.level && bytes.start < frame.sp {
            frame.blame(view, findings, || {
                let local = address_from("%fp", bytes.start.since(frame.fp), view.abi);
                let callee = view.function(step.mark.pc);
                format!("The local at {local} lies below the sp, in the frame of {callee}.")
            });
        }
        let slots = frame.slots(&bytes, view.abi);
        if used.stores {
            frame.keep(slots, used_as, step.mark.pc, step.mark.depth);
        } else if !is_probe {
            frame.load(slots, used_as, step.mark.pc, view, findings);
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let step = executed.step;
        if matches!(executed.landing, Some(Event::Switch { .. })) {
            self.frames.clear();
        }
        if step.changes_window() || step.is_trap() || executed.landing.is_some() {
            (self.from_fp, self.from_sp) = (0, 0);
            let level = view.truth.level() - isize::from(step.insn.op() == Op::Save);
            while self.frames.pop_if(|frame| frame.level > level).is_some() {}
        }
        if step.insn.op() == Op::Save && step.moves_sp_along() {
            self.begin_frame(step, view, findings);
        } else if step.is_trap() {
            self.follow_trap(executed, view, findings);
        } else {
            let is_hand_written = view.is_hand_written(step.mark.pc);
            for reg in step.written_here() {
                let value = view.address_in(reg);
                self.follow_write(step.insn, reg, value, is_hand_written, view.here());
            }
        }
        if matches!(executed.landing, Some(Event::Return { .. })) {
            self.pass_return(view.here());
        }
        self.follow_sp(view.here());
    }
}

impl FrameSizes {
    /// The `%fp` of the current window, if its `save` was seen.
    #[inline]
    pub fn top(&self, here: RunningFrame) -> Option<Addr> {
        self.current(here).map(|_| here.fp)
    }

    /// Whether every frame is as the sp says, and has its locals within it.
    pub fn is_at_rest(&mut self, here: RunningFrame) -> bool {
        self.overgrown = self.overgrown.filter(|index| *index < self.frames.len());
        self.overgrown.is_none()
            && self.frames.last().is_none_or(|frame| frame.level <= here.level)
            && self.current(here).is_none_or(|own| self.frames[own].sp == here.sp)
    }

    #[inline]
    pub fn marked(&self) -> u32 {
        self.from_fp | self.from_sp
    }

    #[inline]
    pub fn keep_marked(&mut self, marked: u32) {
        self.from_fp &= marked;
        self.from_sp &= marked;
    }

    /// Passes an access that stays within its part of a frame, and loses no value. Gives
    /// whether its bytes are settled: another access to them as locals, or as the homes of the
    /// running function, would change nothing.
    #[inline(always)]
    pub fn pass_access(
        &mut self,
        site: &Site,
        used: MemoryUse,
        here: RunningFrame,
        now: &mut Glimpse<'_>,
        findings: &mut Findings,
    ) -> Option<bool> {
        let (insn, bytes, abi) = (site.insn, used.range(), here.abi);
        let Some((index, used_as)) = self.frame_used(used.address, insn, None, here) else {
            return Some(false);
        };
        let is_probe =
            site.plan.note & PROBE != 0 && (used.loads || !self.is_based_on(Reg::FP, insn));
        let is_callers = index + 1 < self.frames.len();
        let frame = &mut self.frames[index];
        let slots = frame.slots(&bytes, abi);
        let other_use = if used_as == Use::Argument { frame.locals } else { frame.arguments };
        if bytes.start < frame.sp.plus(abi.save_area_size())
            || bytes.end > frame.fp
            || slots & (frame.exposed | frame.replaced | other_use) != 0
        {
            return None;
        }
        match used_as {
            _ if is_probe && (used_as != Use::Argument || !insn.has_immediate()) => {}
            Use::Argument if used.stores => {
                if bytes.end > frame.arguments_end {
                    now.quiet.remove_below(bytes.end);
                }
                frame.note_argument(bytes.end, abi, findings);
            }
            Use::Argument => {}
            _ => frame.note_local(bytes.start, abi, findings),
        }
        if used.stores {
            frame.keep(slots, used_as, site.pc, now.depth);
        }
        Some(match used_as {
            Use::Argument => {
                is_callers
                    && slots != 0
                    && slots & (frame.kept | !frame.arguments) == 0
                    && bytes.end <= frame.arguments_end.min(frame.locals_start)
            }
            _ => {
                bytes.start >= frame.lowest_used.max(frame.arguments_end)
                    && slots & !frame.locals == 0
            }
        })
    }

    /// Whether `at` lies in the frame of the previous window, above its save area.
    #[inline(always)]
    pub fn is_in_callers(&self, at: Addr, here: RunningFrame) -> bool {
        let [.., caller, _] = &self.frames[..] else { return false };
        (caller.level, caller.sp) == (here.level - 1, here.fp)
            && (here.fp.plus(here.abi.save_area_size())..caller.fp).contains(&at)
            && here.sp <= here.fp
    }

    /// The end of the arguments that the running function passes, or else its sp.
    #[inline(always)]
    pub fn arguments_end(&self, here: RunningFrame) -> Addr {
        self.current(here).map_or(here.sp, |own| self.frames[own].arguments_end)
    }

    #[inline(always)]
    pub fn pass_save(&mut self, save: Mark, here: RunningFrame) {
        self.keep_marked(0);
        if self.frames.len() < TRUE_DEPTH_LIMIT {
            self.frames.push(Frame::new(save, here));
        }
    }

    #[inline(always)]
    pub fn pass_restore(&mut self, here: RunningFrame) {
        self.keep_marked(0);
        while self.frames.pop_if(|frame| frame.level > here.level).is_some() {}
        self.follow_sp(here);
    }

    #[inline(always)]
    pub fn pass_return(&mut self, here: RunningFrame) {
        if let Some(own) = self.current(here).filter(|own| self.frames[*own].arguments != 0) {
            self.frames[own].free_homes(here.abi);
        }
    }

    #[inline(always)]
    pub fn follow_sp(&mut self, here: RunningFrame) {
        let Some(own) = self.current(here) else { return };
        let (frame, sp) = (&mut self.frames[own], here.sp);
        if sp != frame.sp && (0..LOCALS_REACH).contains(&frame.fp.since(sp)) {
            frame.move_sp(sp);
        } else if sp != frame.sp {
            self.frames.pop();
        }
    }

    /// Whether an operand of `insn` is `base`, or was computed from it.
    #[inline(always)]
    fn is_based_on(&self, base: Reg, insn: Instruction) -> bool {
        let set = 1 << base.number() | if base == Reg::FP { self.from_fp } else { self.from_sp };
        let has = |field: u32| set >> (field & 31) & 1 != 0;
        has(insn.word() >> 14) || !insn.has_immediate() && has(insn.word())
    }

    /// The place of the current window's frame, if its `save` was seen.
    #[inline]
    fn current(&self, here: RunningFrame) -> Option<usize> {
        let frame = self.frames.last()?;
        (frame.level == here.level && frame.fp == here.fp).then(|| self.frames.len() - 1)
    }

    /// The place of the frame that an access is meant for, and what it takes the place for. `base`
    /// is its first operand, which matters only if a frame has a local below its sp.
    #[inline(always)]
    fn frame_used(
        &self,
        at: Addr,
        insn: Instruction,
        base: Option<Addr>,
        here: RunningFrame,
    ) -> Option<(usize, Use)> {
        let (own, fp, save_area) = (self.current(here)?, here.fp, here.abi.save_area_size());
        let caller = || own.checked_sub(1).filter(|it| self.frames[*it].level == here.level - 1);
        Some(if self.is_based_on(Reg::SP, insn) {
            let is_argument = (here.sp.plus(save_area)..fp.plus(save_area)).contains(&at);
            (Some(own).filter(|_| is_argument)?, Use::Argument)
        } else if self.is_based_on(Reg::FP, insn) && at < fp {
            (Some(own).filter(|_| fp.since(at) < LOCALS_REACH)?, Use::Local)
        } else if self.is_based_on(Reg::FP, insn) {
            let is_argument =
                |it: &usize| (fp.plus(save_area)..self.frames[*it].arguments_end).contains(&at);
            (caller().filter(is_argument)?, Use::Argument)
        } else {
            let misplaced = base.and_then(|base| {
                let frame = &self.frames[caller()?];
                let is_below = at < frame.sp && base < self.frames[own].locals_start;
                caller().filter(|_| base == frame.locals_start && is_below)
            });
            (if misplaced.is_some() { misplaced? } else { self.with_local_at(at)? }, Use::Pointer)
        })
    }

    #[inline(always)]
    fn with_local_at(&self, at: Addr) -> Option<usize> {
        let index = self.frames.partition_point(|frame| frame.fp > at).checked_sub(1)?;
        let frame = &self.frames[index];
        (frame.locals_start..frame.fp).contains(&at).then_some(index)
    }

    /// `insn` has put the address `at` in `reg`.
    #[inline(always)]
    pub fn follow_write(
        &mut self,
        insn: Instruction,
        reg: Reg,
        at: Addr,
        is_hand_written: bool,
        here: RunningFrame,
    ) {
        let is_sum = matches!(insn.op(), Op::Add | Op::Sub | Op::Or)
            && !matches!(reg, Reg::G0 | Reg::SP | Reg::FP);
        let [by_fp, by_sp] = [Reg::FP, Reg::SP].map(|it| is_sum && self.is_based_on(it, insn));
        let bit = 1 << reg.number();
        self.from_fp = self.from_fp & !bit | if by_fp && !by_sp { bit } else { 0 };
        self.from_sp = self.from_sp & !bit | if by_sp && !by_fp { bit } else { 0 };
        if by_fp && let Some(own) = self.current(here) {
            let frame = &mut self.frames[own];
            // A compiler forms addresses outside its frame on the way to one inside, and an odd
            // address in a 64-bit program still lacks the bias.
            let is_local = at >= frame.sp
                || is_hand_written
                    && (here.abi == Abi::Bits32 || at.is_aligned(2))
                    && (0..LOCALS_REACH).contains(&frame.fp.since(at));
            if is_local {
                frame.locals_start = frame.locals_start.min(at);
            }
        }
    }

    #[inline]
    fn begin_frame(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let frame = Frame::new(step.mark, RunningFrame { fp: step.sp, ..view.here() });
        let (size, least) = (frame.size(view.abi).size, view.abi.save_area_size());
        if size < least as i64 {
            frame.blame(view, findings, || match size {
                ..0 => format!(
                    "The minus sign is missing: the stack grows down, but this moves the sp up \
                     by {} bytes, into the frames of the callers.",
                    size.unsigned_abs()
                ),
                _ => format!(
                    "A spill writes {least} bytes at the sp, and so over the caller's frame."
                ),
            });
        }
        if self.frames.len() < TRUE_DEPTH_LIMIT {
            self.frames.push(frame);
        }
    }

    /// Takes in what a routine of the library or a system call has done.
    #[cold]
    fn follow_trap(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        let (pc, (mark, _)) = (executed.step.mark.pc, executed.storer(view));
        let Some(own) = self.current(view.here()) else { return };
        if let Some(course) = view.course.filter(|course| course.is_routine(pc)) {
            let arguments = course.effects.arguments;
            self.frames[own].call_routine(executed, arguments, self.outs, view, findings);
        }
        for bytes in executed.stored {
            self.frames[own].exposed &= !self.frames[own].slots(bytes, view.abi);
            if let Some(index) = self.with_local_at(bytes.start) {
                let frame = &mut self.frames[index];
                frame.reach_local(bytes.start, mark, view, findings);
                frame.store(frame.slots(bytes, view.abi), Use::Local, pc);
            }
        }
    }
}

impl Frame {
    /// Does to the frame what the routine would if it were code: it loads its stack arguments,
    /// fills its homes, and reads where its pointers lead.
    fn call_routine(
        &mut self,
        executed: &Executed<'_>,
        arguments: u32,
        outs: [Addr; 6],
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let (step, abi, call) = (executed.step, view.abi, executed.storer(view).0);
        let place = |index: u32| step.sp.plus(homes_offset(abi) + u64::from(index) * abi.word());
        self.load(
            self.slots(&(place(6)..place(arguments)), abi),
            Use::Argument,
            call.pc,
            view,
            findings,
        );
        let routine = view.function(step.mark.pc);
        let homes = place(0)..place(homes_filled(&routine, arguments));
        if !homes.is_empty() && homes.end > self.fp && self.fp >= self.sp.plus(abi.save_area_size())
        {
            self.blame(view, findings, || {
                format!(
                    "The frame ends before the argument homes do. A real {routine}, called at {}, \
                     may store its arguments there, and so into the caller's save area.",
                    view.place(call.pc)
                )
            });
        }
        if !homes.is_empty() {
            self.store(self.slots(&homes, abi), Use::Argument, step.mark.pc);
            self.exposed |= self.kept & self.slots(&homes, abi);
        }
        for pointer in outs.iter().take(arguments as usize) {
            let is_output = executed.stored.iter().any(|bytes| bytes.contains(pointer));
            if (self.locals_start..self.fp).contains(pointer) && !is_output {
                self.reach_local(*pointer, call, view, findings);
                let slots = self.slots(&(*pointer..pointer.plus(1)), abi);
                self.load(slots, Use::Pointer, call.pc, view, findings);
            }
        }
    }
}
