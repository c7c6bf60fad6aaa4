//! Frames that a VM keeps on stack pages of its own, read as its code map describes them.
//!
//! Nothing here writes to the target. An operation that changes a stack gives [`Edit`]s.

mod checks;
mod convert;
mod depth;
mod describe;
mod follow;
mod frame;
#[cfg(feature = "formats")]
pub mod image;
mod methods;
mod objects;
mod pages;
mod processes;
mod stacks;

pub use describe::{NamedSlot, ProcessFacts};
pub use frame::SoftwareFrame;
pub(crate) use objects::Objects;
pub use pages::Page;
pub use processes::ProcessState;
pub use stacks::{Activation, ContextFrame, ProcessStack, Shortfall, Stacks};

use std::fmt;

use sparcwalk_isa::{Abi, Addr};

use crate::{
    Location, Rule, Rules, Target,
    code_map::{CodeMap, Operand, SoftwareStack},
    managed::Edit,
};

/// Why a software stack cannot be read further, or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// A rule is broken.
    Broken(Rule),
    /// Memory cannot be read.
    Unreadable(Addr),
    /// The code map does not say what this is.
    Undescribed(&'static str),
    /// Links lead round in a circle.
    Loop,
    /// There is more of this than a walk takes.
    TooMany(&'static str),
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stuck::Broken(rule) => write!(f, "{} ({rule})", rule.meaning()),
            Stuck::Unreadable(address) => write!(f, "memory at {address} cannot be read"),
            Stuck::Undescribed(what) => write!(f, "the code map does not describe {what}"),
            Stuck::Loop => f.write_str("the links repeat"),
            Stuck::TooMany(what) => write!(f, "there are too many {what}"),
        }
    }
}

impl std::error::Error for Stuck {}

impl From<Rule> for Stuck {
    fn from(rule: Rule) -> Stuck {
        Stuck::Broken(rule)
    }
}

impl Stuck {
    /// The word that dumps and scenarios use.
    pub fn name(self) -> &'static str {
        match self {
            Stuck::Broken(rule) => rule.name(),
            Stuck::Unreadable(_) => "unreadable",
            Stuck::Undescribed(_) => "undecided",
            Stuck::Loop => "loop",
            Stuck::TooMany(_) => "too-large",
        }
    }
}

/// A target's memory, a word at a time.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    target: &'a dyn Target,
    abi: Abi,
}

impl<'a> Words<'a> {
    fn new(target: &'a dyn Target) -> Words<'a> {
        Words { target, abi: Abi::of(target.arch()) }
    }

    fn size(self) -> u64 {
        self.abi.word()
    }

    /// The address `count` words above `base`.
    pub fn at(self, base: Addr, count: impl Into<i64>) -> Addr {
        self.abi.words(base, count.into())
    }

    pub fn get(self, base: Addr, count: impl Into<i64>) -> Result<Addr, Stuck> {
        let address = self.at(base, count);
        self.target.read_word(address).map(Addr).ok_or(Stuck::Unreadable(address))
    }

    /// The words from `low` up to `high`.
    pub fn between(self, low: Addr, high: Addr) -> i64 {
        high.since(low) / self.size() as i64
    }

    fn operand(self, operand: &Operand) -> Result<Addr, Stuck> {
        match operand {
            Operand::Word(address) => self.get(address.get(), 0),
            _ => Ok(operand.read(self.target).unwrap_or_default()),
        }
    }

    fn write(self, location: Location, value: Addr) -> Edit {
        Edit::Write { location, size: self.size(), value: value.0 }
    }
}

/// A stopped VM that has a software stack.
pub struct SoftwareVm<'a> {
    pub(crate) words: Words<'a>,
    pub(crate) stack: &'a SoftwareStack,
    pub(crate) objects: Option<Objects<'a>>,
    rules: Rules,
    depths: depth::DepthCache,
}

impl<'a> SoftwareVm<'a> {
    /// `None` unless `map` describes a software stack that `target`'s thread runs.
    pub fn new(target: &'a dyn Target, map: &'a CodeMap, rules: Rules) -> Option<SoftwareVm<'a>> {
        let stack =
            map.software_stack().filter(|it| it.thread.unwrap_or(1) == target.thread_id())?;
        let words = Words::new(target);
        let objects = map.object_memory().map(|format| Objects::new(words, format, Some(stack)));
        Some(SoftwareVm { words, stack, objects, rules, depths: Default::default() })
    }

    fn objects(&self) -> Result<&Objects<'a>, Stuck> {
        self.objects.as_ref().ok_or(Stuck::Undescribed("an `object_memory`"))
    }
}
