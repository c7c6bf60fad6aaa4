//! The rules that a frame's sp must keep.

use sparcwalk_isa::{Abi, Addr};

use crate::{Rule, Rules, Stack, Target, Violation, code_map::CodeMap};

#[derive(Clone)]
pub(crate) struct Bounds {
    pub abi: Abi,
    pub rules: Rules,
    pub stack: Stack,
}

impl Bounds {
    #[inline]
    pub fn of(target: &(impl Target + ?Sized), map: &CodeMap, rules: Rules) -> Bounds {
        let stack = match map.thread(target.thread_id()).and_then(|thread| thread.stack.as_ref()) {
            Some(range) => Stack { range: range.get(), ..target.stack() },
            None => target.stack(),
        };
        Bounds { abi: Abi::of(target.arch()), rules, stack }
    }

    /// Whether `address` lies from `lowest` up to the stack's base.
    #[inline]
    pub fn lies_from(&self, lowest: Addr, address: Addr) -> bool {
        lowest <= address && address <= self.stack.range.end
    }

    #[inline]
    pub fn require(&self, rule: Rule, address: Addr, holds: bool) -> Result<(), Violation> {
        self.rules.require(rule, holds).map_err(|rule| Violation { rule, address })
    }

    /// Whether the whole save area at `sp` is in the thread's stack.
    #[inline]
    pub fn holds_save_area(&self, sp: Addr) -> bool {
        let end = sp.0.checked_add(self.abi.save_area_size());
        self.stack.range.start <= sp && end.is_some_and(|end| end <= self.stack.range.end.0)
    }

    /// The bytes between two sps, unless the program changed stacks between them.
    #[inline]
    pub fn size(&self, sp: Addr, caller_sp: Addr) -> Option<u64> {
        let (range, size) = (&self.stack.range, caller_sp.0.checked_sub(sp.0)?);
        // A frame that hangs a little over the end of the stack still belongs to it.
        // Needed for a stack overflow. Test:
        // `scenarios/known-bugs/llvm-109101-walk-after-overflow.json`.
        let overflowed = size <= range.end.0.saturating_sub(range.start.0).saturating_mul(2);
        (overflowed || range.contains(&sp) == range.contains(&caller_sp)).then_some(size)
    }

    #[inline]
    fn check_alignment(&self, sp: Addr) -> Result<(), Violation> {
        self.require(Rule::SpMisaligned, sp, sp.is_aligned(self.abi.stack_alignment()))
    }

    /// A program may run on a stack of its own making, so any memory that can take a spill will do.
    // Needed for tasks and fibers. Test: `a_task_that_ends_its_own_chain_has_a_root`.
    #[inline]
    pub fn check_own_sp(&self, sp: Addr, target: &impl Target) -> Result<(), Violation> {
        self.check_alignment(sp)?;
        let last = sp.plus(self.abi.save_area_size() - 4);
        let usable =
            self.holds_save_area(sp) || [sp, last].iter().all(|at| target.read_u32(*at).is_some());
        self.require(Rule::SpOutsideStack, sp, usable)
    }

    /// A walk may come onto the thread's stack from another, but never leaves it.
    #[inline]
    pub fn check_caller_sp(
        &self,
        sp: Addr,
        caller_sp: Addr,
        windowed: bool,
    ) -> Result<(), Violation> {
        self.check_alignment(caller_sp)?;
        let (inside, caller_inside) = (self.holds_save_area(sp), self.holds_save_area(caller_sp));
        self.require(Rule::SpOutsideStack, caller_sp, caller_inside || !inside)?;
        let above = if windowed { sp < caller_sp } else { sp <= caller_sp };
        self.require(Rule::FrameOrder, caller_sp, above || caller_inside && !inside)
    }
}
