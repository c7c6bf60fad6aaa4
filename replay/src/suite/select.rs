//! Narrows a list of scenarios.

use std::{fmt, path::PathBuf, str::FromStr};

/// One of several parts that together hold each scenario once, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        (numbers.filter(|(index, count)| (1..=*count).contains(index)))
            .map(|(index, count)| Shard { index, count })
            .ok_or("a shard is I/N with I from 1 to N, as in 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Which scenarios to take. The default takes all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// If there are any, a scenario's path must contain one of them.
    pub filters: Vec<String>,
    /// Its path must contain none of these.
    pub skips: Vec<String>,
    /// The part to take of what is left.
    pub shard: Option<Shard>,
}

impl Selection {
    /// The scenarios that it takes, in their order.
    pub fn apply(&self, scenarios: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_wanted = |path: &PathBuf| {
            let has = |part: &String| path.to_string_lossy().contains(part);
            (self.filters.is_empty() || self.filters.iter().any(has)) && !self.skips.iter().any(has)
        };
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        scenarios.into_iter().filter(is_wanted).skip(index - 1).step_by(count).collect()
    }
}
