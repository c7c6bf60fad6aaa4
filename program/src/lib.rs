//! From files to something to load: ELF executables and assembly source.

mod image;

pub use image::{ElfFacts, Image, Permissions, Segment};
