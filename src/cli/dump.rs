use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sparcwalk::{Ending, Error, FaultReport, StopAt, crash::write_core, frames::dump::Detail};

use super::{
    CANNOT_DO, FOUND_FAULT,
    console::HostConsole,
    crash::{Crash, program_is_optional},
    options::Guest,
    output::{complain, print_json, print_text, report_error},
};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Svg,
}

/// Print the frames at each stop, in the order reached
///
/// Exits with 0, with 1 if a frame breaks a rule, and with 2 if a stop is never reached.
/// The guest's own output goes to standard error.
#[derive(Args)]
#[command(after_help = "A stop is just before an instruction executes:
  bottom        a symbol                   recurse#3     the third time
  bottom+8      a symbol and an offset     step:1000     after 1000 instructions
  0x10074       an address                 fault         where the program faults
  shapes.c:45   a source line              trap:7        on entry to a trap's handler

Examples:
  sparcwalk dump shapes --at bottom
  sparcwalk dump recurse.s --windows 4 --at 'recurse#5' --slots
  sparcwalk dump crash --at fault --format json
  sparcwalk dump app.elf --crash report.txt
  sparcwalk dump recurse.s --at bottom --format svg > slide.svg")]
#[command(mut_args = program_is_optional)]
pub struct Dump {
    /// Where to stop; give as many as you like
    #[arg(long, required_unless_present = "crash", conflicts_with = "crash", num_args = 1.., value_name = "STOP")]
    at: Vec<StopAt>,

    /// Show every word of every frame
    #[arg(long)]
    slots: bool,

    /// Also write a Linux core of the last stop
    #[arg(long, value_name = "FILE", conflicts_with = "crash")]
    core: Option<PathBuf>,

    /// How to print the dump
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    crash: Crash,

    #[command(flatten)]
    guest: Guest,
}

impl Dump {
    pub fn execute(self) -> Result<u8, Error> {
        let start = self.crash.load(&self.guest, &self.core)?;
        let (mut session, crashed_at) = start.session(&self.guest.options())?;
        let stops = &crashed_at.map_or(self.at, |stop| vec![stop]);
        let detail = if self.slots { Detail::Slots } else { Detail::Compact };
        let (drawing, missed) = session.draw_at(stops, detail, &mut HostConsole::aside())?;
        let dump = &drawing.dump;
        match self.format {
            Format::Text => print_text(dump)?,
            Format::Json => print_json(dump)?,
            Format::Svg => print_text(&drawing)?,
        }
        if let Some(missed) = missed {
            report_error(&missed);
            if !matches!(session.ending(), Some(Ending::Exited(_))) {
                complain(FaultReport(&session));
            }
            return Ok(CANNOT_DO);
        }
        self.core.iter().try_for_each(|path| write_core(&session, path))?;
        let mut stacks =
            dump.stops.iter().flat_map(|stop| stop.other_threads.iter().chain([&stop.stack]));
        Ok(if stacks.any(|stack| stack.has_violations()) { FOUND_FAULT } else { 0 })
    }
}
