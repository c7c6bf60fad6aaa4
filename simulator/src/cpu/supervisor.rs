//! The V8 registers that only a supervisor sees: the PSR and the TBR.

use sparcwalk_isa::Addr;
use sparcwalk_walker::WindowId;

use super::Cpu;

/// The `impl` and `ver` fields of a LEON3.
const PSR_LEON3: u32 = 0xf3 << 24;
const PSR_ICC_SHIFT: u32 = 20;
const PSR_EF: u32 = 1 << 12;
const PSR_PIL_SHIFT: u32 = 8;
const PSR_S: u32 = 1 << 7;
const PSR_PS: u32 = 1 << 6;
const PSR_ET: u32 = 1 << 5;
const PSR_CWP: u32 = 0x1f;

const TBR_BASE: u32 = 0xffff_f000;

/// The fields of the PSR and TBR that a user program does without.
#[derive(Clone, Copy)]
pub struct Supervisor {
    /// Whether the guest handles its own traps. If not, the other fields never change.
    pub is_guest: bool,
    /// PSR.S.
    pub active: bool,
    /// PSR.PS.
    pub was_active: bool,
    /// PSR.ET.
    pub traps_enabled: bool,
    /// PSR.EF.
    pub fpu_enabled: bool,
    /// PSR.PIL.
    pub interrupt_level: u8,
    /// TBR.TBA, in place.
    pub trap_base: u32,
    /// TBR.tt.
    pub trap_type: u8,
    /// How many traps have entered the table.
    pub traps_taken: u64,
}

impl Supervisor {
    /// As a kernel leaves them for a process.
    pub const HOSTED: Supervisor = Supervisor {
        is_guest: false,
        active: false,
        was_active: false,
        traps_enabled: true,
        fpu_enabled: true,
        interrupt_level: 0,
        trap_base: 0,
        trap_type: 0,
        traps_taken: 0,
    };

    /// As a reset leaves them.
    pub const RESET: Supervisor = Supervisor {
        is_guest: true,
        active: true,
        was_active: true,
        traps_enabled: false,
        fpu_enabled: false,
        ..Supervisor::HOSTED
    };

    /// `%tbr`.
    pub fn tbr(&self) -> u32 {
        self.trap_base | u32::from(self.trap_type) << 4
    }

    /// Only the base can be written.
    pub fn write_tbr(&mut self, value: u32) {
        self.trap_base = value & TBR_BASE;
    }

    /// Where the trap table lies, if the guest has one.
    pub fn trap_table(&self) -> Option<Addr> {
        self.is_guest.then_some(Addr(self.trap_base.into()))
    }
}

impl Cpu {
    /// `%psr`.
    pub fn psr(&self) -> u32 {
        let flag = |set: bool, bit: u32| if set { bit } else { 0 };
        let state = &self.supervisor;
        PSR_LEON3
            | u32::from(self.ccr & 0xf) << PSR_ICC_SHIFT
            | flag(state.fpu_enabled, PSR_EF)
            | u32::from(state.interrupt_level) << PSR_PIL_SHIFT
            | flag(state.active, PSR_S)
            | flag(state.was_active, PSR_PS)
            | flag(state.traps_enabled, PSR_ET)
            | u32::from(self.registers.current().0)
    }

    /// `false`, with nothing changed, if the value names a window that does not exist.
    pub fn write_psr(&mut self, value: u32) -> bool {
        let window = WindowId((value & PSR_CWP) as u8);
        if window.0 >= self.registers.count() {
            return false;
        }
        self.registers.switch_to(window);
        self.ccr = (value >> PSR_ICC_SHIFT) as u8 & 0xf;
        self.supervisor = Supervisor {
            active: value & PSR_S != 0,
            was_active: value & PSR_PS != 0,
            traps_enabled: value & PSR_ET != 0,
            fpu_enabled: value & PSR_EF != 0,
            interrupt_level: (value >> PSR_PIL_SHIFT) as u8 & 0xf,
            ..self.supervisor
        };
        true
    }
}
