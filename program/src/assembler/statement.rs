//! Cuts a file into statements.

use std::borrow::Cow;

use super::{cause::Cause, error::Result, source::Span};
use crate::limits::STATEMENT_BYTES;

/// What DOS editors leave at the end of a file.
const END_OF_FILE: u8 = 0x1a;

/// Labels and at most one instruction, directive or assignment.
#[derive(Clone, Debug)]
pub struct Statement<'a> {
    /// Borrowed if it is exactly the text at `span`; owned if a macro made it.
    pub text: Cow<'a, [u8]>,
    pub span: Span,
}

impl Statement<'_> {
    pub fn check_length(&self) -> Result<()> {
        if self.text.len() > STATEMENT_BYTES {
            return Err(self.span.error(Cause::StatementTooLong));
        }
        Ok(())
    }
}

/// The length of the string or character constant that `bytes` starts with, or else 1.
pub fn token_length(bytes: &[u8]) -> usize {
    let character = |at: usize| match &bytes[at..] {
        [] | [b'\n', ..] => 0,
        [b'\\', next, ..] if *next != b'\n' => 2,
        _ => 1,
    };
    let mut at = 1;
    match bytes[0] {
        b'"' => {
            while character(at) != 0 && bytes[at] != b'"' {
                at += character(at);
            }
        }
        b'\'' => {
            let escaped = character(at) == 2;
            at += character(at);
            while escaped && bytes.get(at).is_some_and(u8::is_ascii_hexdigit) {
                at += 1;
            }
        }
        _ => return 1,
    }
    at + usize::from(bytes.get(at) == Some(&bytes[0]))
}

/// The length of the string in `.asciz 'text'`, as Sun's assembler allows it, if `rest` starts so.
fn single_quoted(before: &[u8], rest: &[u8]) -> Option<usize> {
    let inside = rest.strip_prefix(b"'")?;
    [b".ascii", b".asciz"].into_iter().find(|name| before.trim_ascii_end().ends_with(*name))?;
    let end = inside.iter().position(|byte| matches!(byte, b'\'' | b'"' | b'\n'))?;
    (inside[end] == b'\'').then_some(end + 2)
}

/// Blanks out comments and turns `;` into a line break. Every other byte keeps its offset.
///
/// Coursework may also have `//` and `# ` comments, and the no-break spaces of a pasted page.
pub fn without_comments(bytes: &[u8], file: u32, is_lenient: bool) -> Result<Vec<u8>> {
    let mut clean = bytes.to_vec();
    let (mut at, mut starts_statement) = (0, true);
    while let rest @ [byte, ..] = &bytes[at..] {
        let is_foreign = is_lenient && matches!(rest, [b'/', b'/', ..] | [b'#', b' ' | b'\t', ..]);
        let comment = if *byte == b'!' || *byte == b'#' && starts_statement || is_foreign {
            rest.iter().take_while(|byte| **byte != b'\n').count()
        } else if is_lenient && rest.starts_with("\u{a0}".as_bytes()) {
            2
        } else if is_lenient && matches!(*byte, 0 | END_OF_FILE) {
            1
        } else if let Some(inside) = rest.strip_prefix(b"/*") {
            let span = Span { file, start: at as u32, end: at as u32 + 2 };
            let length = inside.windows(2).position(|pair| pair == b"*/");
            length.ok_or_else(|| span.error(Cause::UnclosedComment))? + 4
        } else {
            0
        };
        if comment > 0 {
            clean[at..at + comment].iter_mut().filter(|b| **b != b'\n').for_each(|b| *b = b' ');
            at += comment;
            continue;
        }
        if is_lenient && let Some(length) = single_quoted(&bytes[..at], rest) {
            (clean[at], clean[at + length - 1]) = (b'"', b'"');
            at += length;
            continue;
        }
        if matches!(byte, b';' | b'\n') {
            (clean[at], starts_statement) = (b'\n', true);
        } else {
            starts_statement &= byte.is_ascii_whitespace();
        }
        at += token_length(rest);
    }
    Ok(clean)
}

/// The statements of a file that has been through [`without_comments`].
pub fn split(bytes: &[u8], file: u32) -> Vec<Statement<'_>> {
    let mut offset = 0;
    let statement = |line| {
        let start = offset + (<[u8]>::len(line) - line.trim_ascii_start().len()) as u32;
        offset += line.len() as u32 + 1;
        let text = line.trim_ascii();
        let span = Span { file, start, end: start + text.len() as u32 };
        (!text.is_empty()).then_some(Statement { text: Cow::Borrowed(text), span })
    };
    bytes.split(|byte| *byte == b'\n').filter_map(statement).collect()
}
