//! The three IEEE 754 binary formats. A value of any of them travels in the low bits of a `u128`.

pub(super) trait Format {
    const EXPONENT_BITS: u32;
    const FRACTION_BITS: u32;

    /// The bits in a significand, the hidden one included.
    const PRECISION: u32 = Self::FRACTION_BITS + 1;
    const SIGN: u128 = 1 << (Self::EXPONENT_BITS + Self::FRACTION_BITS);
    const HIDDEN: u128 = 1 << Self::FRACTION_BITS;
    const QUIET: u128 = Self::HIDDEN >> 1;
    const INFINITY: u128 = Self::SIGN - Self::HIDDEN;
    /// What an invalid operation makes: positive, with every other bit set (V9 manual, B.2).
    const DEFAULT_NAN: u128 = Self::SIGN - 1;
    /// The least subnormal is two to this power.
    const LEAST_EXPONENT: i32 = 2 - (1 << (Self::EXPONENT_BITS - 1)) - Self::FRACTION_BITS as i32;

    #[inline]
    fn signed(negative: bool, magnitude: u128) -> u128 {
        if negative { Self::SIGN | magnitude } else { magnitude }
    }

    #[inline]
    fn is_negative(bits: u128) -> bool {
        bits & Self::SIGN != 0
    }

    #[inline]
    fn magnitude(bits: u128) -> u128 {
        bits & (Self::SIGN - 1)
    }

    #[inline]
    fn is_nan(bits: u128) -> bool {
        Self::magnitude(bits) > Self::INFINITY
    }

    #[inline]
    fn is_signaling(bits: u128) -> bool {
        Self::is_nan(bits) && bits & Self::QUIET == 0
    }

    #[inline]
    fn classify(bits: u128) -> Class {
        let magnitude = Self::magnitude(bits);
        if magnitude >= Self::INFINITY {
            return if magnitude == Self::INFINITY { Class::Infinite } else { Class::Nan };
        }
        let (significand, above_least) = match (magnitude >> Self::FRACTION_BITS) as i32 {
            0 if magnitude == 0 => return Class::Zero,
            0 => {
                let shift = Self::FRACTION_BITS - magnitude.ilog2();
                (magnitude << shift, -(shift as i32))
            }
            biased => (magnitude & (Self::HIDDEN - 1) | Self::HIDDEN, biased - 1),
        };
        let exponent = Self::LEAST_EXPONENT + above_least;
        Class::Finite(Number { negative: Self::is_negative(bits), significand, exponent })
    }
}

pub(super) enum Single {}
pub(super) enum Double {}
pub(super) enum Quad {}

impl Format for Single {
    const EXPONENT_BITS: u32 = 8;
    const FRACTION_BITS: u32 = 23;
}

impl Format for Double {
    const EXPONENT_BITS: u32 = 11;
    const FRACTION_BITS: u32 = 52;
}

impl Format for Quad {
    const EXPONENT_BITS: u32 = 15;
    const FRACTION_BITS: u32 = 112;
}

#[derive(Clone, Copy)]
pub(super) enum Class {
    Zero,
    /// Its significand has exactly the format's precision, even if it was subnormal.
    Finite(Number),
    Infinite,
    Nan,
}

/// A nonzero number: `significand` times two to the power `exponent`.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}
