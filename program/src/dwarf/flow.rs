//! Follows every path through a function, to learn where its debug information holds.
//!
//! Unoptimised code gives a variable one place for the whole function, prologue included. In
//! optimised code GCC fills delay slots after it has noted the places, so near a slot a place may
//! hold too early or too late.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use sparcwalk_isa::{Abi, Instruction, Op, Reg};

use super::{
    DebugInfo,
    block_variables::BlockVariable,
    contents::Contents,
    effects::{self, INS, OUTS, Registers, is_transfer},
};

/// A function is given up after this many steps along its paths.
const MOST_STEPS: usize = 1 << 20;
/// An instruction is taken to move no further than this into a delay slot.
const LONGEST_MOVE: u64 = 256;

/// A frame that waits for a callee stands at the last byte of the call's delay slot.
pub(super) const IN_CALL: u64 = 7;

/// What follows the instruction at a point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Successor {
    Next,
    /// It is the delay slot of a branch, which leads here.
    Branch(u64),
    Call,
    Jump,
    Return,
}

type Point = (u64, Successor);

pub(super) struct Flow {
    contents: BTreeMap<Point, Contents>,
    /// The registers that some path reads before it writes them.
    live: BTreeMap<u64, Registers>,
    /// Each instruction that several lead to, with those.
    pub joins: BTreeMap<u64, BTreeSet<u64>>,
}

struct Tracer<'a> {
    info: &'a DebugInfo,
    code: &'a [Range<u64>],
    variables: &'a [BlockVariable],
    contents: BTreeMap<Point, Contents>,
    edges: BTreeSet<(Point, Point)>,
    waiting: BTreeSet<Point>,
    /// What holds at the jumps through registers.
    at_jumps: BTreeMap<Point, Contents>,
}

impl Flow {
    /// `code` begins with the entry. `None` if the function is too large.
    pub fn trace(
        info: &DebugInfo,
        code: &[Range<u64>],
        on_entry: Contents,
        variables: &[BlockVariable],
    ) -> Option<Flow> {
        let entry = (code.first()?.start, Successor::Next);
        let mut tracer = Tracer {
            info,
            code,
            variables,
            contents: [(entry, on_entry)].into(),
            edges: BTreeSet::new(),
            waiting: [entry].into(),
            at_jumps: BTreeMap::new(),
        };
        let mut unreached = code.iter().flat_map(|range| range.clone().step_by(4)).take(MOST_STEPS);
        let mut cases = Vec::new();
        for _ in 0..MOST_STEPS {
            if let Some(point) = tracer.waiting.pop_first() {
                tracer.step(point, &cases);
            } else if !tracer.at_jumps.is_empty()
                && let Some(case) = unreached.find(|pc| tracer.is_unreached(*pc))
            {
                // Code that no branch names is a case of the nearest switch before it.
                let mut jumps = tracer.at_jumps.keys();
                let jump = *jumps.clone().rfind(|jump| jump.0 < case).or(jumps.next())?;
                cases.push((jump, case));
                tracer.reach(jump, (case, Successor::Next), tracer.at_jumps[&jump].clone());
            } else {
                let (live, joins) = (tracer.live_registers(), tracer.joins());
                return Some(Flow { live, joins, contents: tracer.contents });
            }
        }
        None
    }

    pub fn points(&self) -> usize {
        self.contents.len()
    }

    /// `None` where no path is known to lead, as in a landing pad.
    pub fn at(&self, pc: u64) -> Option<Contents> {
        let mut all =
            self.contents.range((pc, Successor::Next)..=(pc, Successor::Return)).map(|it| it.1);
        let first = all.next()?.clone();
        Some(all.fold(first, |both, other| both.joined(other)))
    }

    /// The registers that a delay slot has written for the sake of another path.
    pub fn overwritten(&self, pc: u64, contents: &Contents) -> Registers {
        contents.from_slots & self.dead(pc)
    }

    /// The end of the code that can have run before `pc`. In a loop, that lies beyond it.
    pub fn end_of_past(&self, pc: u64) -> u64 {
        let mut end = pc;
        for (to, sources) in &self.joins {
            if *to <= end {
                end = sources.last().map_or(end, |last| end.max(last.saturating_add(4)));
            }
        }
        end
    }

