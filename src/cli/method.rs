use clap::Args;
use serde_json::json;
use sparcwalk::{Ending, Error, Session, StopAt, frames::dump::Detail};

use super::{
    console::HostConsole,
    options::{Format, Guest},
    output::{print_json, print_text},
};

/// Print a Java method's branch counts, its machine-pc to bytecode-pc maps and its inline caches
///
/// The guest's own output goes to standard error.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk method Speculation.class --name Speculation.descend
  sparcwalk method app.jar --name demo.Main.draw --at 'demo.Main.draw#1000' --format json")]
pub struct Method {
    /// The method, as Class.method
    #[arg(long, value_name = "METHOD")]
    name: String,

    /// Look at it here, and not at the end of the run
    #[arg(long, value_name = "STOP")]
    at: Option<StopAt>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,
}

impl Method {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load()?;
        let mut session = Session::start(&program, &self.guest.options())?;
        if session.vm().is_some_and(|vm| vm.has_method(&self.name)) {
            self.run(&mut session)?;
        }
        let reports = session.method_reports(&self.name)?;
        match self.format {
            Format::Text => reports.iter().try_for_each(print_text)?,
            Format::Json => print_json(&json!({ "format": 1, "methods": reports }))?,
        }
        Ok(0)
    }

    fn run(&self, session: &mut Session<'_>) -> Result<(), Error> {
        let console = &mut HostConsole::aside();
        match &self.at {
            Some(stop) => session
                .dump_at(std::slice::from_ref(stop), Detail::Compact, console)?
                .1
                .map_or(Ok(()), Err),
            None => match session.finish(console) {
                Ending::Exited(_) => Ok(()),
                ending => Err(Error::in_file(&session.program().name, ending)),
            },
        }
    }
}
