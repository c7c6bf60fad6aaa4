//! The `check` and `perturb` steps: which rules a run breaks, and where.

use serde::Deserialize;
use sparcwalk_analyses::check::{
    CheckReport, CheckRule, Interrupts, Perturbation, Violation, check_perturbed,
};
use sparcwalk_isa::Parsed;
use sparcwalk_session::{Run, StopAt};

use super::{
    console::ScriptedConsole,
    error::{StepError, StepResult},
    expression::Expression,
    misses::Misses,
    window_counts::{Windows, distinct},
};

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// Where to stop. The end of the program by default.
    pub until: Option<StopAt>,
    /// All that must be found, in step order. None by default.
    #[serde(default)]
    violations: Vec<Expected>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Perturb {
    /// The other window counts to try: 3, 4, 5, 8, 16 and 32 by default.
    windows: Option<Vec<Windows>>,
    /// Also try one interrupt before each instruction of a range.
    interrupt: Option<InterruptRange>,
    /// All that must be found, in step order. None by default.
    #[serde(default)]
    violations: Vec<Expected>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct InterruptRange {
    /// The first instruction.
    from: StopAt,
    /// The last.
    to: StopAt,
    /// The level on bare metal, by default one that the kernel handles; or a signal for a process.
    number: Option<u8>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename = "ExpectedViolation")]
struct Expected {
    /// The rule's name.
    #[cfg_attr(feature = "schemas", schemars(extend("enum" = CheckRule::ALL.iter().map(|rule| rule.name()).collect::<Vec<_>>())))]
    rule: Parsed<CheckRule>,
    /// The function of the instruction at fault.
    function: Option<String>,
    /// Its address, such as `sum + 4`.
    at: Option<Expression>,
    /// How many times it breaks the rule.
    count: Option<u64>,
    /// A part of the explanation.
    says: Option<String>,
}

impl Check {
    pub fn compare(
        &self,
        report: &CheckReport,
        run: &mut Run<'_>,
        misses: &mut Misses,
    ) -> StepResult {
        compare(&self.violations, &report.violations, run, misses)
    }
}

impl Perturb {
    pub fn take(&self, run: &mut Run<'_>, stdin: &[u8], misses: &mut Misses) -> StepResult {
        let mut perturbation = Perturbation::default();
        if let Some(counts) = &self.windows {
            perturbation.windows = distinct(counts);
        }
        perturbation.interrupts = (self.interrupt.as_ref()).map(|range| Interrupts {
            from: range.from.clone(),
            to: range.to.clone(),
            number: range.number,
        });
        let console = &mut ScriptedConsole::new(stdin);
        let (_, report) = check_perturbed(run.program(), run.options(), &perturbation, console)?;
        console.check_limit()?;
        if report.reruns == 0 {
            return Err(StepError::NothingRerun(report.end.unwrap_or_default()));
        }
        compare(&self.violations, &report.violations, run, misses)
    }
}

fn compare(
    expected: &[Expected],
    found: &[Violation],
    run: &mut Run<'_>,
    misses: &mut Misses,
) -> StepResult {
    for index in 0..expected.len().max(found.len()) {
        let (expected, found) = (expected.get(index), found.get(index));
        if let (Some(expected), Some(found)) = (expected, found)
            && expected.matches(found, run)?
        {
            continue;
        }
        let expected = expected.map_or("nothing", |expected| expected.rule.0.name());
        let found = found.map_or("nothing".to_owned(), |it| {
            format!("{} at {}, count {}: {}", it.rule, it.place, it.count, it.message)
        });
        misses.0.push(format!("violations[{index}]: expected {expected} as stated, found {found}"));
    }
    Ok(())
}

impl Expected {
    fn matches(&self, found: &Violation, run: &mut Run<'_>) -> StepResult<bool> {
        let at = self.at.as_ref().map(|at| at.address(run)).transpose()?;
        Ok(self.rule.0 == found.rule
            && (self.function.is_none() || self.function == found.place.function)
            && at.is_none_or(|at| found.place.pc == at.into())
            && self.count.is_none_or(|count| count == found.count)
            && self.says.as_ref().is_none_or(|part| found.message.contains(part)))
    }
}
