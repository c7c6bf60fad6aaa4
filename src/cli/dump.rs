use clap::{Args, ValueEnum};
use sparcwalk::{Ending, Error, FaultReport, Session, StopAt, frames::dump::Detail};

use super::{
    CANNOT_DO, FOUND_FAULT,
    console::HostConsole,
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
  sparcwalk dump recurse.s --at bottom --format svg > slide.svg")]
pub struct Dump {
    /// Where to stop; give as many as you like
    #[arg(long, required = true, num_args = 1.., value_name = "STOP")]
    at: Vec<StopAt>,

    /// Show every word of every frame
    #[arg(long)]
    slots: bool,

    /// How to print the dump
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,
}

impl Dump {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load()?;
        let mut session = Session::start(&program, &self.guest.options())?;
        let detail = if self.slots { Detail::Slots } else { Detail::Compact };
        let (drawing, missed) = session.draw_at(&self.at, detail, &mut HostConsole::aside())?;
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
        let mut stacks =
            dump.stops.iter().flat_map(|stop| stop.other_threads.iter().chain([&stop.stack]));
        Ok(if stacks.any(|stack| stack.has_violations()) { FOUND_FAULT } else { 0 })
    }
}
