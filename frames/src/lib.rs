//! sparcwalk's stack walker, for a project that has no use for the simulator.
//!
//! Implement [`Target`] for a stopped thread, and walk it with a [`StackWalker`]. The feature
//! `dumps`, which is on by default, prints and compares walks, and reads code maps from JSON.

#[cfg(feature = "dumps")]
pub use sparcwalk_dumps::{self as dump, diff};
pub use sparcwalk_isa::{Abi, Addr, BiasedSp};
pub use sparcwalk_walker::*;
