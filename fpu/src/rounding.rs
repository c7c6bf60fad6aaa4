//! Fitting an exact result into a format.

use super::{
    format::{Format, Number},
    status::{INEXACT, OVERFLOW, UNDERFLOW},
};

/// The direction in which results are rounded.
#[expect(missing_docs, reason = "they are those of IEEE 754")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    /// From the low two bits, as `FSR.rd` and `GSR.irnd` encode it.
    pub fn from_bits(bits: u64) -> Rounding {
        match bits & 3 {
            0 => Rounding::Nearest,
            1 => Rounding::TowardZero,
            2 => Rounding::Up,
            _ => Rounding::Down,
        }
    }

    fn is_away_from_zero(self, negative: bool) -> bool {
        self == if negative { Rounding::Down } else { Rounding::Up }
    }
}

/// The modes that one operation runs under, and the exceptions that it has raised.
pub(super) struct Context {
    pub rounding: Rounding,
    pub traps_on_underflow: bool,
    pub exceptions: u8,
}

impl Context {
    /// Rounds and encodes. A significand that has already lost bits must have its lowest bit set
    /// and be at least two bits longer than the format's precision.
    #[inline]
    pub fn round<F: Format>(&mut self, number: Number) -> u128 {
        let Number { negative, significand, exponent } = number;
        let normal_exponent = exponent + significand.ilog2() as i32 - F::FRACTION_BITS as i32;
        let rounded_exponent = normal_exponent.max(F::LEAST_EXPONENT);
        // Two bits stay below the last place: a half, and whether anything lies under it.
        let extended = match rounded_exponent - exponent - 2 {
            excess @ 0.. => shift_right_sticky(significand, excess as u32),
            lack => significand << -lack,
        };
        let (kept, dropped) = (extended >> 2, extended & 3);
        let away = self.rounding.is_away_from_zero(negative);
        let nearest = self.rounding == Rounding::Nearest;
        let increment = if nearest { dropped + (kept & 1) > 2 } else { away && dropped != 0 };

        if dropped != 0 {
            self.exceptions |= INEXACT;
        }
        // SPARC judges tininess before rounding, and an exact tiny result underflows only if
        // that traps (V9 manual, B.3 and B.4).
        if normal_exponent < F::LEAST_EXPONENT && (dropped != 0 || self.traps_on_underflow) {
            self.exceptions |= UNDERFLOW;
        }
        // The hidden bit, and any carry out of it, adds itself to the exponent field.
        let field = (rounded_exponent - F::LEAST_EXPONENT).min(1 << F::EXPONENT_BITS) as u128;
        let mut magnitude = (field << F::FRACTION_BITS) + kept + u128::from(increment);
        if magnitude >= F::INFINITY {
            self.exceptions |= OVERFLOW | INEXACT;
            magnitude = if nearest || away { F::INFINITY } else { F::INFINITY - 1 };
        }
        F::signed(negative, magnitude)
    }
}

/// Shifts right, and sets the lowest bit if any one falls off.
#[inline]
pub(super) fn shift_right_sticky(value: u128, count: u32) -> u128 {
    if count >= u128::BITS {
        return u128::from(value != 0);
    }
    value >> count | u128::from(value & ((1 << count) - 1) != 0)
}
