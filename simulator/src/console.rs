use std::{collections::VecDeque, io};

/// The most output that a [`BufferConsole`] keeps.
const OUTPUT_LIMIT: usize = 256 << 20;

/// One of the guest's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// The guest's only way to the outside.
pub trait Console {
    /// Reads standard input; 0 means its end.
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize>;

    /// Writes all of `bytes`. A broken pipe sends the guest `SIGPIPE`.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Takes a remark from the simulator, such as the name of a system call that it lacks.
    fn notice(&mut self, text: &str);
}

/// A console in memory. Past 256 MiB of output it acts as a broken pipe.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BufferConsole {
    /// What the guest has yet to read.
    pub input: VecDeque<u8>,
    /// What it wrote to standard output.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error.
    pub stderr: Vec<u8>,
    /// The simulator's remarks.
    pub notices: Vec<String>,
}

impl Console for BufferConsole {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.input.make_contiguous();
        io::Read::read(&mut self.input, buf)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if self.stdout.len() + self.stderr.len() + bytes.len() > OUTPUT_LIMIT {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        match stream {
            Stream::Stdout => self.stdout.extend_from_slice(bytes),
            Stream::Stderr => self.stderr.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        self.notices.push(text.to_owned());
    }
}
