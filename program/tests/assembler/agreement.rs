use std::fmt::Write;

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use sparcwalk_isa::{Arch, Op, Operand, Parts, TABLE, decode, disassemble};
use sparcwalk_oracles::{binutil, sample, stdout_of};

use crate::gnu::assert_same_as_gnu;

pub const SYNTHETIC_V8: &str = include_str!("programs/synthetic_v8.s");
pub const SYNTHETIC_V9: &str = include_str!("programs/synthetic_v9.s");
pub const DIRECTIVES: &str = include_str!("programs/directives.s");
pub const MACROS: &str = include_str!("programs/macros.s");

/// GNU as refuses reserved registers and odd register pairs.
fn gnu_accepts(parts: &Parts, arch: Arch) -> bool {
    parts.operands.iter().all(|operand| match *operand {
        Operand::State(n) => arch == Arch::V8 || matches!(n, 0 | 2 | 3 | 6 | 16..=19 | 22..=25),
        Operand::Privileged(n) => n < 15,
        _ => true,
    })
}

#[test]
fn every_row_of_the_table() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for arch in Arch::ALL {
        let mut source = String::from("_start:\n");
        for row in TABLE.iter().filter(|row| row.version.runs_on(arch)) {
            let word = |_| {
                let parts = decode(row.bits | rng.next_u32() & !row.mask, arch)?.parts();
                let word = parts.encode(arch).ok()?;
                (parts.op == row.op && gnu_accepts(&parts, arch)).then_some((word, parts))
            };
            let samples: Vec<_> = (0..20_000).filter_map(word).take(30).collect();
            assert_eq!(samples.len(), 30, "{:?}", row.op);
            for (word, parts) in samples {
                let mut text = disassemble(word, 0, arch);
                if let Some(Operand::Displacement(bytes)) = parts.operands.last() {
                    let target = text.rfind("0x").unwrap();
                    text.replace_range(target.., &format!(". + {}", bytes / 8 * 4));
                }
                writeln!(source, "{text}").unwrap();
            }
        }
        assert_same_as_gnu(&[&source], arch);
    }
}

#[test]
fn every_name_of_every_condition() {
    for arch in [Arch::V8, Arch::V9] {
        let mut source = String::from("_start:\n");
        for row in TABLE.iter().filter(|row| row.version.runs_on(arch)) {
            let operands = match row.op {
                Op::Bicc | Op::Fbfcc | Op::Cbccc => ",a _start",
                Op::Bpcc => ",a,pn %xcc, _start",
                Op::Fbpfcc => ",pt %fcc2, _start",
                Op::Bpr => " %o1, _start",
                Op::Ticc | Op::Tcc => " 5",
                Op::Movicc => " %icc, -1, %o1",
                Op::Movfcc => " %fcc1, %l0, %o1",
                Op::Movr => " %g1, 5, %o1",
                Op::Fmovdicc => " %xcc, %f2, %f40",
                Op::Fmovsfcc => " %fcc3, %f1, %f3",
                Op::Fmovrq => " %o0, %f4, %f8",
                _ => continue,
            };
            // GNU as knows these two names for branches and traps only.
            for (_, name) in row
                .conditions()
                .filter(|(_, name)| !["eq", "lt", "gt"].contains(name) || row.op.is_branch())
            {
                writeln!(source, "{}{name}{operands}", row.mnemonic).unwrap();
            }
        }
        assert_same_as_gnu(&[&source], arch);
    }
}

#[test]
fn synthetic_instructions() {
    for arch in Arch::ALL {
        assert_same_as_gnu(&[SYNTHETIC_V8], arch);
    }
    assert_same_as_gnu(&[SYNTHETIC_V9], Arch::V9);
}

/// GNU as leaves out the annul bit that the V9 manual gives it.
#[test]
fn iprefetch_follows_the_manual() {
    let segments = |text| crate::build(&[text], Some(Arch::V9)).unwrap().image.segments;
    assert_eq!(segments("_start: iprefetch _start"), segments("_start: bn,a,pt %xcc, _start"));
}

#[test]
fn constants_of_every_shape() {
    let halves: [u64; 10] = [
        0,
        5,
        4095,
        4096,
        0x12345,
        0x7fff_fc00,
        0x8000_0000,
        0xffff_efff,
        0xffff_f000,
        0xffff_ffff,
    ];
    let mut words = String::from("_start:\n");
    let mut extended = words.clone();
    for low in halves {
        writeln!(words, "set {low}, %o0; set {}, %o1", low as i32).unwrap();
        writeln!(extended, "setuw {low}, %o0; setsw {low}, %o0; setsw {}, %o1", low as i32)
            .unwrap();
        for high in halves {
            writeln!(extended, "setx {:#x}, %g1, %o0", high << 32 | low).unwrap();
        }
    }
    for arch in Arch::ALL {
        assert_same_as_gnu(&[&words], arch);
    }
    assert_same_as_gnu(&[&extended], Arch::V9);
}

#[test]
fn directives_and_expressions() {
    for arch in Arch::ALL {
        assert_same_as_gnu(&[DIRECTIVES], arch);
    }
}

#[test]
fn macros_and_conditionals() {
    assert_same_as_gnu(&[MACROS], Arch::V8);
}

#[test]
fn several_files() {
    let first = "
        .global _start; .weak hook, absent, fallback; .common shared, 4, 4; .common taken, 4, 4
        _start: call helper; call hook; call own; call fallback; set shared, %o0; set SIZE, %o1
        own: hook: fallback: nop
        .data; .word absent, taken, own";
    let second = "
        .global helper, hook, SIZE, taken; .common shared, 64, 16
        SIZE = 0x1234
        helper: call own; 1: ba 1b
        hook: nop; own: nop
        .data; taken: .word shared, 1b; .size taken, 8";
    assert_same_as_gnu(&[first, second], Arch::V8);
}

#[test]
fn compiler_output() {
    let library = ".global _start, printf, puts, atoi, memset, memcpy, qsort
        _start: printf: puts: atoi: memset: memcpy: qsort: nop\n";
    let mixed =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assembler/programs/mixed.c");
    let targets = [
        (Arch::V8, ["-m32", "-mcpu=v8", "-mno-v8plus"]),
        (Arch::V8Plus, ["-m32", "-mcpu=ultrasparc", "-mv8plus"]),
        (Arch::V9, ["-m64", "-mcpu=ultrasparc3", "-mcmodel=medmid"]),
        (Arch::V9, ["-m64", "-mcpu=v9", "-mcmodel=medany"]),
    ];
    for (arch, target) in targets {
        for (source, flags) in [
            (&mixed, ["-O0", "-g"]),
            (&mixed, ["-O2", "-g"]),
            (&sample("shapes.c"), ["-Os", "-funwind-tables"]),
        ] {
            let mut gcc = binutil("gcc");
            gcc.args([
                "-S",
                "-o",
                "-",
                "-fno-pie",
                "-fno-merge-constants",
                "-fno-merge-debug-strings",
            ]);
            assert_same_as_gnu(
                &[&stdout_of(gcc.args(target).args(flags).arg(source)), library],
                arch,
            );
        }
    }
}
