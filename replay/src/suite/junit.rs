use std::path::PathBuf;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use sparcwalk_walker::printable_path;

use super::{Case, ORPHANED, Outcome};
use crate::grade::Grade;

/// A JUnit report with a case for each scenario, and a failing one for each of `orphans`.
pub fn junit_report(cases: &[Case], orphans: &[PathBuf]) -> Result<String, SerializeError> {
    let scenarios = cases.iter().map(|case| {
        let broken = matches!(case.outcome, Outcome::Broken(_));
        let kind = if broken { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        test_case(printable_path(&case.scenario), kind, case.outcome.complaint())
    });
    let orphans = orphans.iter().map(|orphan| {
        test_case(printable_path(orphan), NonSuccessKind::Failure, Some((ORPHANED, String::new())))
    });
    report("scenarios", scenarios.chain(orphans))
}

/// A JUnit report with a case for each submission.
pub fn junit_grades(grades: &[Grade]) -> Result<String, SerializeError> {
    let case = |grade: &Grade| {
        let complaint = grade.faults.first().map(|_| ("it fails", grade.faults.join("\n")));
        test_case(grade.submission.clone(), NonSuccessKind::Failure, complaint)
    };
    report("submissions", grades.iter().map(case))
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

pub(crate) fn report(
    name: &str,
    cases: impl Iterator<Item = TestCase>,
) -> Result<String, SerializeError> {
    let (mut report, mut suite) = (Report::new("sparcwalk"), TestSuite::new(name));
    suite.add_test_cases(cases);
    report.add_test_suite(suite);
    // The library always gives the root a `skipped`, which junit-10.xsd allows only further in.
    Ok(report.to_string()?.replacen(" skipped=\"0\"", "", 1))
}
