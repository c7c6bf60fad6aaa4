//! The ways in which a service fails.

use sparcwalk_classes::ClassError;
use sparcwalk_simulator::Cause;
use sparcwalk_walker::printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Raise {
    /// Throw a new exception of this class in `java.lang`.
    Throw(&'static str, Option<String>),
    /// The thread has its exception already.
    Pending,
    /// The run cannot go on.
    Fatal(String),
    /// Nor can it after this fault of a root, which `check` reports as a violation.
    BadRoot(String),
    /// No thread can ever run again.
    Deadlock,
}

impl Raise {
    /// What to say when it reaches the top.
    pub fn into_message(self) -> String {
        match self {
            Raise::Fatal(cause) | Raise::BadRoot(cause) => cause,
            Raise::Throw(class, message) => {
                printable(&format!("{class}: {}", message.unwrap_or_default()))
            }
            Raise::Deadlock => Cause::Deadlock.to_string(),
            Raise::Pending => "an exception came where none can be thrown".into(),
        }
    }
}

pub fn throw<T>(class: &'static str, message: impl Into<String>) -> Result<T, Raise> {
    Err(Raise::Throw(class, Some(message.into())))
}

impl From<ClassError> for Raise {
    fn from(error: ClassError) -> Raise {
        Raise::Fatal(error.to_string())
    }
}
