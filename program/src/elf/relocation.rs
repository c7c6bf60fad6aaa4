//! The relocations of the SPARC processor supplements to the ELF specification.

use object::elf::{self, RelocationType};

/// What a relocation measures its symbol from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    /// The place that is relocated.
    Here,
    /// The value is the offset of the symbol's entry in the global offset table.
    Table,
}

/// The bits of a value that go into an instruction or a datum.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// A datum of this many bytes.
    Data(usize),
    /// The low bits of an instruction take the value, less `shift` bits. It must fit.
    Whole { shift: u32, width: u32, is_signed: bool },
    /// As `%hi` and `%lo` take a part, to which `plus` is added. It fills `room` bits.
    Part { shift: u32, width: u32, room: u32, plus: i64 },
    /// The split displacement of a branch on a register.
    Split16,
    /// `%hix`.
    Complement,
}

impl Field {
    pub fn size(self) -> usize {
        if let Field::Data(size) = self { size } else { 4 }
    }

    /// The bytes with `value` in its place, or `None` if it does not fit.
    pub fn insert(self, old: &[u8], value: i64) -> Option<Vec<u8>> {
        let ones = |width: u32| (1i64 << width) - 1;
        let fits = |value: i64, width: u32, is_signed: bool| {
            (-1 << (width - 1)..1 << (width - u32::from(is_signed))).contains(&value)
        };
        let (bits, mask) = match self {
            Field::Data(size) => {
                let bytes = value.to_be_bytes()[8 - size..].to_vec();
                return (size == 8 || fits(value, 8 * size as u32, false)).then_some(bytes);
            }
            Field::Whole { shift, width, is_signed } => {
                fits(value >> shift, width, is_signed).then_some((value >> shift, ones(width)))?
            }
            Field::Part { shift, width, room, plus } => {
                ((value >> shift & ones(width)) + plus, ones(room))
            }
            Field::Split16 => fits(value >> 2, 16, true)
                .then_some((value >> 16 << 20 | value >> 2 & ones(14), 3 << 20 | ones(14)))?,
            Field::Complement => (!value >> 10, ones(22)),
        };
        let word = u32::from_be_bytes(old.try_into().ok()?);
        Some((word & !mask as u32 | (bits & mask) as u32).to_be_bytes().to_vec())
    }
}

/// What a relocation asks for.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Nothing,
    Fill(Base, Field),
    ThreadLocal,
    Unknown(u32),
}

impl Action {
    pub(super) fn of(kind: RelocationType) -> Action {
        use Base::{Here, Table, Zero};
        let high = |shift| Field::Part { shift, width: 22, room: 22, plus: 0 };
        let low = |shift, width, plus| Field::Part { shift, width, room: 13, plus };
        let signed = |shift, width| Field::Whole { shift, width, is_signed: true };
        let unsigned = |width| Field::Whole { shift: 0, width, is_signed: false };
        // A 64-bit file keeps a second addend in the upper 24 bits.
        let (kind, second) = (RelocationType(kind.0 & 0xff), i64::from(kind.0 as i32 >> 8));
        let (base, field) = match kind {
            // `GOTDATA_OP` marks a load that a linker may shorten.
            elf::R_SPARC_NONE | elf::R_SPARC_REGISTER | elf::R_SPARC_GOTDATA_OP => {
                return Action::Nothing;
            }
            elf::R_SPARC_8 => (Zero, Field::Data(1)),
            elf::R_SPARC_16 | elf::R_SPARC_UA16 => (Zero, Field::Data(2)),
            elf::R_SPARC_32 | elf::R_SPARC_UA32 | elf::R_SPARC_PLT32 => (Zero, Field::Data(4)),
            elf::R_SPARC_64 | elf::R_SPARC_UA64 | elf::R_SPARC_PLT64 => (Zero, Field::Data(8)),
            elf::R_SPARC_DISP8 => (Here, Field::Data(1)),
            elf::R_SPARC_DISP16 => (Here, Field::Data(2)),
            elf::R_SPARC_DISP32 => (Here, Field::Data(4)),
            elf::R_SPARC_DISP64 => (Here, Field::Data(8)),
            elf::R_SPARC_WDISP30 | elf::R_SPARC_WPLT30 => (Here, signed(2, 30)),
            elf::R_SPARC_WDISP22 => (Here, signed(2, 22)),
            elf::R_SPARC_WDISP19 => (Here, signed(2, 19)),
            elf::R_SPARC_WDISP16 => (Here, Field::Split16),
            elf::R_SPARC_22 => (Zero, unsigned(22)),
            elf::R_SPARC_13 => (Zero, signed(0, 13)),
            elf::R_SPARC_11 => (Zero, signed(0, 11)),
            elf::R_SPARC_10 => (Zero, signed(0, 10)),
            elf::R_SPARC_7 => (Zero, unsigned(7)),
            elf::R_SPARC_6 => (Zero, unsigned(6)),
            elf::R_SPARC_5 => (Zero, unsigned(5)),
            elf::R_SPARC_HI22 | elf::R_SPARC_LM22 => (Zero, high(10)),
            elf::R_SPARC_LO10 | elf::R_SPARC_OLO10 => (Zero, low(0, 10, second)),
            elf::R_SPARC_HH22 => (Zero, high(42)),
            elf::R_SPARC_HM10 => (Zero, low(32, 10, 0)),
            elf::R_SPARC_H44 => (Zero, high(22)),
            elf::R_SPARC_M44 => (Zero, low(12, 10, 0)),
            elf::R_SPARC_L44 => (Zero, low(0, 12, 0)),
            elf::R_SPARC_HIX22 => (Zero, Field::Complement),
            elf::R_SPARC_LOX10 => (Zero, low(0, 10, 0x1c00)),
            elf::R_SPARC_PC22 | elf::R_SPARC_PC_LM22 => (Here, high(10)),
            elf::R_SPARC_PC10 => (Here, low(0, 10, 0)),
            elf::R_SPARC_PC_HH22 => (Here, high(42)),
            elf::R_SPARC_PC_HM10 => (Here, low(32, 10, 0)),
            elf::R_SPARC_GOT22 | elf::R_SPARC_GOTDATA_OP_HIX22 => (Table, high(10)),
            elf::R_SPARC_GOT10 | elf::R_SPARC_GOTDATA_OP_LOX10 => (Table, low(0, 10, 0)),
            elf::R_SPARC_GOT13 => (Table, signed(0, 13)),
            _ if (elf::R_SPARC_TLS_GD_HI22.0..=elf::R_SPARC_TLS_TPOFF64.0).contains(&kind.0) => {
                return Action::ThreadLocal;
            }
            _ => return Action::Unknown(kind.0),
        };
        Action::Fill(base, field)
    }
}
