//! The loops and joins of a region, and which guest registers each loop should keep at hand.

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Arch, Instruction, Op, Reg};

use super::operands::{RegSet, bit, is_pure, members, named};
use super::region::Region;
use crate::access::may_write;

/// What is known of one block.
#[derive(Clone, Default)]
pub(super) struct Node {
    pub predecessors: Vec<usize>,
    /// Whether the edges to it count instructions. Every cycle, and every way in, has such a block.
    pub is_checkpoint: bool,
    /// The most instructions from its start to the next checkpoint or out of the region.
    pub reach: i32,
    /// How many of its first instructions each edge to it has a copy of. Within a loop, edges
    /// meet where the condition codes are about to be set, so that none has to store them.
    pub prefix: usize,
    /// Whether edges meet in it, and must have stored the condition codes by then.
    pub wants_codes: bool,
    /// The registers that it names.
    pub used: RegSet,
    /// The head of the innermost loop around it.
    pub in_loop: Option<usize>,
    /// For the head of a loop with a way round that makes no call.
    pub pins: Option<Pins>,
}

impl Node {
    pub fn is_join(&self) -> bool {
        self.is_checkpoint || self.predecessors.len() > 1
    }

    fn choose_meeting(&mut self, body: &[Instruction]) {
        let longest = match (&self.pins, self.in_loop) {
            (Some(_), _) => 16,
            (None, Some(_)) => 4,
            (None, None) => 0,
        };
        let sets_codes =
            |it: &Instruction| matches!(it.op(), Op::Subcc | Op::Addcc | Op::Andcc | Op::Orcc);
        let before = body.iter().position(sets_codes).map(|place| &body[..place]);
        let keeps_window = |it: &Instruction| !matches!(it.op(), Op::Save | Op::Restore);
        let prefix = (before.filter(|before| before.iter().all(keeps_window)))
            .map(|before| before.iter().rposition(|it| !is_pure(*it)).map_or(0, |last| last + 1))
            .filter(|prefix| *prefix <= longest);
        if self.is_join() {
            (self.prefix, self.wants_codes) = (prefix.unwrap_or(0), prefix.is_none());
        }
    }
}

/// The guest registers that stay in host registers round a loop.
#[derive(Clone, Default)]
pub(super) struct Pins {
    pub registers: Vec<Reg>,
    /// Those that the loop writes.
    pub written: RegSet,
}

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// The order in which to emit the blocks. Each follows one of its predecessors.
    pub order: Vec<usize>,
    by_start: FxHashMap<Addr, usize>,
}

impl Graph {
    /// `hosts` is how many host registers there are for the guest's.
    pub fn new(region: &Region, arch: Arch, hosts: usize) -> Graph {
        let blocks = &region.blocks;
        let mut graph = Graph {
            nodes: vec![Node::default(); blocks.len()],
            order: Vec::new(),
            by_start: blocks.iter().enumerate().map(|(index, it)| (it.start, index)).collect(),
        };
        graph.nodes[0].is_checkpoint = true;
        let is_open = vec![None; blocks.len()];
        let mut walk = Walk { region, arch, is_open, finished: Vec::new(), back_edges: Vec::new() };
        walk.visit(&mut graph, 0);
        for index in walk.finished.iter().copied() {
            let next = blocks[index].successors(arch).map(|to| graph.block_at(to?));
            let next = next.into_iter().flatten().map(|to| &graph.nodes[to]);
            let further = next.filter(|to| !to.is_checkpoint).map(|to| to.reach).max();
            graph.nodes[index].reach = blocks[index].length() as i32 + further.unwrap_or(0);
            graph.nodes[index].used =
                blocks[index].instructions().fold(0, |used, insn| used | named(insn));
        }
        // An outer loop's head comes first, so inner loops claim their blocks last.
        for head in graph.order.clone() {
            let latches = walk.back_edges.iter().filter(|(_, to)| *to == head);
            graph.pin_loop(region, head, latches.map(|(from, _)| *from).collect(), hosts);
        }
        for (node, block) in graph.nodes.iter_mut().zip(blocks) {
            node.choose_meeting(&block.body);
        }
        graph
    }

    pub fn block_at(&self, address: Addr) -> Option<usize> {
        self.by_start.get(&address).copied()
    }

    /// For each block of a loop, the fewest instructions from its head, through it, and back.
    fn shortest_rounds(&self, region: &Region, head: usize, body: &[usize]) -> Vec<u32> {
        const FAR: u32 = u32::MAX / 4;
        let length = |index: usize| region.blocks[index].length() as u32;
        // To the start of each block, and from its end.
        let (mut there, mut back) = (vec![FAR; self.nodes.len()], vec![FAR; self.nodes.len()]);
        there[head] = 0;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for to in body.iter().copied() {
                let rest = if to == head { 0 } else { length(to) + back[to] };
                for from in self.nodes[to].predecessors.iter().copied() {
                    let old = (there[to], back[from]);
                    there[to] = old.0.min(there[from] + length(from));
                    back[from] = old.1.min(rest);
                    has_changed |= old != (there[to], back[from]);
                }
            }
        }
        (0..self.nodes.len()).map(|index| there[index] + length(index) + back[index]).collect()
    }

    fn pin_loop(&mut self, region: &Region, head: usize, mut wanted: Vec<usize>, hosts: usize) {
        let mut body = Vec::new();
        while let Some(index) = wanted.pop() {
            if !body.contains(&index) && !region.blocks[index].makes_call() {
                body.push(index);
                wanted.extend(self.nodes[index].predecessors.iter().filter(|_| index != head));
            }
        }
        if !body.contains(&head) {
            return;
        }
        let (mut uses, mut written) = ([0u32; 32], 0);
        let rounds = self.shortest_rounds(region, head, &body);
        for index in body {
            self.nodes[index].in_loop = Some(head);
            // The shorter a way round, the more often it is likely to be taken.
            let weight = 1 + (1u32 << 20) / rounds[index].clamp(1, 1 << 10).pow(2);
            for insn in region.blocks[index].instructions() {
                members(named(insn)).for_each(|reg| uses[reg.number()] += weight);
                written |= if may_write(insn, insn.rd()) { bit(insn.rd()) } else { 0 };
            }
        }
        let mut registers: Vec<Reg> = Reg::all().filter(|reg| uses[reg.number()] > 0).collect();
        registers.sort_by_key(|reg| std::cmp::Reverse(uses[reg.number()]));
        if registers.len() > hosts {
            // The others take turns in what is left.
            registers.truncate(hosts - 3);
        }
        self.nodes[head].pins = Some(Pins { registers, written });
    }
}

/// A depth-first walk, which takes the next address before the target of a branch.
struct Walk<'a> {
    region: &'a Region,
    arch: Arch,
    /// For each block that has been met, whether the walk is still within it.
    is_open: Vec<Option<bool>>,
    finished: Vec<usize>,
    back_edges: Vec<(usize, usize)>,
}

impl Walk<'_> {
    fn visit(&mut self, graph: &mut Graph, index: usize) {
        self.is_open[index] = Some(true);
        graph.order.push(index);
        let block = &self.region.blocks[index];
        for to in block.successors(self.arch).into_iter().flatten() {
            let Some(to) = graph.block_at(to) else { continue };
            graph.nodes[to].predecessors.push(index);
            graph.nodes[to].is_checkpoint |= block.makes_call() || self.is_open[to] == Some(true);
            match self.is_open[to] {
                None => self.visit(graph, to),
                Some(true) => self.back_edges.push((index, to)),
                Some(false) => {}
            }
        }
        self.is_open[index] = Some(false);
        self.finished.push(index);
    }
}
