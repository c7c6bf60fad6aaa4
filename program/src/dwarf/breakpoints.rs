//! From a source line or an inlined function to the instructions where it begins.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use sparcwalk_isa::Addr;
use sparcwalk_walker::demangled;

use super::{DebugInfo, declarations::function_name, entry::Entry, scopes::Scope, unit::Unit};

impl DebugInfo {
    /// Where a breakpoint on a line goes, in rising order; nowhere if the line has no code.
    ///
    /// That is its first statement in each function and each inlined call that has it, so a line
    /// that runs once is reached once. `file` is any number of whole components from a path's end.
    pub fn addresses_of_line(&self, file: &str, line: u32) -> Vec<Addr> {
        let wanted = components(file);
        let units = self.all_units();
        let found: BTreeSet<Addr> = units
            .flat_map(|unit| Search { unit, file: &wanted, line: line.into() }.first_statements())
            .map(|address| self.loaded(address))
            .collect();
        found.into_iter().collect()
    }

    /// Where each inlined copy of a function begins. `name` may lack its parameter list.
    pub fn addresses_of_inlined(&self, name: &str) -> Vec<Addr> {
        let (name, mut found) = (demangled(name), Vec::new());
        let is_wanted = |call: &Entry<'_>| {
            let own = function_name(call).map(|it| demangled(&it));
            let rest = own.as_ref().and_then(|own| own.strip_prefix(&name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
                || call.qualified_name().is_some_and(|it| it == name)
        };
        let mut wanted_by_origin = BTreeMap::new();
        for unit in self.all_units() {
            for (scope, caller) in unit.scopes().inlined_calls() {
                let Some(call) = unit.entry(scope.entry) else { continue };
                let origin = call.lineage().nth(1).map_or(call.id(), |origin| origin.id());
                if *wanted_by_origin.entry(origin).or_insert_with(|| is_wanted(&call))
                    && !unit.entry(caller.entry).is_some_and(|it| is_rest_of(&call, &it))
                {
                    found.push(self.loaded(Instance::new(unit, scope).first_instruction()));
                }
            }
        }
        found
    }

    /// The paths of the source files, as they were when the program was built.
    pub fn source_files(&self) -> Vec<PathBuf> {
        let mut paths = BTreeSet::new();
        for unit in self.all_units() {
            let program = unit.raw().unit.line_program.as_ref();
            let count = program.map_or(0, |it| it.header().file_names().len() as u64);
            paths.extend((0..=count).filter_map(|file| unit.path(file)));
        }
        paths.into_iter().map(PathBuf::from).collect()
    }
}

/// GCC may split a function and inline the `.part` again, as a call from its own declaration.
fn is_rest_of(call: &Entry<'_>, caller: &Entry<'_>) -> bool {
    let origin = |entry: &Entry<'_>| entry.lineage().last().map(|it| it.id());
    origin(call) == origin(caller)
        && call.number(gimli::DW_AT_call_line) == call.number(gimli::DW_AT_decl_line)
        && call.number(gimli::DW_AT_call_column) == call.number(gimli::DW_AT_decl_column)
}

struct Search<'a> {
    unit: Unit<'a>,
    file: &'a [&'a str],
    line: u64,
}

impl<'a> Search<'a> {
    fn first_statements(&self) -> Vec<u64> {
        let Some(program) = &self.unit.skeleton().unit.line_program else { return Vec::new() };
        // Files count from 0 in DWARF 5, and from 1 before it.
        let files: BTreeSet<u64> = (0..=program.header().file_names().len() as u64)
            .filter(|file| self.is_wanted(self.unit, *file))
            .collect();
        if files.is_empty() || self.line == 0 {
            return Vec::new();
        }
        let mut holders_by_function = BTreeMap::new();
        let mut firsts = BTreeMap::new();
        for (address, row) in self.unit.lines().rows() {
            if !row.is_statement || row.line != self.line || !files.contains(&row.file) {
                continue;
            }
            let function = self.unit.scopes().around(address).last();
            let instance = function.and_then(|function| {
                let holders = holders_by_function
                    .entry(function.entry)
                    .or_insert_with(|| self.holders_in(function));
                let best =
                    holders.iter().rev().min_by_key(|holder| holder.misfit(address, row.view));
                best.map(|holder| holder.scope.entry)
            });
            // The rarely run part of a split function is linked below the part that runs first.
            let is_cold = function.is_some_and(|function| !function.ranges[0].contains(&address));
            let first = firsts.entry(instance).or_insert((is_cold, address));
            *first = (is_cold, address).min(*first);
        }
        firsts.into_values().map(|(_, address)| address).collect()
    }

