//! Decides, when a call or jump lands, which frame it lands in.

use sparcwalk_isa::{Addr, Arch, Instruction, Op, Reg};

use super::{
    ControlTransfer, TransferKind, TrueStack,
    chain::{Chain, Reason},
    plain::{Guard, JUMPS, LEAF_JUMP, RESTORE_TO_CALLER, RETURN},
};
use crate::{Event, cpu::Cpu, memory::Memory};

/// Whether a `call` went to just past its delay slot, or past one or two more `call` words that
/// are there only for their displacements.
// Needed for libffi, and glibc's position-independent assembly. Tests: `reading_the_pc_is_no_call`,
// `code_of_unusual_builds_is_walked_at_every_instruction`.
fn hops_to_read_pc(site: Addr, target: Addr, memory: &Memory) -> bool {
    let is_call_word = |at: u64| memory.word(Addr(at)).is_some_and(|word| word >> 30 == 1);
    matches!(target.since(site), 8 | 12 | 16)
        && (site.plus(8).0..target.0).step_by(4).all(is_call_word)
}

/// Whether the jump at `site` comes with an sp that was just loaded from memory, as no epilogue's is.
pub(crate) fn loads_sp_for_jump(site: Addr, arch: Arch, memory: &Memory) -> bool {
    const REACH: i64 = 12;
    let transfers = |op: Op| op.is_branch() || matches!(op, Op::Call | Op::Jmpl | Op::Return);
    let before = (1..=REACH).map_while(|back| memory.instruction(site.offset(-4 * back), arch));
    (before.take_while(|it| !transfers(it.op())).chain(memory.instruction(site.plus(4), arch)))
        .any(|it| matches!(it.op(), Op::Ld | Op::Ldx) && it.rd() == Reg::SP)
}

impl TrueStack {
    #[inline(always)]
    pub(super) fn land(
        &mut self,
        transfer: ControlTransfer,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        self.land_plainly(transfer, cpu).or_else(|| self.land_with_care(transfer, cpu, memory))
    }

    /// Nearly every transfer is a plain call or a plain return, which this settles at once. It leaves
    /// any other alone.
    #[inline(always)]
    pub(super) fn land_plainly(&mut self, transfer: ControlTransfer, cpu: &Cpu) -> Option<Event> {
        let (site, target, level) = (transfer.site, cpu.pc, self.chain.level);
        let [.., caller] = self.chain.waiting.0.as_slice() else { return None };
        if caller.reason != Reason::Call || self.has_changed_stack {
            return None;
        }
        if transfer.kind == TransferKind::Return
            && self.passes_against(caller, RESTORE_TO_CALLER, cpu)
            && self.passes_against(caller, RETURN, cpu)
            && (self.popped_to == Some(level) || self.popped_to.is_none())
            && self.chain.broken.is_none()
        {
            (self.popped_to, self.chain.last_return) = (None, self.chain.waiting.0.pop()?.pc);
            return Some(Event::Return { site, target, frames: 1 });
        }
        if transfer.kind == TransferKind::DirectCall
            && self.popped_to.is_none()
            && self.passes_against(caller, &[Guard::NotPastCaller], cpu)
            && !(8..=16).contains(&target.since(site))
            && self.chain.waiting.0.len() != self.chain.waiting.0.capacity()
        {
            return Some(self.enter_callee(site, cpu));
        }
        None
    }

    #[inline(never)]
    fn land_with_care(
        &mut self,
        transfer: ControlTransfer,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        let is_rebuilding = self.is_rebuilding();
        if let Some(lowest) = self.popped_to.take().filter(|_| is_rebuilding) {
            self.adopt_windows(lowest, cpu);
        }
        match transfer.kind {
            TransferKind::Return if self.is_patched_return(cpu) => {
                Some(self.return_to(self.chain.waiting.len() - 1, transfer.site, cpu.pc))
            }
            TransferKind::Jump | TransferKind::Return => self.land_jump(transfer, cpu, memory),
            _ => self.land_call(transfer, cpu, memory),
        }
    }

    /// Whether a return has come to its caller's window and sp by a return address that was changed.
    // Needed for HotSpot's patched return addresses. Test:
    // `scenarios/managed/truth-own-unpacker.json`.
    fn is_patched_return(&self, cpu: &Cpu) -> bool {
        let Some(caller) = self.caller().filter(|caller| caller.level == self.chain.level) else {
            return false;
        };
        let link = cpu.address_in(Reg::O7);
        // A function that has lost `%o7` to a call of its own comes back into itself.
        // Needed for that mistake in coursework. Test: `lost-return-address.s`.
        let is_changed = link != caller.pc && link != self.chain.last_return;
        is_changed
            && link.plus(8) == cpu.pc
            // Needed for HotSpot's method handle calls, which leave the sp lowered. Test:
            // `patched-link.s`.
            && (cpu.sp() == caller.sp && !self.has_changed_stack || self.is_deopt_handler(cpu.pc))
    }

