//! A deterministic SPARC machine with real register windows.
//!
//! [`Machine::linux`] loads a program, [`Machine::run`] runs it to a [`Stop`], and
//! [`Machine::thread`] shows its registers, windows and memory to a stack walker.

// Parts of the machine are there only for the JIT.
#![cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux")),
    allow(dead_code, unused_imports)
)]

mod access;
mod bare;
mod captured;
mod check;
mod config;
mod console;
mod course;
mod cpu;
#[cfg(feature = "unicorn")]
pub mod crosscheck;
mod debugging;
mod engine;
mod environment;
mod fault;
mod fpu;
mod hardware;
mod hosted;
mod interpreter;
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), path = "jit/absent.rs")]
mod jit;
mod limit;
mod linux;
mod machine;
mod memory;
mod observer;
mod random;
mod run;
mod signal_call;
mod spill;
mod trap;
mod truth;
mod until;
mod view;

pub use access::DataAccess;
pub use bare::{BoardError, InterruptError, TrapType};
pub use captured::{CaptureError, ThreadState};
pub use check::{CheckRule, Checker, Finding, FrameSize};
pub use config::{Config, FileWrites, StackSize, WindowCount};
pub use console::{BufferConsole, Console, Stream};

pub use debugging::AnyRegister;
pub use engine::{Engine, NoJit};
pub use fault::{Cause, Fault};
pub use fpu::{Fpu, FpuTrap, IntegerInputs, IntegerOutputs};
pub use hardware::Stats;
pub use hosted::{Guest, Host, Resume, Store};
pub use limit::Limit;
pub use linux::{FolderSnapshot, LoadError, Module, ModuleKind};
pub use machine::Machine;
pub use memory::{Access, AccessFault, AccessProblem};
pub use observer::{Event, Observer};
pub use random::Random;
pub use signal_call::{SignalCall, SignalCallError};
pub use trap::Exception;
pub use truth::{FrameRole, PlantedFrame, TRUE_DEPTH_LIMIT, TrueFrame};
pub use until::{Breakpoints, Stop, Until};
pub use view::ThreadView;

use {course::FRUITLESS_READ_LIMIT, memory::MEMORY_LIMIT};
