//! A pure stack walker for SPARC.

mod abi;
mod address;
mod source;
mod symbol;
mod target;

pub use abi::Abi;
pub use address::{Addr, BiasedSp};
pub use source::{
    FrameValues, SourceInfo, SourceLine, SourceScope, ValueKind, Variable, VariablePlace,
};
pub use symbol::{Symbol, SymbolKind};
pub use target::{Code, Stack, Target, WindowId};
