//! Reads the crash logs of SPARC systems, as people paste them.

mod log;
mod model;

pub use log::{foreign_architecture, read_log};
pub use model::*;
