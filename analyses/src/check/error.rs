//! Why a program cannot be perturbed.

use sparcwalk_session::Unreached;
use sparcwalk_simulator::InterruptError;

#[derive(Debug, thiserror::Error)]
pub(super) enum PerturbError {
    #[error("it reads more than the limit of {0} MiB that are kept for reruns")]
    TooMuchInput(usize),
    #[error("there is no signal {0}")]
    NoSignal(u8),
    #[error(
        "the kernel takes no interrupt there that it returns from in silence; choose a later \
         range, or give the interrupt's level"
    )]
    NoneHandled,
    #[error(transparent)]
    Interrupt(#[from] InterruptError),
    #[error(transparent)]
    Range(#[from] Unreached),
}
