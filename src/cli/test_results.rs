//! How `test` reports what it found.

use std::{fmt, path::PathBuf};

use serde_json::json;
use sparcwalk::{
    frames::printable_path,
    suite::{Case, Outcome},
};

use super::{
    CANNOT_DO, FOUND_FAULT,
    output::{BAD, GOOD, NOTEWORTHY},
};

pub struct Results {
    pub cases: Vec<Case>,
    pub orphans: Vec<PathBuf>,
    pub orphan_action: OrphanAction,
    /// The arguments with which to accept the new dumps.
    pub line_to_update: String,
}

/// What becomes of a snapshot that has no scenario.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OrphanAction {
    Listed,
    Failed,
    Deleted,
}

impl Results {
    fn count(&self, test: impl Fn(&Outcome) -> bool) -> usize {
        self.cases.iter().filter(|case| test(&case.outcome)).count()
    }

    fn failed(&self) -> usize {
        self.count(|outcome| outcome.complaint().is_some())
    }

    pub fn failing_orphans(&self) -> &[PathBuf] {
        if self.orphan_action == OrphanAction::Failed { &self.orphans } else { &[] }
    }

    pub fn status(&self) -> u8 {
        match self.count(|outcome| matches!(outcome, Outcome::Broken(_))) {
            1.. => CANNOT_DO,
            0 if self.failed() > 0 || !self.failing_orphans().is_empty() => FOUND_FAULT,
            0 => 0,
        }
    }

    pub fn json(&self) -> serde_json::Value {
        let case = |case: &Case| {
            let (problem, details) = case.outcome.complaint().unzip();
            let updated = matches!(case.outcome, Outcome::Updated);
            let changes =
                if let Outcome::Differs(found) = &case.outcome { &found[..] } else { &[] };
            json!({
                "path": printable_path(&case.scenario),
                "updated": updated,
                "problem": problem,
                "details": details,
                "changes": changes,
            })
        };
        json!({
            "format": 1,
            "passed": self.cases.len() - self.failed(),
            "failed": self.failed(),
            "scenarios": self.cases.iter().map(case).collect::<Vec<_>>(),
            "orphans": self.orphans.iter().map(|path| printable_path(path)).collect::<Vec<_>>(),
        })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Case { scenario, outcome } in &self.cases {
            if let Some((problem, details)) = outcome.complaint() {
                writeln!(f, "{BAD}FAIL{BAD:#} {}: {problem}", printable_path(scenario))?;
                details.lines().try_for_each(|line| writeln!(f, "    {line}"))?;
            } else if matches!(outcome, Outcome::Updated) {
                writeln!(f, "{NOTEWORTHY}updated{NOTEWORTHY:#} {}", printable_path(scenario))?;
            }
        }
        let fate = if self.orphan_action == OrphanAction::Deleted {
            "deleted"
        } else {
            "--delete-orphans removes it"
        };
        for orphan in &self.orphans {
            writeln!(
                f,
                "{NOTEWORTHY}orphan{NOTEWORTHY:#} {}: no scenario has it; {fate}",
                printable_path(orphan)
            )?;
        }
        if self.count(|outcome| matches!(outcome, Outcome::Differs(_) | Outcome::NoSnapshot)) > 0 {
            writeln!(f, "If the new dumps are right: sparcwalk {}", self.line_to_update)?;
        }
        let (failed, style) = (self.failed(), if self.status() == 0 { GOOD } else { BAD });
        writeln!(f, "{style}{} passed, {failed} failed{style:#}", self.cases.len() - failed)
    }
}
