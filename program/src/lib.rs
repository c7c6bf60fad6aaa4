//! From files to something to load: ELF executables and source in assembly, m4 or C.

mod assembler;
mod compiler;
mod dwarf;
mod elf;
mod file;
mod library;
mod limits;
mod program;

pub use assembler::{
    Assembly, AssemblyError, AssemblyNote, Runtime, SourceFile, SourceMap, Warnings, assemble,
};
pub use dwarf::{
    Buffer, CfaRule, DataType, DebugInfo, NoUnwindRow, Passed, PathAndLine, Prototype,
    RegisterRule, Statement, UnwindExpression, UnwindRow, UnwindTables,
};
pub use elf::{
    ElfDamage, ElfError, ElfLimit, ElfPart, SegmentProblem, ThreadStorage, elf_target, is_elf,
    load_elf,
};
pub use file::is_source;
pub use library::{LIBRARY_TRAP, Routine};
pub use program::{Program, ProgramError};
