//! Interrupts that the program never asked for.

use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Reg};
use sparcwalk_simulator::{Hardware, PAGE_SIZE};

use crate::{Board, HIGHEST_LEVEL};

/// Between the PROM and RAM, where a LEON has nothing or its I/O.
const UNUSED: std::ops::Range<u64> = 0x1000_0000..0x4000_0000;
const SMALLEST_FRAME: u64 = 96;

impl Board {
    /// Whether the controller passes this level on to the processor.
    pub fn unmasks(&self, level: u8) -> bool {
        level <= HIGHEST_LEVEL && self.devices.interrupts.unmasked() >> level & 1 != 0
    }

    /// Raises a line as its device would, so that it waits while the controller masks it.
    pub fn raise_line(&mut self, level: u8, hardware: &mut Hardware) {
        self.devices.interrupts.raise(1 << level.min(HIGHEST_LEVEL));
        self.take_interrupt(hardware);
        hardware.wake_at = 0;
    }
}

/// Does what an interrupt's prologue would, and calls `handler` with the saved registers as its
/// third argument. Gives the address to which it returns, and a buffer.
pub(crate) fn enter(
    handler: Addr,
    buffer_size: u64,
    hardware: &mut Hardware,
) -> Option<(Addr, Addr)> {
    let size = (PAGE_SIZE + buffer_size).next_multiple_of(PAGE_SIZE);
    let place = hardware.memory.find_free(UNUSED, size)?;
    let all = Permissions { read: true, write: true, execute: true };
    hardware.memory.map(place.clone(), all).ok()?;
    let (call, saved) = (Addr(place.start), Addr(place.start + 64));

    // As in the `pt_regs` of a 32-bit Linux.
    let cpu = &hardware.cpu;
    let (psr, pc, npc, sp) = (u64::from(cpu.psr()), cpu.pc.0, cpu.npc.0, cpu.sp());
    let registers = (0..16).map(|number| cpu.get(Reg::new(number)));
    let words = [psr, pc, npc, cpu.y.into()].into_iter().chain(registers);
    let bytes: Vec<u8> = words.flat_map(|word| (word as u32).to_be_bytes()).collect();
    hardware.memory.write(saved, &bytes).ok()?;

    if hardware.cpu.registers.save().is_err() {
        hardware.spill().ok()?;
        hardware.cpu.registers.save().ok()?;
    }
    let cpu = &mut hardware.cpu;
    // With the pc in `%i7`, the chain of frames is as if that instruction had made a call.
    let values = [
        (Reg::local(0), psr),
        (Reg::local(1), pc),
        (Reg::local(2), npc),
        (Reg::I7, pc),
        (Reg::SP, sp.0.checked_sub(SMALLEST_FRAME)?),
        (Reg::out(2), saved.0),
        (Reg::O7, call.0),
    ];
    values.into_iter().for_each(|(reg, value)| cpu.set(reg, value));
    let state = &mut cpu.supervisor;
    (state.was_active, state.active, state.interrupt_level) = (state.active, true, HIGHEST_LEVEL);
    (cpu.pc, cpu.npc) = (handler, handler.plus(4));
    Some((call.plus(8), Addr(place.start + PAGE_SIZE)))
}
