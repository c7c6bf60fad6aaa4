use crate::{Addr, Arch, Reg};

/// The frame layout that a program follows. Offsets are in bytes from the true sp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// V8 and V8+.
    Bits32,
    /// V9.
    Bits64,
}

impl Abi {
    /// The ABI of an architecture.
    #[inline]
    pub const fn of(arch: Arch) -> Abi {
        if arch.is_64_bit() { Abi::Bits64 } else { Abi::Bits32 }
    }

    /// The bytes in a stack slot.
    #[inline]
    pub const fn word(self) -> u64 {
        match self {
            Abi::Bits32 => 4,
            Abi::Bits64 => 8,
        }
    }

    /// The address `count` words above `base`.
    #[inline]
    pub const fn words(self, base: Addr, count: i64) -> Addr {
        base.offset(count.wrapping_mul(self.word() as i64))
    }

    /// What must be added to `%sp` or `%fp` to get an address.
    #[inline]
    pub const fn bias(self) -> u64 {
        match self {
            Abi::Bits32 => 0,
            Abi::Bits64 => 2047,
        }
    }

    /// The address in a register: a 32-bit program ignores the upper half.
    #[inline]
    pub const fn address(self, value: u64) -> Addr {
        match self {
            Abi::Bits32 => Addr(value as u32 as u64),
            Abi::Bits64 => Addr(value),
        }
    }

    /// The alignment of the true sp.
    #[inline]
    pub const fn stack_alignment(self) -> u64 {
        2 * self.word()
    }

    /// The size of the area at sp to which a window spills.
    #[inline]
    pub const fn save_area_size(self) -> u64 {
        16 * self.word()
    }

    /// Where a spill at `sp` stores a local or an in.
    #[inline]
    pub const fn save_slot(self, sp: Addr, reg: Reg) -> Addr {
        sp.plus((reg.number() as u64 & 15) * self.word())
    }

    /// The slot for the address of a returned struct, which V9 passes in a register instead.
    pub const fn struct_pointer_offset(self) -> Option<u64> {
        match self {
            Abi::Bits32 => Some(64),
            Abi::Bits64 => None,
        }
    }

    /// The first of the six slots where a callee may store its register arguments.
    pub const fn argument_homes_offset(self) -> u64 {
        match self {
            Abi::Bits32 => 68,
            Abi::Bits64 => 128,
        }
    }

    /// The size of the part that every calling frame has; the seventh argument follows it.
    pub const fn fixed_area_size(self) -> u64 {
        self.argument_homes_offset() + 6 * self.word()
    }
}
