//! Judges a stack walker against the true stack, before every instruction of a run.
//!
//! [`Session::sweep`] takes a [`BuiltIn`] walker or any other [`Walker`], and gives a [`Report`].

mod crew;
mod failure;
mod judge;
mod report;
mod sample;
mod stretch;
mod tally;
mod walker;
mod walkers;

use std::{
    num::{NonZeroU64, NonZeroUsize},
    sync::{Arc, atomic::AtomicU64},
};

pub(crate) use crew::Crew;
pub use failure::{Cause, Failure, Row, ShownFrame};
pub use report::{Report, SWEEP_FORMAT, Verdict};
pub use sample::{Flushed, LoadedCode, Sample};
use sparcwalk_simulator::Console;
pub use walker::{Refusal, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker};
pub use walkers::BuiltIn;

use crate::{Ending, Error, Session, StopAt};

/// Where to walk, and with how much of the host.
#[derive(Clone, Debug, Default)]
pub struct SweepOptions {
    /// Where to begin, instead of where the session stands.
    pub from: Option<StopAt>,
    /// Where to stop, instead of at the program's end. No walk is made there.
    pub until: Option<StopAt>,
    /// Walk only where the count of executed instructions is a multiple of this.
    pub every: Option<NonZeroU64>,
    /// If there are any, walk only where the pc is in a function or blob with one of these names.
    pub within: Vec<String>,
    /// How many threads walk; one for each core by default. The report is the same for any number.
    pub jobs: Option<NonZeroUsize>,
    /// Counts the points as they are judged, for another thread to show.
    pub progress: Arc<AtomicU64>,
}

impl Session<'_> {
    /// Runs on, and judges a walk before each instruction. Each thread gets a walker from `make`.
    ///
    /// A run that faults is swept up to its fault, and one that reaches its step limit up to that:
    /// [`Session::ending`] tells. It is an error if a stop is never reached or there is no point.
    pub fn sweep(
        &mut self,
        make: &dyn Fn() -> Box<dyn Walker>,
        options: &SweepOptions,
        console: &mut dyn Console,
    ) -> Result<Report, Error> {
        let name = &self.program().name;
        if let Some(from) = &options.from {
            self.sweep_to(from, console)?;
        }
        self.begin_sweep(make, options).map_err(|cause| Error::in_file(name, cause))?;
        let arrived = match &options.until {
            Some(until) => self.sweep_to(until, console),
            None => match self.finish(console) {
                Ending::BadRegistration(cause) => Err(Error::in_file(name, cause)),
                _ => Ok(()),
            },
        };
        let report = self.end_sweep().map_err(|cause| Error::in_file(name, cause));
        arrived.and(report)
    }

    fn sweep_to(&mut self, stop: &StopAt, console: &mut dyn Console) -> Result<(), Error> {
        let detail = sparcwalk_frames::dump::Detail::Compact;
        self.dump_at(std::slice::from_ref(stop), detail, console)?.1.map_or(Ok(()), Err)
    }
}
