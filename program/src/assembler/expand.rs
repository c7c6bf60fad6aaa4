//! Conditionals, repetition and macros: decides which statements the pass sees.

use std::{borrow::Cow, ops::ControlFlow, rc::Rc};

use rustc_hash::FxHashMap;

use super::{
    cause::Cause,
    cursor::Cursor,
    error::Result,
    macros::{self, Bindings, Parameter},
    pass::Pass,
    source::Span,
    statement::Statement,
    units::Units,
};
use crate::limits::{NESTING, STATEMENT_BYTES};

/// What a statement or a round costs besides its text, so that empty ones are limited too.
const OVERHEAD_BYTES: u64 = 8;
/// What an `.include` costs besides its text.
const INCLUDE_BYTES: usize = 1024;

/// What `.include` can reach.
pub struct Files<'a> {
    pub units: &'a Units,
    /// The statements of each text.
    pub statements: FxHashMap<usize, Vec<Statement<'a>>>,
    /// How much text macros, repetition and `.include` may make.
    pub room: u64,
}

/// Feeds the statements of one file to the pass.
pub fn run(pass: &mut Pass, statements: &[Statement], files: &Files) {
    let mut expander =
        Expander { pass, files, macros: FxHashMap::default(), calls: 0, depth: 0, ended: false };
    let _ = expander.block(statements);
}

struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<Vec<u8>>,
}

struct Expander<'a> {
    pass: &'a mut Pass,
    files: &'a Files<'a>,
    macros: FxHashMap<String, Rc<Macro>>,
    /// The value of `\@`.
    calls: u64,
    depth: usize,
    /// Whether `.end` has ended the file.
    ended: bool,
}

/// An open `.if`.
struct Conditional {
    span: Span,
    active: bool,
    /// Whether no later branch may be taken.
    decided: bool,
}

/// Reads the word after any labels, in lower case. A name that is being assigned is no keyword.
fn keyword(cursor: &mut Cursor) -> String {
    while cursor.label().is_some() {}
    let name = cursor.name().filter(|_| cursor.peek() != Some(b'='));
    name.unwrap_or_default().to_ascii_lowercase()
}

/// Takes the statements up to the matching `close`, and the labels before it.
fn body<'s>(
    rest: &mut &'s [Statement],
    opens: &[&str],
    close: &'static str,
    span: Span,
) -> Result<Vec<(&'s [u8], Span)>> {
    let (all, mut depth) = (std::mem::take(rest), 1);
    for (index, statement) in all.iter().enumerate() {
        let word = keyword(&mut Cursor::new(statement));
        depth += usize::from(opens.contains(&&*word));
        depth -= usize::from(word == close);
        if depth == 0 {
            *rest = &all[index + 1..];
            let mut cursor = Cursor::new(statement);
            while cursor.label().is_some() {}
            let labels = &statement.text[..statement.text.len() - cursor.rest().len()];
            let lines = all[..index].iter().map(|line| (&*line.text, line.span));
            return Ok(lines
                .chain((!labels.is_empty()).then_some((labels, statement.span)))
                .collect());
        }
    }
    Err(span.error(Cause::Unclosed(close)))
}

