//! Turns a failed walk of a sweep into a scenario.

use std::path::PathBuf;

use serde_json::json;
use sparcwalk_simulator::Console;

use super::{InputTap, Recording, file::Step};
use crate::{
    Ending, Error, Session, SessionOptions,
    sweep::{BuiltIn, Report, SweepOptions},
};

impl Recording {
    /// Sweeps `session`, which has just been started from `files` with `options`.
    ///
    /// The scenario repeats the report's first failure, and passes once the walker is mended.
    pub fn of_sweep(
        session: &mut Session<'_>,
        files: &[PathBuf],
        options: &SessionOptions,
        walker: &BuiltIn,
        sweep: &SweepOptions,
        console: &mut dyn Console,
    ) -> Result<(Report, Option<Recording>), Error> {
        let mut console = InputTap::new(console);
        let report = session.sweep(&|| walker.make(), sweep, &mut console)?;
        let Some(failure) = report.failures.first() else { return Ok((report, None)) };

        let mut step = json!({ "walker": walker.to_string() });
        let has_ended = matches!(session.ending(), Some(Ending::Exited(_) | Ending::Fault(_)));
        if !has_ended || failure.step + 1 < session.stats().instructions {
            step["until"] = json!(format!("step:{}", failure.step + 1));
        }
        if let Some(seed) = sweep.plan.corrupt {
            step["corrupt"] = json!(seed);
        }
        if failure.cause.is_refusal() {
            step["refused"] = json!(0);
        }
        step["wrong"] = json!(0);

        let mut recording = Recording::default();
        recording.file.steps = vec![Step::Run(format!("step:{}", failure.step)), Step::Sweep(step)];
        let input = console.into_input(&session.program().name)?;
        recording.refer_to(session.program(), files, options, input);
        Ok((report, Some(recording)))
    }
}
