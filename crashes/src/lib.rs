//! Reads the crash logs of SPARC systems, as people paste them.

mod log;
mod model;

pub use log::{foreign_architecture, read_log};
pub use model::*;

/// Stub.
pub fn foreign_architecture(_: &str) -> Option<&'static str> {
    None
}
