//! A call through a bad pointer. No code stands at the pc to say where the caller is, but nothing
//! has run there either, so `%o7` still names the call.

use sparcwalk_isa::{Addr, Instruction, Op, Reg, decode};

use super::{Walk, trampoline::operands};
use crate::{Lack, Target, symbols::is_jump};

/// A function is searched for jumps up to this many instructions.
const MOST_SEARCHED: usize = 1 << 16;

impl<T: Target> Walk<'_, T> {
    /// Whether the call that `%o7` names went straight to `pc`.
    pub(super) fn was_called(&self, pc: Addr) -> bool {
        let target = self.last_call().and_then(|(site, call)| match call.op() {
            Op::Call => Some(site.offset(call.displacement()).0),
            _ => operands(call, |reg| self.value_of(reg)).map(|(a, b)| a.wrapping_add(b)),
        });
        target.is_some_and(|target| self.bounds.abi.address(target) == pc)
    }

    /// Whether that call has not returned, and so led to `pc`: its delay slot replaced the pointer,
    /// or its callee made a tail call. After a wild jump, `%o7` is left from a call that is over.
    // Needed for a tail call through a bad pointer. Test:
    // `a_tail_call_through_a_null_pointer_is_walked`.
    pub(super) fn is_call_under_way(&self) -> bool {
        let Some((site, call)) = self.last_call() else {
            // With no code to ask, a pc that no return led to is taken for a call's target.
            // Needed for Linux's oops. Test: `a_log_without_code_tells_a_leaf_where_it_can`.
            let lacks = |link: Addr| link.is_aligned(4) && self.target.lacks(Lack::Code(link));
            return self.address_in(Reg::O7).is_some_and(lacks);
        };
        let jumps = |it: Instruction| is_jump(it) && !it.is_return();
        let (slot, callee) = (self.instruction_at(site.plus(4)), site.offset(call.displacement()));
        match call.op() {
            // Needed for a call whose delay slot reuses the pointer's register. Test:
            // `a_null_call_is_walked_though_its_delay_slot_replaces_the_pointer`.
            Op::Jmpl if slot.is_some_and(|slot| slot.rd() == call.rs1()) => true,
            // Needed for a switch that jumps wild. Test: `a_wild_jump_ends_the_walk`.
            _ if self.function_has(site, |_, it| jumps(it)) => false,
            // Needed for a callback that makes a bad tail call. Test:
            // `a_null_tail_call_is_walked_after_a_call_through_a_pointer`.
            Op::Jmpl => true,
            _ => self.function_has(callee, |at, it| {
                let next = self.instruction_at(at.plus(4));
                let leaves = next.is_some_and(|it| it.op() == Op::Restore || it.rd() == Reg::O7);
                jumps(it) || matches!(it.op(), Op::Call | Op::Jmpl) && !it.is_return() && leaves
            }),
        }
    }

    fn last_call(&self) -> Option<(Addr, Instruction)> {
        let site = self.address_in(Reg::O7)?;
        Some((site, self.instruction_at(site).filter(|it| it.is_call())?))
    }

    fn function_has(&self, inside: Addr, wanted: impl Fn(Addr, Instruction) -> bool) -> bool {
        self.walker.symbols.function_at(inside).is_some_and(|function| {
            let mut code = (function.start.0..function.end.0).step_by(4).take(MOST_SEARCHED);
            code.any(|at| self.instruction_at(Addr(at)).is_some_and(|it| wanted(Addr(at), it)))
        })
    }

    pub(super) fn value_of(&self, reg: Reg) -> Option<u64> {
        if reg == Reg::G0 { Some(0) } else { self.registers.locate(reg)?.read(self.target) }
    }

    pub(super) fn address_in(&self, reg: Reg) -> Option<Addr> {
        Some(self.bounds.abi.address(self.value_of(reg)?))
    }

    pub(super) fn instruction_at(&self, pc: Addr) -> Option<Instruction> {
        self.target.code_at(pc).filter(|_| pc.is_aligned(4))?;
        decode(self.target.read_u32(pc)?, self.target.arch())
    }
}
