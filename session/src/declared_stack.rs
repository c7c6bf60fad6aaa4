//! A stack whose bounds the user states.

use std::{num::NonZeroU64, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};
use sparcwalk_isa::Addr;
use sparcwalk_walker::{SymbolTable, parse_number, printable};

use crate::Run;

/// The stack of a task, a fiber or an interrupt handler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DeclaredStack {
    /// What reports call it.
    pub name: String,
    /// Its lowest address: `SYMBOL`, `SYMBOL+OFFSET` or `0xADDRESS`.
    pub start: String,
    /// Its size in bytes.
    pub size: NonZeroU64,
}

impl FromStr for DeclaredStack {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<DeclaredStack, &'static str> {
        const FORM: &str = "a stack is NAME=START,SIZE, as in worker=pool+4096,4096";
        let (name, place) = text.split_once('=').filter(|it| !it.0.is_empty()).ok_or(FORM)?;
        let (start, size) = place.rsplit_once(',').ok_or(FORM)?;
        let size = parse_number(size.trim()).and_then(NonZeroU64::new);
        let size = size.ok_or("the size of a stack is a number of bytes, above 0")?;
        Ok(DeclaredStack { name: name.to_owned(), start: start.to_owned(), size })
    }
}

impl DeclaredStack {
    /// Where it lies in a program with these symbols.
    pub fn range(&self, symbols: &SymbolTable) -> Result<Range<Addr>, String> {
        let (base, offset) = self.start.rsplit_once('+').unwrap_or((&self.start, "0"));
        let (base, offset) = (base.trim(), offset.trim());
        let offset =
            parse_number(offset).ok_or_else(|| format!("`{}` is no offset", printable(offset)))?;
        let base =
            parse_number(base).map_or_else(|| symbols.address_of(base), |it| Ok(Addr(it)))?;
        let start = base.0.checked_add(offset);
        let range = start.and_then(|it| Some(Addr(it)..Addr(it.checked_add(self.size.get())?)));
        range.ok_or_else(|| "it ends past the last address".to_owned())
    }
}

/// Refuses a declared stack that is nowhere, or that overlaps another.
pub(crate) fn admit_stacks(run: &Run<'_>) -> Result<(), String> {
    let mut placed = Vec::new();
    for stack in &run.options().stacks {
        let name = printable(&stack.name);
        let range = stack.range(run.symbols()).map_err(|why| format!("stack `{name}`: {why}"))?;
        placed.push((range, name));
    }
    placed.sort_by_key(|(range, _)| range.start);
    match placed.windows(2).find(|pair| pair[0].0.end > pair[1].0.start) {
        Some(pair) => Err(format!("the stacks `{}` and `{}` overlap", pair[0].1, pair[1].1)),
        None => Ok(()),
    }
}
