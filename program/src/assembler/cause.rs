//! Each thing that the assembler and m4 can find wrong.

use std::{io, sync::Arc};

use sparcwalk_files::{Refusal, size_in_words};
use sparcwalk_isa::{Arch, Problem, Reg};
use thiserror::Error;

use crate::limits::*;

#[derive(Debug, Error)]
pub enum Cause {
    // Files.
    #[error("{0}")]
    Source(#[from] SourceError),
    #[error("{0}")]
    NotIncluded(#[from] NotIncluded),
    #[error("a program has at most {SOURCE_LINES} lines, counting each `;`")]
    TooManyStatements,
    #[error("a program may look for {INCLUDED_NAMES} names to include")]
    TooManyIncludes,
    #[error("a macro cannot make the name of a file to include")]
    IncludeFromMacro,

    // Syntax.
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("expected `{0}`")]
    ExpectedToken(&'static str),
    #[error("expected at most {NESTING} levels of nesting")]
    ExpressionTooDeep,
    #[error("this string has no closing quote")]
    UnclosedString,
    #[error("this comment has no closing `*/`")]
    UnclosedComment,
    #[error("a statement has at most {}", size_in_words(STATEMENT_BYTES))]
    StatementTooLong,
    #[error("unknown {0} `{1}`")]
    Unknown(&'static str, String),
    #[error("expected a constant, not the register `{0}`")]
    RegisterAsConstant(String),
    #[error("`{0}` is not {1} number of up to 64 bits")]
    BadNumber(String, &'static str),
    #[error("a label is a number, or a name that starts with no digit")]
    BadLabel,

    // Conditionals and macros.
    #[error("this has no `{0}`")]
    Unclosed(&'static str),
    #[error("`{0}` ends nothing")]
    EndsNothing(String),
    #[error("`{0}` has no `{1}`")]
    Unopened(String, &'static str),
    #[error("macro `{0}` is defined twice")]
    MacroDefinedTwice(String),
    #[error("a macro takes at most {MACRO_PARAMETERS} parameters")]
    TooManyParameters,
    #[error("this macro needs a value for `{0}`")]
    MissingArgument(String),
    #[error("files are included over {NESTING} deep")]
    IncludesTooDeep,
    #[error("macros and repetitions nest over {NESTING} deep")]
    MacrosTooDeep,
    #[error("macros and repetitions make more than {} of text", size_in_words(*.0))]
    TooMuchExpansion(usize),
    #[error("{0}")]
    FromSource(String),

    // Data and sections.
    #[error("{0} does not fit in {1} bits")]
    TooWide(i64, u32),
    #[error("{0} is a negative amount")]
    Negative(i64),
    #[error("the size in `.fill` must be 0 to 8")]
    BadFillSize,
    #[error("the location counter cannot move backwards")]
    MovesBackwards,
    #[error("an alignment is a power of two, up to {}", size_in_words(ALIGNMENT))]
    BadAlignment,
    #[error("a section's name has at most {SECTION_NAME_BYTES} bytes")]
    SectionNameTooLong,
    #[error("this section holds only zeros")]
    DataAmongZeros,
    #[error("section `{0}` holds only zeros")]
    CodeAmongZeros(String),
    #[error("section `{0}` is not loaded")]
    CodeNotLoaded(String),
    #[error("the program would have more than {} of {}", size_in_words(*.0), .1)]
    TooManyBytes(usize, &'static str),
    #[error("a program has at most {0} {1}")]
    TooMany(usize, &'static str),
    #[error("aligning the sections makes the program larger than {}", size_in_words(*.0))]
    TooMuchPadding(usize),
    #[error("{0} is not supported")]
    Unsupported(&'static str),

    // Instructions.
    #[error("{0}")]
    Encoding(Problem),
    #[error("`{0}` takes {1}")]
    Operands(String, Usage),
    #[error("the scratch register must differ from the destination")]
    ScratchIsDestination,
    #[error("the address of a label does not fit in a 13-bit immediate")]
    AddressAsImmediate,
    #[error("this instruction is not on a 4-byte boundary")]
    MisalignedInstruction,
    #[error("this is a V9 instruction, and the architecture is v8")]
    OnlyOnV9,
    #[error("V9 dropped this instruction, and the program needs V9")]
    OnlyOnV8,

    // Symbols and linking.
    #[error("`{0}` is defined twice")]
    DefinedTwice(String),
    #[error("`{0}` is defined in two files")]
    DefinedInTwoFiles(String),
    #[error("`{0}` is not defined")]
    Undefined(String),
    #[error("there is no label `{0}:` before this")]
    NoLabelBefore(u64),
    #[error("there is no label `{0}:` after this")]
    NoLabelAfter(String),
    #[error("`{0}` is defined in terms of itself")]
    Circular(String),
    #[error("this value depends on the layout that it decides")]
    LayoutUnsettled,
    #[error("division by zero")]
    DivisionByZero,
    #[error("{0:#x} does not fit in 32 bits")]
    WiderThanWord(i64),
    #[error("this lies in section `{0}`, which is not loaded")]
    InUnloadedSection(String),
    #[error("it uses a section that is not loaded")]
    UsesUnloadedSection,
    #[error("an address does not fit where it is used")]
    AddressOverflows,
    #[error("`{0}` does not fit where it is used")]
    SymbolOverflows(String),
    #[error("relocation type {0} is not supported")]
    UnknownRelocation(u32),
    #[error("it is built for {built}, and the program is {wanted}")]
    WrongArch { built: Arch, wanted: Arch },
    #[error("there is no label `_start` or `main`")]
    NoEntry,
    #[error("several files define `_start`")]
    SeveralEntries,

    // m4.
    #[error("m4 writes more than {}", size_in_words(SOURCE_BYTES))]
    M4OutputTooLarge,
    #[error("m4 handles more than {} of text for this call", size_in_words(M4_CALL_BYTES))]
    M4CallTooLarge,
    #[error("m4 handles more than {} of text in all", size_in_words(*.0))]
    M4TooMuchText(usize),
    #[error("m4 calls nest over {M4_NESTING} deep")]
    M4TooDeep,
    #[error("an m4 quote opens here and never closes")]
    M4UnclosedQuote,
    #[error("the `(` after the macro `{0}` has no `)`")]
    M4UnclosedCall(String),
    #[error("a delimiter has at most {M4_DELIMITER_BYTES} bytes")]
    M4DelimiterTooLong,

    // Warnings.
    #[error("m4 skips this `{0}`: {1}")]
    M4Skipped(&'static str, NumberError),
    #[error("this goes through the C preprocessor, but GNU as would take it as a comment")]
    Preprocessed,
    #[error("this stray `{0}` is ignored")]
    Stray(char),
    #[error("this is moved to a {0}-byte boundary")]
    Realigned(u64),
    #[error("this number means the register `{0}`")]
    NumberedRegister(Reg),
    #[error("this is {by_c}, as in C, but GNU as would make it {by_gnu}")]
    Regrouped { by_c: i64, by_gnu: i64 },
    #[error("the delay slot seems to be missing")]
    DelaySlotTaken,
    #[error("the delay slot is missing, so a `nop` is put there")]
    DelaySlotAdded,
}

/// The operands that an instruction takes.
#[derive(Debug, Error)]
pub enum Usage {
    #[error("no operands")]
    None,
    #[error("one operand")]
    One,
    #[error("one operand: {0}")]
    Only(&'static str),
    #[error("{0} operands")]
    Count(usize),
    #[error("{0} or {1} operands")]
    Either(usize, usize),
    #[error("{0}")]
    These(&'static str),
}

/// Why a text cannot be part of the program.
#[derive(Clone, Debug, Error)]
pub enum SourceError {
    #[error("it is UTF-16: save it as UTF-8")]
    Utf16,
    #[error(
        "a program has at most {SOURCE_LINES} lines, of {} in all",
        size_in_words(SOURCE_BYTES)
    )]
    TooLarge,
}

#[derive(Clone, Debug, Error)]
#[error("`{name:.100}` cannot be included: {why}")]
pub struct NotIncluded {
    pub name: String,
    pub why: IncludeError,
}

#[derive(Clone, Debug, Error)]
pub enum IncludeError {
    #[error("there is no such file")]
    NoSuchFile,
    #[error("it {0}")]
    Refused(Refusal),
    #[error("a program may look for {INCLUDED_NAMES} names")]
    TooManyNames,
    #[error(
        "a program may include {INCLUDED_FILES} files, of {} in all",
        size_in_words(INCLUDED_BYTES)
    )]
    TooManyFiles,
    #[error("{0}")]
    Unreadable(Arc<io::Error>),
    #[error("{0}")]
    Source(#[from] SourceError),
}

/// Why one of m4's macros that take numbers has no result.
#[derive(Debug, Error)]
pub enum NumberError {
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("`{0}` is not an expression of numbers")]
    NotAnExpression(String),
    #[error("it divides by zero")]
    DivisionByZero,
    #[error("the radix is 2 to 36, and the width 0 to {M4_EVAL_WIDTH}")]
    BadFormat,
}
