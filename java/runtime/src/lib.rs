//! A small JVM whose methods run as SPARC code on the simulator, in HotSpot's frames.
//!
//! [`boot`] makes a machine for a class path. The [`Vm`] beside it generates an interpreter,
//! compiles hot methods, deoptimizes, collects and schedules. It describes all its code in a
//! public code map, and walks its own stacks with that and nothing else.

mod boot;
mod code;
mod compiler;
mod effort;
mod emit;
mod exceptions;
mod guest;
mod heap;
mod interpreter;
mod layout;
mod link;
mod memory;
mod natives;
mod options;
mod raise;
mod report;
mod rule;
mod services;
mod stubs;
mod threads;
mod vm;

pub use boot::{BootError, boot};
pub use heap::Work;
pub use options::{LARGEST_HEAP, Mistake, Options, Stress, Tier};
pub use report::{
    BranchCount, CallCount, Compilation, InlineCache, MappedPc, MethodReport, Receiver,
};
pub use rule::{Findings, RuntimeRule, Store};
pub use vm::Vm;
