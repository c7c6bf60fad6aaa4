//! What the interpreter would hold at a point of compiled code, as Graal describes it.

use std::iter;

use sparcwalk_isa::Parsed;

use super::{Kind, Method, NamedAddress, Place};
use crate::{Rule, Rules};

#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// One scope at a safepoint. Its callers are the methods that it is inlined in.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct FrameState {
    /// The name of its method.
    pub method: String,
    /// The index of its bytecode, or a placeholder from -6 to -1.
    pub bci: i32,
    /// How many of the values are locals.
    #[cfg_attr(feature = "formats", serde(default))]
    pub num_locals: u16,
    /// How many are on the expression stack.
    #[cfg_attr(feature = "formats", serde(default))]
    pub num_stack: u16,
    /// How many are locks.
    #[cfg_attr(feature = "formats", serde(default))]
    pub num_locks: u16,
    /// The locals, then the stack from its bottom, then the locks, oldest first.
    pub values: Vec<StateValue>,
    /// Throw the sole stack value instead of executing the bytecode.
    #[cfg_attr(feature = "formats", serde(default))]
    pub rethrow_exception: bool,
    /// The arguments are popped and the result is not yet pushed: go on after the call.
    #[cfg_attr(feature = "formats", serde(default))]
    pub during_call: bool,
    /// The compiler's graph that made this deopt point. Equality ignores it.
    pub leaf_graph_id: Option<u64>,
    /// The scope that this one is inlined in.
    pub caller: Option<Box<FrameState>>,
}

/// A value of a frame state. Give `at` or `constant`, or neither for `illegal`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct StateValue {
    /// Its type.
    pub kind: Kind,
    /// Where it is: `%l0`, `%l0:%l1`, `%f3`, `%d2` or `sp+96`.
    pub at: Option<Parsed<Place>>,
    /// Its bits, as a number or an address.
    pub constant: Option<NamedAddress>,
    /// For a lock, where its displaced header is.
    pub header: Option<Parsed<Place>>,
}

/// How the interpreter takes over a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    /// After the call at the bci.
    Continue,
    /// By throwing the sole stack value.
    Throw,
    /// By executing the bytecode at the bci.
    Reexecute,
}

impl FrameState {
    /// This scope and those it is inlined in, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &FrameState> {
        iter::successors(Some(self), |state| state.caller.as_deref())
    }

    fn section(&self, skip: usize, count: u16) -> &[StateValue] {
        self.values.get(skip..skip + usize::from(count)).unwrap_or_default()
    }

    /// The locals.
    pub fn locals(&self) -> &[StateValue] {
        self.section(0, self.num_locals)
    }

    /// The expression stack, from its bottom.
    pub fn stack(&self) -> &[StateValue] {
        self.section(self.num_locals.into(), self.num_stack)
    }

    /// The locks, oldest first.
    pub fn locks(&self) -> &[StateValue] {
        self.section(usize::from(self.num_locals) + usize::from(self.num_stack), self.num_locks)
    }

    /// The places that hold references, in this scope and those it is inlined in.
    pub fn references(&self) -> impl Iterator<Item = Place> {
        let values = self.chain().flat_map(|scope| &scope.values);
        let references = values.filter(|value| matches!(value.kind, Kind::Object | Kind::Lock));
        references.filter_map(|value| Some(value.at?.0))
    }

    /// What its flags ask of the interpreter.
    pub(crate) fn resume_mode(&self) -> ResumeMode {
        match (self.rethrow_exception, self.during_call) {
            (true, _) => ResumeMode::Throw,
            (false, true) => ResumeMode::Continue,
            (false, false) => ResumeMode::Reexecute,
        }
    }

    /// The invariants of this one scope.
    pub(super) fn check(&self, method: &Method, rules: Rules) -> Result<(), Rule> {
        let counts = [self.num_locals, self.num_stack, self.num_locks].map(usize::from);
        rules.require(Rule::StateValueCount, self.values.len() == counts.iter().sum::<usize>())?;
        rules.require(Rule::StateRethrowStack, !self.rethrow_exception || self.num_stack == 1)?;
        for section in [self.locals(), self.stack()] {
            let has_filler = |(index, value): (usize, &StateValue)| {
                value.kind.slots() == 1
                    || section.get(index + 1).is_some_and(|next| next.kind == Kind::Illegal)
            };
            rules.require(Rule::StateFiller, section.iter().enumerate().all(has_filler))?;
            rules.require(
                Rule::StateLockKind,
                section.iter().all(|value| value.kind != Kind::Lock),
            )?;
        }
        rules.require(
            Rule::StateLockKind,
            self.locks().iter().all(|value| value.kind == Kind::Lock),
        )?;
        rules
            .require(Rule::StateBci, (-6..i64::from(method.code_length)).contains(&self.bci.into()))
    }
}

impl PartialEq for FrameState {
    fn eq(&self, other: &FrameState) -> bool {
        let numbers = |state: &FrameState| {
            let flags = (state.rethrow_exception, state.during_call);
            (state.bci, flags, state.num_locals, state.num_stack, state.num_locks)
        };
        (&self.method, numbers(self), &self.values, &self.caller)
            == (&other.method, numbers(other), &other.values, &other.caller)
    }
}
