//! The host's floating point gives the interpreter's results and exceptions.

use sparcwalk_isa::{Arch, Precision};
use sparcwalk_oracles::assemble;
use sparcwalk_simulator::{Engine, Stop};

use crate::{operands::Random, race::Race, sequence_source::Writer, sequences::load};

fn race(source: &str, arch: Arch, longest_lap: u64) {
    let (_, machine) = load(&assemble(source, arch));
    let race = Race::new(&machine, Engine::EagerJit, 1, arch.to_string());
    assert_eq!(race.finish(longest_lap, 30), Stop::Exited(0));
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn random_programs() {
    for arch in Arch::ALL {
        race(&Writer { arch, random: Random::new(7) }.program(100), arch, 2000);
    }
}

/// Every result and FSR goes to memory, where the race compares them.
#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn operands_at_the_limits_in_every_rounding() {
    const PAIRS: usize = 1500;
    let singles =
        "fadds fsubs fmuls fdivs fsmuld fcmps fcmpes, fsqrts fstod fstoi fstox fitos fitod";
    let doubles = "faddd fsubd fmuld fdivd fcmpd fcmped, fsqrtd fdtos fdtoi fdtox fxtos fxtod";
    for (precision, operations) in [(Precision::Single, singles), (Precision::Double, doubles)] {
        let mut random = Random::new(3);
        let pair = |_| {
            let first = random.float(precision);
            let pair = [first, random.partner(precision, first)];
            let shift = if precision == Precision::Single { 32 } else { 0 };
            let rounding = random.below(4) << 30;
            format!(".xword {}, {}; .word {rounding}, 0\n", pair[0] << shift, pair[1] << shift)
        };
        let table: String = (0..PAIRS).map(pair).collect();
        let (binary, unary) = operations.split_once(", ").unwrap();
        let binary = binary.split(' ').map(|name| match name.starts_with("fcmp") {
            true => format!("{name} %f0, %f2"),
            false => format!("{name} %f0, %f2, %f4"),
        });
        let run = |operation: String| {
            format!(
                "set table, %l0; set {PAIRS}, %l2
                 1: ld [%l0 + 16], %fsr; ldd [%l0], %f0; ldd [%l0 + 8], %f2; {operation}
                 std %f4, [%l1]; st %fsr, [%l1 + 8]; add %l1, 16, %l1
                 deccc %l2; bne 1b; add %l0, 24, %l0\n"
            )
        };
        let unary = unary.split(' ').map(|name| format!("{name} %f2, %f4"));
        let runs: String = binary.chain(unary).map(run).collect();
        let source = format!(
            ".global _start; _start: set results, %l1; {runs} clr %o0; mov 1, %g1; ta 0x10
             .data; .align 8; table: {table}
             .section \".bss\"; .align 8; results: .skip 16 * 16 * {PAIRS}\n"
        );
        race(&source, Arch::V9, 20_000);
    }
}
