//! The sizes of register file that a scenario names.

use indexmap::IndexSet;
use serde::Deserialize;
use sparcwalk_simulator::WindowCount;

use super::error::ScenarioError;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(try_from = "u8")]
#[cfg_attr(feature = "schemas", schemars(extend("minimum" = 3, "maximum" = 32)))]
pub(super) struct Windows(#[cfg_attr(feature = "schemas", schemars(with = "u8"))] pub WindowCount);

/// Each count once, since each costs a whole run.
pub(super) fn distinct(counts: &[Windows]) -> Vec<WindowCount> {
    let counts: IndexSet<u8> = counts.iter().map(|count| count.0.get()).collect();
    counts.into_iter().filter_map(WindowCount::new).collect()
}

impl TryFrom<u8> for Windows {
    type Error = ScenarioError;

    fn try_from(count: u8) -> Result<Windows, ScenarioError> {
        WindowCount::new(count).map(Windows).ok_or(ScenarioError::WindowCount(count))
    }
}
