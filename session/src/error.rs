use std::{fmt::Display, path::Path};

use sparcwalk_isa::{Addr, FloatReg};
use sparcwalk_program::ProgramError;
use sparcwalk_simulator::Fault;
use sparcwalk_walker::{
    SymbolError, code_map::CodeMapError, json::JsonError, printable, printable_path,
};

use crate::{Ending, StopError};

/// Why sparcwalk could not do its job. Each names a file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The files do not make a program.
    #[error(transparent)]
    Program(#[from] ProgramError),
    /// Anything else.
    #[error("{file}: {cause}")]
    File {
        /// The file, with the line and column if they are known.
        file: String,
        /// What is wrong.
        cause: String,
    },
}

impl Error {
    /// A fault in, or with, the file at `path`.
    pub fn in_file(path: impl AsRef<Path>, cause: impl Display) -> Error {
        let file = printable_path(path.as_ref());
        Error::File { file, cause: printable(&cause.to_string()) }
    }

    /// A fault in the JSON at `path`, with its line and column.
    pub fn in_json(path: &Path, error: JsonError) -> Error {
        match error.position {
            Some((line, column)) => {
                Error::in_file(format!("{}:{line}:{column}", path.display()), error.cause)
            }
            None => Error::in_file(path, error.cause),
        }
    }
}

/// Why an edit cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// A window cannot be spilled.
    #[error(transparent)]
    Flush(#[from] Fault),
    /// It names a floating-point register.
    #[error("{0} cannot be written")]
    Float(FloatReg),
    /// It names no memory.
    #[error("nothing is mapped at {0}")]
    Unmapped(Addr),
}

/// Why what a guest registers is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistrationError {
    /// It has the hook, and no descriptor.
    #[error(transparent)]
    Descriptor(#[from] SymbolError),
    /// The descriptor or the code map is at fault.
    #[error(transparent)]
    CodeMap(#[from] Box<CodeMapError>),
}

/// Why a run cannot wait for this stop.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stop `{0}`: {1}")]
pub struct WatchError(pub String, pub StopError);

/// Why a run did not come to its stops.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreached {
    /// One of them is nowhere in the program.
    #[error(transparent)]
    Unknown(#[from] WatchError),
    /// The first of these ends a range, and comes before the second, which begins it.
    #[error("`{0}` comes before `{1}`")]
    Reversed(String, String),
    /// The end of a sweep does not come after this beginning.
    #[error("the stop that ends the sweep does not come after `{0}`")]
    EmptySweep(String),
    /// It ended first.
    #[error("never reached {stops}: {ending} (step {step}, in {place})")]
    Ended {
        /// The first few.
        stops: String,
        /// How it ended.
        ending: Ending,
        /// When.
        step: u64,
        /// Where.
        place: String,
    },
}
