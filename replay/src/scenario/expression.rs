//! Values as a scenario writes them: `0x14`, `bottom+8`, `frame 2 %l0`, `[frame 1 sp + 64]`.

use std::{fmt, str::FromStr};

use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor},
};
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_session::Run;
use sparcwalk_walker::{Frame, FramePc, Home, RegisterMap, Target, parse_number, printable};

use super::error::{ExpressionError, StepError, StepResult};

const DEEPEST_NESTING: usize = 16;

/// A sum of terms, cut to the width of a pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expression {
    text: String,
    sum: Sum,
}

/// Each term, and whether it is subtracted.
type Sum = Vec<(bool, Term)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Term {
    Number(u64),
    Symbol(String),
    Memory(Sum),
    Frame(usize, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Part {
    Sp,
    UnextendedSp,
    Pc,
    Resume,
    Register(Reg),
    Saved(Reg),
}

impl FromStr for Expression {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Expression, ExpressionError> {
        let spaced = ["+", "-", "[", "]"]
            .iter()
            .fold(text.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
        let mut tokens = Tokens(spaced.split_whitespace().peekable());
        let sum = tokens.sum(0).and_then(|sum| match tokens.0.next() {
            Some(extra) => Err(ExpressionError::OutOfPlace(extra.into())),
            None => Ok(sum),
        });
        Ok(Expression {
            text: printable(text),
            sum: sum.map_err(|cause| ExpressionError::In(text.into(), cause.into()))?,
        })
    }
}

struct Tokens<'a>(std::iter::Peekable<std::str::SplitWhitespace<'a>>);

impl<'a> Tokens<'a> {
    fn next(&mut self) -> Result<&'a str, ExpressionError> {
        self.0.next().ok_or(ExpressionError::Short)
    }

    fn sum(&mut self, nesting: usize) -> Result<Sum, ExpressionError> {
        let mut sum = Sum::new();
        loop {
            let sign = self.0.next_if(|token| matches!(*token, "+" | "-"));
            if sign.is_none() && !sum.is_empty() {
                return Ok(sum);
            }
            sum.push((sign == Some("-"), self.term(nesting)?));
        }
    }

    fn term(&mut self, nesting: usize) -> Result<Term, ExpressionError> {
        let token = self.next()?;
        let frame = self.0.peek().and_then(|index| index.parse().ok()).filter(|_| token == "frame");
        match (token, frame) {
            ("[", _) if nesting == DEEPEST_NESTING => {
                Err(ExpressionError::TooDeep(DEEPEST_NESTING))
            }
            ("[", _) => {
                let address = self.sum(nesting + 1)?;
                self.0
                    .next_if_eq(&"]")
                    .map(|_| Term::Memory(address))
                    .ok_or(ExpressionError::Unclosed)
            }
            ("]" | "+" | "-", _) => Err(ExpressionError::OutOfPlace(token.into())),
            (_, Some(index)) => {
                self.next().and_then(|_| self.part()).map(|part| Term::Frame(index, part))
            }
            _ if token.starts_with('%') => Ok(Term::Frame(0, Part::Register(token.parse()?))),
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => parse_number(token)
                .map(Term::Number)
                .ok_or(ExpressionError::NotANumber(token.into())),
            _ => Ok(Term::Symbol(token.to_owned())),
        }
    }

    fn part(&mut self) -> Result<Part, ExpressionError> {
        Ok(match self.next()? {
            "sp" => Part::Sp,
            "unextended_sp" => Part::UnextendedSp,
            "pc" => Part::Pc,
            "resume" => Part::Resume,
            "saved" => Part::Saved(self.next()?.parse()?),
            reg if reg.starts_with('%') => Part::Register(reg.parse()?),
            other => return Err(ExpressionError::NoPart(other.into())),
        })
    }
}

impl Expression {
    pub fn evaluate(&self, run: &mut Run<'_>) -> StepResult<u64> {
        evaluate(&self.sum, run).map_err(|cause| StepError::In(self.to_string(), cause.into()))
    }

    pub fn address(&self, run: &mut Run<'_>) -> StepResult<Addr> {
        self.evaluate(run).map(Addr)
    }

    /// The frame and register, if it names one and nothing else.
    pub fn as_register(&self) -> Option<(usize, Reg)> {
        match self.sum.as_slice() {
            [(false, Term::Frame(index, Part::Register(reg)))] => Some((*index, *reg)),
            _ => None,
        }
    }
}

fn evaluate(sum: &Sum, run: &mut Run<'_>) -> StepResult<u64> {
    let mut total = 0u64;
    for (subtract, term) in sum {
        let value = match term {
            Term::Number(number) => *number,
            Term::Symbol(name) => run.symbols().address_of(name)?.0,
            Term::Memory(address) => read_word(Addr(evaluate(address, run)?), run)?,
            Term::Frame(index, part) => part_of_frame(*index, *part, run)?,
        };
        total = if *subtract { total.wrapping_sub(value) } else { total.wrapping_add(value) };
    }
    Ok(run.machine.thread().arch().truncate(total))
}

fn read_word(address: Addr, run: &Run<'_>) -> StepResult<u64> {
    run.machine.thread().read_word(address).ok_or(StepError::Unreadable(address))
}

fn part_of_frame(index: usize, part: Part, run: &mut Run<'_>) -> StepResult<u64> {
    let (frame, registers) = nth_frame(index, run)?;
    let thread = run.machine.thread();
    match (part, frame.pc) {
        (Part::Sp, _) => Ok(frame.sp.0),
        (Part::UnextendedSp, _) => Ok(frame.unextended_sp.0),
        (Part::Pc, pc) => Ok(pc.address().0),
        (Part::Resume, FramePc::Call { resume, .. }) => Ok(resume.0),
        (Part::Resume, FramePc::Live { pc, .. }) => Ok(pc.0),
        (Part::Register(reg), _) => (registers.locate(reg).and_then(|at| at.read(&thread)))
            .ok_or(StepError::Unrecovered(reg, index)),
        (Part::Saved(reg), _) => read_word(save_slot(&frame, reg, Abi::of(thread.arch()))?, run),
    }
}

/// The slot that a spill of the frame's window stores `reg` in.
pub(super) fn save_slot(frame: &Frame, reg: Reg, abi: Abi) -> StepResult<Addr> {
    if !Reg::windowed().any(|saved| saved == reg) {
        return Err(StepError::NotSaved(reg));
    }
    Ok(abi.save_slot(if let Home::Spilled(at) = frame.window { at } else { frame.sp }, reg))
}

pub(super) fn nth_frame(index: usize, run: &mut Run<'_>) -> StepResult<(Frame, RegisterMap)> {
    let thread = run.machine.thread();
    let mut walk = run.walker.walk(&thread);
    match walk.nth(index) {
        Some(frame) => Ok((frame, walk.registers().clone())),
        None => Err(StepError::NoFrame(index, walk.finish())),
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrNumber;
        impl Visitor<'_> for TextOrNumber {
            type Value = Expression;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an integer, or an expression such as \"frame 1 sp + 8\"")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Expression, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Expression, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Expression, E> {
                self.visit_str(&number.to_string())
            }
        }
        deserializer.deserialize_any(TextOrNumber)
    }
}

#[cfg(feature = "schemas")]
impl schemars::JsonSchema for Expression {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": ["string", "integer"],
            "description": "Sums and differences of numbers, symbols, %REG, [ADDRESS], and `frame N` followed by sp, unextended_sp, pc, resume, %REG or saved %REG",
        })
    }
}
