//! A deterministic SPARC machine with real register windows.
//!
//! A [`Machine`] is [`Hardware`] and the [`Environment`] that answers its traps. [`Machine::run`]
//! runs it to a [`Stop`], and [`Machine::thread`] shows its registers, windows and memory to a walker.

// Parts of the machine are there only for the JIT.
#![cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux")),
    allow(dead_code, unused_imports)
)]

mod access;
mod access_fault;
mod breakpoints;
mod compare;
mod config;
mod console;
mod cpu;
mod debugging;
mod engine;
mod environment;
mod event;
mod fault;
mod gaps;
mod hardware;
mod interpreter;
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), path = "jit/absent.rs")]
mod jit;
mod limit;
mod machine;
mod memory;
mod observer;
mod probe;
mod random;
mod run;
pub mod signal;
mod signal_call;
mod sp_watch;
mod spill;
mod switch;
mod thread_state;
mod trap;
mod trap_type;
mod truth;
mod until;
mod view;

use sparcwalk_fpu as fpu;

pub use access::{DataAccess, MemoryUse};
pub use access_fault::{Access, AccessFault, AccessProblem};
pub use breakpoints::Breakpoints;
pub use config::{BadStackSize, Config, FileWrites, StackSize, WindowCount};
pub use console::{BufferConsole, Console, Stream};
pub use cpu::{Cpu, ICC_CARRY, RegisterFile, Supervisor, XCC_CARRY};
pub use debugging::AnyRegister;
pub use engine::{Engine, EngineError, NoJit};
pub use environment::{Answer, Environment, InterruptError, SignalCallError};
pub use event::Event;
pub use fault::{Cause, Fault, Outcome};
pub use fpu::{Fpu, FpuTrap, IntegerInputs, IntegerOutputs, UnitFault};
pub use gaps::{Gaps, GuestMemory, KnownRegisters};
pub use hardware::{Hardware, Stats, Thread};
pub use interpreter::{ASI_PRIMARY_NO_FAULT, Transfer, names_address_space};
pub use limit::{FILES_LIMIT, FRUITLESS_READ_LIMIT, Limit, TEXT_LIMIT};
pub use machine::{AllocationError, Machine};
pub use memory::{MEMORY_LIMIT, Memory, OverLimit, PAGE_SIZE, PageBytes, page_start};
pub use observer::Observer;
pub use probe::{
    DelaySlot, Glimpse, Handover, Marks, Plan, Probe, QuietBytes, RegisterUse, Site, WatchedPages,
};
pub use random::Random;
pub use signal_call::SignalCall;
pub use sp_watch::{SpHit, SpWatch, StackPlace};
pub use switch::Outlook;
pub use thread_state::{CaptureError, ThreadState};
pub use trap::{Exception, FLUSH_WINDOWS, Trap};
pub use trap_type::TrapType;
pub use truth::{
    Caller, FrameRole, PlantedFrame, Standing, SuspendedStack, TRUE_DEPTH_LIMIT, TrueFrame,
    TrueStack,
};
pub use until::{Stop, Until};
pub use view::ThreadView;
