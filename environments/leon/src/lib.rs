//! A LEON3 board with no operating system: the guest is the supervisor, and handles its own traps.

mod bus;
mod devices;
mod fatal;
mod injection;
mod interrupts;
mod loader;
mod privileged;
mod state_registers;
mod timer;
mod uart;
mod window_moves;

use devices::Devices;
use privileged::float_unit_fault;
use sparcwalk_executable::Image;
use sparcwalk_isa::{Addr, Op};
use sparcwalk_simulator::{
    Access, Answer, Cause, Config, Console, Environment, Exception, Hardware, InterruptError,
    Machine, Outcome, SignalCallError, Trap, TrapType, UnitFault,
};
use state_registers::StateRegisters;

pub use fatal::PendingTrap;
pub use loader::BoardError;

/// No value of PIL holds this level back.
const HIGHEST_LEVEL: u8 = 15;
/// With traps off, `ta 0` is how a program ends.
const HALT: Trap = Trap::Software(0);

/// A LEON3 board that is about to execute the image's entry point, with traps off.
pub fn start(image: &Image, config: &Config) -> Result<Machine, BoardError> {
    Ok(Machine::new(loader::load(image, config)?, Board::default()))
}

/// The devices, and the rest of what a supervisor sees. The default is as a reset leaves it.
#[derive(Clone, Default)]
pub struct Board {
    devices: Devices,
    cache_control: u32,
    state: StateRegisters,
    /// Until then there is no handler, and so no spill to count.
    has_enabled_traps: bool,
    pending: Option<PendingTrap>,
    stops_before_fatal_trap: bool,
    /// The step at which it last did so.
    stopped_at: Option<u64>,
}

/// Why the board does not complete an instruction.
enum Refusal {
    Trap(Trap),
    Fault(Cause),
}

impl From<Trap> for Refusal {
    fn from(trap: Trap) -> Refusal {
        Refusal::Trap(trap)
    }
}

impl From<Exception> for Refusal {
    fn from(exception: Exception) -> Refusal {
        Refusal::Trap(exception.into())
    }
}

impl From<Cause> for Refusal {
    fn from(cause: Cause) -> Refusal {
        Refusal::Fault(cause)
    }
}

impl Environment for Board {
    fn answer(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Cause> {
        self.devices.catch_up(hardware.stats.instructions, console);
        let answer = match self.complete(trap, hardware, console) {
            Ok(answer) => answer,
            Err(Refusal::Trap(trap)) => self.take_trap(trap, hardware)?,
            Err(Refusal::Fault(cause)) => return Err(self.first_cause(cause)),
        };
        // The instruction may have raised or unmasked an interrupt.
        hardware.wake_at = 0;
        Ok(answer)
    }

    fn wake(&mut self, hardware: &mut Hardware, console: &mut dyn Console) -> Result<(), Cause> {
        let now = hardware.stats.instructions;
        self.has_enabled_traps |= hardware.cpu.supervisor.traps_enabled;
        if hardware.cpu.supervisor.traps_enabled {
            self.devices.catch_up(now, console);
            self.take_interrupt(hardware);
            let wait = self.devices.next_interrupt();
            hardware.wake_at = wait.map_or(u64::MAX, |wait| now.saturating_add(wait));
        }
        if self.has_enabled_traps && !hardware.cpu.supervisor.traps_enabled {
            window_moves::count(hardware);
            hardware.wake_at = now + 1;
        }
        self.follow_handler(hardware)
    }

    fn call_from_signal(
        &mut self,
        handler: Addr,
        buffer_size: u64,
        hardware: &mut Hardware,
    ) -> Result<(Addr, Addr), SignalCallError> {
        injection::enter(handler, buffer_size, hardware).ok_or(SignalCallError::NoRoom)
    }

    fn interrupt(&mut self, level: u8, hardware: &mut Hardware) -> Result<(), InterruptError> {
        if !(1..=HIGHEST_LEVEL).contains(&level) {
            return Err(InterruptError::Level(level));
        }
        self.devices.interrupts.inject(level);
        self.take_interrupt(hardware);
        Ok(())
    }
}

impl Board {
    /// Carries out an instruction that a user program could not.
    fn complete(
        &mut self,
        trap: Trap,
        hardware: &mut Hardware,
        console: &mut dyn Console,
    ) -> Result<Answer, Refusal> {
        let Trap::Exception(exception) = trap else { return Err(trap.into()) };
        let cpu = &mut hardware.cpu;
        let insn = hardware.memory.fetch(cpu.pc, cpu.arch).ok();
        match (exception, insn) {
            (Exception::PrivilegedInstruction(_), Some(insn)) => {
                return self.execute_privileged(insn, hardware, console);
            }
            (Exception::IllegalInstruction(_), Some(insn))
                if matches!(insn.op(), Op::Rdasr | Op::Wrasr) =>
            {
                self.access_state(insn, hardware, console)?;
            }
            (Exception::IllegalInstruction(_), Some(insn))
                if matches!(insn.op(), Op::Umac | Op::Smac) =>
            {
                self.state.multiply_and_accumulate(insn, cpu);
            }
            (Exception::IllegalInstruction(word), _) if is_fpop(word) => {
                return Err(float_unit_fault(cpu, UnitFault::Unimplemented, word).into());
            }
            (Exception::Access(fault), Some(insn))
                if fault.access != Access::Execute && fault.is_refusal() =>
            {
                self.access_device(insn, fault, hardware, console)?;
            }
            _ => return Err(trap.into()),
        }
        hardware.cpu.advance();
        Ok(Answer::Done)
    }

