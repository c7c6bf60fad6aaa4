use sparcwalk_isa::Reg;

/// How to find the caller of a frame that stands at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// The windows that the function holds: 0 in a leaf, 1 after its `save`.
    /// Registers below are those of the first of them.
    pub windows: u8,
    /// The caller's `%sp` is this register plus this many bytes.
    pub caller_sp: (Reg, i32),
    /// Where the address of the call is; `None` once the code has overwritten it.
    pub link: Option<Link>,
    /// The distance from sp to the caller's, where the code fixes it.
    pub fixed_size: Option<i32>,
    /// The caller's locals and ins that were moved to the stack, as `-mflat` code does.
    pub stored: StoredRegisters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// This register, less this many bytes.
    Register(Reg, i32),
    /// The word at this offset from the caller's `%sp`.
    Slot(i32),
}

/// Offsets from the caller's `%sp`, for the registers whose bit is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StoredRegisters {
    present: u16,
    offsets: [i32; 16],
}

impl StoredRegisters {
    pub fn insert(&mut self, reg: Reg, offset: i32) {
        self.present |= 1 << (reg.number() % 16);
        self.offsets[reg.number() % 16] = offset;
    }

    pub fn is_empty(&self) -> bool {
        self.present == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (Reg, i32)> {
        Reg::windowed()
            .zip(self.offsets)
            .filter(|(reg, _)| self.present >> (reg.number() % 16) & 1 != 0)
    }
}

impl Recipe {
    /// Between a `save` and its `restore`.
    pub const WINDOWED: Recipe = Recipe {
        windows: 1,
        caller_sp: (Reg::FP, 0),
        link: Some(Link::Register(Reg::I7, 0)),
        fixed_size: None,
        stored: StoredRegisters { present: 0, offsets: [0; 16] },
    };
}
