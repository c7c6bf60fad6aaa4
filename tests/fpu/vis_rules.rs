//! The VIS instructions that QEMU gets wrong, against the UltraSPARC manual's tables and identities.

use sparcwalk_isa::{Arch, Op};

use crate::{
    case::{State, encode, run},
    operands::Random,
};

fn result(op: Op, a: u64, b: u64) -> u64 {
    run(op, [a.into(), b.into()], State::default()).0 as u64
}

fn operand_pairs() -> impl Iterator<Item = (u64, u64)> {
    let mut random = Random::new(9);
    (0..2000).map(move |_| (random.lanes(), random.lanes()))
}

fn lane(value: u64, n: u32) -> i32 {
    ((value >> (16 * n)) as i16).into()
}

#[test]
fn edge_masks_follow_the_table() {
    // The left and right masks for each value of the low three address bits.
    let bytes =
        [[0xff, 0x7f, 0x3f, 0x1f, 0xf, 7, 3, 1], [0x80, 0xc0, 0xe0, 0xf0, 0xf8, 0xfc, 0xfe, 0xff]];
    let halves = [[15, 15, 7, 7, 3, 3, 1, 1], [8, 8, 12, 12, 14, 14, 15, 15]];
    let words = [[3, 3, 3, 3, 1, 1, 1, 1], [2, 2, 2, 2, 3, 3, 3, 3]];
    let tables: [(_, [[u64; 8]; 2], _); 3] = [
        ([Op::Edge8, Op::Edge8n, Op::Edge8l, Op::Edge8ln], bytes, 8),
        ([Op::Edge16, Op::Edge16n, Op::Edge16l, Op::Edge16ln], halves, 4),
        ([Op::Edge32, Op::Edge32n, Op::Edge32l, Op::Edge32ln], words, 2),
    ];
    for (ops, [left, right], width) in tables {
        for (first, last) in (0..8).flat_map(|first| (0..16).map(move |last| (first, last))) {
            let mask = left[first] & right.get(last).unwrap_or(&0xff);
            let reversed = mask.reverse_bits() >> (64 - width);
            let state = State { rs1: first as u64, rs2: last as u64, ..State::default() };
            assert_eq!(ops.map(|op| run(op, [0, 0], state).1.rd), [mask, mask, reversed, reversed]);
        }
    }
}

#[test]
fn edge_compares_32_bits_of_a_32_bit_address() {
    let state = State { rs1: 1 << 32, rs2: 1, ..State::default() };
    let mask = |arch| state.after(encode(Op::Edge8.row(), arch, 0).unwrap(), arch).0.rd;
    assert_eq!([Arch::V8Plus, Arch::V9].map(mask), [0xc0, 0xff]);
}

#[test]
fn the_upper_fields_of_an_array_offset_follow_its_size() {
    let (x, y, z) = (0b10101 << 6, 0b00111 << 6, 0b1001 << 5);
    for (size, upper) in [(0, 0b1001), (2, 0x9d), (5, 0b1001 << 10 | 0b00111 << 5 | 0b10101)] {
        let state = State { rs1: z << 55 | y << 33 | x << 11, rs2: size, ..State::default() };
        let offsets = [Op::Array8, Op::Array16, Op::Array32].map(|op| run(op, [0, 0], state).1.rd);
        assert_eq!(offsets, [upper << 17, upper << 18, upper << 19]);
    }
}

#[test]
fn pixels_merge_and_expand() {
    assert_eq!(result(Op::Fpmerge, 0x0123_45ff, 0x89ab_cdef), 0x0189_23ab_45cd_ffef);
    assert_eq!(result(Op::Fexpand, 0, 0x0180_7fff), 0x0010_0800_07f0_0ff0);
}

#[test]
fn lanes_subtract_rs2_and_compare_as_signed() {
    assert_eq!(result(Op::Fpsub16, 0x0005_0000, 0x0002_0001), 0x0003_ffff);
    let state =
        run(Op::Fcmpgt16, [0x0001_ffff_0000_0000, 0xffff_0001_0000_8000], State::default()).1;
    assert_eq!(state.rd, 0b1001);
}

#[test]
fn a_shuffle_numbers_bytes_from_the_left() {
    let state = State { gsr: 0x0718_f9e2 << 32, ..State::default() };
    let sources = [0x0011_2233_4455_6677, 0x8899_aabb_ccdd_eeff];
    assert_eq!(run(Op::Bshuffle, sources, state).0, 0x0077_1188_ff99_ee22);
}

#[test]
fn the_scaling_multiplies_are_fmul8x16_by_one_factor() {
    for (pixels, factors) in operand_pairs() {
        for (op, n) in [(Op::Fmul8x16al, 0), (Op::Fmul8x16au, 1)] {
            let repeated = (factors >> (16 * n) & 0xffff) * 0x0001_0001_0001_0001;
            assert_eq!(result(op, pixels, factors), result(Op::Fmul8x16, pixels, repeated));
        }
    }
}

#[test]
fn the_two_wide_multiplies_add_up_to_a_whole_product() {
    for (a, b) in operand_pairs() {
        let (upper, lower) = (result(Op::Fmuld8sux16, a, b), result(Op::Fmuld8ulx16, a, b));
        let product = |n| u64::from((lane(a, n) * lane(b, n)) as u32);
        assert_eq!(result(Op::Fpadd32, upper, lower), product(1) << 32 | product(0));
        assert_eq!(result(Op::Fmuld8sux16, a & 0xff00_ff00, b), upper);
        assert_eq!(result(Op::Fmuld8sux16, a & 0x00ff_00ff, b), 0);
    }
}

#[test]
fn the_low_multiply_keeps_the_top_half_rounded_to_nearest() {
    for (a, b) in operand_pairs() {
        for n in 0..4 {
            let exact = f64::from((lane(a, n) & 0xff) * lane(b, n)) / 65536.0;
            assert_eq!(lane(result(Op::Fmul8ulx16, a, b), n), (exact + 0.5).floor() as i32);
        }
    }
}
