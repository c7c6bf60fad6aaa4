//! Runs a program again on the same input, and tells whether the result is the same.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    hash::{DefaultHasher, Hasher},
    io,
};

use sparcwalk_simulator::{Console, Machine, Stop, Stream, Until};

use crate::Ending;

/// The most input that is kept for the reruns.
pub(super) const INPUT_LIMIT: usize = 256 << 20;
/// About what it takes to remember where one read ended.
const PIECE_BYTES: usize = 16;

/// The user's console, and all the input that has been read from it.
pub(super) struct Terminal<'a> {
    console: &'a mut dyn Console,
    input: Vec<u8>,
    piece_ends: BTreeSet<usize>,
    has_ended: bool,
}

impl<'a> Terminal<'a> {
    pub fn new(console: &'a mut dyn Console) -> RefCell<Terminal<'a>> {
        RefCell::new(Terminal {
            console,
            input: Vec::new(),
            piece_ends: BTreeSet::new(),
            has_ended: false,
        })
    }

    /// Whether the input has been cut short.
    pub fn is_full(&self) -> bool {
        self.input.len() + PIECE_BYTES * self.piece_ends.len() > INPUT_LIMIT
    }
}

/// One run's console. A clone goes on from the same place.
#[derive(Clone)]
pub(super) struct Tape<'t, 'a> {
    terminal: &'t RefCell<Terminal<'a>>,
    /// Whether the user sees this run's output.
    is_heard: bool,
    read: usize,
    /// Of standard output and standard error.
    digests: [DefaultHasher; 2],
}

impl<'t, 'a> Tape<'t, 'a> {
    pub fn new(terminal: &'t RefCell<Terminal<'a>>, is_heard: bool) -> Tape<'t, 'a> {
        Tape { terminal, is_heard, read: 0, digests: Default::default() }
    }

    pub fn outcome(&self, ending: Ending) -> Outcome {
        Outcome { ending, output: self.digests.each_ref().map(Hasher::finish) }
    }
}

impl Console for Tape<'_, '_> {
    /// Every run gets its input in the pieces that the first to ask for it got.
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let terminal = &mut *self.terminal.borrow_mut();
        if self.read == terminal.input.len() && !terminal.has_ended && !buf.is_empty() {
            let count = terminal.console.read(buf)?;
            terminal.input.extend_from_slice(&buf[..count]);
            terminal.piece_ends.insert(terminal.input.len());
            terminal.has_ended = count == 0 || terminal.is_full();
        }
        let end = terminal.piece_ends.range(self.read + 1..).next().unwrap_or(&self.read);
        let count = io::Read::read(&mut &terminal.input[self.read..*end], buf)?;
        self.read += count;
        Ok(count)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let digest = &mut self.digests[usize::from(stream == Stream::Stderr)];
        bytes.iter().for_each(|byte| digest.write_u8(*byte));
        if self.is_heard {
            // The other runs cannot fail to write, so nor may this one.
            self.terminal.borrow_mut().console.write(stream, bytes).ok();
        }
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        if self.is_heard {
            self.terminal.borrow_mut().console.notice(text);
        }
    }
}

/// The result of a run.
pub(super) struct Outcome {
    ending: Ending,
    output: [u64; 2],
}

impl Outcome {
    /// What sets it apart from `usual`, if anything does.
    pub fn difference(&self, usual: &Outcome) -> Option<String> {
        let same_end = self.ending.status() == usual.ending.status();
        match &self.ending {
            _ if same_end && self.output == usual.output => None,
            _ if same_end => Some("the output differs".to_owned()),
            Ending::StepLimit(limit) => Some(format!("the program still runs after {limit} steps")),
            ending => Some(format!("{ending}, where otherwise {}", usual.ending)),
        }
    }
}

/// A run that can be copied at any step.
#[derive(Clone)]
pub(super) struct Rerun<'t, 'a> {
    pub machine: Machine,
    pub tape: Tape<'t, 'a>,
    /// The most instructions that it executes.
    pub limit: u64,
}

pub(super) fn until(step: u64) -> Until {
    Until { step: Some(step), ..Until::default() }
}

impl Rerun<'_, '_> {
    pub fn steps(&self) -> u64 {
        self.machine.stats().instructions
    }

    /// Executes one instruction; `false` if the run is over.
    pub fn step(&mut self) -> bool {
        self.steps() < self.limit && self.machine.step(&mut self.tape).is_none()
    }

    pub fn run_to(&mut self, step: u64) -> Stop {
        self.machine.run(&mut self.tape, &until(step))
    }

    /// Runs up to `step`, with a flush before each instruction.
    pub fn run_flushing(&mut self, step: u64) {
        while self.steps() < step {
            // A kernel holds on to the windows that it cannot spill.
            self.machine.flush_windows().ok();
            if !self.step() {
                break;
            }
        }
    }

    pub fn finish(mut self) -> Outcome {
        let stop = self.run_to(self.limit);
        self.outcome(stop)
    }

    pub fn outcome(&self, stop: Stop) -> Outcome {
        self.tape.outcome(match stop {
            Stop::Exited(status) => Ending::Exited(status),
            Stop::Fault(fault) => Ending::Fault(fault),
            _ => Ending::StepLimit(self.limit),
        })
    }
}
