//! Sweeps the part of a run between two stops.

use std::num::NonZeroUsize;

use sparcwalk_session::{Ending, Error, Monitor, Run, StopAt, StopIndex, Unreached};
use sparcwalk_simulator::Console;

use super::{Plan, Report, SweepError, Sweeper, Walker};
use crate::Shard;

const FROM: StopIndex = 0;
const UNTIL: StopIndex = 1;

/// Which part of a run to sweep, and how.
#[derive(Clone, Debug, Default)]
pub struct SweepOptions {
    /// Where to begin, instead of where the run stands.
    pub from: Option<StopAt>,
    /// Where to stop, instead of at the program's end. No walk is made there.
    pub until: Option<StopAt>,
    /// Where to walk between the two.
    pub plan: Plan,
    /// Make only this part of the walks. The counts of all the parts add up to those of the whole.
    pub shard: Option<Shard>,
    /// How many threads walk; one for each core by default. The report is the same for any number.
    pub jobs: Option<NonZeroUsize>,
}

/// Runs on, and judges a walk before each instruction. Each thread gets a walker from `make`.
///
/// A run that faults is swept up to its fault, and one that reaches its step limit up to that:
/// [`Run::ending`] tells. It is an error if a stop is never reached or, with no shard, there is no point.
pub fn sweep(
    run: &mut Run<'_>,
    make: &dyn Fn() -> Box<dyn Walker>,
    options: &SweepOptions,
    console: &mut dyn Console,
) -> Result<Report, Error> {
    if options.from.is_some() || options.until.is_some() {
        // This forgets the stops of earlier visits.
        run.visit_all(&[], &mut (), console, |_, _| Ok(()))?;
    }
    sweep_range(run, make, options, console).map_err(|it| Error::in_file(&run.program().name, it))
}

fn sweep_range(
    run: &mut Run<'_>,
    make: &dyn Fn() -> Box<dyn Walker>,
    options: &SweepOptions,
    console: &mut dyn Console,
) -> Result<Report, SweepError> {
    // `#N` counts from the start, so such an end is watched on the way to the beginning.
    let (numbered, next): (Vec<_>, Vec<_>) = options.until.iter().partition(|it| it.is_numbered());
    numbered.iter().try_for_each(|until| run.watch_for(UNTIL, until))?;
    if let Some(from) = &options.from {
        run.watch_for(FROM, from)?;
        run_to(run, (FROM, from), &mut (), console)?;
    }
    next.iter().try_for_each(|until| run.watch_for(UNTIL, until))?;
    let mut sweeper = Sweeper::new(run, make, options)?;
    let arrived = match &options.until {
        Some(until) => run_to(run, (UNTIL, until), &mut sweeper, console),
        None => match run.finish(&mut sweeper, console) {
            ending @ (Ending::BadRegistration(_) | Ending::RuntimeFailed(_)) => {
                Err(SweepError::Ended(ending))
            }
            _ => Ok(()),
        },
    };
    arrived.and(sweeper.into_report(run))
}

/// Runs until the stop that is watched as `index`.
fn run_to(
    run: &mut Run<'_>,
    (index, stop): (StopIndex, &StopAt),
    monitor: &mut dyn Monitor,
    console: &mut dyn Console,
) -> Result<(), SweepError> {
    if run.advance_toward(stop, monitor, console)? != [index] {
        return Err(Unreached::EmptySweep(stop.to_string()).into());
    }
    Ok(())
}
