//! A Linux process.

// Parts of it are there only for the host's files.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod address_space;
mod call;
mod clock;
mod context;
mod files;
mod futex;
mod loader;
mod meter;
mod modules;
pub mod open_flags;
mod proc_self;
mod resources;
mod scheduler;
mod signal;
mod status;
mod syscalls;
mod system;
mod system_call;
mod threads;
mod time;
mod timers;
mod wait;

use std::{collections::BTreeSet, ops::Range, time::Duration};

use sparcwalk_executable::{Image, Module};
use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_simulator::{
    Answer, Cause, Config, Console, Environment, Exception, FLUSH_WINDOWS, Hardware, Machine,
    SignalCallError, Trap,
};

use crate::meter::WorkMeter;

pub use address_space::{READ_WRITE, spare_page};
pub use call::Errno;
pub use loader::{LoadError, load};
pub use resources::MAX_DESCRIPTORS;
pub use signal::signal_frame_size;
pub use system_call::SystemCall;

/// The pid, which is also the id of the first thread.
pub const PROCESS_ID: u64 = 1000;
/// Both the user and the group.
const USER_ID: u64 = 1000;

// Software traps, from the kernel's `asm/traps.h` and trap tables.
const BREAKPOINT: u8 = 0x01;
const DIVISION_BY_ZERO: u8 = 0x02;
/// The trap of a 32-bit system call.
pub const SYSTEM_CALL_32: u8 = 0x10;
const OLD_SYSTEM_CALL_64: u8 = 0x11;
const GET_CONDITION_CODES: u8 = 0x20;
const SET_CONDITION_CODES: u8 = 0x21;
const GET_PSR: u8 = 0x22;
const SYSTEM_CALL_64: u8 = 0x6d;
/// The trap of `getcontext`.
pub const GET_CONTEXT: u8 = 0x6e;
/// The trap of `setcontext`.
pub const SET_CONTEXT: u8 = 0x6f;

/// A Linux process that is about to execute the image's entry point.
pub fn start(image: &Image, config: &Config) -> Result<Machine, LoadError> {
    load(image, config).map(|(hardware, process)| Machine::new(hardware, process))
}

/// The trap for the system calls of a program's own width.
pub fn system_call_trap(arch: Arch) -> u8 {
    if arch.is_64_bit() { SYSTEM_CALL_64 } else { SYSTEM_CALL_32 }
}

/// What the kernel knows of the process.
#[derive(Clone)]
pub struct Process {
    address_space: address_space::AddressSpace,
    first_stack: proc_self::FirstStack,
    files: files::Files,
    modules: modules::Modules,
    signals: signal::Signals,
    timers: timers::Timers,
    threads: threads::Threads,
    scheduler: scheduler::Scheduler,
    /// How long every thread has waited at once.
    idle: Duration,
    /// The unknown system calls that the console has been told of.
    reported: BTreeSet<u32>,
    meter: WorkMeter,
    /// What the last system call wrote.
    stored: Vec<Range<Addr>>,
}

impl Environment for Process {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        let answer = hardware.serve_trap(trap).and_then(|number| match number {
            Some(number) => self.software_trap(number, hardware, console),
            None => Ok(Answer::Retry),
        });
        answer.or_else(|cause| match cause {
            Cause::Killed(_) | Cause::Limit(_) => Err(cause),
            _ => self.deliver_fault(cause, hardware),
        })
    }

    fn wake(&mut self, hardware: &mut Hardware, _: &mut dyn Console) -> Result<(), Cause> {
        self.schedule(hardware)
    }

    fn finish(&mut self, hardware: &mut Hardware) {
        self.files.finish(&mut hardware.memory);
    }

    fn raise(&mut self, number: u8) -> bool {
        signal::numbered(number.into()).is_some_and(|it| self.signal_thread(it, signal::SI_KERNEL))
    }

    fn call_from_signal(
        &mut self,
        handler: Addr,
        buffer_size: u64,
        hardware: &mut Hardware,
    ) -> Result<(Addr, Addr), SignalCallError> {
        self.enter_probe(handler, buffer_size, hardware).ok_or(SignalCallError::NoRoom)
    }

    fn take_stored(&mut self) -> Vec<Range<Addr>> {
        std::mem::take(&mut self.stored)
    }

    fn modules(&self) -> (&[Module], u64) {
        (&self.modules.list, self.modules.version)
    }
}

impl Process {
    /// What the kernel told it of itself.
    pub fn auxiliary_vector(&self) -> &[u8] {
        &self.first_stack.auxiliary_vector
    }

    /// Counts work that was done for the program.
    pub fn charge(&mut self, bytes: u64) -> Result<(), Cause> {
        self.meter.charge(bytes)
    }

    fn software_trap(
        &mut self,
        number: u8,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        match (number, hardware.cpu.arch) {
            (SYSTEM_CALL_32, _) => return self.system_call(Arch::V8, hardware, console),
            (SYSTEM_CALL_64 | OLD_SYSTEM_CALL_64, Arch::V8Plus | Arch::V9) => {
                return self.system_call(Arch::V9, hardware, console);
            }
            // Linux stores the current window too. QEMU does not, and lacks this trap on V9.
            (FLUSH_WINDOWS, _) => {
                hardware.flush_all_windows()?;
                hardware.cpu.advance();
            }
            (GET_CONDITION_CODES | SET_CONDITION_CODES | GET_PSR, _) => {
                let (cpu, codes) = (&mut hardware.cpu, Reg::global(1));
                match number {
                    GET_CONDITION_CODES => cpu.set(codes, (cpu.ccr & 0xf).into()),
                    SET_CONDITION_CODES => cpu.ccr = cpu.ccr & 0xf0 | cpu.get(codes) as u8 & 0xf,
                    _ => cpu.set(Reg::out(0), status::psr_in_trap(cpu)),
                }
                cpu.advance();
            }
            (GET_CONTEXT, Arch::V9) => context::get(hardware, &self.threads.running().signals)?,
            (SET_CONTEXT, Arch::V9) => {
                context::set(hardware, &mut self.threads.running_mut().signals)?;
                // The context may unblock a signal.
                hardware.wake_at = 0;
                return Ok(Answer::Diverted);
            }
            (BREAKPOINT, _) => return Err(Cause::BreakpointTrap),
            (DIVISION_BY_ZERO, _) => return Err(Exception::DivisionByZero.into()),
            _ => return Err(Cause::UnknownTrap(number)),
        }
        Ok(Answer::Done)
    }
}
