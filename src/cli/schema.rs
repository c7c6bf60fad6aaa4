use clap::{Args, ValueEnum};
use schemars::schema_for;
use sparcwalk::{
    Error,
    frames::{code_map::CodeMapFile, dump::Dump},
    gate::Baseline,
    scenario::Scenario,
    stack_use::Annotations,
};

use super::output::print_json;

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
        print_json(&match self.of {
            FileFormat::Scenario => schema_for!(Scenario),
            FileFormat::CodeMap => schema_for!(CodeMapFile),
            FileFormat::Dump => schema_for!(Dump),
            FileFormat::Baseline => schema_for!(Baseline),
            FileFormat::Annotations => schema_for!(Annotations),
        })?;
        Ok(0)
    }
}
