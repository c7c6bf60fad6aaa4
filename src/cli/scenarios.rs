//! The options with which `test` and `review` choose scenarios.

use std::path::PathBuf;

use clap::Args;
use sparcwalk::{
    Error, Grants,
    frames::{printable, printable_path},
    suite::{Shard, find_scenarios},
};

use super::options::grants;

#[derive(Args)]
pub struct Scenarios {
    /// Scenario files, or folders of them
    #[arg(default_value = "scenarios", value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Take only the scenarios whose path contains this; give as many as you like
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,

    /// Leave out the scenarios whose path contains this
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,

    /// Let scenarios name files under this folder too, and their programs read and write there
    #[arg(long, value_name = "DIR")]
    pub allow: Vec<PathBuf>,
}

impl Scenarios {
    pub fn is_filtered(&self) -> bool {
        !self.filter.is_empty() || !self.skip.is_empty()
    }

    /// Fails if there is none.
    pub fn find(&self, shard: Option<Shard>) -> Result<Vec<PathBuf>, Error> {
        let all = find_scenarios(&self.paths)?;
        let refusal = match all.len() {
            0 => "no scenario is there".to_owned(),
            count => format!("no scenario is selected, of the {count} there"),
        };
        let is_wanted = |path: &PathBuf| {
            let has = |part: &String| path.to_string_lossy().contains(part);
            (self.filter.is_empty() || self.filter.iter().any(has)) && !self.skip.iter().any(has)
        };
        let wanted = all.into_iter().filter(is_wanted).enumerate();
        let taken = wanted.filter(|(at, _)| shard.is_none_or(|shard| shard.holds(*at)));
        let selected = Some(Vec::from_iter(taken.map(|it| it.1))).filter(|it| !it.is_empty());
        selected.ok_or_else(|| Error::in_file(&self.paths[0], refusal))
    }

    /// These options as they were given.
    pub fn words(&self) -> Vec<String> {
        let filters = self.filter.iter().map(|text| ("--filter", printable(text)));
        let skips = self.skip.iter().map(|text| ("--skip", printable(text)));
        let allowed = self.allow.iter().map(|folder| ("--allow", printable_path(folder)));
        let flags = filters.chain(skips).chain(allowed).flat_map(|(flag, it)| [flag.into(), it]);
        self.paths.iter().map(|path| printable_path(path)).chain(flags).collect()
    }

    pub fn grants(&self) -> Result<Grants, Error> {
        grants(self.paths.iter().chain(&self.allow))
    }
}
