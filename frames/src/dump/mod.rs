//! A walk written out: the JSON document, and the text that people read.

mod capture;
mod extent;
mod heap;
mod hex;
mod layout;
mod managed;
mod model;
mod read;
mod software;
mod software_text;
mod text;
mod value;
mod variables;
mod weight;

pub use capture::{Detail, capture_part, capture_stack};
pub use extent::Extent;
pub use heap::{CardDump, GenerationDump, capture_heap};
pub use hex::Hex;
pub use model::{
    DUMP_FORMAT, Dump, FrameDump, InlinedScope, ManagedDump, ManagedStats, Region, RegisterSet,
    RootDump, Slot, StackDump, Stats, StopDump, ThreadState, ThreadStatus, VariableDump,
    ViolationDump, WindowDump,
};
pub use read::DUMP_FILE_LIMIT;
pub use software::{ProcessDump, SoftwareDump, SoftwareFrameDump, SoftwareSlot};
pub use weight::DUMP_WEIGHT_LIMIT;
