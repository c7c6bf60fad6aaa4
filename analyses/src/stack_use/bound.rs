//! The most stack that any path from a function can take.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sparcwalk_isa::Addr;
use sparcwalk_walker::{SymbolTable, Target};

use super::{
    Gap,
    annotations::Facts,
    code::{Summary, summarise},
};

/// The summaries of all functions, and of any other place at which code is entered.
pub(super) struct Code<'a> {
    symbols: &'a SymbolTable,
    pub entries: Vec<(Addr, Summary)>,
    index: FxHashMap<Addr, usize>,
}

/// A call: its site, its callee, and the bytes in use during it.
type Edge = (Addr, usize, u64);

/// The bounds that follow from one set of annotations.
pub(super) struct Bounds {
    edges: Vec<Vec<Edge>>,
    gaps: Vec<Vec<(Gap, Addr)>>,
    /// By entry; `None` if a gap can be reached.
    pub bytes: Vec<Option<u64>>,
}

impl<'a> Code<'a> {
    pub fn read(mut pending: Vec<Addr>, target: &dyn Target, symbols: &'a SymbolTable) -> Self {
        let mut code = Code { symbols, entries: Vec::new(), index: FxHashMap::default() };
        while let Some(entry) = pending.pop() {
            if !code.index.contains_key(&entry) {
                let summary = summarise(entry, target, symbols);
                pending.extend(summary.calls.iter().map(|(_, callee, _)| *callee));
                code.index.insert(entry, code.entries.len());
                code.entries.push((entry, summary));
            }
        }
        code
    }

    pub fn index_of(&self, entry: Addr) -> usize {
        self.index[&entry]
    }

    /// The start of the function by which annotations know `pc`.
    pub fn owner(&self, pc: Addr) -> Addr {
        self.symbols.function_at(pc).map_or(pc, |part| self.symbols.whole_of(part).start)
    }

    pub fn bounds(&self, facts: &Facts) -> Bounds {
        let (mut edges, mut gaps, mut frames) = (Vec::new(), Vec::new(), Vec::new());
        for (entry, summary) in &self.entries {
            let stated = facts.frames.get(&self.owner(*entry)).map(|it| summary.frame.max(*it));
            let depth = |depth: u64| stated.unwrap_or(depth);
            let calls = summary.calls.iter();
            let mut own: Vec<Edge> =
                calls.map(|(site, to, at)| (*site, self.index[to], depth(*at))).collect();
            let mut open = Vec::new();
            for (site, at) in &summary.indirect {
                match facts.calls.get(&self.owner(*site)) {
                    Some(to) => own.extend(to.iter().map(|to| (*site, self.index[to], depth(*at)))),
                    None => open.push((Gap::IndirectCall, *site)),
                }
            }
            open.extend(summary.dynamic.filter(|_| stated.is_none()).map(|at| (Gap::Alloca, at)));
            open.extend(summary.unreadable.map(|at| (Gap::NoCode, at)));
            frames.push(depth(summary.frame));
            edges.push(own);
            gaps.push(open);
        }
        let depth_of = |node: usize| facts.recursion.get(&self.entries[node].0).copied();
        let mut bounds = Bounds { bytes: vec![None; edges.len()], edges, gaps };
        let callees = |node: usize| bounds.edges[node].iter().map(|edge| edge.1).collect();
        for component in components(0..frames.len(), callees) {
            bounds.settle(&component, &frames, &depth_of);
        }
        bounds
    }
}

