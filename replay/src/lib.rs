//! Scenarios, and all that makes, replays and compares them.

// WebAssembly has no threads and no folders, so it only replays.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

pub mod capture;
#[cfg(not(target_family = "wasm"))]
pub mod crash;
#[cfg(not(target_family = "wasm"))]
pub mod diff;
#[cfg(not(target_family = "wasm"))]
pub mod gate;
#[cfg(not(target_family = "wasm"))]
pub mod grade;
mod inputs;
#[cfg(not(target_family = "wasm"))]
pub mod record;
pub mod scenario;
pub mod stopped;
#[cfg(not(target_family = "wasm"))]
pub mod suite;

pub use inputs::Inputs;
