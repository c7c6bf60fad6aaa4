use std::{env, fs, path::PathBuf};

use clap::Args;
use sparcwalk::{
    Error, Grants, GuestFiles,
    frames::{Rule, Rules, printable_path},
    scenario::{DEFAULT_MAX_STEPS, ReplayOptions},
    simulator::Engine,
    suite::{
        Case, Mode, Shard, check_all, find_orphans, find_scenarios, github_annotations,
        is_exposed_to_insta, snapshot_path, spare_inputs, write_junit,
    },
};

use super::{
    options::Format,
    output::{complain, note, print_inert, print_json, print_text},
    scenarios::Scenarios,
    test_results::{OrphanAction, Results},
};

/// Replay scenarios against their snapshots
///
/// scenarios/X.json pairs with snapshots/X.snap. Exits with 0 if all match, with 1 if one
/// differs or has no snapshot, and with 2 if one cannot be replayed or none is found.
/// Outside CI a new dump is left pending, for `sparcwalk review`.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk test
  sparcwalk test scenarios/windows --update
  sparcwalk test --check --junit report.xml
  sparcwalk test --filter deopt --shard 1/4 --github")]
pub struct Test {
    #[command(flatten)]
    scenarios: Scenarios,

    /// Take only part I of N, as one job of a CI matrix
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Write the snapshots that are missing or differ; `expect` steps must still hold
    #[arg(long)]
    update: bool,

    /// Write nothing and fail on orphaned snapshots, as when CI is set
    #[arg(long, conflicts_with_all = ["update", "delete_orphans"])]
    check: bool,

    /// If all pass, delete the snapshots that have no scenario
    #[arg(long, conflicts_with_all = ["filter", "skip", "shard"])]
    delete_orphans: bool,

    /// Write a JUnit report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also print each failure as an annotation for GitHub Actions
    #[arg(long)]
    github: bool,

    /// Where a dynamic program's loader and libraries are, such as /usr/sparc64-linux-gnu
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,

    /// The most instructions that a scenario may execute
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS)]
    max_steps: u64,

    /// Switch off a validity rule, to see which scenarios notice
    #[arg(long, value_name = "RULE", conflicts_with = "update")]
    without_rule: Vec<Rule>,

    /// interpreter or jit [default: jit, on a host that has it]
    #[arg(long)]
    engine: Option<Engine>,

    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Test {
    pub fn execute(self) -> Result<u8, Error> {
        let scenarios = self.scenarios.find(self.shard)?;
        let options = ReplayOptions {
            grants: self.scenarios.grants()?,
            max_steps: self.max_steps,
            engine: self.engine.unwrap_or_default(),
            files: GuestFiles {
                allowed: self.scenarios.allow.clone(),
                sysroot: self.sysroot.clone(),
            },
            rules: self.without_rule.iter().copied().fold(Rules::default(), Rules::without),
        };
        let strict = self.check || !self.update && in_ci();
        let mode = match self.update {
            true => Mode::Update,
            false if strict || !self.without_rule.is_empty() => Mode::Check,
            false => Mode::Propose,
        };
        // A scenario that is left out this time is still the user's.
        let all = find_scenarios(&self.scenarios.paths)?;
        spare_inputs(&all, &options, mode, self.junit.as_deref())?;
        let cases = check_all(&scenarios, &options, mode);
        warn_of_insta(&scenarios);
        let orphans = self.orphans(&scenarios, &cases, &options.grants)?;
        let orphan_action = match (self.delete_orphans, strict) {
            (true, _) => OrphanAction::Deleted,
            (false, true) => OrphanAction::Failed,
            (false, false) => OrphanAction::Listed,
        };
        let results =
            Results { cases, orphans, orphan_action, line_to_update: self.line_to_update() };
        if let Some(path) = &self.junit {
            write_junit(path, &results.cases, results.failing_orphans())?;
        }
        let annotations = github_annotations(&results.cases, results.failing_orphans());
        match self.format {
            _ if !self.github || annotations.is_empty() => {}
            Format::Text => print_text(annotations)?,
            Format::Json => complain(annotations),
        }
        match self.format {
            Format::Text => print_inert(&results.to_string())?,
            Format::Json => print_json(&results.json())?,
        }
        Ok(results.status())
    }

    /// The same selection and grants, with `--update`.
    fn line_to_update(&self) -> String {
        let mut words = vec!["test".to_owned(), "--update".to_owned()];
        words.extend(self.scenarios.words());
        words.extend(self.shard.iter().flat_map(|it| ["--shard".to_owned(), it.to_string()]));
        words.extend(
            self.sysroot.iter().flat_map(|it| ["--sysroot".to_owned(), printable_path(it)]),
        );
        if self.max_steps != DEFAULT_MAX_STEPS {
            words.extend(["--max-steps".to_owned(), self.max_steps.to_string()]);
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
    }

    fn orphans(
        &self,
        scenarios: &[PathBuf],
        cases: &[Case],
        grants: &Grants,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut orphans = Vec::new();
        let is_whole = self.shard.is_none() && !self.scenarios.is_filtered();
        if is_whole && cases.iter().all(|case| case.outcome.complaint().is_none()) {
            for folder in self.scenarios.paths.iter().filter(|path| path.is_dir()) {
                orphans.extend(find_orphans(folder, scenarios, grants)?);
            }
        }
        orphans.sort();
        orphans.dedup();
        for orphan in orphans.iter().filter(|_| self.delete_orphans) {
            fs::remove_file(orphan).map_err(|error| Error::in_file(orphan, error))?;
        }
        Ok(orphans)
    }
}

fn warn_of_insta(scenarios: &[PathBuf]) {
    let is_in_crate = |path: &PathBuf| path.ancestors().any(|it| it.join("Cargo.toml").is_file());
    let snapshots =
        scenarios.iter().map(|it| snapshot_path(it)).filter(|it| is_exposed_to_insta(it));
    if snapshots.filter_map(|it| it.canonicalize().ok()).any(|it| is_in_crate(&it)) {
        note(
            "`cargo insta test --unreferenced=delete` would delete the snapshots whose header \
             begins with `source`; `sparcwalk test --update` gives them a safe one",
        );
    }
}

fn in_ci() -> bool {
    env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()))
}
