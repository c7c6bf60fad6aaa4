use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize, Serializer};
use sparcwalk_isa::{Hex, Reg};
use sparcwalk_walker::{FrameKind, Rule, printable};

use crate::{GenerationDump, SoftwareDump, Unknown, layout::SAVE_AREA, read};

/// The version of the dump format.
pub const DUMP_FORMAT: u32 = 1;

/// The stacks of one run at each of its stops.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Dump {
    /// The version of this format.
    #[serde(deserialize_with = "read::format")]
    pub format: u32,
    /// `v8`, `v8plus` or `v9`.
    pub arch: String,
    /// How many windows the register file has.
    pub windows: u8,
    /// The stops, in the order reached.
    pub stops: Vec<StopDump>,
    /// The totals up to the last stop.
    pub stats: Stats,
}

/// Counts of what a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Stats {
    /// Instructions executed. Annulled ones do not count.
    pub instructions: u64,
    /// Windows stored to their save areas.
    pub spills: u64,
    /// Windows loaded back.
    pub fills: u64,
    /// The most frames that a stack ever had.
    pub max_depth: u64,
    /// What the managed runtime did, if the program ran on it.
    #[serde(flatten)]
    pub managed: Option<ManagedStats>,
}

/// Counts of what the managed runtime did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ManagedStats {
    /// Methods compiled, each time counted.
    pub compilations: u64,
    /// Compiled frames turned into interpreted ones.
    pub deopts: u64,
    /// Garbage collections of any kind.
    pub collections: u64,
}

/// What a managed thread is doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ThreadStatus {
    /// Its name.
    pub name: String,
    /// From 1 to 10; a higher one runs more often.
    pub priority: i32,
    /// Whether it can run.
    pub state: ThreadState,
    /// What a blocked thread waits for.
    pub blocked_on: Option<String>,
}

/// Whether a thread can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ThreadState {
    /// It has the processor.
    Running,
    /// It waits only for its turn.
    Runnable,
    /// It waits for a lock, a notification, a time or a class.
    Blocked,
}

impl fmt::Display for ThreadStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\", priority {}, ", printable(&self.name), self.priority)?;
        self.state.serialize(&mut *f)?;
        self.blocked_on.iter().try_for_each(|what| write!(f, " on {}", printable(what)))
    }
}

/// The machine just before one instruction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct StopDump {
    /// The stop, as it was asked for.
    pub at: String,
    /// How many instructions have executed.
    pub step: u64,
    /// The instruction about to execute.
    pub instruction: Option<String>,
    /// Why that instruction cannot execute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// What else the file says, if the stop is a crash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash: Option<CrashDump>,
    /// The stack of the running thread.
    #[serde(flatten)]
    pub stack: StackDump,
    /// The stacks of the other threads, then those of suspended tasks and fibers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_threads: Vec<StackDump>,
    /// Why some tasks may be missing from them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_tasks: Option<String>,
    /// The generations of a managed heap that are in use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub heap: Vec<GenerationDump>,
}

/// What the file of a crash says, besides registers and memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct CrashDump {
    /// What sort of file it is.
    pub source: String,
    /// What went wrong, in one sentence.
    pub fault: String,
    /// What to bear in mind when reading the frames.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The backtrace that its producer printed, a line for each frame. Nothing checks it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<String>,
}

/// One thread's frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct StackDump {
    /// The thread, task or fiber, counted from 1. Each keeps its number through a run.
    pub thread: u32,
    /// Its kernel's name for a task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// For a task or fiber that is running, the thread that runs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs_on: Option<u32>,
    /// No thread runs on this stack.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suspended: bool,
    /// What its runtime says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<ThreadStatus>,
    /// Why the walk ended: `root` if the stack is whole.
    pub end: String,
    /// The same, as a sentence.
    pub end_message: String,
    /// The physical frames, youngest first.
    pub frames: Vec<FrameDump>,
    /// The rules that they break.
    pub violations: Vec<ViolationDump>,
    /// The frames that the thread's VM keeps on stack pages of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub software: Option<SoftwareDump>,
}

impl StackDump {
    /// One that has no frames, for this reason.
    pub fn without_frames(thread: u32, end: &str, end_message: &str) -> StackDump {
        StackDump {
            thread,
            end: end.to_owned(),
            end_message: end_message.to_owned(),
            ..StackDump::default()
        }
    }

    /// Whether any frame breaks a rule, on this stack or on the VM's own.
    pub fn has_violations(&self) -> bool {
        let mut of_software = self.software.iter().flat_map(SoftwareDump::violations);
        !self.violations.is_empty() || of_software.next().is_some()
    }
}

