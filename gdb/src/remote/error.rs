use std::{io, sync::Arc};

use sparcwalk_isa::{Addr, Arch};
use sparcwalk_session::WatchError;
use sparcwalk_simulator::CaptureError;

/// Why a stub gave no capture.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum StubError {
    #[error("not HOST:PORT: {0}")]
    Address(Arc<io::Error>),
    #[error("cannot connect: {0}")]
    Connect(Arc<io::Error>),
    #[error("the connection to the stub failed: {0}")]
    Connection(Arc<io::Error>),
    #[error("no stop was reached in {seconds} s; --timeout allows longer")]
    NoStop { seconds: f64 },
    #[error("the stub did not answer in {seconds} s")]
    NoAnswer { seconds: f64 },
    #[error("the stub cannot set a breakpoint at {0}")]
    NoBreakpoint(Addr),
    #[error("the program exited with status {0}")]
    Exited(u8),
    #[error("the program was killed by signal {0}")]
    Killed(u8),
    #[error("{0:.40} is not the reply of a stopped program")]
    NotStopped(String),
    #[error("it does not say where the program is loaded; link that with -no-pie")]
    NoOffsets,
    #[error("its registers are not those of {0}")]
    OtherArch(Arch),
    #[error("it cannot give the integer registers, the pc and the npc")]
    NoRegisters,
    #[error("it would not put back the byte at {0}")]
    ByteNotRestored(Addr),
    #[error("it would not put back its registers")]
    RegistersNotRestored,
    #[error("its registers changed while its windows were read")]
    RegistersChanged,
    #[error("its processor does not have {0} windows; give --windows")]
    WindowCount(u8),
    #[error("never reached `{0}`: {1}")]
    Unreached(String, Box<StubError>),
    #[error(transparent)]
    Machine(#[from] CaptureError),
}

/// Why a stub cannot be run to a stop.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadStop {
    #[error("stop `{0}`: a stub reports no traps; name the handler")]
    Trap(String),
    #[error(transparent)]
    Unknown(WatchError),
}
