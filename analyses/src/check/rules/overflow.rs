//! `stack-overflow`: the sp stays within its own stack.

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_simulator::{Access, Event, Machine, Memory};

use super::{
    CheckRule,
    compiled::RunningFrame,
    finding::{Culprit, Findings},
    step::{Executed, Executing, StackChange, View},
};
use crate::stacks::{Evidence, StackBounds, Stacks, running_context};

/// The most contexts that are remembered to have been grown over.
const PASSED_KEPT: usize = 1 << 12;

#[derive(Clone, Default)]
pub(super) struct Overflow {
    pub stacks: Stacks,
    pub change: StackChange,
    /// The lowest sp on this stack that is known to be good.
    lowest: Addr,
    stack: Option<StackBounds>,
    /// What grew over the top of each context, by its first sp. That is wrong if it runs again.
    passed: FxHashMap<Addr, Culprit>,
}

impl Overflow {
    /// Whether the sp has been so low on this stack.
    #[inline]
    pub fn has_reached(&self, sp: Addr) -> bool {
        sp >= self.lowest
    }

    /// Passes a move down to `sp` that stays on the stack in use, and grows over no other context.
    pub fn pass_deepening(
        &mut self,
        sp: Addr,
        old: RunningFrame,
        context: Option<Addr>,
        memory: &Memory,
    ) -> bool {
        if self.has_reached(sp) {
            return true;
        }
        let contexts = &mut self.stacks.contexts;
        let is_plain = self.stack.as_ref().is_some_and(|stack| sp >= stack.range.start)
            && memory.check(Access::Store, sp, old.abi.save_area_size()).is_ok()
            && contexts.last_in(sp..old.sp).is_none();
        if is_plain {
            self.lowest = sp;
            contexts.deepen(context, old.sp, sp);
        }
        is_plain
    }

    #[inline]
    pub fn before(&mut self, step: &Executing) {
        if self.change.precedes(step) {
            (self.lowest, self.stack) = (step.sp, None);
        }
    }

    #[inline]
    pub fn after(
        &mut self,
        executed: &Executed<'_>,
        machine: &Machine,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let step = executed.step;
        self.change.follow(executed, view);
        if step.moves_sp_along() {
            self.judge(step.sp, step, machine, view, findings);
        } else if makes_trap_frame(step, view) {
            (self.lowest, self.stack) = (view.fp(), None);
            self.judge(view.fp(), step, machine, view, findings);
        }
        executed.landing.into_iter().for_each(|event| self.stacks.follow(event, machine));
        if self.change.is_due() {
            self.stacks.look_up(machine, view.loaded);
        }
        if let Some(Event::Switch { fresh, .. }) = executed.landing
            && let Some(first_sp) = view.truth.base()
            && let Some(culprit) = self.passed.remove(&first_sp).filter(|_| !fresh)
        {
            let message = format!(
                "This moves the sp into another task's stack, which begins at {first_sp}. That \
                 task goes on at {}, with its frames overwritten. {ADVICE}",
                view.place(view.cpu.pc)
            );
            findings.blame(CheckRule::StackOverflow, culprit, view, message);
        }
    }

    fn judge(
        &mut self,
        from: Addr,
        step: &Executing,
        machine: &Machine,
        view: &View<'_>,
        findings: &mut Findings,
    ) {
        let sp = view.cpu.sp();
        if sp >= self.lowest {
            return;
        }
        let (stacks, lowest) = (&mut self.stacks, self.lowest);
        let stack =
            self.stack.get_or_insert_with(|| stacks.holding(lowest, machine, view.loaded.symbols));
        while sp < stack.range.start && stacks.widen(stack, machine) {
            *stack = stacks.holding(lowest, machine, view.loaded.symbols);
        }
        let holds = |sp: Addr| sp >= stack.range.start && view.can_spill_to(sp);
        if holds(sp) {
            self.lowest = sp;
            if let Some(first_sp) =
                stacks.contexts.deepen(running_context(&machine.hardware), from, sp)
                && self.passed.len() < PASSED_KEPT
            {
                self.passed.entry(first_sp).or_insert_with(|| Culprit::new(step.mark, view));
            }
        } else if holds(from) {
            findings.report(CheckRule::StackOverflow, step.mark, view, || {
                // A 32-bit sp may wrap round.
                let size = from.since(sp);
                let size = if view.abi.bias() == 0 { (size as i32).into() } else { size };
                let (place, depth) = (describe(stack, sp), step.mark.depth);
                format!(
                    "Taking {size} more bytes moves the sp to {sp}, {place}, with {depth} frames \
                     on it. {ADVICE}"
                )
            });
        }
    }
}

const ADVICE: &str = "Look for endless recursion, a very large local or a stack that is too small.";

/// Whether a handler takes a frame under the one that the trap interrupted.
#[inline]
fn makes_trap_frame(step: &Executing, view: &View<'_>) -> bool {
    step.written == Some(Reg::SP)
        && matches!(step.insn.op(), Op::Add | Op::Sub)
        && step.insn.rs1() == Reg::FP
        && step.insn.has_immediate()
        && view.in_raw_handler()
}

/// Where `sp` has come to, having left `stack`.
fn describe(stack: &StackBounds, sp: Addr) -> String {
    let (start, size) = (stack.range.start, stack.range.end.since(stack.range.start));
    let name = stack.name.as_ref().map_or(String::new(), |name| format!(" `{name}`"));
    let source = match &stack.evidence {
        _ if sp >= start => return "past the end of the stack".to_owned(),
        Evidence::Thread | Evidence::Unknown => return "past the end of the stack".to_owned(),
        Evidence::Program(symbol) => return format!("into the program, at `{symbol}`"),
        Evidence::Variable => return format!("below{name}, which holds the stack"),
        Evidence::Neighbour => return format!("into another task's stack, which ends at {start}"),
        Evidence::Declared => format!("the declared stack{name}"),
        Evidence::Kernel => format!("the stack that the kernel gave the task{name}"),
        Evidence::Context => "the stack that its context was given".to_owned(),
        Evidence::Allocation => "the block that was allocated for the stack".to_owned(),
        Evidence::Paint => "the memory that was painted for the stack".to_owned(),
    };
    format!("below {source} ({size} bytes at {start})")
}
