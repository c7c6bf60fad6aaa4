//! The input and output of a run, which its clones share.

use std::{
    io::{self, ErrorKind, Read},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use sparcwalk_simulator::{Console, Stream};

/// About what it takes to keep one piece of input, besides its bytes.
const PIECE_BYTES: usize = 96;

/// How far a run has read and written.
///
/// A clone goes on from the same place. It gets the same input in the same pieces, whichever of
/// the two asks first, and what one has written is not written again. Input is kept only while
/// some clone has yet to read it.
#[derive(Clone, Default)]
pub struct Tape {
    piece: Arc<Piece>,
    /// How much of that piece has been read.
    offset: usize,
    /// What it would take to keep all the pieces so far.
    input_bytes: usize,
    input_limit: Option<usize>,
    written: Counts,
    checksums: [crc32fast::Hasher; 2],
    shown: Arc<Mutex<Shown>>,
    is_muted: bool,
    /// `Some` if the host is not to be asked for input, with whether the guest has wanted more.
    has_run_dry: Option<bool>,
    /// The start of standard output and of standard error, up to `kept_limit` bytes of each.
    kept: [Vec<u8>; 2],
    kept_limit: usize,
}

/// What the host gave for one read.
#[derive(Default)]
struct Piece {
    bytes: Vec<u8>,
    error: Option<ErrorKind>,
    /// With no bytes, how many reads in a row got this answer.
    repeats: AtomicUsize,
    next: OnceLock<Arc<Piece>>,
}

impl Drop for Piece {
    /// Recursion would overflow the stack on a long input.
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut piece) = next.and_then(Arc::into_inner) {
            next = piece.next.take();
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    /// The bytes of standard output and standard error.
    bytes: [u64; 2],
    notices: u64,
}

/// What has reached the host.
#[derive(Default)]
struct Shown {
    counts: Counts,
    /// For each stream, from which byte on it fails, and why.
    failures: [Option<(u64, ErrorKind)>; 2],
}

impl Tape {
    /// The console that the guest sees, with `host` behind it.
    pub fn over<'a>(&'a mut self, host: &'a mut dyn Console) -> impl Console + 'a {
        Taped { tape: self, host }
    }

    /// From now on nothing that this run writes reaches the host.
    pub fn mute(&mut self) {
        self.is_muted = true;
    }

    /// From now on this run gets only the input that another has read, so it may run beside others.
    pub fn detach(&mut self) {
        self.has_run_dry = Some(false);
    }

    /// Whether it has wanted more since, and was told that there is none.
    pub fn has_run_dry(&self) -> bool {
        self.has_run_dry == Some(true)
    }

    /// Ends the input once keeping it would take more than `bytes`.
    pub fn limit_input(&mut self, bytes: usize) {
        self.input_limit = Some(bytes);
    }

    /// Whether that limit has been passed.
    pub fn is_past_limit(&self) -> bool {
        self.input_limit.is_some_and(|limit| self.input_bytes > limit)
    }

    /// From now on keeps what is written, up to `bytes` of each stream.
    pub fn keep_output(&mut self, bytes: usize) {
        self.kept_limit = bytes;
    }

    /// What has been kept of standard output and standard error.
    pub fn kept_output(&self) -> &[Vec<u8>; 2] {
        &self.kept
    }

    /// Stands for all that has been written: the length and checksum of each stream.
    pub fn output_digest(&self) -> ([u64; 2], [u32; 2]) {
        (self.written.bytes, self.checksums.clone().map(crc32fast::Hasher::finalize))
    }

    /// The run has been changed, so what it writes from here on is new.
    pub fn drop_future(&mut self) {
        let mut shown = self.shown();
        shown.counts = self.written;
        for (failure, written) in shown.failures.iter_mut().zip(self.written.bytes) {
            failure.take_if(|(from, _)| *from > written);
        }
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Taped<'a> {
    tape: &'a mut Tape,
    host: &'a mut dyn Console,
}

impl Taped<'_> {
    /// Adds the host's next answer to the last piece, or after it.
    fn ask_host(&mut self, buf: &mut [u8]) {
        let answer = if self.tape.is_past_limit() { Ok(0) } else { self.host.read(buf) };
        let (count, error) = answer.map_or_else(|error| (0, Some(error.kind())), |it| (it, None));
        let last = &self.tape.piece;
        if count == 0 && last.bytes.is_empty() && last.error == error {
            last.repeats.fetch_add(1, Relaxed);
        } else {
            let (bytes, repeats) = (buf[..count].to_vec(), usize::from(count == 0).into());
            last.next
                .get_or_init(|| Arc::new(Piece { bytes, error, repeats, next: OnceLock::new() }));
        }
    }
}

impl Console for Taped<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        while !buf.is_empty() {
            let Tape { piece, offset, input_bytes, .. } = &mut *self.tape;
            if *offset < piece.bytes.len() {
                return (&piece.bytes[*offset..]).read(buf).inspect(|count| *offset += count);
            } else if *offset < piece.repeats.load(Relaxed) {
                *offset += 1;
                return piece.error.map_or(Ok(0), |kind| Err(kind.into()));
            } else if let Some(next) = piece.next.get().cloned() {
                *input_bytes += next.bytes.len() + PIECE_BYTES;
                (*piece, *offset) = (next, 0);
            } else if let Some(has_run_dry) = &mut self.tape.has_run_dry {
                *has_run_dry = true;
                break;
            } else {
                self.ask_host(buf);
            }
        }
        Ok(0)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let index = usize::from(stream == Stream::Stderr);
        let start = self.tape.written.bytes[index];
        let end = start + bytes.len() as u64;
        let mut shown = self.tape.shown();
        if shown.failures[index].is_none() && !self.tape.is_muted && end > shown.counts.bytes[index]
        {
            match self.host.write(stream, bytes) {
                Ok(()) => shown.counts.bytes[index] = end,
                Err(error) => shown.failures[index] = Some((start, error.kind())),
            }
        }
        if let Some((_, kind)) = shown.failures[index].filter(|(from, _)| start >= *from) {
            return Err(kind.into());
        }
        drop(shown);
        self.tape.written.bytes[index] = end;
        self.tape.checksums[index].update(bytes);
        let room = self.tape.kept_limit.saturating_sub(self.tape.kept[index].len());
        self.tape.kept[index].extend(&bytes[..room.min(bytes.len())]);
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        self.tape.written.notices += 1;
        let mut shown = self.tape.shown();
        if !self.tape.is_muted && self.tape.written.notices > shown.counts.notices {
            shown.counts.notices += 1;
            self.host.notice(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use sparcwalk_simulator::BufferConsole;

    use super::*;

    fn read(tape: &mut Tape, host: &mut BufferConsole, length: usize) -> String {
        let mut buf = vec![0; length];
        let count = tape.over(host).read(&mut buf).unwrap();
        String::from_utf8_lossy(&buf[..count]).into()
    }

    #[test]
    fn a_clone_reads_the_same_pieces_and_the_same_ends() {
        let mut host = BufferConsole { input: b"abcde".to_vec().into(), ..Default::default() };
        let mut first = Tape::default();
        let mut clone = first.clone();
        assert_eq!([2, 9, 9, 9].map(|it| read(&mut first, &mut host, it)), ["ab", "cde", "", ""]);
        host.input.push_back(b'f');
        assert_eq!(read(&mut first, &mut host, 9), "f");
        let again = [9, 1, 9, 9, 9, 9].map(|it| read(&mut clone, &mut host, it));
        assert_eq!(again, ["ab", "c", "de", "", "", "f"]);
    }

    #[test]
    fn output_is_shown_once_unless_the_run_has_been_changed() {
        let (mut host, mut first) = (BufferConsole::default(), Tape::default());
        let mut clone = first.clone();
        for text in ["a", "b"] {
            first.over(&mut host).write(Stream::Stdout, text.as_bytes()).unwrap();
        }
        clone.over(&mut host).write(Stream::Stdout, b"a").unwrap();
        clone.drop_future();
        clone.over(&mut host).write(Stream::Stdout, b"c").unwrap();
        assert_eq!(host.stdout, b"abc");
        assert_ne!(first.output_digest(), clone.output_digest());
    }

    #[test]
    fn a_long_input_is_freed_with_its_last_reader() {
        let mut host = BufferConsole { input: vec![0; 200_000].into(), ..Default::default() };
        let mut first = Tape::default();
        read(&mut first, &mut host, 1);
        let (clone, start) = (first.clone(), Arc::downgrade(&first.piece));
        while !read(&mut first, &mut host, 1).is_empty() {}
        drop(clone);
        assert!(start.upgrade().is_none());
    }
}
