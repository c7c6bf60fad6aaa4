use std::io::{self, Read, Write};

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
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buf)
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
