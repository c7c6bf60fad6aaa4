//! A call through a bad pointer. No code stands at the pc to say where the caller is, but nothing
//! has run there either, so `%o7` still names the call.

use sparcwalk_isa::{Addr, Instruction, Op, Reg, Source, decode};

use super::Walk;
use crate::{Lack, Target};

/// A function is searched for jumps up to this many instructions.
const MOST_SEARCHED: usize = 1 << 16;

impl<T: Target> Walk<'_, T> {
    /// Whether the call that `%o7` names went straight to `pc`.
    pub(super) fn was_called(&self, pc: Addr) -> bool {
        let target = self.last_call().and_then(|(site, call)| match call.op() {
            Op::Call => Some(site.offset(call.displacement()).0),
            _ => Some(self.value_of(call.rs1())?.wrapping_add(match call.source() {
                Source::Register(reg) => self.value_of(reg)?,
                Source::Immediate(offset) => offset as u64,
            })),
        });
        target.is_some_and(|target| self.bounds.abi.address(target) == pc)
    }

    /// Whether that call has not returned, and so led to `pc`: its delay slot replaced the pointer,
    /// or its callee made a tail call. After a wild jump, `%o7` is left from a call that is over.
    // Needed for a tail call through a bad pointer. No test fails without it.
    pub(super) fn is_call_under_way(&self) -> bool {
        let Some((site, call)) = self.last_call() else {
            // With no code to ask, a pc that no return led to is taken for a call's target.
            let link = self.value_of(Reg::O7).map(|link| self.bounds.abi.address(link));
            return link
                .is_some_and(|link| link.is_aligned(4) && self.target.lacks(Lack::Code(link)));
        };
        let is_jump =
            |it: Instruction| it.op() == Op::Jmpl && it.rd() == Reg::G0 && !it.is_return();
        let (slot, callee) = (self.instruction_at(site.plus(4)), site.offset(call.displacement()));
        match call.op() {
            Op::Jmpl if slot.is_some_and(|slot| slot.rd() == call.rs1()) => true,
            _ if self.function_has(site, |_, it| is_jump(it)) => false,
            Op::Jmpl => true,
            _ => self.function_has(callee, |at, it| {
                let next = self.instruction_at(at.plus(4));
                let leaves = next.is_some_and(|it| it.op() == Op::Restore || it.rd() == Reg::O7);
                is_jump(it) || matches!(it.op(), Op::Call | Op::Jmpl) && !it.is_return() && leaves
            }),
        }
    }

    fn last_call(&self) -> Option<(Addr, Instruction)> {
        let site = self.bounds.abi.address(self.value_of(Reg::O7)?);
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

    pub(super) fn instruction_at(&self, pc: Addr) -> Option<Instruction> {
        self.target.code_at(pc).filter(|_| pc.is_aligned(4))?;
        decode(self.target.read_u32(pc)?, self.target.arch())
    }
}