    fn take_trap(&mut self, trap: Trap, hardware: &mut Hardware) -> Result<Answer, Cause> {
        if !hardware.cpu.supervisor.traps_enabled {
            return self.halt(trap);
        }
        let first = self.pending.is_none().then(|| PendingTrap::of(trap, hardware)).flatten();
        let step = Some(hardware.stats.instructions);
        if first.is_some()
            && self.stops_before_fatal_trap
            && self.stopped_at != step
            && let Some(cause) = self.foresee(trap, hardware)
        {
            self.stopped_at = step;
            return Err(cause);
        }
        self.enter_trap(TrapType::of(trap), hardware);
        if first.is_some() {
            self.pending = first;
        }
        Ok(Answer::Diverted)
    }

    /// Answers a trap that comes with traps off.
    fn halt(&self, trap: Trap) -> Result<Answer, Cause> {
        let exception = match trap {
            Trap::Exception(exception) => Some(exception),
            _ => None,
        };
        match &self.pending {
            None if trap == HALT => Ok(Answer::Exit(0)),
            None => Err(Cause::ErrorMode { trap: TrapType::of(trap), exception }),
            Some(pending) if trap == HALT => Err(pending.cause(Outcome::Halt)),
            Some(pending) => Err(pending.cause(Outcome::ErrorMode(TrapType::of(trap)))),
        }
    }

    /// Puts a power-down that never ends down to the pending trap, if there is one.
    fn first_cause(&self, cause: Cause) -> Cause {
        let pending = self.pending.as_ref().filter(|_| cause == Cause::PoweredDown);
        pending.map_or(cause, |pending| pending.cause(Outcome::Halt))
    }

    fn take_interrupt(&mut self, hardware: &mut Hardware) {
        let state = hardware.cpu.supervisor;
        if let Some(level) = self.devices.interrupts.request()
            && state.traps_enabled
            && (level > state.interrupt_level || level == HIGHEST_LEVEL)
        {
            self.devices.interrupts.acknowledge(level);
            self.enter_trap(TrapType::interrupt(level), hardware);
            hardware.wake_at = 0;
        }
    }
}

/// Whether a word has the major opcode of an FPop, known or not.
fn is_fpop(word: u32) -> bool {
    word >> 30 == 2 && matches!(word >> 19 & 0x3f, 0x34 | 0x35)
}
