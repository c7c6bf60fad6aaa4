//! Conversions between formats, and to and from integers.

use super::{
    format::{Class, Format, Number},
    rounding::{Context, shift_right_sticky},
    status::{INEXACT, INVALID},
};

impl Context {
    pub fn convert<F: Format, To: Format>(&mut self, a: u128) -> u128 {
        match F::classify(a) {
            Class::Zero => To::signed(F::is_negative(a), 0),
            Class::Finite(number) => self.round::<To>(number),
            Class::Infinite => To::signed(F::is_negative(a), To::INFINITY),
            Class::Nan => self.quiet::<F, To>(a),
        }
    }

    /// A NaN keeps its sign and the top of its fraction, and turns quiet (V9 manual, B.2.1).
    pub fn quiet<F: Format, To: Format>(&mut self, nan: u128) -> u128 {
        if F::is_signaling(nan) {
            self.exceptions |= INVALID;
        }
        let fraction = nan << (u128::BITS - F::FRACTION_BITS) >> (u128::BITS - To::FRACTION_BITS);
        To::signed(F::is_negative(nan), To::INFINITY | To::QUIET | fraction)
    }

    pub fn float_of<To: Format>(&mut self, integer: i64) -> u128 {
        if integer == 0 {
            return 0;
        }
        let significand = integer.unsigned_abs().into();
        self.round::<To>(Number { negative: integer < 0, significand, exponent: 0 })
    }

    /// Truncates to a signed integer of `width` bits. Whatever does not fit, NaN included,
    /// gives the limit on the side of its sign bit (V9 manual, B.5).
    pub fn integer_of<F: Format>(&mut self, a: u128, width: u32) -> u128 {
        let negative = F::is_negative(a);
        let limit = (1 << (width - 1)) - u128::from(!negative);
        // The lowest bit says whether there is a fraction.
        let doubled = match F::classify(a) {
            Class::Zero => 0,
            Class::Finite(x) if x.exponent < 0 => {
                shift_right_sticky(x.significand << 1, x.exponent.unsigned_abs())
            }
            Class::Finite(x) if x.exponent + F::PRECISION as i32 <= width as i32 => {
                x.significand << (x.exponent + 1)
            }
            _ => u128::MAX,
        };
        if doubled >> 1 > limit {
            self.exceptions |= INVALID;
        } else if doubled & 1 != 0 {
            self.exceptions |= INEXACT;
        }
        let magnitude = limit.min(doubled >> 1);
        if negative { magnitude.wrapping_neg() } else { magnitude }
    }
}
