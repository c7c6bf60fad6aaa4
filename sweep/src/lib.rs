//! Judges stack walkers against the true stack.
//!
//! An [`Examiner`] runs a machine and has a [`Walker`] walk before each instruction. The
//! [`Tally`]s of several make one [`Report`]. `sparcwalk::Session::sweep` does all this on a program.

mod code;
mod damage;
mod examiner;
mod failure;
mod judge;
mod report;
mod sample;
mod tally;
mod walker;
mod walkers;

pub use code::LoadedCode;
pub use examiner::{Examiner, Plan};
pub use failure::{Cause, Failure, Row, ShownFrame};
pub use report::{Report, SWEEP_FORMAT, Verdict};
pub use sample::{Flushed, Sample};
pub use tally::Tally;
pub use walker::{Refusal, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker};
pub use walkers::BuiltIn;
