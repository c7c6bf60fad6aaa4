//! Notices when a non-local jump has begun to take the stack apart.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Instruction, Reg};

use super::{
    TrueStack,
    chain::{Reason, Waiting},
    plain::{RESTORE_IN_FRAME, RESTORE_TO_CALLER},
};
use crate::{cpu::Cpu, memory::Memory};

/// Where `%i6` and `%i7` begin among a window's locals and ins.
const LINK_SLOT: usize = 14;
/// An sp further than this below its caller's, with no window between, is taken for another stack.
const FLAT_FRAME_LIMIT: i64 = 1 << 20;

impl TrueStack {
    /// Whether a link between live frames is gone, and control has yet to land.
    pub fn in_transit(&self, cpu: &Cpu) -> bool {
        let has_left_trap_window = (self.chain.waiting.last())
            .is_some_and(|frame| frame.reason == Reason::Trap && self.chain.level <= frame.level);
        self.chain.broken.is_some()
            || has_left_trap_window
            || self.has_left_frame()
            || self.is_rebuilding()
            || self.has_lost_caller(cpu)
    }

    /// Whether a `restore` has gone past the caller's window, or to another stack.
    #[inline]
    pub fn has_left_frame(&self) -> bool {
        match self.chain.waiting.last() {
            // A trap handler may visit any window, and leaves by `rett`.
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
        let [fp, i7] = [Reg::FP, Reg::I7].map(|reg| cpu.address(cpu.get(reg)));
        let is_kept = |link: [u64; 2]| {
            cpu.address(link[0]) == fp
                && (cpu.address(link[1]) == i7 || self.is_deopt_handler(i7.plus(8)))
        };
        if caller.has_link && caller.level == self.chain.level {
            // Code with a frame but no window saves these two as it does any other register.
            let has_frame = (1..=FLAT_FRAME_LIMIT).contains(&caller.sp.since(cpu.sp()));
            return cpu.sp() > caller.sp || !is_kept(caller.link.map(|it| it.0)) && !has_frame;
        }
        let parent = self.chain.window(self.chain.level - 1);
        // A non-local `goto` into the caller takes that frame's sp while it still has its window.
        let has_callers_sp = cpu.sp() == caller.sp && self.chain.level > caller.level;
        cpu.sp() > caller.sp || has_callers_sp || parent.is_some_and(|parent| !is_kept(parent.link))
    }

    /// A `restore` or `return` has just executed.
    #[inline(always)]
    pub(super) fn note_restore(&mut self, cpu: &Cpu) {
        self.chain.level -= 1;
        let level = self.chain.level;
        // A runtime's callee gives back the sp that its caller had before it was lowered.
        if !self.passes(RESTORE_TO_CALLER, cpu) && !self.passes(RESTORE_IN_FRAME, cpu) {
            let left = usize::try_from(level).ok().and_then(|at| self.chain.windows.get(at));
            self.has_changed_stack |= left
                .is_some_and(|it| cpu.address(it.link[0]) != cpu.address(cpu.get(Reg::SP)))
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
        let fp = BiasedSp(cpu.get(Reg::FP)).address(Abi::of(cpu.arch));
        let is_above = |caller: &Waiting| address >= caller.sp || address >= fp && fp > cpu.sp();
        if self.chain.waiting.last().is_some_and(is_above) && self.is_among_spills(address, cpu) {
            self.note_store_above(address, size, cpu, memory);
        }
    }

    /// Whether an address lies between the save areas of the youngest spilled window and the oldest.
    fn is_among_spills(&self, address: Addr, cpu: &Cpu) -> bool {
        let (abi, chain) = (Abi::of(cpu.arch), &self.chain);
        let sp = |level| chain.window(level).map(|window| BiasedSp(window.link[0]).address(abi));
        sp(chain.level - 1 - isize::from(cpu.registers.restorable()))
            .is_some_and(|sp| sp <= address)
            && sp(chain.first_level()).is_some_and(|sp| address < sp.plus(abi.save_area_size()))
    }

    /// A store to the save area of a spilled window changes the registers of its frame.
    #[inline(never)]
    pub(super) fn note_store_above(&mut self, at: Addr, size: u64, cpu: &Cpu, memory: &Memory) {
        let abi = Abi::of(cpu.arch);
        let Some((level, sp)) = self.chain.window_saved_at(at, abi) else { return };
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
        let chain = &mut self.chain;
        let index = chain.waiting.partition_point(|frame| frame.level < level);
        let first_link = chain.window(level - 1).map(|parent| cpu.address(parent.link[1]));
        let Some(window) = chain.window_mut(level) else { return };
        let kept = &mut window.registers[reg.number() - 16];
        let Some(link) = (reg.number() - 16).checked_sub(LINK_SLOT) else { return *kept = value };
        if reg == Reg::I7 && (is_handler || first_link == Some(cpu.address(value))) {
            *kept = value;
        }
        window.is_lost[link] = cpu.address(*kept) != cpu.address(value);
        if window.is_lost.contains(&true) && index < chain.waiting.len() {
            chain.broken = Some(chain.broken.map_or(index, |broken| broken.min(index)));
        } else {
            chain.broken.take_if(|broken| *broken == index);
        }
    }
}

/// One word of the save area at `sp`, or 0 if it cannot be read.
pub(super) fn saved(sp: Addr, slot: usize, abi: Abi, memory: &Memory) -> u64 {
    let mut bytes = [0; 8];
    let place = sp.plus(slot as u64 * abi.word());
    let read = memory.read(place, &mut bytes[8 - abi.word() as usize..]);
    read.map_or(0, |()| u64::from_be_bytes(bytes))
}
