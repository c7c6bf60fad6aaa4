//! Signals, traps and the kernel's context switches: transfers that no call or jump shows.

use sparcwalk_frames::Addr;
use sparcwalk_isa::{Op, Reg, decode};

use super::chain::{Interruption, Reason, SEARCHED};
use super::{Transfer, TransferKind, TrueStack};
use crate::{Event, cpu::Cpu, hardware::Hardware, memory::Memory};

/// How many instructions are searched for the return of a leaf that saves a context.
const LEAF_REACH: u64 = 64;
/// The most such leaves that are remembered.
const LEAF_LIMIT: usize = 4096;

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
        self.note_depth();
    }

    /// Call this when the kernel saves a context for the program.
    pub fn note_context_saved(&mut self) {
        if let Some(truth) = &mut self.thread.truth
            && let Some(caller) = truth.chain.waiting.last()
            && caller.level == truth.chain.level
            && truth.common.capturing_leaves.len() < LEAF_LIMIT
        {
            let (start, arch) = (self.cpu.npc, self.cpu.arch);
            let jumps = |at: &Addr| {
                let mut word = [0; 4];
                let insn = self
                    .memory
                    .read(*at, &mut word)
                    .ok()
                    .and_then(|()| decode(u32::from_be_bytes(word), arch));
                insn.is_none_or(|insn| insn.op() == Op::Jmpl)
            };
            let end = (0..LEAF_REACH).map(|index| start.plus(4 * index)).find(jumps);
            truth.common.capturing_leaves.insert(start, end.unwrap_or(start));
        }
    }

    /// Call this once the instruction at `site`, whose sp was `old_sp`, has loaded a context.
    pub fn note_context_loaded(&mut self, site: Addr, old_sp: Addr) {
        let Some(truth) = &mut self.thread.truth else { return };
        let cpu = &self.cpu;
        (truth.pending, truth.popped_to) = (None, None);
        let in_leaf = truth.chain.waiting.last().is_some_and(|caller| caller.sp == old_sp);
        if cpu.sp() == old_sp && !in_leaf {
            return;
        }
        self.events.push(truth.land_anywhere(site, cpu, &self.memory));
        let leaf = truth.common.capturing_leaves.range(..=cpu.pc).next_back();
        if leaf.is_some_and(|(_, end)| cpu.pc <= *end) {
            truth.chain.push(cpu.address(cpu.get(Reg::O7)), cpu.sp(), Reason::Call);
        }
        self.note_depth();
    }
}

impl TrueStack {
    fn interrupt(&mut self, reason: Reason, cpu: &mut Cpu) {
        let (index, in_transit) = (self.chain.waiting.len(), self.in_transit(cpu));
        let (pending, derailed) = (self.pending.take(), std::mem::take(&mut self.derailed));
        let popped_to = self.popped_to.take();
        if self.chain.push(cpu.pc, cpu.sp(), reason) {
            let (npc, link) = (cpu.npc, cpu.address(cpu.get(Reg::O7)));
            self.chain.interruptions.push(Interruption {
                index,
                npc,
                link,
                pending,
                derailed,
                popped_to,
            });
            self.chain.broken = self.chain.broken.or(in_transit.then_some(index));
        }
        // A trap enters the next window, and a signal goes on in a copy of this one.
        let link = if reason == Reason::Trap { [Reg::SP, Reg::O7] } else { [Reg::FP, Reg::I7] };
        let link = link.map(|reg| cpu.get(reg));
        self.chain.leave_window(cpu.registers.contents_mut(cpu.registers.current()), link);
    }

    /// Ends the youngest interruption, or lands wherever its handler has sent control.
    pub(super) fn resume(&mut self, site: Addr, cpu: &Cpu, memory: &Memory) -> Option<Event> {
        (self.pending, self.derailed, self.popped_to) = (None, false, None);
        if self.interruption_at(cpu.sp()).is_none()
            && let Some(chain) = self.common.suspended.take_interrupted(cpu.sp())
        {
            self.switch_to(chain);
        }
        let Some(Interruption { index, npc, link, pending, derailed, popped_to }) =
            self.interruption_at(cpu.sp())
        else {
            return Some(self.land_anywhere(site, cpu, memory));
        };
        let pc = self.chain.waiting[index].pc;
        let frames = self.chain.unwind_to(index);
        (self.derailed, self.popped_to) = (derailed, popped_to);
        let new_link = cpu.address(cpu.get(Reg::O7));
        let transfer = if cpu.pc == pc {
            self.pending = pending;
            None
        } else if new_link != link && (-8..=4).contains(&new_link.since(pc)) {
            // It has made a call, which returns to where the interruption came.
            Some(Transfer { site: new_link, kind: TransferKind::IndirectCall })
        } else if cpu.pc == npc {
            // The handler has done the work of the instruction, which may be a delay slot.
            pending
        } else {
            // It has jumped, or returned for the function. A call under way never arrives.
            let jump = Transfer { site: pc, kind: TransferKind::Jump };
            pending.filter(|it| it.kind == TransferKind::Return).or(Some(jump))
        };
        let frames = match transfer.and_then(|transfer| self.land(transfer, cpu, memory)) {
            Some(Event::Return { frames: more, .. }) => frames + more,
            _ => frames,
        };
        Some(Event::Return { site, target: cpu.pc, frames })
    }

    fn interruption_at(&self, sp: Addr) -> Option<Interruption> {
        let mut youngest_first = self.chain.interruptions.iter().rev().take(SEARCHED).copied();
        youngest_first.find(|interruption| self.chain.waiting[interruption.index].sp == sp)
    }
}
