//! The counts of a part of a sweep.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;

use super::{Cause, Failure, Report, SWEEP_FORMAT, Transit};

/// What an [`crate::sweep::Examiner`] has found. Tallies merge to the same whole in any order.
#[derive(Default)]
pub struct Tally {
    pub(crate) points: u64,
    pub(crate) exact: u64,
    /// By the routine that was executing.
    pub(crate) transit: FxHashMap<Option<Addr>, Transit>,
    pub(crate) unknown: u64,
    /// By cause and by the routine that the walker failed to leave.
    pub(crate) failures: FxHashMap<(Cause, Option<Addr>), Failure>,
    /// The first step at which the walker could not take in the code, and why.
    pub(crate) unfit: Option<(u64, String)>,
}

impl Tally {
    /// Both together.
    pub fn merge(mut self, other: Tally) -> Tally {
        self.points += other.points;
        self.exact += other.exact;
        for (routine, theirs) in other.transit {
            let own =
                self.transit.entry(routine).or_insert(Transit { points: 0, ..theirs.clone() });
            (own.points, own.step) = (own.points + theirs.points, own.step.min(theirs.step));
        }
        self.unknown += other.unknown;
        self.unfit = self.unfit.into_iter().chain(other.unfit).min();
        for (key, failure) in other.failures {
            let own = self.failures.remove(&key);
            let points = failure.points + own.as_ref().map_or(0, |own| own.points);
            let first = own.filter(|own| own.step < failure.step).unwrap_or(failure);
            self.failures.insert(key, Failure { points, ..first });
        }
        self
    }

    /// The report on the walker of this name, or why it could not work.
    pub fn into_report(self, walker: String, corrupt: bool) -> Result<Report, String> {
        let Tally { points, exact, transit, unknown, failures, unfit } = self;
        if let Some((_, cause)) = unfit {
            return Err(cause);
        }
        let mut failures: Vec<Failure> = failures.into_values().collect();
        failures.sort_by_key(|failure| (failure.cause.is_refusal(), failure.step));
        let mut transit: Vec<Transit> = transit.into_values().collect();
        transit.sort_by_key(|place| (Reverse(place.points), place.step));
        let count = |refusals: bool| {
            let groups = failures.iter().filter(|group| group.cause.is_refusal() == refusals);
            groups.map(|group| group.points).sum()
        };
        let (format, refused, wrong) = (SWEEP_FORMAT, count(true), count(false));
        Ok(Report {
            format,
            walker,
            corrupt,
            points,
            exact,
            refused,
            wrong,
            in_transit: transit.iter().map(|place| place.points).sum(),
            unknown,
            failures,
            transit,
        })
    }
}
