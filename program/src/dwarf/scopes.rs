//! How the functions, inlined calls and blocks of a unit nest.

use std::{cmp::Reverse, iter, ops::Range};

use gimli::{UnitOffset, UnitRef};

use super::{
    DebugInfo, Reader,
    ranges::{Interval, IntervalMap},
};

/// Entries nested deeper than this are left out.
const MAX_NESTING: isize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Function,
    Inlined,
    Block,
}

/// A part of the source that has code.
pub(super) struct Scope {
    pub(super) kind: ScopeKind,
    pub(super) entry: UnitOffset,
    /// The first of a function's holds its entry point.
    pub(super) ranges: Vec<Range<u64>>,
    /// The scope around it in the same frame.
    parent: Option<usize>,
    depth: isize,
}

pub(super) struct ScopeTree {
    /// In the order of their entries.
    scopes: Vec<Scope>,
    by_address: IntervalMap<usize>,
    /// Namespaces and classes, over the offsets of the entries inside them.
    owners: IntervalMap<UnitOffset>,
}

/// An entry whose children are being read.
struct OpenEntry {
    /// The innermost scope so far.
    scope: Option<usize>,
    /// Its place among the owners, if it is one.
    owner: Option<usize>,
}

impl ScopeTree {
    pub(super) fn read(info: &DebugInfo, unit: UnitRef<'_, Reader>) -> ScopeTree {
        let mut scopes: Vec<Scope> = Vec::new();
        let mut owners: Vec<(Range<u64>, UnitOffset)> = Vec::new();
        let mut open: Vec<OpenEntry> = Vec::new();
        let mut cursor = unit.unit.entries();
        while let Ok(Some(raw)) = cursor.next_dfs() {
            let (depth, offset) = (raw.depth(), raw.offset());
            if !(0..=MAX_NESTING).contains(&depth) {
                continue;
            }
            for owner in open.drain(open.len().min(depth as usize)..).filter_map(|open| open.owner)
            {
                owners[owner].0.end = offset.0 as u64;
            }
            let mut this =
                OpenEntry { scope: open.last().and_then(|open| open.scope), owner: None };
            if let Some(kind) = scope_kind(raw.tag()) {
                let parent = this.scope.filter(|_| kind != ScopeKind::Function);
                let mut ranges: Vec<_> = info.ranges_of(unit, raw).collect();
                ranges.retain(|range| info.is_kept(range.start));
                this.scope = parent;
                if !ranges.is_empty() && (parent.is_some() || kind == ScopeKind::Function) {
                    this.scope = Some(scopes.len());
                    scopes.push(Scope { kind, entry: offset, ranges, parent, depth });
                }
            } else if owns_names(raw.tag()) && info.budget.admits::<Interval<UnitOffset>>(1) {
                this.owner = Some(owners.len());
                owners.push((offset.0 as u64 + 1..u64::MAX, offset));
            }
            open.push(this);
        }
        let by_address = (scopes.iter().enumerate())
            .flat_map(|(index, scope)| scope.ranges.iter().map(move |range| (range.clone(), index)))
            .collect();
        ScopeTree { scopes, by_address, owners: owners.into_iter().collect() }
    }

    /// The scopes around an instruction, from the innermost out to its physical function.
    pub(super) fn around(&self, address: u64) -> impl Iterator<Item = &Scope> {
        let covering = self.by_address.at(address).copied();
        let innermost = covering.max_by_key(|index| (self.scopes[*index].depth, Reverse(*index)));
        iter::successors(innermost, |index| self.scopes[*index].parent)
            .map(|index| &self.scopes[index])
    }

    /// Each inlined call, with the function or inlined call that makes it.
    pub(super) fn inlined_calls(&self) -> impl Iterator<Item = (&Scope, &Scope)> {
        self.scopes.iter().filter(|scope| scope.kind == ScopeKind::Inlined).filter_map(|call| {
            let outward = iter::successors(call.parent, |index| self.scopes[*index].parent);
            let mut outer = outward.map(|index| &self.scopes[index]);
            Some((call, outer.find(|scope| scope.kind != ScopeKind::Block)?))
        })
    }

    /// A physical function and the calls inlined into it, outer before inner.
    pub(super) fn instances_in(&self, function: &Scope) -> impl Iterator<Item = &Scope> {
        let first = self.scopes.partition_point(|scope| scope.entry < function.entry);
        let (entry, depth) = (function.entry, function.depth);
        self.scopes[first..]
            .iter()
            .take_while(move |scope| scope.entry == entry || scope.depth > depth)
            .filter(move |scope| scope.entry == entry || scope.kind == ScopeKind::Inlined)
    }

    /// The namespaces and classes around an entry, innermost first.
    pub(super) fn owners_of(&self, entry: UnitOffset) -> impl Iterator<Item = UnitOffset> {
        self.owners.at(entry.0 as u64).copied()
    }
}

fn scope_kind(tag: gimli::DwTag) -> Option<ScopeKind> {
    match tag {
        gimli::DW_TAG_subprogram => Some(ScopeKind::Function),
        gimli::DW_TAG_inlined_subroutine => Some(ScopeKind::Inlined),
        gimli::DW_TAG_lexical_block | gimli::DW_TAG_try_block | gimli::DW_TAG_catch_block => {
            Some(ScopeKind::Block)
        }
        _ => None,
    }
}

fn owns_names(tag: gimli::DwTag) -> bool {
    matches!(
        tag,
        gimli::DW_TAG_namespace
            | gimli::DW_TAG_class_type
            | gimli::DW_TAG_structure_type
            | gimli::DW_TAG_union_type
    )
}
