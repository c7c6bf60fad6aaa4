//! From files to something to load: ELF executables and assembly source.

mod elf;
mod image;

pub use elf::{ElfError, is_elf, load_elf};
pub use image::{ElfFacts, Image, Permissions, Segment};
