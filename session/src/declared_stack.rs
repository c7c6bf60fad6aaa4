//! A stack whose bounds the user states.

use std::{num::NonZeroU64, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};
use sparcwalk_isa::Addr;
use sparcwalk_walker::{SymbolError, SymbolTable, parse_number, printable};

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

/// Why a declared stack cannot be read, or placed.
#[derive(Debug, thiserror::Error)]
pub enum StackError {
    /// It lacks a part.
    #[error("a stack is NAME=START,SIZE, as in worker=pool+4096,4096")]
    Form,
    /// Its size is no number, or 0.
    #[error("the size of a stack is a number of bytes, above 0")]
    Size,
    /// What follows `+` is no number.
    #[error("`{0}` is no offset")]
    Offset(String),
    /// The program lacks the symbol.
    #[error(transparent)]
    Symbol(#[from] SymbolError),
    /// It wraps round.
    #[error("it ends past the last address")]
    PastEnd,
}

/// Why the declared stacks are refused. They go by their names.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Misplaced {
    #[error("stack `{0}`: {1}")]
    Nowhere(String, StackError),
    #[error("the stacks `{0}` and `{1}` overlap")]
    Overlap(String, String),
}

impl FromStr for DeclaredStack {
    type Err = StackError;

    fn from_str(text: &str) -> Result<DeclaredStack, StackError> {
        let (name, place) =
            text.split_once('=').filter(|it| !it.0.is_empty()).ok_or(StackError::Form)?;
        let (start, size) = place.rsplit_once(',').ok_or(StackError::Form)?;
        let size = parse_number(size.trim()).and_then(NonZeroU64::new);
        let size = size.ok_or(StackError::Size)?;
        Ok(DeclaredStack { name: name.to_owned(), start: start.to_owned(), size })
    }
}

impl DeclaredStack {
    /// Where it lies in a program with these symbols.
    pub fn range(&self, symbols: &SymbolTable) -> Result<Range<Addr>, StackError> {
        let (base, offset) = self.start.rsplit_once('+').unwrap_or((&self.start, "0"));
        let (base, offset) = (base.trim(), offset.trim());
        let offset = parse_number(offset).ok_or_else(|| StackError::Offset(printable(offset)))?;
        let base =
            parse_number(base).map_or_else(|| symbols.address_of(base), |it| Ok(Addr(it)))?;
        let start = base.0.checked_add(offset);
        let range = start.and_then(|it| Some(Addr(it)..Addr(it.checked_add(self.size.get())?)));
        range.ok_or(StackError::PastEnd)
    }
}

/// Refuses a declared stack that is nowhere, or that overlaps another.
pub(crate) fn admit_stacks(run: &Run<'_>) -> Result<(), Misplaced> {
    let mut placed = Vec::new();
    for stack in &run.options().stacks {
        let name = printable(&stack.name);
        let range =
            stack.range(run.symbols()).map_err(|why| Misplaced::Nowhere(name.clone(), why))?;
        placed.push((range, name));
    }
    placed.sort_by_key(|(range, _)| range.start);
    match placed.windows(2).find(|pair| pair[0].0.end > pair[1].0.start) {
        Some(pair) => Err(Misplaced::Overlap(pair[0].1.clone(), pair[1].1.clone())),
        None => Ok(()),
    }
}
