//! The console of a scenario's guest.

use std::io::{self, Read};

use sparcwalk_simulator::{Console, Stream};

use super::error::{StepError, StepResult};

/// The most that it may write, to both streams together.
const OUTPUT_LIMIT: usize = 16 << 20;

/// Reads from the scenario's `stdin`, and keeps standard output.
pub(super) struct ScriptedConsole<'a> {
    input: &'a [u8],
    pub stdout: Vec<u8>,
    written: usize,
}

impl<'a> ScriptedConsole<'a> {
    pub fn new(input: &'a [u8]) -> ScriptedConsole<'a> {
        ScriptedConsole { input, stdout: Vec::new(), written: 0 }
    }

    pub fn check_limit(&self) -> StepResult {
        if self.written <= OUTPUT_LIMIT {
            return Ok(());
        }
        Err(StepError::TooMuchOutput(OUTPUT_LIMIT >> 20))
    }
}

impl Console for ScriptedConsole<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.input.read(buf)
    }

    /// Past the limit the pipe is broken, which ends the guest.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.written = self.written.saturating_add(bytes.len());
        if self.written > OUTPUT_LIMIT {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        if stream == Stream::Stdout {
            self.stdout.extend_from_slice(bytes);
        }
        Ok(())
    }

    fn notice(&mut self, _: &str) {}
}
