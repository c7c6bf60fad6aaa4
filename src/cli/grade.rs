use std::{fmt::Write, path::PathBuf};

use clap::Args;
use serde_json::json;
use sparcwalk::{
    Error, GuestFiles,
    grade::{grade, spare_inputs, write_junit},
    scenario::{DEFAULT_MAX_STEPS, ReplayOptions},
};

use super::{
    FOUND_FAULT,
    options::{Format, grants},
    output::{BAD, GOOD, print_json, print_text},
};

/// Hold each submission in a folder to one scenario
///
/// Each source file or subfolder takes the place of the last file of the scenario's `program`.
/// Exits with 0 if all pass, with 1 if one fails, and with 2 if the scenario cannot be used.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk grade sum.json submissions
  sparcwalk grade sum.json submissions --format json")]
pub struct Grade {
    /// A scenario that the model solution passes
    scenario: PathBuf,

    /// A file or a subfolder for each student
    folder: PathBuf,

    /// The most instructions that a submission may execute
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS)]
    max_steps: u64,

    /// Let the programs include, read and write files under this folder
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,

    /// Write a JUnit report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Grade {
    pub fn execute(self) -> Result<u8, Error> {
        let grants = grants([&self.scenario, &self.folder].into_iter().chain(&self.allow))?;
        let files = GuestFiles { allowed: self.allow, sysroot: None };
        let options =
            ReplayOptions { max_steps: self.max_steps, files, ..ReplayOptions::new(grants) };
        if let Some(path) = &self.junit {
            spare_inputs(&self.scenario, &self.folder, &options, path)?;
        }
        let grades = grade(&self.scenario, &self.folder, &options)?;
        self.junit.iter().try_for_each(|path| write_junit(path, &grades))?;
        let passed = grades.iter().filter(|grade| grade.faults.is_empty()).count();
        let mut text = String::new();
        for grade in &grades {
            let (style, word) =
                if grade.faults.is_empty() { (GOOD, "pass") } else { (BAD, "FAIL") };
            let _ = writeln!(text, "{style}{word}{style:#} {}", grade.submission);
            text.extend(
                grade.faults.iter().flat_map(|it| it.lines()).map(|it| format!("     {it}\n")),
            );
        }
        match self.format {
            Format::Text => {
                print_text(format_args!("{text}\n{passed} of {} pass.\n", grades.len()))?
            }
            Format::Json => {
                print_json(&json!({ "format": 1, "passed": passed, "grades": grades }))?
            }
        }
        Ok(if passed == grades.len() { 0 } else { FOUND_FAULT })
    }
}
