//! Keeps what the guest reads, for a scenario's `stdin`.

use std::io;

use sparcwalk_session::Error;
use sparcwalk_simulator::{Console, Stream};

const INPUT_LIMIT: usize = 64 << 20;

pub(super) struct InputTap<'a> {
    console: &'a mut dyn Console,
    input: Vec<u8>,
}

impl<'a> InputTap<'a> {
    pub fn new(console: &'a mut dyn Console) -> InputTap<'a> {
        InputTap { console, input: Vec::new() }
    }

    /// Fails if the program called `name` has read too much.
    pub fn into_input(self, name: &str) -> Result<Vec<u8>, Error> {
        if self.input.len() <= INPUT_LIMIT {
            return Ok(self.input);
        }
        let limit = INPUT_LIMIT >> 20;
        Err(Error::in_file(name, format!("it read more than a recording's limit of {limit} MiB")))
    }
}

impl Console for InputTap<'_> {
    /// Fills the buffer as a replay will, however the host's input arrives. Past the limit, the
    /// input ends.
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buf.len() && self.input.len() <= INPUT_LIMIT {
            match self.console.read(&mut buf[filled..])? {
                0 => break,
                count => filled += count,
            }
        }
        self.input.extend(&buf[..filled]);
        Ok(filled)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.console.write(stream, bytes)
    }

    fn notice(&mut self, text: &str) {
        self.console.notice(text);
    }
}
