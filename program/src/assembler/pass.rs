//! One pass over the statements: defines labels and lays out bytes.

use sparcwalk_isa::Arch;

use super::{
    cursor::Cursor,
    error::{Diagnostic, MAX_ERRORS, Result},
    expression::{Expr, Fault},
    expression_parser, mnemonic,
    operand::Written,
    sections::{Class, Place, Sections},
    select::Target,
    source::Span,
    symbols::Symbols,
    synthetic,
};

/// Bytes that wait for an address or a later definition.
pub enum Fixup {
    Instruction(Written),
    Integer { value: Expr, size: usize },
}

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
    /// Whether a limit ended the pass early, so that names may be missing.
    pub abandoned: bool,
}

impl Pass {
    pub fn new(arch: Option<Arch>, guesses: Vec<i64>) -> Pass {
        Pass {
            target: Target::new(arch),
            symbols: Symbols::default(),
            sections: Sections::new(),
            fixups: Vec::new(),
            code: Vec::new(),
            guessed: Vec::new(),
            guesses,
            errors: Vec::new(),
            expanded_bytes: 0,
            abandoned: false,
        }
    }

    pub fn begin_file(&mut self) {
        self.symbols.begin_file();
        self.sections.begin_file();
    }

    pub fn report(&mut self, result: Result<()>) {
        self.errors.extend(result.err());
        self.abandoned |= self.errors.len() >= MAX_ERRORS;
    }

    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        expression_parser::parse(cursor, &mut self.symbols, self.sections.here())
    }

    /// The value of an expression that decides the layout. The link checks any guess.
    pub fn value_now(&mut self, value: Expr) -> Result<i64> {
        match value.number(&self.symbols) {
            Ok(number) => Ok(number),
            Err(Fault::DivisionByZero) => Err(value.span.error("division by zero")),
            Err(_) => {
                let guess = self.guesses.get(self.guessed.len()).copied().unwrap_or(0);
                self.guessed.push((value, guess));
                Ok(guess)
            }
        }
    }

    pub fn number(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let value = self.expression(cursor)?;
        self.value_now(value)
    }

    /// A size or a number of repetitions.
    pub fn count(&mut self, cursor: &mut Cursor) -> Result<u64> {
        let start = *cursor;
        let number = self.number(cursor)?;
        let negative = |_| cursor.since(start).error(format!("{number} is a negative amount"));
        number.try_into().map_err(negative)
    }

    pub fn labels(&mut self, cursor: &mut Cursor) {
        while let Some((name, span)) = cursor.label() {
            let defined = self.symbols.define_label(&name, span, self.sections.here());
            self.report(defined);
        }
    }

    /// Takes a statement whose labels have been read.
    pub fn statement(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.at_end() {
            return Ok(());
        }
        let start = *cursor;
        let name =
            cursor.name().ok_or_else(|| start.expected("a label, instruction or directive"))?;
        let span = cursor.since(start);
        if cursor.eat("=") {
            self.assign(&name, span, cursor)?;
        } else if name.starts_with('.') {
            self.directive(&name.to_ascii_lowercase(), span, cursor)?;
        } else {
            self.instruction(name.to_ascii_lowercase(), span, cursor)?;
        }
        cursor.expect_end()
    }

    pub fn assign(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Result<()> {
        let value = self.expression(cursor)?;
        if name == "." { self.move_to(value, 0) } else { self.symbols.assign(name, span, value) }
    }

    fn instruction(&mut self, name: String, span: Span, cursor: &mut Cursor) -> Result<()> {
        if mnemonic::candidates(&name).is_empty() && !synthetic::names().any(|n| n == name) {
            let error = span.error(format!("unknown instruction `{name}`"));
            return Err(error.suggest(&name, mnemonic::names().chain(synthetic::names())));
        }
        let class = self.sections.class();
        if !class.has_bytes() {
            let why = if class == Class::Zero { "holds only zeros" } else { "is not loaded" };
            let message = format!("section `{}` {why}", self.sections.section().name);
            return Err(span.error(message).help("put instructions in `.text`"));
        }
        let gap = self.sections.gap_to(4);
        if gap != 0 {
            // Padding keeps the instructions that follow from failing too.
            self.sections.emit(&[0], gap, span)?;
            let error = span.error("this instruction is not on a 4-byte boundary");
            return Err(error.help("put `.align 4` before it and its label"));
        }
        let written = self.written(name, span, cursor)?;
        for real in synthetic::expand(written, &self.symbols, self.target.requested())? {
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
