//! How conditions, special registers and named constants are spelled.

use std::{fmt, str::FromStr};

use crate::{Arch, ConditionCodes, Field, Op, Operand, ParseError, Row, Suffix, TABLE};

/// By encoding; each entry lists its spellings, the usual one first.
type Spellings = &'static [&'static str];

const INT: Spellings = &[
    "n", "e z eq", "le", "l lt", "leu", "cs lu", "neg", "vs", "a", "ne nz", "g gt", "ge", "gu",
    "cc geu", "pos", "vc",
];
const FLOAT: Spellings = &[
    "n", "ne nz", "lg", "ul", "l", "ug", "g", "u", "a", "e z", "ue", "ge", "uge", "le", "ule", "o",
];
const COPROCESSOR: Spellings =
    &["n", "123", "12", "13", "1", "23", "2", "3", "a", "0", "03", "02", "023", "01", "013", "012"];
const BRANCH_ON_REGISTER: Spellings = &["", "z", "lez", "lz", "", "nz", "gz", "gez"];
const MOVE_ON_REGISTER: Spellings = &["", "e z", "lez", "lz", "", "ne nz", "gz", "gez"];

impl Row {
    /// Each condition's encoding with each of its names, the usual name first.
    /// A row with no [`Suffix`] has one nameless condition.
    pub fn conditions(&self) -> impl Iterator<Item = (u8, &'static str)> + use<> {
        let spellings = match self.suffix {
            Suffix::None => &[""],
            Suffix::Int => INT,
            Suffix::Float => FLOAT,
            Suffix::Coprocessor => COPROCESSOR,
            Suffix::Register if self.op == Op::Bpr => BRANCH_ON_REGISTER,
            Suffix::Register => MOVE_ON_REGISTER,
        };
        let nameless = self.suffix == Suffix::None;
        (0..)
            .zip(spellings)
            .filter(move |(_, names)| nameless || !names.is_empty())
            .flat_map(|(code, names)| names.split(' ').map(move |name| (code, name)))
    }
}

/// V9 and UltraSPARC state registers, the usual name first.
const STATE: &[(u8, &str)] = &[
    (0, "%y"),
    (2, "%ccr"),
    (3, "%asi"),
    (4, "%tick"),
    (5, "%pc"),
    (6, "%fprs"),
    (16, "%pcr"),
    (17, "%pic"),
    (18, "%dcr"),
    (19, "%gsr"),
    (20, "%softint_set"),
    (21, "%softint_clear"),
    (22, "%softint"),
    (23, "%tick_cmpr"),
    (24, "%stick"),
    (25, "%stick_cmpr"),
    (20, "%set_softint"),
    (21, "%clear_softint"),
    (24, "%sys_tick"),
    (25, "%sys_tick_cmpr"),
];

const PRIVILEGED: &[(u8, &str)] = &[
    (0, "%tpc"),
    (1, "%tnpc"),
    (2, "%tstate"),
    (3, "%tt"),
    (4, "%tick"),
    (5, "%tba"),
    (6, "%pstate"),
    (7, "%tl"),
    (8, "%pil"),
    (9, "%cwp"),
    (10, "%cansave"),
    (11, "%canrestore"),
    (12, "%cleanwin"),
    (13, "%otherwin"),
    (14, "%wstate"),
    (15, "%fq"),
    (16, "%gl"),
    (31, "%ver"),
];

/// The bits of a `membar` mask, highest first.
pub(crate) const BARRIERS: &[(u8, &str)] = &[
    (0x40, "#Sync"),
    (0x20, "#MemIssue"),
    (0x10, "#Lookaside"),
    (0x08, "#StoreStore"),
    (0x04, "#LoadStore"),
    (0x02, "#StoreLoad"),
    (0x01, "#LoadLoad"),
];

pub(crate) const PREFETCHES: &[(u8, &str)] = &[
    (0, "#n_reads"),
    (1, "#one_read"),
    (2, "#n_writes"),
    (3, "#one_write"),
    (4, "#page"),
    (16, "#invalidate"),
    (17, "#unified"),
    (20, "#n_reads_strong"),
    (21, "#one_read_strong"),
    (22, "#n_writes_strong"),
    (23, "#one_write_strong"),
];

