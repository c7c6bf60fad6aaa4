//! A walk written out: the JSON document, and the text that people read.

mod capture;
mod heap;
mod layout;
mod managed;
mod model;
mod software;
mod software_text;
mod text;
mod variables;

pub use capture::{Detail, Extent, capture_part, capture_stack};
pub use heap::{CardDump, GenerationDump, capture_heap};
pub use model::{
    DUMP_FORMAT, Dump, FrameDump, Hex, InlinedScope, ManagedDump, ManagedStats, Region,
    RegisterSet, RootDump, Slot, StackDump, Stats, StopDump, ThreadState, ThreadStatus,
    VariableDump, ViolationDump, WindowDump,
};
pub use software::{ProcessDump, SoftwareDump, SoftwareFrameDump, SoftwareSlot};