impl Expander<'_> {
    /// Runs statements; breaks at `.exitm`.
    fn block(&mut self, mut rest: &[Statement]) -> ControlFlow<()> {
        let mut open: Vec<Conditional> = Vec::new();
        while let [statement, after @ ..] = rest {
            if self.pass.abandoned || self.ended {
                return ControlFlow::Break(());
            }
            rest = after;
            let active = open.last().is_none_or(|conditional| conditional.active);
            let mut cursor = Cursor::new(statement);
            if active {
                self.pass.labels(&mut cursor);
            }
            let (mut whole, span) = (cursor, statement.span);
            let word = keyword(&mut cursor);
            let result = match &*word {
                ".else" | ".elseif" | ".endif" => self.branch(&word, &mut cursor, &mut open, span),
                _ if word.starts_with(".if") => {
                    let holds =
                        if active { self.condition(&word, &mut cursor, span) } else { Ok(false) };
                    let taken = matches!(holds, Ok(true));
                    open.push(Conditional { span, active: taken, decided: taken || !active });
                    holds.map(drop)
                }
                _ if !active => Ok(()),
                ".rept" | ".irp" | ".irpc" => {
                    match self.repeat(&word, &mut cursor, &mut rest, span) {
                        Ok(flow) => Ok(flow?),
                        Err(error) => Err(error),
                    }
                }
                ".include" => self.include(&mut cursor, span),
                ".macro" => self.define(&mut cursor, &mut rest, span),
                ".purgem" => cursor.expect_name().map(|(name, _)| {
                    self.macros.remove(&name.to_ascii_lowercase());
                }),
                ".exitm" if self.depth > 0 => return ControlFlow::Break(()),
                ".endr" | ".endm" | ".exitm" => Err(span.error(Cause::EndsNothing(word))),
                ".end" => {
                    self.ended = true;
                    Ok(())
                }
                _ => match self.macros.get(&word).cloned() {
                    Some(called) => self.call(&called, &mut cursor, span),
                    None => self.pass.statement(&mut whole),
                },
            };
            self.pass.report(result);
            self.pass.check_size(span);
        }
        if let Some(conditional) = open.first().filter(|_| !self.pass.abandoned) {
            self.pass.report(Err(conditional.span.error(Cause::Unclosed(".endif"))));
        }
        ControlFlow::Continue(())
    }

    fn include(&mut self, cursor: &mut Cursor, span: Span) -> Result<()> {
        let (files, name) = (self.files, cursor.string()?);
        cursor.expect_end()?;
        let found = (files.units.included.get(&(span.file as usize, name)))
            .ok_or_else(|| span.error(Cause::IncludeFromMacro))?;
        let file = found.as_ref().map_err(|cause| span.error(cause.clone()))?;
        self.check_depth(Cause::IncludesTooDeep, span)?;
        self.charge(files.units.clean[file].len() + INCLUDE_BYTES, span)?;
        self.depth += 1;
        let _ = self.block(&files.statements[file]);
        self.depth -= 1;
        Ok(())
    }

    fn condition(&mut self, word: &str, cursor: &mut Cursor, span: Span) -> Result<bool> {
        let holds = match word {
            ".ifdef" | ".ifndef" | ".ifnotdef" => {
                self.pass.symbols.is_defined(&cursor.expect_name()?.0) == (word == ".ifdef")
            }
            ".ifb" | ".ifnb" => return Ok(cursor.at_end() == (word == ".ifb")),
            ".ifc" | ".ifnc" | ".ifeqs" | ".ifnes" => {
                let same = macros::argument(cursor) == macros::argument(cursor);
                same != word.starts_with(".ifn")
            }
            ".if" | ".ifne" | ".elseif" => self.pass.number(cursor)? != 0,
            ".ifeq" => self.pass.number(cursor)? == 0,
            ".ifgt" => self.pass.number(cursor)? > 0,
            ".ifge" => self.pass.number(cursor)? >= 0,
            ".iflt" => self.pass.number(cursor)? < 0,
            ".ifle" => self.pass.number(cursor)? <= 0,
            _ => return Err(span.error(Cause::Unknown("directive", word.to_owned()))),
        };
        cursor.expect_end().map(|()| holds)
    }

    fn branch(
        &mut self,
        word: &str,
        cursor: &mut Cursor,
        open: &mut Vec<Conditional>,
        span: Span,
    ) -> Result<()> {
        let last =
            open.last_mut().ok_or_else(|| span.error(Cause::Unopened(word.to_owned(), ".if")))?;
        if word == ".endif" {
            open.pop();
        } else {
            last.active =
                !last.decided && (word == ".else" || self.condition(word, cursor, span)?);
            last.decided |= last.active;
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        word: &str,
        cursor: &mut Cursor,
        rest: &mut &[Statement],
        span: Span,
    ) -> Result<ControlFlow<()>> {
        let body = body(rest, &[".rept", ".irp", ".irpc"], ".endr", span)?;
        let rounds: Box<dyn Iterator<Item = Bindings>> = if word == ".rept" {
            let count = self.pass.count(cursor)?;
            cursor.expect_end()?;
            let round: u64 = body.iter().map(|(text, _)| text.len() as u64 + OVERHEAD_BYTES).sum();
            self.check_room(count.saturating_mul(round + OVERHEAD_BYTES), span)?;
            Box::new((0..count).map(|_| Bindings::new()))
        } else {
            let name = cursor.expect_name()?.0.into_owned();
            cursor.eat(",");
            let mut values = vec![macros::argument(cursor)];
            while !cursor.at_end() {
                values.push(macros::argument(cursor));
            }
            if word == ".irpc" {
                values = values.concat().into_iter().map(|byte| vec![byte]).collect();
            }
            Box::new(values.into_iter().map(move |value| vec![(name.clone(), value)]))
        };
        for bindings in rounds {
            if self.expand(body.iter().copied(), &bindings, span)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn define(&mut self, cursor: &mut Cursor, rest: &mut &[Statement], span: Span) -> Result<()> {
        let body = body(rest, &[".macro"], ".endm", span)?;
        let body = body.iter().map(|(text, _)| text.to_vec()).collect();
        let name = cursor.expect_name()?.0.to_ascii_lowercase();
        if self.macros.contains_key(&name) {
            return Err(span.error(Cause::MacroDefinedTwice(name)));
        }
        self.macros.insert(name, Rc::new(Macro { parameters: macros::parameters(cursor)?, body }));
        Ok(())
    }

    /// What a macro makes belongs to the line that calls it.
    fn call(&mut self, called: &Macro, cursor: &mut Cursor, span: Span) -> Result<()> {
        let mut bindings = macros::bind(&called.parameters, cursor, span)?;
        bindings.push(("@".to_owned(), self.calls.to_string().into_bytes()));
        self.calls += 1;
        self.expand(called.body.iter().map(|text| (&text[..], span)), &bindings, span).map(drop)
    }

    /// Runs one copy of a body.
    fn expand<'t>(
        &mut self,
        lines: impl Iterator<Item = (&'t [u8], Span)>,
        bindings: &Bindings,
        span: Span,
    ) -> Result<ControlFlow<()>> {
        self.check_depth(Cause::MacrosTooDeep, span)?;
        let bound: usize = bindings.iter().map(|(name, value)| name.len() + value.len()).sum();
        self.charge(bound, span)?;
        let mut statements = Vec::new();
        for (line, origin) in lines {
            let text = macros::substitute(line, bindings, STATEMENT_BYTES);
            self.charge(text.len().max(line.len()), span)?;
            let statement = Statement { text: Cow::Owned(text), span: origin };
            statement.check_length()?;
            statements.push(statement);
        }
        self.depth += 1;
        let flow = self.block(&statements);
        self.depth -= 1;
        Ok(flow)
    }

    fn check_depth(&mut self, cause: Cause, span: Span) -> Result<()> {
        if self.depth == NESTING {
            self.pass.abandoned = true;
            return Err(span.error(cause));
        }
        Ok(())
    }

    fn charge(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.pass.expanded_bytes += bytes as u64 + OVERHEAD_BYTES;
        self.check_room(0, span)
    }

    fn check_room(&mut self, bytes: u64, span: Span) -> Result<()> {
        if self.pass.expanded_bytes.saturating_add(bytes) > self.files.room {
            self.pass.abandoned = true;
            return Err(span.error(Cause::TooMuchExpansion(self.files.room as usize)));
        }
        Ok(())
    }
}
