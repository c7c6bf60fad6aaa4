//! What a user states where the code gives no bound.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sparcwalk_isa::Addr;
use sparcwalk_session::{Error, read_text};
use sparcwalk_walker::{SymbolTable, demangled, json::parse_versioned, without_clone_suffix};

use super::{StackUseError, UnknownName};

/// The version of the format of [`Annotations`].
pub const ANNOTATIONS_FORMAT: u32 = 1;

/// For each function, all that its calls and jumps through registers may reach.
pub type Targets = BTreeMap<String, BTreeSet<String>>;

/// Facts about a program that its code does not show, for `sparcwalk stack`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Annotations {
    /// For editors: where this schema is.
    #[serde(rename = "$schema", skip_serializing)]
    _schema: Option<String>,
    /// The version of this format: 1.
    pub format: u32,
    /// The most times that one chain of calls enters each of these functions.
    #[serde(default)]
    pub recursion: BTreeMap<String, u32>,
    /// The largest frame of each of these functions, with all that `alloca` adds.
    #[serde(default)]
    pub frames: BTreeMap<String, u32>,
    /// For each function, all that its calls and jumps through registers may reach.
    #[serde(default)]
    pub calls: Targets,
    /// For each task, the `calls` that replace those above.
    #[serde(default)]
    pub tasks: BTreeMap<String, Targets>,
    /// The most bytes that interrupts or signals take from the stack that they come on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interrupt: Option<u32>,
}

/// Annotations, by the addresses of their functions.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub recursion: FxHashMap<Addr, u64>,
    pub frames: FxHashMap<Addr, u64>,
    pub calls: FxHashMap<Addr, Vec<Addr>>,
}

/// The functions that each name stands for, with their clones.
pub(super) struct Names(BTreeMap<String, BTreeSet<Addr>>);

impl Names {
    pub fn of(symbols: &SymbolTable) -> Names {
        let mut names: BTreeMap<String, BTreeSet<Addr>> = BTreeMap::new();
        for symbol in symbols.symbols() {
            if symbols.function_at(symbol.address).is_some_and(|it| it.start == symbol.address) {
                let plain = without_clone_suffix(&symbol.name);
                for name in [symbol.name.clone(), demangled(&symbol.name), demangled(plain)] {
                    names.entry(name).or_default().insert(symbol.address);
                }
            }
        }
        Names(names)
    }

    fn find(&self, field: &str, name: &str) -> Result<Vec<Addr>, StackUseError> {
        let address = name.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok());
        match (self.0.get(name), address) {
            (Some(addresses), _) => Ok(addresses.iter().copied().collect()),
            (None, Some(address)) => Ok(vec![Addr(address)]),
            _ => {
                let cause = UnknownName::among("function", name, self.0.keys());
                Err(StackUseError::Annotation(field.to_owned(), cause))
            }
        }
    }

    pub fn targets(
        &self,
        field: &str,
        of: &Targets,
    ) -> Result<FxHashMap<Addr, Vec<Addr>>, StackUseError> {
        let mut calls = FxHashMap::default();
        for (caller, targets) in of {
            let inner = format!("{field}.{caller}");
            let targets = targets.iter().map(|target| self.find(&inner, target));
            let targets = targets.collect::<Result<Vec<_>, _>>()?.concat();
            for caller in self.find(field, caller)? {
                calls.entry(caller).or_insert_with(Vec::new).extend(&targets);
            }
        }
        Ok(calls)
    }

    fn numbers(
        &self,
        field: &str,
        of: &BTreeMap<String, u32>,
    ) -> Result<FxHashMap<Addr, u64>, StackUseError> {
        let mut numbers = FxHashMap::default();
        for (name, number) in of {
            numbers.extend(self.find(field, name)?.into_iter().map(|at| (at, u64::from(*number))));
        }
        Ok(numbers)
    }
}

impl Annotations {
    /// Reads an annotations file. An error names the line and the field.
    pub fn read(path: &Path) -> Result<Annotations, Error> {
        parse_versioned(&read_text(path)?, ANNOTATIONS_FORMAT).map_err(|e| Error::in_json(path, e))
    }

    pub(super) fn facts(&self, names: &Names) -> Result<Facts, StackUseError> {
        if let Some((name, _)) = self.recursion.iter().find(|(_, depth)| **depth == 0) {
            return Err(StackUseError::NoDepth(name.clone()));
        }
        Ok(Facts {
            recursion: names.numbers("recursion", &self.recursion)?,
            frames: names.numbers("frames", &self.frames)?,
            calls: names.targets("calls", &self.calls)?,
        })
    }
}
