use std::fmt;

use sparcwalk_simulator::{Cause, Fault};

use crate::RegistrationError;

/// Why a run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The program exited with this status.
    Exited(u8),
    /// An instruction cannot complete.
    Fault(Fault),
    /// This many instructions have executed, which is the limit.
    StepLimit(u64),
    /// The guest registered a code map that is refused, for this reason.
    BadRegistration(RegistrationError),
    /// The managed runtime cannot go on, for this reason.
    RuntimeFailed(String),
    /// It is a crash from a file, which lacks too much to run.
    Crashed,
}

impl Ending {
    /// The status that a shell would report, unless the run was cut short.
    pub fn status(&self) -> Option<u8> {
        match *self {
            Ending::Exited(status) => Some(status),
            Ending::Fault(Fault {
                cause: Cause::Deadlock | Cause::EndlessReading | Cause::Limit(_),
                ..
            }) => None,
            Ending::Fault(fault) => Some(128 + fault.signal()),
            Ending::StepLimit(_)
            | Ending::BadRegistration(_)
            | Ending::RuntimeFailed(_)
            | Ending::Crashed => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => write!(f, "the program exited with status {status}"),
            Ending::Fault(fault) => write!(f, "the program faulted {fault}"),
            Ending::StepLimit(limit) => write!(f, "the limit of {limit} steps was reached"),
            Ending::BadRegistration(cause) => cause.fmt(f),
            Ending::RuntimeFailed(cause) => f.write_str(cause),
            Ending::Crashed => f.write_str("a crash cannot run on"),
        }
    }
}
