//! Tells whether a step touched watched memory.

use gdbstub::target::ext::breakpoints::WatchKind;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{DataAccess, Machine};

use super::memory;

/// The most bytes under one watchpoint. They are compared at every step.
pub(super) const LENGTH_LIMIT: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Watchpoint {
    pub start: Addr,
    pub length: u64,
    pub kind: WatchKind,
}

impl Watchpoint {
    fn contents(&self, machine: &Machine) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        memory::read(machine, self.start, &mut bytes).then_some(bytes)
    }

    fn is_hit_by(&self, DataAccess { range, reads }: &DataAccess) -> bool {
        let overlaps = range.start < self.start.plus(self.length) && self.start < range.end;
        overlaps
            && match self.kind {
                WatchKind::Read => *reads,
                WatchKind::Write => false,
                WatchKind::ReadWrite => true,
            }
    }
}

/// What the watchpoints saw before a step.
///
/// Writes are found by their effect, so those of system calls and to live windows count too.
pub(super) struct Before<'a> {
    watchpoints: &'a [Watchpoint],
    access: Option<DataAccess>,
    contents: Vec<Option<Vec<u8>>>,
}

impl<'a> Before<'a> {
    pub fn take(watchpoints: &'a [Watchpoint], machine: &Machine) -> Option<Before<'a>> {
        (!watchpoints.is_empty()).then(|| Before {
            watchpoints,
            access: machine.thread().next_access(),
            contents: watchpoints.iter().map(|watched| watched.contents(machine)).collect(),
        })
    }

    /// The first watchpoint that the step set off.
    pub fn hit(self, after: &Machine) -> Option<Watchpoint> {
        let mut watched = self.watchpoints.iter().zip(&self.contents);
        let hit = watched.find(|(watched, contents)| {
            self.access.as_ref().is_some_and(|access| watched.is_hit_by(access))
                || watched.kind != WatchKind::Read && watched.contents(after) != **contents
        });
        hit.map(|(watched, _)| *watched)
    }
}
