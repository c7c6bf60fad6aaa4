//! Sweeps the part of a run between two stops.

use std::num::NonZeroUsize;

use sparcwalk_session::{Ending, Error, Monitor, Run, StopAt};
use sparcwalk_simulator::Console;

use super::{Plan, Report, Sweeper, Walker};

/// Which part of a run to sweep, and how.
#[derive(Clone, Debug, Default)]
pub struct SweepOptions {
    /// Where to begin, instead of where the run stands.
    pub from: Option<StopAt>,
    /// Where to stop, instead of at the program's end. No walk is made there.
    pub until: Option<StopAt>,
    /// Where to walk between the two.
    pub plan: Plan,
    /// How many threads walk; one for each core by default. The report is the same for any number.
    pub jobs: Option<NonZeroUsize>,
}

/// Runs on, and judges a walk before each instruction. Each thread gets a walker from `make`.
///
/// A run that faults is swept up to its fault, and one that reaches its step limit up to that:
/// [`Run::ending`] tells. It is an error if a stop is never reached or there is no point.
pub fn sweep(
    run: &mut Run<'_>,
    make: &dyn Fn() -> Box<dyn Walker>,
    options: &SweepOptions,
    console: &mut dyn Console,
) -> Result<Report, Error> {
    let name = &run.program().name;
    if let Some(from) = &options.from {
        run_to(run, from, &mut (), console)?;
    }
    let mut sweeper =
        Sweeper::new(run, make, options).map_err(|cause| Error::in_file(name, cause))?;
    let arrived = match &options.until {
        Some(until) => run_to(run, until, &mut sweeper, console),
        None => match run.finish(&mut sweeper, console) {
            Ending::BadRegistration(cause) | Ending::RuntimeFailed(cause) => {
                Err(Error::in_file(name, cause))
            }
            _ => Ok(()),
        },
    };
    let report = sweeper.into_report(run).map_err(|cause| Error::in_file(name, cause));
    arrived.and(report)
}

fn run_to(
    run: &mut Run<'_>,
    stop: &StopAt,
    monitor: &mut dyn Monitor,
    console: &mut dyn Console,
) -> Result<(), Error> {
    run.visit_all(std::slice::from_ref(stop), monitor, console, |_, _| Ok(()))
}
