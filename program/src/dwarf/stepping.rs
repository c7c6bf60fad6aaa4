//! What a debugger needs of an instruction in order to step by lines, and to show globals.

use sparcwalk_dumps::{FrameValues, Variable, VariablePlace};
use sparcwalk_isa::{Addr, Reg};

use super::{
    DebugInfo,
    entry::Entry,
    location::Locator,
    scopes::{Scope, ScopeKind},
    unit::Unit,
    variables::describe,
};

/// A source file's path, and a line of it.
pub type PathAndLine = (String, u32);

/// The row of the line table that an instruction lies in, as GDB reads the table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Its source.
    pub line: PathAndLine,
    /// Where the row begins.
    pub start: Addr,
    /// Whether the compiler recommends a stop there.
    pub is_stmt: bool,
    /// It is the first of several rows in its function, which GDB takes for the prologue.
    pub is_prologue: bool,
    /// Where its physical function begins.
    pub function: Option<Addr>,
    /// The inlined calls around it, outermost first: a number for each copy, and its call's line.
    pub inlined: Vec<(usize, Option<PathAndLine>)>,
    /// How many of them begin at this very instruction.
    pub entered: usize,
}

fn path_and_line(unit: Unit<'_>, file: u64, line: u64) -> Option<PathAndLine> {
    Some((unit.path(file)?, u32::try_from(line).ok()?))
}

impl DebugInfo {
    /// The statement at `pc`, within the inlined calls that hold `scope`.
    pub fn statement(&self, pc: Addr, scope: Addr) -> Option<Statement> {
        let (pc, scope) = (self.linked(pc), self.linked(scope));
        let (unit, (start, row)) =
            self.units_at(pc).find_map(|unit| Some((unit, unit.lines().statement_at(pc)?)))?;
        let calls = |at| unit.scopes().around(at).filter(|it| it.kind == ScopeKind::Inlined);
        let is_entered = |call: &&Scope| {
            call.ranges[0].start == pc || calls(pc.wrapping_sub(1)).all(|it| it.entry != call.entry)
        };
        let call_line = |call: &Scope| {
            let (unit, file, line) = unit.entry(call.entry)?.call_site()?;
            path_and_line(unit, file, line)
        };
        let mut inlined: Vec<_> = calls(scope).map(|it| (it.entry.0, call_line(it))).collect();
        inlined.reverse();
        let function = unit.scopes().around(pc).last().map(|it| it.ranges[0].clone());
        let is_last = |end: u64| {
            unit.lines().statement_at(end.wrapping_sub(1)).is_some_and(|it| it.0 == start)
        };
        // For 32-bit code, GDB takes a second row at the entry to mean that there is no prologue.
        let is_empty = !self.arch.is_64_bit() && unit.lines().count_at(start) > 1;
        Some(Statement {
            is_prologue: !is_empty
                && function.as_ref().is_some_and(|it| it.start == start && !is_last(it.end)),
            line: path_and_line(unit, row.file, row.line)?,
            start: self.loaded(start),
            is_stmt: row.is_statement,
            function: function.map(|it| self.loaded(it.start)),
            inlined,
            entered: if scope == pc { calls(pc).take_while(is_entered).count() } else { 0 },
        })
    }

    /// The variables at fixed addresses that the unit of `pc` defines outside its functions.
    pub fn globals_beside(&self, pc: Addr) -> Vec<Variable> {
        let pc = self.linked(pc);
        let Some(root) = self.units_at(pc).find_map(Unit::root) else { return Vec::new() };
        let locator = Locator::new(&root, pc, &NoFrame, None);
        let is_defined = |entry: &Entry<'_>| {
            entry.tag() == gimli::DW_TAG_variable && entry.own(gimli::DW_AT_location).is_some()
        };
        // What the linker has dropped is at 0.
        let is_kept =
            |it: &Variable| matches!(it.place, VariablePlace::Memory(at) if self.linked(at) != 0);
        let entries = root.descendants(|entry| entry.tag() == gimli::DW_TAG_namespace);
        let described =
            entries.filter(is_defined).filter_map(|it| describe(&it, &locator, &locator));
        described.filter(is_kept).collect()
    }
}

struct NoFrame;

impl FrameValues for NoFrame {
    fn register(&self, _: Reg) -> Option<u64> {
        None
    }

    fn caller_sp(&self) -> Option<Addr> {
        None
    }

    fn read(&self, _: Addr, _: &mut [u8]) -> bool {
        false
    }
}
