//! What m4 has yet to read: files, with the expansions of macros pushed in front of them.

use std::rc::Rc;

use crate::assembler::source::Line;

struct Source {
    bytes: Rc<[u8]>,
    at: usize,
    origin: Line,
    /// Whether a line break moves `origin` on.
    is_file: bool,
}

/// The source to read next is the last, and none is exhausted.
#[derive(Default)]
pub struct Input(Vec<Source>);

impl Input {
    pub fn push_file(&mut self, bytes: Rc<[u8]>, file: usize) {
        self.push(Source { bytes, at: 0, origin: Line { file, number: 1 }, is_file: true });
    }

    pub fn push_text(&mut self, text: Vec<u8>, origin: Line) {
        self.push(Source { bytes: text.into(), at: 0, origin, is_file: false });
    }

    fn push(&mut self, source: Source) {
        if !source.bytes.is_empty() {
            self.0.push(source);
        }
    }

    /// Where the next byte comes from; `None` at the end.
    pub fn origin(&self) -> Option<Line> {
        self.0.last().map(|source| source.origin)
    }

    pub fn is_in_file(&self) -> bool {
        self.0.last().is_some_and(|source| source.is_file)
    }

    pub fn peek(&self) -> Option<u8> {
        self.0.last().map(|source| source.bytes[source.at])
    }

    pub fn next(&mut self) -> Option<u8> {
        let source = self.0.last_mut()?;
        let byte = source.bytes[source.at];
        source.at += 1;
        source.origin.number += u32::from(source.is_file && byte == b'\n');
        if source.at == source.bytes.len() {
            self.0.pop();
        }
        Some(byte)
    }

    /// Takes `text` if it comes next. An empty text never does.
    pub fn eat(&mut self, text: &[u8]) -> bool {
        if text.is_empty() || self.peek() != Some(text[0]) {
            return false;
        }
        let ahead = self.0.iter().rev().flat_map(|source| &source.bytes[source.at..]);
        let found = ahead.take(text.len()).eq(text);
        for _ in text.iter().filter(|_| found) {
            self.next();
        }
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Vec<u8> {
        std::iter::from_fn(|| self.peek().filter(|byte| wanted(*byte)).and_then(|_| self.next()))
            .collect()
    }
}
