//! The `write` step.

use serde::Deserialize;
use sparcwalk_isa::{Parsed, Reg};
use sparcwalk_session::Run;
use sparcwalk_walker::{Location, managed::Edit};

use super::{
    error::{StepError, StepResult},
    expression::{Expression, nth_frame, save_slot},
};

/// Give one of `register`, `saved` and `memory`.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Write {
    /// The frame that `register` or `saved` belongs to; 0 is the youngest.
    #[serde(default)]
    frame: usize,
    /// A register of the frame, wherever it lives.
    register: Option<Parsed<Reg>>,
    /// A register's slot in the frame's save area, even if the window is live.
    saved: Option<Parsed<Reg>>,
    /// An address.
    memory: Option<Expression>,
    /// How many bytes to write to `memory`: 1, 2, 4 or 8. A word by default.
    size: Option<u64>,
    /// What to write.
    value: Expression,
}

impl Write {
    /// What it writes to, in words.
    pub fn target(&self) -> String {
        match (self.register, self.saved) {
            (Some(Parsed(reg)), _) => format!("{reg} of frame #{}", self.frame),
            (_, Some(Parsed(reg))) => {
                format!("the slot of {reg} in frame #{}'s save area", self.frame)
            }
            (None, None) => "memory".to_owned(),
        }
    }

    pub fn apply(&self, run: &mut Run<'_>) -> StepResult {
        let abi = run.abi();
        let value = self.value.evaluate(run)?;
        let location = match (self.register, self.saved, &self.memory, self.size) {
            (Some(Parsed(reg)), None, None, None) => (nth_frame(self.frame, run)?.1.locate(reg))
                .ok_or(StepError::Nowhere(reg, self.frame))?,
            (None, Some(Parsed(reg)), None, None) => {
                Location::SaveArea(save_slot(&nth_frame(self.frame, run)?.0, reg, abi)?)
            }
            (None, None, Some(address), None | Some(1 | 2 | 4 | 8)) => {
                Location::Memory(address.address(run)?)
            }
            _ => return Err(StepError::WriteFields),
        };
        Ok(run.apply(&[Edit::Write { location, size: self.size.unwrap_or(abi.word()), value }])?)
    }
}
