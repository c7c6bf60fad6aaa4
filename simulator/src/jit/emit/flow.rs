//! Blocks and the edges between them. The first edge to reach a block decides where it finds the
//! guest's registers, and every other edge moves them there.

use std::ops::Range;

use sparcwalk_isa::{Addr, Instruction, Op};

use super::registers::{Place, State};
use super::{Emitter, is_pure};
use crate::jit::exit::{DelayedTransfer, Resume};
use crate::jit::operands::{RegSet, bit, members};
use crate::jit::region::{End, direct_target};
use crate::jit::x86::{Alu, Cc, Label, Mem, R15, RAX, Width::W64};
use crate::jit::{context::field, tables::DirectJump};
use crate::{access::may_write, interpreter::Transfer};

/// One way out of a branch.
#[derive(Clone, Copy)]
struct Successor {
    to: Addr,
    /// The delay slot that executes on the way, with the address of its branch.
    slot: Option<(Addr, Instruction)>,
}

/// A conditional jump to a label that has yet to be defined.
pub(super) struct Edge {
    label: Label,
    state: State,
    successor: Successor,
}

impl Emitter<'_> {
    pub(super) fn blocks(&mut self) {
        let (graph, start) = (self.graph, self.region.blocks[0].start);
        self.output.entries.push((start, self.asm.here()));
        self.go(start);
        for (place, index) in graph.order.iter().copied().enumerate() {
            self.open(index);
            self.next_block = graph.order.get(place + 1).copied();
            self.block(index);
        }
        while let Some(edge) = self.edges.pop() {
            self.resume_edge(edge);
        }
        for (block, node) in self.region.blocks.iter().zip(&graph.nodes).skip(1) {
            if node.pins.is_some() {
                self.output.entries.push((block.start, self.asm.here()));
                self.state = State::EMPTY;
                self.go(block.start);
            }
        }
    }

    /// Begins a block, with one of the edges that wait for it if nothing runs on into it.
    fn open(&mut self, index: usize) {
        let start = self.region.blocks[index].start;
        if let Some(edge) = self.edges.iter().rposition(|edge| edge.successor.to == start)
            && !self.falls_through
        {
            let edge = self.edges.remove(edge);
            self.resume_edge(edge);
        }
        self.falls_through = false;
        let mut waiting = std::mem::take(&mut self.edges);
        let arrives =
            |it: &mut Edge| it.successor.to == start && self.is_direct(&it.state, it.successor);
        let arrived: Vec<Edge> = waiting.extract_if(.., arrives).collect();
        arrived.into_iter().for_each(|edge| self.asm.define(edge.label));
        self.edges = waiting;
        self.asm.define(self.starts[index].0);
        self.state = self.starts[index].1.clone().expect("a predecessor comes first");
    }

    /// Emits part of a block's body.
    fn body(&mut self, index: usize, part: Range<usize>) {
        let (block, node) = (&self.region.blocks[index], &self.graph.nodes[index]);
        (self.loop_head, self.pinned) = (node.in_loop, self.pins_around(index));
        for place in part.clone() {
            let pc = block.start.plus(4 * place as u64);
            (self.rest, self.position) = (&block.body[place + 1..], (index, place));
            self.is_pure = is_pure(block.body[place]);
            if self.shape.is_probed {
                // Any instruction may exit, so nothing follows from those to come.
                (self.rest, self.is_pure) = (&[], false);
            }
            self.instruction(block.body[place], pc, Resume::At(pc));
        }
        (self.rest, self.position, self.is_pure) = (&[], (index, part.end), false);
    }

    /// Takes from the budget all that may execute between a checkpoint and the next.
    fn charge(&mut self, start: Addr, reach: i32) {
        let owed = reach - std::mem::replace(&mut self.state.credit, reach);
        self.asm.alu_immediate(W64, Alu::Sub, R15, owed);
        self.resume = Resume::Spent(start);
        self.exit_if(Cc::LESS);
    }

    fn block(&mut self, index: usize) {
        let block = &self.region.blocks[index];
        self.block_end = block.end;
        self.body(index, self.graph.nodes[index].prefix..block.body.len());
        let site = block.site();
        (self.pc, self.resume) = (site, Resume::At(site));
        self.clock += 1;
        match block.end {
            End::Fall => self.go(site),
            End::Interpret | End::Trap(_) => {
                if let End::Trap(insn) = block.end {
                    self.resume = Resume::Trap(site, insn);
                }
                let exit = self.exit();
                self.asm.jump(exit);
            }
            End::Branch { insn, slot } => self.branch(site, insn, slot),
            End::Transfer { insn, slot, role } => self.transfer(site, insn, slot, role),
            End::Thunk { slots, target } => self.thunk(site, target, slots),
        }
    }

    fn pins_around(&self, index: usize) -> RegSet {
        let pins =
            self.graph.nodes[index].in_loop.and_then(|it| self.graph.nodes[it].pins.as_ref());
        pins.iter().flat_map(|pins| &pins.registers).fold(0, |set, reg| set | bit(*reg))
    }

    fn branch(&mut self, site: Addr, insn: Instruction, mut slot: Option<Instruction>) {
        if matches!(insn.op(), Op::Fbfcc | Op::Fbpfcc) {
            self.require_float(false);
        }
        let plan = self.probe(insn);
        self.note_uses(plan);
        self.note_branch();
        let is_first = |slot: &mut Instruction| {
            !self.shape.is_probed && !insn.annuls() && may_go_first(*slot, insn)
        };
        // The branch has no effect of its own, so an exit from an early slot can go back to it.
        if let Some(early) = slot.take_if(is_first) {
            self.instruction(early, site.plus(4), Resume::At(site));
        }
        self.state.credit -= 1;
        let slot = slot.map(|slot| (site, slot));
        let taken = Successor { to: direct_target(site, insn, self.shape.arch), slot };
        let untaken = Successor { to: site.plus(8), slot: slot.filter(|_| !insn.annuls()) };
        if insn.branches_always() || insn.branches_never() {
            return self.follow(if insn.branches_always() { taken } else { untaken });
        }
        let is_stored_anyway = |successor: Successor| {
            let node = self.graph.block_at(successor.to).map(|to| &self.graph.nodes[to]);
            successor.slot.is_none() && node.is_some_and(|node| node.wants_codes)
        };
        if is_stored_anyway(taken) {
            self.store_codes();
        }
        let holds = self.condition(insn);
        let is_next = |successor: Successor| {
            self.next_block.is_some_and(|it| self.graph.block_at(successor.to) == Some(it))
        };
        let is_outside = self.graph.block_at(untaken.to).is_none();
        if !is_next(untaken)
            && (is_next(taken) || is_outside && !self.is_direct(&self.state, taken))
        {
            self.follow_if(!holds, untaken);
            self.follow(taken);
        } else {
            self.follow_if(holds, taken);
            self.follow(untaken);
        }
    }

    fn follow(&mut self, successor: Successor) {
        if let Some((site, slot)) = successor.slot {
            let resume =
                Resume::Slot(DelayedTransfer { site, target: Some(successor.to), kind: None });
            self.block_end = End::Fall;
            self.instruction(slot, site.plus(4), resume);
            self.note_branch();
        }
        self.go(successor.to);
    }

    fn follow_if(&mut self, condition: Cc, successor: Successor) {
        let (label, state) = (self.asm.label(), self.state.clone());
        let known = self.graph.block_at(successor.to).filter(|to| self.starts[*to].1.is_some());
        match known {
            Some(to) if self.is_direct(&state, successor) => {
                self.asm.jump_if(condition, self.starts[to].0)
            }
            // The way round a loop is the likely one.
            Some(to) if self.graph.nodes[to].is_checkpoint && successor.to <= self.pc => {
                self.asm.jump_if(!condition, label);
                let next_block = self.next_block.take();
                self.follow(successor);
                (self.state, self.next_block) = (state, next_block);
                self.asm.define(label);
            }
            _ => {
                self.asm.jump_if(condition, label);
                self.edges.push(Edge { label, state, successor });
            }
        }
    }

    fn resume_edge(&mut self, edge: Edge) {
        self.asm.define(edge.label);
        self.state = edge.state;
        self.follow(edge.successor);
    }

    /// Whether a way needs no code of its own.
    fn is_direct(&self, state: &State, successor: Successor) -> bool {
        let Some(to) = self.graph.block_at(successor.to).filter(|_| successor.slot.is_none())
        else {
            return false;
        };
        let node = &self.graph.nodes[to];
        let owes_codes = state.codes.is_some() && !state.has_stored_codes && node.wants_codes;
        let fits = self.starts[to].1.as_ref().is_some_and(|wanted| state.fits(wanted));
        fits && !owes_codes && node.prefix == 0 && !node.is_checkpoint
    }

    /// Goes on at an address, within the region or not.
    pub(super) fn go(&mut self, to: Addr) {
        let Some(index) = self.graph.block_at(to) else { return self.leave_for(to) };
        let node = &self.graph.nodes[index];
        if node.is_checkpoint {
            self.charge(to, node.reach);
        }
        if node.prefix > 0 {
            self.body(index, 0..node.prefix);
        }
        if node.is_join() {
            if node.wants_codes {
                self.store_codes();
            }
            let wanted = self.starts[index].1.take().unwrap_or_else(|| self.plan_join(index));
            self.resume = Resume::At(to.plus(4 * node.prefix as u64));
            self.conform_floats(&wanted.floats);
            self.conform(&wanted);
        }
        self.starts[index].1 = Some(self.state.clone());
        if self.next_block == Some(index) {
            self.falls_through = true;
        } else {
            self.asm.jump(self.starts[index].0);
        }
    }

    /// Chooses the state for a block that several edges lead to.
    fn plan_join(&self, index: usize) -> State {
        let (node, now) = (&self.graph.nodes[index], &self.state);
        let pins = node.in_loop.and_then(|head| self.graph.nodes[head].pins.as_ref());
        let (kept, loaded) = match (&node.pins, node.is_checkpoint) {
            (Some(pins), _) => {
                let pinned = pins.registers.iter().fold(0, |set, reg| set | bit(*reg));
                (pinned, pinned)
            }
            (None, true) if node.in_loop.is_none() => (0, 0),
            (None, _) => (node.used | self.pins_around(index), node.used & now.dirty),
        };
        let mut state = State { credit: now.credit, ..State::EMPTY };
        for (reg, host) in now.hosted().filter(|(reg, _)| kept & bit(*reg) != 0) {
            state.put(reg, Place::Host(host));
        }
        if node.pins.is_some() {
            state.floats = self.plan_floats(index);
        }
        for reg in members(loaded) {
            if let (Place::Home, Some(host)) =
                (state.place(reg), state.free_host(self.shape.hosts()))
            {
                state.put(reg, Place::Host(host));
            }
        }
        let written = node.pins.as_ref().or(pins).map_or(0, |pins| pins.written);
        let dirty = written | if node.pins.is_some() { 0 } else { now.dirty };
        state.dirty = state.hosted().fold(0, |set, (reg, _)| set | dirty & bit(reg));
        state
    }

    /// Jumps to whatever code an address has by then.
    pub(super) fn leave_for(&mut self, to: Addr) {
        self.store_codes();
        self.conform(&State::EMPTY);
        let link = self.link(to);
        self.asm.jump_through(link);
    }

    /// The pointer to the code for an address.
    pub(super) fn link(&mut self, to: Addr) -> Mem {
        let entry = self.tables.entries.entry(to).or_default();
        let index = entry.link.map_or(self.tables.links, |link| link.index);
        if entry.link.is_none() {
            entry.link = Some(DirectJump { index, exit: 0 });
            self.tables.links += 1;
            self.output.linked.push(to);
            self.cold.push(Box::new(move |emitter| {
                let link = DirectJump { index, exit: emitter.asm.here() };
                emitter.tables.entries.entry(to).or_default().link = Some(link);
                emitter.asm.mov_constant(RAX, to.0);
                emitter.asm.jump_to(emitter.routines.arrive);
            }));
        }
        field!(links).plus(8 * index as i32)
    }
}

/// Whether a delay slot cannot change which way its branch goes.
fn may_go_first(slot: Instruction, branch: Instruction) -> bool {
    use Op::*;
    let keeps_codes = is_pure(slot)
        || Transfer::of(slot.op()).is_some()
        || matches!(slot.op(), Ldf | Lddf | Stf | Stdf | Movicc | Movr | Faddd | Fmuld | Fmovd);
    keeps_codes && !(branch.op() == Bpr && may_write(slot, branch.rs1()))
}