    fn land_call(
        &mut self,
        transfer: ControlTransfer,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        let ControlTransfer { site, kind } = transfer;
        // A place with a symbol is called all the same.
        // Needed for a function that directly follows a call of it. Test:
        // `a_jump_into_an_older_frame_pops_down_to_it`.
        let reads_pc = kind == TransferKind::DirectCall
            && hops_to_read_pc(site, cpu.pc, memory)
            && !self.is_labelled(cpu.pc);
        if reads_pc {
            return None;
        }
        // Code that has left its frame and calls on has arrived without a jump.
        // Needed for a task that starts by a `restore` onto its stack. Test: `restore-and-call.s`.
        self.shared.revision += u64::from(self.has_left_frame());
        if self.has_left_frame() && self.land_in_known_frame(site, cpu, memory).is_none() {
            self.switch_to(Chain::default(), cpu, memory);
        }
        Some(self.enter_callee(site, cpu))
    }

    #[inline(always)]
    fn enter_callee(&mut self, site: Addr, cpu: &Cpu) -> Event {
        let target = cpu.pc;
        if cpu.address_in(Reg::O7) == site {
            self.chain.push_caller(site, cpu.sp(), cpu);
            Event::Call { site, target }
        } else {
            Event::TailCall { site, target }
        }
    }

    fn land_jump(
        &mut self,
        transfer: ControlTransfer,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        let (site, is_return) = (transfer.site, transfer.kind == TransferKind::Return);
        let (target, sp) = (cpu.pc, cpu.sp());
        let caller = self.chain.waiting.last().copied();
        let returns = caller.is_some_and(|caller| caller.returns_to(target));
        if returns && caller.is_some_and(|caller| caller.sp == sp) {
            // Another stack may have been copied to just where this one was.
            // Needed for greenlet. Test: `copied-over.s`.
            let copy = self.chain.broken.and_then(|_| self.land_in_copy(site, cpu, memory));
            let index = self.chain.waiting.len().saturating_sub(1);
            return copy.or_else(|| Some(self.return_to(index, site, target)));
        }
        let enters_function = self.is_function(target);
        // With no window to give up, a jump into the caller leaves all as a tail call does.
        // Needed for a non-local `goto` in `-mflat` code. Test: `flat-goto.s`.
        if !is_return
            && !enters_function
            && self.passes(LEAF_JUMP, cpu)
            && loads_sp_for_jump(site, cpu.arch, memory)
        {
            return Some(self.return_to(self.chain.waiting.len() - 1, site, target));
        }
        if !self.has_changed_stack && JUMPS.iter().any(|guards| self.passes(guards, cpu)) {
            return enters_function.then_some(Event::TailCall { site, target });
        }
        let has_left = self.has_left_frame();
        // Needed for the switches of RTEMS and Zephyr. Test: `fresh-stacks.s`.
        let is_windowless_elsewhere =
            self.passes(&[Guard::InCallersWindow], cpu) && !self.passes(&[Guard::AtCallersSp], cpu);
        let is_unlinked = has_left || self.has_lost_caller(cpu);
        // Needed for a fiber whose first function switches with no call. Test:
        // `oldest-frame-switches.s`.
        let may_switch = is_unlinked || is_windowless_elsewhere || caller.is_none();
        let copy = (is_return && may_switch).then(|| self.land_in_copy(site, cpu, memory));
        let landed = copy.flatten().or_else(|| match is_unlinked {
            true => self.land_in_known_frame(site, cpu, memory),
            false if may_switch => self.land_in_suspended_frame(site, cpu, memory),
            false => None,
        });
        if landed.is_some() {
            landed
        } else if returns && caller.is_some_and(|caller| self.chain.level <= caller.level) {
            // Needed for a return with the sp that a HotSpot adapter has lowered. Test:
            // `scenarios/managed/truth-check-32.json`.
            Some(self.return_to(self.chain.waiting.len() - 1, site, target))
        } else if has_left
            || is_return && is_unlinked && self.has_lost_fp(cpu)
            || is_windowless_elsewhere && (is_unlinked || enters_function || is_return)
        {
            Some(self.start_context(site, cpu, memory))
        } else {
            enters_function.then_some(Event::TailCall { site, target })
        }
    }

