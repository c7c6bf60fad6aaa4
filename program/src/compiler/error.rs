//! Why a file does not compile.

use std::{io, path::PathBuf};

use sparcwalk_files::{Refusal, size_in_words};

use crate::limits::*;

const PACKAGES: &str = "on Debian or Ubuntu, install gcc-multilib-sparc64-linux-gnu";

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(
        "C and its preprocessor need a SPARC cross compiler, and none is on the PATH; {PACKAGES}"
    )]
    NoCompiler,
    #[error("the compiler cannot run: {0}")]
    CannotRun(io::Error),
    #[error("`#embed` is not supported")]
    Embed,
    #[error("`{0}` cannot be included: it {1}")]
    Refused(String, Refusal),
    #[error("`{0}` cannot be included: its name is not UTF-8")]
    NameNotUtf8(String),
    #[error("it includes more than {INCLUDED_FILES} files")]
    TooManyHeaders,
    #[error("{}: {}", .0.display(), .1)]
    UnreadableHeader(PathBuf, io::Error),
    #[error("{}: {}", .0.display(), .1)]
    InHeader(PathBuf, Box<CompileError>),
    #[error("the compiler takes more than {COMPILER_SECONDS} seconds")]
    TooSlow,
    #[error("the compiler writes more than {} of messages", size_in_words(COMPILER_MESSAGE_BYTES))]
    TooManyMessages,
    #[error("the compiler writes more than {} of assembly", size_in_words(COMPILER_OUTPUT_BYTES))]
    TooMuchOutput,
    #[error("the cross compiler lacks its 32-bit headers; {PACKAGES}")]
    NoHeaders,
    #[error(
        "the compiler needs more than its limit of {} of memory",
        size_in_words(COMPILER_MEMORY_BYTES)
    )]
    OutOfMemory,
    #[error("the compiler says:\n{0}")]
    Rejected(String),
}
