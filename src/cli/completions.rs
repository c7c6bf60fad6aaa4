use clap::{Args, CommandFactory};
use clap_complete::Shell;
use sparcwalk::Error;

use super::{Cli, output::print_text};

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = "Example:
  sparcwalk completions bash > ~/.local/share/bash-completion/completions/sparcwalk")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<u8, Error> {
        // The generator panics if a write fails, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sparcwalk", &mut script);
        print_text(String::from_utf8_lossy(&script))?;
        Ok(0)
    }
}
