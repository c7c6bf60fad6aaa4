//! A console that can be wound back: the past gets the same input, and makes no output.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, ErrorKind, Read},
};

use sparcwalk_simulator::{Console, Stream};

pub(super) struct Tape<'a> {
    host: &'a mut dyn Console,
    /// How many calls the guest has made, as it stands.
    pub position: u64,
    /// How many it had made at the furthest.
    length: u64,
    /// What each read gave, and why a write failed, by position.
    answers: BTreeMap<u64, Result<Vec<u8>, ErrorKind>>,
    /// Input that was read in a future since dropped.
    unread: VecDeque<u8>,
}

impl<'a> Tape<'a> {
    pub fn new(host: &'a mut dyn Console) -> Tape<'a> {
        Tape { host, position: 0, length: 0, answers: BTreeMap::new(), unread: VecDeque::new() }
    }

    /// From here on, calls reach the host again.
    pub fn drop_future(&mut self) {
        self.length = self.position;
        let input = self.answers.split_off(&self.position).into_values().flatten().flatten();
        input.rev().for_each(|byte| self.unread.push_front(byte));
    }

    /// Tells the user something that is no part of the run.
    pub fn remark(&mut self, text: &str) {
        self.host.notice(text);
    }

    /// Counts a call, and gives its position and whether it is made for the first time.
    fn advance(&mut self) -> (u64, bool) {
        let (position, is_new) = (self.position, self.position == self.length);
        self.position += 1;
        self.length += u64::from(is_new);
        (position, is_new)
    }

    fn answer(&self, position: u64) -> io::Result<&[u8]> {
        match self.answers.get(&position) {
            Some(answer) => answer.as_deref().map_err(|kind| (*kind).into()),
            None => Ok(&[]),
        }
    }
}

impl Console for Tape<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let (position, is_new) = self.advance();
        if is_new {
            let count =
                if self.unread.is_empty() { self.host.read(buf) } else { self.unread.read(buf) };
            if !matches!(count, Ok(0)) {
                let answer = count.map(|count| buf[..count].to_vec());
                self.answers.insert(position, answer.map_err(|error| error.kind()));
            }
        }
        self.answer(position)?.read(buf)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let (position, is_new) = self.advance();
        if is_new && let Err(error) = self.host.write(stream, bytes) {
            self.answers.insert(position, Err(error.kind()));
        }
        self.answer(position).map(drop)
    }

    fn notice(&mut self, text: &str) {
        if let (_, true) = self.advance() {
            self.host.notice(text);
        }
    }
}
