use std::io::{self, IsTerminal, Read, Write};

use sparcwalk::{
    frames::printable,
    simulator::{Console, Stream},
};

use super::output::{NOTEWORTHY, complain};

/// A JSON document holds at most this much of the guest's output; further writes fail.
const KEPT_OUTPUT_LIMIT: usize = 256 << 20;

/// Connects the guest to the user's standard streams.
pub enum HostConsole {
    /// Its output is the command's output.
    Direct,
    /// Standard output is taken by a report, so its output goes to standard error, as text.
    Aside,
    /// Its output is kept for a report.
    Kept(Vec<u8>),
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
            (HostConsole::Kept(kept), Stream::Stdout)
                if kept.len() + bytes.len() > KEPT_OUTPUT_LIMIT =>
            {
                Err(io::ErrorKind::BrokenPipe.into())
            }
            (HostConsole::Kept(kept), Stream::Stdout) => kept.write_all(bytes),
            (HostConsole::Aside, _) => {
                let text = String::from_utf8_lossy(bytes).replace('\t', "    ");
                let lines: Vec<String> = text.split('\n').map(printable).collect();
                io::stderr().write_all(lines.join("\n").as_bytes())
            }
            (_, Stream::Stderr) => io::stderr().write_all(bytes),
        }
    }

    fn notice(&mut self, text: &str) {
        complain(format_args!("{NOTEWORTHY}note:{NOTEWORTHY:#} {}", printable(text)));
    }
}
