//! Turns a failed walk of a sweep into a scenario.

use std::path::PathBuf;

use serde_json::json;
use sparcwalk_analyses::sweep::{self, BuiltIn, Report, SweepOptions};
use sparcwalk_session::{Ending, Error, Run, SessionOptions};
use sparcwalk_simulator::Console;

use super::{InputTap, Recording, file::RecordedStep};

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
        let has_ended = matches!(run.ending(), Some(Ending::Exited(_) | Ending::Fault(_)));
        if !has_ended || failure.step + 1 < run.stats().instructions {
            step["until"] = json!(format!("step:{}", failure.step + 1));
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
        let input = console.into_input(&run.program().name)?;
        recording.refer_to(run.program(), files, options, input);
        Ok((report, Some(recording)))
    }
}
