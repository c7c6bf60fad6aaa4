//! A walk written out: the JSON document, and the text that people read.

mod capture;
mod layout;
mod model;
mod text;
mod variables;

pub use capture::{Detail, capture_stack};
pub use model::{
    DUMP_FORMAT, Dump, FrameDump, Hex, InlinedScope, Region, RegisterSet, Slot, StackDump, Stats,
    StopDump, VariableDump, ViolationDump, WindowDump,
};
