//! A method's bytecodes, with what the verifier proved at each.

use std::ops::Range;

use crate::{Instruction, ValueKind};

/// The body of a method.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The bytecodes as the class file has them.
    pub bytes: Vec<u8>,
    /// The slots that its locals take, parameters included.
    pub max_locals: u16,
    /// The most slots on its expression stack.
    pub max_stack: u16,
    /// Every instruction, by rising bci.
    pub points: Vec<Point>,
    /// Its exception table, in the order of the search.
    pub handlers: Vec<Handler>,
    /// The bci at which each source line begins, and that line, by rising bci.
    pub lines: Vec<(u32, u32)>,
    /// The names of its locals, if it was compiled with `-g`.
    pub local_names: Vec<LocalName>,
}

/// An instruction, and the frame just before it executes.
///
/// A long or double is in the first of its two slots. The second, like a dead local, is `None`.
#[derive(Clone, Debug)]
pub struct Point {
    /// Where it is in the bytecodes.
    pub bci: u32,
    /// What it does.
    pub instruction: Instruction,
    /// The locals. Dead ones at the end may be left out; neighbours that agree share one list.
    pub locals: std::sync::Arc<[Option<ValueKind>]>,
    /// The expression stack, from its bottom.
    pub stack: Vec<Option<ValueKind>>,
    /// How many `monitorenter`s are in force. The lock of a synchronized method is not counted.
    pub locks: u16,
}

/// A row of an exception table.
#[derive(Clone, Debug)]
pub struct Handler {
    /// The bcis that it covers.
    pub covers: Range<u32>,
    /// Where it begins.
    pub bci: u32,
    /// The class that it catches; `None` for any.
    pub catches: Option<String>,
}

/// The name of a local over part of a method.
#[derive(Clone, Debug)]
pub struct LocalName {
    /// The bcis at which it has this name.
    pub covers: Range<u32>,
    /// Its first slot.
    pub slot: u16,
    /// The name.
    pub name: String,
    /// Its declared type.
    pub stored: crate::Type,
}

impl Code {
    /// The place in [`Code::points`] of the instruction at `bci`.
    pub fn index_of(&self, bci: u32) -> Option<usize> {
        self.points.binary_search_by_key(&bci, |point| point.bci).ok()
    }

    /// The source line of a bytecode.
    pub fn line(&self, bci: u32) -> Option<u32> {
        let begun = self.lines.partition_point(|(start, _)| *start <= bci);
        Some(self.lines[begun.checked_sub(1)?].1)
    }
}
