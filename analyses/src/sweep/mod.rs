//! Judges a stack walker against the true stack, before every instruction of a run.
//!
//! [`sweep`] takes a [`BuiltIn`] walker or any other [`Walker`], and gives a [`Report`].

mod code;
mod damage;
mod diagnosis;
mod error;
mod examiner;
mod failure;
mod group;
mod judge;
mod markdown;
mod pcs;
mod range;
mod report;
mod reuse;
mod sample;
mod situation;
mod sweeper;
mod tally;
mod walker;
mod walkers;
mod writes;

pub use code::LoadedCode;
pub use error::SweepError;
pub use examiner::Plan;
pub use failure::{Cause, Failure, Row, ShownFrame};
pub use group::{FunctionCount, Group, ShownInstruction};
pub use pcs::PcConvention;
pub use range::{SweepOptions, sweep};
pub use report::{Report, SWEEP_FORMAT, Transit, Verdict};
pub use sample::{Flushed, Sample};
pub use situation::{Situation, Tables};
pub use sweeper::Sweeper;
pub use walker::{Refusal, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker};
pub use walkers::BuiltIn;
