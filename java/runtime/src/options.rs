//! How the runtime is to run a program.

use serde::{Deserialize, Serialize};

/// The heap's limit unless another is given, in MiB.
pub const DEFAULT_HEAP: u32 = 256;
/// The highest limit, in MiB.
pub const LARGEST_HEAP: u32 = 512;

/// The runtime's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "schemas", schemars(rename = "JavaOptions"))]
pub struct Options {
    /// What executes methods.
    pub tier: Tier,
    /// What to do as often as can be.
    pub stress: Stress,
    /// The most MiB of live objects: 1 to 512, and 256 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heap: Option<u32>,
    /// A bug to put into the runtime, so as to see how it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistake: Option<Mistake>,
}

/// What executes methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The interpreter alone.
    Interpret,
    /// Each method is compiled before it first runs.
    Compile,
    /// A method is compiled once it is hot.
    #[default]
    Mixed,
}

/// What to do as often as can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct Stress {
    /// Deoptimize at every safepoint of compiled code, and keep compiling again.
    pub deopt: bool,
    /// Collect at every allocation and runtime call, and poison what was freed.
    pub gc: bool,
}

/// A bug that real runtimes have had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Mistake {
    /// The oop maps of the main class's compiled methods lack their first entry.
    OopMap,
    /// `putfield` has no write barrier.
    Barrier,
    /// The collector reads a compiled frame with the register map of its callee.
    RegisterShift,
    /// An unpacked frame's sp includes its callee's extra locals, as in JDK-8009761.
    SavedSp,
}
