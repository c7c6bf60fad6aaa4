//! `java.lang.System`.

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Console, Stream, signal::SIGPIPE};

use crate::{
    Jvm, Reply, Result,
    heap::{Collection, chars},
};

/// How a shell reports a process that `SIGPIPE` has killed.
const BROKEN_PIPE: u8 = 128 + SIGPIPE;

/// The most characters that are printed at once.
const PIECE: u32 = 1 << 16;

impl Jvm<'_> {
    pub(super) fn system_native(&mut self, name: &str, console: &mut dyn Console) -> Result<Reply> {
        Ok(match name {
            "arraycopy" => self.array_copy().map(|()| Reply::Void)?,
            "identityHashCode" => match self.reference_at(0) {
                Addr(0) => Reply::Int(0),
                object => Reply::Int(self.identity_hash(object)),
            },
            "nanoTime" => Reply::Long(self.now() as i64),
            "gc" => self.collect(Collection::Full).map(|()| Reply::Void)?,
            "lacks" => return Err(self.lacks(self.text_at(0)?)),
            "halt" => Reply::Exit(self.int_at(0) as u8),
            "write" => self.write_text(self.object_at(1)?, console),
            "writeByte" => self.output(&[self.int_at(1) as u8], console),
            "readByte" => {
                let mut byte = [0];
                let is_read = matches!(console.read(&mut byte), Ok(1));
                Reply::Int(if is_read { byte[0].into() } else { -1 })
            }
            "heapBytes" => {
                let heap = &self.vm.heap;
                Reply::Long(
                    if self.int_at(0) == 0 { heap.used(&self.guest) } else { heap.limit } as i64
                )
            }
            _ => return self.no_native(),
        })
    }

    fn write_text(&mut self, array: Addr, console: &mut dyn Console) -> Reply {
        let length = self.length(array);
        self.vm.effort.add_bytes(2 * u64::from(length));
        let piece = |start: u32| chars(array, start, PIECE.min(length - start), &self.guest);
        let units = (0..length).step_by(PIECE as usize).flat_map(piece);
        let mut characters = char::decode_utf16(units).map(|it| it.unwrap_or('?')).peekable();
        while characters.peek().is_some() {
            let text: String = characters.by_ref().take(PIECE as usize).collect();
            if let exit @ Reply::Exit(_) = self.output(text.as_bytes(), console) {
                return exit;
            }
        }
        Reply::Void
    }

    /// A `PrintStream` hides errors, but a run whose reader has gone should end.
    fn output(&self, bytes: &[u8], console: &mut dyn Console) -> Reply {
        let stream = if self.int_at(0) == 2 { Stream::Stderr } else { Stream::Stdout };
        match console.write(stream, bytes) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => {
                Reply::Exit(BROKEN_PIPE)
            }
            _ => Reply::Void,
        }
    }
}
