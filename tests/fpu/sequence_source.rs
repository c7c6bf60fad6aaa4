//! Random programs of FPops, VIS, floating-point loads and stores, and branches.

use sparcwalk_isa::{Arch, Field, Precision, Row, decode};

use crate::{
    case::{State, encode, width},
    every_instruction::{GSR_FIELDS, free_bits, rows},
    operands::Random,
    qemu_faults::{detour, fault},
};

const ROUND_LENGTH: usize = 40;
/// A round's data fills the registers, and is then the memory that it loads and stores.
const DATA_BYTES: u32 = 256;
const PRECISIONS: [Precision; 3] = [Precision::Single, Precision::Double, Precision::Quad];
const CONDITIONS: [&str; 16] =
    ["a", "n", "u", "g", "ug", "l", "ul", "lg", "ne", "e", "ue", "ge", "uge", "le", "ule", "o"];

pub struct Writer {
    pub arch: Arch,
    pub random: Random,
}

impl Writer {
    /// Round N sets up all the state it uses, then runs from `startN` to `endN`.
    pub fn program(&mut self, rounds: usize) -> String {
        let rounds: String = (0..rounds).map(|n| self.round(n)).collect();
        format!(".global _start\n_start:\n{rounds} mov 0, %o0; mov 1, %g1; ta 0x10\n")
    }

    fn round(&mut self, n: usize) -> String {
        let data: String = (0..DATA_BYTES / 16).map(|_| self.sixteen_bytes()).collect();
        let load_all: String = (0..self.register_count())
            .step_by(2)
            .map(|reg| format!("ldd [%l0+{}], %f{reg}\n", 4 * reg))
            .collect();
        // With no trap enabled, since QEMU stops at one.
        let fsr = self.random.u64() & 0x3f_c000_0fff;
        let (gsr, integer) = (self.random.u64() & GSR_FIELDS, self.random.pattern(64));
        let rest = if self.arch.has_v9_cpu() {
            "ldx [%l1], %fsr; ldx [%l1+8], %o0; wr %o0, 0, %gsr
             ldx [%l1+16], %o1; mov 0, %o2; mov -1, %o3; cmp %o0, %o1"
        } else {
            "ld [%l1+4], %fsr"
        };
        let body: String = (0..ROUND_LENGTH).map(|_| self.statement() + "\n").collect();
        format!(
            ".data; .align 64
             data{n}: {data} .word {}, {}, {}, {}, {}, {}
             .text
             set data{n}, %l0; add %l0, {DATA_BYTES}, %l1
             ! QEMU carries the flags of a widening conversion over to the next FPop.
             fcmps %f0, %f0
             {load_all} {rest}
             start{n}: {body}
             ! Bring what was stored into view.
             {}
             end{n}:\n",
            fsr >> 32,
            fsr as u32,
            gsr >> 32,
            gsr as u32,
            integer >> 32,
            integer as u32,
            (0..DATA_BYTES / 8).map(|n| format!("ldd [%l0+{}], %f0\n", 8 * n)).collect::<String>(),
        )
    }

    fn sixteen_bytes(&mut self) -> String {
        let precision = self.random.pick(&PRECISIONS);
        let bits = width(precision);
        let value =
            (0..128 / bits).fold(0, |all, n| all | self.random.float(precision) << (n * bits));
        [96, 64, 32, 0].map(|shift| format!(".word {}\n", (value >> shift) as u32)).concat()
    }

    fn register_count(&self) -> u32 {
        if self.arch.has_v9_cpu() { 64 } else { 32 }
    }

    fn register(&mut self, precision: Precision) -> u32 {
        let count = if precision == Precision::Single { 32 } else { self.register_count() };
        self.random.below(count) & !(width(precision) / 32 - 1)
    }

    fn statement(&mut self) -> String {
        match self.random.below(10) {
            0 | 1 => self.access(),
            2 => self.branch(),
            3 if self.arch.has_v9_cpu() => self.alternate_access(),
            _ => self.operation(),
        }
    }

    fn operation(&mut self) -> String {
        let rows: Vec<&Row> = rows(self.arch).collect();
        loop {
            let row = self.random.pick(&rows);
            let free = free_bits(row, self.arch, &mut self.random);
            let Some(insn) = encode(row, self.arch, free) else { continue };
            let state = State::default();
            if fault(insn, &state, 0).is_some() || detour(insn, state).is_some() {
                continue;
            }
            let mut word = insn.word();
            for field in row.fields {
                let (low, number) = match *field {
                    Field::Fs1(precision) => (14, self.register(precision)),
                    Field::Fs2(precision) => (0, self.register(precision)),
                    Field::Fd(precision) => (25, self.register(precision)),
                    Field::Rs1 => (14, 8 + self.random.below(4)),
                    Field::Rd => (25, 8 + self.random.below(4)),
                    _ => continue,
                };
                word = word & !(31 << low) | (number & 31 | number >> 5) << low;
            }
            // QEMU has no `siam`.
            if decode(word, self.arch).is_some() && row.mnemonic != "siam" {
                return format!(".word {word:#x}");
            }
        }
    }

    fn offset(&mut self, alignment: u32) -> u32 {
        self.random.below(DATA_BYTES) & !(alignment - 1)
    }

    fn access(&mut self) -> String {
        let count = if self.arch.has_v9_cpu() { 3 } else { 2 };
        let precision = self.random.pick(&PRECISIONS[..count]);
        let size = ["", "d", "q"][precision as usize];
        let (reg, at) = (self.register(precision), self.offset(width(precision) / 8));
        match self.random.below(7) {
            0..3 => format!("ld{size} [%l0+{at}], %f{reg}"),
            // QEMU's `stq` stores the first half twice.
            3..6 if precision != Precision::Quad => format!("st{size} %f{reg}, [%l0+{at}]"),
            _ if self.arch.has_v9_cpu() && at % 8 == 0 => format!("stx %fsr, [%l0+{at}]"),
            _ => format!("st %fsr, [%l0+{at}]"),
        }
    }

    /// Little-endian, short and block accesses. QEMU has no partial stores.
    fn alternate_access(&mut self) -> String {
        let double = self.register(Precision::Double);
        let (size, reg, alignment, asi) = match self.random.below(5) {
            0 => ("", self.register(Precision::Single), 4, 0x80),
            1 => ("d", double, 8, 0x80),
            2 => ("d", double, 1, 0xd0),
            3 => ("d", double, 2, 0xd2),
            _ => ("d", double & !15, 64, 0xf0),
        };
        let (at, asi) = (self.offset(alignment), asi | self.random.pick(&[0, 8]));
        match self.random.below(2) {
            0 => format!("add %l0, {at}, %l2; ld{size}a [%l2] {asi}, %f{reg}"),
            _ => format!("add %l0, {at}, %l2; st{size}a %f{reg}, [%l2] {asi}"),
        }
    }

    /// Branches over one instruction, with another in the delay slot.
    fn branch(&mut self) -> String {
        let (condition, annul) = (self.random.pick(&CONDITIONS), self.random.pick(&["", ",a"]));
        let codes = match self.random.below(5) {
            n @ 0..4 if self.arch.has_v9_cpu() => format!("%fcc{n},"),
            _ => String::new(),
        };
        format!("nop; fb{condition}{annul} {codes} 1f; {}; {}; 1:", self.operation(), self.access())
    }
}
