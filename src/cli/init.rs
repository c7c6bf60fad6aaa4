use std::path::PathBuf;

use clap::Args;
use sparcwalk::{Error, frames::printable_path};

use super::{kit::Kit, output::print_text};

/// Start a project with a passing scenario; no file is ever replaced
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk init && sparcwalk test
  sparcwalk init tour --examples")]
pub struct Init {
    /// The project's folder, which is made if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Also write every shipped scenario, the lessons and the manual
    #[arg(long)]
    examples: bool,
}

impl Init {
    pub fn execute(self) -> Result<u8, Error> {
        let kit = if self.examples { Kit::Examples } else { Kit::Starter };
        let count = kit.write_to(&self.folder)?;
        let plural = if count == 1 { "" } else { "s" };
        let folder = match self.folder.as_os_str() == "." {
            true => "this folder".to_owned(),
            false => printable_path(&self.folder),
        };
        let further = match kit {
            Kit::Starter => {
                "`sparcwalk init --examples` adds the lessons, the examples and the manual."
            }
            Kit::Examples => {
                "The manual is in docs/, and the lessons begin at docs/lessons/README.md."
            }
        };
        print_text(format_args!(
            "Wrote {count} file{plural} in {folder}. From there, try:
  sparcwalk test
  sparcwalk dump scenarios/start/square.s --at multiply
  sparcwalk view scenarios/start/square.s -o square.html
{further}\n"
        ))?;
        Ok(0)
    }
}
