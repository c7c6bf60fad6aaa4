//! What a managed runtime does to a stack: it patches return addresses, and makes several frames of one.

use std::sync::Arc;

use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_walker::Location;

use super::{
    TrueStack,
    chain::{Chain, Reason, Waiting},
    window::{LINK_REGISTERS, LINK_SLOTS, saved},
};
use crate::{cpu::Cpu, memory::Memory};

/// A frame that has been built from outside, and waits for its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlantedFrame {
    /// The call that it seems to have made.
    pub pc: Addr,
    /// Its true sp, at which its window is saved.
    pub sp: Addr,
    /// Its true sp as its callee will give it back.
    pub unextended_sp: Addr,
}

impl TrueStack {
    pub(super) fn change_deopt_handlers(&mut self, gone: &[Addr], new: &[Addr]) {
        for pc in gone {
            Arc::make_mut(&mut self.shared.deopt_handlers).remove(pc);
        }
        new.iter().for_each(|pc| self.add_deopt_handler(*pc));
    }

    pub(super) fn adopt_frames(&mut self, frames: &[PlantedFrame], cpu: &Cpu, memory: &Memory) {
        let (abi, chain) = (Abi::of(cpu.arch), &mut self.chain);
        chain.level = chain.waiting.last().map_or(0, |caller| caller.level + 1);
        let leave = |link: [u64; 2], chain: &mut Chain| {
            if let Some(window) = chain.window_mut(chain.level - 1) {
                window.link = link;
            }
        };
        for frame in frames {
            let registers: [u64; 16] =
                std::array::from_fn(|slot| saved(frame.sp, slot, abi, memory));
            leave(LINK_SLOTS.map(|slot| registers[slot]), chain);
            chain.push(frame.pc, frame.unextended_sp, Reason::Call);
            chain.leave_window(&registers, [0; 2]);
        }
        leave(LINK_REGISTERS.map(|reg| cpu.get(reg)), chain);
        (chain.broken, self.has_changed_stack) = (None, false);
    }

    pub(super) fn adopt_write(
        &mut self,
        location: Location,
        size: u64,
        cpu: &Cpu,
        memory: &Memory,
    ) {
        match location {
            Location::SaveArea(address) | Location::Memory(address) => {
                self.note_store_above(address, size, cpu, memory);
            }
            Location::Window(window, reg) if reg.number() >= 16 => {
                let file = &cpu.registers;
                let mut ages = 1..=file.restorable();
                if let Some(age) = ages.find(|age| file.older(file.current(), *age) == window) {
                    let level = self.chain.level - isize::from(age);
                    self.note_change(level, reg, file.get_in(window, reg), cpu);
                }
            }
            _ => {}
        }
    }

    /// Adds a place that deoptimized frames return to.
    pub fn add_deopt_handler(&mut self, pc: Addr) {
        Arc::make_mut(&mut self.shared.deopt_handlers).insert(pc);
    }

    /// Whether `pc` is such a place.
    pub fn is_deopt_handler(&self, pc: Addr) -> bool {
        self.shared.deopt_handlers.contains(&pc)
    }

    /// Whether code has taken down its own window and built more than one in its place.
    pub fn is_rebuilding(&self) -> bool {
        self.popped_to.is_some_and(|lowest| self.chain.level > lowest + 1)
    }

    /// Whether a deopt handler has given up its frame, and begun the first in its place.
    // Needed for a runtime with an unpacker of its own. Test:
    // `scenarios/managed/truth-own-unpacker.json`.
    pub(super) fn is_unpacking(&self, cpu: &Cpu) -> bool {
        const HANDLER_REACH: i64 = 64;
        self.popped_to.is_some_and(|lowest| self.chain.level > lowest)
            && (0..HANDLER_REACH).any(|back| self.is_deopt_handler(cpu.pc.offset(-4 * back)))
    }

    /// As control lands, makes a frame of each window that has been built since `restore` led to
    /// the level `lowest`. That is how a guest unpacks a frame: the links are planted by now.
    // Needed for a runtime's own unpacker. Test: `scenarios/managed/truth-own-unpacker.json`.
    #[cold]
    pub(super) fn adopt_windows(&mut self, lowest: isize, cpu: &Cpu) {
        self.shared.revision += 1;
        let (abi, chain) = (Abi::of(cpu.arch), &mut self.chain);
        let kept = chain.waiting.partition_point(|frame| frame.level <= lowest);
        if chain.waiting[kept..].iter().any(|frame| frame.reason != Reason::Call) {
            return;
        }
        chain.waiting.truncate(kept);
        for level in lowest + 1..chain.level {
            let callee = chain.window(level + 1).map_or(cpu.get(Reg::I7), |it| it.registers[15]);
            let Some(window) = chain.window_mut(level) else { return };
            window.link[1] = callee;
            let (pc, sp) = (cpu.address(callee), window.sp(abi));
            chain.waiting.push(Waiting::new(pc, sp, level, Reason::Call));
        }
    }
}
