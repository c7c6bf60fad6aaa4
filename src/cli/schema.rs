use clap::{Args, ValueEnum};
use sparcwalk::Error;

use super::output::print_text;

/// Print the JSON Schema of a file format
#[derive(Args)]
#[command(after_help = "Example:
  sparcwalk schema scenario > scenario.schema.json")]
pub struct Schema {
    /// The format
    of: FileFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum FileFormat {
    Scenario,
    CodeMap,
    Dump,
    Baseline,
    Annotations,
}

impl Schema {
    pub fn execute(self) -> Result<u8, Error> {
        print_text(match self.of {
            FileFormat::Scenario => include_str!("../../schemas/scenario.schema.json"),
            FileFormat::CodeMap => include_str!("../../schemas/code-map.schema.json"),
            FileFormat::Dump => include_str!("../../schemas/dump.schema.json"),
            FileFormat::Baseline => include_str!("../../schemas/baseline.schema.json"),
            FileFormat::Annotations => include_str!("../../schemas/annotations.schema.json"),
        })?;
        Ok(0)
    }
}
