//! Lets a replay hear from the console what the run heard.

use std::{collections::VecDeque, io};

use sparcwalk_simulator::{Console, Stream};

/// What a console said to each read and write, as a console that says it again.
#[derive(Default)]
pub(super) struct Answers(VecDeque<Result<Vec<u8>, io::ErrorKind>>);

impl Answers {
    fn next(&mut self) -> io::Result<Vec<u8>> {
        Ok(self.0.pop_front().unwrap_or(Ok(Vec::new()))?)
    }
}

impl Console for Answers {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut self.next()?.as_slice(), buf)
    }

    fn write(&mut self, _: Stream, _: &[u8]) -> io::Result<()> {
        self.next().map(drop)
    }

    fn notice(&mut self, _: &str) {}
}

/// Keeps the answers of a console.
pub(super) struct Listener<'a> {
    pub console: &'a mut dyn Console,
    pub answers: Answers,
}

impl Console for Listener<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let result = self.console.read(buf);
        let answer = result.as_ref().map(|count| buf[..*count].to_vec());
        self.answers.0.push_back(answer.map_err(io::Error::kind));
        result
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let result = self.console.write(stream, bytes);
        self.answers.0.push_back(result.as_ref().map(|()| Vec::new()).map_err(io::Error::kind));
        result
    }

    fn notice(&mut self, text: &str) {
        self.console.notice(text);
    }
}
