//! Checks the frame rules on a run of its own, so that going back or running far need not wait.

use serde_json::{Value, json};
use sparcwalk_analyses::check::Check;
use sparcwalk_view::{Flag, Moments};

use crate::position::{Outside, Position};

pub struct Audit {
    pub position: Position,
    check: Check,
}

impl Audit {
    pub fn new(start: Position) -> Audit {
        Audit { position: start, check: Check::default() }
    }

    pub fn run_to(&mut self, step: u64, outside: &mut Outside) {
        self.position.run_to(step, outside, &mut self.check);
    }

    /// `Run.violations` in the page's `types.d.ts`.
    pub fn violations(&self, moments: &mut Moments) -> Value {
        if self.check.violations().is_empty() {
            return json!([]);
        }
        let run = &self.position.run;
        let found = self.check.clone().into_report(run).violations.into_iter().map(|found| {
            // One in a built-in routine belongs to the line that called it.
            let line = found.backtrace.iter().find_map(|it| moments.line_at(it.pc.into(), run));
            let line = moments.line_at(found.place.pc.into(), run).or(line);
            json!(Flag::of(found.step, line, &found))
        });
        found.collect()
    }
}
