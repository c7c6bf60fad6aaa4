//! A run at one step, and what reaches every such run from outside.

use std::io::{self, BufRead, Read};

use sparcwalk_session::{Ending, Monitor, Run, Tape};
use sparcwalk_simulator::{Console, Stream};

use crate::edit::Edit;

/// How much of the console is kept.
pub const MOST_OUTPUT_BYTES: usize = 1 << 20;

/// What the reader has given, and what has been shown.
#[derive(Default)]
pub struct Outside {
    pub input: Vec<u8>,
    pub has_input_ended: bool,
    /// By rising step. Each is made on arrival there.
    pub edits: Vec<(u64, Edit)>,
    /// What the furthest run has written, and the input as it was read.
    pub console: Vec<u8>,
}

/// A clone is a checkpoint.
#[derive(Clone)]
pub struct Position {
    pub run: Run<'static>,
    read: usize,
    /// How much of the console it has filled.
    pub shown: usize,
    /// How much of that is its own output.
    pub written: usize,
    /// How many of the edits it has had.
    pub edited: usize,
    /// It has read when there was nothing to read yet, so it is of no further use.
    pub is_starved: bool,
}

impl Position {
    pub fn new(run: Run<'static>) -> Position {
        Position { run, read: 0, shown: 0, written: 0, edited: 0, is_starved: false }
    }

    pub fn step(&self) -> u64 {
        self.run.machine.stats().instructions
    }

    /// The fewest steps between checkpoints. A clone grows with the stack, and a runaway
    /// recursion must not fill the memory with them.
    pub fn checkpoint_spacing(&self) -> u64 {
        64 * self.run.machine.thread().true_depth().max(2) as u64
    }

    pub fn can_go_on(&self) -> bool {
        self.run.ending().is_none() && !self.is_starved
    }

    pub fn has_faulted(&self) -> bool {
        self.run.ending().is_some_and(|ending| !matches!(ending, Ending::Exited(_)))
    }

    /// Makes the next edit if it is due, and says what it was.
    pub fn take_edit(&mut self, outside: &Outside) -> Option<String> {
        let (_, edit) = outside.edits.get(self.edited).filter(|(step, _)| *step <= self.step())?;
        self.edited += 1;
        Some(edit.apply(&mut self.run).unwrap_or_else(|cause| format!("An edit failed: {cause}.")))
    }

    /// Takes at least one step, and pauses at `last`, at a breakpoint or at an edit.
    pub fn resume(&mut self, last: u64, outside: &mut Outside, monitor: &mut dyn Monitor) {
        while self.take_edit(outside).is_some() {}
        let last = outside.edits.get(self.edited).map_or(last, |(step, _)| last.min(*step));
        // A tape would replay to this run the lack of input that another met.
        self.run.tape = Tape::default();
        let Position { run, read, shown, written, is_starved, .. } = self;
        _ = run.resume(
            Some(last),
            monitor,
            &mut Terminal { outside, read, shown, written, is_starved },
        );
    }

    /// Goes on to `step`, or as far as it can.
    pub fn run_to(&mut self, step: u64, outside: &mut Outside, monitor: &mut dyn Monitor) {
        while self.step() < step && self.can_go_on() {
            self.resume(step, outside, monitor);
        }
    }
}

/// Gives input a line at a time, and echoes it.
struct Terminal<'a> {
    outside: &'a mut Outside,
    read: &'a mut usize,
    shown: &'a mut usize,
    written: &'a mut usize,
    is_starved: &'a mut bool,
}

impl Terminal<'_> {
    fn show(&mut self, bytes: &[u8]) {
        let console = &mut self.outside.console;
        let end = MOST_OUTPUT_BYTES.min(*self.shown + bytes.len());
        if !*self.is_starved && end > console.len() {
            console.extend(&bytes[console.len() - *self.shown..end - *self.shown]);
        }
        *self.shown = end.min(console.len());
    }
}

impl Console for Terminal<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let mut line = Vec::new();
        self.outside.input[*self.read..].take(buf.len() as u64).read_until(b'\n', &mut line)?;
        *self.is_starved |= line.is_empty() && !self.outside.has_input_ended;
        buf[..line.len()].copy_from_slice(&line);
        *self.read += line.len();
        self.show(&line);
        Ok(line.len())
    }

    fn write(&mut self, _: Stream, bytes: &[u8]) -> io::Result<()> {
        *self.written = self.written.wrapping_add(bytes.len());
        self.show(bytes);
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        self.show(format!("[{text}]\n").as_bytes());
    }
}
