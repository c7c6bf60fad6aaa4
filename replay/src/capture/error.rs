use sparcwalk_simulator::CaptureError;
use sparcwalk_walker::code_map::CodeMapError;

/// Why a capture's fields make no machine.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadCapture {
    #[error("{0:?} is not a hex number")]
    NotHex(String),
    #[error("{0:x} is over 32 bits")]
    WideWord(u64),
    #[error("{0:?} is not made of the letters rwx")]
    Access(String),
    #[error("the words at {0:?} lie outside it")]
    WordsOutside(String),
    #[error("a thread has no `npc`")]
    NoNpc,
    #[error("a window has eight locals and eight ins")]
    WindowSize,
    #[error("no window is `current`")]
    NoCurrentWindow,
    #[error("the `live` windows must follow the one `current` window")]
    WindowOrder,
    #[error("`registers` has no `{0}` that can hold {1:#x}")]
    Register(String, u64),
    #[error(transparent)]
    Machine(#[from] CaptureError),
    #[error(transparent)]
    CodeMap(#[from] CodeMapError),
}
