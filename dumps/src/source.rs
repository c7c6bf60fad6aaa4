//! What debug information adds to a dump.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparcwalk_isa::{Addr, FloatReg, Reg};

/// Maps code back to its source.
pub trait SourceInfo {
    /// The line that the instruction at `pc` came from.
    fn line(&self, pc: Addr) -> Option<SourceLine>;

    /// The file of that line, if it is known where that is.
    fn text(&self, _pc: Addr) -> Option<SourceText<'_>> {
        None
    }

    /// Where the ABI puts the arguments and the result of the function that holds `pc`.
    fn places(&self, _pc: Addr) -> Vec<PassedDump> {
        Vec::new()
    }

    /// The source functions active at `pc`: inlined ones, innermost first, then the physical one.
    fn scopes(&self, pc: Addr, frame: &dyn FrameValues) -> Vec<SourceScope>;
}

/// An argument or a result, and its place by the ABI.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct PassedDump {
    /// `argument 1`, `variable arguments` or `result`.
    pub name: String,
    /// As the caller names it, such as `%o0` or `address in [%sp+64]`.
    pub place: String,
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

    /// The thread's `%g7`, which leads to its thread-local variables.
    fn thread_pointer(&self) -> Option<u64> {
        self.register(Reg::global(7))
    }

    /// Fills `bytes` from memory; `false` if it cannot.
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool;
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SourceLine {
    /// The file's name with no folder, so that no host path shows in a dump.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

/// One source function within a physical frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SourceScope {
    /// Its name, mangled or not.
    pub function: String,
    /// Where it was called, if it is inlined.
    pub inlined_at: Option<SourceLine>,
    /// Its parameters, then the local variables in scope.
    pub variables: Vec<Variable>,
    /// Why its variables cannot be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A parameter or local variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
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
    /// The parts of its type, where `kind` does not say it all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// The place that the debug information names.
    pub place: VariablePlace,
    /// Where its value is, if not simply there: an argument that is not stored yet, say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<VariablePlace>,
    /// Why what is there is not its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown: Option<Unknown>,
    /// The runs of its bits that may not be set yet, each as its start and end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unset_bits: Vec<(u64, u64)>,
}

/// Why a variable that has a place has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Unknown {
    /// Nothing has been stored there.
    NotSet,
    /// Some paths to this instruction set it, and some do not.
    PerhapsNotSet,
    /// The code does not bear out that it is there just now.
    PerhapsElsewhere,
    /// The function has given up its frame.
    Dead,
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Unknown::NotSet => "not set yet",
            Unknown::PerhapsNotSet => "perhaps not set yet",
            Unknown::PerhapsElsewhere => "perhaps not in its place",
            Unknown::Dead => "no longer alive",
        })
    }
}

/// How the bytes of a type divide into values. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// A number, an address or mere bytes, of this size.
    Plain(ValueKind, u64),
    /// A real and an imaginary part, each of this size.
    Complex(ValueKind, u64),
    /// An integer whose values have names.
    Enumeration {
        /// How a value with no name reads.
        kind: ValueKind,
        /// Its size.
        size: u64,
        /// Each name with its value.
        names: Vec<(String, u64)>,
    },
    /// A pointer to `char`, of this size.
    StringPointer(u64),
    /// An array of this many `char`.
    Characters(u64),
    /// Any other array.
    Array {
        /// Each element.
        element: Box<Shape>,
        /// The size of one.
        stride: u64,
        /// How many there are.
        length: u64,
    },
    /// A struct, class or union.
    Record(Vec<Member>),
}

/// A member or base class of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Member {
    /// Its name, unless it is anonymous.
    pub name: Option<String>,
    /// The bits of the record that come before it.
    pub bit_offset: u64,
    /// Its width, if it is a bit field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<u64>,
    /// Its type.
    pub shape: Shape,
}

/// How the bytes of a variable are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum VariablePlace {
    /// In memory.
    Memory(Addr),
    /// In an integer register of the frame.
    Register(
        #[serde(with = "sparcwalk_isa::json::as_text")]
        #[cfg_attr(feature = "schemas", schemars(with = "String"))]
        Reg,
    ),
    /// In a 64-bit register of the frame, after this many of its most significant bytes.
    Within(
        #[serde(with = "sparcwalk_isa::json::as_text")]
        #[cfg_attr(feature = "schemas", schemars(with = "String"))]
        Reg,
        u8,
    ),
    /// In floating-point registers, from this one up.
    Float(
        #[serde(with = "sparcwalk_isa::json::as_text")]
        #[cfg_attr(feature = "schemas", schemars(with = "String"))]
        FloatReg,
    ),
    /// Stored nowhere, but its bits can be worked out.
    Computed(u64),
    /// Split over several places, each with its size in bytes, most significant first.
    Pieces(Vec<(VariablePlace, u64)>),
    /// Optimised away, or in a register that cannot be recovered.
    Unavailable,
}
