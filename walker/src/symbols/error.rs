use std::fmt;

/// Why a name does not stand for an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SymbolError {
    /// No symbol has it.
    Unknown {
        /// The name.
        name: String,
        /// One that differs only a little.
        nearest: Option<String>,
    },
    /// Symbols at several addresses have it.
    Several(String),
}

impl fmt::Display for SymbolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SymbolError::Unknown { name, nearest } => {
                write!(f, "no symbol is called `{name}`")?;
                nearest.iter().try_for_each(|near| write!(f, "; did you mean `{near}`?"))
            }
            SymbolError::Several(name) => write!(f, "several symbols are called `{name}`"),
        }
    }
}

impl std::error::Error for SymbolError {}

/// For the message of a step or an edit that this makes fail.
impl From<SymbolError> for String {
    fn from(error: SymbolError) -> String {
        error.to_string()
    }
}
