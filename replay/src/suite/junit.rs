//! JUnit reports.

use std::path::{Path, PathBuf};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use sparcwalk_session::{Error, write_atomically};
use sparcwalk_walker::printable_path;

use super::{Case, ORPHANED, Outcome};

/// Writes a report with a case for each scenario, and a failing one for each of `orphans`.
pub fn write_junit(path: &Path, cases: &[Case], orphans: &[PathBuf]) -> Result<(), Error> {
    let scenarios = cases.iter().map(|case| {
        let broken = matches!(case.outcome, Outcome::Broken(_));
        let kind = if broken { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        test_case(printable_path(&case.scenario), kind, case.outcome.complaint())
    });
    let orphans = orphans.iter().map(|orphan| {
        test_case(printable_path(orphan), NonSuccessKind::Failure, Some((ORPHANED, String::new())))
    });
    write_test_suite(path, "scenarios", scenarios.chain(orphans))
}

pub(crate) fn test_case(
    name: String,
    kind: NonSuccessKind,
    complaint: Option<(&str, String)>,
) -> TestCase {
    let mut status = TestCaseStatus::success();
    if let Some((message, details)) = complaint {
        status = TestCaseStatus::non_success(kind);
        status.set_message(message).set_description(details);
    }
    let mut case = TestCase::new(name, status);
    case.set_classname("sparcwalk");
    case
}

pub(crate) fn write_test_suite(
    path: &Path,
    name: &str,
    cases: impl Iterator<Item = TestCase>,
) -> Result<(), Error> {
    let (mut report, mut suite) = (Report::new("sparcwalk"), TestSuite::new(name));
    suite.add_test_cases(cases);
    report.add_test_suite(suite);
    let xml = report.to_string().map_err(|error| Error::in_file(path, error))?;
    // The library always gives the root a `skipped`, which junit-10.xsd allows only further in.
    write_atomically(path, xml.replacen(" skipped=\"0\"", "", 1).as_bytes())
}
