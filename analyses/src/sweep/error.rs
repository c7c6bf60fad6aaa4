//! Why a sweep cannot be made.

use std::io;

use sparcwalk_session::{Ending, Unreached, WatchError};
use sparcwalk_walker::SymbolError;

/// Why a sweep gives no report.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// The walker cannot work on the program, and [`super::Walker::learn`] has said why.
    #[error("{0}")]
    Unfit(String),
    /// The host refuses this many threads.
    #[error("cannot start {0} threads: {1}")]
    Threads(usize, io::Error),
    /// No code has had a name that the plan gives.
    #[error(transparent)]
    Within(#[from] SymbolError),
    /// Nothing would be judged.
    #[error("the sweep has no point to walk at")]
    NoPoint,
    /// A stop is nowhere in the program.
    #[error(transparent)]
    Stop(#[from] WatchError),
    /// The run does not come to its stops.
    #[error(transparent)]
    Unreached(#[from] Unreached),
    /// The guest's runtime has failed.
    #[error("{0}")]
    Ended(Ending),
}
