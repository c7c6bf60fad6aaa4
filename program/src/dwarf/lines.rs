//! The line table of a unit.

use gimli::UnitRef;

use super::{
    DebugInfo, Reader,
    ranges::{Interval, IntervalMap},
};

/// Where some instructions come from.
pub(super) struct Row {
    pub(super) file: u64,
    pub(super) line: u64,
    /// Whether the compiler recommends a breakpoint here.
    pub(super) is_statement: bool,
    /// How many rows come before it at the same address.
    pub(super) view: u64,
    /// It only goes on with the line before it, in another basic block.
    continues: bool,
}

/// Each row over the code up to the next. Optimised code has many that cover nothing.
pub(super) struct LineTable(IntervalMap<Row>);

impl LineTable {
    pub(super) fn read(info: &DebugInfo, unit: UnitRef<'_, Reader>) -> LineTable {
        let mut covered = Vec::new();
        let mut sequence: Vec<(u64, Row)> = Vec::new();
        let mut has_blocks = false;
        let budget = &info.budget;
        let program = (unit.line_program.clone())
            .filter(|program| budget.admits::<u32>(program.header().unit_length()));
        let mut rows = program.map(|program| program.rows());
        while let Some(Ok(Some((_, row)))) = rows.as_mut().map(|rows| rows.next_row())
            && budget.admits::<Interval<Row>>(1)
        {
            if !row.end_sequence() {
                let (file, line) = (row.file_index(), row.line().map_or(0, u64::from));
                let before = sequence.last().filter(|(address, _)| *address == row.address());
                let view = before.map_or(0, |(_, before)| before.view + 1);
                let repeats =
                    sequence.last().is_some_and(|it| (it.1.file, it.1.line) == (file, line));
                has_blocks = repeats && has_blocks || row.discriminator() != 0;
                let (is_statement, continues) = (row.is_stmt(), repeats && has_blocks);
                sequence.push((row.address(), Row { file, line, is_statement, view, continues }));
                continue;
            }
            let last = row.address();
            if sequence.first().is_some_and(|(start, _)| info.is_kept(*start)) {
                let mut end = last;
                // A row at the very end would name the first instruction of the next function.
                for (start, row) in sequence.drain(..).rev().filter(|(start, _)| *start < last) {
                    covered.push((start..end, row));
                    end = start;
                }
            }
            sequence.clear();
        }
        LineTable(covered.into_iter().collect())
    }

    pub(super) fn at(&self, address: u64) -> Option<&Row> {
        self.0.at(address).next()
    }

    /// The row that a debugger takes `address` to be in, and its start. Of several that start
    /// together, that is the last statement.
    pub(super) fn statement_at(&self, address: u64) -> Option<(u64, &Row)> {
        self.at(address)?;
        let rows = self.0.back_from(address).filter(|(_, row)| !row.continues && row.line != 0);
        let mut rows = rows.peekable();
        let start = rows.peek()?.0;
        rows.take_while(|it| it.0 == start).max_by_key(|(_, row)| (row.is_statement, row.view))
    }

    /// How many rows start at an address.
    pub(super) fn count_at(&self, address: u64) -> usize {
        self.0.back_from(address).take_while(|(start, _)| *start == address).count()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (u64, &Row)> {
        self.0.starts()
    }
}
