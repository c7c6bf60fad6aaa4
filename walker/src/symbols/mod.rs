//! Names for addresses, and the functions that a program's code divides into.

mod clones;
mod discover;
mod error;
mod symbol;

use std::{collections::BTreeSet, ops::Range, sync::OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::{Addr, Op};

use crate::{demangled, with_offset};

#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

pub use error::SymbolError;

pub use clones::without_clone_suffix;
pub(crate) use discover::{is_jump, leaves_for_good};
pub use symbol::{Symbol, SymbolKind};

/// No near miss is sought for a longer name, since each comparison takes its length squared.
const LONGEST_MISSPELLING: usize = 80;

/// A stretch of code with one way in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct Function {
    /// Its linker name; a stripped program has none.
    pub name: Option<String>,
    /// Its first instruction.
    pub start: Addr,
    /// Just past its last.
    pub end: Addr,
    /// A symbol vouches for the start, so no other function hides before `end`.
    pub(crate) declared: bool,
    /// Some `call` names it, so it is entered with its return address in `%o7`.
    pub(crate) called: bool,
}

impl Function {
    /// Code that no symbol vouches for, and that no `call` is known to name.
    pub(crate) fn unnamed(code: Range<Addr>) -> Function {
        Function { name: None, start: code.start, end: code.end, declared: false, called: false }
    }

    /// Whether `address` lies in it.
    pub fn contains(&self, address: Addr) -> bool {
        (self.start..self.end).contains(&address)
    }
}

/// The instructions of a program, as linked.
#[derive(Clone, Copy, Debug)]
pub struct CodeSection<'a> {
    /// Where the first byte lies.
    pub address: Addr,
    /// The instructions.
    pub bytes: &'a [u8],
}

/// A program's symbols and functions.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    /// By address; among aliases, the one to show comes first.
    symbols: Vec<Symbol>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Made when first needed. A clone stands under the name of its function.
    by_source_name: OnceLock<BTreeSet<(String, usize)>>,
    functions: Vec<Function>,
    entries: Vec<Addr>,
    /// The `.part`s at which a call of their function is first seen.
    lone_parts: FxHashSet<Addr>,
}

