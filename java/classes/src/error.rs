//! Why a class is refused.

use sparcwalk_walker::printable;

use crate::Method;

/// A file that cannot be read, or a class that is malformed or past a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", printable(file), printable(cause))]
pub struct ClassError {
    file: String,
    cause: String,
}

impl ClassError {
    pub(crate) fn new(file: impl ToString, cause: impl ToString) -> Self {
        ClassError { file: file.to_string(), cause: cause.to_string() }
    }
}

/// A result whose error is a cause, to which callers add the place.
pub(crate) type Checked<T = ()> = Result<T, String>;

pub(crate) fn at_bci(bci: u32, cause: impl std::fmt::Display) -> String {
    format!("bci {bci}: {cause}")
}

pub(crate) fn in_method(method: &Method, cause: String) -> String {
    format!("method {}{}: {cause}", method.name, method.descriptor)
}

macro_rules! ensure {
    ($holds:expr, $($cause:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($cause)+));
        }
    };
}

pub(crate) use ensure;
