//! The rules of a run, by the names that reports and scenarios use.

use std::str::FromStr;

use serde::Serialize;
use sparcwalk_isa::ParseError;
use sparcwalk_runtime::RuntimeRule;
use strum::{Display, IntoStaticStr, VariantArray};

/// Something that holds for every instruction of a sound program. Its name never changes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CheckRule {
    /// A store into the save area of a window that was not flushed.
    SaveAreaStore,
    /// A load from the save area of a window that is still live.
    StaleSaveArea,
    /// The sp stops being a multiple of two words.
    SpMisaligned,
    /// A `save` leaves no room for a save area, arguments or locals.
    FrameTooSmall,
    /// A load or store in the stack below the sp.
    BelowSp,
    /// The sp runs off the end of its stack.
    StackOverflow,
    /// A function returns in another window than its caller's.
    WindowUnbalanced,
    /// A function returns with another sp than its caller's.
    SpNotRestored,
    /// A return goes to no frame that waits there.
    WrongReturn,
    /// A return lands on a struct's size word, or skips an instruction.
    StructReturn,
    /// A write sends a later return astray.
    ReturnAddressOverwritten,
    /// A function with no window changes a local or an in.
    LeafClobbersCaller,
    /// Coursework loads a stack slot that nothing has written.
    UnwrittenSlot,
    /// Coursework reads a register that a call destroyed.
    DestroyedRegister,
    /// A function uses an argument from a place where its caller did not put it.
    ArgumentMismatch,
    /// A caller uses a result from a place where the function did not put it.
    ResultMismatch,
    /// A trap handler stores through an sp that it has not set.
    TrapWindowSp,
    /// A trap handler writes an out that is a live window's in.
    TrapWindowOuts,
    /// `rett` would enter the invalid window.
    RettInvalidWindow,
    /// A write to `%psr` with traps on moves to another window.
    PsrChangesWindow,
    /// A managed frame's stack is not as deep as its bytecodes make it.
    StackDepth,
    /// An old object gets a young pointer, but its card is not marked.
    MissedBarrier,
    /// An old-to-young pointer has no marked card or deck.
    CardUnmarked,
    /// An allot marker does not give the first object of its card.
    AllotMarker,
    /// A root is neither null nor an object.
    RootNotObject,
    /// A reference was not updated when its object moved.
    StaleReference,
    /// The result changes with the number of windows.
    DependsOnWindows,
    /// The result changes if the windows are flushed.
    DependsOnFlush,
    /// The result changes if an interrupt comes.
    DependsOnInterrupt,
}

impl CheckRule {
    /// Every rule.
    pub const ALL: &[CheckRule] = CheckRule::VARIANTS;

    /// The name in reports and scenarios.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for CheckRule {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<CheckRule, ParseError> {
        let found = CheckRule::ALL.iter().find(|rule| rule.name() == name);
        found.copied().ok_or_else(|| ParseError::unknown("rule of `check`", name, None))
    }
}

impl From<RuntimeRule> for CheckRule {
    fn from(rule: RuntimeRule) -> CheckRule {
        match rule {
            RuntimeRule::StackDepth => CheckRule::StackDepth,
            RuntimeRule::MissedBarrier => CheckRule::MissedBarrier,
            RuntimeRule::CardUnmarked => CheckRule::CardUnmarked,
            RuntimeRule::AllotMarker => CheckRule::AllotMarker,
            RuntimeRule::RootNotObject => CheckRule::RootNotObject,
            RuntimeRule::StaleReference => CheckRule::StaleReference,
        }
    }
}
