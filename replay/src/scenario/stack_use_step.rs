//! The `stack_use` step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparcwalk_analyses::stack_use::{Annotations, StackUse};
use sparcwalk_dumps::Snapshot;
use sparcwalk_session::{Ending, Run};

use super::{Scenario, console::ScriptedConsole, format::Step};

/// How far a program runs while its stacks are measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct StackUseSpec {
    /// Stop after this many instructions. Without it, the program must exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
}

impl StackUseSpec {
    pub(super) fn take(
        &self,
        run: &Run<'_>,
        scenario: &Scenario,
        snapshot: &mut Snapshot,
    ) -> Result<(), String> {
        let is_capture = |step: &Step| matches!(step, Step::Capture(_));
        if scenario.capture.is_some() || scenario.steps.iter().any(is_capture) {
            return Err("`stack_use` reruns a `program`, so it cannot go with a `capture`".into());
        }
        let mut start = Run::start(run.program(), run.options()).map_err(|e| e.to_string())?;
        start.max_steps = self.steps.into_iter().chain(run.max_steps).min();
        let console = &mut ScriptedConsole::new(scenario.stdin.as_slice());
        let measured = StackUse::measure(start, console);
        console.check_limit()?;
        self.add(&measured, snapshot)
    }

    /// Fails if the run was cut short, since it might have gone deeper.
    pub fn add(&self, measured: &StackUse<'_>, snapshot: &mut Snapshot) -> Result<(), String> {
        match measured.run.ending() {
            Some(Ending::Exited(_)) | None => {}
            Some(Ending::StepLimit(limit)) if self.steps == Some(*limit) => {}
            Some(ending) => return Err(format!("stack use is not measured to the end: {ending}")),
        }
        measured.report(&Annotations::default())?.add_to(snapshot);
        Ok(())
    }
}
