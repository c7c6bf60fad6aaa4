//! Notices when a non-local jump has begun to take the stack apart.

use sparcwalk_isa::{Abi, Addr, Instruction, Reg};
use sparcwalk_walker::WindowId;

use super::{
    TransferKind, TrueStack,
    chain::{Chain, Interruption, Reason, Waiting},
    plain::{RESTORE_IN_FRAME, RESTORE_TO_CALLER},
    window::{LINK_REGISTERS, LINK_SLOTS, saved},
};
use crate::{cpu::Cpu, memory::Memory};

/// An sp further than this below its caller's, with no window between, is taken for another stack.
const FLAT_FRAME_LIMIT: i64 = 1 << 20;

/// Whether there is a stack to judge a walk by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// There is, of this many frames from the youngest. Older ones are cut off by a null `%fp`.
    Whole(usize),
    /// A non-local jump or a switch is under way.
    InTransit,
    /// Control has come into frames that were never seen being called.
    Unknown,
}

impl TrueStack {
    /// Whether the youngest frames have been taken apart, and control has yet to land.
    pub fn in_transit(&self, cpu: &Cpu) -> bool {
        self.chain.broken.is_some()
            || self.has_left_frame()
            || self.is_rebuilding()
            // Needed for an unpacker that pops its caller's frame. Test: `popped-caller.s`.
            || self.popped_to.zip(self.caller()).is_some_and(|(lowest, it)| lowest < it.level)
            || self.has_lost_caller(cpu)
    }

