//! `sp-misaligned`: the sp is a multiple of two words.

use sparcwalk_isa::{Addr, Reg};

use super::{
    CheckRule, RuleFamily,
    finding::{Findings, Mark},
    step::{Executed, Executing, View},
};

#[derive(Clone, Default)]
pub(super) struct StackPointer {
    /// The write that left the sp misaligned. A constant takes several to build, so it is blamed
    /// only once the program goes on to something else.
    misaligned: Option<Mark>,
}

impl StackPointer {
    /// Whether the sp is misaligned, and has yet to be relied on.
    pub fn is_waiting(&self) -> bool {
        self.misaligned.is_some()
    }
}

impl RuleFamily for StackPointer {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if let Some(mark) = self.misaligned.take_if(|_| step.relies_on_sp()) {
            findings.report(CheckRule::SpMisaligned, mark, view, || misalignment(step.sp, view));
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, _: &mut Findings) {
        let step = executed.step;
        if step.written != Some(Reg::SP) {
            return;
        }
        let alignment = view.abi.stack_alignment();
        // The callees of a misaligned frame are not at fault.
        let is_inherited = !step.sp.is_aligned(alignment) && self.misaligned.is_none();
        let is_excused = is_inherited && step.moves_sp_along();
        let is_at_fault = !(view.cpu.sp().is_aligned(alignment) || is_excused);
        self.misaligned = is_at_fault.then_some(step.mark);
    }
}

fn misalignment(sp: Addr, view: &View<'_>) -> String {
    let (alignment, bias) = (view.abi.stack_alignment(), view.abi.bias());
    let name = if bias == 0 { "%sp".to_owned() } else { format!("%sp + {bias}") };
    format!(
        "This leaves {name} at {sp}, which is not a multiple of {alignment}. A spill or a wide \
         access to the frame can then fault. Round the frame's size up to a multiple of \
         {alignment}."
    )
}
