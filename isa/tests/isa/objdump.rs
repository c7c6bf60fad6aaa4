use std::{collections::BTreeMap, fs};

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use sparcwalk_isa::{
    Arch, ConditionCodes, Op, Operand, Parts, Reg, Row, Source, Space, TABLE, Version, decode,
    disassemble,
};
use sparcwalk_oracles::{binutil, stdout_of};

const BASE: u64 = 0x10000;
const SAMPLES_PER_ROW: usize = 200;

/// A word of the row with no unused bit set. Fields are often 0 or 1, as in synthetic forms.
fn sample(row: &Row, arch: Arch, rng: &mut TestRng) -> Option<u32> {
    let mut free = rng.next_u32();
    for field in [0x3e00_0000, 0x0007_c000, 0x1ffe, 0x1e80, 0x1f] {
        if rng.next_u32().is_multiple_of(3) {
            free &= !field;
        }
    }
    if rng.next_u32().is_multiple_of(4) {
        free = free & !0x0007_c000 | (free >> 25 & 31) << 14;
    }
    let instruction = decode(row.bits | free & !row.mask, arch)?;
    let parts = instruction.parts();
    let comparable = parts.op == row.op && is_comparable(&parts, arch);
    parts.encode(arch).ok().filter(|_| comparable)
}

/// Leaves out the corners where we keep to the manuals and objdump does not.
fn is_comparable(parts: &Parts, arch: Arch) -> bool {
    let g0 = Operand::Register(Reg::G0);
    match (parts.op, &parts.operands[..]) {
        // Objdump extends the sign of the constant.
        (Op::Unimp, [Operand::Immediate(value)]) => *value < 1 << 21,
        // It writes `cmp %g0, 1` as `deccc %g0`, `bn %xcc` as `iprefetch`, and `+ 0` in traps.
        (Op::Subcc, operands) => operands != [g0, Operand::Immediate(1), g0],
        (Op::Bpcc, [Operand::Codes(ConditionCodes::Xcc), _]) => {
            parts.condition != 0 || parts.unlikely
        }
        (Op::Ticc | Op::Tcc, [.., Operand::Address(_, Source::Immediate(0))]) => false,
        // It reads the bit that picks %xcc as part of the trap number.
        (
            Op::Tcc,
            [Operand::Codes(ConditionCodes::Xcc), Operand::Address(_, Source::Immediate(_))],
        ) => false,
        // It knows `stqa` with no address space but 0.
        (Op::Stqfa, [_, Operand::Memory(_, _, Some(Space::Number(1..)))]) => false,
        // It has no name for reading a write-only register, or the reverse.
        (Op::Rdasr, [Operand::State(20 | 21), _]) | (Op::Wrasr, [.., Operand::State(4 | 5)]) => {
            arch == Arch::V8
        }
        (_, operands) => operands.iter().all(|operand| has_same_name(operand, arch)),
    }
}

/// Objdump uses the names of Oracle SPARC Architecture 2011; we keep those of V9 and VIS.
fn later_name(op: Op) -> Option<String> {
    let name = op.row().mnemonic;
    let is_vis = op.row().bits & 0xc1f8_0000 == 0x81b0_0000 && op.row().version == Version::V9;
    match (op, op.row().bits >> 5 & 0x1ff) {
        (Op::Ldd | Op::Ldda | Op::Std | Op::Stda, _) => {
            Some(format!("{}tw{}", &name[..2], &name[3..]))
        }
        (_, opf @ 0..=0xb) if is_vis && opf % 2 == 0 => Some(format!("{name}cc")),
        (_, 0x20..=0x2e) if is_vis => Some(format!("fp{}", &name[1..])),
        (_, opf @ 0x60..=0x7f) if is_vis && opf % 2 == 0 => Some(format!("{name}d")),
        _ => None,
    }
}

/// Objdump also names the registers and address spaces of later processors.
fn has_same_name(operand: &Operand, arch: Arch) -> bool {
    match *operand {
        Operand::Memory(_, _, Some(Space::Number(asi))) if arch == Arch::V8 => {
            matches!(asi, 1 | 8..=11)
        }
        Operand::Memory(_, _, Some(Space::Number(asi))) => {
            matches!(asi, 0..=4 | 0x80..=0x8b | 0xf0 | 0xf1)
        }
        Operand::State(n) => arch == Arch::V8 || matches!(n, 0 | 2..=6 | 16..=25),
        Operand::Privileged(n) => n <= 16 || n == 31,
        _ => true,
    }
}

fn objdump(words: &[u32], machine: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>()).unwrap();
    let mut command = binutil("objdump");
    command.args(["-D", "-z", "-EB", "-b", "binary", "-m", machine]);
    let listing = stdout_of(command.arg(format!("--adjust-vma={BASE}")).arg(file.path()));
    let texts = listing.lines().filter_map(|line| line.split('\t').nth(2));
    texts.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn assert_agrees(arch: Arch, machine: &str) {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut words = vec![0x0100_0000, 0x81c7_e008, 0x81c3_e008, 0x81e8_0000];
    for row in TABLE.iter().filter(|row| row.version.runs_on(arch)) {
        let before = words.len();
        words.extend((0..5000).filter_map(|_| sample(row, arch, &mut rng)).take(SAMPLES_PER_ROW));
        assert_eq!(words.len() - before, SAMPLES_PER_ROW, "{:?}", row.op);
    }
    let expected = objdump(&words, machine);
    assert_eq!(expected.len(), words.len());
    let mut differences = BTreeMap::new();
    for ((pc, word), theirs) in (BASE..).step_by(4).zip(words).zip(expected) {
        let mut ours = disassemble(word, pc, arch);
        let op = decode(word, arch).unwrap().op();
        if let Some(name) = later_name(op).filter(|_| arch.has_v9_cpu()) {
            ours = ours.replacen(op.row().mnemonic, &name, 1);
        }
        if ours != theirs {
            differences.insert(format!("{op:?}"), format!("{word:08x}: {ours} | {theirs}"));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn every_v8_row_agrees() {
    assert_agrees(Arch::V8, "sparc");
}

#[test]
fn every_v9_row_agrees() {
    assert_agrees(Arch::V9, "sparc:v9b");
}
