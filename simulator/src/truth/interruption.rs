//! Signals, traps and the kernel's context switches: transfers that no call or jump shows.

use sparcwalk_frames::Addr;
use sparcwalk_isa::Reg;

use super::TrueStack;
use super::chain::{Interruption, Reason};
use crate::{Event, cpu::Cpu, hardware::Hardware, memory::Memory};

impl Hardware {
    /// Call this before the processor leaves for a trap handler.
    pub fn note_trap(&mut self) {
        if let Some(truth) = &mut self.thread.truth {
            truth.interrupt(Reason::Trap, &mut self.cpu);
        }
        self.note_depth();
    }

    /// Call this before the processor leaves for a signal handler, with its `%o7` and true sp.
    pub fn note_signal(&mut self, link: Addr, sp: Addr) {
        if let Some(truth) = &mut self.thread.truth {
            truth.interrupt(Reason::Signal, &mut self.cpu);
            truth.chain.push(link, sp, Reason::Call);
        }
        self.note_depth();
    }

    /// Call this once the instruction at `site` has ended a handler and the registers are back.
    /// The environment then answers `Answer::Diverted`.
    pub fn note_resumption(&mut self, site: Addr) {
        if let Some(truth) = &mut self.thread.truth {
            self.events.extend(truth.resume(site, &self.cpu, &self.memory));
        }
    }

    /// Call this when the kernel saves a context for the program.
    pub fn note_context_saved(&mut self) {
        if let Some(truth) = &mut self.thread.truth
            && let Some(caller) = truth.chain.waiting.last()
            && caller.level == truth.chain.level
        {
            truth.common.capturing_calls.insert(caller.pc);
        }
    }

    /// Call this once the instruction at `site`, whose sp was `old_sp`, has loaded a context.
    pub fn note_context_loaded(&mut self, site: Addr, old_sp: Addr) {
        let Some(truth) = &mut self.thread.truth else { return };
        let cpu = &self.cpu;
        truth.pending = None;
        let in_leaf = truth.chain.waiting.last().is_some_and(|caller| caller.sp == old_sp);
        if cpu.sp() == old_sp && !in_leaf {
            return;
        }
        self.events.push(truth.land_anywhere(site, cpu, &self.memory));
        let link = cpu.address(cpu.get(Reg::O7));
        if truth.common.capturing_calls.contains(&link)
            && cpu.pc != link.plus(8)
            && truth.chain.waiting.last().is_none_or(|caller| caller.sp != cpu.sp())
        {
            truth.chain.push(link, cpu.sp(), Reason::Call);
        }
        self.note_depth();
    }
}

impl TrueStack {
    fn interrupt(&mut self, reason: Reason, cpu: &mut Cpu) {
        let (index, in_transit) = (self.chain.waiting.len(), self.in_transit(cpu));
        let (pending, derailed) = (self.pending.take(), std::mem::take(&mut self.derailed));
        if self.chain.push(cpu.pc, cpu.sp(), reason) {
            self.chain.interruptions.push(Interruption { index, pending, derailed });
            self.chain.broken = self.chain.broken.or(in_transit.then_some(index));
        }
        let link = [cpu.get(Reg::SP), cpu.get(Reg::O7)];
        self.chain.leave_window(cpu.registers.contents_mut(cpu.registers.current()), link);
    }

    /// Ends the youngest interruption, or lands wherever its handler has sent control.
    pub(super) fn resume(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        (self.pending, self.derailed) = (None, false);
        if self.interruption_at(cpu.sp()).is_none()
            && let Some(chain) = self.common.suspended.take_interrupted(cpu.sp())
        {
            self.switch_to(chain);
        }
        let Some(Interruption { index, pending, derailed }) = self.interruption_at(cpu.sp()) else {
            return Some(self.land_anywhere(site, cpu, memory));
        };
        let is_retried = self.chain.waiting[index].pc == cpu.pc;
        let frames = self.chain.unwind_to(index);
        self.derailed = derailed;
        match pending {
            _ if is_retried => self.pending = pending,
            // The handler has done the work of a delay slot.
            Some(transfer) => drop(self.land(transfer, cpu, memory)),
            None => {}
        }
        Some(Event::Return { site, target: cpu.pc, frames })
    }

    fn interruption_at(&self, sp: Addr) -> Option<Interruption> {
        let mut youngest_first = self.chain.interruptions.iter().rev().copied();
        youngest_first.find(|interruption| self.chain.waiting[interruption.index].sp == sp)
    }
}
