use std::fmt;

use sparcwalk_isa::Addr;

/// The first disagreement with Unicorn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// What differs.
    pub mismatch: Mismatch,
    /// The first instruction since the last comparison. The rest follow it in memory.
    pub block: Addr,
    /// How many instructions had executed before that one.
    pub first_step: u64,
    /// How many had executed when the two were compared.
    pub step: u64,
}

/// A value as each machine has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Where the value is kept.
    pub item: Item,
    /// The simulator's.
    pub ours: u64,
    /// Unicorn's.
    pub unicorn: u64,
}

/// A part of a machine's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A register, by name.
    Register(String),
    /// A byte of memory.
    Byte(Addr),
    /// The number of the trap that was raised, or 0 for none.
    Trap,
}

impl Mismatch {
    pub(super) fn of_register(
        name: impl fmt::Display,
        ours: u64,
        unicorn: u64,
    ) -> Result<(), Self> {
        match ours == unicorn {
            true => Ok(()),
            false => Err(Mismatch { item: Item::Register(name.to_string()), ours, unicorn }),
        }
    }

    pub(super) fn of_bytes(start: Addr, ours: &[u8], unicorn: &[u8]) -> Result<(), Self> {
        let Some(at) = ours.iter().zip(unicorn).position(|(a, b)| a != b) else { return Ok(()) };
        let item = Item::Byte(start.plus(at as u64));
        Err(Mismatch { item, ours: ours[at].into(), unicorn: unicorn[at].into() })
    }

    pub(super) fn of_trap(ours: u32, unicorn: u32) -> Mismatch {
        Mismatch { item: Item::Trap, ours: ours.into(), unicorn: unicorn.into() }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.item {
            Item::Register(name) => f.write_str(name)?,
            Item::Byte(address) => write!(f, "the byte at {address}")?,
            Item::Trap => f.write_str("the trap number (0 is no trap)")?,
        }
        write!(f, " is {:#x} here and {:#x} in Unicorn", self.ours, self.unicorn)
    }
}
