//! Scenarios, and all that makes, replays and compares them.

pub mod capture;
pub mod crash;
pub mod diff;
pub mod gate;
pub mod grade;
mod inputs;
pub mod record;
pub mod scenario;
pub mod suite;

pub use inputs::Inputs;
