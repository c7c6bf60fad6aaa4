//! The ways to name a moment of a run.

use std::{fmt, num::NonZeroU64, str::FromStr};

use serde::Deserialize;
use sparcwalk_isa::{Addr, ParseError};
use sparcwalk_simulator::TrapType;
use sparcwalk_walker::{
    Symbol, SymbolError, SymbolTable, demangled, parse_number, printable, without_clone_suffix,
};

use crate::loaded::Sources;

/// `SYMBOL`, `SYMBOL+OFFSET`, `0xADDRESS` or `FILE:LINE`, each with an optional `#N`;
/// `trap:TYPE`, also with an optional `#N`; `step:N`; or `fault`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct StopAt {
    text: String,
    /// What it means.
    pub moment: Moment,
}

/// A moment of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before a place executes: for the Nth time since the start, or else the next time.
    Arrival(Place, Option<NonZeroU64>),
    /// After this many instructions.
    Step(u64),
    /// Before the first instruction of the handler of a trap of this type, counted as an arrival is.
    Trap(TrapType, Option<NonZeroU64>),
    /// Before the instruction that faults, or that causes a trap from which a kernel never goes back.
    Fault,
}

/// One or more instructions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// `SYMBOL+OFFSET`.
    Symbol {
        /// As the linker or the source spells it.
        name: String,
        /// In bytes.
        offset: u64,
    },
    /// `0xADDRESS`.
    Address(Addr),
    /// `FILE:LINE`.
    Line {
        /// The file's name.
        file: String,
        /// Counted from 1.
        line: u32,
    },
}

/// Why a stop cannot be read, or is nowhere in a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StopError {
    /// It has none of the forms.
    #[error("a stop is SYMBOL, SYMBOL+OFFSET, 0xADDRESS, FILE:LINE, trap:TYPE, step:N or fault")]
    Form,
    /// What follows `step:` is no count.
    #[error("`step:` takes a count of instructions, as in step:100")]
    Step,
    /// What follows `trap:` is no trap type.
    #[error(
        "`trap:` takes a type up to 0xff or the V8 manual's name for it, as in trap:7, trap:mem_address_not_aligned or trap:interrupt_level_6"
    )]
    TrapType,
    /// It names a trap, and the program is not the supervisor.
    #[error("only a program that runs with --env bare has a trap table")]
    NoTraps,
    /// What follows `#` is no count.
    #[error("`#` takes a count from 1, as in recurse#3")]
    Count,
    /// A line or an offset is no number.
    #[error(transparent)]
    Number(#[from] ParseError),
    /// The program lacks the symbol.
    #[error(transparent)]
    Symbol(#[from] SymbolError),
    /// A Java program lacks the method.
    #[error("no method is called `{0}`")]
    NoMethod(String),
    /// It adds an offset to a method.
    #[error("a method has no offsets; name a line")]
    OffsetInMethod,
    /// It names a line, and the program has none.
    #[error("the program has no line information; build it with -g")]
    NoLines,
    /// It names a line that gave no instruction.
    #[error("no code comes from that line")]
    NoCode,
    /// It names a step, and the run is further on.
    #[error("the run is already at step {0}")]
    Past(u64),
    /// No instruction can lie there.
    #[error("{0} is not a multiple of 4")]
    Misaligned(Addr),
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

/// A moment that may come many times.
fn counted(text: &str, nth: Option<NonZeroU64>) -> Result<Moment, StopError> {
    // Two colons belong to a C++ name.
    let Some(name) = text.strip_prefix("trap:").filter(|rest| !rest.starts_with(':')) else {
        return Ok(Moment::Arrival(text.parse()?, nth));
    };
    let number = parse_number(name).and_then(|number| u8::try_from(number).ok());
    let trap = number.map(TrapType).or_else(|| TrapType::named(&name.to_ascii_lowercase()));
    Ok(Moment::Trap(trap.ok_or(StopError::TrapType)?, nth))
}

impl FromStr for StopAt {
    type Err = StopError;

    fn from_str(text: &str) -> Result<StopAt, StopError> {
        let text = text.trim();
        let moment = match (text.strip_prefix("step:"), text.rsplit_once('#')) {
            _ if text == "fault" => Moment::Fault,
            (Some(count), _) if !count.starts_with(':') => {
                Moment::Step(parse_number(count).ok_or(StopError::Step)?)
            }
            // A demangled lambda has a `#` of its own, inside braces.
            (_, Some((place, nth))) if !nth.contains('}') => {
                let nth = nth.parse().map_err(|_| StopError::Count)?;
                counted(place, Some(nth))?
            }
            _ => counted(text, None)?,
        };
        Ok(StopAt { text: printable(text), moment })
    }
}

impl StopAt {
    /// `step:N`.
    pub fn at_step(step: u64) -> StopAt {
        StopAt { text: format!("step:{step}"), moment: Moment::Step(step) }
    }

    /// `fault`.
    pub fn at_fault() -> StopAt {
        StopAt { text: "fault".to_owned(), moment: Moment::Fault }
    }

    /// Whether it has a `#N`, which counts from the start of the run.
    pub fn is_numbered(&self) -> bool {
        matches!(self.moment, Moment::Arrival(_, Some(_)) | Moment::Trap(_, Some(_)))
    }
}

impl TryFrom<String> for StopAt {
    type Error = StopError;

    fn try_from(text: String) -> Result<StopAt, StopError> {
        text.parse()
    }
}

impl fmt::Display for StopAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(feature = "schemas")]
impl schemars::JsonSchema for StopAt {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Stop".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "description": "SYMBOL, SYMBOL+OFFSET, 0xADDRESS or FILE:LINE, each with an optional #N; trap:TYPE, likewise; step:N; or fault",
        })
    }
}

