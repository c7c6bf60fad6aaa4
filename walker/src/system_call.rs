//! The Linux system calls that matter to a walk, and how code selects one.

use sparcwalk_isa::{Instruction, Op, Reg, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SystemCall {
    /// `exit` or `exit_group`.
    Exit,
    Sigreturn,
    RtSigreturn,
    /// `clone` or `clone3`.
    Clone,
    Other,
}

impl SystemCall {
    /// The one whose number is the N of `mov N, %g1`.
    pub fn selected_by(instruction: Instruction) -> Option<SystemCall> {
        let is_move = instruction.op() == Op::Or && instruction.rs1() == Reg::G0;
        (is_move && instruction.rd() == Reg::global(1)).then_some(())?;
        match instruction.source() {
            Source::Immediate(1 | 188) => Some(SystemCall::Exit),
            Source::Immediate(216) => Some(SystemCall::Sigreturn),
            Source::Immediate(101) => Some(SystemCall::RtSigreturn),
            Source::Immediate(217 | 435) => Some(SystemCall::Clone),
            Source::Immediate(_) => Some(SystemCall::Other),
            Source::Register(_) => None,
        }
    }
}
