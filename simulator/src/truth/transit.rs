//! Notices when a non-local jump has begun to take the stack apart.

use sparcwalk_frames::{Abi, Addr};
use sparcwalk_isa::{Instruction, Reg};

use super::{TrueStack, chain::Reason};
use crate::{cpu::Cpu, memory::Memory};

/// Where `%i6` and `%i7` begin among a window's locals and ins.
const LINK_SLOT: usize = 14;

impl TrueStack {
    /// Whether a link between live frames is gone, and control has yet to land.
    pub fn in_transit(&self, cpu: &Cpu) -> bool {
        let has_left_trap_window = (self.chain.waiting.last())
            .is_some_and(|frame| frame.reason == Reason::Trap && self.chain.level <= frame.level);
        self.chain.broken.is_some()
            || has_left_trap_window
            || self.has_left_frame()
            || self.has_lost_caller(cpu)
    }

    /// Whether a `restore` has gone past the caller's window, or to another stack.
    #[inline]
    pub(super) fn has_left_frame(&self) -> bool {
        match self.chain.waiting.last() {
            // A trap handler may visit any window, and leaves by `rett`.
            Some(frame) => {
                frame.reason == Reason::Call && (self.derailed || self.chain.level < frame.level)
            }
            None => self.derailed,
        }
    }

    /// Whether the youngest frame has overwritten its `%fp` or `%i7`, or put its sp above its caller.
    pub(super) fn has_lost_caller(&self, cpu: &Cpu) -> bool {
        let Some(caller) = self.chain.waiting.last().filter(|frame| frame.reason == Reason::Call)
        else {
            return false;
        };
        let link = [Reg::FP, Reg::I7].map(|reg| cpu.address(cpu.get(reg)));
        let parent = self.chain.window(self.chain.level - 1);
        cpu.sp() > caller.sp
            || parent.is_some_and(|parent| parent.link.map(|value| cpu.address(value)) != link)
    }

    /// A `restore` or `return` has just executed.
    #[inline]
    pub(super) fn note_restore(&mut self, cpu: &Cpu) {
        if let Some(window) = self.chain.window(self.chain.level - 1) {
            self.derailed |= cpu.address(window.link[0]) != cpu.address(cpu.get(Reg::SP))
                && self.chain.waiting.last().is_none_or(|frame| frame.reason == Reason::Call);
        }
        self.chain.level -= 1;
    }

    /// A store has just executed.
    #[inline(always)]
    pub(super) fn note_store(&mut self, insn: Instruction, size: u64, cpu: &Cpu, memory: &Memory) {
        let address = cpu.address(cpu.get(insn.rs1()).wrapping_add(cpu.value_of(insn.source())));
        if self.chain.waiting.last().is_some_and(|caller| address >= caller.sp) {
            self.note_store_above(address, size, cpu, memory);
        }
    }

    /// A store to the save area of a spilled window changes the registers of its frame.
    #[inline(never)]
    fn note_store_above(&mut self, address: Addr, size: u64, cpu: &Cpu, memory: &Memory) {
        let (abi, chain) = (Abi::of(cpu.arch), &mut self.chain);
        // A handler may be on another stack, so only its own frames are sure to be in order.
        let first = chain.interruptions.last().map_or(0, |interruption| interruption.index + 1);
        let index = first + chain.waiting[first..].partition_point(|frame| frame.sp > address);
        let Some(frame) = chain.waiting.get(index).copied() else { return };
        let offset = address.0.wrapping_sub(frame.sp.0);
        if offset >= abi.save_area_size()
            || chain.level - frame.level <= cpu.registers.restorable().into()
        {
            return;
        }
        let saved = |slot: usize| {
            let mut bytes = [0; 8];
            let place = frame.sp.plus(slot as u64 * abi.word());
            let read = memory.read(place, &mut bytes[8 - abi.word() as usize..]);
            read.map_or(0, |()| u64::from_be_bytes(bytes))
        };
        let Some(window) = chain.window_mut(frame.level) else { return };
        let slots = (offset / abi.word()) as usize..(offset + size).div_ceil(abi.word()) as usize;
        for slot in slots.start..slots.end.min(LINK_SLOT) {
            window.registers[slot] = saved(slot);
        }
        let is_lost = |slot: usize| cpu.address(window.registers[slot]) != Addr(saved(slot));
        if (slots.start.max(LINK_SLOT)..slots.end.min(16)).any(is_lost) {
            chain.broken = Some(chain.broken.map_or(index, |broken| broken.min(index)));
        } else if !(LINK_SLOT..16).any(is_lost) {
            chain.broken.take_if(|broken| *broken == index);
        }
    }
}
