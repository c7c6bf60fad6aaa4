//! The rules of the V9 manual's appendix B and section 5.1.7 that QEMU breaks or cannot show.

use sparcwalk_isa::{Arch, Op, decode};
use sparcwalk_simulator::{Fpu, FpuTrap, IntegerInputs};

use crate::case::{State, encode, run};

const NV: u64 = 0x10;
const OF: u64 = 0x08;
const UF: u64 = 0x04;
const DZ: u64 = 0x02;
const NX: u64 = 0x01;
const FTT_IEEE: u64 = 1 << 14;

const ONE: u128 = 0x3f80_0000;
const HALF: u128 = 0x3f00_0000;
const LEAST_NORMAL: u128 = 0x0080_0000;
const GREATEST: u128 = 0x7f7f_ffff;
const QUIET_NAN: u128 = 0x7fc0_0000;

/// The result and `cexc` when no trap is enabled.
fn untrapped(op: Op, a: u128, b: u128) -> (u128, u64) {
    let (result, state, trap) = run(op, [a, b], State::default());
    assert_eq!((trap, state.fsr >> 5 & 31), (None, state.fsr & 31));
    (result, state.fsr & 31)
}

#[test]
fn a_signaling_nan_wins_and_then_rs2() {
    let formats: [(&[Op], u128, u128); 3] = [
        (&[Op::Fadds, Op::Fsubs, Op::Fmuls, Op::Fdivs], 0x7f8 << 20, 1 << 22),
        (&[Op::Faddd, Op::Fsubd, Op::Fmuld, Op::Fdivd], 0x7ff << 52, 1 << 51),
        (&[Op::Faddq, Op::Fsubq, Op::Fmulq, Op::Fdivq], 0x7fff << 112, 1 << 111),
    ];
    for (ops, infinity, quiet) in formats {
        for op in ops.iter().copied() {
            for (first, second) in [(infinity | 1, infinity | 2), (infinity | 2, infinity | 1)] {
                assert_eq!(untrapped(op, first | quiet, second | quiet), (second | quiet, 0));
                assert_eq!(untrapped(op, first, second | quiet), (first | quiet, NV));
                assert_eq!(untrapped(op, first | quiet, second), (second | quiet, NV));
                assert_eq!(untrapped(op, first, second), (second | quiet, NV));
            }
        }
    }
    assert_eq!(untrapped(Op::Fsmuld, 0xff80_0001, QUIET_NAN), (0xfff8_0000_2000_0000, NV));
    assert_eq!(untrapped(Op::Fdmulq, 0x7ff9 << 48, 0xfff8 << 48), (0xffff8 << 108, 0));
}

#[test]
fn widening_a_signaling_nan_is_invalid() {
    assert_eq!(untrapped(Op::Fstod, 0, 0x7fa0_0000), (0x7ffc << 48, NV));
    assert_eq!(untrapped(Op::Fstoq, 0, 0x7fa0_0000), (0x7fffc << 108, NV));
    assert_eq!(untrapped(Op::Fdtoq, 0, 0xfff4 << 48), (0xffffc << 108, NV));
}

#[test]
fn a_negative_nan_converts_to_the_least_integer() {
    for (to_int, to_extended, nan) in [
        (Op::Fstoi, Op::Fstox, 0xffc << 20),
        (Op::Fdtoi, Op::Fdtox, 0xfff8 << 48),
        (Op::Fqtoi, Op::Fqtox, 0xffff8 << 108),
    ] {
        assert_eq!(untrapped(to_int, 0, nan), (1 << 31, NV));
        assert_eq!(untrapped(to_extended, 0, nan), (1 << 63, NV));
    }
}

#[test]
fn a_quad_comparison_changes_only_its_own_codes() {
    assert_eq!(untrapped(Op::Fcmpq, 0, 0x7fff8 << 108).1, 0);
    assert_eq!(untrapped(Op::Fcmpeq, 0, 0x7fff8 << 108).1, NV);
    let to_fcc2 = encode(Op::Fcmpq.row(), Arch::V9, 2 << 25).unwrap();
    let state = State { quads: [1, 2, 0], fsr: 0xfe0, ..State::default() };
    assert_eq!(state.after(to_fcc2, Arch::V9).0.fsr, 1 << 34 | 0xfe0);
}

