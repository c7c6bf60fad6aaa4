//! Compares what a step expects with what it finds.

use serde::Serialize;
use serde_json::json;
use sparcwalk_isa::Hex;
use sparcwalk_session::Run;
use sparcwalk_walker::Rule;

use super::{error::StepResult, excerpt, expression::Expression};

/// The expectations that do not hold, a sentence each.
#[derive(Default)]
pub(super) struct Misses(pub Vec<String>);

impl Misses {
    pub fn compare<T: PartialEq + Serialize>(
        &mut self,
        what: &str,
        expected: Option<&T>,
        found: &T,
    ) {
        if let Some(expected) = expected.filter(|expected| *expected != found) {
            let [expected, found] = [expected, found].map(|it| json!(it).to_string());
            self.0.push(format!("{what}: {}", excerpt::of_values(&expected, &found)));
        }
    }

    pub fn compare_value(
        &mut self,
        what: &str,
        expected: &Expression,
        found: u64,
        run: &mut Run<'_>,
    ) -> StepResult {
        let (value, found) = (Hex(expected.evaluate(run)?), Hex(found));
        if value != found {
            self.0.push(format!("{what}: expected {expected} ({value}), found {found}"));
        }
        Ok(())
    }

    pub fn compare_verdict(
        &mut self,
        check: &str,
        refused: Option<Rule>,
        verdict: Result<(), Rule>,
    ) {
        let name = |rule: Option<Rule>| rule.map_or("accepted", Rule::name);
        self.compare(check, Some(&name(refused)), &name(verdict.err()));
    }

    /// Notes a verdict on an edit other than the one expected, and gives what there is to carry out.
    pub fn accepted<T>(
        &mut self,
        step: &str,
        refused: Option<Rule>,
        result: Result<T, Rule>,
    ) -> Option<T> {
        self.compare_verdict(step, refused, result.as_ref().map(drop).map_err(|rule| *rule));
        result.ok().filter(|_| refused.is_none())
    }

    /// Something that cannot be evaluated is a miss too: its frame may be what was lost.
    pub fn unless_ok(&mut self, attempt: impl FnOnce(&mut Misses) -> StepResult) {
        if let Err(cause) = attempt(self) {
            self.0.push(cause.to_string());
        }
    }
}