impl Bounds {
    /// Bounds functions that all lead to each other, once their other callees are settled.
    ///
    /// A chain of calls is cut wherever it enters a function whose depth is stated. It then has
    /// at most that many pieces that begin there.
    fn settle(&mut self, all: &[usize], frames: &[u64], depth_of: &dyn Fn(usize) -> Option<u64>) {
        let inside: FxHashSet<usize> = all.iter().copied().collect();
        let is_cut = |callee: usize| inside.contains(&callee) && depth_of(callee).is_some();
        let uncut = |node: usize| {
            let callees = self.edges[node].iter().map(|edge| edge.1);
            callees.filter(|callee| inside.contains(callee) && !is_cut(*callee)).collect()
        };
        // The longest way from each function to a cut, and to its end with no cut.
        let mut longest: FxHashMap<usize, (u64, u64)> = FxHashMap::default();
        let mut is_known = all.iter().all(|node| self.gaps[*node].is_empty());
        for group in components(all.iter().copied(), uncut) {
            let (mut to_cut, mut to_end, mut recursion) = (0_u64, 0, None);
            for &node in &group {
                to_end = to_end.max(frames[node]);
                for &(site, callee, depth) in &self.edges[node] {
                    if !inside.contains(&callee) {
                        is_known &= self.bytes[callee].is_some();
                        to_end = to_end.max(depth.saturating_add(self.bytes[callee].unwrap_or(0)));
                    } else if is_cut(callee) {
                        to_cut = to_cut.max(depth);
                    } else if let Some((cut, end)) = longest.get(&callee) {
                        to_cut = to_cut.max(depth.saturating_add(*cut));
                        to_end = to_end.max(depth.saturating_add(*end));
                    } else if depth > 0 {
                        // A loop of tail calls takes no stack.
                        recursion.get_or_insert((node, site));
                    }
                }
            }
            if let Some((node, site)) = recursion {
                self.gaps[node].push((Gap::Recursion, site));
                is_known = false;
            }
            longest.extend(group.iter().map(|node| (*node, (to_cut, to_end))));
        }
        let (mut pieces, mut last) = (0_u64, None);
        for (node, depth) in all.iter().filter_map(|node| Some((node, depth_of(*node)?))) {
            let (to_cut, to_end) = longest[node];
            pieces = pieces.saturating_add(depth.saturating_mul(to_cut));
            last = last.max(Some(i128::from(to_end) - i128::from(to_cut)));
        }
        for &node in all.iter().filter(|_| is_known) {
            let (to_cut, to_end) = longest[&node];
            let first = if is_cut(node) { 0 } else { to_cut };
            let through = last.map_or(0, |last| i128::from(first) + i128::from(pieces) + last);
            self.bytes[node] = u64::try_from(through.max(to_end.into())).ok();
        }
    }

    /// Every place that leaves the bound of these entries unknown.
    pub fn gaps_from(&self, entries: impl Iterator<Item = usize>) -> BTreeSet<(Gap, Addr)> {
        let (mut pending, mut seen): (Vec<_>, _) = (entries.collect(), FxHashSet::default());
        let mut gaps = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if self.bytes[node].is_none() && seen.insert(node) {
                gaps.extend(&self.gaps[node]);
                pending.extend(self.edges[node].iter().map(|edge| edge.1));
            }
        }
        gaps
    }
}

/// The strongly connected components, each after all that it leads to. This is Tarjan's algorithm
/// with a stack of its own, since a guest decides how deep it goes.
fn components(
    nodes: impl Iterator<Item = usize>,
    successors: impl Fn(usize) -> Vec<usize>,
) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    let (mut found, mut open) = (Vec::new(), Vec::new());
    // Each node's place in `open`.
    let mut places: FxHashMap<usize, usize> = FxHashMap::default();
    let mut path = vec![(DONE, DONE, nodes.collect::<Vec<_>>())];
    while let Some((place, low, rest)) = path.last_mut() {
        match rest.pop().map(|next| (next, places.get(&next).copied())) {
            Some((_, Some(other))) => *low = other.min(*low),
            Some((next, None)) => {
                places.insert(next, open.len());
                path.push((open.len(), open.len(), successors(next)));
                open.push(next);
            }
            None => {
                let (place, low) = (*place, *low);
                path.pop();
                let Some((_, outer_low, _)) = path.last_mut() else { break };
                if low == place {
                    let component = open.split_off(place);
                    places.extend(component.iter().map(|node| (*node, DONE)));
                    found.push(component);
                } else {
                    *outer_low = low.min(*outer_low);
                }
            }
        }
    }
    found
}
