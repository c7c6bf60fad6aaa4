//! The sizes past which input is refused. Each holds for a whole program, unless it says otherwise.

pub const MIB: usize = 1 << 20;

/// Of the source files that are named.
pub const SOURCE_FILES: usize = 1000;
/// Of all source, with what m4 and the compiler make of it.
pub const SOURCE_BYTES: usize = 256 * MIB;
/// Of the same. A `;` ends a line too.
pub const SOURCE_LINES: usize = 10_000_000;
/// Of each statement.
pub const STATEMENT_BYTES: usize = 8 * MIB;
/// Of an expression, or of macros and `.include`.
pub const NESTING: usize = 100;
/// Of the errors that are reported, and of the warnings.
pub const REPORTS: usize = 20;

pub const INCLUDED_FILES: usize = 200;
pub const INCLUDED_BYTES: usize = 8 * MIB;
/// Of the names that are looked for, whether or not they are found.
pub const INCLUDED_NAMES: usize = 10_000;

/// Of each `.macro`.
pub const MACRO_PARAMETERS: usize = 100;
/// Of symbols, and of the values that wait for the link.
pub const LINK_ITEMS: usize = 4_000_000;
/// Of the operands and operators of all expressions that have an operator.
pub const EXPRESSION_TERMS: usize = 10_000_000;
pub const SECTIONS: usize = 65_536;
pub const SECTION_NAME_BYTES: usize = 4096;
/// Of code and initialised data.
pub const CONTENT_BYTES: usize = 64 * MIB;
pub const ZERO_BYTES: usize = 1024 * MIB;
pub const ALIGNMENT: usize = MIB;

/// Of the text that `.macro`, repetition and `.include` make, for this much source.
pub fn expansion_bytes(source_bytes: usize) -> usize {
    (32 * MIB + 16 * source_bytes.min(SOURCE_BYTES / 16)).min(SOURCE_BYTES)
}

/// Of m4's calls within the arguments of others.
pub const M4_NESTING: usize = 200;
/// Of a quote or a comment delimiter.
pub const M4_DELIMITER_BYTES: usize = 8;
/// Of the digits that `eval` pads to.
pub const M4_EVAL_WIDTH: i32 = 1024;
/// Of the text that m4 handles for one call in a named file.
pub const M4_CALL_BYTES: usize = 16 * MIB;

/// Of the text that m4 handles for all calls, for this much source.
pub fn m4_bytes(source_bytes: usize) -> usize {
    M4_CALL_BYTES.saturating_add(source_bytes.saturating_mul(64)).min(512 * MIB)
}

/// Of the C compiler on one file.
pub const COMPILER_SECONDS: u64 = 10;
pub const COMPILER_MEMORY_BYTES: usize = 1024 * MIB;
pub const COMPILER_OUTPUT_BYTES: usize = 64 * MIB;
pub const COMPILER_MESSAGE_BYTES: usize = MIB;

/// Of the loadable segments of an ELF file.
pub const ELF_SEGMENTS: usize = 1024;
pub const ELF_MEMORY_BYTES: u64 = 4 << 30;
/// Of one symbol table, or one procedure linkage table.
pub const ELF_SYMBOLS: usize = 4_000_000;
/// Of the names of symbols and sections.
pub const ELF_NAME_BYTES: usize = 256 * MIB;
/// Of the same, for each byte of the file. Names may share their bytes, so a small damaged file
/// could ask for a vast amount of text.
pub const ELF_NAME_RATIO: usize = 16;
/// Of the DWARF and unwind sections, once unpacked.
pub const DEBUG_BYTES: usize = 512 * MIB;
