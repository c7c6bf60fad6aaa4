//! The options by which a command starts from a crash.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{Arg, Args};
use sparcwalk::{
    Error, Inputs,
    crash::{CrashFile, Postmortem, RawMemory},
};

use super::options::Guest;

#[derive(Args)]
pub struct Crash {
    /// Start from this core file, crash log or capture; PROGRAM may then be left out
    #[arg(long, value_name = "FILE", help_heading = "Crash")]
    #[arg(conflicts_with_all = ["arguments", "seed", "max_steps"])]
    crash: Option<PathBuf>,

    /// Raw memory that was saved with the crash; give as many as you like
    #[arg(long, value_name = "FILE@ADDRESS", requires = "crash", help_heading = "Crash")]
    memory: Vec<RawMemory>,

    /// Which crash, from 1, if the file holds several
    #[arg(long, value_name = "N", requires = "crash", help_heading = "Crash")]
    pick: Option<NonZeroUsize>,
}

/// For `mut_args` of a command that takes a crash.
pub fn program_is_optional(arg: Arg) -> Arg {
    if arg.get_id() == "files" { arg.required(false).required_unless_present("crash") } else { arg }
}

impl Crash {
    /// The crash, if one is named, with the files that it was read from.
    pub fn open(&self, guest: &Guest) -> Result<Option<(Postmortem, Inputs)>, Error> {
        let Some(path) = self.crash.clone() else { return Ok(None) };
        let program = (!guest.files().is_empty()).then(|| guest.load()).transpose()?;
        let mut inputs = program.as_ref().map(|it| guest.inputs(it)).unwrap_or_default();
        inputs.add("the crash", [&path]);
        inputs.add("the memory", self.memory.iter().map(|raw| &raw.file));
        let file = CrashFile { path, pick: self.pick, memory: self.memory.clone() };
        Ok(Some((Postmortem::open(&file, program, &guest.options())?, inputs)))
    }
}
