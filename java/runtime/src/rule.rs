//! The rules that a runtime can audit itself by, as `check` asks it to.

use sparcwalk_isa::Addr;

/// Something that holds for the heap or the managed frames of a sound runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeRule {
    /// A managed frame's stack is as deep as its bytecodes make it.
    StackDepth,
    /// An old object's card is marked when it gets a young pointer.
    MissedBarrier,
    /// An old-to-young pointer has a marked card and deck.
    CardUnmarked,
    /// An allot marker gives the first object of its card.
    AllotMarker,
    /// A root is null or an object.
    RootNotObject,
    /// A reference is updated when its object moves.
    StaleReference,
}

/// The rules that are broken, each with its explanation.
pub type Findings = Vec<(RuntimeRule, String)>;

/// An integer register that is about to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Store {
    /// Where.
    pub address: Addr,
    /// The whole register.
    pub value: u64,
}
