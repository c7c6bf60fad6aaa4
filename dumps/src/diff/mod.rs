//! What changed between two dumps: the causes, and not their echoes.
//!
//! An [`Outline`] is a dump with names in place of addresses. [`Outline::changes`] compares two.

mod align;
mod change;
mod facts;
mod frames;
mod functions;
mod normalise;
mod outline;
mod software;
mod stack_use;
mod stops;
mod values;
mod variables;

pub use change::{Change, ChangeKind};
pub use normalise::Extras;
pub use outline::{Outline, OutlineError};
pub use stack_use::StackFigures;
