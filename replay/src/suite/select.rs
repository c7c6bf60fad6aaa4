//! Narrows a list of scenarios.

use std::path::PathBuf;

pub use sparcwalk_analyses::Shard;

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
        let wanted = scenarios.into_iter().filter(is_wanted).enumerate();
        let taken = wanted.filter(|(at, _)| self.shard.is_none_or(|shard| shard.holds(*at)));
        taken.map(|(_, path)| path).collect()
    }
}
