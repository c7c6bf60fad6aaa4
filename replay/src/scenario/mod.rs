//! Scenarios: a start, and steps that run, change, inspect and dump the machine.

mod bytes;
mod check_step;
mod checks;
mod console;
mod describe;
mod dump_step;
mod error;
mod excerpt;
mod expect;
mod expect_frame;
mod expression;
mod format;
mod inputs;
mod managed_steps;
mod misses;
mod one_or_many;
mod player;
mod replay;
mod size;
mod software_steps;
mod spectator;
mod stack_use_step;
mod sweep_step;
mod window_counts;
mod write;

pub(crate) use bytes::Bytes;
pub use dump_step::DumpSpec;
pub use format::{SCENARIO_FORMAT, Scenario};
pub use replay::{DEFAULT_MAX_STEPS, Replay, ReplayOptions, replay, replay_watched};
pub(crate) use replay::{Replayer, Submission};
pub use sparcwalk_dumps::{SNAPSHOT_FORMAT, Snapshot, SnapshotError};
pub use spectator::Spectator;
pub(crate) use stack_use_step::StackUseSpec;
