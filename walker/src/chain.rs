//! HotSpot's tests of a stack pointer. They read memory only, so they need flushed windows.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};

use crate::{Rule, Rules, Target};

/// Whether `sp` is aligned and lies from `young` up to `old`.
pub fn sp_is_valid(abi: Abi, rules: Rules, old: Addr, young: Addr, sp: Addr) -> Result<(), Rule> {
    rules.require(Rule::SpMisaligned, sp.is_aligned(abi.stack_alignment()))?;
    rules.require(Rule::SpBelowYoungest, young <= sp)?;
    rules.require(Rule::SpAboveOldest, sp <= old)
}

/// Follows saved fps from `start`, and gives the sp of the frame whose fp is `old`.
pub fn next_younger_sp_or_null(
    target: &dyn Target,
    rules: Rules,
    old: Addr,
    start: Addr,
) -> Option<Addr> {
    let abi = Abi::of(target.arch());
    // A frame takes at least 16 words, which bounds the steps even if the chain loops.
    let stack = target.stack().range;
    let distance = old.0.checked_sub(start.0)?.min(stack.end.0.saturating_sub(stack.start.0));
    let mut sp = start;
    for _ in 0..distance / abi.save_area_size() {
        sp_is_valid(abi, rules, old, start, sp).ok()?;
        let fp = BiasedSp(target.read_word(abi.save_slot(sp, Reg::FP))?).address(abi);
        if fp == old {
            return Some(sp);
        }
        sp = fp;
    }
    None
}

/// Whether saved fps lead from `sp` to `valid_sp`, the sp of an older frame.
pub fn is_valid_stack_pointer(
    target: &dyn Target,
    rules: Rules,
    valid_sp: Addr,
    sp: Addr,
) -> Result<(), Rule> {
    let younger = next_younger_sp_or_null(target, rules, valid_sp, sp);
    rules.require(Rule::SpNotInChain, younger.is_some())
}
