//! The result of a sweep.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparcwalk_walker::printable;

use super::{Failure, Group, PcConvention};

/// The version of a [`Report`] as JSON.
pub const SWEEP_FORMAT: u32 = 1;

/// The text of a report shows this many groups, unless a precision such as `{:.50}` says otherwise.
const GROUPS_SHOWN: usize = 10;
/// It names this many of the functions that were in transit.
const TRANSIT_SHOWN: usize = 4;

/// How a walker did. Each point is counted once: as exact, refused, wrong or in transit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    /// [`SWEEP_FORMAT`].
    pub format: u32,
    /// The walker's name.
    pub walker: String,
    /// Whether the stacks were damaged, so that a refusal is the right answer.
    pub corrupt: bool,
    /// How it gives a caller's pc, if it is of a kind that may choose and has given one.
    pub pcs: Option<PcConvention>,
    /// The instructions before which it walked.
    pub points: u64,
    /// The walks that gave the true stack.
    pub exact: u64,
    /// Those that gave true frames, and then stopped and said why.
    pub refused: u64,
    /// Those that gave something false, crashed or did not end.
    pub wrong: u64,
    /// Those that ended while a non-local jump was under way, when there is no stack to find.
    pub in_transit: u64,
    /// Those among them at which the truth itself did not know the older frames.
    pub unknown: u64,
    /// The wrong walks and then the refused ones, by cause, each kind in the order first seen.
    pub causes: Vec<Group>,
    /// The same walks in the same order, by function.
    pub failures: Vec<Failure>,
    /// Where the points in transit are, the function with most of them first.
    pub transit: Vec<Transit>,
}

/// The points in transit at which one function was executing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Transit {
    /// The function, or its address if it has no name.
    pub function: String,
    /// How many there are.
    pub points: u64,
    /// The step of the first.
    pub step: u64,
}

/// The worst walk of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every walk is exact or in transit.
    Exact,
    /// Some are refused, and none is wrong.
    Refused,
    /// Some are wrong.
    Wrong,
}

impl Report {
    /// The causes, less the refusals of damaged stacks, which are the right answer.
    pub(crate) fn failing_causes(&self) -> impl Iterator<Item = &Group> {
        self.causes.iter().filter(|it| !(self.corrupt && it.cause.is_refusal()))
    }

    /// The worst walk.
    pub fn verdict(&self) -> Verdict {
        match (self.wrong, self.refused) {
            (0, 0) => Verdict::Exact,
            (0, _) => Verdict::Refused,
            _ => Verdict::Wrong,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = f.precision().unwrap_or(GROUPS_SHOWN);
        let causes = || self.failing_causes();
        causes().take(shown).try_for_each(|group| writeln!(f, "{group}"))?;
        if causes().count() > shown {
            writeln!(f, "{shown} of {} causes are shown.\n", causes().count())?;
        }
        if let Some(pcs) = self.pcs {
            let name: &str = pcs.into();
            writeln!(f, "pcs: {name}: a caller is given by {}\n", pcs.meaning())?;
        }
        if !self.transit.is_empty() {
            let place = |it: &Transit| format!("{} in {}", it.points, it.function);
            let places: Vec<String> = self.transit.iter().take(TRANSIT_SHOWN).map(place).collect();
            let rest = if self.transit.len() > TRANSIT_SHOWN { ", ..." } else { "" };
            let share = 100.0 * self.in_transit as f64 / self.points as f64;
            writeln!(
                f,
                "in transit: {share:.2}% of the points: {}{rest}\n",
                printable(&places.join(", "))
            )?;
        }
        if self.unknown > 0 {
            writeln!(
                f,
                "At {} points the true stack is unknown, as control came into frames that were not seen being called. They count as in transit.\n",
                self.unknown
            )?;
        }
        let Report { points, exact, refused, wrong, in_transit, .. } = self;
        writeln!(
            f,
            "{}: {points} points: {exact} exact, {refused} refused, {wrong} wrong, \
             {in_transit} in transit",
            printable(&self.walker)
        )
    }
}
