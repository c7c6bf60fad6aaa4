//! A deterministic SPARC machine with real register windows.

mod fpu;

pub use fpu::{Fpu, FpuTrap, IntegerInputs, IntegerOutputs};
