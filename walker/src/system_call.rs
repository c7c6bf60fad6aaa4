//! The Linux system calls that matter to a walk, and how code selects one.

use sparcwalk_isa::{Instruction, Op, Reg, Source};

pub(crate) const EXIT: i64 = 1;
pub(crate) const RT_SIGRETURN: i64 = 101;
pub(crate) const EXIT_GROUP: i64 = 188;
pub(crate) const SIGRETURN: i64 = 216;
pub(crate) const CLONE: i64 = 217;
pub(crate) const CLONE3: i64 = 435;

/// The N of `mov N, %g1`.
pub(crate) fn selected_by(instruction: Instruction) -> Option<i64> {
    match (instruction.op(), instruction.rs1(), instruction.source()) {
        (Op::Or, Reg::G0, Source::Immediate(number)) if instruction.rd() == Reg::global(1) => {
            Some(number)
        }
        _ => None,
    }
}
