//! Where the sp may go: `sp-misaligned` and `stack-overflow`.

use sparcwalk_isa::{Addr, Reg};
use sparcwalk_walker::demangled;

use super::{
    CheckRule, Watch,
    finding::{Findings, Mark},
    step::{Executed, Executing, StackChange, View},
};

/// How many symbols below the sp are searched for one that has a size.
const SYMBOLS_SEARCHED: usize = 64;

#[derive(Clone, Default)]
pub(super) struct StackPointer {
    /// The write that left the sp misaligned. A constant takes several to build, so it is blamed
    /// only once the program goes on to something else.
    misaligned: Option<Mark>,
    change: StackChange,
    /// The lowest sp on this stack that is known to be good.
    lowest: Addr,
    floor: Option<Floor>,
}

/// The lowest address that the stack may take.
#[derive(Clone, Copy)]
struct Floor {
    address: Addr,
    /// The index of the symbol that sets it.
    symbol: Option<usize>,
}

impl Floor {
    fn under(sp: Addr, view: &View<'_>) -> Floor {
        let (stack, symbols) = (&view.thread.stack.range, view.symbols.symbols());
        let start = if stack.contains(&sp) { stack.start } else { Addr(0) };
        let below = symbols.partition_point(|symbol| symbol.address < sp);
        let sized = (0..below).rev().take(SYMBOLS_SEARCHED).find(|index| symbols[*index].size > 0);
        let by_symbol = sized.map(|index| {
            let (start, end) = (symbols[index].address, symbols[index].size);
            let end = start.plus(end);
            Floor { address: if sp <= end { start } else { end }, symbol: Some(index) }
        });
        (by_symbol.filter(|floor| floor.address > start))
            .unwrap_or(Floor { address: start, symbol: None })
    }

    fn describe(self, view: &View<'_>) -> String {
        match self.symbol.and_then(|index| view.symbols.symbols().get(index)) {
            Some(symbol) if symbol.address == self.address => {
                format!("below `{}`, which holds the stack", demangled(&symbol.name))
            }
            Some(symbol) => format!("into the program, at `{}`", demangled(&symbol.name)),
            None => "past the end of the stack".to_owned(),
        }
    }
}

impl Watch for StackPointer {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        if self.change.precedes(step) {
            (self.lowest, self.floor) = (step.sp, None);
        }
        if let Some(mark) = self.misaligned.take_if(|_| step.relies_on_sp()) {
            findings.report(CheckRule::SpMisaligned, mark, view, || misalignment(step.sp, view));
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        self.change.follow(executed, view);
        if executed.step.written == Some(Reg::SP) {
            self.judge_write(executed.step, view, findings);
        }
    }
}

impl StackPointer {
    fn judge_write(&mut self, step: &Executing, view: &View<'_>, findings: &mut Findings) {
        let (sp, abi) = (view.cpu.sp(), view.abi);
        let alignment = abi.stack_alignment();
        // The callees of a misaligned frame are not at fault.
        let is_inherited = !step.sp.is_aligned(alignment) && self.misaligned.is_none();
        let is_excused = is_inherited && step.moves_sp_along();
        let is_at_fault = !(sp.is_aligned(alignment) || is_excused);
        self.misaligned = is_at_fault.then_some(step.mark);
        if !step.moves_sp_along() {
            return;
        }
        // A 32-bit sp may wrap round.
        let size =
            if abi.bias() == 0 { (step.sp.since(sp) as i32).into() } else { step.sp.since(sp) };
        if sp < self.lowest {
            let floor = *self.floor.get_or_insert_with(|| Floor::under(self.lowest, view));
            let holds = |sp: Addr| sp >= floor.address && view.can_spill_to(sp);
            if holds(sp) {
                self.lowest = sp;
            } else if holds(step.sp) {
                findings.report(CheckRule::StackOverflow, step.mark, view, || {
                    let (place, depth) = (floor.describe(view), step.mark.depth);
                    format!(
                        "Taking {size} more bytes moves the sp to {sp}, {place}, with {depth} \
                         frames on it. Look for endless recursion or a very large local."
                    )
                });
            }
        }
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
