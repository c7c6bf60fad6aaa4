//! Under `check`: the depth of an expression stack against the depth that the bytecodes give it.
//! Cog's `maybeCheckStackDepth:sp:pc:` does the same.

use sparcwalk_isa::{Op, decode};
use sparcwalk_walker::{
    Frame, Target,
    code_map::{FrameState, Method},
    printable,
};

use crate::{Findings, Jvm, Result, RuntimeRule, layout::CODE};

/// One scope of a frame at a safepoint.
struct Depth<'a> {
    method: Option<&'a Method>,
    bci: u32,
    slots: usize,
    /// The arguments of its call are the callee's by now.
    is_in_call: bool,
}

impl Jvm<'_> {
    /// At each safepoint it judges the youngest two Java frames. Any older one was judged when it
    /// was that young, or else has not changed since a frame above it was.
    pub fn audit_depths(&mut self, findings: &mut Findings) -> Result {
        let thread = self.guest.running();
        let instruction = || decode(thread.read_u32(thread.pc())?, thread.arch());
        let is_request = thread.pc() < CODE.start
            && instruction().is_some_and(|it| matches!(it.op(), Op::Ticc | Op::Tcc));
        if !is_request {
            return Ok(());
        }
        let has_dropped_stack = self.requested_service().is_some_and(|it| it.is_for_an_exception());
        let runtime = self.vm.walker.runtime(&thread);
        let is_java = |frame: &Frame| runtime.method(frame).is_some_and(|it| !it.is_native());
        for (age, frame) in self.vm.walker.walk(&thread).filter(is_java).take(2).enumerate() {
            let interpreted = runtime.interpreted(&frame).filter(|_| age > 0 || !has_dropped_stack);
            let interpreted = interpreted.map(|it| Depth {
                method: it.method,
                bci: it.bci().unwrap_or_default(),
                slots: it.stack_depth().unwrap_or(usize::MAX),
                is_in_call: false,
            });
            let states = runtime.safepoint(&frame).into_iter().flat_map(|it| &it.state);
            let scopes =
                states.flat_map(FrameState::chain).filter(|state| !state.rethrow_exception);
            let compiled = scopes.map(|state| Depth {
                method: runtime.code_map().method(&state.method),
                bci: state.bci as u32,
                slots: state.num_stack.into(),
                is_in_call: state.during_call,
            });
            for Depth { method, bci, slots, is_in_call } in interpreted.into_iter().chain(compiled)
            {
                let address = method.map(|method| method.address.get()).unwrap_or_default();
                let method = self.vm.classes.method_at(address, &self.guest)?;
                let point = method.point(bci)?;
                let derived =
                    point.stack.len() - if is_in_call { method.arguments_at(point) } else { 0 };
                if slots != derived {
                    let place = printable(&method.place(bci));
                    let message = format!(
                        "{place} has {slots} slots on its stack at bci {bci}, but its bytecodes make that {derived}."
                    );
                    findings.push((RuntimeRule::StackDepth, message));
                }
            }
        }
        Ok(())
    }
}