    /// The registers that no path reads again.
    pub fn dead(&self, pc: u64) -> Registers {
        !self.live.get(&pc).copied().unwrap_or(0)
    }
}

impl Tracer<'_> {
    fn is_unreached(&self, pc: u64) -> bool {
        let is_code = self.info.instruction(pc).is_some_and(|it| it.op() != Op::Unimp);
        is_code
            && self.contents.range((pc, Successor::Next)..=(pc, Successor::Return)).next().is_none()
    }

    fn reach(&mut self, from: Point, to: Point, mut contents: Contents) {
        if !self.code.iter().any(|range| range.contains(&to.0)) {
            return;
        }
        for variable in self.variables {
            if variable.code.contains(&to.0) && !variable.code.contains(&from.0) {
                contents.renew(&variable.bytes, variable.is_certain);
            }
        }
        self.edges.insert((from, to));
        match self.contents.get(&to) {
            // A call that never returns has run on into other code.
            Some(known) if known.window != contents.window => return,
            Some(known) => {
                contents = known.joined(&contents);
                if contents == *known {
                    return;
                }
            }
            None => {}
        }
        self.contents.insert(to, contents);
        self.waiting.insert(to);
    }

    fn step(&mut self, point @ (pc, then): Point, cases: &[(Point, u64)]) -> Option<()> {
        let (mut contents, abi) = (self.contents[&point].clone(), Abi::of(self.info.arch));
        let next = pc.checked_add(4)?;
        if !pc.is_multiple_of(4) {
            contents.leave_callee();
            let is_size_word = self.info.instruction(pc + 1)?.op() == Op::Unimp;
            self.reach(
                point,
                (if is_size_word { next + 1 } else { pc + 1 }, Successor::Next),
                contents,
            );
            return Some(());
        }
        let instruction = self.info.instruction(pc).filter(|it| it.op() != Op::Unimp)?;
        let written = effects::registers(instruction).1;
        contents.execute(instruction, abi);
        let to = match (then, instruction.op()) {
            (Successor::Return, _) => return None,
            (Successor::Branch(target), _) => {
                contents.from_slots |= written;
                (target, Successor::Next)
            }
            (Successor::Call | Successor::Jump, Op::Restore) => return None,
            (Successor::Call, _) if written & effects::integer(Reg::O7) != 0 => return None,
            (Successor::Call, _) => {
                match self.info.pc_reader_at(pc - 4) {
                    Some(registers) => contents.forget(registers),
                    None => contents.enter_callee(),
                }
                (pc - 4 + IN_CALL, Successor::Next)
            }
            (Successor::Jump, _) => {
                for (_, case) in cases.iter().filter(|(jump, _)| *jump == point) {
                    self.reach(point, (*case, Successor::Next), contents.clone());
                }
                self.at_jumps.insert(point, contents);
                return None;
            }
            (_, Op::Call) => (next, Successor::Call),
            (_, Op::Jmpl) if instruction.rd() == Reg::O7 => (next, Successor::Call),
            (_, Op::Jmpl) if !instruction.is_return() => (next, Successor::Jump),
            (_, Op::Jmpl | Op::Return) => (next, Successor::Return),
            (_, op) if op.is_branch() => {
                let (target, past) =
                    (pc.wrapping_add_signed(instruction.displacement()), next.checked_add(4)?);
                let annuls = instruction.annuls();
                if !instruction.branches_always() {
                    let untaken = if annuls {
                        (past, Successor::Next)
                    } else {
                        (next, Successor::Branch(past))
                    };
                    self.reach(point, untaken, contents.clone());
                }
                match annuls && instruction.branches_always() {
                    true => (target, Successor::Next),
                    false => (next, Successor::Branch(target)),
                }
            }
            _ => (next, Successor::Next),
        };
        self.reach(point, to, contents);
        Some(())
    }

    fn joins(&self) -> BTreeMap<u64, BTreeSet<u64>> {
        let mut joins: BTreeMap<u64, BTreeSet<u64>> = BTreeMap::new();
        for (from, to) in &self.edges {
            joins.entry(to.0).or_default().insert(from.0);
        }
        joins.retain(|_, sources| sources.len() > 1);
        joins
    }

    fn live_registers(&self) -> BTreeMap<u64, Registers> {
        let mut after: BTreeMap<Point, Registers> = BTreeMap::new();
        let before = |point: Point, after: &BTreeMap<Point, Registers>| {
            let (read, written) = match self.info.instruction(point.0) {
                Some(instruction) => effects::registers(instruction),
                None => (0, effects::GLOBALS_AND_OUTS | effects::FLOATS),
            };
            let live = after.get(&point).copied().unwrap_or(0) & !written;
            read | match self.info.instruction(point.0).map(Instruction::op) {
                Some(Op::Save) => live & (effects::FLOATS | 0xff) | (live & INS) >> 16,
                Some(Op::Restore | Op::Return) => {
                    live & (effects::FLOATS | 0xff) | (live & OUTS) << 16
                }
                _ => live,
            }
        };
        let backwards: BTreeSet<_> = self.edges.iter().map(|(from, to)| (*to, *from)).collect();
        let mut waiting: BTreeSet<Point> = self.contents.keys().copied().collect();
        while let Some(to) = waiting.pop_last() {
            let live = before(to, &after);
            for (_, from) in
                backwards.range((to, (0, Successor::Next))..).take_while(|it| it.0 == to)
            {
                let known = after.entry(*from).or_default();
                if live & !*known != 0 {
                    *known |= live;
                    waiting.insert(*from);
                }
            }
        }
        let mut live = BTreeMap::new();
        for point in self.contents.keys() {
            *live.entry(point.0).or_default() |= before(*point, &after);
        }
        live
    }
}

