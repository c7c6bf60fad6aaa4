//! Random V8 programs that run as the supervisor, and trap often.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// A trap skips its instruction, and an interrupt does not. `ta 1` returns as the supervisor.
const FRAMEWORK: &str = "
    ba,a start
    .align 4096
    table: .rept 256; rd %psr, %l0; rd %tbr, %l3; ba handler; rd %wim, %l4; .endr
    handler: wr %g0, %wim; srl %l3, 4, %l3; and %l3, 0xff, %l3
    cmp %l3, 0x80; te 0
    cmp %l3, 0x81; be,a 1f; or %l0, 0x40, %l0
    1: andn %l3, 15, %l3; cmp %l3, 0x10; be 2f; wr %l0, %psr
    mov %l2, %l1; add %l2, 4, %l2
    2: nop; nop; nop; jmp %l1; rett %l2
    .align 8
    data: .word 0x3f800000, 0x80000001, 0x40490fdb, 0xc1200000, 7, 0, 0x7fffffff, 0x12345678
    .skip 32
    start: set table, %g1; wr %g1, %tbr; set 0x80000000, %g6; mov -1, %g1; st %g1, [%g6 + 0x240]
    set data, %g7; set 0x10a0, %g1; wr %g1, %psr; nop; nop; nop; clr %g2
    ready:
";

fn register() -> impl Strategy<Value = String> {
    // %g6 and %g7 hold the addresses of the devices and the data.
    prop_oneof![0..6u8, 8..32u8].prop_map(|number| format!("%r{number}"))
}

fn operand() -> impl Strategy<Value = String> {
    prop_oneof![register(), (-4096..4096).prop_map(|n: i32| n.to_string()), Just("0".into())]
}

fn words(text: &'static str) -> impl Strategy<Value = &'static str> {
    select(text.split(' ').collect::<Vec<_>>())
}

/// One instruction, fit for a delay slot.
fn simple() -> impl Strategy<Value = String> {
    let arithmetic = words(
        "add addcc addx addxcc sub subcc subx subxcc and andcc andn andncc or orcc orn orncc xor \
         xorcc xnor xnorcc umul umulcc smul smulcc udiv udivcc sdiv sdivcc mulscc taddcc tsubcc \
         taddcctv tsubcctv",
    );
    let three = |(op, a, b, to)| format!("{op} {a}, {b}, {to}");
    let offset = || prop_oneof![4 => (0..8).prop_map(|n| 8 * n), 1 => 0..56];
    let float = || (0..4).prop_map(|n| 2 * n);
    prop_oneof![
        6 => (arithmetic, register(), operand(), register()).prop_map(three),
        5 => (words("save restore"), register(), operand(), register()).prop_map(three),
        1 => (words("sll srl sra"), register(), register(), register()).prop_map(three),
        2 => (words("ld ldub ldsb lduh ldsh ldstub swap"), offset(), register())
            .prop_map(|(op, at, to)| format!("{op} [%g7 + {at}], {to}")),
        1 => (words("st stb sth"), offset(), register())
            .prop_map(|(op, at, from)| format!("{op} {from}, [%g7 + {at}]")),
        1 => (offset(), 4..16).prop_map(|(at, n)| format!("ldd [%g7 + {at}], %r{}", 2 * n)),
        1 => (offset(), 4..16).prop_map(|(at, n)| format!("std %r{}, [%g7 + {at}]", 2 * n)),
        1 => (words("0xb 0x1c"), register()).prop_map(|(asi, to)| format!("lda [%g7] {asi}, {to}")),
        2 => (words("%psr %wim %tbr %y"), register())
            .prop_map(|(from, to)| format!("rd {from}, {to}")),
        1 => register().prop_map(|from| format!("wr {from}, %y")),
        1 => (0..8, float()).prop_map(|(n, to)| format!("ld [%g7 + {}], %f{to}", 4 * n)),
        1 => (words("fitos fitod fnegs"), float(), float())
            .prop_map(|(op, from, to)| format!("{op} %f{from}, %f{to}")),
        1 => (words("a e ne g cs neg"), 2..128).prop_map(|(when, n)| format!("t{when} {n}")),
        1 => words("unimp stbar").prop_map(String::from),
    ]
}

fn piece(windows: u8) -> impl Strategy<Value = String> {
    // The condition codes, EF, PIL, S and PS, with a window that exists.
    let psr = || (any::<u32>(), 0..u32::from(windows)).prop_map(|(x, cwp)| x & 0xf0_1fc0 | cwp);
    let write = |value: u32, to: &str| format!("set {value}, %g1; wr %g1, {to}; nop; nop; nop");
    let condition = words("a n e ne g le ge l gu leu cc cs pos neg vc vs");
    prop_oneof![
        12 => simple(),
        3 => (any::<u32>(), register()).prop_map(|(value, to)| format!("set {value}, {to}")),
        3 => (condition, words(" ,a"), simple(), simple())
            .prop_map(|(when, annul, slot, skipped)| format!("b{when}{annul} 1f; {slot}; {skipped}; 1:")),
        1 => simple().prop_map(|slot| format!("call 1f; {slot}; nop; 1:")),
        1 => simple().prop_map(|slot| format!("set 1f, %g1; jmpl %g1, %g2; {slot}; nop; 1:")),
        3 => (any::<u32>(), any::<u32>()).prop_map(move |(a, b)| write(a & b, "%wim")),
        2 => psr().prop_map(move |psr| write(psr | 0x20, "%psr")),
        2 => Just("ta 1".to_owned()),
        1 => (1..16).prop_map(|level| format!("set {}, %g1; st %g1, [%g6 + 0x208]", 1 << level)),
        1 => psr().prop_map(move |psr| format!(
            "ta 1; wr %g0, %wim; {}; set 1f, %g1; jmp %g1; rett %g1 + 4; nop; 1: nop",
            write(psr | 0x80, "%psr")
        )),
    ]
}

/// `count` programs for a processor with this many windows.
pub fn programs(windows: u8, count: usize) -> Vec<String> {
    let rng_seed = RngSeed::Fixed(windows.into());
    let mut runner = TestRunner::new(Config { rng_seed, ..Config::default() });
    let strategy = proptest::collection::vec(piece(windows), 200);
    let mut body = || strategy.new_tree(&mut runner).unwrap().current().join("\n");
    (0..count).map(|_| format!("{FRAMEWORK}{}\nta 0", body())).collect()
}
