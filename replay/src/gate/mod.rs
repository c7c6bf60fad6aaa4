//! Holds what `check` or `sweep` finds against a baseline, so that only a new finding fails.

mod baseline;
mod findings;
mod names;
mod outcome;
mod scope;

pub use baseline::{BASELINE_FORMAT, Baseline, Entry};
pub use findings::Findings;
pub use outcome::Outcome;
pub use scope::Scope;