/// The V9 manual's address spaces and UltraSPARC's block transfers, short names first.
pub(crate) const SPACES: &[(u8, &str)] = &[
    (0x04, "#ASI_N"),
    (0x0c, "#ASI_N_L"),
    (0x10, "#ASI_AIUP"),
    (0x11, "#ASI_AIUS"),
    (0x18, "#ASI_AIUP_L"),
    (0x19, "#ASI_AIUS_L"),
    (0x80, "#ASI_P"),
    (0x81, "#ASI_S"),
    (0x82, "#ASI_PNF"),
    (0x83, "#ASI_SNF"),
    (0x88, "#ASI_P_L"),
    (0x89, "#ASI_S_L"),
    (0x8a, "#ASI_PNF_L"),
    (0x8b, "#ASI_SNF_L"),
    (0xe0, "#ASI_BLK_COMMIT_P"),
    (0xe1, "#ASI_BLK_COMMIT_S"),
    (0xf0, "#ASI_BLK_P"),
    (0xf1, "#ASI_BLK_S"),
    (0xf8, "#ASI_BLK_PL"),
    (0xf9, "#ASI_BLK_SL"),
    (0x04, "#ASI_NUCLEUS"),
    (0x0c, "#ASI_NUCLEUS_LITTLE"),
    (0x10, "#ASI_AS_IF_USER_PRIMARY"),
    (0x11, "#ASI_AS_IF_USER_SECONDARY"),
    (0x18, "#ASI_AS_IF_USER_PRIMARY_LITTLE"),
    (0x19, "#ASI_AS_IF_USER_SECONDARY_LITTLE"),
    (0x80, "#ASI_PRIMARY"),
    (0x81, "#ASI_SECONDARY"),
    (0x82, "#ASI_PRIMARY_NOFAULT"),
    (0x83, "#ASI_SECONDARY_NOFAULT"),
    (0x88, "#ASI_PRIMARY_LITTLE"),
    (0x89, "#ASI_SECONDARY_LITTLE"),
    (0x8a, "#ASI_PRIMARY_NOFAULT_LITTLE"),
    (0x8b, "#ASI_SECONDARY_NOFAULT_LITTLE"),
];

pub(crate) fn name_of(names: &[(u8, &'static str)], number: u8) -> Option<&'static str> {
    names.iter().find(|(known, _)| *known == number).map(|(_, name)| *name)
}

fn number_of(names: &[(u8, &str)], text: &str) -> Option<u8> {
    names.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(number, _)| *number)
}

pub(crate) fn state_name(number: u8, arch: Arch) -> String {
    let name = name_of(STATE, number).filter(|_| number == 0 || arch.has_v9_cpu());
    name.map_or_else(|| format!("%asr{number}"), str::to_owned)
}

pub(crate) fn privileged_name(number: u8) -> &'static str {
    name_of(PRIVILEGED, number).unwrap_or("%resv")
}

/// The value of a name such as `#ASI_P`, `#StoreLoad` or `#n_reads`, in any letter case.
pub fn named_constant(name: &str) -> Option<u8> {
    [SPACES, BARRIERS, PREFETCHES].into_iter().find_map(|names| number_of(names, name))
}

impl Operand {
    /// The register that `name` (with its `%`, in any letter case) stands for.
    ///
    /// `%tick` and `%fq` each name two registers; `privileged` picks those of `rdpr` and `wrpr`.
    pub fn register_named(name: &str, privileged: bool) -> Option<Operand> {
        if let Ok(reg) = name.parse() {
            return Some(Operand::Register(reg));
        }
        let name = name.to_ascii_lowercase();
        let numbered = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|n| *n < 32);
        let as_privileged = || number_of(PRIVILEGED, &name).map(Operand::Privileged);
        let as_implied = || {
            TABLE.iter().flat_map(|row| row.fields).find_map(|field| match field {
                Field::Implied(implied) if *implied == name => Some(Operand::Implied(implied)),
                _ => None,
            })
        };
        (name.parse().ok().map(Operand::Float))
            .or_else(|| name.parse().ok().map(Operand::Codes))
            .or_else(|| as_privileged().filter(|_| privileged))
            .or_else(|| number_of(STATE, &name).or_else(|| numbered("%asr")).map(Operand::State))
            .or_else(|| numbered("%c").map(Operand::Coprocessor))
            .or_else(as_implied)
            .or_else(as_privileged)
    }
}

impl fmt::Display for ConditionCodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ConditionCodes::Icc => f.pad("%icc"),
            ConditionCodes::Xcc => f.pad("%xcc"),
            ConditionCodes::Fcc(n) => f.pad(&format!("%fcc{n}")),
        }
    }
}

impl FromStr for ConditionCodes {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.to_ascii_lowercase().as_bytes() {
            b"%icc" => Ok(ConditionCodes::Icc),
            b"%xcc" => Ok(ConditionCodes::Xcc),
            [b'%', b'f', b'c', b'c', n @ b'0'..=b'3'] => Ok(ConditionCodes::Fcc(n - b'0')),
            _ => Err(ParseError::not(text, "%icc, %xcc or one of %fcc0 to %fcc3")),
        }
    }
}
