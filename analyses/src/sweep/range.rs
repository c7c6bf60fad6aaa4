//! Sweeps the part of a run between two stops.

use std::num::NonZeroUsize;

use sparcwalk_session::{Ending, Error, Monitor, Run, StopAt, StopIndex, Unreached, WatchError};
use sparcwalk_simulator::Console;

use super::{Plan, Report, Sweeper, Walker};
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
    let name = &run.program().name;
    let in_program = |cause: String| Error::in_file(name, cause);
    let unreached = |cause: Unreached| Error::in_file(name, cause);
    let unknown = |cause: WatchError| Error::in_file(name, cause);
    // `#N` counts from the start, so such an end is watched on the way to the beginning.
    let (numbered, next): (Vec<_>, Vec<_>) = options.until.iter().partition(|it| it.is_numbered());
    if options.from.is_some() || options.until.is_some() {
        // This forgets the stops of earlier visits.
        run.visit_all(&[], &mut (), console, |_, _| Ok(()))?;
    }
    numbered.iter().try_for_each(|until| run.watch_for(UNTIL, until)).map_err(unknown)?;
    if let Some(from) = &options.from {
        run.watch_for(FROM, from).map_err(unknown)?;
        run_to(run, (FROM, from), &mut (), console).map_err(unreached)?;
    }
    next.iter().try_for_each(|until| run.watch_for(UNTIL, until)).map_err(unknown)?;
    let mut sweeper = Sweeper::new(run, make, options).map_err(in_program)?;
    let arrived = match &options.until {
        Some(until) => run_to(run, (UNTIL, until), &mut sweeper, console).map_err(unreached),
        None => match run.finish(&mut sweeper, console) {
            ending @ (Ending::BadRegistration(_) | Ending::RuntimeFailed(_)) => {
                Err(Error::in_file(name, ending))
            }
            _ => Ok(()),
        },
    };
    let report = sweeper.into_report(run).map_err(in_program);
    arrived.and(report)
}

/// Runs until the stop that is watched as `index`.
fn run_to(
    run: &mut Run<'_>,
    (index, stop): (StopIndex, &StopAt),
    monitor: &mut dyn Monitor,
    console: &mut dyn Console,
) -> Result<(), Unreached> {
    match run.advance(monitor, console) {
        Ok(reached) if reached == [index] => Ok(()),
        Ok(_) => Err(Unreached::EmptySweep(stop.to_string())),
        Err(ending) => Err(run.never_reached([stop].into_iter(), ending)),
    }
}
