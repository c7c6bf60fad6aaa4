//! Turns a failed walk of a sweep into a scenario.

use std::path::PathBuf;

use serde_json::json;
use sparcwalk_analyses::sweep::{self, BuiltIn, Report, SweepOptions};
use sparcwalk_session::{Ending, Error, Run, SessionOptions, StopAt};
use sparcwalk_simulator::Console;

use super::{InputTap, Recording, file::RecordedStep};

/// The stop just after a step of `run`. None comes after its last instruction.
pub fn stop_after(step: u64, run: &Run<'_>) -> Option<StopAt> {
    let has_ended = matches!(run.ending(), Some(Ending::Exited(_) | Ending::Fault(_)));
    (!has_ended || step + 1 < run.stats().instructions).then(|| StopAt::at_step(step + 1))
}

impl Recording {
    /// Sweeps `run`, which has just been started from `files` with `options`.
    ///
    /// The scenario repeats the report's first failure, and passes once the walker is mended.
    pub fn of_sweep(
        run: &mut Run<'_>,
        files: &[PathBuf],
        options: &SessionOptions,
        walker: &BuiltIn,
        sweep: &SweepOptions,
        console: &mut dyn Console,
    ) -> Result<(Report, Option<Recording>), Error> {
        let mut console = InputTap::new(console);
        let report = sweep::sweep(run, &|| walker.make(), sweep, &mut console)?;
        let Some(failure) = report.failures.first() else { return Ok((report, None)) };

        let mut step = json!({ "walker": walker.to_string() });
        if let Some(stop) = stop_after(failure.step, run) {
            step["until"] = json!(stop.to_string());
        }
        if let Some(seed) = sweep.plan.corrupt {
            step["corrupt"] = json!(seed);
        }
        if let Some(pcs) = report.pcs {
            step["pcs"] = json!(pcs);
        }
        if failure.cause.is_refusal() {
            step["refused"] = json!(0);
        }
        step["wrong"] = json!(0);

        let mut recording = Recording::default();
        recording.file.steps =
            vec![RecordedStep::Run(format!("step:{}", failure.step)), RecordedStep::Sweep(step)];
        Ok((report, Some(recording.referring_to(run.program(), files, options, console)?)))
    }
}
