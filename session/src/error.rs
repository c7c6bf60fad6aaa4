use std::{fmt::Display, path::Path};

use sparcwalk_program::ProgramError;
use sparcwalk_walker::{json::JsonError, printable, printable_path};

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
