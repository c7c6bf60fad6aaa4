//! Stacks that a program copies away and back, as greenlet and Ruby's continuations do.
//!
//! A copy needs a flush first, so the frames are remembered at each flush that the program asks
//! for. If control later returns into one of them, and memory holds its links again, it is back.

use std::sync::Arc;

use sparcwalk_isa::{Abi, Reg};

use super::{
    TrueStack,
    chain::Chain,
    window::{LINK_REGISTERS, LINK_SLOTS, saved},
};
use crate::{cpu::Cpu, memory::Memory};

/// The most stacks that are remembered, and the most frames in each.
const MOST_COPIES: usize = 256;
const MOST_FRAMES: usize = 256;

impl Chain {
    /// The youngest spilled windows that are older than the one at `level`, if that is current.
    fn spilled_below(&self, level: isize, cpu: &Cpu) -> impl Iterator<Item = isize> + use<> {
        (self.first_level()..level - isize::from(cpu.registers.restorable()))
            .rev()
            .take(MOST_FRAMES)
    }

    /// Whether, with control in the frame at `index`, the older frames are linked as they were.
    pub fn is_in_memory(&self, index: usize, cpu: &Cpu, memory: &Memory) -> bool {
        let (abi, level) = (Abi::of(cpu.arch), self.waiting[index].level);
        let is_linked = |level: isize, links: [u64; 2]| {
            let links = links.map(|value| cpu.address(value));
            self.record(level - 1).is_none_or(|older| older.link_addresses(cpu) == links)
        };
        is_linked(level, LINK_REGISTERS.map(|reg| cpu.get(reg)))
            && self.spilled_below(level, cpu).all(|level| {
                self.record(level).is_none_or(|window| {
                    is_linked(
                        level,
                        LINK_SLOTS.map(|slot| saved(window.sp(abi), slot, abi, memory)),
                    )
                })
            })
    }
}

impl TrueStack {
    /// The copy that control returns into, and the frame.
    pub(super) fn find_copy(&self, cpu: &Cpu, memory: &Memory) -> Option<(Chain, usize)> {
        self.shared.copies.iter().rev().find_map(|chain| {
            let index = chain.landing_frame(cpu)?;
            // Needed for greenlet, whose stacks all wait at one call. Test: `copied-over.s`.
            let is_back =
                chain.waiting[index].returns_to(cpu.pc) && chain.is_in_memory(index, cpu, memory);
            is_back.then(|| (Chain::clone(chain), index))
        })
    }

    /// The program has asked for its windows to be flushed.
    pub(crate) fn note_flush(&mut self) {
        let (chain, copies) = (&mut self.chain, &mut self.shared.copies);
        if chain.size() > MOST_FRAMES {
            return;
        }
        let known = copies.iter().rposition(|copy| *copy.waiting == *chain.waiting);
        let copy = known.and_then(|index| copies.remove(index));
        if copies.len() == MOST_COPIES {
            copies.pop_front();
        }
        copies.push_back(copy.unwrap_or_else(|| Arc::new(chain.without_leftovers())));
    }

    /// Takes in what was stored to the save areas of the stack in use while it was not.
    // Needed for greenlet. Test: `walks_are_exact_however_tasks_take_turns`.
    pub(super) fn reread_save_areas(&mut self, cpu: &Cpu, memory: &Memory) {
        let abi = Abi::of(cpu.arch);
        for level in self.chain.spilled_below(self.chain.level, cpu) {
            let Some(&window) = self.chain.window(level) else { continue };
            for (slot, (reg, known)) in Reg::windowed().zip(window.registers).enumerate() {
                let value = saved(window.sp(abi), slot, abi, memory);
                if cpu.address(value) != cpu.address(known) {
                    self.note_change(level, reg, value, cpu);
                }
            }
        }
    }
}
