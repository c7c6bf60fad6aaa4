//! The ways in which a service fails.

use sparcwalk_classes::{ClassError, ConstantIndex};
use sparcwalk_isa::{Addr, EncodeError};
use sparcwalk_simulator::{Cause, MEMORY_LIMIT};
use sparcwalk_walker::{End, Rule, code_map::CodeMapError, managed::RootPlace, printable};
use thiserror::Error;

use crate::LARGEST_HEAP;

pub type Result<T = (), E = Raise> = std::result::Result<T, E>;

/// Its message is for when it reaches the top.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Raise {
    /// Throw a new exception of this class in `java.lang`.
    #[error("{}: {}", .0, printable(.1.as_deref().unwrap_or_default()))]
    Throw(&'static str, Option<String>),
    /// The thread has its exception already.
    #[error("an exception came where none can be thrown")]
    Pending,
    #[error(transparent)]
    Fatal(Box<Failure>),
}

impl<T: Into<Failure>> From<T> for Raise {
    fn from(failure: T) -> Raise {
        Raise::Fatal(Box::new(failure.into()))
    }
}

pub fn throw<T>(class: &'static str, message: impl Into<String>) -> Result<T> {
    Err(Raise::Throw(class, Some(message.into())))
}

/// Why the run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Failure {
    #[error("{}", Cause::Deadlock)]
    Deadlock,
    #[error(transparent)]
    Class(#[from] ClassError),
    /// What is missing, and the place in the program that needs it.
    #[error("sparcwalk's Java library has no {}{}", printable(.0), needed_by(.1))]
    NotInLibrary(String, Option<String>),
    #[error("there is no method {0}{1}")]
    NoSuchMethod(&'static str, &'static str),

    // Limits.
    #[error("a heap has 1 to {LARGEST_HEAP} MiB, not {0}")]
    HeapSize(u32),
    #[error("it needs more than the limit of {} MiB of memory", MEMORY_LIMIT >> 20)]
    MemoryLimit,
    #[error("the heap has passed its limit of {} MiB", .0 >> 20)]
    HeapLimit(u64),
    #[error("its {} pass the limit of {} MiB", .0, .1.div_ceil(1 << 20))]
    RegionLimit(&'static str, u64),
    #[error("the runtime has copied or scanned more than the {} MiB that the limit of {} steps allows", .0 >> 20, .1)]
    WorkLimit(u64, u64),

    // The rest need a damaged guest, or a mistake in the runtime.
    /// `check` reports it as a violation.
    #[error(transparent)]
    Root(#[from] RootFault),
    #[error("thread {0} cannot be walked: {1}")]
    Unwalkable(u32, End),
    #[error("a frame cannot be deoptimized: {} ({})", .0.meaning(), .0)]
    Deopt(Rule),
    #[error("the runtime's caller cannot be found")]
    NoCaller,
    #[error("no call returns to {0}")]
    NoCallSite(Addr),
    #[error("a hot loop has no interpreted frame")]
    NoLoopFrame,
    #[error("{0} is used as an object, but is none")]
    NotObject(Addr),
    #[error("{0} has a primitive class")]
    PrimitiveObject(Addr),
    #[error("the object at {0} has no field `{1}`")]
    NoField(Addr, String),
    #[error("there is no {0} at {1}")]
    NoRecord(&'static str, Addr),
    #[error("no class has the id {0}")]
    NoClassId(u64),
    #[error("{} has no bytecodes", printable(.0))]
    NoBytecodes(String),
    #[error("{} has no bci {}", printable(.0), .1)]
    NoBci(String, u32),
    #[error("constant {0} is not what its bytecode needs")]
    OtherConstant(ConstantIndex),
    #[error("ldc names a constant that cannot be loaded")]
    NotLoadable,
    #[error("the arithmetic trap has no such operation")]
    NoOperation,
    #[error("its own code map is refused: {0}")]
    CodeMap(CodeMapError),
    #[error("`{0}` cannot be assembled: {1}")]
    Assembly(String, AssemblyError),
}

fn needed_by(place: &Option<String>) -> String {
    place.as_ref().map_or(String::new(), |place| format!(", which {} needs", printable(place)))
}

/// What a collection finds wrong with the frame of this name.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum RootFault {
    #[error("in {}, {}", .0, .1.meaning())]
    Broken(String, Rule),
    #[error("{0} has no oop map at {1}")]
    NoOopMap(String, Addr),
    #[error("root {1} of {0} is {2}, which is not an object. {UNSHIFTED}")]
    Unshifted(String, RootPlace, Addr),
    #[error(
        "root {1} of {0} is {2}, which is not an object. It may have missed an earlier collection"
    )]
    Stale(String, RootPlace, Addr),
}

pub const UNSHIFTED: &str =
    "The collector looked in another frame's window: its register map was not shifted";

#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum AssemblyError {
    #[error("a label was never bound")]
    UnboundLabel,
    #[error(transparent)]
    Operand(EncodeError),
}
