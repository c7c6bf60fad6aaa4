//! Runs the compiler within its limits of time, memory and output.

use std::{
    io::{self, Read, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::Duration,
};

use super::error::CompileError;
use crate::limits::{COMPILER_MESSAGE_BYTES, COMPILER_OUTPUT_BYTES, COMPILER_SECONDS};

pub struct Finished {
    /// What it wrote to standard error before it ended, or was ended.
    pub messages: Vec<u8>,
    /// `None` if it failed, and an error if it passed a limit.
    pub output: Result<Option<Vec<u8>>, CompileError>,
}

/// A command for `program` whose limits pass to the processes that it starts.
#[cfg(unix)]
pub fn limited(program: &Path) -> Command {
    use std::os::unix::process::CommandExt;
    // Where a lower limit already holds, `ulimit` fails and that limit stays.
    let (kib, seconds) = (crate::limits::COMPILER_MEMORY_BYTES / 1024, 2 * COMPILER_SECONDS);
    let limits = format!("ulimit -c 0; ulimit -v {kib}; ulimit -t {seconds}");
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(format!("{{ {limits}; }} 2>/dev/null; exec \"$0\" \"$@\""));
    command.arg(program).process_group(0);
    command
}

#[cfg(not(unix))]
pub fn limited(program: &Path) -> Command {
    Command::new(program)
}

/// Ends the driver, and the compiler proper that it started.
fn end(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
}

/// What comes from a pipe, up to one byte past `limit`.
fn drain(pipe: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

pub fn run(mut command: Command, input: Vec<u8>) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    // A compiler that stops reading says why itself.
    thread::spawn(move || stdin.write_all(&input));
    let output = thread::spawn(|| drain(stdout, COMPILER_OUTPUT_BYTES));
    let (running, ended) = mpsc::channel::<()>();
    let messages = thread::spawn(move || {
        let _running = running;
        drain(stderr, COMPILER_MESSAGE_BYTES)
    });
    let limit = Duration::from_secs(COMPILER_SECONDS);
    let is_late = ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
    if is_late {
        end(&mut child);
    }
    let drained = |thread: JoinHandle<_>| thread.join().expect("reading a pipe does not panic");
    let messages: Vec<u8> = drained(messages)?;
    let says_too_much = messages.len() > COMPILER_MESSAGE_BYTES;
    if says_too_much {
        end(&mut child);
    }
    let (status, output) = (child.wait()?, drained(output)?);
    let output = if is_late {
        Err(CompileError::TooSlow)
    } else if says_too_much {
        Err(CompileError::TooManyMessages)
    } else if output.len() > COMPILER_OUTPUT_BYTES {
        Err(CompileError::TooMuchOutput)
    } else {
        Ok(status.success().then_some(output))
    };
    Ok(Finished { messages, output })
}
