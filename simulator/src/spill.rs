//! Moves windows between the register file and the stack, as a kernel's trap handlers do.

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Reg};
use sparcwalk_walker::WindowId;

use crate::{Access, AccessFault, Cause, Event, hardware::Hardware, trap::Trap};

/// Where a window goes, and in which format.
#[derive(Clone, Copy)]
struct SaveArea {
    sp: Addr,
    abi: Abi,
}

impl Hardware {
    fn save_area(&self, window: WindowId, access: Access) -> Result<SaveArea, AccessFault> {
        let sp = BiasedSp(self.cpu.registers.get_in(window, Reg::SP));
        let (abi, alignment) = match self.cpu.arch {
            Arch::V9 if sp.0 & 1 != 0 => (Abi::Bits64, 8),
            Arch::V9 | Arch::V8Plus => (Abi::Bits32, 4),
            // V8 handlers move two registers at a time.
            Arch::V8 => (Abi::Bits32, 8),
        };
        let sp = sp.address(abi);
        AccessFault::unless_aligned(access, sp, alignment)?;
        Ok(SaveArea { sp, abi })
    }

    /// Writes a live window to its save area, and leaves it live.
    fn store_window(&mut self, window: WindowId) -> Result<Addr, Cause> {
        let failed = |fault| Cause::Spill { window, fault };
        let SaveArea { sp, abi } = self.save_area(window, Access::Store).map_err(failed)?;
        let values = self.cpu.registers.contents_mut(window).iter();
        let mut bytes = [0; 128];
        match abi {
            Abi::Bits32 => (bytes.as_chunks_mut().0.iter_mut().zip(values))
                .for_each(|(slot, value)| *slot = (*value as u32).to_be_bytes()),
            Abi::Bits64 => (bytes.as_chunks_mut().0.iter_mut().zip(values))
                .for_each(|(slot, value)| *slot = value.to_be_bytes()),
        }
        self.memory.write(sp, &bytes[..abi.save_area_size() as usize]).map_err(failed)?;
        Ok(sp)
    }

    /// Reads a window from its save area.
    pub fn load_window(&mut self, window: WindowId) -> Result<Addr, Cause> {
        let failed = |fault| Cause::Fill { window, fault };
        let SaveArea { sp, abi } = self.save_area(window, Access::Load).map_err(failed)?;
        let mut bytes = [0; 128];
        self.memory.read(sp, &mut bytes[..abi.save_area_size() as usize]).map_err(failed)?;
        let values = self.cpu.registers.contents_mut(window).iter_mut();
        match abi {
            Abi::Bits32 => (values.zip(bytes.as_chunks().0))
                .for_each(|(value, slot)| *value = u32::from_be_bytes(*slot).into()),
            Abi::Bits64 => (values.zip(bytes.as_chunks().0))
                .for_each(|(value, slot)| *value = u64::from_be_bytes(*slot)),
        }
        Ok(sp)
    }

    /// Does what every kernel does with a trap. Gives the number of a software trap, which is left
    /// to the caller; after any other, the instruction can be retried.
    #[inline]
    pub fn serve_trap(&mut self, trap: Trap) -> Result<Option<u8>, Cause> {
        match trap {
            Trap::WindowOverflow => self.spill()?,
            Trap::WindowUnderflow => self.fill()?,
            Trap::WindowFlush => self.flush_older_windows()?,
            Trap::Software(number) => return Ok(Some(number)),
            Trap::Exception(exception) => return Err(exception.into()),
        }
        Ok(None)
    }

    /// Spills the oldest live window, which is not the current one.
    pub fn spill(&mut self) -> Result<(), Cause> {
        let registers = &self.cpu.registers;
        let depth = registers.restorable();
        let window = registers.older(registers.current(), depth);
        let sp = self.store_window(window)?;
        self.cpu.registers.set_restorable(depth - 1);
        self.stats.spills += 1;
        self.events.push(Event::Spill { window, sp });
        Ok(())
    }

    /// Fills the window that `restore` would enter.
    pub fn fill(&mut self) -> Result<(), Cause> {
        let window = self.cpu.registers.previous();
        let sp = self.load_window(window)?;
        self.cpu.registers.set_restorable(1);
        self.stats.fills += 1;
        self.events.push(Event::Fill { window, sp });
        Ok(())
    }

    /// Spills every window but the current one, or none if any of them cannot be.
    pub fn flush_older_windows(&mut self) -> Result<(), Cause> {
        let older = self.cpu.registers.restorable();
        (1..=older).rev().try_for_each(|depth| self.check_spill(depth))?;
        (0..older).try_for_each(|_| self.spill())
    }

    /// Also writes the current window to its save area. It stays live, so that is not a spill.
    pub fn flush_all_windows(&mut self) -> Result<(), Cause> {
        self.check_spill(0)?;
        self.flush_older_windows()?;
        self.store_window(self.cpu.registers.current()).map(drop)
    }

    /// Runs a parked thread. As under a kernel, the one that is left has its windows spilled.
    pub fn switch_thread(&mut self, id: u32) {
        if self.parked.contains_key(&id) {
            // Windows that cannot be spilled stay with their thread, and fault when it needs the room.
            self.flush_older_windows().ok();
            self.exchange_thread(id);
        }
    }

    fn check_spill(&self, depth: u8) -> Result<(), Cause> {
        let window = self.cpu.registers.older(self.cpu.registers.current(), depth);
        self.save_area(window, Access::Store)
            .and_then(|area| self.memory.check(Access::Store, area.sp, area.abi.save_area_size()))
            .map_err(|fault| Cause::Spill { window, fault })
    }
}
