//! What debug information adds to a dump.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparcwalk_isa::{FloatReg, Reg};

use crate::Addr;

/// Maps code back to its source.
pub trait SourceInfo {
    /// The line that the instruction at `pc` came from.
    fn line(&self, pc: Addr) -> Option<SourceLine>;

    /// The file of that line, if it is known where that is.
    fn text(&self, _pc: Addr) -> Option<SourceText<'_>> {
        None
    }

    /// The source functions active at `pc`: inlined ones, innermost first, then the physical one.
    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope>;
}

/// A source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceText<'a> {
    /// Where it was when the program was built.
    pub path: String,
    /// What it held, if the program keeps that.
    pub contents: Option<&'a [u8]>,
}

/// What a location expression may ask of a frame.
pub trait FrameValues {
    /// A register as the frame's own code sees it, if it can be recovered.
    fn register(&self, reg: Reg) -> Option<u64>;

    /// The caller's true sp, which DWARF calls the canonical frame address.
    fn caller_sp(&self) -> Option<Addr>;

    /// Fills `bytes` from memory; `false` if it cannot.
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool;
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceLine {
    /// The file's name with no folder, so that no host path shows in a dump.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

/// One source function within a physical frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceScope {
    /// Its name, mangled or not.
    pub function: String,
    /// Where it was called, if it is inlined.
    pub inlined_at: Option<SourceLine>,
    /// Its parameters, then the local variables in scope.
    pub variables: Vec<Variable>,
}

/// A parameter or local variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type, as C writes it.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its size in bytes, if fixed.
    pub size: Option<u64>,
    /// How to show its bytes.
    pub kind: ValueKind,
    /// Where it is.
    pub place: VariablePlace,
}

/// How the bytes of a variable are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// An address.
    Pointer,
    /// An IEEE number.
    Float,
    /// An array, struct or union.
    Aggregate,
}

/// Where a variable is at one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VariablePlace {
    /// In memory.
    Memory(Addr),
    /// In an integer register of the frame.
    Register(
        #[serde(with = "crate::json::as_text")]
        #[schemars(with = "String")]
        Reg,
    ),
    /// In floating-point registers, from this one up.
    Float(
        #[serde(with = "crate::json::as_text")]
        #[schemars(with = "String")]
        FloatReg,
    ),
    /// Stored nowhere, but its bits can be worked out.
    Computed(u64),
    /// Split over several places, each with its size in bytes, most significant first.
    Pieces(Vec<(VariablePlace, u64)>),
    /// Optimised away, or in a register that cannot be recovered.
    Unavailable,
}