/// One physical frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct FrameDump {
    /// Its function, demangled; `null` if no symbol covers the pc.
    pub function: Option<String>,
    /// What sort of frame it is.
    pub kind: FrameKind,
    /// The instruction about to execute or, in a caller, the call.
    pub pc: Hex,
    /// The bytes from the start of the function to the pc.
    pub offset: Option<u64>,
    /// Where a caller goes on after the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume: Option<Hex>,
    /// The true sp, with no bias.
    pub sp: Hex,
    /// The bytes up to the caller's sp; `null` if that is unknown.
    pub size: Option<u64>,
    /// For native code that is executing, and so may be in its prologue or epilogue: the bytes of
    /// the frame once built, less what `alloca` adds, if the code settles that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_size: Option<u64>,
    /// The file and line of the pc.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Its register window.
    pub window: WindowDump,
    /// It runs in its caller's window.
    pub shares_window: bool,
    /// What the code map says of it.
    #[serde(flatten, deserialize_with = "read::managed")]
    pub managed: Option<Box<ManagedDump>>,
    /// Its parts, from the sp up.
    pub layout: Vec<Region>,
    /// The registers that can be recovered, by where they live.
    pub registers: Vec<RegisterSet>,
    /// The functions inlined at the pc, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inlined: Vec<InlinedScope>,
    /// Its parameters and local variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<VariableDump>,
    /// Where the ABI puts its arguments and its result, by its prototype.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<crate::PassedDump>,
    /// Why its variables cannot be listed, or its caller is in doubt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Its words, from the sp up, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slots: Vec<Slot>,
}

impl FrameDump {
    /// Whether one of its parts is a save area whose window is elsewhere.
    pub fn is_stale(&self, region: &Region) -> bool {
        region.name == SAVE_AREA && self.window != (WindowDump::Spilled { at: self.sp })
    }
}

/// What a frame of a blob has besides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ManagedDump {
    /// It will return to its deopt handler, or has.
    pub deoptimized: bool,
    /// The name of its blob.
    pub blob: String,
    /// Its code has built it and not yet torn it down.
    pub complete: bool,
    /// Its method is native.
    pub native: bool,
    /// Its true sp before a callee lowered it.
    pub unextended_sp: Hex,
    /// The index of its bytecode.
    pub bci: Option<i32>,
    /// Where a deoptimized frame really goes on.
    pub deopt_handler: Option<Hex>,
    /// Where it would have gone on.
    pub original_pc: Option<Hex>,
    /// Its references; `null` if there is no oop map for where it stands.
    pub roots: Option<Vec<RootDump>>,
}

/// A reference that a frame holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct RootDump {
    /// Its place in the frame's own terms.
    pub place: String,
    /// Where that is: an address, a window or a save area.
    pub home: String,
    /// The reference.
    pub value: Hex,
    /// The generation that it points into, if the code map has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation: Option<String>,
}

/// Where a frame's locals and ins are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum WindowDump {
    /// In the register file, so the save area is stale.
    Live {
        /// The window's CWP value.
        number: u8,
    },
    /// In memory.
    Spilled {
        /// The address of the save area.
        at: Hex,
    },
    /// Perhaps in the register file, which the target could not give.
    Missing,
}

/// A part of a frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Region {
    /// What it is for.
    pub name: Cow<'static, str>,
    /// Its distance above the true sp.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u64,
}

/// Registers that live in one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct RegisterSet {
    /// That place: the processor, a window, a save area or a stack slot.
    pub home: String,
    /// Each register's value, by name.
    #[cfg_attr(feature = "schemas", schemars(with = "std::collections::BTreeMap<String, Hex>"))]
    #[serde(serialize_with = "by_name", deserialize_with = "read::registers")]
    pub values: Vec<(Reg, Hex)>,
}

fn by_name<S: Serializer>(values: &[(Reg, Hex)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(reg, value)| (reg.name(), value)))
}

/// A source function with no frame of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct InlinedScope {
    /// Its name, demangled.
    pub function: String,
    /// The file and line that it has reached.
    pub source: Option<String>,
    /// For a managed method, the index of its bytecode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bci: Option<i32>,
    /// Its parameters and local variables.
    pub variables: Vec<VariableDump>,
}

/// A named value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct VariableDump {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its length in bytes.
    pub size: Option<u64>,
    /// Its place in the frame's own terms, such as `%fp-8` or `%i0`; `null` if it has none now.
    pub place: Option<String>,
    /// Where its value is, if not simply there: `%o0` for an argument that is not stored yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
    /// Where that is: an address, a window or a save area.
    pub home: Option<String>,
    /// Its value, as its type reads; `null` if that is unknown.
    pub value: Option<String>,
    /// Why what its place holds is not given as its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown: Option<Unknown>,
    /// What its place holds, where `value` reads otherwise: a number, or up to 16 bytes in hex.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
}

impl VariableDump {
    /// Where it is, or why it has no value, in a few words.
    pub fn whereabouts(&self) -> String {
        let Some(place) = self.found.as_ref().or(self.place.as_ref()) else {
            return "optimised away".to_owned();
        };
        match (self.unknown, &self.raw) {
            (Some(why @ (Unknown::PerhapsNotSet | Unknown::PerhapsElsewhere)), Some(raw)) => {
                format!("{why}; {place} holds {raw}")
            }
            (Some(why), _) => format!("{why}; {place}"),
            (None, _) => place.clone(),
        }
    }
}

/// One word of a frame, or a run of equal words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Slot {
    /// Its place in the frame's own terms.
    pub place: String,
    /// Its address.
    pub address: Hex,
    /// What it is for.
    pub name: String,
    /// What memory holds.
    pub value: Hex,
    /// The real value is in a live window.
    pub stale: bool,
    /// How many words in a row have this name and value.
    pub count: u64,
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ViolationDump {
    /// The rule's name.
    pub rule: Rule,
    /// The frame that breaks it, or holds the bad link, counted from 0.
    pub frame: usize,
    /// What is wrong.
    pub message: String,
}
