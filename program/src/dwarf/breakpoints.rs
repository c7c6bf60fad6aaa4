//! From a source line to the instructions where it begins.

use std::collections::{BTreeMap, BTreeSet};

use sparcwalk_frames::Addr;

use super::{DebugInfo, scopes::Scope, unit::Unit};

impl DebugInfo {
    /// Where a breakpoint on a line goes, in rising order; nowhere if the line has no code.
    ///
    /// That is its first statement in each function and each inlined call that has it, so a line
    /// that runs once is reached once. `file` is any number of whole components from a path's end.
    pub fn addresses_of_line(&self, file: &str, line: u32) -> Vec<Addr> {
        let wanted = components(file);
        let units = (0..self.units.len()).filter_map(|index| self.unit(index));
        let found: BTreeSet<Addr> = units
            .flat_map(|unit| Search { unit, file: &wanted, line: line.into() }.first_statements())
            .map(|address| self.loaded(address))
            .collect();
        found.into_iter().collect()
    }
}

struct Search<'a> {
    unit: Unit<'a>,
    file: &'a [&'a str],
    line: u64,
}

impl<'a> Search<'a> {
    fn first_statements(&self) -> Vec<u64> {
        let Some(program) = &self.unit.raw().unit.line_program else { return Vec::new() };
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
                let nearest = holders.iter().rev().min_by_key(|scope| distance(scope, address));
                nearest.map(|scope| scope.entry)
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
    fn holders_in(&self, function: &'a Scope) -> Vec<&'a Scope> {
        let mut by_declaration: BTreeMap<u64, Vec<&Scope>> = BTreeMap::new();
        for scope in self.unit.scopes().instances_in(function) {
            if let Some(declared) = self.declaration_line(scope).filter(|at| *at <= self.line) {
                by_declaration.entry(declared).or_default().push(scope);
            }
        }
        by_declaration.pop_last().map_or_else(|| vec![function], |(_, holders)| holders)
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

/// How far an address lies outside a scope's code.
fn distance(scope: &Scope, address: u64) -> Option<u64> {
    let gaps = scope.ranges.iter().map(|range| {
        range.start.saturating_sub(address).max(address.saturating_add(1).saturating_sub(range.end))
    });
    gaps.min()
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
