//! The plain cases: calls, returns, jumps and restores that need no search for their frame.
//!
//! This is the one statement of them. The interpreter evaluates these guards and the JIT compiles
//! them; whatever fails its guards goes to the general rules, which only the interpreter has.

use Guard::*;
use sparcwalk_isa::{Op, Reg};

use super::{
    TrueStack,
    chain::{Reason, Waiting},
    window::LINK_REGISTERS,
};
use crate::cpu::Cpu;

/// How far an adapter may lower its caller's sp and still be on the same stack.
// Needed for HotSpot's adapters. Test: `adapter.s`.
pub(crate) const ADAPTER_REACH: i64 = 4096;

/// A test of the youngest frame against the record of its caller.
#[derive(Clone, Copy)]
pub(crate) enum Guard {
    /// The current window is the caller's.
    InCallersWindow,
    /// It is a younger one.
    InOwnWindow,
    /// It is one or the other.
    NotPastCaller,
    /// The sp is the caller's.
    AtCallersSp,
    /// It lies below that.
    BelowCallersSp,
    /// It does so by at most [`ADAPTER_REACH`].
    JustBelowCallersSp,
    /// `%sp` is what it was when a `save` left this window.
    SpAsLeft,
    /// Control goes to just past the caller's call.
    Returns,
    /// It goes elsewhere.
    DoesNotReturn,
    /// `%fp` and `%i7` are the `%sp` and `%o7` that the last `save` passed on.
    LinkedBySave,
    /// `%fp` and `%i7` are as the caller had them at its call.
    LinkedAsAtCall,
    /// `%o7` is the caller's call.
    HoldsCall,
}

/// A `restore` that gives the caller its window back, as things stand after it.
pub(crate) const RESTORE_TO_CALLER: &[Guard] = &[InCallersWindow, AtCallersSp];
/// Any other `restore` that stays on its stack, likewise.
pub(crate) const RESTORE_IN_FRAME: &[Guard] = &[NotPastCaller, SpAsLeft];
/// With [`RESTORE_TO_CALLER`] holding, a return that ends the youngest frame.
pub(crate) const RETURN: &[Guard] = &[Returns];
/// The jumps that keep their frame, the commonest first: a switch, a leaf's switch or tail call,
/// and an adapter's jump to its method.
pub(crate) const JUMPS: [&[Guard]; 3] = [
    &[BelowCallersSp, InOwnWindow, LinkedBySave],
    LEAF_JUMP,
    &[InCallersWindow, DoesNotReturn, JustBelowCallersSp, HoldsCall],
];
/// It is not plain if it has just loaded its sp.
pub(super) const LEAF_JUMP: &[Guard] =
    &[InCallersWindow, DoesNotReturn, AtCallersSp, LinkedAsAtCall];

impl TrueStack {
    /// Whether the youngest frame was called, and passes all of `guards`.
    #[inline(always)]
    pub(super) fn passes(&self, guards: &[Guard], cpu: &Cpu) -> bool {
        let [.., caller] = self.chain.waiting.0.as_slice() else { return false };
        caller.reason == Reason::Call && self.passes_against(caller, guards, cpu)
    }

    #[inline(always)]
    pub(super) fn passes_against(&self, caller: &Waiting, guards: &[Guard], cpu: &Cpu) -> bool {
        let (chain, level) = (&self.chain, self.chain.level);
        let address = |reg| cpu.address_in(reg);
        let left = |level| chain.record(level).map(|window| window.link_addresses(cpu));
        // A loop, so that a constant list of guards is unrolled.
        for guard in guards {
            let holds = match guard {
                InCallersWindow => level == caller.level,
                InOwnWindow => level > caller.level,
                NotPastCaller => level >= caller.level,
                AtCallersSp => cpu.sp() == caller.sp,
                BelowCallersSp => cpu.sp() < caller.sp,
                JustBelowCallersSp => (1..=ADAPTER_REACH).contains(&caller.sp.since(cpu.sp())),
                SpAsLeft => left(level).is_some_and(|link| link[0] == address(Reg::SP)),
                Returns => caller.returns_to(cpu.pc),
                DoesNotReturn => !caller.returns_to(cpu.pc),
                LinkedBySave => left(level - 1) == Some(LINK_REGISTERS.map(address)),
                LinkedAsAtCall => caller.has_link && caller.link == LINK_REGISTERS.map(address),
                HoldsCall => address(Reg::O7) == caller.pc,
            };
            if !holds {
                return false;
            }
        }
        true
    }
}

/// How much a store may change of a save area, if the truth follows it. A store of doubles to an
/// alternate space may be of a block.
#[inline(always)]
pub(crate) fn stored_bytes(op: Op) -> Option<u64> {
    match op {
        Op::Stb | Op::Stba => Some(1),
        Op::Sth | Op::Stha => Some(2),
        Op::St | Op::Sta | Op::Stf | Op::Stfa => Some(4),
        Op::Stx | Op::Stxa | Op::Std | Op::Stda | Op::Stdf => Some(8),
        Op::Stdfa => Some(64),
        _ => None,
    }
}
