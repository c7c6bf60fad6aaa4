//! Runs a program under the frame rules, and says which instruction breaks each.
//!
//! ```
//! use sparcwalk::{Program, Session, SessionOptions, check::CheckRule};
//! use sparcwalk::{program::SourceFile, simulator::BufferConsole};
//!
//! let source = "
//! _start: call f
//!          mov 1, %g1
//!         ta 0x10
//! f:      save %sp, -100, %sp
//!         ret
//!          restore
//! ";
//! let file = SourceFile { name: "odd.s".into(), bytes: source.into() };
//! let program = Program::from_assembly(&[file], None)?;
//! let mut session = Session::start(&program, &SessionOptions::default())?;
//! let report = session.check(&mut BufferConsole::default());
//!
//! assert_eq!(report.violations[0].rule, CheckRule::SpMisaligned);
//! assert_eq!(report.violations[0].place.source.as_deref(), Some("odd.s:5"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod perturb;
mod report;
mod rerun;

use sparcwalk_frames::SymbolTable;
pub use sparcwalk_simulator::CheckRule;
use sparcwalk_simulator::{Checker, Console, Machine, Stop, Until};

use crate::Session;
pub use crate::place::CodePlace;
pub use perturb::{Interrupts, Perturbation, check_perturbed};
pub use report::{CHECK_FORMAT, CheckReport, Violation};

/// A check under way.
#[derive(Default)]
pub(crate) struct Checking {
    checker: Checker,
    /// One for each finding, made while its code was still loaded.
    violations: Vec<Violation>,
}

impl Checking {
    pub fn run(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        until: &Until,
        symbols: &SymbolTable,
    ) -> Stop {
        machine.run_checked(console, until, &mut self.checker, symbols)
    }

    /// As [`Machine::step`].
    pub fn step(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        symbols: &SymbolTable,
    ) -> Option<Stop> {
        let until = Until { step: Some(machine.stats().instructions + 1), ..Until::default() };
        Some(self.run(machine, console, &until, symbols)).filter(|stop| *stop != Stop::StepReached)
    }
}

impl Session<'_> {
    /// Runs to the end under the checker.
    pub fn check(&mut self, console: &mut dyn Console) -> CheckReport {
        self.begin_check();
        self.finish(console);
        self.end_check()
    }

    /// Holds all that executes from here on to the rules.
    pub fn begin_check(&mut self) {
        self.checking = Some(Checking::default());
    }

    /// What has been found since [`Session::begin_check`].
    pub fn end_check(&mut self) -> CheckReport {
        let Checking { checker, mut violations } = self.checking.take().unwrap_or_default();
        for (violation, finding) in violations.iter_mut().zip(checker.findings()) {
            violation.complete(finding, checker.frame_size(finding), self);
        }
        violations.sort_by_key(|violation| violation.step);
        CheckReport {
            format: CHECK_FORMAT,
            violations,
            unlisted: checker.unlisted(),
            end: self.ending().map(ToString::to_string),
            reruns: 0,
            stats: self.stats(),
        }
    }

    /// What the check under way has found, in the order found.
    pub(crate) fn violations_so_far(&self) -> &[Violation] {
        self.checking.as_ref().map_or(&[], |checking| &checking.violations)
    }

    pub(crate) fn describe_findings(&mut self) {
        if let Some(mut checking) = self.checking.take() {
            let new = &checking.checker.findings()[checking.violations.len()..];
            checking.violations.extend(new.iter().map(|finding| Violation::of(finding, self)));
            self.checking = Some(checking);
        }
    }
}
