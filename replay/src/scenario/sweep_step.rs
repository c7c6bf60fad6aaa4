//! The `sweep` step: judges a walker over a part of the run.

use std::{fmt::Display, num::NonZeroU64};

use serde::Deserialize;
use sparcwalk_analyses::sweep::{
    BuiltIn, Failure, PcConvention, Plan, Report, SweepError, SweepOptions, Sweeper, Verdict,
};
use sparcwalk_isa::Parsed;
use sparcwalk_session::{Run, StopAt};

use super::misses::Misses;

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Sweep {
    /// Where to stop, with no walk there. The end of the program by default.
    pub until: Option<StopAt>,
    /// `default`, `memory`, `flushed`, `cfi`, `hotspot`, `hotspot-jdk7` or `guest:SYMBOL`.
    walker: Option<Parsed<BuiltIn>>,
    /// Walk only at every Nth instruction.
    every: Option<NonZeroU64>,
    /// Walk only at the instructions of these functions.
    #[serde(default)]
    within: Vec<String>,
    /// Walk copies of the stack in which this seed has damaged one link.
    corrupt: Option<u64>,
    /// How a guest's unwinder must give a caller's pc.
    #[serde(default)]
    pcs: PcConvention,
    /// The worst walk. It must be `exact` unless this, `first`, `refused` or `wrong` is given.
    verdict: Option<Verdict>,
    /// How many walks there are.
    points: Option<u64>,
    /// How many are exact.
    exact: Option<u64>,
    /// How many are refused.
    refused: Option<u64>,
    /// How many are wrong.
    wrong: Option<u64>,
    /// How many are in transit.
    in_transit: Option<u64>,
    /// The first wrong walk or, if none is wrong, the first refused one.
    first: Option<FirstFailure>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct FirstFailure {
    /// Its pc, as a report shows it: `leaf` or `leaf+4`.
    at: Option<String>,
    /// Such as `extra-frame`, or the reason of a refusal.
    cause: Option<String>,
    /// The frame at which it leaves the truth, from 0.
    frame: Option<usize>,
    /// How many frames it has.
    walked_depth: Option<usize>,
    /// How many it should have.
    true_depth: Option<usize>,
}

impl Sweep {
    pub fn begin(&self, run: &Run) -> Result<Sweeper, SweepError> {
        let walker = self.walker.as_ref().map(|name| name.0.clone()).unwrap_or_default();
        let (every, within, corrupt) = (self.every, self.within.clone(), self.corrupt);
        let plan = Plan { every, within, corrupt, pcs: Some(self.pcs), ..Plan::default() };
        let options = SweepOptions { plan, ..SweepOptions::default() };
        Sweeper::new(run, &|| walker.make(), &options)
    }

    pub fn compare(&self, report: &Report, misses: &mut Misses) {
        let mut found = Differences(Vec::new());
        let is_implied = self.first.is_none() && self.refused.is_none() && self.wrong.is_none();
        let verdict = self.verdict.or(is_implied.then_some(Verdict::Exact));
        found.note("verdict", verdict, report.verdict());
        found.note("points", self.points, report.points);
        found.note("exact", self.exact, report.exact);
        found.note("refused", self.refused, report.refused);
        found.note("wrong", self.wrong, report.wrong);
        found.note("in_transit", self.in_transit, report.in_transit);
        match (&self.first, report.failures.first()) {
            (Some(first), Some(failure)) => first.compare(failure, &mut found),
            (Some(_), None) => found.0.push("expected a failure, found none".to_owned()),
            (None, _) => {}
        }
        if !found.0.is_empty() {
            found.0.extend(report.failures.first().map(
                |Failure { step, place, pc, message, .. }| {
                    format!("at step:{step} ({}), {message}", place.as_ref().unwrap_or(pc))
                },
            ));
            misses.0.push(format!("sweep with `{}`: {}", report.walker, found.0.join("; ")));
        }
    }
}

impl FirstFailure {
    fn compare(&self, failure: &Failure, found: &mut Differences) {
        found.note("first.at", self.at.as_ref(), failure.place.as_ref().unwrap_or(&failure.pc));
        found.note("first.cause", self.cause.as_deref(), failure.cause.name());
        found.note("first.frame", self.frame, failure.frame);
        found.note("first.walked_depth", self.walked_depth, failure.walked_depth);
        found.note("first.true_depth", self.true_depth, failure.true_depth);
    }
}

struct Differences(Vec<String>);

impl Differences {
    fn note<T: PartialEq + Display>(&mut self, field: &str, expected: Option<T>, found: T) {
        if let Some(expected) = expected.filter(|expected| *expected != found) {
            self.0.push(format!("{field}: expected {expected}, found {found}"));
        }
    }
}
