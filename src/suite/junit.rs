use std::path::PathBuf;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use sparcwalk_frames::printable_path;

use super::{Case, ORPHANED, Outcome};

/// A JUnit report with a case for each scenario, and a failing one for each of `orphans`.
pub fn junit_report(cases: &[Case], orphans: &[PathBuf]) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new("scenarios");
    let mut add = |path: &PathBuf, kind, complaint: Option<(&str, String)>| {
        let mut status = TestCaseStatus::success();
        if let Some((message, details)) = complaint {
            status = TestCaseStatus::non_success(kind);
            status.set_message(message).set_description(details);
        }
        let mut case = TestCase::new(printable_path(path), status);
        case.set_classname("sparcwalk");
        suite.add_test_case(case);
    };
    for case in cases {
        let broken = matches!(case.outcome, Outcome::Broken(_));
        let kind = if broken { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        add(&case.scenario, kind, case.outcome.complaint());
    }
    for orphan in orphans {
        add(orphan, NonSuccessKind::Failure, Some((ORPHANED, String::new())));
    }
    let mut report = Report::new("sparcwalk");
    report.add_test_suite(suite);
    report.to_string()
}
