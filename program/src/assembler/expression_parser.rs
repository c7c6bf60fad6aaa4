//! Parses expressions, with the precedence of GNU as or of C.

use sparcwalk_isa::{Operand, Reg, named_constant};

use super::{
    cause::Cause,
    cursor::Cursor,
    error::{Diagnostic, Result},
    expression::{Binary, Expr, Term, Unary},
    sections::Place,
    source::Span,
    symbols::Symbols,
};
use crate::limits::NESTING;

/// Whose order of operators holds.
#[derive(Clone, Copy)]
pub enum Precedence {
    Gnu,
    C,
}

/// Spelling, and rank under each [`Precedence`]; a longer spelling comes before its prefix.
const OPERATORS: &[(&str, [u8; 2], Binary)] = &[
    ("<<", [6, 8], Binary::ShiftLeft),
    (">>", [6, 8], Binary::ShiftRight),
    ("==", [3, 6], Binary::Equal),
    ("<>", [3, 6], Binary::NotEqual),
    ("<=", [3, 7], Binary::LessOrEqual),
    (">=", [3, 7], Binary::GreaterOrEqual),
    ("&&", [2, 2], Binary::Both),
    ("||", [1, 1], Binary::Either),
    ("*", [6, 10], Binary::Multiply),
    ("/", [6, 10], Binary::Divide),
    ("%", [6, 10], Binary::Remainder),
    ("|", [5, 3], Binary::Or),
    ("&", [5, 5], Binary::And),
    ("^", [5, 4], Binary::Xor),
    ("+", [4, 9], Binary::Add),
    ("-", [4, 9], Binary::Subtract),
    ("<", [3, 7], Binary::Less),
    (">", [3, 7], Binary::Greater),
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
    // `offset_table` turns the symbols of these into offsets.
    ("%gdop_hix22", false, Some(Unary::HI)),
    ("%gdop_lox10", false, Some(Unary::LO)),
    ("%got22", false, Some(Unary::HI)),
    ("%got10", false, Some(Unary::LO)),
    ("%got13", false, None),
    ("%r_disp32", true, None),
    ("%r_disp64", true, None),
];

/// Parses one expression; `here` is the value of `.`.
pub fn parse(
    cursor: &mut Cursor,
    symbols: &mut Symbols,
    here: Place,
    order: Precedence,
) -> Result<Expr> {
    let start = *cursor;
    let mut parser = Parser { cursor: start, symbols, here, order, terms: Vec::with_capacity(1) };
    parser.binary(0, 0)?;
    *cursor = parser.cursor;
    parser.terms.shrink_to_fit();
    Ok(Expr { terms: parser.terms, span: cursor.since(start) })
}

/// Whether a register comes next.
pub fn at_register(mut cursor: Cursor) -> bool {
    cursor.marked_word(b"%").is_some_and(|name| Operand::register_named(&name, false).is_some())
}

/// Takes a register that is written as `%8`. After an operand, that is a remainder.
pub fn numbered_register(cursor: &mut Cursor) -> Option<Reg> {
    cursor.attempt(|ahead| {
        let name = ahead.marked_word(b"%")?;
        format!("%r{}", name[1..].parse::<u8>().ok()?).parse().ok()
    })
}

fn unknown_register(name: &str, span: Span) -> Diagnostic {
    let error = span.error(Cause::Unknown("register", name.to_owned()));
    // A digit that looks like a letter, or the other way round.
    let meant: String = (name.chars().enumerate())
        .map(|(index, sign)| match (index, sign) {
            (1, '0') => 'o',
            (1, '1') => 'l',
            (2, 'o' | 'O') => '0',
            (2, 'l' | 'I') => '1',
            _ => sign,
        })
        .collect();
    match Operand::register_named(&meant, false) {
        Some(_) => error.help(format!("did you mean `{meant}`?")),
        None if name.ends_with("_r") => {
            error.help(format!("name it first, in a .m file: `define({}, l0)`", &name[1..]))
        }
        None => error.help("integer registers are %g0-%g7, %o0-%o7, %l0-%l7, %i0-%i7, %sp and %fp"),
    }
}

struct Parser<'a, 'b> {
    cursor: Cursor<'a>,
    symbols: &'b mut Symbols,
    here: Place,
    order: Precedence,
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
            let &(_, ranks, operator) = OPERATORS.iter().find(|(text, ..)| ahead.eat(text))?;
            let precedence = ranks[self.order as usize];
            let adds_register = operator == Binary::Add
                && (at_register(*ahead) || numbered_register(&mut { *ahead }).is_some());
            (precedence > above && !adds_register).then_some((precedence, operator))
        })
    }

    fn unary(&mut self, depth: usize) -> Result<()> {
        let start = self.cursor;
        if depth > NESTING {
            return Err(start.next_token().error(Cause::ExpressionTooDeep));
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
            let unknown =
                || self.cursor.since(start).error(Cause::Unknown("constant", name.to_string()));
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
                span.error(Cause::RegisterAsConstant(name.to_owned()))
            } else if ["%tle_", "%tie_", "%tgd_", "%tld"].iter().any(|it| name.starts_with(it)) {
                span.thread_local_error()
            } else if self.cursor.peek() == Some(b'(') {
                let known = PARTS.iter().map(|(known, ..)| *known);
                span.error(Cause::Unknown("operator", name.to_owned())).suggest(name, known)
            } else {
                unknown_register(name, span)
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
            let missing = || span.error(Cause::NoLabelBefore(number));
            return self.symbols.last_local(number).map(Term::Symbol).ok_or_else(missing);
        }
        let (digits, radix, kind) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16, "a hexadecimal"),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2, "a binary"),
            [b'0', _, ..] => (word, 8, "an octal"),
            _ => (word, 10, "a decimal"),
        };
        let number = u64::from_str_radix(digits, radix)
            .map_err(|_| span.error(Cause::BadNumber(word.to_owned(), kind)))?;
        Ok(Term::Value((number as i64).into()))
    }
}
