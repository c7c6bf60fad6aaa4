//! Scenarios: a start, and steps that run, change, inspect and dump the machine.

mod expect;
mod expression;
mod format;
mod one_or_many;
mod replay;
mod snapshot;
mod write;

pub use format::{SCENARIO_FORMAT, Scenario};
pub use replay::{DEFAULT_MAX_STEPS, Replay, ReplayOptions, replay};
pub use snapshot::{SNAPSHOT_FORMAT, Snapshot};