    /// Whether a frame with a window has taken another `%fp` than its `save` gave it.
    // Needed for the first switch of RTEMS. Test: `loaded-window.s`.
    fn has_lost_fp(&self, cpu: &Cpu) -> bool {
        let parent = self.chain.window(self.chain.level - 1);
        self.passes(&[Guard::InOwnWindow], cpu)
            && parent.is_some_and(|it| cpu.address(it.link[0]) != cpu.address_in(Reg::FP))
    }

    /// Lands a transfer that has certainly left the youngest frame.
    pub(super) fn land_anywhere(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Event {
        self.land_in_known_frame(site, cpu, memory)
            .unwrap_or_else(|| self.start_context(site, cpu, memory))
    }

    fn land_in_known_frame(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        match self.chain.landing_frame(cpu) {
            Some(index) if self.chain.is_restarted_by(index, cpu.pc) => None,
            Some(index) => Some(self.return_to(index, site, cpu.pc)),
            None => self.land_in_suspended_frame(site, cpu, memory),
        }
    }

    fn land_in_suspended_frame(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        let (chain, index) = self.shared.suspended.take(cpu)?;
        Some(self.resume_chain(chain, index, site, cpu, memory))
    }

    /// Only where no stack that was left in place is as memory has it.
    // Needed for greenlet. Test: `the_truth_is_the_record_that_each_task_keeps_of_its_calls`.
    fn land_in_copy(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        // Needed for `longjmp` and Boost.Context, which flush and copy nothing. Tests:
        // `each_kind_of_jump_lands_in_the_frame_that_the_source_says`, `flush-at-each-switch.s`.
        let is_intact = |chain: &Chain, index| chain.is_in_memory(index, cpu, memory);
        if self.shared.copies.is_empty()
            || self.chain.landing_frame(cpu).is_some_and(|index| is_intact(&self.chain, index))
            || self.shared.suspended.holds(cpu, is_intact)
        {
            return None;
        }
        let (chain, index) = self.find_copy(cpu, memory)?;
        Some(self.resume_chain(chain, index, site, cpu, memory))
    }

    fn resume_chain(
        &mut self,
        chain: Chain,
        index: usize,
        site: Addr,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Event {
        let frame = chain.waiting[index];
        self.switch_to(chain, cpu, memory);
        self.chain.unwind_to(index);
        self.reread_save_areas(cpu, memory);
        // A function that runs on top of the stack will return to the frame in the switch's place.
        // Needed for Boost.Context's `ontop_fcontext`. Test:
        // `the_truth_is_the_record_that_each_task_keeps_of_its_calls`.
        let is_on_top = frame.reason == Reason::Call && !frame.returns_to(cpu.pc);
        if is_on_top && cpu.address_in(Reg::O7) == frame.pc {
            self.enter_callee(frame.pc, cpu);
        }
        Event::Switch { site, target: cpu.pc, fresh: false }
    }

    #[inline(always)]
    fn return_to(&mut self, index: usize, site: Addr, target: Addr) -> Event {
        self.has_changed_stack = false;
        Event::Return { site, target, frames: self.chain.unwind_to(index) }
    }

    /// Begins a stack. A return address that was planted in `%o7` makes its oldest frame.
    fn start_context(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Event {
        self.switch_to(Chain::default(), cpu, memory);
        let link = cpu.address_in(Reg::O7);
        // Needed for glibc's `makecontext`. Test: `walks_are_exact_however_tasks_take_turns`.
        let is_code = memory.permissions(link.plus(8)).is_some_and(|allowed| allowed.execute);
        if is_code && link != Addr(0) && link.plus(8) != cpu.pc {
            self.chain.is_context = self.chain.push(link, cpu.sp(), Reason::Call);
        }
        // A return to just past a call, in a frame that has a caller, is no beginning.
        // Needed for a copied stack that was not remembered. Test: `unseen-frames.s`.
        self.chain.is_partial = link.plus(8) == cpu.pc
            && cpu.get(Reg::FP) != 0
            && memory.instruction(link, cpu.arch).is_some_and(Instruction::is_call)
            && !self.is_labelled(cpu.pc);
        self.chain.base = Some(cpu.sp());
        // Needed for a kernel that gives a new task the stack of a deleted one. Test:
        // `stack-used-again.s`.
        self.shared.suspended.forget_based_at(cpu.sp());
        Event::Switch { site, target: cpu.pc, fresh: true }
    }

    pub(super) fn switch_to(&mut self, mut chain: Chain, cpu: &Cpu, memory: &Memory) {
        self.note_switch(&mut chain, cpu, memory);
        self.shared.revision += 1;
        self.has_changed_stack = false;
        self.shared.suspended.insert(std::mem::replace(&mut self.chain, chain));
    }
}
