//! Traces the code that no branch names: the cases of a switch, and landing pads.
//!
//! Such a block is entered in the state of one of the function's indirect jumps or calls. It
//! takes that state if exactly one of them lets it run to a proper return or rejoin known code.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sparcwalk_isa::{Addr, Instruction, Op, Reg};

use super::{
    flow::{Flow, Point},
    from_entry::{MOST_POINTS, Tracer},
    state::{Shape, State},
    value::Value,
};

/// Compiled code settles in a few rounds. Each reads the whole function.
const MOST_ROUNDS: usize = 64;

impl Tracer<'_> {
    /// True if every block that an indirect jump might enter was traced.
    // Needed for the switches of `vfprintf`. Test:
    // `code_of_unusual_builds_is_walked_at_every_instruction`.
    pub fn trace_indirect_targets(&mut self) -> bool {
        let mut entered: Vec<(Addr, Shape)> = Vec::new();
        let mut budget = 4 * MOST_POINTS;
        for _ in 0..MOST_ROUNDS {
            let origins = self.origins();
            if origins.is_empty() {
                return true;
            }
            // The blocks may lead back to the jumps, and so weaken what is known at them.
            let mut changed = false;
            for (head, shape) in &entered {
                changed |= self.arrive(Point::at(*head), origins.get(shape).cloned());
            }
            self.settle();
            let mut ambiguous = false;
            for head in self.untraced_heads() {
                if self.is_traced(head) || self.reader.is_past_end(head) {
                    continue;
                }
                let fitting: Vec<_> = origins
                    .iter()
                    .filter(|(_, state)| self.fits(head, state, &mut budget))
                    .collect();
                ambiguous |= fitting.len() > 1 || budget == 0;
                if let [(shape, state)] = fitting[..] {
                    entered.push((head, *shape));
                    changed |= self.arrive(Point::at(head), Some(state.clone()));
                    self.settle();
                }
            }
            if !changed {
                return !ambiguous;
            }
        }
        false
    }

    /// For each shape, what holds at all indirect jumps of that shape, or else after all calls.
    fn origins(&self) -> BTreeMap<Shape, State> {
        let (mut jumps, mut calls) = (BTreeMap::new(), BTreeMap::new());
        for (point, state) in
            self.known.iter().filter_map(|(at, known)| Some((*at, known.state.as_ref()?)))
        {
            let origins = match point {
                // Padding after a call to `exit` leads on into the next function.
                // Needed for a stripped glibc. Test:
                // `code_of_unusual_builds_is_walked_at_every_instruction`.
                _ if !self.function.contains(point.owner()) => continue,
                Point::JumpSlot(_) if matches!(state.jump_target, Value::Constant(_)) => continue,
                Point::JumpSlot(_) if !self.reader.returns_after(point) => &mut jumps,
                // Needed for landing pads, and stripped functions at `-O0`. Test:
                // `a_landing_pad_has_the_frame_of_the_calls`.
                Point::InCall(_) if state.saves() > 0 => &mut calls,
                // Needed for the label of a non-local `goto` in `-mflat` code. Test:
                // `a_flat_function_has_its_frame_where_a_non_local_goto_lands`.
                Point::InCall(_) if self.function.declared && !state.owns_nothing() => &mut calls,
                _ => continue,
            };
            let mut after = state.clone();
            self.reader.step(point, &mut after);
            origins.entry(after.shape()).or_insert_with(|| after.clone()).meet(&after);
        }
        calls.append(&mut jumps);
        calls
    }

    fn is_traced(&self, pc: Addr) -> bool {
        self.known.contains_key(&Point::at(pc))
    }

    /// The untraced instructions that follow the end of a block. Those that no branch names
    /// come first, since the others may be reached from them in another state.
    // Needed for a switch whose cases `save`. Test:
    // `a_case_is_traced_before_the_code_that_it_branches_to`.
    fn untraced_heads(&self) -> Vec<Addr> {
        let (mut heads, mut branch_targets) = (Vec::new(), FxHashSet::default());
        let traced: FxHashSet<Addr> = self.known.keys().map(|point| point.pc()).collect();
        let mut next_block = self.function.start;
        for pc in
            (self.function.start.0..self.function.end.0).step_by(4).take(MOST_POINTS).map(Addr)
        {
            let Some(instruction) = self.reader.instruction(pc) else { continue };
            // With no symbol to end the function, the linker's padding of zeros does.
            // Needed for stripped RTEMS. Test:
            // `a_stripped_leaf_behind_padding_is_no_landing_pad`.
            let is_zero = |it: Instruction| it.word() == 0;
            if !self.function.declared
                && is_zero(instruction)
                && self.reader.instruction(pc.plus(4)).is_some_and(is_zero)
            {
                break;
            }
            let (op, begins_block) = (instruction.op(), pc == next_block);
            if (begins_block || traced.contains(&pc.offset(-4)))
                && !traced.contains(&pc)
                && pc >= next_block
            {
                heads.push((pc, instruction.is_nop()));
            }
            if op.is_branch() {
                branch_targets.insert(self.reader.destination(pc, instruction));
            }
            match op {
                _ if op.is_branch() && instruction.branches_always() => {
                    next_block = pc.plus(if instruction.annuls() { 4 } else { 8 });
                }
                Op::Call | Op::Jmpl | Op::Return => next_block = pc.plus(8),
                Op::Unimp | Op::Ticc | Op::Tcc => next_block = pc.plus(4),
                _ if begins_block && instruction.is_nop() => next_block = pc.plus(4),
                _ => {}
            }
        }
        heads.sort_by_key(|(pc, padding)| (*padding, branch_targets.contains(pc)));
        heads.into_iter().map(|(pc, _)| pc).collect()
    }

    /// Whether nothing that `head` leads to contradicts entering it in `state`.
    fn fits(&self, head: Addr, state: &State, budget: &mut usize) -> bool {
        let most_saves = state.saves().max(1);
        // A block that would lose the return address was not entered so.
        // Needed for a landing pad in a function that also jumps with no window. Test:
        // `a_landing_pad_has_the_frame_of_the_calls`.
        let had_link = state.keeps(Reg::O7);
        let mut seen = FxHashSet::default();
        let mut pending = vec![(Point::at(head), state.clone())];
        while let Some((point, mut state)) = pending.pop() {
            if let Some(known) = self.known.get(&point).and_then(|known| known.state.as_ref()) {
                if known.shape() != state.shape() {
                    return false;
                }
                continue;
            }
            if !self.function.contains(point.pc()) || !seen.insert(point) {
                continue;
            }
            *budget = budget.saturating_sub(1);
            let step = self.reader.step(point, &mut state);
            let leaves_cleanly = |link: Value| {
                let sp = state.get(Reg::SP).offset_from(Reg::SP);
                state.saves() == 0
                    && sp.is_none_or(|offset| offset == 0)
                    && link.offset_from(Reg::O7).is_some()
            };
            let sound = match step {
                Flow::Jump => {
                    !self.reader.returns_after(point) || leaves_cleanly(state.jump_target)
                }
                Flow::TailCall => leaves_cleanly(state.get(Reg::O7)),
                Flow::Stop => point.pc() != head,
                Flow::To(..) | Flow::Perhaps(_) => !had_link || state.keeps(Reg::O7),
            };
            if !sound || *budget == 0 || !(0..=most_saves).contains(&state.saves()) {
                return false;
            }
            // What follows a call may be unrelated code, so it can contradict nothing.
            if let Flow::To(first, second) = step {
                pending.extend(second.map(|second| (second, state.clone())));
                pending.push((first, state));
            }
        }
        true
    }
}
