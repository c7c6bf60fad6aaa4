//! What only a debugger reads and writes.

use sparcwalk_isa::{Addr, FloatReg, Reg, decode};
use sparcwalk_walker::{Target, WindowId};

use crate::{DataAccess, Machine, ThreadView, access::MemoryUse, cpu::Cpu};

/// Any register of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnyRegister {
    /// An integer register, as a window shows it.
    Integer(WindowId, Reg),
    /// One word of the floating-point registers.
    Float(FloatReg),
    /// `%pc`.
    Pc,
    /// `%npc`.
    Npc,
    /// `%y`.
    Y,
    /// `%fsr`.
    Fsr,
    /// `%psr`. A process can change only its condition codes.
    Psr,
    /// `%wim`, which a process cannot change.
    Wim,
    /// `%tbr`, which a process cannot change.
    Tbr,
    /// `%ccr`.
    Ccr,
    /// `%asi`.
    Asi,
    /// `%fprs`.
    Fprs,
}

impl ThreadView<'_> {
    /// The value of a register.
    pub fn any_register(&self, register: AnyRegister) -> u64 {
        let cpu = self.cpu;
        match register {
            AnyRegister::Integer(window, reg) => cpu.registers.get_in(window, reg),
            AnyRegister::Float(reg) => cpu.fpu.word(reg).into(),
            AnyRegister::Pc => cpu.pc.0,
            AnyRegister::Npc => cpu.npc.0,
            AnyRegister::Y => cpu.y.into(),
            AnyRegister::Fsr => cpu.fpu.fsr(),
            AnyRegister::Psr => cpu.psr().into(),
            AnyRegister::Wim => cpu.registers.wim().into(),
            AnyRegister::Tbr => cpu.supervisor.tbr().into(),
            AnyRegister::Ccr => cpu.ccr.into(),
            AnyRegister::Asi => cpu.asi.into(),
            AnyRegister::Fprs => cpu.fprs.into(),
        }
    }

    /// The window that instructions name.
    pub fn current_window(&self) -> WindowId {
        self.cpu.registers.current()
    }

    /// What the instruction at the pc is about to load or store.
    pub fn next_access(&self) -> Option<DataAccess> {
        let insn = decode(self.read_u32(self.cpu.pc)?, self.cpu.arch)?;
        MemoryUse::of(insn, self.cpu)
            .map(|used| DataAccess { range: used.range(), reads: used.loads })
    }
}

impl Machine {
    /// Whether the program has exited or been killed, so that no change can make it go on.
    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// The signal whose handler was last entered, if any was since the last call.
    pub fn take_handled_signal(&mut self) -> Option<u8> {
        self.hardware.handled_signal.take()
    }

    /// Writes a register of any thread. Bits that it does not let be written stay as they are.
    pub fn set_any_register(&mut self, thread: u32, register: AnyRegister, value: u64) {
        let is_running = thread == self.hardware.thread.id;
        if is_running && matches!(register, AnyRegister::Pc | AnyRegister::Integer(_, Reg::SP)) {
            self.hardware.thread.truth.iter_mut().for_each(|truth| truth.note_debugger_move());
        }
        if !is_running {
            if let Some(parked) = self.hardware.parked.get_mut(&thread) {
                parked.0.set_any(register, value);
            }
        } else if register == AnyRegister::Pc {
            self.set_pc(Addr(value), self.hardware.cpu.npc);
        } else {
            self.hardware.cpu.set_any(register, value);
            // A supervisor's `%psr` may now let an interrupt in.
            if register == AnyRegister::Psr && self.hardware.cpu.supervisor.is_guest {
                self.hardware.wake_at = self.hardware.stats.instructions + 1;
            }
        }
    }
}

impl Cpu {
    fn set_any(&mut self, register: AnyRegister, value: u64) {
        let is_supervisor = self.supervisor.is_guest;
        match register {
            AnyRegister::Integer(window, reg) => self.registers.set_in(window, reg, value),
            AnyRegister::Float(reg) => self.fpu.set_word(reg, value as u32),
            AnyRegister::Pc => self.pc = self.address(value),
            AnyRegister::Npc => self.npc = self.address(value),
            AnyRegister::Y => self.y = value as u32,
            AnyRegister::Fsr => self.fpu.load_fsr(value, self.arch.is_64_bit()),
            AnyRegister::Psr if is_supervisor => _ = self.write_psr(value as u32),
            AnyRegister::Psr => self.ccr = self.ccr & 0xf0 | (value >> 20) as u8 & 0xf,
            AnyRegister::Wim if is_supervisor => self.registers.write_wim(value as u32),
            AnyRegister::Tbr if is_supervisor => self.supervisor.write_tbr(value as u32),
            AnyRegister::Wim | AnyRegister::Tbr => {}
            AnyRegister::Ccr => self.ccr = value as u8,
            AnyRegister::Asi => self.asi = value as u8,
            AnyRegister::Fprs => self.fprs = value as u8 & 7,
        }
    }
}
