//! The integer condition codes that arithmetic sets.

/// A result with the value of `%ccr` that describes it.
#[derive(Clone, Copy)]
pub struct Coded {
    /// The result.
    pub value: u64,
    /// `xcc` above `icc`, each as N, Z, V, C.
    pub ccr: u8,
}

/// `icc` comes from bit 31 of each argument, and `xcc` from bit 63.
#[inline(always)]
fn coded(value: u64, overflows: u64, carries: u64) -> Coded {
    let codes = |top: u32, zero: bool| {
        let bit = |bits: u64| (bits >> top & 1) as u8;
        bit(value) << 3 | u8::from(zero) << 2 | bit(overflows) << 1 | bit(carries)
    };
    Coded { value, ccr: codes(63, value == 0) << 4 | codes(31, value as u32 == 0) }
}

/// The result of a logical instruction, with its codes.
#[inline(always)]
pub fn logic_codes(value: u64) -> Coded {
    coded(value, 0, 0)
}

/// A sum, with its codes.
#[inline(always)]
pub fn add_codes(a: u64, b: u64, carry: u64) -> Coded {
    let sum = a.wrapping_add(b).wrapping_add(carry);
    coded(sum, (a ^ sum) & (b ^ sum), a & b | (a | b) & !sum)
}

/// As [`subtract_codes`] with no borrow, in terms that the host has flags for.
#[inline(always)]
pub fn compare_codes(a: u64, b: u64) -> Coded {
    let codes = |a: u64, b: u64| {
        let (difference, overflows) = (a as i64).overflowing_sub(b as i64);
        8 * u8::from(difference < 0)
            + 4 * u8::from(a == b)
            + 2 * u8::from(overflows)
            + u8::from(a < b)
    };
    Coded { value: a.wrapping_sub(b), ccr: 16 * codes(a, b) + codes(a << 32, b << 32) }
}

/// A difference, with its codes.
#[inline(always)]
pub fn subtract_codes(a: u64, b: u64, borrow: u64) -> Coded {
    let difference = a.wrapping_sub(b).wrapping_sub(borrow);
    coded(difference, (a ^ b) & (a ^ difference), !a & b | (!a | b) & difference)
}
