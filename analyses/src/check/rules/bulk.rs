//! Tells code that treats a stack as plain memory, to paint, clear or copy it, from code that
//! keeps a value there.

use sparcwalk_isa::{Addr, Field, Instruction, Op, Reg};
use sparcwalk_linux::{GET_CONTEXT, SET_CONTEXT};
use sparcwalk_simulator::{Event, FLUSH_WINDOWS};

use super::{
    RuleFamily,
    finding::Findings,
    step::{Executed, Executing, View},
};
use crate::guest::writes;

/// The most instructions in a loop that fills memory.
const LOOP_LENGTH: i64 = 24;
/// The most instructions from a load to the store that copies its value.
const COPY_REACH: u64 = 8;
/// A stack is copied by the function that flushes the windows, or this many calls further on.
const COPY_DEPTH: usize = 2;

/// Whether the access is through a pointer, in code that may have a reason to handle a stack.
fn is_through_pointer(step: &Executing, view: &View<'_>) -> bool {
    !matches!(step.insn.rs1(), Reg::SP | Reg::FP) && !view.is_hand_written(step.mark.pc)
}

fn is_memory_operand(field: &Field) -> bool {
    matches!(field, Field::Memory | Field::AlternateMemory | Field::SwapMemory)
}

fn loads(insn: Instruction) -> bool {
    insn.op().row().fields.first().is_some_and(is_memory_operand)
}

fn stores(insn: Instruction, reg: Reg) -> bool {
    matches!(insn.op().row().fields, [Field::Rd, to] if is_memory_operand(to)) && insn.rd() == reg
}

/// Whether it is a store in a short loop that puts one value everywhere, and loads nothing.
///
/// No value is lost by that, and a load that counts on one is judged in its turn.
#[cold]
fn fills(step: &Executing, view: &View<'_>) -> bool {
    let (pc, value) = (step.mark.pc, step.insn.rd());
    let closes_loop = |index: i64| {
        let at = pc.offset(4 * index);
        let branch = view.instruction(at)?;
        let is_branch = matches!(branch.op(), Op::Bicc | Op::Bpcc | Op::Bpr);
        let start = is_branch.then(|| at.offset(branch.displacement()))?;
        (start <= pc.min(at) && at.since(start) < 4 * LOOP_LENGTH).then_some(start.0..=at.0 + 4)
    };
    let keeps_value = |at: u64| {
        view.instruction(Addr(at)).is_some_and(|insn| {
            !(loads(insn) || writes(insn, value) || matches!(insn.op(), Op::Call | Op::Jmpl))
        })
    };
    stores(step.insn, value)
        && is_through_pointer(step, view)
        && (-1..LOOP_LENGTH).find_map(closes_loop).is_some_and(|it| it.step_by(4).all(keeps_value))
}

/// Whether it is a load whose value the next few instructions store, and do nothing else with.
#[cold]
pub(super) fn copies(step: &Executing, view: &View<'_>) -> bool {
    let value = step.insn.rd();
    let next = (0..COPY_REACH).map_while(|index| view.instruction(view.cpu.npc.plus(4 * index)));
    let mut uses =
        next.take_while(|insn| !writes(*insn, value) || insn.rs1() == value).filter(|it| {
            let has_operands = !matches!(it.op(), Op::Sethi | Op::Call | Op::Bicc);
            has_operands && (it.rs1() == value || !it.has_immediate() && it.rs2() == value)
                || stores(*it, value)
        });
    is_through_pointer(step, view)
        && uses.next().is_some_and(|first| stores(first, value))
        && uses.all(|insn| stores(insn, value))
}

/// Whether the instruction asks the system to flush the windows.
#[inline]
pub(super) fn traps_to_flush(step: &Executing, view: &View<'_>) -> bool {
    step.is_trap()
        && !view.cpu.supervisor.is_guest
        && matches!(
            view.cpu.address_of(step.insn).0 as u8 & 0x7f,
            FLUSH_WINDOWS | GET_CONTEXT | SET_CONTEXT
        )
}

/// Whether the access copies or fills a stack.
pub(super) fn is_bulk(step: &Executing, view: &View<'_>) -> bool {
    // A function that has flushed the windows cannot know just where its own frame ends. So a
    // routine with no window that it calls, such as `memcpy`, may take in its save area and some
    // dead stack.
    let is_copy =
        step.flusher.is_some_and(|it| (it + 1..=it + COPY_DEPTH).contains(&step.mark.depth))
            && step.caller.is_some_and(|caller| caller.level == step.level);
    is_copy && is_through_pointer(step, view) || fills(step, view)
}

/// Keeps [`Executing::flusher`].
#[derive(Clone, Default)]
pub(super) struct Flusher(pub Option<usize>);

impl RuleFamily for Flusher {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, _: &mut Findings) {
        if step.insn.op() == Op::Flushw || traps_to_flush(step, view) {
            self.0 = Some(step.mark.depth);
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, _: &mut Findings) {
        match executed.landing {
            Some(Event::Switch { .. }) => self.0 = None,
            Some(_) => self.pass_landing(view.truth.depth()),
            None => {}
        }
    }
}

impl Flusher {
    #[inline]
    pub fn pass_landing(&mut self, depth: usize) {
        self.0 = self.0.filter(|flusher| *flusher <= depth);
    }
}
