//! Signals, traps and the kernel's context switches: transfers that no call or jump shows.

use sparcwalk_isa::{Addr, Op, Reg};

use super::{
    ControlTransfer, TransferKind, TrueStack,
    chain::{Chain, Interruption, Reason},
};
use crate::{Event, cpu::Cpu, memory::Memory};

/// How many instructions are searched for the return of a leaf that saves a context.
const LEAF_REACH: u64 = 64;
/// The most such leaves that are remembered.
const LEAF_LIMIT: usize = 4096;

impl TrueStack {
    /// Remembers the rest of a leaf for which the kernel saves a context.
    // Needed for glibc's 64-bit `setjmp`. Test: `stripped_jumps_and_trampolines_are_walked`.
    pub(super) fn save_context(&mut self, cpu: &Cpu, memory: &Memory) {
        let is_leaf = self.chain.waiting.last().is_some_and(|it| it.level == self.chain.level);
        if is_leaf && self.shared.capturing_leaves.len() < LEAF_LIMIT {
            let jumps =
                |at: &Addr| memory.instruction(*at, cpu.arch).is_none_or(|it| it.op() == Op::Jmpl);
            let end = (0..LEAF_REACH).map(|index| cpu.npc.plus(4 * index)).find(jumps);
            self.shared.capturing_leaves.insert(cpu.npc, end.unwrap_or(cpu.npc));
        }
    }

    /// The instruction at `site`, whose sp was `old_sp`, has had the kernel load a context.
    pub(super) fn load_context(
        &mut self,
        site: Addr,
        old_sp: Addr,
        cpu: &Cpu,
        memory: &Memory,
    ) -> Option<Event> {
        (self.pending, self.popped_to) = (None, None);
        // Needed for a 64-bit `setcontext` by the function that called `getcontext`. Test:
        // `context-at-same-sp.s`.
        let in_leaf = self.chain.waiting.last().is_some_and(|caller| caller.sp == old_sp);
        if cpu.sp() == old_sp && !in_leaf {
            return None;
        }
        let event = self.land_anywhere(site, cpu, memory);
        let leaf = self.shared.capturing_leaves.range(..=cpu.pc).next_back();
        if leaf.is_some_and(|(_, end)| cpu.pc <= *end) {
            self.chain.push(cpu.address_in(Reg::O7), cpu.sp(), Reason::Call);
        }
        Some(event)
    }

    pub(super) fn interrupt(&mut self, reason: Reason, saved_pc: Option<Addr>, cpu: &mut Cpu) {
        let in_transit = self.in_transit(cpu);
        let interruption = Interruption {
            index: self.chain.waiting.len(),
            npc: cpu.npc,
            o7: cpu.address_in(Reg::O7),
            saved_pc,
            pending: self.pending.take(),
            has_changed_stack: std::mem::take(&mut self.has_changed_stack),
            popped_to: self.popped_to.take(),
            has_new_wim: false,
            is_abandoned: false,
        };
        let is_in_older_window =
            self.chain.waiting.last().is_some_and(|it| self.chain.level <= it.level);
        if self.chain.push(cpu.pc, cpu.sp(), reason) {
            self.chain.interruptions.push(interruption);
            // Needed for a trap halfway through a switch. Test: `scenarios/kernel/sweep.json`.
            self.chain.broken = self.chain.broken.or(in_transit.then_some(interruption.index));
        }
        // Halfway through a switch, that window is another task's.
        // Needed for a kernel that switches with traps on. Test:
        // `the_truth_is_the_record_that_each_task_keeps_of_its_calls`.
        if reason == Reason::Trap && in_transit && is_in_older_window {
            return self.chain.level += 1;
        }
        // A trap enters the next window, and a signal goes on in a copy of this one.
        let link = if reason == Reason::Trap { [Reg::SP, Reg::O7] } else { [Reg::FP, Reg::I7] };
        let link = link.map(|reg| cpu.get(reg));
        self.chain.leave_window(cpu.registers.contents_mut(cpu.registers.current()), link);
    }

    pub(super) fn note_wim_write(&mut self) {
        if let Some(interruption) = self.chain.interruptions.last_mut() {
            interruption.has_new_wim = true;
        }
    }

    /// A handler that makes its own window the invalid one, and turns traps on, lets its callees
    /// overwrite all the others.
    // Needed for RTEMS's `_SPARC_Bad_trap`. Test: `a_handler_may_abandon_the_windows`.
    pub(super) fn note_abandoned_windows(&mut self, cpu: &Cpu) {
        let Chain { interruptions, waiting, level, .. } = &mut self.chain;
        if cpu.supervisor.traps_enabled
            && cpu.registers.wim() >> cpu.registers.current().0 & 1 != 0
            && let Some(it) = interruptions.last_mut().filter(|it| it.has_new_wim)
            && it.index + 1 == waiting.len()
            && let own = waiting[it.index].level + 1
            // It may have gone all round the windows, to copy them.
            && (own - *level) % isize::from(cpu.registers.count()) == 0
        {
            (it.is_abandoned, *level, self.popped_to) = (true, own, None);
            self.shared.revision += 1;
        }
    }

    /// Ends the youngest interruption, or lands wherever its handler has sent control.
    pub(super) fn resume(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        (self.pending, self.has_changed_stack, self.popped_to) = (None, false, None);
        let is_own = self.chain.interruption_at(cpu.sp()).is_some();
        // Needed for NuttX, which switches by `rett`. Test: `switch-by-trap.s`.
        if !is_own && let Some(chain) = self.shared.suspended.take_interrupted(cpu.sp()) {
            self.switch_to(chain, cpu, memory);
        }
        let Some(Interruption { index, npc, o7, pending, has_changed_stack, popped_to, .. }) =
            self.chain.interruption_at(cpu.sp())
        else {
            return Some(self.land_anywhere(site, cpu, memory));
        };
        let pc = self.chain.waiting[index].pc;
        let frames = self.chain.unwind_to(index);
        (self.has_changed_stack, self.popped_to) = (has_changed_stack, popped_to);
        let new_o7 = cpu.address_in(Reg::O7);
        let transfer = if cpu.pc == pc {
            self.pending = pending;
            None
        } else if new_o7 != o7 && (-8..=4).contains(&new_o7.since(pc)) {
            // It has made a call, which returns to where the interruption came.
            // Needed for a signal handler that plants a call. Test:
            // `the_truth_follows_a_handler_that_changes_the_pc`.
            Some(ControlTransfer { site: new_o7, kind: TransferKind::IndirectCall })
        } else if cpu.pc == npc {
            // The handler has done the work of the instruction, which may be a delay slot.
            // Needed for a handler that emulates instructions. Test: `trap-in-delay-slot.s`.
            pending
        } else {
            // It has jumped, or returned for the function. A call under way never arrives.
            // Needed for a signal handler that sends control to a stub. Test:
            // `the_truth_follows_a_handler_that_changes_the_pc`.
            Some(ControlTransfer { site: pc, kind: TransferKind::Jump })
        };
        let frames = match transfer.and_then(|transfer| self.land(transfer, cpu, memory)) {
            Some(Event::Return { frames: more, .. }) => frames + more,
            _ => frames,
        };
        Some(match is_own {
            true => Event::Return { site, target: cpu.pc, frames },
            false => Event::Switch { site, target: cpu.pc, fresh: false },
        })
    }
}
