//! `leaf-clobbers-caller`: a function with no window hands its caller's locals and ins back.

use sparcwalk_isa::{Reg, RegisterGroup};
use sparcwalk_simulator::Event;

use super::{
    CheckRule, RuleFamily,
    finding::{Findings, Mark},
    step::{Executed, Executing, View},
};

/// With this many writes to remember, the older half is forgotten.
const WRITES_KEPT: usize = 1 << 12;

#[derive(Clone, Default)]
pub(super) struct LeafRegisters {
    /// The first write to each register by each frame that has yet to return, oldest frame first.
    writes: Vec<Write>,
}

#[derive(Clone, Copy)]
struct Write {
    mark: Mark,
    reg: Reg,
    old: u64,
}

impl LeafRegisters {
    /// Whether no frame past this depth has a write to answer for.
    #[inline]
    pub fn has_none_past(&self, depth: usize) -> bool {
        self.writes.last().is_none_or(|write| write.mark.depth <= depth)
    }
}

impl RuleFamily for LeafRegisters {
    #[inline]
    fn before(&mut self, step: &Executing, view: &View<'_>, _: &mut Findings) {
        if step.caller.is_none_or(|caller| caller.level != step.level) {
            return;
        }
        let is_windowed =
            |reg: &Reg| matches!(reg.group(), RegisterGroup::Local | RegisterGroup::In);
        for reg in step.written_here().filter(is_windowed) {
            let mut own =
                self.writes.iter().rev().take_while(|write| write.mark.depth == step.mark.depth);
            // A caller that wants its own pc calls for just that, and the callee returns at once.
            let returns_next = || view.instruction(view.cpu.npc).is_some_and(|it| it.is_return());
            let is_asked_for = step.reads(Reg::O7) && (step.jump.is_some() || returns_next());
            if !is_asked_for && !view.in_raw_handler() && own.all(|write| write.reg != reg) {
                if self.writes.len() == WRITES_KEPT {
                    self.writes.drain(..WRITES_KEPT / 2);
                }
                self.writes.push(Write { mark: step.mark, reg, old: view.cpu.get(reg) });
            }
        }
    }

    #[inline]
    fn after(&mut self, executed: &Executed<'_>, view: &View<'_>, findings: &mut Findings) {
        match executed.landing {
            Some(Event::Return { target, frames, .. }) => {
                let (step, depth) = (executed.step, view.truth.depth());
                let is_plain = frames == 1
                    && step.caller.is_some_and(|caller| {
                        caller.returns_to(target) && caller.sp == view.cpu.sp()
                    });
                let first = self.writes.partition_point(|write| write.mark.depth <= depth);
                for write in self.writes.drain(first..).filter(|_| is_plain) {
                    write.judge(view, findings);
                }
            }
            Some(Event::Switch { .. }) => self.writes.clear(),
            _ => {}
        }
    }
}

impl Write {
    fn judge(self, view: &View<'_>, findings: &mut Findings) {
        let Write { mark, reg, old } = self;
        let (old, new) = (view.abi.address(old), view.abi.address(view.cpu.get(reg)));
        if old != new {
            findings.report(CheckRule::LeafClobbersCaller, mark, view, || {
                let (leaf, caller) = (view.function(mark.pc), view.function(view.cpu.pc));
                format!(
                    "{leaf} has no window of its own here, so {reg} belongs to {caller}, which \
                     gets {new} back in place of {old}. Use %o0 to %o5 and %g1, or begin with \
                     `save`."
                )
            });
        }
    }
}
