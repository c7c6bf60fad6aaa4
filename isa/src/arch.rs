use std::{fmt, str::FromStr};

use crate::ParseError;

/// A processor together with the ABI that its programs follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    /// A 32-bit processor.
    V8,
    /// The 32-bit ABI on a V9 processor.
    V8Plus,
    /// The 64-bit ABI on a V9 processor.
    V9,
}

impl Arch {
    /// Every architecture, oldest first.
    pub const ALL: [Arch; 3] = [Arch::V8, Arch::V8Plus, Arch::V9];

    /// Whether the processor runs V9 instructions and has 64-bit registers.
    pub const fn has_v9_cpu(self) -> bool {
        !matches!(self, Arch::V8)
    }

    /// Whether addresses are 64 bits wide.
    #[inline]
    pub const fn is_64_bit(self) -> bool {
        matches!(self, Arch::V9)
    }

    /// The bytes in a pointer, and in a stack slot.
    pub const fn word_size(self) -> u64 {
        if self.is_64_bit() { 8 } else { 4 }
    }

    /// Cuts a value to the width of a pointer.
    pub const fn truncate(self, value: u64) -> u64 {
        if self.is_64_bit() { value } else { value as u32 as u64 }
    }

    /// The name used on the command line and in files.
    pub const fn name(self) -> &'static str {
        match self {
            Arch::V8 => "v8",
            Arch::V8Plus => "v8plus",
            Arch::V9 => "v9",
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Arch {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Arch::ALL.into_iter().find(|arch| arch.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            ParseError::unknown("architecture", text, Some("v8, v8plus or v9".into()))
        })
    }
}
