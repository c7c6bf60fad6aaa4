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

mod session;

pub use session::Session;
pub use sparcwalk_analyses::{check, stack_use, sweep};
#[cfg(feature = "unicorn")]
pub use sparcwalk_crosscheck::CrosscheckReport;
pub use sparcwalk_executable as executable;
pub use sparcwalk_frames as frames;
pub use sparcwalk_gdb::{remote, server as gdb};
pub use sparcwalk_isa as isa;
pub use sparcwalk_program::{self as program, Program};
pub use sparcwalk_replay::{Inputs, capture, crash, diff, gate, grade, record, scenario, suite};
pub use sparcwalk_runtime as runtime;
pub use sparcwalk_session::*;
pub use sparcwalk_simulator as simulator;
pub use sparcwalk_view as view;
pub use {sparcwalk_course as course, sparcwalk_leon as leon, sparcwalk_linux as linux};