impl SymbolTable {
    /// Finds the functions in `code`. `entries` are where a process begins, with no caller.
    pub fn new(mut symbols: Vec<Symbol>, entries: &[Addr], code: &[CodeSection<'_>]) -> Self {
        symbols.sort_by(|a, b| {
            let rank = |symbol: &Symbol| {
                let underscores = symbol.name.bytes().take_while(|byte| *byte == b'_').count();
                let untyped = symbol.kind != SymbolKind::Function;
                (symbol.address, untyped, !symbol.global, underscores, symbol.name.len())
            };
            rank(a).cmp(&rank(b)).then_with(|| a.name.cmp(&b.name))
        });
        let mut by_name = FxHashMap::<String, Vec<usize>>::default();
        for (index, symbol) in symbols.iter().enumerate() {
            by_name.entry(symbol.name.clone()).or_default().push(index);
        }
        let functions = discover::functions(&symbols, entries, code);
        let entries = entries.to_vec();
        let table = SymbolTable { symbols, by_name, functions, entries, ..SymbolTable::default() };
        SymbolTable { lone_parts: table.find_lone_parts(code), ..table }
    }

    /// Part of a table, whose functions were found when all of the code was at hand.
    pub fn excerpt(symbols: Vec<Symbol>, entries: &[Addr], mut functions: Vec<Function>) -> Self {
        functions.sort_by_key(|function| function.start);
        SymbolTable { functions, ..SymbolTable::new(symbols, entries, &[]) }
    }

    /// Every symbol, by rising address.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The symbols whose linker name is `name`.
    pub fn exactly(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        self.by_name.get(name).into_iter().flatten().map(|index| &self.symbols[*index])
    }

    /// The symbols called `name`: by linker name, else by demangled name, with or without
    /// its parameter list, else those of its clones.
    pub fn named(&self, name: &str) -> Vec<&Symbol> {
        if self.by_name.contains_key(name) {
            return self.exactly(name).collect();
        }
        let mut found = self.by_source_name(name);
        let is_meant = |it: &&Symbol| match without_clone_suffix(name) == name {
            true => !it.is_clone(),
            false => demangled(&it.name) == name,
        };
        if found.iter().any(is_meant) {
            found.retain(is_meant);
        } else if without_clone_suffix(name) != name {
            // The clone is gone, but its function is not. `table.1` is not `table`.
            found.retain(|symbol| symbol.kind == SymbolKind::Function);
        }
        found
    }

    /// The symbols of the source function `name` and of its clones.
    fn by_source_name(&self, name: &str) -> Vec<&Symbol> {
        let source_name = |symbol: &Symbol| match symbol.is_clone() {
            true => demangled(without_clone_suffix(&symbol.name)),
            false => demangled(&symbol.name),
        };
        let by_source_name = self
            .by_source_name
            .get_or_init(|| self.symbols.iter().map(source_name).zip(0..).collect());
        let name = demangled(without_clone_suffix(name));
        // A parameter list begins with `(`, and `)` is the next character.
        let mut found: Vec<usize> = [("", "\0"), ("(", ")")]
            .into_iter()
            .flat_map(|(from, to)| {
                by_source_name.range((format!("{name}{from}"), 0)..(format!("{name}{to}"), 0))
            })
            .map(|(_, index)| *index)
            .collect();
        found.sort_unstable();
        found.into_iter().map(|index| &self.symbols[index]).collect()
    }

    /// The addresses of the symbols called `name`, or an error that offers a near miss.
    pub fn addresses_of(&self, name: &str) -> Result<Vec<Addr>, SymbolError> {
        let mut found: Vec<Addr> = self.named(name).iter().map(|symbol| symbol.address).collect();
        found.dedup();
        if !found.is_empty() {
            return Ok(found);
        }
        let nearest = (self.symbols.iter())
            .take_while(|_| name.len() <= LONGEST_MISSPELLING)
            .filter(|symbol| symbol.name.len().abs_diff(name.len()) <= 2)
            .map(|symbol| (strsim::osa_distance(name, &symbol.name), &symbol.name))
            .min()
            .filter(|(distance, _)| *distance <= 2 && *distance < name.len());
        let nearest = nearest.map(|(_, near)| demangled(near));
        Err(SymbolError::Unknown { name: name.to_owned(), nearest })
    }

    /// The address of the one symbol called `name`.
    pub fn address_of(&self, name: &str) -> Result<Addr, SymbolError> {
        match self.addresses_of(name)?[..] {
            [only] => Ok(only),
            _ => Err(SymbolError::Several(name.to_owned())),
        }
    }

    /// The function that holds `address`.
    pub fn function_at(&self, address: Addr) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.start <= address);
        self.functions[..after].last().filter(|function| function.contains(address))
    }

    /// The symbol to show for `address`: the last one at or before it that reaches that far.
    pub fn symbol_at(&self, address: Addr) -> Option<&Symbol> {
        let after = self.symbols.partition_point(|symbol| symbol.address <= address);
        let nearest = self.symbols[..after].last()?.address;
        let first = self.symbols.partition_point(|symbol| symbol.address < nearest);
        let reach = address.0 - nearest.0;
        self.symbols[first..after].iter().find(|symbol| reach < symbol.size.max(1))
    }

    /// An address as `name+0x10`, if a function or symbol covers it.
    pub fn describe(&self, address: Addr) -> Option<String> {
        let in_function = self
            .function_at(address)
            .and_then(|function| Some((function.name.as_deref()?, function.start)));
        let exact = self.symbol_at(address).map(|symbol| (symbol.name.as_str(), symbol.address));
        let (name, start) = [in_function, exact].into_iter().flatten().rev().max_by_key(|n| n.1)?;
        Some(with_offset(&demangled(name), address.since(start)))
    }

    /// As [`SymbolTable::describe`], or else the address in hex.
    pub fn name_or_address(&self, address: Addr) -> String {
        self.describe(address).unwrap_or_else(|| address.to_string())
    }

    /// Where a process begins, with no caller.
    pub fn entries(&self) -> &[Addr] {
        &self.entries
    }

    pub(crate) fn starts_function(&self, address: Addr) -> bool {
        self.function_at(address).is_some_and(|function| function.start == address)
    }

    /// Whether the `call` at `site` only reads the pc, as `call .+8` does.
    pub(crate) fn call_reads_pc(
        &self,
        site: Addr,
        target: Addr,
        op_at: impl Fn(Addr) -> Option<Op>,
    ) -> bool {
        discover::only_reads_pc(site, target, op_at)
            && self.symbol_at(target).is_none_or(|symbol| symbol.address != target)
    }

    /// The function whose rarely run blocks the compiler moved into `part`, or `part` itself.
    pub fn whole_of<'a>(&'a self, part: &'a Function) -> &'a Function {
        let parent = part.name.as_deref().and_then(|name| name.split_once(".cold"));
        let whole = match parent.and_then(|(name, _)| self.by_name.get(name)).map(Vec::as_slice) {
            Some([only]) => self.function_at(self.symbols[*only].address),
            _ => None,
        };
        whole.unwrap_or(part)
    }
}