    /// The copies, within a physical function, of the source function that the line is part of.
    ///
    /// An address alone does not tell: a statement that needs no instruction of its own shares
    /// one with a caller or a callee. So this takes the function declared last before the line.
    fn holders_in(&self, function: &'a Scope) -> Vec<Instance<'a>> {
        let mut by_declaration: BTreeMap<u64, Vec<&Scope>> = BTreeMap::new();
        for scope in self.unit.scopes().instances_in(function) {
            if let Some(declared) = self.declaration_line(scope).filter(|at| *at <= self.line) {
                by_declaration.entry(declared).or_default().push(scope);
            }
        }
        let holders = by_declaration.pop_last().map_or_else(|| vec![function], |(_, last)| last);
        holders.into_iter().map(|scope| Instance::new(self.unit, scope)).collect()
    }

    fn declaration_line(&self, scope: &Scope) -> Option<u64> {
        let entry = self.unit.entry(scope.entry)?;
        let (unit, file) = entry.file(gimli::DW_AT_decl_file)?;
        entry.number(gimli::DW_AT_decl_line).filter(|_| self.is_wanted(unit, file))
    }

    fn is_wanted(&self, unit: Unit<'_>, file: u64) -> bool {
        !self.file.is_empty()
            && unit.path(file).is_some_and(|path| components(&path).ends_with(self.file))
    }
}

/// One copy of a source function.
struct Instance<'a> {
    scope: &'a Scope,
    /// The address and view of the row at which it is entered.
    start: (u64, u64),
}

impl<'a> Instance<'a> {
    fn new(unit: Unit<'_>, scope: &'a Scope) -> Instance<'a> {
        const DW_AT_GNU_ENTRY_VIEW: gimli::DwAt = gimli::DwAt(0x2138);
        let own = |name| unit.entry(scope.entry)?.own(name);
        let address = own(gimli::DW_AT_entry_pc).and_then(|pc| unit.raw().attr_address(pc).ok()?);
        let view = own(DW_AT_GNU_ENTRY_VIEW).and_then(|view| view.udata_value());
        Instance { scope, start: (address.unwrap_or(scope.ranges[0].start), view.unwrap_or(0)) }
    }

    /// Its entry may be an instruction of its caller's, with its own first one further on.
    fn first_instruction(&self) -> u64 {
        let (entry, ranges) = (self.start.0, &self.scope.ranges);
        let ahead = ranges.iter().filter(|range| range.end > entry && !range.is_empty());
        ahead.map(|range| range.start.max(entry)).min().unwrap_or(entry)
    }

    /// Least for the copy that a row belongs to: the one around it, or else the one entered last.
    fn misfit(&self, address: u64, view: u64) -> (bool, Option<u64>) {
        let is_not_yet_entered = address == self.start.0 && view < self.start.1;
        let is_outside = !self.scope.ranges.iter().any(|range| range.contains(&address));
        (is_not_yet_entered, is_outside.then(|| address.wrapping_sub(self.start.0)))
    }
}

/// The names in a path, with `.` and `..` worked out. A path from the root starts with `""`.
fn components(path: &str) -> Vec<&str> {
    let mut names = if path.starts_with('/') { vec![""] } else { Vec::new() };
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop_if(|name| !name.is_empty())),
            name => names.push(name),
        }
    }
    names
}
