#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};
use sparcwalk_isa::Addr;

/// A named place in a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Symbol {
    /// The name as the linker knows it, mangled or not.
    pub name: String,
    /// Where it starts.
    pub address: Addr,
    /// Its length in bytes, or 0 if the program does not say.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether other files can see it.
    pub global: bool,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum SymbolKind {
    /// Code that is declared a function, or an entry of the procedure linkage table.
    Function,
    /// A place in code with no declared type: a function or just a branch target.
    Label,
    /// Anything else with an address.
    Data,
}
