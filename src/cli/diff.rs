use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sparcwalk::{Error, frames::diff::Extras, isa::Reg};

use super::{
    FOUND_FAULT,
    output::{print_json, print_text},
};

/// Say how the frames of two dumps differ
///
/// It reports causes: a frame added or gone, a size changed, a variable moved. Moved code and
/// shifted addresses are no difference. Exits with 0 if nothing differs, with 1 if something
/// does, and with 2 if a file cannot be read.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk diff before.json after.json
  sparcwalk diff base/snapshots snapshots --format markdown")]
pub struct Diff {
    /// A JSON dump, a snapshot, or a folder of them
    old: PathBuf,

    /// Another of the same sort
    new: PathBuf,

    /// Also compare the values of variables and registers
    #[arg(long)]
    values: bool,

    /// Also compare where the ABI puts arguments and results
    #[arg(long)]
    places: bool,

    /// Also compare which windows are live and which are spilled
    #[arg(long)]
    residency: bool,

    /// Also compare the counts of instructions, spills and fills
    #[arg(long)]
    counts: bool,

    /// How to print the differences
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

impl Diff {
    pub fn execute(self) -> Result<u8, Error> {
        let extras = Extras {
            windows: self.residency,
            values: self.values,
            places: self.places,
            registers: Reg::all().filter(|_| self.values).collect(),
            counts: self.counts,
        };
        let diff = sparcwalk::diff::Diff::of(&self.old, &self.new, &extras)?;
        match self.format {
            Format::Text => print_text(&diff)?,
            Format::Json => print_json(&diff)?,
            Format::Markdown => print_text(diff.markdown())?,
        }
        Ok(if diff.changes.is_empty() { 0 } else { FOUND_FAULT })
    }
}
