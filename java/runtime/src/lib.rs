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
mod reply;
mod report;
mod rule;
mod services;
mod stubs;
mod threads;
mod vm;

use std::{collections::BTreeMap, sync::Arc};

use sparcwalk_classes::ClassPath;
use sparcwalk_executable::Module;
use sparcwalk_walker::StackWalker;

pub use boot::{BootError, boot};
pub use heap::Work;
pub use options::{LARGEST_HEAP, Mistake, Options, Stress, Tier};
pub use report::{
    BranchCount, CallCount, Compilation, InlineCache, MappedPc, MethodReport, Receiver,
};
pub use rule::{Findings, RuntimeRule, Store};

use self::{
    code::CodeCache,
    effort::Effort,
    guest::Guest,
    heap::Heap,
    link::{ClassId, Classes, Initialization},
    memory::Region,
    raise::{Failure, Raise, Result, throw},
    reply::{Blocker, Reply},
    stubs::Stubs,
    threads::Threads,
};

/// All that the runtime knows outside guest memory. [`sparcwalk_simulator::Machine::environment`] gives it.
#[derive(Clone)]
pub struct Vm {
    options: Options,
    class_path: Arc<ClassPath>,
    /// The arguments of `main`.
    arguments: Arc<[String]>,
    /// It walks its own stacks as anyone else would: with the code map, and nothing more.
    walker: StackWalker,
    code_version: u64,
    /// The code that it starts from.
    boot_module: Module,
    stubs: Arc<Stubs>,
    instructions: Region,
    bytecodes: Region,
    metadata: Region,
    classes: Arc<Classes>,
    /// For each class.
    initialization: Vec<Initialization>,
    /// What each class that has failed to initialize threw, and in which thread.
    failed_initializers: BTreeMap<ClassId, Arc<str>>,
    code: CodeCache,
    heap: Heap,
    threads: Threads,
    effort: Effort,
    failure: Option<Raise>,
}

/// The runtime at work on its guest.
struct Jvm<'a> {
    vm: &'a mut Vm,
    guest: Guest<'a>,
}
