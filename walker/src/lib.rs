//! A pure stack walker for SPARC.
//!
//! It reads a [`Target`] (registers, live windows and memory) and never changes it. A
//! [`StackWalker`] yields the frames youngest first, and then says why the walk ended.

// Some parts of a code map come only from JSON.
#![cfg_attr(not(feature = "formats"), allow(dead_code))]

mod analysis;
mod chain;
pub mod code_map;
mod handler_run;
#[cfg(feature = "formats")]
pub mod json;
mod location;
pub mod managed;
mod register_map;
mod rule;
pub mod software;
mod symbols;
mod system_call;
mod target;
mod text;
mod version;
mod walk;

pub use analysis::SignalFrame;
pub use chain::{is_valid_stack_pointer, next_younger_sp_or_null, sp_is_valid};
pub use location::{Home, Location};
pub use register_map::{RegisterMap, SlotLocation};
pub use rule::{Rule, Rules};
pub use symbols::{
    CodeSection, Function, Symbol, SymbolError, SymbolKind, SymbolTable, without_clone_suffix,
};
pub use target::{Code, Lack, Stack, Target, WindowId};
pub use text::{demangled, parse_number, printable, printable_path, with_offset};
pub use version::{FormatError, require_format};
pub use walk::{
    DeoptState, End, Frame, FrameKind, FramePc, Junction, ManagedFrame, RuntimeWalk, StackWalker,
    Suspension, Violation, Walk,
};
