//! A deterministic SPARC simulator that walks and tests call stacks.
//!
//! A [`Session`] runs a [`Program`] to a [`StopAt`] and dumps its frames:
//!
//! ```
//! use sparcwalk::{Program, Session, SessionOptions, frames::dump::Detail};
//! use sparcwalk::{program::SourceFile, simulator::BufferConsole};
//!
//! let source = "
//! _start: call outer
//!          nop
//! outer:  save %sp, -96, %sp
//!         call inner
//!          nop
//! inner:  retl
//!          nop
//! ";
//! let file = SourceFile { name: "calls.s".into(), bytes: source.into() };
//! let program = Program::from_assembly(&[file], None)?;
//! let mut session = Session::start(&program, &SessionOptions::default())?;
//! let (dump, missed) =
//!     session.dump_at(&["inner".parse()?], Detail::Compact, &mut BufferConsole::default())?;
//!
//! assert!(missed.is_none());
//! let names: Vec<_> = dump.stops[0].stack.frames.iter().flat_map(|f| &f.function).collect();
//! assert_eq!(names, ["inner", "outer", "_start"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`scenario`] replays one scenario, and [`suite`] checks folders of them against snapshots.

pub mod capture;
pub mod check;
#[cfg(feature = "unicorn")]
mod crosscheck;
pub mod diff;
mod error;
mod fault_report;
mod files;
pub mod gdb;
pub mod grade;
mod image;
mod inputs;
mod kit;
mod loaded;
mod place;
pub mod record;
pub mod remote;
pub mod scenario;
mod session;
mod stop;
pub mod suite;
pub mod sweep;
pub mod view;
mod watch;

#[cfg(feature = "unicorn")]
pub use crosscheck::CrosscheckReport;
pub use error::Error;
pub use fault_report::{FaultReport, finish_noting_loop};
pub use files::{Grants, write_atomically};
pub use image::{Resume, SaveOptions};
pub use inputs::Inputs;
pub use kit::Kit;
pub use loaded::loaded_symbols;
pub use session::{COURSE_MAX_STEPS, Ending, Environment, GuestFiles, Session, SessionOptions};
pub use sparcwalk_frames as frames;
pub use sparcwalk_isa as isa;
pub use sparcwalk_program as program;
pub use sparcwalk_program::Program;
pub use sparcwalk_runtime as runtime;
pub use sparcwalk_simulator as simulator;
pub use stop::StopAt;
