use std::{fmt, str::FromStr};

use crate::ParseError;

/// One of the 32 integer registers that a window shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(u8);

/// The four sets of eight integer registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterGroup {
    /// `%g0` to `%g7`, shared by all windows.
    Global,
    /// `%o0` to `%o7`, which the next `save` turns into ins.
    Out,
    /// `%l0` to `%l7`, private to a window.
    Local,
    /// `%i0` to `%i7`, the outs of the previous window.
    In,
}

impl Reg {
    /// Reads as zero and ignores writes.
    pub const G0: Reg = Reg::global(0);
    /// The stack pointer, `%o6`.
    pub const SP: Reg = Reg::out(6);
    /// Where `call` leaves its own address.
    pub const O7: Reg = Reg::out(7);
    /// The frame pointer, `%i6`.
    pub const FP: Reg = Reg::input(6);
    /// The caller's `%o7`, after a `save`.
    pub const I7: Reg = Reg::input(7);

    /// The register that the low five bits of `number` name.
    #[inline]
    pub const fn new(number: u8) -> Reg {
        Reg(number & 31)
    }

    /// `%gN`.
    #[inline]
    pub const fn global(n: u8) -> Reg {
        Reg(n & 7)
    }

    /// `%oN`.
    #[inline]
    pub const fn out(n: u8) -> Reg {
        Reg(8 + (n & 7))
    }

    /// `%lN`.
    #[inline]
    pub const fn local(n: u8) -> Reg {
        Reg(16 + (n & 7))
    }

    /// `%iN`.
    #[inline]
    pub const fn input(n: u8) -> Reg {
        Reg(24 + (n & 7))
    }

    /// All 32 registers, by number.
    pub fn all() -> impl DoubleEndedIterator<Item = Reg> + Clone {
        (0..32).map(Reg)
    }

    /// The 16 registers that a spill stores, in save-area order.
    pub fn windowed() -> impl DoubleEndedIterator<Item = Reg> + Clone {
        (16..32).map(Reg)
    }

    /// The N of `%rN`.
    #[inline]
    pub const fn number(self) -> usize {
        (self.0 & 31) as usize
    }

    /// Its name in assembly.
    pub const fn name(self) -> &'static str {
        const NAMES: [&str; 32] = [
            "%g0", "%g1", "%g2", "%g3", "%g4", "%g5", "%g6", "%g7", "%o0", "%o1", "%o2", "%o3",
            "%o4", "%o5", "%sp", "%o7", "%l0", "%l1", "%l2", "%l3", "%l4", "%l5", "%l6", "%l7",
            "%i0", "%i1", "%i2", "%i3", "%i4", "%i5", "%fp", "%i7",
        ];
        NAMES[self.number()]
    }

    /// The place within its group: 3 for `%l3`.
    #[inline]
    pub const fn index(self) -> u8 {
        self.0 & 7
    }

    /// Which set of eight it belongs to.
    #[inline]
    pub const fn group(self) -> RegisterGroup {
        match self.0 / 8 {
            0 => RegisterGroup::Global,
            1 => RegisterGroup::Out,
            2 => RegisterGroup::Local,
            _ => RegisterGroup::In,
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Reg {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let reg = match text.to_ascii_lowercase().as_bytes() {
            b"%sp" => Some(Reg::SP),
            b"%fp" => Some(Reg::FP),
            [b'%', b'g', n @ b'0'..=b'7'] => Some(Reg::global(n - b'0')),
            [b'%', b'o', n @ b'0'..=b'7'] => Some(Reg::out(n - b'0')),
            [b'%', b'l', n @ b'0'..=b'7'] => Some(Reg::local(n - b'0')),
            [b'%', b'i', n @ b'0'..=b'7'] => Some(Reg::input(n - b'0')),
            [b'%', b'r', b'0'..=b'9', ..] => text[2..].parse().ok().filter(|n| *n < 32).map(Reg),
            _ => None,
        };
        reg.ok_or_else(|| ParseError::not(text, "an integer register such as %o0, %l3 or %fp"))
    }
}

/// How many 32-bit words a floating-point operand spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// One word.
    Single,
    /// Two words.
    Double,
    /// Four words.
    Quad,
}

/// A floating-point register, `%f0` to `%f63`, counted in 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FloatReg(u8);

impl FloatReg {
    /// The register that the low six bits of `number` name.
    #[inline]
    pub const fn new(number: u8) -> FloatReg {
        FloatReg(number & 63)
    }

    /// Wider operands keep bit 5 of their number in bit 0 of the field (V9 manual, 5.1.4.1).
    #[inline]
    pub(crate) const fn from_field(field: u8, precision: Precision) -> FloatReg {
        match precision {
            Precision::Single => FloatReg(field),
            Precision::Double | Precision::Quad => FloatReg(field & 0x1e | (field & 1) << 5),
        }
    }

    /// The N of `%fN`.
    #[inline]
    pub const fn number(self) -> usize {
        (self.0 & 63) as usize
    }
}

impl fmt::Display for FloatReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("%f{}", self.0))
    }
}

impl FromStr for FloatReg {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = match text.as_bytes() {
            [b'%', b'f' | b'F', b'0'..=b'9', ..] => text[2..].parse().ok().filter(|n| *n < 64),
            _ => None,
        };
        number.map(FloatReg).ok_or_else(|| ParseError::not(text, "one of %f0 to %f63"))
    }
}