#[test]
fn tininess_is_judged_before_rounding() {
    // (1 - e)(1 + e) times the least normal lies just below it, and rounds up to it.
    assert_eq!(untrapped(Op::Fmuls, ONE - 2, LEAST_NORMAL + 1), (LEAST_NORMAL, UF | NX));
    assert_eq!(untrapped(Op::Fmuld, (0x3ff << 52) - 2, (1 << 52) + 1), (1 << 52, UF | NX));
    assert_eq!(untrapped(Op::Fmulq, (0x3fff << 112) - 2, (1 << 112) + 1), (1 << 112, UF | NX));
    assert_eq!(untrapped(Op::Fdtos, 0, (0x381 << 52) - 1), (LEAST_NORMAL, UF | NX));
    assert_eq!(untrapped(Op::Fdtos, 0, (0x381 << 52) + 1), (LEAST_NORMAL, NX));
    assert_eq!(untrapped(Op::Fdtos, 0, 0x381 << 52), (LEAST_NORMAL, 0));
}

#[test]
fn an_enabled_exception_traps_and_changes_only_cexc_and_ftt() {
    for (op, sources, enabled, shown) in [
        (Op::Fdivs, [0, 0], NV, NV),
        (Op::Fcmpes, [ONE, QUIET_NAN], NV, NV),
        (Op::Fdivs, [ONE, 0], DZ, DZ),
        (Op::Fadds, [ONE, 1], NX, NX),
        (Op::Fadds, [GREATEST, GREATEST], OF | NX, OF),
        (Op::Fadds, [GREATEST, GREATEST], NX, NX),
        (Op::Fmuls, [1, HALF], UF | NX, UF),
        (Op::Fmuls, [1, HALF], NX, NX),
        // Exact, but tiny.
        (Op::Fmuls, [LEAST_NORMAL, HALF], UF, UF),
        (Op::Fadds, [1, 0], UF, UF),
    ] {
        let before = State { quads: [0, 0, 7 << 96], fsr: enabled << 23 | 31, ..State::default() };
        let (result, after, trap) = run(op, sources, before);
        assert_eq!(trap, Some(FpuTrap::Ieee754), "{op:?}");
        assert_eq!(after.fsr, enabled << 23 | FTT_IEEE | shown, "{op:?}");
        assert_eq!(after.quads[2], before.quads[2], "{op:?} wrote {result:x}");
    }
}

#[test]
fn other_exceptions_do_not_trap() {
    let state = State { fsr: (31 - DZ) << 23, ..State::default() };
    let (result, after, trap) = run(Op::Fdivs, [ONE, 0], state);
    assert_eq!((result, after.fsr, trap), (0x7f80_0000, state.fsr | DZ << 5 | DZ, None));
}

#[test]
fn a_misaligned_register_traps_until_the_next_fpop_clears_ftt() {
    let (faddd_f1, faddq_f2, fadds_f1) = (0x83a0_0840, 0x81a0_0862, 0x83a0_0820);
    for (word, arch) in [(faddd_f1, Arch::V8), (faddq_f2, Arch::V8), (faddq_f2, Arch::V9)] {
        let mut fpu = Fpu::default();
        let mut execute = |word| {
            let result = fpu.execute(decode(word, arch).unwrap(), arch, IntegerInputs::default());
            (result.err(), fpu.fsr())
        };
        assert_eq!(execute(word), (Some(FpuTrap::InvalidRegister), 6 << 14));
        assert_eq!(execute(fadds_f1), (None, 0));
    }
}

#[test]
fn an_integer_instruction_is_refused() {
    let add = encode(Op::Add.row(), Arch::V9, 0).unwrap();
    assert_eq!(State::default().after(add, Arch::V9).1, Some(FpuTrap::Illegal));
}

#[test]
fn only_the_writable_fields_of_the_fsr_load() {
    let mut fpu = Fpu::default();
    fpu.load_fsr(u64::MAX, false);
    assert_eq!(fpu.fsr(), 0xcfc0_0fff);
    fpu.load_fsr(u64::MAX, true);
    fpu.load_fsr(0, false);
    assert_eq!(fpu.fsr(), 0x3f_0000_0000);
}

#[test]
fn interval_mode_overrides_the_rounding_of_the_fsr() {
    let round_up = State { fsr: 2 << 30, gsr: 0xff, ..State::default() };
    for (mode, expected) in [(1, ONE + 1), (4, ONE), (5, ONE), (6, ONE + 1), (7, ONE)] {
        let siam = encode(Op::Siam.row(), Arch::V9, mode).unwrap();
        let state = round_up.after(siam, Arch::V9).0;
        assert_eq!(state.gsr, u64::from(mode) << 25 | 0xff);
        assert_eq!(run(Op::Fadds, [ONE, 1], state).0, expected, "mode {mode}");
    }
}
