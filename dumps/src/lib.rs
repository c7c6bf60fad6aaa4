//! What is shown and stored of a walk: the JSON dump, its text, snapshots, and what changed.

mod capture;
pub mod diff;
mod extent;
mod heap;
mod layout;
mod managed;
mod model;
mod read;
mod snapshot;
mod software;
mod software_text;
mod source;
mod text;
mod value;
mod variables;
mod weight;

pub use capture::{Detail, capture_part, capture_stack, capture_variables};
pub use extent::Extent;
pub use heap::{CardDump, GenerationDump, capture_heap};
pub use model::{
    CrashDump, DUMP_FORMAT, Dump, FrameDump, InlinedScope, ManagedDump, ManagedStats, Region,
    RegisterSet, RootDump, Slot, StackDump, Stats, StopDump, ThreadState, ThreadStatus,
    VariableDump, ViolationDump, WindowDump,
};
pub use read::DUMP_FILE_LIMIT;
pub use snapshot::{SNAPSHOT_FORMAT, Snapshot, SnapshotError, brief};
pub use software::{ProcessDump, SoftwareDump, SoftwareFrameDump, SoftwareSlot};
pub use source::{
    FrameValues, Member, PassedDump, Shape, SourceInfo, SourceLine, SourceScope, SourceText,
    Unknown, ValueKind, Variable, VariablePlace,
};
pub use weight::DUMP_WEIGHT_LIMIT;
