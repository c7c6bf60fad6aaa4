//! Connects the guest to the user's standard streams.

use std::io::{self, IsTerminal, Read, Write};

use sparcwalk::{
    Error,
    frames::printable,
    simulator::{Console, Stream},
};

use super::output::note;

/// A JSON document holds at most this much of the guest's output.
const KEPT_OUTPUT_LIMIT: usize = 256 << 20;

pub enum HostConsole {
    /// Its output is the command's output.
    Direct,
    /// Standard output is taken by a report, so its output goes to standard error, as text.
    Aside(GuestText),
    /// Its output is kept for a report, until it passes the limit.
    Kept(Option<Vec<u8>>),
}

impl HostConsole {
    pub fn aside() -> HostConsole {
        HostConsole::Aside(GuestText::default())
    }

    pub fn kept() -> HostConsole {
        HostConsole::Kept(Some(Vec::new()))
    }

    /// What the program called `name` wrote, if that was to be kept.
    pub fn into_output(self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        match self {
            HostConsole::Kept(None) => {
                let limit = KEPT_OUTPUT_LIMIT >> 20;
                let cause = format!("it wrote more than a JSON report's limit of {limit} MiB");
                Err(Error::in_file(name, cause))
            }
            HostConsole::Kept(output) => Ok(output),
            HostConsole::Direct | HostConsole::Aside(_) => Ok(None),
        }
    }
}

/// Turns what a guest writes, in pieces of any size, into lines that are safe on a terminal.
#[derive(Default)]
pub struct GuestText {
    /// The first bytes of a character whose others are yet to be written.
    unfinished: Vec<u8>,
    is_within_line: bool,
    /// A CR within a line is held back, since a LF may follow.
    holds_return: bool,
}

impl GuestText {
    fn add(&mut self, more: &[u8]) -> String {
        let bytes = &mut self.unfinished;
        bytes.extend_from_slice(more);
        let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        let whole = bytes.len() - if is_unfinished { tail.len() } else { 0 };
        let mut text = String::new();
        for character in String::from_utf8_lossy(&bytes[..whole]).chars() {
            if character == '\r' {
                self.holds_return = self.is_within_line;
                continue;
            }
            self.is_within_line = character != '\n';
            if std::mem::take(&mut self.holds_return) && self.is_within_line {
                text.push('\r');
            }
            text.push(character);
        }
        bytes.drain(..whole);
        text.replace('\t', "    ").split('\n').map(printable).collect::<Vec<_>>().join("\n")
    }
}

impl Console for HostConsole {
    /// A pipe is read as a file would be, so that its timing cannot change the run.
    fn read(&mut self, mut buf: &mut [u8]) -> io::Result<usize> {
        let mut stdin = io::stdin().lock();
        if stdin.is_terminal() {
            return stdin.read(buf);
        }
        io::copy(&mut stdin.take(buf.len() as u64), &mut buf).map(|count| count as usize)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match (self, stream) {
            (HostConsole::Direct, Stream::Stdout) => {
                let mut stdout = io::stdout().lock();
                stdout.write_all(bytes).and_then(|()| stdout.flush())
            }
            (HostConsole::Kept(kept), Stream::Stdout) => {
                kept.take_if(|kept| kept.len() + bytes.len() > KEPT_OUTPUT_LIMIT);
                kept.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
            }
            (HostConsole::Aside(text), _) => io::stderr().write_all(text.add(bytes).as_bytes()),
            (_, Stream::Stderr) => io::stderr().write_all(bytes),
        }
    }

    fn notice(&mut self, text: &str) {
        note(printable(text));
    }
}
