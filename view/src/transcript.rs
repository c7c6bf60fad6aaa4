//! Keeps what the guest writes, for the page to show.

use std::io;

use sparcwalk_simulator::{Console, Stream};

/// How much is kept of what came before the first step.
const EARLIER_BYTES: usize = 16 << 10;
/// How much is kept in all.
const MOST_BYTES: usize = 256 << 10;

/// Both streams, in the order written.
#[derive(Default)]
pub(crate) struct Transcript {
    pub bytes: Vec<u8>,
    /// Some of it has been left out.
    pub is_cut: bool,
}

impl Transcript {
    /// Adds output from before the first step, of which the end matters most.
    pub fn add_earlier(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(EARLIER_BYTES);
        self.bytes.drain(..excess);
        self.is_cut |= excess > 0;
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let room = MOST_BYTES - self.bytes.len();
        self.bytes.extend(bytes.iter().take(room));
        self.is_cut |= bytes.len() > room;
    }
}

/// A console that also shows `copy` what is written.
pub(crate) struct Tee<'a, F> {
    pub console: &'a mut dyn Console,
    pub copy: F,
}

impl<F: FnMut(&[u8])> Console for Tee<'_, F> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.console.read(buf)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.console.write(stream, bytes).map(|()| (self.copy)(bytes))
    }

    fn notice(&mut self, text: &str) {
        self.console.notice(text);
    }
}
