use sparcwalk_isa::Addr;
use sparcwalk_walker::WindowId;
use thiserror::Error;

use crate::{
    AccessFault, AccessProblem, Exception, Limit, TrapType,
    signal::{self, SIGBUS, SIGEMT, SIGFPE, SIGILL, SIGSEGV, SIGTRAP},
};

/// What stopped a program for good. The machine is as it was before the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("at {pc}, {cause}")]
pub struct Fault {
    /// The instruction that could not complete.
    pub pc: Addr,
    /// Why not.
    pub cause: Cause,
}

/// The cause of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Cause {
    /// The processor refused the instruction.
    #[error(transparent)]
    Exception(#[from] Exception),
    /// A window's `%sp` does not point to a writable save area.
    #[error("{window} cannot be spilled: {fault}")]
    Spill {
        /// The window.
        window: WindowId,
        /// The store that failed.
        fault: AccessFault,
    },
    /// A window's `%sp` does not point to a readable save area.
    #[error("{window} cannot be filled: {fault}")]
    Fill {
        /// The window.
        window: WindowId,
        /// The load that failed.
        fault: AccessFault,
    },
    /// The program executed `ta 1`.
    #[error("the program reached a breakpoint trap")]
    BreakpointTrap,
    /// The environment has no service with this trap number.
    #[error("software trap {0:#x} has no handler")]
    UnknownTrap(u8),
    /// `sigreturn` found no sound signal frame at the sp.
    #[error("the program returned from a signal handler with no sound signal frame at its sp")]
    BadSignalFrame,
    /// A signal with this number ended the process.
    #[error("the program was killed by {}", signal::name(*.0))]
    Killed(u8),
    /// No thread can ever run again.
    #[error("the program is in a deadlock: every thread waits, and nothing is left to wake one")]
    Deadlock,
    /// A course program has made very many reads in a row that found nothing.
    #[error(
        "the program is in an endless loop: {} reads in a row met the end of the input, or text \
         that does not fit their format",
        crate::FRUITLESS_READ_LIMIT
    )]
    EndlessReading,
    /// The program has passed a limit of the simulator.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// A bare-metal program trapped while traps were off.
    #[error("{trap} came with traps off, so the processor entered error mode{}", detail(.exception))]
    ErrorMode {
        /// The trap.
        trap: TrapType,
        /// What was wrong, unless it was a window trap or a software trap.
        exception: Option<Exception>,
    },
    /// A bare-metal program's handler never goes back from this trap.
    #[error("{trap} was fatal, as its handler {outcome}{}", detail(.exception))]
    FatalTrap {
        /// The trap.
        trap: TrapType,
        /// What was wrong, unless it was a software trap.
        exception: Option<Exception>,
        /// What comes of it.
        outcome: Outcome,
    },
    /// A captured program needs memory that its capture lacks.
    #[error("the capture does not hold the memory at {0}")]
    NotCaptured(Addr),
    /// A captured program needs its operating system.
    #[error("a capture cannot answer software trap {0:#x}")]
    NoSystem(u8),
    /// The environment cannot go on, and knows why.
    #[error("the runtime cannot go on")]
    HostFailed,
    /// A bare-metal program waits for an interrupt that cannot come.
    #[error("the processor powered down, and no interrupt can wake it")]
    PoweredDown,
}

/// How the handler of a fatal trap ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Outcome {
    /// By `ta 0` with traps off, or by powering down for good.
    #[error("halts")]
    Halt,
    /// In a loop that it cannot leave.
    #[error("loops for ever")]
    Loop,
    /// By this trap, with traps off.
    #[error("enters error mode by {0}")]
    ErrorMode(TrapType),
}

fn detail(exception: &Option<Exception>) -> String {
    exception.map(|exception| format!(": {exception}")).unwrap_or_default()
}

impl From<AccessFault> for Cause {
    fn from(fault: AccessFault) -> Cause {
        Exception::Access(fault).into()
    }
}

impl Fault {
    /// The signal that ends the process, as SPARC Linux numbers them.
    pub fn signal(&self) -> u8 {
        let exception = match self.cause {
            Cause::Exception(exception) => Some(exception),
            Cause::Spill { fault, .. } | Cause::Fill { fault, .. } => {
                Some(Exception::Access(fault))
            }
            Cause::ErrorMode { exception, .. } | Cause::FatalTrap { exception, .. } => exception,
            Cause::UnknownTrap(_) | Cause::NoSystem(_) => None,
            Cause::BreakpointTrap | Cause::PoweredDown => return SIGTRAP,
            Cause::Killed(signal) => return signal,
            Cause::NotCaptured(_) | Cause::BadSignalFrame => return SIGSEGV,
            Cause::Deadlock | Cause::HostFailed | Cause::EndlessReading | Cause::Limit(_) => {
                return signal::SIGKILL;
            }
        };
        use Exception::*;
        match exception {
            Some(Access(fault)) => match fault.problem {
                AccessProblem::Misaligned(_) | AccessProblem::PastEndOfFile => SIGBUS,
                _ => SIGSEGV,
            },
            Some(AddressSpace(_)) => SIGSEGV,
            Some(TagOverflow) => SIGEMT,
            Some(DivisionByZero | FloatingPoint | FloatRegister(_) | FloatUnit(_)) => SIGFPE,
            Some(IllegalInstruction(_) | PrivilegedInstruction(_) | NoCoprocessor(_)) => SIGILL,
            Some(FloatDisabled) | None => SIGILL,
        }
    }
}
