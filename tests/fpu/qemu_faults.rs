//! Where QEMU 7.2 contradicts the manuals. `ieee_rules` and `vis_rules` test those cases instead.

use sparcwalk_isa::{ConditionCodes, Instruction, Op};

use crate::{
    case::{State, is_vis, precisions, width},
    operands::fraction_bits,
};

const INVALID: u64 = 0x210;
const ACCRUED_INVALID: u64 = 0x200;
const UNDERFLOW: u64 = 0x84;

/// What is wrong in QEMU's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    FloatResult,
    IntegerBits(u64),
    FsrBits(u64),
}

impl Fault {
    /// Hides just what the fault spoils.
    pub fn hide(self, insn: Instruction, state: &mut State) {
        match self {
            Fault::FloatResult => state.set_operand(insn, 2, 0),
            Fault::IntegerBits(mask) => state.rd &= !mask,
            Fault::FsrBits(mask) => state.fsr &= !mask,
        }
    }
}

/// The fault that running `insn` on `before` meets, given the unit's `result`.
pub fn fault(insn: Instruction, before: &State, result: u128) -> Option<Fault> {
    let precisions = precisions(insn);
    let magnitude = |value: u128, precision| value & u128::MAX >> (129 - width(precision));
    let nan = |n: usize| {
        let precision = precisions[n].filter(|_| !is_vis(insn.op().row()))?;
        let (value, places) = (before.operand(insn, n), fraction_bits(precision));
        let infinity = magnitude(u128::MAX << places, precision);
        (magnitude(value, precision) > infinity).then_some(Nan {
            negative: value >> (width(precision) - 1) != 0,
            signaling: value >> (places - 1) & 1 == 0,
        })
    };
    let (first, second) = (nan(0), nan(1));
    let name = insn.op().row().mnemonic;
    match insn.op() {
        Op::Fmul8x16au
        | Op::Fmul8x16al
        | Op::Fmul8ulx16
        | Op::Fmuld8sux16
        | Op::Fmuld8ulx16
        | Op::Fpmerge
        | Op::Fexpand => Some(Fault::FloatResult),
        _ if name.starts_with("edge") => Some(Fault::IntegerBits(u64::MAX)),
        Op::Array8 => Some(Fault::IntegerBits(u64::MAX << 17)),
        Op::Array16 => Some(Fault::IntegerBits(u64::MAX << 18)),
        Op::Array32 => Some(Fault::IntegerBits(u64::MAX << 19)),
        Op::Fcmpq | Op::Fcmpeq if first.or(second).is_some() => {
            Some(Fault::FsrBits(ACCRUED_INVALID))
        }
        Op::Fcmpq | Op::Fcmpeq => match insn.codes() {
            ConditionCodes::Fcc(n @ 1..) => Some(Fault::FsrBits((1 << (20 + 2 * n)) - 1)),
            _ => None,
        },
        _ if name.starts_with("fcmp") => None,
        Op::Fstod | Op::Fstoq | Op::Fdtoq => second?.signaling.then_some(Fault::FsrBits(INVALID)),
        _ if name.ends_with("toi") || name.ends_with("tox") => {
            second?.negative.then_some(Fault::FloatResult)
        }
        _ if first.and(second).is_some() => Some(Fault::FloatResult),
        Op::Fmuls | Op::Fmuld | Op::Fmulq | Op::Fdtos | Op::Fqtos | Op::Fqtod => {
            let precision = precisions[2]?;
            let is_least_normal = magnitude(result, precision) == 1 << fraction_bits(precision);
            is_least_normal.then_some(Fault::FsrBits(UNDERFLOW))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Nan {
    negative: bool,
    signaling: bool,
}

/// For instructions that QEMU gets wrong in a regular way, operands on which it gives the result
/// that is right for `state`.
pub fn detour(insn: Instruction, mut state: State) -> Option<State> {
    let [first, second, _] = &mut state.quads;
    let mut flip = |signs: u64| {
        *first ^= u128::from(signs) << 64;
        *second ^= u128::from(signs) << 64;
    };
    match insn.op() {
        // It compares lanes as unsigned.
        Op::Fcmpgt16 | Op::Fcmple16 => flip(0x8000_8000_8000_8000),
        Op::Fcmpgt32 | Op::Fcmple32 => flip(0x8000_0000_8000_0000),
        // It subtracts rs1 from rs2.
        Op::Fpsub16 | Op::Fpsub16s | Op::Fpsub32 => std::mem::swap(first, second),
        // It reads the odd register of the pair.
        Op::Fmul8x16 => *first >>= 32,
        // It writes the bytes in reverse order.
        Op::Bshuffle => {
            let picks = (0..8).fold(0, |picks, n| picks << 4 | state.gsr >> (32 + 4 * n) & 15);
            state.gsr = picks << 32 | state.gsr & 0xffff_ffff;
        }
        _ => return None,
    }
    Some(state)
}
