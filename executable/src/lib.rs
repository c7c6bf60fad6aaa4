//! A program as a loader needs it, wherever it came from.

mod image;
mod module;

pub use image::{ElfFacts, Image, Permissions, Segment};
pub use module::{Module, ModuleKind};
