//! Values as a scenario writes them: `0x14`, `bottom+8`, `frame 2 %l0`, `[frame 1 sp + 64]`.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor},
};
use sparcwalk_isa::{Abi, Addr, Reg};
use sparcwalk_session::Run;
use sparcwalk_walker::{Frame, FramePc, Home, RegisterMap, Target, parse_number, printable};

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
    type Err = String;

    fn from_str(text: &str) -> Result<Expression, String> {
        let spaced = ["+", "-", "[", "]"]
            .iter()
            .fold(text.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
        let mut tokens = Tokens(spaced.split_whitespace().peekable());
        let sum = tokens.sum(0).and_then(|sum| match tokens.0.next() {
            Some(extra) => Err(format!("`{extra}` is out of place")),
            None => Ok(sum),
        });
        Ok(Expression {
            text: printable(text),
            sum: sum.map_err(|cause| format!("in {text:?}: {cause}"))?,
        })
    }
}

struct Tokens<'a>(std::iter::Peekable<std::str::SplitWhitespace<'a>>);

impl<'a> Tokens<'a> {
    fn next(&mut self) -> Result<&'a str, String> {
        self.0.next().ok_or_else(|| "it ends too soon".to_owned())
    }

    fn sum(&mut self, nesting: usize) -> Result<Sum, String> {
        let mut sum = Sum::new();
        loop {
            let sign = self.0.next_if(|token| matches!(*token, "+" | "-"));
            if sign.is_none() && !sum.is_empty() {
                return Ok(sum);
            }
            sum.push((sign == Some("-"), self.term(nesting)?));
        }
    }

    fn term(&mut self, nesting: usize) -> Result<Term, String> {
        let token = self.next()?;
        let frame = self.0.peek().and_then(|index| index.parse().ok()).filter(|_| token == "frame");
        match (token, frame) {
            ("[", _) if nesting == DEEPEST_NESTING => {
                Err(format!("brackets nest over {DEEPEST_NESTING} deep"))
            }
            ("[", _) => {
                let address = self.sum(nesting + 1)?;
                self.0
                    .next_if_eq(&"]")
                    .map(|_| Term::Memory(address))
                    .ok_or("a `]` is missing".into())
            }
            ("]" | "+" | "-", _) => Err(format!("`{token}` is out of place")),
            (_, Some(index)) => {
                self.next().and_then(|_| self.part()).map(|part| Term::Frame(index, part))
            }
            _ if token.starts_with('%') => Ok(Term::Frame(0, Part::Register(token.parse()?))),
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => {
                parse_number(token).map(Term::Number).ok_or(format!("`{token}` is not a number"))
            }
            _ => Ok(Term::Symbol(token.to_owned())),
        }
    }

    fn part(&mut self) -> Result<Part, String> {
        Ok(match self.next()? {
            "sp" => Part::Sp,
            "unextended_sp" => Part::UnextendedSp,
            "pc" => Part::Pc,
            "resume" => Part::Resume,
            "saved" => Part::Saved(self.next()?.parse()?),
            reg if reg.starts_with('%') => Part::Register(reg.parse()?),
            other => {
                return Err(format!(
                    "a frame has sp, unextended_sp, pc, resume, %REG and saved %REG, not `{other}`"
                ));
            }
        })
    }
}

impl Expression {
    pub fn evaluate(&self, run: &mut Run<'_>) -> Result<u64, String> {
        evaluate(&self.sum, run).map_err(|cause| format!("`{self}`: {cause}"))
    }

    pub fn address(&self, run: &mut Run<'_>) -> Result<Addr, String> {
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

fn evaluate(sum: &Sum, run: &mut Run<'_>) -> Result<u64, String> {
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

fn read_word(address: Addr, run: &Run<'_>) -> Result<u64, String> {
    run.machine.thread().read_word(address).ok_or(format!("memory at {address} cannot be read"))
}

fn part_of_frame(index: usize, part: Part, run: &mut Run<'_>) -> Result<u64, String> {
    let (frame, registers) = nth_frame(index, run)?;
    let thread = run.machine.thread();
    match (part, frame.pc) {
        (Part::Sp, _) => Ok(frame.sp.0),
        (Part::UnextendedSp, _) => Ok(frame.unextended_sp.0),
        (Part::Pc, pc) => Ok(pc.address().0),
        (Part::Resume, FramePc::Call { resume, .. }) => Ok(resume.0),
        (Part::Resume, FramePc::Live { pc, .. }) => Ok(pc.0),
        (Part::Register(reg), _) => (registers.locate(reg).and_then(|at| at.read(&thread)))
            .ok_or(format!("{reg} of frame {index} cannot be recovered")),
        (Part::Saved(reg), _) => read_word(save_slot(&frame, reg, Abi::of(thread.arch()))?, run),
    }
}

/// The slot that a spill of the frame's window stores `reg` in.
pub(super) fn save_slot(frame: &Frame, reg: Reg, abi: Abi) -> Result<Addr, String> {
    if !Reg::windowed().any(|saved| saved == reg) {
        return Err(format!("a save area holds locals and ins, not {reg}"));
    }
    Ok(abi.save_slot(if let Home::Spilled(at) = frame.window { at } else { frame.sp }, reg))
}

pub(super) fn nth_frame(index: usize, run: &mut Run<'_>) -> Result<(Frame, RegisterMap), String> {
    let thread = run.machine.thread();
    let mut walk = run.walker.walk(&thread);
    match walk.nth(index) {
        Some(frame) => Ok((frame, walk.registers().clone())),
        None => Err(format!("there is no frame {index}: {}", walk.finish())),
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

impl JsonSchema for Expression {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "integer"],
            "description": "Sums and differences of numbers, symbols, %REG, [ADDRESS], and `frame N` followed by sp, unextended_sp, pc, resume, %REG or saved %REG",
        })
    }
}
