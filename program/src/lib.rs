//! From files to something to load: ELF executables and assembly source.

mod assembler;
mod dwarf;
mod elf;
mod image;
mod program;

pub use assembler::{Assembly, AssemblyError, SourceFile, SourceMap, assemble};
pub use dwarf::{DebugInfo, NoUnwindRow, RegisterRule, UnwindRow, UnwindTables};
pub use elf::{ElfError, is_elf, load_elf};
pub use image::{ElfFacts, Image, Permissions, Segment};
pub use program::{FILE_SIZE_LIMIT, Program, ProgramError, read_file};
