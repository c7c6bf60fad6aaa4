//! One pass over the statements: defines labels and lays out bytes.

use std::{collections::BTreeMap, ops::Range};

use sparcwalk_isa::Arch;

use super::{
    cause::Cause,
    cursor::Cursor,
    error::{Diagnostic, Result},
    expression::{Expr, Fault, SymbolId},
    expression_parser::{self, Precedence},
    mnemonic,
    offset_table::OffsetTable,
    operand::Written,
    sections::{Class, Place, Sections},
    select::Target,
    source::{Dialect, Span},
    symbols::Symbols,
    synthetic,
};
use crate::{
    elf::Field,
    limits::{EXPRESSION_TERMS, LINK_ITEMS, REPORTS, SECTIONS},
};

/// Bytes that wait for an address or a later definition.
pub enum Fixup {
    Instruction(Written),
    Integer {
        value: Expr,
        size: usize,
    },
    /// A relocation of an object file.
    Field {
        value: Expr,
        field: Field,
    },
}

#[derive(Default)]
pub struct Pass {
    pub target: Target,
    pub symbols: Symbols,
    pub sections: Sections,
    pub fixups: Vec<(Place, Fixup)>,
    /// Each instruction, and the statement that it came from.
    pub code: Vec<(Place, Span)>,
    /// Expressions that decided the layout before they had a value, each with the value assumed.
    pub guessed: Vec<(Expr, i64)>,
    /// What the previous pass found those expressions to be.
    guesses: Vec<i64>,
    pub errors: Vec<Diagnostic>,
    /// How much text macros and repetitions have made.
    pub expanded_bytes: u64,
    /// How many terms the expressions with an operator have had.
    terms: usize,
    /// Whether a limit ended the pass early, so that names may be missing.
    pub abandoned: bool,
    pub warnings: Vec<Diagnostic>,
    /// How the current file is read.
    pub dialect: Dialect,
    /// The stretches of `code` that a compiler wrote.
    pub compiled: Vec<Range<usize>>,
    /// The first section and the first instruction of the current file.
    file_start: (usize, usize),
    /// The labels that nothing has followed yet.
    pub fresh_labels: Vec<SymbolId>,
    /// For each section of the file, where its last delay slot lies, and whose it is.
    pub last_transfers: BTreeMap<usize, (u64, Span)>,
    /// Expressions that C and GNU as group differently, as each of them does.
    pub regrouped: Vec<[Expr; 2]>,
    pub offset_table: OffsetTable,
}

impl Pass {
    pub fn new(arch: Option<Arch>, guesses: Vec<i64>) -> Pass {
        Pass { target: Target::new(arch), guesses, ..Pass::default() }
    }

    pub fn begin_file(&mut self, dialect: Dialect) {
        (self.dialect, self.file_start) = (dialect, (self.sections.all.len(), self.code.len()));
        self.fresh_labels.clear();
        self.symbols.begin_file();
        self.sections.begin_file();
    }

    pub fn end_file(&mut self) {
        let closed = self.close_slots();
        self.report(closed);
        let (first_section, first_instruction) = self.file_start;
        if self.dialect.is_compiled {
            self.compiled.push(first_instruction..self.code.len());
        } else if self.dialect.is_course {
            // Coursework takes it for granted that a section starts on a boundary.
            for section in &mut self.sections.all[first_section..] {
                section.alignment = section.alignment.max(8);
            }
        }
    }

    pub fn report(&mut self, result: Result<()>) {
        self.errors.extend(result.err());
        self.abandoned |= self.errors.len() >= REPORTS;
    }

