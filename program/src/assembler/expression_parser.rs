//! Parses expressions, with the precedence of GNU as.

use sparcwalk_isa::{Operand, named_constant};

use super::{
    cursor::Cursor,
    error::Result,
    expression::{Binary, Expr, Term, Unary},
    sections::Place,
    source::Span,
    symbols::Symbols,
};

const MAX_NESTING: usize = 100;

/// Spelling and precedence; a longer spelling comes before its prefix.
const OPERATORS: &[(&str, u8, Binary)] = &[
    ("<<", 6, Binary::ShiftLeft),
    (">>", 6, Binary::ShiftRight),
    ("==", 3, Binary::Equal),
    ("<>", 3, Binary::NotEqual),
    ("<=", 3, Binary::LessOrEqual),
    (">=", 3, Binary::GreaterOrEqual),
    ("&&", 2, Binary::Both),
    ("||", 1, Binary::Either),
    ("*", 6, Binary::Multiply),
    ("/", 6, Binary::Divide),
    ("%", 6, Binary::Remainder),
    ("|", 5, Binary::Or),
    ("&", 5, Binary::And),
    ("^", 5, Binary::Xor),
    ("+", 4, Binary::Add),
    ("-", 4, Binary::Subtract),
    ("<", 3, Binary::Less),
    (">", 3, Binary::Greater),
];

/// Each `%name(x)`: whether it measures `x` from here, and the part that it takes.
const PARTS: &[(&str, bool, Option<Unary>)] = &[
    ("%hi", false, Some(Unary::HI)),
    ("%lo", false, Some(Unary::LO)),
    ("%hh", false, Some(Unary::HH)),
    ("%uhi", false, Some(Unary::HH)),
    ("%hm", false, Some(Unary::HM)),
    ("%ulo", false, Some(Unary::HM)),
    ("%lm", false, Some(Unary::HI)),
    ("%h44", false, Some(Unary::Bits { low: 22, width: 22 })),
    ("%m44", false, Some(Unary::Bits { low: 12, width: 10 })),
    ("%l44", false, Some(Unary::Bits { low: 0, width: 12 })),
    ("%hix", false, Some(Unary::Hix)),
    ("%lox", false, Some(Unary::Lox)),
    ("%pc22", true, Some(Unary::HI)),
    ("%pc10", true, Some(Unary::LO)),
    ("%r_disp32", true, None),
    ("%r_disp64", true, None),
];

/// Parses one expression; `here` is the value of `.`.
pub fn parse(cursor: &mut Cursor, symbols: &mut Symbols, here: Place) -> Result<Expr> {
    let start = *cursor;
    let mut parser = Parser { cursor: start, symbols, here, terms: Vec::new() };
    parser.binary(0, 0)?;
    *cursor = parser.cursor;
    Ok(Expr { terms: parser.terms, span: cursor.since(start) })
}

/// Whether a register comes next.
pub fn at_register(mut cursor: Cursor) -> bool {
    cursor.marked_word(b"%").is_some_and(|name| Operand::register_named(&name, false).is_some())
}

struct Parser<'a, 'b> {
    cursor: Cursor<'a>,
    symbols: &'b mut Symbols,
    here: Place,
    terms: Vec<Term>,
}

impl Parser<'_, '_> {
    fn binary(&mut self, above: u8, depth: usize) -> Result<()> {
        self.unary(depth)?;
        while let Some((precedence, operator)) = self.operator(above) {
            self.binary(precedence, depth)?;
            self.terms.push(Term::Binary(operator));
        }
        Ok(())
    }

    /// The `+` of `4 + %o0` and the `%` of a register belong to the operand, not the expression.
    fn operator(&mut self, above: u8) -> Option<(u8, Binary)> {
        if matches!(self.cursor.peek()?, b',' | b']' | b')') || at_register(self.cursor) {
            return None;
        }
        self.cursor.attempt(|ahead| {
            let &(_, precedence, operator) = OPERATORS.iter().find(|(text, ..)| ahead.eat(text))?;
            let adds_register = operator == Binary::Add && at_register(*ahead);
            (precedence > above && !adds_register).then_some((precedence, operator))
        })
    }

