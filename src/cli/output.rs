//! Writes results to standard output and complaints to standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use sparcwalk::{
    Ending, Error, FaultReport, Program, Run, program::ProgramError, suite::inert_in_logs,
};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTEWORTHY: Style = AnsiColor::Yellow.on_default().bold();

/// Prints styled text, with colour only on a terminal.
pub fn print_text(text: impl Display) -> Result<(), Error> {
    let mut stdout = BufWriter::new(anstream::stdout().lock());
    finish(write!(stdout, "{text}").and_then(|()| stdout.flush()))
}

/// The same for a report in which GitHub's runner must find no command.
pub fn print_inert(text: &str) -> Result<(), Error> {
    print_text(text.split_inclusive('\n').map(inert_in_logs).collect::<String>())
}

pub fn print_json(document: &impl Serialize) -> Result<(), Error> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, document).map_err(io::Error::from);
    finish(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough, as `head` has, is no failure.
pub fn finish(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::in_file("standard output", error))
        }
        _ => Ok(()),
    }
}

pub fn complain(text: impl Display) {
    // With standard error gone, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{}", text.to_string().trim_end());
}

pub fn note(text: impl Display) {
    complain(format_args!("{NOTEWORTHY}note:{NOTEWORTHY:#} {text}"));
}

fn has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub fn report_warnings(program: &Program) {
    program.warnings().and_then(|all| all.render(has_colour())).into_iter().for_each(complain);
}

pub fn report_error(error: &Error) {
    match error {
        Error::Program(ProgramError::Assembly(error)) => complain(error.render(has_colour())),
        _ => complain(format_args!("{BAD}error:{BAD:#} {error}")),
    }
}

/// Says how a run was cut short, and where it stood.
pub fn report_ending(run: &Run<'_>, ending: &Ending) {
    report_error(&Error::in_file(&run.program().name, ending));
    complain(FaultReport(run));
}
