//! `eval`: the integer expressions of C, in 32 bits.

use crate::{
    assembler::cause::NumberError,
    limits::{M4_EVAL_WIDTH, NESTING},
};

type Result<T> = std::result::Result<T, NumberError>;

/// Spelling and precedence; a longer spelling comes before its prefix.
const OPERATORS: &[(&str, u8)] = &[
    ("**", 11),
    ("<<", 8),
    (">>", 8),
    ("<=", 7),
    (">=", 7),
    ("==", 6),
    ("!=", 6),
    ("&&", 2),
    ("||", 1),
    ("*", 10),
    ("/", 10),
    ("%", 10),
    ("+", 9),
    ("-", 9),
    ("<", 7),
    (">", 7),
    ("&", 5),
    ("^", 4),
    ("|", 3),
];

/// A number, or nothing after a division by zero, which `&&` and `||` may yet discard.
type Value = Option<i32>;

pub fn evaluate(text: &[u8]) -> Result<i32> {
    let text = String::from_utf8_lossy(text);
    let mut parser = Parser(text.trim());
    if parser.0.is_empty() {
        return Ok(0);
    }
    match parser.binary(0, 0).filter(|_| parser.0.is_empty()) {
        Some(value) => value.ok_or(NumberError::DivisionByZero),
        None => Err(NumberError::NotAnExpression(text.trim().to_owned())),
    }
}

pub fn in_radix(number: i32, radix: i32, width: i32) -> Result<Vec<u8>> {
    if !(2..=36).contains(&radix) || !(0..=M4_EVAL_WIDTH).contains(&width) {
        return Err(NumberError::BadFormat);
    }
    let (mut rest, radix, mut digits) = (number.unsigned_abs(), radix as u32, Vec::new());
    while rest != 0 || digits.len() < width.max(1) as usize {
        digits.extend(char::from_digit(rest % radix, radix).map(|digit| digit as u8));
        rest /= radix;
    }
    digits.extend((number < 0).then_some(b'-'));
    digits.reverse();
    Ok(digits)
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let (a, b) = match (operator, left?) {
        ("&&", 0) => return Some(0),
        ("||", a) if a != 0 => return Some(1),
        (_, a) => (a, right?),
    };
    Some(match operator {
        "/" | "%" if b == 0 => return None,
        "**" => a.wrapping_pow(b.try_into().ok()?),
        "*" => a.wrapping_mul(b),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&" => a & b,
        "^" => a ^ b,
        "|" => a | b,
        _ => (b != 0).into(),
    })
}

/// The text that is left. Its methods give `None` if that is malformed.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest.trim_start()).is_some()
    }

    fn binary(&mut self, above: u8, depth: usize) -> Option<Value> {
        let mut value = self.unary(depth)?;
        while let Some(&(operator, precedence)) =
            OPERATORS.iter().find(|(text, _)| self.0.starts_with(text)).filter(|it| it.1 > above)
        {
            self.eat(operator);
            let right = self.binary(precedence - u8::from(operator == "**"), depth + 1)?;
            value = apply(operator, value, right);
        }
        Some(value)
    }

    fn unary(&mut self, depth: usize) -> Option<Value> {
        if depth > NESTING {
            return None;
        }
        if let Some(sign) = ["-", "+", "~", "!"].into_iter().find(|sign| self.eat(sign)) {
            return Some(self.unary(depth + 1)?.map(|number| match sign {
                "-" => number.wrapping_neg(),
                "~" => !number,
                "!" => (number == 0).into(),
                _ => number,
            }));
        }
        if self.eat("(") {
            return self.binary(0, depth + 1).filter(|_| self.eat(")"));
        }
        let end = self.0.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(self.0.len());
        let word = &self.0[..end];
        self.eat(word);
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        u64::from_str_radix(digits, radix).ok().map(|number| Some(number as i32))
    }
}