    fn unary(&mut self, depth: usize) -> Result<()> {
        let start = self.cursor;
        if depth > MAX_NESTING {
            return Err(start.expected(&format!("at most {MAX_NESTING} levels of nesting")));
        }
        for (sign, operator) in [("-", Some(Unary::Negate)), ("~", Some(Unary::Not)), ("+", None)] {
            if self.cursor.eat(sign) {
                self.unary(depth + 1)?;
                self.terms.extend(operator.map(Term::Unary));
                return Ok(());
            }
        }
        if self.cursor.peek() == Some(b'(') {
            return self.parenthesised(depth);
        }
        if let Some(name) = self.cursor.marked_word(b"%") {
            return self.part(&name, self.cursor.since(start), depth);
        }
        let term = if let Some(byte) = self.cursor.character() {
            Term::Value(i64::from(byte).into())
        } else if let Some(name) = self.cursor.marked_word(b"#") {
            let unknown = || self.cursor.since(start).error(format!("unknown constant `{name}`"));
            Term::Value(i64::from(named_constant(&name).ok_or_else(unknown)?).into())
        } else {
            let word = self.cursor.word().ok_or_else(|| start.expected("a number or a name"))?;
            self.word(&word, self.cursor.since(start))?
        };
        self.terms.push(term);
        Ok(())
    }

    fn parenthesised(&mut self, depth: usize) -> Result<()> {
        self.cursor.expect("(")?;
        self.binary(0, depth + 1)?;
        self.cursor.expect(")")
    }

    fn part(&mut self, name: &str, span: Span, depth: usize) -> Result<()> {
        let known = PARTS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let Some(&(_, relative, part)) = known else {
            return Err(if Operand::register_named(name, false).is_some() {
                span.error(format!("expected a constant, not the register `{name}`"))
            } else if name.starts_with("%gdop") || name.starts_with("%got") {
                span.error(format!("`{name}` needs a global offset table"))
                    .help("compile with -fno-pie")
            } else if self.cursor.peek() == Some(b'(') {
                let known = PARTS.iter().map(|(known, ..)| *known);
                span.error(format!("unknown operator `{name}`")).suggest(name, known)
            } else {
                span.error(format!("unknown register `{name}`"))
                    .help("integer registers are %g0-%g7, %o0-%o7, %l0-%l7, %i0-%i7, %sp and %fp")
            });
        };
        self.parenthesised(depth)?;
        if relative {
            self.terms.extend([Term::Value(self.here.into()), Term::Binary(Binary::Subtract)]);
        }
        self.terms.extend(part.map(Term::Unary));
        Ok(())
    }

    fn word(&mut self, word: &str, span: Span) -> Result<Term> {
        if word == "." {
            return Ok(Term::Value(self.here.into()));
        }
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(Term::Symbol(self.symbols.refer(word, span)));
        }
        let local = |direction: [char; 2]| word.strip_suffix(direction)?.parse::<u64>().ok();
        if let Some(number) = local(['f', 'F']) {
            return Ok(Term::Symbol(self.symbols.next_local(number, span)));
        }
        if let Some(number) = local(['b', 'B']) {
            let missing = || span.error(format!("there is no label `{number}:` before this"));
            return self.symbols.last_local(number).map(Term::Symbol).ok_or_else(missing);
        }
        let (digits, radix, kind) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16, "a hexadecimal"),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2, "a binary"),
            [b'0', _, ..] => (word, 8, "an octal"),
            _ => (word, 10, "a decimal"),
        };
        let number = u64::from_str_radix(digits, radix)
            .map_err(|_| span.error(format!("`{word}` is not {kind} number of up to 64 bits")))?;
        Ok(Term::Value((number as i64).into()))
    }
}
