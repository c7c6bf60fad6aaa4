//! The ways to name a moment of a run.

use std::{borrow::Cow, fmt, num::NonZeroU64, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use sparcwalk_frames::{
    Addr, Symbol, SymbolTable, demangled, parse_number, printable, without_clone_suffix,
};

use crate::loaded::Sources;

/// `SYMBOL`, `SYMBOL+OFFSET`, `0xADDRESS` or `FILE:LINE`, each with an optional `#N`;
/// `step:N`; or `fault`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct StopAt {
    text: String,
    pub(crate) moment: Moment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// Before a place executes: for the Nth time since the start, or else the next time.
    Arrival(Place, Option<NonZeroU64>),
    Step(u64),
    Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Symbol { name: String, offset: u64 },
    Address(Addr),
    Line { file: String, line: u32 },
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

impl FromStr for StopAt {
    type Err = String;

    fn from_str(text: &str) -> Result<StopAt, String> {
        let text = text.trim();
        let moment = match (text.strip_prefix("step:"), text.rsplit_once('#')) {
            _ if text == "fault" => Moment::Fault,
            (Some(count), _) if !count.starts_with(':') => Moment::Step(
                parse_number(count)
                    .ok_or("`step:` takes a count of instructions, as in step:100")?,
            ),
            // A demangled lambda has a `#` of its own, inside braces.
            (_, Some((place, nth))) if !nth.contains('}') => {
                let nth = nth.parse().map_err(|_| "`#` takes a count from 1, as in recurse#3")?;
                Moment::Arrival(place.parse()?, Some(nth))
            }
            _ => Moment::Arrival(text.parse()?, None),
        };
        Ok(StopAt { text: printable(text), moment })
    }
}

impl StopAt {
    /// Whether it has a `#N`, which counts from the start of the run.
    pub(crate) fn is_numbered(&self) -> bool {
        matches!(self.moment, Moment::Arrival(_, Some(_)))
    }
}

impl TryFrom<String> for StopAt {
    type Error = String;

    fn try_from(text: String) -> Result<StopAt, String> {
        text.parse()
    }
}

impl fmt::Display for StopAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl JsonSchema for StopAt {
    fn schema_name() -> Cow<'static, str> {
        "Stop".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "description": "SYMBOL, SYMBOL+OFFSET, 0xADDRESS or FILE:LINE, each with an optional #N; step:N; or fault",
        })
    }
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Place, String> {
        let numbered =
            |separator| text.rsplit_once(separator).filter(|(_, n)| starts_with_digit(n.trim()));
        if let Some((file, line)) = numbered(':') {
            let line = line.parse().map_err(|_| format!("{line:?} is not a line number"))?;
            return Ok(Place::Line { file: file.to_owned(), line });
        }
        let (base, offset) = numbered('+').map_or((text, "0"), |(base, n)| (base.trim(), n.trim()));
        let offset = parse_number(offset).ok_or_else(|| format!("{offset:?} is not an offset"))?;
        match parse_number(base).filter(|_| base.contains(['x', 'X'])) {
            Some(address) => Ok(Place::Address(Addr(address).plus(offset))),
            None if base.is_empty() || starts_with_digit(base) => {
                Err("a stop is SYMBOL, SYMBOL+OFFSET, 0xADDRESS, FILE:LINE, step:N or fault".into())
            }
            None => Ok(Place::Symbol { name: base.to_owned(), offset }),
        }
    }
}

/// Where a function begins: under its own name, as a clone, or inlined. A clone's own name stands
/// for it alone, as long as the program has it.
fn entries(name: &str, sources: &Sources, symbols: &SymbolTable) -> Result<Vec<Addr>, String> {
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
    pub fn addresses(&self, sources: &Sources, symbols: &SymbolTable) -> Result<Vec<Addr>, String> {
        let mut addresses = match self {
            Place::Address(address) => vec![*address],
            Place::Symbol { name, offset: 0 } => entries(name, sources, symbols)?,
            Place::Symbol { name, offset } => {
                symbols.addresses_of(name)?.iter().map(|start| start.plus(*offset)).collect()
            }
            Place::Line { .. } if sources.if_any().is_none() => {
                return Err("the program has no line information; build it with -g".into());
            }
            Place::Line { file, line } => sources.addresses_of_line(file, *line),
        };
        addresses.sort();
        addresses.dedup();
        match addresses.first() {
            None => Err("no code comes from that line".into()),
            Some(first) if !first.is_aligned(4) => Err(format!("{first} is not a multiple of 4")),
            Some(_) => Ok(addresses),
        }
    }
}
