use std::{fs, path::PathBuf};

use clap::{Args, CommandFactory};
use sparcwalk::Error;

use super::Cli;

/// Write the man pages, one for each command
#[derive(Args)]
#[command(after_help = "Example:
  sparcwalk man ~/.local/share/man/man1")]
pub struct Man {
    /// The folder, which is made if need be
    folder: PathBuf,
}

impl Man {
    pub fn execute(self) -> Result<u8, Error> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.folder))
            .map_err(|error| {
                Error::in_file(&self.folder, format_args!("cannot be written: {error}"))
            })?;
        Ok(0)
    }
}
