use clap::Args;
use sparcwalk::Error;

use super::options::{Format, Guest};

/// Run a program in lockstep with Unicorn, and show the first register or byte that differs
///
/// Exits 0 if the two agree until the program exits or faults, 1 if they differ, and 2 if they
/// could not be compared to the end. The guest's output goes to standard error. Unicorn is under
/// the GPL, so this command needs a build with `--features unicorn`.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk crosscheck fib -- 20
  sparcwalk crosscheck firmware --env bare --format json")]
pub struct Crosscheck {
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,
}

impl Crosscheck {
    #[cfg(feature = "unicorn")]
    pub fn execute(self) -> Result<u8, Error> {
        use sparcwalk::{Ending, Session};

        use super::{FOUND_FAULT, console::HostConsole, output};

        let program = self.guest.load()?;
        let mut session = Session::start(&program, &self.guest.options())?;
        let report = session.crosscheck(&mut HostConsole::aside())?;
        match self.format {
            Format::Text => output::print_text(&report)?,
            Format::Json => output::print_json(&report)?,
        }
        match report.ending {
            Some(limit @ Ending::StepLimit(_)) => Err(Error::in_file(&program.name, limit)),
            _ => Ok(if report.agrees { 0 } else { FOUND_FAULT }),
        }
    }

    #[cfg(not(feature = "unicorn"))]
    pub fn execute(self) -> Result<u8, Error> {
        let cause = "cannot crosscheck it: Unicorn is under the GPL, so this build leaves it out. \
                     Install cmake and libclang-dev, and build with `cargo build --features unicorn`";
        Err(Error::in_file(&self.guest.load()?.name, cause))
    }
}
