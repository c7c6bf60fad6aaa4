use sparcwalk_frames::{Addr, WindowId};
use sparcwalk_isa::Reg;
use sparcwalk_program::Image;

use crate::{Config, Fault, LoadError, Stats, Stop, ThreadView};
use crate::{environment::Environment, hardware::Hardware, linux};

/// A processor, its memory and the environment around a program.
///
/// A clone is a checkpoint: it shares each page with the original until either writes to it.
#[derive(Clone)]
pub struct Machine {
    pub(crate) hardware: Hardware,
    pub(crate) environment: Box<dyn Environment>,
    /// How the program ended, once it has exited or been killed.
    pub(crate) end: Option<Stop>,
}

impl Machine {
    /// A Linux process that is about to execute the image's entry point.
    pub fn linux(image: &Image, config: &Config) -> Result<Machine, LoadError> {
        let (hardware, process) = linux::load(image, config)?;
        Ok(Machine { hardware, environment: Box::new(process), end: None })
    }

    /// Counts since the program began.
    #[inline]
    pub fn stats(&self) -> Stats {
        self.hardware.stats
    }

    /// The running thread.
    #[inline]
    pub fn thread(&self) -> ThreadView<'_> {
        let Hardware { cpu, thread, memory, .. } = &self.hardware;
        ThreadView { cpu, thread, memory }
    }

    /// Spills every window but the current one, or none if any of them cannot be.
    pub fn flush_windows(&mut self) -> Result<(), Fault> {
        let result = self.hardware.flush_older_windows();
        self.hardware.events.clear();
        result.map_err(|cause| Fault { pc: self.hardware.cpu.pc, cause })
    }

    /// Writes a register as the current window shows it.
    pub fn set_register(&mut self, reg: Reg, value: u64) {
        self.hardware.cpu.set(reg, value);
    }

    /// Writes a register as `window` shows it.
    pub fn set_window_register(&mut self, window: WindowId, reg: Reg, value: u64) {
        self.hardware.cpu.registers.set_in(window, reg, value);
    }

    /// Writes memory, code included, whatever its permissions; `false` if any of it is unmapped.
    pub fn write_memory(&mut self, address: Addr, bytes: &[u8]) -> bool {
        self.hardware.memory.patch(address, bytes)
    }

    /// Moves execution to `pc`, and from there to `npc`.
    pub fn set_pc(&mut self, pc: Addr, npc: Addr) {
        let Hardware { cpu, thread, .. } = &mut self.hardware;
        if let Some(truth) = &mut thread.truth
            && pc != cpu.pc
        {
            truth.cancel_transfer();
        }
        (cpu.pc, cpu.npc) = (cpu.address(pc.0), cpu.address(npc.0));
    }
}
