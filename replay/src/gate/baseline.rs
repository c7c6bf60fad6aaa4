//! The file that lists the accepted findings.

use std::{collections::BTreeSet, fmt, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sparcwalk_session::{Error, read_text, write_atomically};
use sparcwalk_walker::{json::parse_versioned, printable, without_clone_suffix};

use super::Scope;

/// The version of a [`Baseline`] as JSON.
pub const BASELINE_FORMAT: u32 = 1;

/// The findings that `check` or `sweep` lets pass.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// The version of this format: 1.
    pub format: u32,
    /// The command that it is for: `check`, or `sweep` with its `--walker` and any `--corrupt`.
    pub command: String,
    /// The options that chose what to look for, in each run that the findings come from.
    #[serde(default)]
    pub runs: BTreeSet<String>,
    /// The findings, sorted by function and then by rule.
    pub findings: BTreeSet<Entry>,
}

/// All that breaks one rule in one function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Its name, less any suffix of a clone; or `unnamed:` and a hash of its first instructions.
    pub function: String,
    /// The rule of `check`, or the cause of a sweep's failure.
    pub rule: String,
}

impl Entry {
    pub(super) fn new(function: &str, rule: &str) -> Entry {
        Entry { function: printable(without_clone_suffix(function)), rule: printable(rule) }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.rule, self.function)
    }
}

impl Baseline {
    /// One that lets nothing pass.
    pub fn empty(scope: &Scope) -> Baseline {
        let (runs, findings) = Default::default();
        Baseline { format: BASELINE_FORMAT, command: scope.command.clone(), runs, findings }
    }

    /// Reads one for the command of `scope`. If it is `to_update`, it need not exist yet.
    pub fn read(path: &Path, scope: &Scope, to_update: bool) -> Result<Baseline, Error> {
        let is_missing = matches!(path.try_exists(), Ok(false));
        if to_update && (is_missing || path.metadata().is_ok_and(|file| file.len() == 0)) {
            return Ok(Baseline::empty(scope));
        }
        if is_missing {
            return Err(Error::in_file(path, "there is no such baseline; --update writes it"));
        }
        let mut baseline: Baseline = parse_versioned(&read_text(path)?, BASELINE_FORMAT)
            .map_err(|error| Error::in_json(path, error))?;
        if baseline.command != scope.command {
            let (theirs, own) = (&baseline.command, &scope.command);
            let cause = format!("it is a baseline of `{theirs}`, not `{own}`; name another file");
            return Err(Error::in_file(path, cause));
        }
        baseline.findings =
            baseline.findings.iter().map(|it| Entry::new(&it.function, &it.rule)).collect();
        Ok(baseline)
    }

    /// Replaces the file in one step. Each finding has a line of its own, for the sake of diffs.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let line = |Entry { function, rule }: &Entry| {
            format!("\n    {{ \"function\": {}, \"rule\": {} }}", json!(function), json!(rule))
        };
        let findings: Vec<String> = self.findings.iter().map(line).collect();
        let text = format!(
            "{{\n  \"format\": {},\n  \"command\": {},\n  \"runs\": {},\n  \"findings\": [{}\n  ]\n}}\n",
            self.format,
            json!(self.command),
            json!(self.runs),
            findings.join(",")
        );
        write_atomically(path, text.as_bytes())
    }
}
