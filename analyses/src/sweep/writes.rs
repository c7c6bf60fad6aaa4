//! The memory that the steps between two points may change.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr, Op};
use sparcwalk_simulator::{Event, Hardware, Machine, Observer, Trap};

/// Past this many ranges, any memory counts as written.
const MOST_RANGES: usize = 32;

/// What has been written since it was last cleared. At first, anything may have been.
#[derive(Default)]
pub(crate) struct Writes {
    ranges: Vec<Range<Addr>>,
    is_complete: bool,
    /// A window trap has yet to show its spill or fill. If that fails, a signal is delivered.
    awaits_window: bool,
    /// A board writes no memory, and leaves traps to the guest.
    is_bare: bool,
    /// The environment has been woken, which may have interrupted the guest.
    pub has_woken: bool,
}

impl Writes {
    /// `None` if any memory may have changed, and any register.
    #[inline]
    pub fn ranges(&self) -> Option<&[Range<Addr>]> {
        (self.is_complete && !self.awaits_window).then_some(&self.ranges)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.ranges.clear();
        (self.is_complete, self.awaits_window) = (true, false);
    }

    pub fn forget(&mut self) {
        self.is_complete = false;
    }

    #[inline]
    fn add(&mut self, start: Addr, size: u64, hardware: &Hardware) {
        let (end, memory) = (Addr(start.0.saturating_add(size)), &hardware.memory);
        let is_aliased = memory.is_aliased(start) || memory.is_aliased(end.offset(-1));
        if is_aliased || self.ranges.len() == MOST_RANGES {
            self.forget();
        } else {
            self.ranges.push(start..end);
        }
    }

    /// Takes in the instruction that is about to execute.
    #[inline]
    pub fn before_step(&mut self, hardware: &mut Hardware) {
        let Ok(insn) = hardware.memory.fetch(hardware.cpu.pc, hardware.cpu.arch) else { return };
        // Among the loads and stores, this bit of `op3` marks all that write.
        if insn.bits(30, 2) != 3 || insn.bits(21, 1) == 0 {
            return;
        }
        let cpu = &hardware.cpu;
        match insn.op() {
            Op::Casa | Op::Casxa => self.add(cpu.address(cpu.get(insn.rs1())), 8, hardware),
            Op::Stqf => self.add(cpu.address_of(insn), 16, hardware),
            // An alternate space may have blocks, or other addresses.
            _ if insn.bits(23, 1) == 1 => self.forget(),
            Op::Stb | Op::Sth | Op::St | Op::Stf => self.add(cpu.address_of(insn), 4, hardware),
            _ => self.add(cpu.address_of(insn), 8, hardware),
        }
    }

    pub fn on(machine: &Machine) -> Writes {
        Writes { is_bare: machine.hardware.cpu.supervisor.is_guest, ..Writes::default() }
    }
}

impl Observer for Writes {
    #[inline]
    fn event(&mut self, machine: &Machine, event: Event) {
        if let (Event::Spill { sp, .. }, false) = (event, self.is_bare) {
            let size = Abi::of(machine.hardware.cpu.arch).save_area_size();
            self.add(sp, size, &machine.hardware);
        }
        self.awaits_window &= !matches!(event, Event::Spill { .. } | Event::Fill { .. });
    }

    fn before_environment(&mut self, trap: Option<Trap>) {
        self.has_woken |= trap.is_none();
        match trap {
            _ if self.is_bare => {}
            Some(Trap::WindowOverflow | Trap::WindowUnderflow) if !self.awaits_window => {
                self.awaits_window = true;
            }
            _ => self.forget(),
        }
    }
}
