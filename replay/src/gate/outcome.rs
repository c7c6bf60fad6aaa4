//! What is new and what is gone, as text, JSON, JUnit and annotations.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::Path,
};

use quick_junit::NonSuccessKind;
use serde::Serialize;
use sparcwalk_session::Error;
use sparcwalk_walker::printable;

use super::{Baseline, Entry, Findings, findings::Finding};
use crate::suite::{annotation, test_case, write_test_suite};

/// A run's findings beside a baseline.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// Found, and not listed.
    pub new: BTreeSet<Entry>,
    /// Found and listed.
    pub known: BTreeSet<Entry>,
    /// Listed, looked for and not found.
    pub gone: BTreeSet<Entry>,
    /// Listed and not found, by a run that may have passed them by.
    pub unchecked: BTreeSet<Entry>,
    /// Why it may have.
    pub partial: Option<String>,
    /// Whether the baseline now lists the new ones, and none that is gone.
    pub updated: bool,
    #[serde(skip)]
    findings: Findings,
}

impl Outcome {
    /// Compares them.
    pub fn of(findings: Findings, baseline: &Baseline) -> Outcome {
        let scope = &findings.scope;
        let wider = baseline.runs.iter().find(|options| !scope.covers(options)).map(|options| {
            let line = printable(&format!("{} {options}", baseline.command));
            format!("the baseline has findings of `{}`", line.trim_end())
        });
        let partial = scope.partial.map(str::to_owned).or(wider);
        let found: BTreeSet<Entry> = findings.all.iter().map(|it| it.entry.clone()).collect();
        let listed = &baseline.findings;
        let (gone, unchecked) = listed.difference(&found).cloned().partition(|_| partial.is_none());
        let (new, known) = (&found - listed, &found & listed);
        Outcome { new, known, gone, unchecked, partial, updated: false, findings }
    }

    /// Takes the new findings into `baseline`, and those that are gone out of it.
    pub fn update(&mut self, baseline: &mut Baseline) {
        baseline.findings = &(&baseline.findings - &self.gone) | &self.new;
        if self.partial.is_none() {
            baseline.runs.clear();
        }
        if self.partial.is_none() || !self.new.is_empty() {
            baseline.runs.insert(self.findings.scope.options.clone());
        }
        self.updated = true;
    }

    /// Whether a finding fails the run.
    pub fn fails(&self) -> bool {
        self.failing().next().is_some()
    }

    /// Why the run cannot pass, even if no finding fails it.
    pub fn unfinished(&self) -> Option<&str> {
        self.findings.unfinished.as_deref()
    }

    fn failing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.all.iter().filter(|it| !self.updated && self.new.contains(&it.entry))
    }

    /// Writes a JUnit report with a case for the run, and one for each rule and function found.
    pub fn write_junit(&self, path: &Path) -> Result<(), Error> {
        let mut details: BTreeMap<&Entry, Vec<&str>> = BTreeMap::new();
        self.failing().for_each(|it| details.entry(&it.entry).or_default().push(&it.plain));
        let cases = self.new.union(&self.known).map(|entry| {
            let complaint = details.get(entry).map(|all| (entry.rule.as_str(), all.join("\n")));
            test_case(entry.to_string(), NonSuccessKind::Failure, complaint)
        });
        let complaint = self.unfinished().map(|cause| (UNFINISHED, cause.to_owned()));
        let run = test_case(printable(&self.findings.program), NonSuccessKind::Error, complaint);
        let name = printable(&self.findings.scope.command);
        write_test_suite(path, &name, [run].into_iter().chain(cases))
    }

    /// An annotation for each finding that fails, on its source line or else on the program.
    pub fn github_annotations(&self) -> String {
        let program = Path::new(&self.findings.program);
        let failures = self.failing().map(|Finding { entry, plain, source, .. }| {
            let (file, line) = source.as_ref().map_or((program, None), |it| (&it.0, Some(it.1)));
            annotation(file, line, &entry.to_string(), plain)
        });
        let run = self.unfinished().map(|cause| annotation(program, None, UNFINISHED, cause));
        failures.chain(run).collect()
    }
}

const UNFINISHED: &str = "the check is not complete";

/// A precision, as in `{:.10}`, limits how many findings are shown in full.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = f.precision().unwrap_or(usize::MAX);
        self.failing().take(shown).try_for_each(|it| writeln!(f, "{}", it.styled))?;
        f.write_str(&self.findings.summary)?;
        let (new, gone) = if self.updated { ("added", "removed") } else { ("new", "gone") };
        self.new.iter().try_for_each(|entry| writeln!(f, "{new}: {entry}"))?;
        self.gone.iter().try_for_each(|entry| writeln!(f, "{gone}: {entry}"))?;
        let [added, known, removed] = [&self.new, &self.known, &self.gone].map(BTreeSet::len);
        write!(f, "baseline: {added} {new}, {known} known, {removed} {gone}")?;
        if let Some(reason) = self.partial.as_ref().filter(|_| !self.unchecked.is_empty()) {
            write!(f, ", {} unchecked since {reason}", self.unchecked.len())?;
        }
        writeln!(f)
    }
}
