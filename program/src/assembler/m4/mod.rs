//! The m4 macro processor, as POSIX and the GNU manual describe it, less what runs commands.
//!
//! All output remembers the line that caused it: for a macro, the line of its outermost call.

mod builtins;
mod eval;
mod input;
mod processor;

use std::rc::Rc;

use processor::{Macro, Output, Processor, TEXTBOOK};

use super::{
    cause::Cause,
    error::{Diagnostic, Result},
    source::Line,
    texts::Texts,
};
use crate::limits::{M4_CALL_BYTES, M4_NESTING};

/// What a call and each of its arguments cost besides their text, so that empty ones are limited.
const CALL_BYTES: usize = 16;
const ARGUMENT_BYTES: usize = 8;

/// What the next piece of input comes to.
enum Token {
    /// Text that has no further meaning.
    Text(Vec<u8>),
    /// A byte that may be punctuation.
    Byte(u8),
    /// A macro, whose expansion is now to be read.
    Expanded,
}

fn mentions(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// Whether a file that is named as plain assembly is m4 source all the same.
pub fn is_needed_by(bytes: &[u8]) -> bool {
    let starts = ["define(", "include(", "divert("];
    let mut lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_start);
    lines.any(|line| starts.iter().any(|start| line.starts_with(start.as_bytes())))
}

/// Expands one of `texts`, and adds the text that it handles to `total_bytes`.
pub fn expand(
    texts: &mut Texts,
    file: usize,
    total_bytes: &mut usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Output> {
    let bytes: Rc<[u8]> = texts[file].bytes[..].into();
    let mut processor = Processor::new(texts, total_bytes, warnings);
    processor.input.push_file(bytes.clone(), file);
    // Some courses named the textbook's file on m4's command line.
    let has_own =
        ["include(", "define(begin_", "define(`begin_"].iter().any(|it| mentions(&bytes, it));
    if !has_own && (mentions(&bytes, "begin_main") || mentions(&bytes, "begin_fn(")) {
        processor.input.push_text(TEXTBOOK.into(), Line { file, number: 1 });
    }
    processor.run(file)?;
    Ok(processor.finish())
}

impl Processor<'_> {
    fn run(&mut self, file: usize) -> Result<()> {
        while let Some(origin) = self.input.origin() {
            let is_in_file = self.input.is_in_file();
            if is_in_file && origin.file == file {
                self.call_bytes = 0;
            }
            match self.token(origin, 0)? {
                Token::Expanded => {}
                Token::Byte(byte) => self.write(&[byte], origin)?,
                Token::Text(text) => {
                    for (index, piece) in (0..).zip(text.split_inclusive(|byte| *byte == b'\n')) {
                        let number = origin.number + if is_in_file { index } else { 0 };
                        self.write(piece, Line { number, ..origin })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads on from `origin`, where there is input.
    fn token(&mut self, origin: Line, depth: usize) -> Result<Token> {
        if self.input.eat(&self.comments[0]) {
            let mut text = self.comments[0].clone();
            while !self.input.eat(&self.comments[1]) {
                let Some(byte) = self.input.next() else { return Ok(Token::Text(text)) };
                text.push(byte);
            }
            text.extend(&self.comments[1]);
            return Ok(Token::Text(text));
        }
        if self.input.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            let name = self.input.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            return self.name(name, origin, depth);
        }
        if self.input.eat(&self.quotes[0]) {
            return self.quoted(origin).map(Token::Text);
        }
        Ok(self.input.next().map_or(Token::Expanded, Token::Byte))
    }

    fn quoted(&mut self, origin: Line) -> Result<Vec<u8>> {
        let (mut text, mut depth) = (Vec::new(), 1);
        loop {
            if self.input.eat(&self.quotes[1]) {
                depth -= 1;
                if depth == 0 {
                    return Ok(text);
                }
                text.extend(&self.quotes[1]);
            } else if self.input.eat(&self.quotes[0]) {
                depth += 1;
                text.extend(&self.quotes[0]);
            } else {
                text.push(self.input.next().ok_or_else(|| {
                    self.error(origin, Cause::M4UnclosedQuote)
                        .help("m4 quotes begin with ` and end with ', in `!` comments too")
                })?);
            }
        }
    }

    fn name(&mut self, name: Vec<u8>, origin: Line, depth: usize) -> Result<Token> {
        let has_arguments = self.input.peek() == Some(b'(');
        let called = match self.macros.get(&name).and_then(|stack| stack.last()) {
            Some(Macro::Builtin(builtin)) if builtin.needs_arguments() && !has_arguments => None,
            found => found.cloned(),
        };
        let Some(called) = called else { return Ok(Token::Text(name)) };
        if depth > M4_NESTING {
            return Err(self.runaway(origin, Cause::M4TooDeep));
        }
        self.charge(CALL_BYTES, origin)?;
        self.copied_builtin = None;
        let mut arguments = vec![name];
        if self.input.eat(b"(") {
            while self.argument(&mut arguments, origin, depth + 1)? {}
        }
        let expansion = match called {
            Macro::Text(body) => self.substitute(&body, &arguments, origin)?,
            Macro::Builtin(builtin) => self.builtin(builtin, &arguments[1..], origin)?,
        };
        self.charge(expansion.len(), origin)?;
        self.input.push_text(expansion, origin);
        Ok(Token::Expanded)
    }

    /// Reads one argument, and says whether another follows.
    fn argument(&mut self, all: &mut Vec<Vec<u8>>, call: Line, depth: usize) -> Result<bool> {
        self.charge(ARGUMENT_BYTES, call)?;
        self.input.take_while(|byte| byte.is_ascii_whitespace());
        let (mut text, mut open) = (Vec::new(), 0usize);
        loop {
            let origin = self.input.origin().ok_or_else(|| {
                self.error(call, Cause::M4UnclosedCall(String::from_utf8_lossy(&all[0]).into()))
            })?;
            match self.token(origin, depth)? {
                Token::Byte(end @ (b',' | b')')) if open == 0 => {
                    all.push(text);
                    return Ok(end == b',');
                }
                Token::Byte(byte) => {
                    open = open + usize::from(byte == b'(') - usize::from(byte == b')');
                    text.push(byte);
                }
                Token::Text(more) => text.extend(more),
                Token::Expanded => {}
            }
        }
    }

    fn substitute(&mut self, mut body: &[u8], all: &[Vec<u8>], origin: Line) -> Result<Vec<u8>> {
        self.charge(body.len(), origin)?;
        let mut text = Vec::new();
        while let [first, rest @ ..] = body {
            body = rest;
            match (first, rest) {
                (b'$', [b'0'..=b'9', ..]) => {
                    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                    let index = String::from_utf8_lossy(&rest[..digits]).parse::<usize>();
                    text.extend(index.ok().and_then(|index| all.get(index)).into_iter().flatten());
                    body = &rest[digits..];
                }
                (b'$', [kind @ (b'#' | b'*' | b'@'), after @ ..]) => {
                    text.extend(match kind {
                        b'#' => (all.len() - 1).to_string().into_bytes(),
                        b'*' => all[1..].join(&b','),
                        _ => self.quote_each(&all[1..]),
                    });
                    body = after;
                }
                _ => text.push(*first),
            }
            if text.len() > M4_CALL_BYTES {
                break;
            }
        }
        Ok(text)
    }
}
