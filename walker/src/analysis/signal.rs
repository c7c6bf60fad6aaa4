//! Linux's signal frames, known by the two instructions that a handler returns to.

use sparcwalk_isa::{Abi, Addr, Op};

use super::{Site, flow::Reader};
use crate::{
    SymbolTable, Target,
    system_call::SystemCall::{self, RtSigreturn, Sigreturn},
};

/// Where a signal frame keeps the interrupted state, in bytes from its sp.
#[derive(Clone, Copy, Debug)]
pub struct SignalFrame {
    /// `%g0` to `%o7`.
    pub registers: u64,
    /// The pc, with the npc in the next word.
    pub pc: u64,
}

impl SignalFrame {
    /// The layout of a frame, if `pc` is in the code that a handler returns to.
    pub fn returning_by(pc: Addr, target: &dyn Target, symbols: &SymbolTable) -> Option<Self> {
        SignalFrame::at(&Reader::new(target, symbols), Site::Live { pc, npc: pc.plus(4) })
    }

    // Needed for glibc's `__rt_sigreturn_stub`. Test:
    // `scenarios/known-bugs/libunwind-1034-bias-and-signals.json`.
    pub(super) fn at(reader: &Reader<'_>, site: Site) -> Option<SignalFrame> {
        let call = match site {
            Site::Call(call) => system_call_at(reader, call.plus(8)),
            Site::Live { pc, .. } => {
                system_call_at(reader, pc).or_else(|| system_call_at(reader, pc.offset(-4)))
            }
        };
        // Each begins with a stack frame of 24 words; a real-time one has a 128-byte siginfo next.
        match (call?, reader.abi()) {
            (RtSigreturn, Abi::Bits64) => Some(SignalFrame { registers: 320, pc: 320 + 136 }),
            (RtSigreturn, Abi::Bits32) => Some(SignalFrame { registers: 224 + 16, pc: 224 + 4 }),
            (Sigreturn, Abi::Bits32) => Some(SignalFrame { registers: 96 + 16, pc: 96 + 4 }),
            _ => None,
        }
    }
}

/// The system call of `mov N, %g1` followed by a trap.
fn system_call_at(reader: &Reader<'_>, pc: Addr) -> Option<SystemCall> {
    let call = SystemCall::selected_by(reader.instruction(pc)?)?;
    matches!(reader.op_at(pc.plus(4))?, Op::Ticc | Op::Tcc).then_some(call)
}
