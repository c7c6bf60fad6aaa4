use std::fmt;

use crate::{Abi, Hex};

/// A guest address.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(from = "Hex", into = "Hex"))]
pub struct Addr(pub u64);

impl Addr {
    /// The address `bytes` further up. It wraps, as guest arithmetic does.
    #[inline]
    pub const fn plus(self, bytes: u64) -> Addr {
        Addr(self.0.wrapping_add(bytes))
    }

    /// The address a signed distance away. It wraps, as guest arithmetic does.
    #[inline]
    pub const fn offset(self, bytes: i64) -> Addr {
        Addr(self.0.wrapping_add_signed(bytes))
    }

    /// The signed distance from `base` up to this address.
    #[inline]
    pub const fn since(self, base: Addr) -> i64 {
        self.0.wrapping_sub(base.0) as i64
    }

    /// Whether it is a multiple of `alignment`, a power of two.
    #[inline]
    pub const fn is_aligned(self, alignment: u64) -> bool {
        self.0 & (alignment - 1) == 0
    }
}

impl From<Hex> for Addr {
    fn from(hex: Hex) -> Addr {
        Addr(hex.0)
    }
}

impl fmt::Display for Addr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.width() {
            Some(_) => f.pad(&format!("{:#x}", self.0)),
            None => write!(f, "{:#x}", self.0),
        }
    }
}

impl fmt::Debug for Addr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What `%sp` or `%fp` holds. On V9 that is 2047 less than the address it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BiasedSp(pub u64);

impl BiasedSp {
    /// The register value that stands for `address`.
    #[inline]
    pub const fn of(address: Addr, abi: Abi) -> BiasedSp {
        BiasedSp(address.0.wrapping_sub(abi.bias()))
    }

    /// The address that it stands for.
    #[inline]
    pub const fn address(self, abi: Abi) -> Addr {
        abi.address(self.0.wrapping_add(abi.bias()))
    }
}
