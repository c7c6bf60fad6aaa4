//! How a walker gives the pc of a frame that waits for a callee.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// How an unwinder gives a caller's pc.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PcConvention {
    /// The address of the call
    Call,
    /// The return address
    Return,
    /// The return address less one
    ReturnLessOne,
    /// Any of these, frame by frame
    #[default]
    Any,
}

impl PcConvention {
    /// Those that a sweep tells apart by itself.
    pub(crate) const STRICT: [PcConvention; 3] = [Self::Call, Self::Return, Self::ReturnLessOne];

    /// Whether a pc this many bytes past a call stands for it. Where a struct's size word follows
    /// the call, unwinders differ on whether they step over it.
    pub(crate) fn allows(self, offset: i64, has_size_word: impl FnOnce() -> bool) -> bool {
        match (self, offset) {
            (Self::Call, 0) | (Self::Return, 8) | (Self::ReturnLessOne, 7) => true,
            (Self::Return, 12) | (Self::ReturnLessOne, 11) => has_size_word(),
            (Self::Any, 0 | 7 | 8 | 11 | 12) => true,
            _ => false,
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Call => "the address of its call",
            Self::Return => "its return address",
            Self::ReturnLessOne => "its return address less one",
            Self::Any => "its call, its return address or that less one",
        }
    }
}
