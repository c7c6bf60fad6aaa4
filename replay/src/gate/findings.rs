//! The reports of `check` and `sweep`, in one form.

use std::{
    cell::LazyCell,
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
};

use sparcwalk_analyses::{
    check::{CheckReport, Violation},
    sweep::{Failure, Report},
};
use sparcwalk_dumps::{SourceInfo, SourceLine};
use sparcwalk_isa::Addr;
use sparcwalk_session::{Ending, Run};
use sparcwalk_walker::{parse_number, printable};

use super::{Entry, Scope, names::unnamed};

const CUT_SHORT: &str = "the run was cut short";

/// What one run found.
#[derive(Debug)]
pub struct Findings {
    pub(super) scope: Scope,
    pub(super) program: String,
    /// In the order of the report.
    pub(super) all: Vec<Finding>,
    /// The end of the report, with its counts.
    pub(super) summary: String,
    /// Why the run cannot pass, even with nothing new.
    pub(super) unfinished: Option<String>,
}

/// A violation, or a group of failed walks.
#[derive(Debug)]
pub(super) struct Finding {
    pub entry: Entry,
    /// For a terminal.
    pub styled: String,
    pub plain: String,
    pub source: Option<(PathBuf, u32)>,
}

fn early_end<'r>(run: &'r Run<'_>) -> Option<&'r Ending> {
    run.ending().filter(|ending| !matches!(ending, Ending::Exited(_)))
}

/// The files that a program loaded from `files` was made of, from the working directory if there.
fn source_files(run: &Run<'_>, files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (program, here) = (run.program(), env::current_dir().unwrap_or_default());
    let from_here = |file: PathBuf| {
        let whole = here.join(&file);
        whole.strip_prefix(&here).map_or(file, Path::to_owned)
    };
    let included = program.included_files().iter().map(PathBuf::from);
    files.iter().cloned().chain(included).chain(program.source_files()).map(from_here).collect()
}

/// The file and line of `pc`. A line knows no folder, so that comes from `sources`.
fn source_of(run: &Run<'_>, sources: &BTreeSet<PathBuf>, pc: Addr) -> Option<(PathBuf, u32)> {
    let SourceLine { file, line } = run.sources.line(pc)?;
    let namesakes: Vec<_> = sources.iter().filter(|it| it.ends_with(&file)).collect();
    Some((if let [only] = namesakes[..] { only.clone() } else { file.into() }, line))
}

impl Findings {
    /// What the run looked for.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Those of a check of `run`, whose program was loaded from `files`.
    pub fn of_check(
        mut scope: Scope,
        report: &CheckReport,
        run: &Run<'_>,
        files: &[PathBuf],
    ) -> Findings {
        let sources = LazyCell::new(|| source_files(run, files));
        let finding = |violation: &Violation| {
            let Violation { rule, place, step, message, .. } = violation;
            let pc = Addr(place.pc.0);
            let function = place.function.clone().unwrap_or_else(|| unnamed(run, pc));
            Finding {
                entry: Entry::new(&function, rule.name()),
                styled: violation.to_string(),
                plain: format!("{place}, step {step}: {message}"),
                source: source_of(run, &sources, pc),
            }
        };
        let overflow = "the list of violations is full, so a new one may be unlisted";
        let unfinished = (early_end(run).map(|ending| printable(&ending.to_string())))
            .or_else(|| (report.unlisted > 0).then(|| overflow.to_owned()));
        scope.partial = unfinished.as_ref().map(|_| CUT_SHORT).or(scope.partial);
        let listed: usize = report.violations.iter().map(|it| it.to_string().len() + 1).sum();
        Findings {
            scope,
            program: run.program().name.to_string(),
            all: report.violations.iter().map(finding).collect(),
            summary: report.to_string().split_off(listed),
            unfinished,
        }
    }

    /// Those of a sweep of `run`, whose program was loaded from `files`.
    pub fn of_sweep(
        mut scope: Scope,
        report: &Report,
        run: &Run<'_>,
        files: &[PathBuf],
    ) -> Findings {
        let sources = LazyCell::new(|| source_files(run, files));
        let address = |text: &str| parse_number(text).filter(|_| text.starts_with("0x")).map(Addr);
        let finding = |failure: &Failure| {
            let start = address(&failure.function);
            let function = start.map_or(failure.function.clone(), |start| unnamed(run, start));
            // The function that the walker failed to leave may be older than that of the pc.
            let pc = address(&failure.pc).filter(|_| failure.frame <= 1);
            Finding {
                entry: Entry::new(&function, failure.cause.name()),
                styled: failure.to_string(),
                plain: failure.to_string().trim_end().to_owned(),
                source: pc.and_then(|pc| source_of(run, &sources, pc)),
            }
        };
        scope.partial = early_end(run).map(|_| CUT_SHORT).or(scope.partial);
        let fails = |failure: &&Failure| !(scope.allows_refused && failure.cause.is_refusal());
        Findings {
            all: report.failures.iter().filter(fails).map(finding).collect(),
            scope,
            program: run.program().name.to_string(),
            summary: Report { causes: Vec::new(), ..report.clone() }.to_string(),
            unfinished: None,
        }
    }
}
