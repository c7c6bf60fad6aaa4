//! Every spelling of every row of the instruction table.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Field, Op, Precision, Row, TABLE};

/// A row that a mnemonic may mean.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub op: Op,
    pub condition: u8,
    /// Whether only V9 spells it this way.
    pub v9_spelling: bool,
}

/// Other names that the V8 manual gives.
const V8_ALIASES: &[(Op, &str)] = &[
    (Op::Stb, "stub"),
    (Op::Stb, "stsb"),
    (Op::Sth, "stuh"),
    (Op::Sth, "stsh"),
    (Op::Stba, "stuba"),
    (Op::Stba, "stsba"),
    (Op::Stha, "stuha"),
    (Op::Stha, "stsha"),
    (Op::Flush, "iflush"),
];

/// The names that V9 and its successors give to V8 instructions.
const V9_ALIASES: &[(Op, &str)] = &[
    (Op::Unimp, "illtrap"),
    (Op::Addx, "addc"),
    (Op::Addxcc, "addccc"),
    (Op::Subx, "subc"),
    (Op::Subxcc, "subccc"),
    (Op::Ld, "lduw"),
    (Op::Lda, "lduwa"),
    (Op::St, "stw"),
    (Op::St, "stuw"),
    (Op::St, "stsw"),
    (Op::Sta, "stwa"),
    (Op::Sta, "stuwa"),
    (Op::Sta, "stswa"),
    (Op::Ldd, "ldtw"),
    (Op::Ldda, "ldtwa"),
    (Op::Std, "sttw"),
    (Op::Stda, "sttwa"),
];

/// Names that follow a pattern: `b` for `ba`, and the later names of VIS, such as `fzerod`.
fn regular_alias(row: &Row, condition: &str) -> Option<String> {
    let name = row.mnemonic;
    let is_logical = (Op::Fzero as usize..=Op::Fones as usize).contains(&(row.op as usize));
    if condition == "a" && (row.op.is_branch() || name == "t") {
        Some(name.to_owned())
    } else if is_logical && row.fields.contains(&Field::Fd(Precision::Double)) {
        Some(format!("{name}d"))
    } else if name.starts_with("fcmp") && row.fields.contains(&Field::Rd) {
        Some(name.replace("fcmp", "fpcmp"))
    } else if name.starts_with("edge") && !name.ends_with('n') {
        Some(format!("{name}cc"))
    } else {
        None
    }
}

static MNEMONICS: LazyLock<FxHashMap<String, Vec<Candidate>>> = LazyLock::new(|| {
    let mut mnemonics: FxHashMap<String, Vec<Candidate>> = FxHashMap::default();
    let mut add = |name: String, op, condition, v9_spelling| {
        mnemonics.entry(name).or_default().push(Candidate { op, condition, v9_spelling });
    };
    for row in TABLE {
        for (condition, suffix) in row.conditions() {
            add(format!("{}{suffix}", row.mnemonic), row.op, condition, false);
            if let Some(alias) = regular_alias(row, suffix) {
                add(alias, row.op, condition, false);
            }
        }
    }
    for (aliases, v9_spelling) in [(V8_ALIASES, false), (V9_ALIASES, true)] {
        aliases.iter().for_each(|&(op, name)| add(name.to_owned(), op, 0, v9_spelling));
    }
    mnemonics
});

/// The rows that a lower-case mnemonic may mean, in table order.
pub fn candidates(mnemonic: &str) -> &'static [Candidate] {
    MNEMONICS.get(mnemonic).map_or(&[], Vec::as_slice)
}

/// Every mnemonic, in no order.
pub fn names() -> impl Iterator<Item = &'static str> {
    MNEMONICS.keys().map(String::as_str)
}
