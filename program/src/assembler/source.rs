//! Source files and places in them.

use std::ops::Range;

use super::AssemblyError;

const MAX_FILE_BYTES: usize = 256 << 20;

/// One file of assembly source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its name, as errors show it.
    pub name: String,
    /// Its contents, in any encoding that extends ASCII.
    pub bytes: Vec<u8>,
}

/// A stretch of bytes in one [`Text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// A source file with its lines found.
#[derive(Clone, Debug)]
pub struct Text {
    pub name: String,
    pub bytes: Vec<u8>,
    line_starts: Vec<u32>,
}

impl Text {
    pub fn new(source: &SourceFile) -> Result<Text, AssemblyError> {
        let refuse = |cause: &str| Err(AssemblyError::of_file(&source.name, cause));
        let bytes = match &source.bytes[..] {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return refuse("it is UTF-16: save it as UTF-8"),
            bytes if bytes.len() > MAX_FILE_BYTES => return refuse("it is larger than 256 MiB"),
            [0xef, 0xbb, 0xbf, bytes @ ..] | bytes => bytes,
        };
        // From here on a line ends in `\n` alone, whether it ended in CRLF or in CR.
        let bytes: Vec<u8> = (0..bytes.len())
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
            .map(|at| if bytes[at] == b'\r' { b'\n' } else { bytes[at] })
            .collect();
        let breaks = (1..).zip(&bytes).filter(|(_, byte)| **byte == b'\n').map(|(next, _)| next);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Ok(Text { name: source.name.clone(), bytes, line_starts })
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
    let harmless = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    String::from_utf8_lossy(bytes).chars().map(harmless).collect()
}
