//! The `dump` step.

use serde::{Deserialize, Serialize};
use sparcwalk_dumps::{Detail, Snapshot, StopDump, diff::Extras};
use sparcwalk_isa::{Parsed, Reg};
use sparcwalk_session::{
    Run,
    dump::{KeptDumps, TooHeavy},
};

/// What a snapshot holds besides the frames and the places of their variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct DumpSpec {
    /// Whether each window is live or spilled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub windows: bool,
    /// The values of variables.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub values: bool,
    /// Where the ABI puts the arguments and the result of each frame.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub places: bool,
    /// The values of these registers in each frame.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub registers: Vec<Parsed<Reg>>,
}

impl DumpSpec {
    /// Dumps `run` under the heading `at`, and adds to `snapshot` what this asks for.
    pub(crate) fn take(
        &self,
        run: &mut Run<'_>,
        at: String,
        kept: &mut KeptDumps,
        snapshot: &mut Snapshot,
    ) -> Result<StopDump, TooHeavy> {
        let stop = kept.take(run, at, Detail::Compact, self.registers.len())?;
        let DumpSpec { windows, values, places, .. } = *self;
        let registers = self.registers.iter().map(|reg| reg.0).collect();
        let extras = Extras { windows, values, places, registers, counts: false };
        snapshot.add(&stop, &extras, run.symbols(), run.abi());
        Ok(stop)
    }
}
