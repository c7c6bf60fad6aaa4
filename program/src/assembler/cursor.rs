//! Reads the tokens of one statement.

use std::borrow::Cow;

use super::{
    cause::Cause,
    error::{Diagnostic, Result},
    source::Span,
    statement::Statement,
};

/// A position in a statement. It always rests on a token, never on a blank.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    statement: &'a Statement<'a>,
    at: usize,
    /// Where the last token ended.
    consumed: usize,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

impl<'a> Cursor<'a> {
    pub fn new(statement: &'a Statement<'a>) -> Cursor<'a> {
        let mut cursor = Cursor { statement, at: 0, consumed: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.statement.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn advance(&mut self, length: usize) {
        self.consumed = self.at + length;
        self.at = self.consumed;
        self.at += self.rest().len() - self.rest().trim_ascii_start().len();
    }

    /// Ignores the rest of the statement.
    pub fn skip_rest(&mut self) {
        self.advance(self.rest().len());
    }

    /// Runs `read`, and moves on only if it finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &'static str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.next_token().error(Cause::ExpectedToken(token)))
        }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("`,` or the end of the statement")) }
    }

    /// An error at the next token.
    pub fn expected(&self, what: &'static str) -> Diagnostic {
        self.next_token().error(Cause::Expected(what))
    }

    pub fn next_token(&self) -> Span {
        let word = self.rest().iter().skip(1).take_while(|byte| is_name_byte(**byte)).count();
        let end = self.statement.text.len().min(self.at + 1 + word);
        self.span(self.at, end)
    }

    /// From `start` to the end of the last token read.
    pub fn since(&self, start: Cursor) -> Span {
        self.span(start.at, self.consumed.max(start.at))
    }

    fn span(&self, start: usize, end: usize) -> Span {
        let whole = self.statement.span;
        match self.statement.text {
            Cow::Borrowed(_) => {
                Span { start: whole.start + start as u32, end: whole.start + end as u32, ..whole }
            }
            Cow::Owned(_) => whole,
        }
    }

    /// Takes `skip` bytes and then all that `wanted` accepts.
    pub fn take(&mut self, skip: usize, wanted: impl Fn(u8) -> bool) -> Cow<'a, str> {
        let rest = self.rest();
        let length = skip + rest[skip..].iter().take_while(|byte| wanted(**byte)).count();
        self.advance(length);
        String::from_utf8_lossy(&rest[..length])
    }

    /// A name, or a number with whatever letters follow it.
    pub fn word(&mut self) -> Option<Cow<'a, str>> {
        is_name_byte(self.peek()?).then(|| self.take(0, is_name_byte))
    }

    pub fn name(&mut self) -> Option<Cow<'a, str>> {
        if self.peek()?.is_ascii_digit() { None } else { self.word() }
    }

    pub fn expect_name(&mut self) -> Result<(Cow<'a, str>, Span)> {
        let start = *self;
        let name = self.name().ok_or_else(|| self.expected("a name"))?;
        Ok((name, self.since(start)))
    }

    /// A word that starts with one of `sigils`, such as `%o0` or `#function`.
    pub fn marked_word(&mut self, sigils: &[u8]) -> Option<Cow<'a, str>> {
        sigils.contains(&self.peek()?).then(|| self.take(1, is_name_byte))
    }

    /// A name or number that a colon follows.
    pub fn label(&mut self) -> Option<(Cow<'a, str>, Span)> {
        let start = *self;
        self.attempt(|ahead| {
            let label = (ahead.word()?, ahead.since(start));
            ahead.eat(":").then_some(label)
        })
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        let start = *self;
        let Some(mut rest) = self.rest().strip_prefix(b"\"") else {
            return Err(self.expected("a string in double quotes"));
        };
        let mut bytes = Vec::new();
        while !rest.starts_with(b"\"") {
            let Some((byte, length)) = character(rest) else {
                self.skip_rest();
                return Err(self.since(start).error(Cause::UnclosedString));
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.advance(self.rest().len() - rest.len() + 1);
        Ok(bytes)
    }

    /// `'c'`, or `'c` as GNU as also allows, or `"c"` as Sun's assembler does.
    pub fn character(&mut self) -> Option<u8> {
        if self.peek() == Some(b'"') {
            return self.attempt(|ahead| Some(<[u8; 1]>::try_from(ahead.string().ok()?).ok()?[0]));
        }
        let rest = self.rest().strip_prefix(b"'")?;
        let (byte, length) = character(rest)?;
        self.advance(1 + length + usize::from(rest.get(length) == Some(&b'\'')));
        Some(byte)
    }
}

/// The first byte of a literal's text, and the length of its spelling.
fn character(text: &[u8]) -> Option<(u8, usize)> {
    let number = |skip: usize, radix: u8, most: usize| {
        let digits = text[skip..].iter().map_while(|byte| char::from(*byte).to_digit(radix.into()));
        digits.take(most).fold((0u8, skip), |(value, length), digit| {
            (value.wrapping_mul(radix).wrapping_add(digit as u8), length + 1)
        })
    };
    Some(match text {
        [b'\\', b'0'..=b'7', ..] => number(1, 8, 3),
        [b'\\', b'x' | b'X', ..] => number(2, 16, usize::MAX),
        [b'\\', b'b', ..] => (0x08, 2),
        [b'\\', b't', ..] => (b'\t', 2),
        [b'\\', b'n', ..] => (b'\n', 2),
        [b'\\', b'v', ..] => (0x0b, 2),
        [b'\\', b'f', ..] => (0x0c, 2),
        [b'\\', b'r', ..] => (b'\r', 2),
        [b'\\', other, ..] => (*other, 2),
        _ => (*text.first()?, 1),
    })
}