impl FromStr for Place {
    type Err = StopError;

    fn from_str(text: &str) -> Result<Place, StopError> {
        let numbered =
            |separator| text.rsplit_once(separator).filter(|(_, n)| starts_with_digit(n.trim()));
        if let Some((file, line)) = numbered(':') {
            let line = line.parse().map_err(|_| ParseError::not(line, "a line number"))?;
            return Ok(Place::Line { file: file.to_owned(), line });
        }
        let (base, offset) = numbered('+').map_or((text, "0"), |(base, n)| (base.trim(), n.trim()));
        let offset = parse_number(offset).ok_or_else(|| ParseError::not(offset, "an offset"))?;
        match parse_number(base).filter(|_| base.contains(['x', 'X'])) {
            Some(address) => Ok(Place::Address(Addr(address).plus(offset))),
            None if base.is_empty() || starts_with_digit(base) => Err(StopError::Form),
            None => Ok(Place::Symbol { name: base.to_owned(), offset }),
        }
    }
}

/// Where a function begins: under its own name, as a clone, or inlined. A clone's own name stands
/// for it alone, as long as the program has it.
fn entries(name: &str, sources: &Sources, symbols: &SymbolTable) -> Result<Vec<Addr>, SymbolError> {
    let function = without_clone_suffix(name);
    let is_spelled_out = |it: &&Symbol| it.name == name || demangled(&it.name) == name;
    if function != name && symbols.named(name).iter().any(is_spelled_out) {
        return symbols.addresses_of(name);
    }
    let inlined = sources.addresses_of_inlined(function);
    let entries = [symbols.entries_of(function, !inlined.is_empty()), inlined].concat();
    if entries.is_empty() { symbols.addresses_of(name) } else { Ok(entries) }
}

impl Place {
    /// Every address that it stands for: a static name or a line may have several.
    pub fn addresses(
        &self,
        sources: &Sources,
        symbols: &SymbolTable,
    ) -> Result<Vec<Addr>, StopError> {
        let mut addresses = match self {
            Place::Address(address) => vec![*address],
            Place::Symbol { name, offset: 0 } => entries(name, sources, symbols)?,
            Place::Symbol { name, offset } => {
                symbols.addresses_of(name)?.iter().map(|start| start.plus(*offset)).collect()
            }
            Place::Line { .. } if sources.if_any().is_none() => {
                return Err(StopError::NoLines);
            }
            Place::Line { file, line } => sources.addresses_of_line(file, *line),
        };
        addresses.sort();
        addresses.dedup();
        match addresses.first() {
            None => Err(StopError::NoCode),
            Some(first) if !first.is_aligned(4) => Err(StopError::Misaligned(*first)),
            Some(_) => Ok(addresses),
        }
    }
}
