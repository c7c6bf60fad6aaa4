//! Seeded values that crowd around the places where arithmetic goes wrong.

use proptest::{
    prelude::Rng as _,
    test_runner::{RngAlgorithm, TestRng},
};
use sparcwalk_isa::Precision;

use crate::case::width;

pub struct Random(TestRng);

pub fn fraction_bits(precision: Precision) -> u32 {
    match precision {
        Precision::Single => 23,
        Precision::Double => 52,
        Precision::Quad => 112,
    }
}

fn bias(precision: Precision) -> i64 {
    (1 << (width(precision) - fraction_bits(precision) - 2)) - 1
}

impl Random {
    pub fn new(seed: u8) -> Random {
        Random(TestRng::from_seed(RngAlgorithm::XorShift, &[seed | 0x80; 16]))
    }

    pub fn u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.next_u32() % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// `count` bits, often in long runs, which make ties, carries and exact results.
    pub fn pattern(&mut self, count: u32) -> u128 {
        let noise = u128::from(self.u64()) << 64 | u128::from(self.u64());
        let [i, j] = [(); 2].map(|()| self.below(count));
        let run = u128::MAX << i ^ u128::MAX << j;
        let few = noise & 3;
        let shapes =
            [noise, noise, noise << i, noise >> (127 - i), 1 << i, 1 << i | 1 << j, run, few];
        let shape = self.pick(&shapes);
        self.pick(&[shape, shape, !shape]) & u128::MAX >> (128 - count)
    }

    /// Packed pixels or fixed-point lanes, often at the limits of their range.
    pub fn lanes(&mut self) -> u64 {
        u64::from_be_bytes(
            self.u64()
                .to_be_bytes()
                .map(|byte| self.pick(&[byte, byte, byte, byte, 0, 0, 0x7f, 0x80, 0xff])),
        )
    }

    pub fn float(&mut self, precision: Precision) -> u128 {
        let one = bias(precision);
        // The limits of the integers and of the narrower formats.
        let limit = self.pick(&[31, 63, 23, 52, 127, -126, -149, 1023, -1022, -1074]);
        let anywhere = self.below(2 * one as u32).into();
        let landmarks = [0, 2 * one + 1, one, one, one / 2, one + limit, one + limit, anywhere];
        let exponent = self.pick(&landmarks);
        self.float_near(precision, exponent)
    }

    /// A second operand that makes a sum cancel or tie, or takes a product or quotient to a limit.
    pub fn partner(&mut self, precision: Precision, first: u128) -> u128 {
        let (one, places) = (bias(precision), fraction_bits(precision));
        let exponent = (first >> places) as i64 & (2 * one + 1);
        let result = self.pick(&[1, 1 - i64::from(places), 2 * one]);
        let target = match self.below(8) {
            0 => return first ^ self.pick(&[0, 0, 1, 2, 3]) ^ self.sign(precision),
            1 => exponent,
            2 => exponent - i64::from(places) - 1,
            3 => exponent - i64::from(self.below(places)),
            4 => result + one - exponent,
            5 => exponent + one - result,
            _ => return self.float(precision),
        };
        self.float_near(precision, target)
    }

    fn float_near(&mut self, precision: Precision, exponent: i64) -> u128 {
        let places = fraction_bits(precision);
        let exponent = (exponent + self.pick(&[-2, -1, 0, 0, 1])).clamp(0, 2 * bias(precision) + 1);
        let fraction = if self.below(5) == 0 { 0 } else { self.pattern(places) };
        self.sign(precision) | (exponent as u128) << places | fraction
    }

    fn sign(&mut self, precision: Precision) -> u128 {
        u128::from(self.below(2)) << (width(precision) - 1)
    }
}
