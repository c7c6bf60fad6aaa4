//! Values that are written as text.

use std::{fmt, str::FromStr};

use crate::Addr;

/// An address or a register's value, written as a hex string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hex(pub u64);

impl From<Addr> for Hex {
    fn from(address: Addr) -> Hex {
        Hex(address.0)
    }
}

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Addr(self.0).fmt(f)
    }
}

impl FromStr for Hex {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Hex, ParseError> {
        let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
        let value = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        value.map(Hex).ok_or_else(|| ParseError::not(text, "a hex number"))
    }
}

/// A string in JSON that is read with `FromStr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Parsed<T>(pub T);

/// Text that is not what it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParseError {
    /// It has not the form of what is expected.
    Malformed {
        /// The text.
        text: String,
        /// What it should be, such as "a hex number".
        expected: &'static str,
    },
    /// Nothing of this kind has this name.
    UnknownName {
        /// The kind, such as "rule".
        kind: &'static str,
        /// The text.
        name: String,
        /// The names that there are, if they are few.
        choices: Option<String>,
    },
}

impl ParseError {
    /// `text` is not what is `expected`.
    pub fn not(text: &str, expected: &'static str) -> ParseError {
        ParseError::Malformed { text: text.to_owned(), expected }
    }

    /// No `kind` is called `name`.
    pub fn unknown(kind: &'static str, name: &str, choices: Option<String>) -> ParseError {
        ParseError::UnknownName { kind, name: name.to_owned(), choices }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ParseError::Malformed { text, expected } => write!(f, "{text:?} is not {expected}"),
            ParseError::UnknownName { kind, name, choices } => {
                write!(f, "no {kind} is called {name:?}")?;
                choices.iter().try_for_each(|choices| write!(f, ": use {choices}"))
            }
        }
    }
}

impl std::error::Error for ParseError {}

/// For the message of a step or an edit that this makes fail.
impl From<ParseError> for String {
    fn from(error: ParseError) -> String {
        error.to_string()
    }
}
