//! Why a code map is refused. The walker alone has no `thiserror`, so the messages are spelt out.

use std::{fmt, ops::Range};

use sparcwalk_isa::Addr;

use super::{Kind, Place};
use crate::{FormatError, Rule, SymbolError, printable};

/// Why a code map is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeMapError {
    /// The entries that hold the fault, innermost first.
    within: Vec<Entry>,
    fault: Fault,
}

/// A part of a code map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    /// A field or a variable, by its name.
    Field(&'static str),
    /// A method, blob, generation, kind or bytecode, and its name.
    Named(&'static str, String),
    /// A safepoint or a position, and its pc as the symbols name it.
    At(&'static str, String),
    Thread(u32),
    Heap(usize),
    FrameState {
        method: String,
        bci: i32,
    },
    /// The guest's entry at this address.
    Registered(Addr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// Fields contradict each other, and no value needs showing.
    Inconsistent(&'static str),
    Broken(Rule),
    Symbol(SymbolError),
    Format(FormatError),
    TooMany {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    EmptyRange(Range<Addr>),
    Overlaps {
        blob: String,
    },
    OutsideCode {
        pc: Addr,
        code: Range<Addr>,
    },
    MisplacedField(&'static str),
    UnknownMethod(String),
    ReferencesOutsideFrame {
        bci: u32,
    },
    CannotHold(Place, Kind),
    OutsideWord {
        bits: u64,
        shift: u64,
        width: u64,
    },
    #[cfg(feature = "formats")]
    Hook(super::hook::HookError),
}

impl CodeMapError {
    /// The rule that it breaks, if one covers the fault.
    pub fn rule(&self) -> Option<Rule> {
        if let Fault::Broken(rule) = self.fault { Some(rule) } else { None }
    }

    pub(super) fn within(mut self, entry: Entry) -> CodeMapError {
        self.within.push(entry);
        self
    }
}

impl From<Fault> for CodeMapError {
    fn from(fault: Fault) -> CodeMapError {
        CodeMapError { within: Vec::new(), fault }
    }
}

pub(super) type Checked<T = ()> = Result<T, CodeMapError>;

pub(super) fn require(holds: bool, otherwise: &'static str) -> Checked {
    ensure(holds, Fault::Inconsistent(otherwise))
}

pub(super) fn ensure(holds: bool, otherwise: Fault) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The longest of the lists that are searched for each frame or root.
pub(super) const MOST_SEARCHED: usize = 4096;

pub(super) fn at_most(limit: usize, what: &'static str, count: usize) -> Checked {
    ensure(count <= limit, Fault::TooMany { what, count, limit })
}

impl std::error::Error for CodeMapError {}

impl fmt::Display for CodeMapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: String = self.within.iter().rev().map(|entry| format!("{entry}: ")).collect();
        f.write_str(&printable(&format!("{entries}{}", self.fault)))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Entry::Field(name) => f.write_str(name),
            Entry::Named(sort, name) => write!(f, "{sort} `{name}`"),
            Entry::At(sort, pc) => write!(f, "{sort} {pc}"),
            Entry::Thread(id) => write!(f, "thread {id}"),
            Entry::Heap(index) => write!(f, "heap[{index}]"),
            Entry::FrameState { method, bci } => write!(f, "frame state of {method} at bci {bci}"),
            Entry::Registered(entry) => write!(f, "the code map registered at {entry}"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Inconsistent(how) => f.write_str(how),
            Fault::Broken(rule) => write!(f, "{} ({rule})", rule.meaning()),
            Fault::Symbol(error) => error.fmt(f),
            Fault::Format(error) => error.fmt(f),
            Fault::TooMany { what, count, limit } => {
                write!(f, "{count} {what} are over the limit of {limit}")
            }
            Fault::EmptyRange(range) => write!(f, "the range {range:?} is empty"),
            Fault::Overlaps { blob } => write!(f, "it overlaps `{blob}`"),
            Fault::OutsideCode { pc, code } => {
                write!(f, "{pc} is not one of its instructions, {code:?}")
            }
            Fault::MisplacedField(field) => write!(f, "its kind has no `{field}`"),
            Fault::UnknownMethod(name) => write!(f, "no method is called `{name}`"),
            Fault::ReferencesOutsideFrame { bci } => {
                write!(f, "the references at bci {bci} lie past `max_locals` or `max_stack`")
            }
            Fault::CannotHold(place, kind) => {
                write!(f, "{place} cannot hold a value of kind {kind}")
            }
            Fault::OutsideWord { bits, shift, width } => {
                write!(f, "{bits} bits from bit {shift} are no field of a {width}-bit word")
            }
            #[cfg(feature = "formats")]
            Fault::Hook(error) => error.fmt(f),
        }
    }
}
