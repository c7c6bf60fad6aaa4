//! The walkers that come with sparcwalk.

pub(super) mod cfi;
mod chain;
mod default;
mod guest;
mod hotspot;

use std::{fmt, str::FromStr};

use sparcwalk_isa::ParseError;
use sparcwalk_walker::managed::Strictness;

use crate::sweep::Walker;

/// A walker by the name that commands and scenarios give it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BuiltIn {
    /// `default`: the walker of dumps.
    #[default]
    Default,
    /// `memory`: the fp chain through memory as it is, as a naive profiler walks.
    Memory,
    /// `flushed`: the same after a flush of the windows.
    Flushed,
    /// `cfi`: what `.eh_frame` or `.debug_frame` says.
    Cfi,
    /// `hotspot` and `hotspot-jdk7`: the flushed fp chain, guarded by `safe_for_sender`.
    HotSpot(Strictness),
    /// `guest:SYMBOL`: the program's own `int f(void **pcs, int max)`, called from a signal or
    /// an interrupt.
    Guest(String),
}

const GUEST: &str = "guest:";
const NAMED: [(&str, BuiltIn); 6] = [
    ("default", BuiltIn::Default),
    ("memory", BuiltIn::Memory),
    ("flushed", BuiltIn::Flushed),
    ("cfi", BuiltIn::Cfi),
    ("hotspot", BuiltIn::HotSpot(Strictness::Jdk8)),
    ("hotspot-jdk7", BuiltIn::HotSpot(Strictness::Jdk7)),
];

impl BuiltIn {
    /// A new walker of this kind.
    pub fn make(&self) -> Box<dyn Walker> {
        match self {
            BuiltIn::Default => Box::new(default::DefaultWalker::default()),
            BuiltIn::Memory => Box::new(chain::FpChain { flushes: false }),
            BuiltIn::Flushed => Box::new(chain::FpChain { flushes: true }),
            BuiltIn::Cfi => Box::new(cfi::Cfi::default()),
            BuiltIn::HotSpot(strictness) => Box::new(hotspot::HotSpot::new(*strictness)),
            BuiltIn::Guest(symbol) => Box::new(guest::Guest::new(symbol)),
        }
    }
}

impl FromStr for BuiltIn {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<BuiltIn, ParseError> {
        if let Some(symbol) = text.strip_prefix(GUEST).filter(|symbol| !symbol.is_empty()) {
            return Ok(BuiltIn::Guest(symbol.to_owned()));
        }
        let found = NAMED.into_iter().find(|(name, _)| *name == text);
        found.map(|(_, walker)| walker).ok_or_else(|| {
            let names = NAMED.map(|(name, _)| name).join(", ");
            ParseError::unknown("walker", text, Some(format!("{names} or {GUEST}SYMBOL")))
        })
    }
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let BuiltIn::Guest(symbol) = self {
            return write!(f, "{GUEST}{symbol}");
        }
        let found = NAMED.into_iter().find(|(_, walker)| walker == self);
        found.iter().try_for_each(|(name, _)| f.write_str(name))
    }
}
