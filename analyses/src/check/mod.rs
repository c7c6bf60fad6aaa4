//! Runs a program under the frame rules, and says which instruction breaks each.

mod difference;
mod error;
mod interrupt;
mod perturb;
mod report;
mod rules;

pub use perturb::{Interrupts, Perturbation, check_perturbed};
pub use report::{CHECK_FORMAT, CheckReport, Violation};
pub use rules::CheckRule;
use rules::{Checker, Finding};
pub use sparcwalk_session::CodePlace;
use sparcwalk_session::{Execution, Monitor, Run};
use sparcwalk_simulator::{Console, Stop, Until};

/// Runs to the end under the rules.
pub fn check(run: &mut Run<'_>, console: &mut dyn Console) -> CheckReport {
    let mut check = Check::default();
    run.finish(&mut check, console);
    check.into_report(run)
}

/// A check under way.
#[derive(Clone, Default)]
pub struct Check {
    checker: Checker,
    /// One for each finding, made while its code was still loaded.
    violations: Vec<Violation>,
}

impl Check {
    /// What has been found, in the order found.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// What [`sparcwalk_simulator::Machine::take_stored`] would give, had the check not taken it.
    pub fn take_stored(&mut self) -> Vec<std::ops::Range<sparcwalk_isa::Addr>> {
        std::mem::take(&mut self.checker.stored)
    }

    /// Ends the check of `run`.
    pub fn into_report(self, run: &Run<'_>) -> CheckReport {
        let Check { checker: Checker { findings, .. }, mut violations } = self;
        for (violation, finding) in violations.iter_mut().zip(&findings.list) {
            violation.complete(finding, findings.frame_size(finding), run);
        }
        violations.sort_by_key(|violation| violation.step);
        CheckReport {
            format: CHECK_FORMAT,
            violations,
            unlisted: findings.unlisted,
            end: run.ending().map(ToString::to_string),
            reruns: 0,
            notes: Vec::new(),
            stats: run.stats(),
        }
    }
}

impl Monitor for Check {
    fn before(&mut self, run: &Run<'_>, until: &mut Until) {
        // The rules need the symbols and prototypes of each library as soon as it is loaded. A
        // managed runtime changes its code far more often, and names it itself.
        if run.vm().is_none() {
            until.modules_version = Some(run.machine.modules_version());
        }
        self.checker.learn(run);
    }

    fn execute(&mut self, execution: Execution<'_>) -> Stop {
        self.checker.run(execution)
    }

    fn after(&mut self, run: &Run<'_>) {
        let new = &self.checker.findings.list[self.violations.len()..];
        self.violations.extend(new.iter().map(|finding| Violation::of(finding, run)));
    }
}
