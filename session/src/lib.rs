//! One run of one program: a machine and its walker, with one loop, stops and checkpoints.
//!
//! A [`Run`] knows nothing of what it is used for. Whatever must see or steer its instructions, as
//! a check, a sweep or a debugger does, is a [`Monitor`].

mod arrivals;
mod boot;
mod checkpoints;
mod declared_stack;
pub mod dump;
mod ending;
mod error;
mod fault_report;
mod files;
pub mod image;
mod loaded;
mod monitor;
mod options;
mod place;
mod run;
mod stop;
mod tape;
pub mod tasks;
mod watch;

pub use checkpoints::Checkpoints;
pub use declared_stack::{DeclaredStack, StackError};
pub use ending::Ending;
pub use error::{EditError, Error, RegistrationError, Unreached, WatchError};
pub use fault_report::{FaultReport, finish_noting_loop, source_text_at};
pub use files::{GrantError, Grants, read_text, write_atomically};
pub use image::{Resume, SaveOptions};
pub use loaded::{Loaded, Sources, loaded_symbols};
pub use monitor::{Execution, Monitor};
pub use options::{COURSE_MAX_STEPS, Environment, GuestFiles, SessionOptions};
pub use place::{CodePlace, instruction_at, youngest_source_place};
pub use run::Run;
pub use stop::{Moment, Place, StopAt, StopError};
pub use tape::Tape;
pub use watch::{StopIndex, Watch};
