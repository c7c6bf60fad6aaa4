//! What the runtime keeps of a compilation, beside its entry in the code map.

use std::collections::{BTreeMap, BTreeSet};

use sparcwalk_isa::Addr;

use super::Speculation;
use crate::{
    link::{Callee, MethodId},
    stubs::CacheState,
};

/// A method, or the head of a loop at which compiled code takes over from the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub method: MethodId,
    pub loop_head: Option<u32>,
}

/// One compilation. Its code is never freed, so a frame can always return to it.
#[derive(Clone)]
pub struct Nmethod {
    pub entry: Entry,
    /// The name of its blob.
    pub name: String,
    /// A safepoint's leaf graph id is a place in this list.
    pub speculations: Vec<Speculation>,
    /// By the pc to which each returns.
    pub sites: BTreeMap<Addr, CallSite>,
    /// The safepoints that execute their bytecode again, though a stop at its line has been counted.
    pub past_stops: BTreeSet<Addr>,
}

/// A call in compiled code that was not inlined.
#[derive(Clone)]
pub struct CallSite {
    /// The scope that makes it.
    pub caller: MethodId,
    pub bci: u32,
    pub callee: Callee,
    pub state: CacheState,
}