impl DebugInfo {
    /// What a call writes, if it only fetches the pc for position-independent code.
    pub(super) fn pc_reader_at(&self, site: u64) -> Option<Registers> {
        let call = self.instruction(site).filter(|it| it.op() == Op::Call)?;
        if call.displacement() == 8 {
            return Some(0);
        }
        let target = site.wrapping_add_signed(call.displacement());
        self.instruction(target).filter(|first| first.is_return())?;
        let (read, written) = effects::registers(self.instruction(target.wrapping_add(4))?);
        (read & effects::integer(Reg::O7) != 0).then_some(written)
    }
}

/// The delay slot that ends a straight run of code. It may belong anywhere in that run.
pub(super) struct PendingSlot {
    /// From the start of the run to its call or branch.
    pub run: Range<u64>,
    /// What it writes, by the names that the run uses.
    pub registers: Registers,
    pub instruction: Instruction,
}

impl PendingSlot {
    pub fn ahead_of(pc: u64, entry: u64, info: &DebugInfo) -> Option<PendingSlot> {
        let is_transfer_at = |at: &u64| {
            info.instruction(*at).is_some_and(is_transfer) && info.pc_reader_at(*at).is_none()
        };
        let from = if pc > entry { pc - 4 } else { pc };
        let end = (from..pc.saturating_add(4 * LONGEST_MOVE)).step_by(4).find(is_transfer_at)?;
        let earlier = (1..=LONGEST_MOVE).map_while(|back| end.checked_sub(4 * back));
        let start = earlier.take_while(|at| *at >= entry || end < entry).find(is_transfer_at);
        let (transfer, instruction) = (info.instruction(end)?, info.instruction(end + 4)?);
        let mut registers = effects::registers(instruction).1;
        if transfer.op() == Op::Return || instruction.op() == Op::Restore {
            registers = registers & !OUTS | (registers & OUTS) << 16;
        }
        let is_from_target = transfer.op().is_branch() && transfer.annuls();
        let run = start.map_or(entry, |start| start + 8)..end;
        (!is_from_target).then_some(PendingSlot { run, registers, instruction })
    }

    /// The registers that a place which holds over `range` may name before the slot has set them.
    pub fn unsettled(&self, range: &Range<u64>, info: &DebugInfo) -> Registers {
        if range.start < self.run.start {
            return 0;
        }
        if range.end > self.run.end {
            return self.registers;
        }
        let earlier =
            (self.run.start..range.start).step_by(4).filter_map(|at| info.instruction(at));
        earlier.fold(self.registers, |left, instruction| match instruction.op() {
            Op::Save => left & !INS,
            _ => left & !effects::registers(instruction).1,
        })
    }
}
