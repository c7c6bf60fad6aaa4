//! Seeded random programs that never fault.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sparcwalk_isa::Arch;

use crate::support::EXIT;

const ALU: &str = "add addcc addx addxcc sub subcc subx subxcc and andcc andn andncc or orcc orn \
                   orncc xor xorcc xnor xnorcc taddcc tsubcc umul umulcc smul smulcc mulscc";
const CONDITIONS: &str = "a n ne e g le ge l gu leu cc cs pos neg vc vs";
const FLOAT_CONDITIONS: &str = "a n u g ug l ul lg ne e ue ge uge le ule o";
const REGISTER_CONDITIONS: &str = "z lez lz nz gz gez";
const EDGES: [u64; 8] =
    [0, 1, u64::MAX, 1 << 31, (1 << 31) - 1, u32::MAX as u64, 1 << 63, (1 << 63) - 1];
const DATA_BYTES: u64 = 256;
const MAX_DEPTH: u32 = 40;

/// `%g7` points to the data, `%g6` is scratch, and `%sp` and `%fp` are left to the windows.
struct Generator {
    rng: TestRng,
    arch: Arch,
    depth: u32,
}

/// A program whose registers, from the label `begin` on, do not depend on who loaded it.
pub fn random_program(arch: Arch, seed: u8, length: usize) -> String {
    program(arch, seed, length, Generator::snippet)
}

/// As [`random_program`], in nested loops that count in `%g2` and `%g3`.
pub fn looping_program(arch: Arch, seed: u8, length: usize) -> String {
    program(arch, seed, length, Generator::nested_loops)
}

/// A program that keeps no rule of the ABI, and so soon faults. Its pieces start at `piece0` and on.
pub fn wild_program(arch: Arch, seed: u8) -> String {
    program(arch, seed, 1, Generator::wild_pieces)
}

pub const WILD_PIECES: u64 = 24;

