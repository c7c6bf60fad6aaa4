//! The options by which a command starts from a crash.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{Arg, Args};
use sparcwalk::{
    Error, Program, Session, SessionOptions, StopAt,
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

/// What a command starts from.
pub enum Start {
    Program(Program),
    Crash(Postmortem),
}

impl Start {
    /// With a crash comes the stop at which it stands.
    pub fn session(
        &self,
        options: &SessionOptions,
    ) -> Result<(Session<'_>, Option<StopAt>), Error> {
        match self {
            Start::Program(program) => Ok((Session::start(program, options)?, None)),
            Start::Crash(crash) => crash.run(options).map(|(run, stop)| (Session(run), Some(stop))),
        }
    }
}

impl Crash {
    pub fn is_named(&self) -> bool {
        self.crash.is_some()
    }

    /// The crash if one is named, or else the program. Fails if one of `outputs` is a file of either.
    pub fn load<'a>(
        &self,
        guest: &Guest,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Start, Error> {
        let Some(path) = self.crash.clone() else {
            return guest.load_sparing(outputs).map(Start::Program);
        };
        let program = (!guest.files().is_empty()).then(|| guest.load()).transpose()?;
        let mut inputs = program.as_ref().map(|it| guest.inputs(it)).unwrap_or_default();
        inputs.add("the crash", [&path]);
        inputs.add("the memory", self.memory.iter().map(|raw| &raw.file));
        let file = CrashFile { path, pick: self.pick, memory: self.memory.clone() };
        let crash = Postmortem::open(&file, program, &guest.options())?;
        outputs.into_iter().try_for_each(|output| inputs.spare(output))?;
        Ok(Start::Crash(crash))
    }
}