    /// Ends the pass if the statement at `span` has left too much for the link.
    pub fn check_size(&mut self, span: Span) {
        let items = self.symbols.entries.len() + self.fixups.len() + self.guessed.len();
        let counts = [
            (items, LINK_ITEMS, "symbols and uses of addresses"),
            (self.terms, EXPRESSION_TERMS, "terms in its expressions"),
            (self.sections.all.len(), SECTIONS, "sections"),
        ];
        let passed = counts.into_iter().find(|(count, limit, _)| count > limit);
        if let Some((_, limit, what)) = passed.filter(|_| !self.abandoned) {
            self.errors.push(span.error(Cause::TooMany(limit, what)));
            self.abandoned = true;
        }
    }

    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        let (mut again, here) = (*cursor, self.sections.here());
        let by_gnu = expression_parser::parse(cursor, &mut self.symbols, here, Precedence::Gnu)?;
        if by_gnu.terms.len() > 1 {
            self.terms += by_gnu.terms.len();
        }
        // One operator cannot be grouped in two ways.
        if !self.dialect.is_course || by_gnu.terms.len() < 5 {
            return Ok(by_gnu);
        }
        let by_c = expression_parser::parse(&mut again, &mut self.symbols, here, Precedence::C)?;
        if by_c.terms != by_gnu.terms {
            self.regrouped.push([by_c.clone(), by_gnu]);
        }
        Ok(by_c)
    }

    /// The value of an expression that decides the layout. The link checks any guess.
    pub fn value_now(&mut self, value: Expr) -> Result<i64> {
        match value.number(&self.symbols) {
            Ok(number) => Ok(number),
            Err(Fault::DivisionByZero) => Err(value.span.error(Cause::DivisionByZero)),
            Err(_) => {
                let guess = self.guesses.get(self.guessed.len()).copied().unwrap_or(0);
                self.guessed.push((value, guess));
                Ok(guess)
            }
        }
    }

    /// Lays out an integer whose value the link fills in.
    pub fn emit_later(&mut self, value: Expr, size: usize, span: Span) -> Result<()> {
        let here = self.sections.here();
        self.sections.emit(&[0], size as u64, span)?;
        self.fixups.push((here, Fixup::Integer { value, size }));
        Ok(())
    }

    pub fn number(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let value = self.expression(cursor)?;
        self.value_now(value)
    }

    /// A size or a number of repetitions.
    pub fn count(&mut self, cursor: &mut Cursor) -> Result<u64> {
        let start = *cursor;
        let number = self.number(cursor)?;
        let negative = |_| cursor.since(start).error(Cause::Negative(number));
        number.try_into().map_err(negative)
    }

    pub fn labels(&mut self, cursor: &mut Cursor) {
        while let Some((name, span)) = cursor.label().filter(|_| !self.abandoned) {
            let defined = self.symbols.define_label(&name, span, self.sections.here());
            self.fresh_labels.extend(defined.as_ref().ok());
            self.report(defined.map(drop));
        }
    }

    /// Takes a statement whose labels have been read.
    pub fn statement(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.at_end() {
            return Ok(());
        }
        let start = *cursor;
        let name = cursor.name().ok_or_else(|| {
            let error = start.expected("a label, instruction or directive");
            if start.peek() == Some(b'"') {
                error.help("put `.asciz` before a string")
            } else {
                error
            }
        })?;
        let span = cursor.since(start);
        let before = self.sections.here();
        if cursor.eat("=") {
            self.fresh_labels.clear();
            self.assign(&name, span, cursor)?;
        } else if name.starts_with('.') {
            self.directive(&name.to_ascii_lowercase(), span, cursor)?;
        } else {
            self.instruction(name.to_ascii_lowercase(), span, cursor)?;
        }
        if self.sections.here() != before && !name.eq_ignore_ascii_case(".align") {
            self.fresh_labels.clear();
        }
        cursor.expect_end()
    }

    pub fn assign(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Result<()> {
        let value = self.expression(cursor)?;
        if name == "." { self.move_to(value, 0) } else { self.symbols.assign(name, span, value) }
    }

    fn instruction(&mut self, name: String, span: Span, cursor: &mut Cursor) -> Result<()> {
        if !synthetic::is_instruction(&name) {
            let error = span.error(Cause::Unknown("instruction", name.clone()));
            return Err(error.suggest(&name, mnemonic::names().chain(synthetic::names())));
        }
        let class = self.sections.class();
        if !class.has_bytes() {
            let why =
                if class == Class::Zero { Cause::CodeAmongZeros } else { Cause::CodeNotLoaded };
            let cause = why(self.sections.section().name.clone());
            return Err(span.error(cause).help("put instructions in `.text`"));
        }
        self.admit_code();
        let is_labelled = !self.fresh_labels.is_empty();
        self.align_itself(4, span)?;
        let gap = self.sections.gap_to(4);
        if gap != 0 {
            // Padding keeps the instructions that follow from failing too.
            self.sections.emit(&[0], gap, span)?;
            let error = span.error(Cause::MisalignedInstruction);
            return Err(error.help("put `.align 4` before it and its label"));
        }
        let mut written = self.written(name, span, cursor)?;
        if self.dialect.is_pic {
            self.go_through_table(&mut written);
        }
        self.shorten_set(&mut written)?;
        let reals = synthetic::expand(written, &self.symbols, self.target.requested())?;
        self.watch_slot(&reals, is_labelled, span);
        for real in reals {
            let here = self.sections.here();
            self.sections.emit(&[0; 4], 1, span)?;
            self.code.push((here, span));
            match self.target.encode(&real, here.into(), &self.symbols) {
                Ok(word) => self.sections.patch(here, &word?.to_be_bytes()),
                Err(_) => self.fixups.push((here, Fixup::Instruction(real))),
            }
        }
        Ok(())
    }
}
