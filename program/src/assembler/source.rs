//! Source files and places in them.

use std::ops::Range;

use super::cause::SourceError;

/// One file of source, or an object file or an archive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its name, as errors show it.
    pub name: String,
    /// Its contents. Source may be in any encoding that extends ASCII.
    pub bytes: Vec<u8>,
}

impl SourceFile {
    /// Its bytes with no byte order mark, and with `\n` where a line ended in CRLF or in CR.
    pub(super) fn text(&self) -> Result<Vec<u8>, SourceError> {
        let mut rest = match &self.bytes[..] {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(SourceError::Utf16),
            [0xef, 0xbb, 0xbf, bytes @ ..] | bytes => bytes,
        };
        let mut text = Vec::with_capacity(rest.len());
        while let Some(end) = memchr::memchr(b'\r', rest) {
            text.extend(&rest[..end]);
            rest = &rest[end + 1..];
            text.extend((!rest.starts_with(b"\n")).then_some(b'\n'));
        }
        text.extend(rest);
        Ok(text)
    }
}

pub fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// A stretch of bytes in one [`Text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// A line of one [`Text`], counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub file: usize,
    pub number: u32,
}

impl Span {
    /// Stands for a file that has no lines to show.
    pub fn of_file(file: usize) -> Span {
        Span { file: file as u32, start: 0, end: 0 }
    }

    /// The line that the user wrote, before m4 or a compiler made this of it.
    pub fn origin(self, texts: &[Text]) -> Line {
        let text = &texts[self.file as usize];
        match text.origins.partition_point(|(offset, _)| *offset <= self.start) {
            0 => Line { file: self.file as usize, number: text.line_of(self.start) },
            after => {
                let line = text.origins[after - 1].1;
                Line { number: line.number.min(texts[line.file].line_of(u32::MAX)), ..line }
            }
        }
    }
}

/// A source file with its lines found.
#[derive(Clone, Debug)]
pub struct Text {
    pub name: String,
    pub bytes: Vec<u8>,
    line_starts: Vec<u32>,
    /// If a tool made this text: the line that it made each stretch of, by rising offset.
    origins: Vec<(u32, Line)>,
    /// Whether it is a file of the user's.
    pub is_original: bool,
    /// Whether it stands for an object file, and so is empty.
    pub is_object: bool,
}

impl Text {
    pub fn new(name: String, bytes: Vec<u8>, origins: Vec<(u32, Line)>) -> Text {
        let breaks = memchr::memchr_iter(b'\n', &bytes).map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Text { name, bytes, line_starts, origins, is_original: false, is_object: false }
    }

    /// One of its lines, less the blanks around it.
    pub fn span_of(&self, line: Line) -> Span {
        let range = self.line_range(line.number);
        let text = self.bytes[range.clone()].trim_ascii_start();
        let start = (range.end - text.len()) as u32;
        Span { file: line.file as u32, start, end: start + text.trim_ascii().len() as u32 }
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    /// Where a line lies, without its line break.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let next = self.line_starts.get(line as usize);
        let end = next.map_or(self.bytes.len(), |next| *next as usize - 1);
        self.line_starts[line as usize - 1] as usize..end
    }
}

/// Source bytes as text that is safe to show on a terminal.
pub fn printable(bytes: &[u8]) -> String {
    sparcwalk_walker::printable(&String::from_utf8_lossy(bytes).replace('\t', " "))
}

/// How one file is read.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// Whether it is hand-written coursework, with the precedence of C and data that aligns itself.
    pub is_course: bool,
    /// Whether a compiler wrote it.
    pub is_compiled: bool,
    /// Whether it reaches its symbols through the global offset table, as with `as -K PIC`.
    pub is_pic: bool,
}
