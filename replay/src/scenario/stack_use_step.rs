//! The `stack_use` step.

use serde::{Deserialize, Serialize};
use sparcwalk_analyses::stack_use::{Annotations, StackUse};
use sparcwalk_dumps::Snapshot;
use sparcwalk_session::{Ending, Run};

use super::{
    console::ScriptedConsole,
    error::{StepError, StepResult},
};

/// How far a program runs while its stacks are measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(crate) struct StackUseSpec {
    /// Stop after this many instructions. Without it, the program must exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
}

impl StackUseSpec {
    pub(super) fn take(&self, run: &Run<'_>, stdin: &[u8], snapshot: &mut Snapshot) -> StepResult {
        let mut start = Run::start(run.program(), run.options())?;
        start.max_steps = self.steps.into_iter().chain(run.max_steps).min();
        let console = &mut ScriptedConsole::new(stdin);
        let measured = StackUse::measure(start, console);
        console.check_limit()?;
        self.add(&measured, snapshot)
    }

    /// Fails if the run was cut short, since it might have gone deeper.
    pub fn add(&self, measured: &StackUse<'_>, snapshot: &mut Snapshot) -> StepResult {
        match measured.run.ending() {
            Some(Ending::Exited(_)) | None => {}
            Some(Ending::StepLimit(limit)) if self.steps == Some(*limit) => {}
            Some(ending) => return Err(StepError::Unmeasured(ending.clone())),
        }
        measured.report(&Annotations::default())?.add_to(snapshot);
        Ok(())
    }
}
