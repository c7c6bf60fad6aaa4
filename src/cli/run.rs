use std::{io, path::PathBuf};

use clap::Args;
use serde_json::json;
use sparcwalk::{
    Ending, Error, FaultReport, Session, crash::write_core, finish_noting_loop, frames::printable,
    write_atomically,
};

use super::{
    CANNOT_RUN,
    console::HostConsole,
    options::{Format, Guest},
    output::{BAD, complain, note, print_json},
};

/// Run a program on your standard input and output
///
/// Exits with the guest's status, 128 + N if signal N killed it, and 125 if sparcwalk could
/// not go on. A fault prints its cause and the backtrace.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk run fib -- 20
  sparcwalk run main.s util.s --windows 4 --stats stats.json")]
pub struct Run {
    /// Write the counts of instructions, spills and fills to this file, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// If the program faults, write a Linux core to this file
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,

    /// Say what each instruction does, on standard error
    #[arg(long)]
    trace: bool,

    /// With json, print the status, the counts and the guest's output as one document
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,
}

impl Run {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load_sparing(self.stats.iter().chain(&self.core))?;
        let mut session = Session::start(&program, &self.guest.options())?;
        let mut console = match self.format {
            Format::Text => HostConsole::Direct,
            Format::Json => HostConsole::kept(),
        };
        let ending = match self.trace {
            true => session.trace(&mut console, &mut io::stderr()),
            false => finish_noting_loop(&mut session, &mut console, note),
        };
        let output = console.into_output(&program.name)?;
        if !matches!(ending, Ending::Exited(_)) {
            let (name, cause) = (printable(&program.name), printable(&ending.to_string()));
            complain(format_args!("{BAD}{name}:{BAD:#} {cause}\n{}", FaultReport(&session)));
        }
        if let (Some(path), Ending::Fault(_)) = (&self.core, &ending) {
            write_core(&session, path)?;
        }
        if let Some(path) = &self.stats {
            write_atomically(path, format!("{:#}\n", json!(session.stats())).as_bytes())?;
        }
        if let Some(output) = output {
            print_json(&json!({
                "format": 1,
                "status": ending.status(),
                "end": ending.to_string(),
                "output": String::from_utf8_lossy(&output),
                "stats": session.stats(),
            }))?;
        }
        Ok(ending.status().unwrap_or(CANNOT_RUN))
    }
}
