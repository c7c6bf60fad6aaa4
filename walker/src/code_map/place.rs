use std::{fmt, str::FromStr};

use sparcwalk_isa::{FloatReg, ParseError, Reg};

use crate::parse_number;

/// Where compiled code keeps a value, in its frame's own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// `%l0`.
    Register(Reg),
    /// `%l0:%l1`: the high and low halves of a long in 32-bit code.
    Pair(Reg, Reg),
    /// `%f3`: one word.
    Single(FloatReg),
    /// `%d2`: that register and the next, the high word first.
    Double(FloatReg),
    /// `sp+96`: this many bytes above the unextended sp.
    Stack(u32),
}

impl Place {
    /// The integer registers that it takes.
    pub fn registers(self) -> impl Iterator<Item = Reg> {
        let registers = match self {
            Place::Register(reg) => [Some(reg), None],
            Place::Pair(high, low) => [Some(high), Some(low)],
            Place::Single(_) | Place::Double(_) | Place::Stack(_) => [None, None],
        };
        registers.into_iter().flatten()
    }
}

impl FromStr for Place {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Place, ParseError> {
        let compact = text.replace(' ', "").to_ascii_lowercase();
        let place = if let Some(offset) = compact.strip_prefix("sp+") {
            parse_number(offset).and_then(|offset| offset.try_into().ok()).map(Place::Stack)
        } else if let Some(number) = compact.strip_prefix("%d") {
            let even = number.parse().ok().filter(|n: &u8| *n < 64 && n.is_multiple_of(2));
            even.map(FloatReg::new).map(Place::Double)
        } else if let Some((high, low)) = compact.split_once(':') {
            Some(Place::Pair(high.parse()?, low.parse()?))
        } else {
            let single = || compact.parse().ok().map(Place::Single);
            compact.parse().ok().map(Place::Register).or_else(single)
        };
        place
            .ok_or_else(|| ParseError::not(text, "a place such as %l0, %l0:%l1, %f3, %d2 or sp+96"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Register(reg) => reg.fmt(f),
            Place::Pair(high, low) => write!(f, "{high}:{low}"),
            Place::Single(reg) => reg.fmt(f),
            Place::Double(reg) => write!(f, "%d{}", reg.number()),
            Place::Stack(offset) => write!(f, "sp+{offset}"),
        }
    }
}
