//! Judges a stack walker against the true stack, before every instruction of a run.
//!
//! [`Session::sweep`] takes a [`BuiltIn`] walker or any other [`Walker`], and gives a [`Report`].

mod answers;
mod crew;

use std::num::NonZeroUsize;

pub(crate) use crew::Crew;
use sparcwalk_simulator::Console;
pub use sparcwalk_sweep::{
    BuiltIn, Cause, Failure, Flushed, LoadedCode, Plan, Refusal, Report, Row, SWEEP_FORMAT, Sample,
    ShownFrame, Trace, Verdict, WalkedFrame, WalkedPc, WalkedSp, Walker,
};

use crate::{Ending, Error, Session, StopAt};

/// Which part of a run to sweep, and how.
#[derive(Clone, Debug, Default)]
pub struct SweepOptions {
    /// Where to begin, instead of where the session stands.
    pub from: Option<StopAt>,
    /// Where to stop, instead of at the program's end. No walk is made there.
    pub until: Option<StopAt>,
    /// Where to walk between the two.
    pub plan: Plan,
    /// How many threads walk; one for each core by default. The report is the same for any number.
    pub jobs: Option<NonZeroUsize>,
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
                Ending::BadRegistration(cause) | Ending::RuntimeFailed(cause) => {
                    Err(Error::in_file(name, cause))
                }
                _ => Ok(()),
            },
        };
        let report = self.end_sweep().map_err(|cause| Error::in_file(name, cause));
        arrived.and(report)
    }

    fn sweep_to(&mut self, stop: &StopAt, console: &mut dyn Console) -> Result<(), Error> {
        self.visit_all(std::slice::from_ref(stop), console, |_, _| Ok(()))
    }
}
