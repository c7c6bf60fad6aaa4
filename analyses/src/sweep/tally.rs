//! The counts of a part of a sweep.

use std::{cmp::Reverse, collections::hash_map::Entry, hash::Hash};

use rustc_hash::FxHashMap;
use sparcwalk_isa::Addr;

use super::{
    Failure, FunctionCount, Group, PcConvention, Plan, Report, SWEEP_FORMAT, SweepError, Transit,
    diagnosis::Diagnosis,
};

/// What an examiner has found. Tallies merge to the same whole in any order.
#[derive(Default)]
pub struct Tally {
    pub points: u64,
    /// The points whose verdict does not wait for the walker's convention to be known.
    pub settled: Verdicts,
    /// The others, as each of [`PcConvention::STRICT`] would have them.
    pub assuming: [Verdicts; 3],
    /// How many callers the walker has given by each of those.
    pub votes: [u64; 3],
    /// The first step at which the walker could not take in the code, and why.
    pub unfit: Option<(u64, String)>,
}

#[derive(Default)]
pub struct Verdicts {
    pub exact: u64,
    /// By the routine that was executing.
    pub transit: FxHashMap<Option<Addr>, Transit>,
    pub unknown: u64,
    /// By diagnosis, by the routine of the last true frame, and by that of the one to blame.
    pub failures: FxHashMap<(Diagnosis, [Option<Addr>; 2]), Group>,
}

/// Adds `group` to the one that has its key, and keeps the earlier of their first walks.
fn join<K: Eq + Hash>(groups: &mut FxHashMap<K, Group>, key: K, mut group: Group) {
    match groups.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(group)),
        Entry::Occupied(entry) => {
            let own = entry.into_mut();
            if group.first.step < own.first.step {
                std::mem::swap(own, &mut group);
            }
            own.points += group.points;
        }
    }
}

/// The wrong ones and then the refused, each kind in the order first seen.
fn in_order<K>(groups: FxHashMap<K, Group>) -> Vec<Group> {
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by_key(|group| (group.cause.is_refusal(), group.first.step));
    groups
}

impl Verdicts {
    fn merge(&mut self, other: Verdicts) {
        self.exact += other.exact;
        self.unknown += other.unknown;
        for (routine, theirs) in other.transit {
            let own =
                self.transit.entry(routine).or_insert(Transit { points: 0, ..theirs.clone() });
            (own.points, own.step) = (own.points + theirs.points, own.step.min(theirs.step));
        }
        other.failures.into_iter().for_each(|(key, group)| join(&mut self.failures, key, group));
    }
}

impl Tally {
    /// Both together.
    pub fn merge(mut self, other: Tally) -> Tally {
        self.points += other.points;
        self.settled.merge(other.settled);
        self.assuming.iter_mut().zip(other.assuming).for_each(|(own, theirs)| own.merge(theirs));
        self.votes.iter_mut().zip(other.votes).for_each(|(own, theirs)| *own += theirs);
        self.unfit = self.unfit.into_iter().chain(other.unfit).min();
        self
    }

    /// The report on the walker of this name, or why it could not work.
    pub fn into_report(self, walker: String, plan: &Plan) -> Result<Report, SweepError> {
        let Tally { points, mut settled, mut assuming, votes, unfit } = self;
        if let Some((_, cause)) = unfit {
            return Err(SweepError::Unfit(cause));
        }
        let chosen = (0..votes.len()).min_by_key(|index| Reverse(votes[*index])).unwrap_or(0);
        settled.merge(std::mem::take(&mut assuming[chosen]));
        let Verdicts { exact, transit, unknown, failures } = settled;

        let (mut by_function, mut by_routine, mut by_cause) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for ((diagnosis, [last_true, blamed]), group) in failures {
            join(&mut by_function, (group.cause.clone(), last_true), group.clone());
            join(&mut by_routine, (diagnosis, blamed), group);
        }
        let mut functions: FxHashMap<Diagnosis, Vec<FunctionCount>> = FxHashMap::default();
        for ((diagnosis, _), mut group) in by_routine {
            let counts =
                group.functions.drain(..).map(|it| FunctionCount { points: group.points, ..it });
            functions.entry(diagnosis.clone()).or_default().extend(counts);
            group.first.points = group.points;
            join(&mut by_cause, diagnosis, group);
        }
        for (diagnosis, group) in &mut by_cause {
            group.functions = functions.remove(diagnosis).unwrap_or_default();
            group.functions.sort_by(|a, b| (b.points, &a.function).cmp(&(a.points, &b.function)));
        }
        let failure = |group: Group| Failure { points: group.points, ..group.first };
        let causes = in_order(by_cause);
        let mut transit: Vec<Transit> = transit.into_values().collect();
        transit.sort_by_key(|place| (Reverse(place.points), place.step));
        let count = |refusals: bool| {
            let groups = causes.iter().filter(|group| group.cause.is_refusal() == refusals);
            groups.map(|group| group.points).sum()
        };
        Ok(Report {
            format: SWEEP_FORMAT,
            walker,
            corrupt: plan.corrupt.is_some(),
            pcs: (votes[chosen] > 0).then(|| plan.pcs.unwrap_or(PcConvention::STRICT[chosen])),
            points,
            exact,
            refused: count(true),
            wrong: count(false),
            in_transit: transit.iter().map(|place| place.points).sum(),
            unknown,
            failures: in_order(by_function).into_iter().map(failure).collect(),
            causes,
            transit,
        })
    }
}