    /// As [`TrueStack::in_transit`], for every frame. It takes no time for the `known` oldest, which
    /// are as they were when the stack was whole but for the `cut_off` oldest.
    #[inline]
    pub fn standing_above(
        &self,
        known: usize,
        cut_off: usize,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Standing {
        let (abi, waiting) = (Abi::of(cpu.arch), &self.chain.waiting);
        // A handler that edits the saved pc has begun a jump, which its return completes.
        // Needed for a signal handler that skips the instruction that faulted. Test:
        // `handlers_timers_and_threads_are_in_transit_only_for_a_32_bit_longjmp_or_an_edited_pc`.
        let is_edited = |it: &Interruption| {
            it.saved_pc.is_some_and(|at| saved(at, 0, abi, memory) != waiting[it.index].pc.0)
        };
        if self.in_transit(cpu)
            || self.returns_elsewhere(cpu)
            || self.is_unpacking(cpu)
            || self.chain.interruptions.iter().any(is_edited)
        {
            return Standing::InTransit;
        }
        let has_lost_link = |pair: &[Waiting]| {
            let (caller, frame) = (&pair[0], &pair[1]);
            frame.has_link && self.has_lost_link(caller, frame.level, frame.sp, frame.link, cpu)
        };
        let abandoned = self.chain.abandoned();
        let cut_off = cut_off.max(abandoned);
        let first = known.saturating_sub(1).max(abandoned).min(waiting.len());
        match waiting[first..].windows(2).rposition(has_lost_link).map(|at| first + at) {
            // Needed for start-up code that clears its `%fp`. Test: `null-fp.s`.
            Some(caller) if waiting[caller + 1].link[0] == Addr(0) => {
                Standing::Whole(waiting.len() - caller)
            }
            Some(_) => Standing::InTransit,
            None if cut_off > 0 => Standing::Whole(self.depth() - cut_off),
            None if self.chain.is_partial => Standing::Unknown,
            None => Standing::Whole(self.depth()),
        }
    }

    /// Whether this is the delay slot of a `return` by a link that was overwritten.
    // Needed for a smashed `%i7` in 64-bit code. Test: `return-by-changed-link.s`.
    fn returns_elsewhere(&self, cpu: &Cpu) -> bool {
        self.pending.is_some_and(|it| it.kind == TransferKind::Return)
            && self.popped_to.is_some()
            && self.caller().is_some_and(|it| !it.returns_to(cpu.npc))
            && !self.is_deopt_handler(cpu.npc)
    }

    /// Whether a `restore` has gone past the caller's window, or to another stack.
    #[inline]
    pub fn has_left_frame(&self) -> bool {
        match self.chain.waiting.last() {
            // A trap handler may visit any window, and leaves by `rett`.
            // Needed for the handlers of RTEMS, Zephyr and NuttX. Test:
            // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
            Some(frame) => {
                frame.reason == Reason::Call
                    && (self.has_changed_stack || self.chain.level < frame.level)
            }
            None => self.has_changed_stack,
        }
    }

    /// Whether the youngest frame has overwritten its `%fp` or `%i7`, or put its sp above its caller.
    pub(super) fn has_lost_caller(&self, cpu: &Cpu) -> bool {
        let Some(caller) = self.chain.waiting.last().filter(|frame| frame.reason == Reason::Call)
        else {
            return false;
        };
        let (level, sp) = (self.chain.level, cpu.sp());
        let links = LINK_REGISTERS.map(|reg| cpu.address_in(reg));
        let is_elsewhere = match level == caller.level {
            // A switch has loaded another task's registers, where `-mflat` code has only lowered its sp.
            // Needed for RTEMS and Zephyr. Test: `half-loaded-task.s`.
            true if sp != caller.sp && links != caller.link => {
                let link = cpu.address_in(Reg::O7);
                let waits_here = |chain: &Chain, index: usize| chain.waiting[index].sp == sp;
                // `-mflat` code has its return address in `%o7` or `%i7`, or else has made a call.
                // Needed for Zephyr and RTEMS, when stripped. Test: `half-loaded-unnamed-task.s`.
                let is_foreign = links[0] != caller.link[0]
                    && !matches!(links[1].since(caller.pc), 0 | 4)
                    && link != self.chain.last_return
                    && self.pending.is_none_or(|it| it.kind == TransferKind::Return);
                link != caller.pc && (is_foreign || self.is_function(link.plus(8)))
                    || self.shared.suspended.holds(cpu, waits_here)
            }
            true => false,
            // A non-local `goto` into the caller takes that frame's sp while it still has its window.
            // Needed for GCC's non-local `goto`, and greenlet. Test:
            // `trampolines_and_non_local_gotos_are_walked_exactly`.
            false => sp == caller.sp && level > caller.level,
        };
        // No callee lies above its caller.
        // Needed for Boost.Context, greenlet and RTEMS. Test:
        // `a_switch_is_in_transit_only_while_it_lasts`.
        sp > caller.sp || is_elsewhere || self.has_lost_link(caller, level, sp, links, cpu)
    }

    /// Whether the frame that `caller` called has overwritten its `%fp` or `%i7`.
    #[inline(always)]
    fn has_lost_link(
        &self,
        caller: &Waiting,
        level: isize,
        sp: Addr,
        [fp, i7]: [Addr; 2],
        cpu: &Cpu,
    ) -> bool {
        let is_windowless = caller.has_link && caller.level == level;
        let given = match self.chain.window(level - 1) {
            _ if caller.reason != Reason::Call => return false,
            _ if is_windowless => caller.link,
            Some(parent) => parent.link_addresses(cpu),
            None => return false,
        };
        if [fp, i7] == given {
            return false;
        }
        // A callee may step its return address over a struct's size word, or have it patched.
        // Needed for GCC's `-mstd-struct-return`, and HotSpot's deoptimization. Tests:
        // `code_of_unusual_builds_is_walked_at_every_instruction`,
        // `scenarios/managed/truth-own-unpacker.json`.
        let keeps_i7 = matches!(i7.since(given[1]), 0 | 4) || self.is_deopt_handler(i7.plus(8));
        // With `-mflat`, a frame saves both as it does any register.
        // Needed for GCC's `-mflat`. Test: `code_of_unusual_builds_is_walked_at_every_instruction`.
        let is_flat = is_windowless && (1..=FLAT_FRAME_LIMIT).contains(&caller.sp.since(sp));
        !(keeps_i7 && fp == given[0] || is_flat)
    }

    /// A write to `%psr` has moved the processor from the window `from`. It is taken to have gone
    /// the way that leads nearest to the window in which the youngest frame began.
    // Needed for RTEMS's window flush. Test:
    // `handlers_that_move_windows_and_stacks_are_walked_at_every_instruction`.
    pub(super) fn note_window_change(&mut self, from: WindowId, cpu: &Cpu) {
        let count = isize::from(cpu.registers.count());
        let saves = isize::from(from.0) - isize::from(cpu.registers.current().0);
        if let Some(frame) = self.chain.waiting.last().filter(|_| saves != 0) {
            let home = frame.level + isize::from(frame.reason == Reason::Trap);
            let off = (self.chain.level + saves - home + count / 2).rem_euclid(count) - count / 2;
            (self.chain.level, self.popped_to) = (home + off, None);
        }
    }

    /// A `restore` or `return` has just executed. Takes it in only if it is plain, and says so.
    #[inline(always)]
    pub(super) fn note_plain_restore(&mut self, cpu: &Cpu) -> bool {
        self.chain.level -= 1;
        if self.passes(RESTORE_TO_CALLER, cpu)
            && self.popped_to.is_none()
            && !self.has_changed_stack
        {
            self.popped_to = Some(self.chain.level);
            return true;
        }
        self.chain.level += 1;
        false
    }

    #[inline(never)]
    pub(super) fn note_other_restore(&mut self, cpu: &Cpu) {
        self.chain.level -= 1;
        let level = self.chain.level;
        // A runtime's callee gives back the sp that its caller had before it was lowered.
        // Needed for a method that takes its window twice. Test: `adapter.s`.
        if !self.passes(RESTORE_TO_CALLER, cpu) && !self.passes(RESTORE_IN_FRAME, cpu) {
            let left = self.chain.record(level);
            // Under a trap, a `restore` changes no stack.
            // Needed for a handler that enters a window on another stack. Test:
            // `handler-restores.s`.
            self.has_changed_stack |= left
                .is_some_and(|it| cpu.address(it.link[0]) != cpu.address_in(Reg::SP))
                && self.chain.waiting.last().is_none_or(|frame| frame.reason == Reason::Call);
        }
        let has_popped = self.caller().is_some_and(|caller| level <= caller.level);
        self.popped_to = match self.popped_to {
            _ if self.has_changed_stack => None,
            Some(lowest) => Some(lowest.min(level)),
            None => has_popped.then_some(level),
        };
    }

    /// A store has just executed.
    #[inline(always)]
    pub(super) fn note_store(&mut self, insn: Instruction, size: u64, cpu: &Cpu, memory: &Memory) {
        let address = cpu.address(cpu.get(insn.rs1()).wrapping_add(cpu.value_of(insn.source())));
        // A callee may have lowered its caller's sp.
        // Needed for HotSpot's interpreter. Test: `adapter.s`.
        let fp = cpu.fp();
        let is_above = |caller: &Waiting| address >= caller.sp || address >= fp && fp > cpu.sp();
        if self.chain.waiting.last().is_some_and(is_above) && self.is_among_spills(address, cpu) {
            for offset in (0..size).step_by(8) {
                self.note_store_above(address.plus(offset), size.min(8), cpu, memory);
            }
        }
    }

    /// Whether an address lies between the save areas of the youngest spilled window and the oldest.
    fn is_among_spills(&self, address: Addr, cpu: &Cpu) -> bool {
        let (abi, chain) = (Abi::of(cpu.arch), &self.chain);
        let sp = |level| chain.window(level).map(|window| window.sp(abi));
        sp(chain.level - 1 - isize::from(cpu.registers.restorable()))
            .is_some_and(|sp| sp <= address)
            && sp(chain.first_level()).is_some_and(|sp| address < sp.plus(abi.save_area_size()))
    }

    /// A store to the save area of a spilled window changes the registers of its frame.
    #[inline(never)]
    pub(super) fn note_store_above(&mut self, at: Addr, size: u64, cpu: &Cpu, memory: &Memory) {
        let abi = Abi::of(cpu.arch);
        let Some((level, sp)) = self.window_saved_at(at, abi) else { return };
        if self.chain.level - level <= cpu.registers.restorable().into() {
            return;
        }
        let offset = at.0 - sp.0;
        for slot in offset / abi.word()..(offset + size).div_ceil(abi.word()).min(16) {
            let value = saved(sp, slot as usize, abi, memory);
            self.note_change(level, Reg::new(16 + slot as u8), value, cpu);
        }
    }

    /// A local or an in of the older window at `level` now holds `value`.
    pub(super) fn note_change(&mut self, level: isize, reg: Reg, value: u64, cpu: &Cpu) {
        let is_handler = self.is_deopt_handler(cpu.address(value).plus(8));
        self.shared.revision += 1;
        let chain = &mut self.chain;
        let index = chain.waiting.partition_point(|frame| frame.level < level);
        let first_link = chain.window(level - 1).map(|parent| cpu.address(parent.link[1]));
        let Some(window) = chain.window_mut(level) else { return };
        let kept = &mut window.registers[reg.number() - 16];
        let Some(link) = (reg.number() - 16).checked_sub(LINK_SLOTS[0]) else {
            return *kept = value;
        };
        // A return address may be led to a deopt handler, and back.
        // Needed for HotSpot's `patch_pc`. Tests: `scenarios/managed/truth-own-unpacker.json`,
        // `patched-link.s`.
        if reg == Reg::I7 && (is_handler || first_link == Some(cpu.address(value))) {
            *kept = value;
        }
        window.is_lost[link] = cpu.address(*kept) != cpu.address(value);
        let is_lost = window.is_lost.contains(&true);
        // A task may start in a window whose save area lies beyond its stack, in another's hands.
        // Needed for NuttX. Test: `window-beyond-the-stack.s`.
        let is_in_use = chain.waiting.first().is_some_and(|oldest| oldest.level <= level);
        if is_lost && is_in_use && index < chain.waiting.len() {
            chain.broken = Some(chain.broken.map_or(index, |broken| broken.min(index)));
        } else {
            chain.broken.take_if(|broken| *broken == index);
        }
    }
}
