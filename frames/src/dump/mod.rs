//! A walk written out: the JSON document, and the text that people read.

mod capture;
mod layout;
mod managed;
mod model;
mod text;
mod variables;

pub use capture::{Detail, capture_stack};
pub use model::{
    DUMP_FORMAT, Dump, FrameDump, Hex, InlinedScope, ManagedDump, Region, RegisterSet, RootDump,
    Slot, StackDump, Stats, StopDump, VariableDump, ViolationDump, WindowDump,
};
