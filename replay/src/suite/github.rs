//! The workflow commands of GitHub Actions.

use std::path::{Path, PathBuf};

use sparcwalk_walker::printable_path;

use super::{Case, ORPHANED};

/// The workflow commands with which GitHub Actions marks each failure on its file, a line each.
pub fn github_annotations(cases: &[Case], orphans: &[PathBuf]) -> String {
    let failures = cases.iter().filter_map(|case| {
        let (problem, details) = case.outcome.complaint()?;
        Some(annotation(&case.scenario, None, problem, &details))
    });
    failures.chain(orphans.iter().map(|path| annotation(path, None, ORPHANED, ""))).collect()
}

/// A line of a report, changed if GitHub's runner would take it for a command.
///
/// The runner looks for `::` after any indentation, and for `##[` anywhere.
pub fn inert_in_logs(line: &str) -> String {
    let line = line.replace("##[", "##\\[");
    if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line }
}

pub(crate) fn annotation(file: &Path, line: Option<u32>, title: &str, details: &str) -> String {
    let line = line.map_or(String::new(), |line| format!(",line={line}"));
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = printable_path(file.strip_prefix(".").unwrap_or(file));
    let message = if details.is_empty() { title } else { details };
    format!("::error file={}{line},title={}::{}\n", property(&file), property(title), data(message))
}
