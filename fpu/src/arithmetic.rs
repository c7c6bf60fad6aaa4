//! IEEE 754 arithmetic on integers alone, so that no result depends on the host.

use std::cmp::Ordering;

use super::{
    format::{
        Class::{Finite, Infinite, Nan, Zero},
        Format, Number,
    },
    rounding::{Context, Rounding, shift_right_sticky},
    status::{DIVISION_BY_ZERO, INVALID},
};

/// Bits computed below the last place: enough to round, even after losing the leading bit.
const GUARD_BITS: u32 = 3;

impl Context {
    pub fn add<F: Format>(&mut self, a: u128, b: u128) -> u128 {
        let opposite = F::is_negative(a ^ b);
        if F::is_nan(a) || F::is_nan(b) {
            return self.propagate_nan::<F, F>(a, b);
        }
        if opposite && F::magnitude(a) == F::magnitude(b) {
            return match F::classify(a) {
                Infinite => self.invalid::<F>(),
                _ => F::signed(self.rounding == Rounding::Down, 0),
            };
        }
        let (larger, smaller) = if F::magnitude(a) < F::magnitude(b) { (b, a) } else { (a, b) };
        match (F::classify(larger), F::classify(smaller)) {
            (Finite(x), Finite(y)) => {
                let distance = (x.exponent - y.exponent) as u32;
                let high = x.significand << GUARD_BITS;
                let low = shift_right_sticky(y.significand << GUARD_BITS, distance);
                let significand = if opposite { high - low } else { high + low };
                let exponent = x.exponent - GUARD_BITS as i32;
                self.round::<F>(Number { significand, exponent, ..x })
            }
            // Exact, but a subnormal can still trap.
            (Finite(x), _) => self.round::<F>(x),
            _ => larger,
        }
    }

    pub fn subtract<F: Format>(&mut self, a: u128, b: u128) -> u128 {
        self.add::<F>(a, if F::is_nan(b) { b } else { b ^ F::SIGN })
    }

    pub fn multiply<F: Format, To: Format>(&mut self, a: u128, b: u128) -> u128 {
        let negative = F::is_negative(a ^ b);
        match (F::classify(a), F::classify(b)) {
            (Finite(x), Finite(y)) => {
                let (significand, dropped) = product::<F>(x.significand, y.significand);
                let exponent = x.exponent + y.exponent + dropped as i32;
                self.round::<To>(Number { negative, significand, exponent })
            }
            (Nan, _) | (_, Nan) => self.propagate_nan::<F, To>(a, b),
            (Infinite, Zero) | (Zero, Infinite) => self.invalid::<To>(),
            (Infinite, _) | (_, Infinite) => To::signed(negative, To::INFINITY),
            (Zero, _) | (_, Zero) => To::signed(negative, 0),
        }
    }

    pub fn divide<F: Format>(&mut self, a: u128, b: u128) -> u128 {
        let negative = F::is_negative(a ^ b);
        match (F::classify(a), F::classify(b)) {
            (Finite(x), Finite(y)) => {
                let places = F::PRECISION + GUARD_BITS;
                let significand = quotient::<F>(x.significand, y.significand, places);
                let exponent = x.exponent - y.exponent - places as i32;
                self.round::<F>(Number { negative, significand, exponent })
            }
            (Nan, _) | (_, Nan) => self.propagate_nan::<F, F>(a, b),
            (Infinite, Infinite) | (Zero, Zero) => self.invalid::<F>(),
            (Infinite, _) => F::signed(negative, F::INFINITY),
            (Zero, _) | (_, Infinite) => F::signed(negative, 0),
            (Finite(_), Zero) => {
                self.exceptions |= DIVISION_BY_ZERO;
                F::signed(negative, F::INFINITY)
            }
        }
    }

    pub fn square_root<F: Format>(&mut self, a: u128) -> u128 {
        match F::classify(a) {
            Nan => self.quiet::<F, F>(a),
            Zero => a,
            _ if F::is_negative(a) => self.invalid::<F>(),
            Infinite => a,
            Finite(x) => {
                let places = F::PRECISION / 2 + GUARD_BITS;
                let significand = root(x.significand << (x.exponent & 1), places);
                let exponent = (x.exponent >> 1) - places as i32;
                self.round::<F>(Number { significand, exponent, ..x })
            }
        }
    }

    /// Gives an `fcc` value. With `must_order`, as in `fcmpe`, a quiet NaN is invalid too.
    pub fn compare<F: Format>(&mut self, a: u128, b: u128, must_order: bool) -> u8 {
        if F::is_nan(a) || F::is_nan(b) {
            if must_order || F::is_signaling(a) || F::is_signaling(b) {
                self.exceptions |= INVALID;
            }
            return 3;
        }
        let rank = |bits| F::magnitude(bits) as i128 * if F::is_negative(bits) { -1 } else { 1 };
        match rank(a).cmp(&rank(b)) {
            Ordering::Equal => 0,
            Ordering::Less => 1,
            Ordering::Greater => 2,
        }
    }

    /// A signaling NaN wins over a quiet one; between equals, `rs2` wins (V9 manual, B.2.2).
    #[cold]
    fn propagate_nan<F: Format, To: Format>(&mut self, rs1: u128, rs2: u128) -> u128 {
        let second_wins = F::is_signaling(rs2) || F::is_nan(rs2) && !F::is_signaling(rs1);
        self.quiet::<F, To>(if second_wins { rs2 } else { rs1 })
    }

    fn invalid<F: Format>(&mut self) -> u128 {
        self.exceptions |= INVALID;
        F::DEFAULT_NAN
    }
}

/// The product of two significands, and how many low bits were folded into its lowest.
#[inline]
fn product<F: Format>(a: u128, b: u128) -> (u128, u32) {
    if F::PRECISION <= 64 {
        return (u128::from(a as u64) * u128::from(b as u64), 0);
    }
    let halves = |value: u128| (value >> 64, u128::from(value as u64));
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let middle = a_high * b_low + a_low * b_high;
    let (low, carry) = (a_low * b_low).overflowing_add(middle << 64);
    let high = a_high * b_high + (middle >> 64) + u128::from(carry);
    let dropped = F::PRECISION - GUARD_BITS - 1;
    (high << (u128::BITS - dropped) | shift_right_sticky(low, dropped), dropped)
}

/// `a / b` to `places` binary places, with the lowest bit set if that is inexact.
#[inline]
fn quotient<F: Format>(a: u128, b: u128, mut places: u32) -> u128 {
    let (mut quotient, mut remainder) = (0, a);
    while places > 0 {
        let step = places.min(u128::BITS - F::PRECISION);
        let digits = (remainder << step) / b;
        remainder = (remainder << step) - digits * b;
        quotient = quotient << step | digits;
        places -= step;
    }
    quotient | u128::from(remainder != 0)
}

/// The square root to `places` binary places, with the lowest bit set if that is inexact.
#[inline]
fn root(value: u128, places: u32) -> u128 {
    let at_once = places.min(value.leading_zeros() / 2);
    let scaled = value << (2 * at_once);
    let mut root = scaled.isqrt();
    let mut remainder = scaled - root * root;
    for _ in at_once..places {
        (root, remainder) = (root << 1, remainder << 2);
        if let Some(rest) = remainder.checked_sub(2 * root + 1) {
            (root, remainder) = (root + 1, rest);
        }
    }
    root | u128::from(remainder != 0)
}