fn program(arch: Arch, seed: u8, length: usize, piece: fn(&mut Generator) -> String) -> String {
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut generator = Generator { rng, arch, depth: 0 };
    let bias = if arch.is_64_bit() { 2047 } else { 0 };
    let code: Vec<_> = (0..length).map(|_| piece(&mut generator)).collect();
    let data: Vec<_> = (0..DATA_BYTES / 8)
        .map(|_| generator.value())
        .map(|v| format!(".word {}, {}", v >> 32, v as u32))
        .collect();
    format!(
        "set stack - {bias}, %sp; set data, %g7; save %sp, -192, %sp
         begin: {}
         {EXIT}
         .data; .align 64
         data: {}
         .skip 16384; stack: .skip 128",
        code.join("\n"),
        data.join("\n"),
    )
}

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.rng.next_u64() % limit
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<_> = words.split(' ').collect();
        words[self.below(words.len() as u64) as usize]
    }

    fn value(&mut self) -> u64 {
        if self.below(2) == 0 { EDGES[self.below(8) as usize] } else { self.rng.next_u64() }
    }

    fn register(&mut self) -> &'static str {
        self.pick("%g0 %g1 %g4 %g5 %o0 %o1 %o2 %o5 %o7 %l0 %l1 %l7 %i0 %i1 %i2 %i5 %i7")
    }

    fn source(&mut self, bits: u32) -> String {
        match self.below(3) {
            0 => (self.value() as i64 >> (64 - bits)).to_string(),
            _ => self.register().to_owned(),
        }
    }

    fn address(&mut self, alignment: u64) -> u64 {
        self.below(DATA_BYTES / alignment) * alignment
    }

    /// One instruction that is safe in a delay slot.
    fn simple(&mut self) -> String {
        let (a, b, rd) = (self.register(), self.source(13), self.register());
        format!("{} {a}, {b}, {rd}", self.pick(ALU))
    }

    fn snippet(&mut self) -> String {
        let (a, b, rd) = (self.register(), self.source(13), self.register());
        match self.below(if self.arch.has_v9_cpu() { 24 } else { 16 }) {
            0..4 => self.simple(),
            4 => format!("{} {a}, {}, {rd}", self.pick("sll srl sra"), self.shift(32)),
            5 => format!("sethi {}, {rd}; wr {a}, {b}, %y; rd %y, {a}", self.below(1 << 22)),
            6 => {
                let operation = self.pick("udiv udivcc sdiv sdivcc");
                let high = self.pick("%g0 -1 %o1");
                format!("wr %g0, {high}, %y; or {a}, 1, %g6; {operation} {rd}, %g6, {rd}")
            }
            7 => format!(
                "andn {a}, 3, %g6; sra %g6, 2, %g6; and %g6, -4, %g6; {} %g6, 8, {rd}",
                self.pick("taddcctv tsubcctv")
            ),
            8..11 => self.access(),
            11..13 => self.transfer(),
            13..16 => self.window_change(),
            16..20 => self.v9_arithmetic(),
            _ => self.v9_access(),
        }
    }

    /// Snippets that end in the window in which they began.
    fn balanced(&mut self, most: u64) -> String {
        let outer = std::mem::take(&mut self.depth);
        let snippets: Vec<_> = (0..self.below(most)).map(|_| self.snippet()).collect();
        let restores = "\nrestore".repeat(std::mem::replace(&mut self.depth, outer) as usize);
        snippets.join("\n") + &restores
    }

    fn nested_loops(&mut self) -> String {
        let [before, inner, after] = [6, 12, 6].map(|most| self.balanced(most));
        let (annul, slot) = (self.pick(" ,a"), self.pick("addcc add andn"));
        format!(
            "mov 3, %g2; 8: {before}
             mov 4, %g3; 9: {inner}
             deccc %g3; bg{annul} 9b; {slot} %o0, %g3, %l1
             {after}
             sub %g2, 1, %g2; cmp %g2, 0; bne 8b; nop"
        )
    }

    fn wild_pieces(&mut self) -> String {
        let piece = |n| {
            let body: Vec<_> = (0..self.below(6)).map(|_| self.wild_snippet()).collect();
            let (start, end) = match self.below(6) {
                0 => ("", "retl; nop"),
                1 => ("save %sp, -192, %sp", "restore; retl; nop"),
                2 if self.arch.has_v9_cpu() => ("save %sp, -192, %sp", "return %i7 + 8; inc %o0"),
                _ => ("save %sp, -192, %sp", "ret; restore %o0, 1, %o0"),
            };
            format!(".type piece{n}, #function; piece{n}: {start}\n{}\n{end}\n", body.join("\n"))
        };
        (0..WILD_PIECES).map(piece).collect()
    }

    fn wild_snippet(&mut self) -> String {
        let (piece, reg) = (format!("piece{}", self.below(WILD_PIECES)), self.register());
        let (word, bias) = if self.arch.is_64_bit() { ("x", 2047) } else { ("", 0) };
        let slot = bias + 192 * self.below(10) + self.arch.word_size() * (10 + self.below(12));
        let skip = format!("inc %g2; btst {}, %g2; bne 1f; nop", self.pick("1 1 3 7"));
        let link = self.pick("%i7 %o7 %fp %sp");
        let act = match self.below(24) {
            0..8 => format!("call {piece}; {}", self.simple().replace("%i7", "%l2")),
            8 => format!("set {piece}, %g6; call %g6; nop"),
            9 => format!("{} {piece}; restore", self.pick("call ba ba")),
            10 => format!("mov %o7, %g6; call {piece}; mov %g6, %o7"),
            11 => format!("set {piece}, %g6; jmp %g6; {}", self.pick("nop restore")),
            12 | 13 => "set 1f, %g6; jmp %g6; nop".to_owned(),
            14 => format!("st{word} {reg}, [%fp + {slot}]"),
            15 | 16 => format!("ld{word} [%fp + {slot}], %g6; st{word} %g6, [%fp + {slot}]"),
            17 => format!(
                "sub {link}, 8, {link}; set 2f, %g6; jmp %g6; nop; 2: add {link}, 8, {link}"
            ),
            18 => self.pick("restore save restore;save").replace("save", "save %sp, -192, %sp"),
            19 => if self.arch.has_v9_cpu() { "flushw" } else { "ta 3" }.to_owned(),
            20 => format!("sub %sp, 64, %sp; call {piece}; nop; add %sp, 64, %sp"),
            21 => "call 1f; nop".to_owned(),
            22 => "call 2f; nop; ba,a 1f; nop; nop; 2: retl; add %o7, %l7, %l7".to_owned(),
            _ => self.access(),
        };
        format!("{skip}\n{act}\n1:")
    }

    fn shift(&mut self, limit: u64) -> String {
        if self.below(2) == 0 { self.below(limit).to_string() } else { self.register().to_owned() }
    }

    fn access(&mut self) -> String {
        let (reg, pair) = (self.register(), self.pick("%g4 %o0 %l0 %i0"));
        let (double, single) = (2 * self.below(16), self.below(32));
        let [byte, half, word, both] =
            [1, 2, 4, 8].map(|size| format!("[%g7 + {}]", self.address(size)));
        match self.below(9) {
            0 => format!("{} {byte}, {reg}", self.pick("ldub ldsb ldstub")),
            1 => format!("{} {half}, {reg}", self.pick("lduh ldsh")),
            2 | 3 => format!("{} {word}, {reg}", self.pick("ld ld swap")),
            4 => format!("ldd {both}, {pair}"),
            5 => format!("stb {reg}, {byte}; sth {pair}, {half}"),
            6 => format!("st {reg}, {word}; std {pair}, {both}"),
            7 => format!("ld {word}, %f{single}; ldd {both}, %f{double}"),
            _ => format!("st %f{single}, {word}; std %f{double}, {both}"),
        }
    }

    fn transfer(&mut self) -> String {
        let annul = self.pick(" ,a");
        let (condition, float) = (self.pick(CONDITIONS), self.pick(FLOAT_CONDITIONS));
        let (x, y) = (self.below(32), self.below(32));
        let jump = match self.below(if self.arch.has_v9_cpu() { 10 } else { 6 }) {
            0 | 1 => format!("b{condition}{annul} 1f"),
            2 => format!("fcmps %f{x}, %f{y}; nop; fb{float}{annul} 1f"),
            3 => "call 1f".to_owned(),
            4 => format!("set 1f, %g6; jmpl %g6, {}", self.register()),
            // The second transfer runs in the delay slot of the first.
            5 => "ba 2f; ba 1f; nop; 2:".to_owned(),
            6 | 7 => format!("b{condition}{annul} {}, 1f", self.pick("%icc %xcc")),
            8 => format!("br{}{annul} {}, 1f", self.pick(REGISTER_CONDITIONS), self.register()),
            _ => format!("fcmps %fcc2, %f{x}, %f{y}; fb{float}{annul} %fcc2, 1f"),
        };
        format!("{jump}\n{}\n{}\n1:", self.simple(), self.simple())
    }

    fn window_change(&mut self) -> String {
        let (a, b, rd) = (self.register(), self.source(13), self.register());
        let choice = self.below(24);
        if choice == 0 {
            return if self.arch.has_v9_cpu() { "flushw" } else { "ta 3" }.to_owned();
        }
        if self.depth == 0 || (choice <= 12 && self.depth < MAX_DEPTH) {
            self.depth += 1;
            return "save %sp, -192, %sp".to_owned();
        }
        self.depth -= 1;
        if choice > 20 && self.arch.has_v9_cpu() {
            format!("set 1f, %l5; return %l5; {}; unimp 0; 1:", self.simple())
        } else {
            format!("restore {a}, {b}, {rd}")
        }
    }

    fn v9_arithmetic(&mut self) -> String {
        let (a, b, rd) = (self.register(), self.source(10), self.register());
        match self.below(8) {
            0 => format!("mulx {a}, {b}, {rd}"),
            1 => format!("or {a}, 1, %g6; {} {rd}, %g6, {rd}", self.pick("udivx sdivx")),
            2 => format!("{} {a}, {}, {rd}", self.pick("sllx srlx srax"), self.shift(64)),
            3 => format!("popc {b}, {rd}; rd %pc, {a}"),
            4 => format!("mov{} {}, {b}, {rd}", self.pick(CONDITIONS), self.pick("%icc %xcc")),
            5 => format!("mov{} %fcc2, {b}, {rd}", self.pick(FLOAT_CONDITIONS)),
            6 => format!("movr{} {a}, {b}, {rd}", self.pick(REGISTER_CONDITIONS)),
            _ => format!("rd %ccr, {rd}; wr {a}, {b}, %ccr"),
        }
    }

    fn v9_access(&mut self) -> String {
        let (reg, other, double) = (self.register(), self.register(), 2 * self.below(32));
        let space = self.pick("0x80 0x81 0x88 0x89");
        let readable = self.pick("0x80 0x82 0x88 0x8a");
        let (alignment, access) = match self.below(12) {
            0 | 1 => (8, format!("{} [%g6], {reg}", self.pick("ldx ldx ldsw"))),
            2 => (8, format!("stx {reg}, [%g6]")),
            3 => (
                8,
                format!(
                    "{} [%g6] {readable}, {reg}",
                    self.pick("lduba ldsba lduha ldsha lda ldswa ldxa")
                ),
            ),
            4 => (
                8,
                format!(
                    "wr %g0, {space}, %asi; {} {reg}, [%g6 + 0] %asi",
                    self.pick("stba stha sta stxa")
                ),
            ),
            5 => (8, format!("{} [%g6] {space}, {reg}", self.pick("swapa ldstuba"))),
            6 => (8, format!("{} [%g6] {space}, {other}, {reg}", self.pick("casa casxa"))),
            7 => (8, format!("ldxa [%g6] {space}, %l6; casxa [%g6] {space}, %l6, {reg}")),
            8 => (
                16,
                format!(
                    "stda %l0, [%g6] {space}; ldda [%g6] {}, %o0",
                    self.pick("0x80 0x88 0xe2 0xea")
                ),
            ),
            9 => (8, format!("ldda [%g6] {}, %f{double}", self.pick("0x80 0x88 0xd0 0xd2 0xda"))),
            10 => (8, format!("stda %f{double}, [%g6] {}", self.pick("0x80 0x88 0xd0 0xd2 0xda"))),
            _ => {
                let (from, to) = (16 * self.below(4), 16 * self.below(4));
                let (load, store) = (self.pick("0xf0 0xf8"), self.pick("0xf0 0xf8 0xe0"));
                (64, format!("stda %f{from}, [%g6] {store}; ldda [%g7] {load}, %f{to}"))
            }
        };
        format!("add %g7, {}, %g6; {access}", self.address(alignment))
    }
}
