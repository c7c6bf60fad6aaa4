//! A Linux process with three open streams and no files.

mod address_space;
mod call;
mod context;
mod files;
mod loader;
mod random;
pub(crate) mod signal;
mod syscalls;
mod system;

use std::collections::BTreeSet;

use sparcwalk_isa::Arch;

use crate::environment::{Answer, Environment};
use crate::{Cause, Console, Exception, hardware::Hardware, trap::Trap};
pub use loader::LoadError;
pub(crate) use loader::load;

const PROCESS_ID: u64 = 1000;
/// Both the user and the group.
const USER_ID: u64 = 1000;

// Software traps, from the kernel's `asm/traps.h` and trap tables.
const BREAKPOINT: u8 = 0x01;
const DIVISION_BY_ZERO: u8 = 0x02;
const FLUSH_WINDOWS: u8 = 0x03;
const CLEAN_WINDOWS: u8 = 0x04;
const SYSTEM_CALL_32: u8 = 0x10;
const SYSTEM_CALL_64: u8 = 0x6d;
const GET_CONTEXT: u8 = 0x6e;
const SET_CONTEXT: u8 = 0x6f;

/// What the kernel knows of the process.
#[derive(Clone)]
pub(crate) struct Process {
    address_space: address_space::AddressSpace,
    files: files::Files,
    signals: signal::Signals,
    clock: system::Clock,
    random: random::Random,
    /// The unknown system calls that the console has been told of.
    reported: BTreeSet<u32>,
}

impl Environment for Process {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        match trap {
            Trap::WindowOverflow => hardware.spill()?,
            Trap::WindowUnderflow => hardware.fill()?,
            Trap::WindowFlush => hardware.flush_older_windows()?,
            Trap::Software(number) => return self.software_trap(number, hardware, console),
            Trap::Exception(exception) => return Err(exception.into()),
        }
        Ok(Answer::Retry)
    }

    fn duplicate(&self) -> Box<dyn Environment> {
        Box::new(self.clone())
    }
}

impl Process {
    fn software_trap(
        &mut self,
        number: u8,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        match (number, hardware.cpu.arch) {
            (SYSTEM_CALL_32, _) | (SYSTEM_CALL_64, Arch::V9) => {
                return self.system_call(hardware, console);
            }
            // Linux stores the current window too. QEMU does not, and lacks this trap on V9.
            (FLUSH_WINDOWS, _) => {
                hardware.flush_all_windows()?;
                hardware.cpu.advance();
            }
            (CLEAN_WINDOWS, _) => hardware.cpu.advance(),
            (GET_CONTEXT, Arch::V9) => context::get(hardware, &self.signals)?,
            (SET_CONTEXT, Arch::V9) => {
                context::set(hardware, &mut self.signals)?;
                return Ok(Answer::Diverted);
            }
            (BREAKPOINT, _) => return Err(Cause::BreakpointTrap),
            (DIVISION_BY_ZERO, _) => return Err(Exception::DivisionByZero.into()),
            _ => return Err(Cause::UnknownTrap(number)),
        }
        Ok(Answer::Done)
    }
}
