//! The conditions that branches, traps and conditional moves test.

/// A set of condition codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionCodes {
    /// Integer codes for the low 32 bits.
    Icc,
    /// Integer codes for all 64 bits.
    Xcc,
    /// `%fcc0` to `%fcc3`.
    Fcc(u8),
}

/// A test of the integer condition codes, by its 4-bit encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntCondition(pub(crate) u8);

impl IntCondition {
    /// Holds whatever the codes are.
    pub const ALWAYS: IntCondition = IntCondition(8);
    /// Never holds.
    pub const NEVER: IntCondition = IntCondition(0);
    /// Carry set.
    pub const CARRY_SET: IntCondition = IntCondition(5);
    /// Carry clear.
    pub const CARRY_CLEAR: IntCondition = IntCondition(13);

    /// Tests codes packed as N, Z, V, C from bit 3 down.
    #[inline]
    pub const fn holds(self, nzvc: u8) -> bool {
        // Each is a truth table, with a bit for every value of the codes.
        const N: u16 = 0xff00;
        const Z: u16 = 0xf0f0;
        const V: u16 = 0xcccc;
        const C: u16 = 0xaaaa;
        const L: u16 = N ^ V;
        const TABLES: [u16; 16] =
            [0, Z, Z | L, L, C | Z, C, N, V, !0, !Z, !(Z | L), !L, !(C | Z), !C, !N, !V];
        TABLES[self.0 as usize & 15] >> (nzvc & 15) & 1 != 0
    }
}

/// A test of a floating-point condition code, by its 4-bit encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatCondition(pub(crate) u8);

impl FloatCondition {
    /// Tests an `fcc` value: 0 equal, 1 less, 2 greater, 3 unordered.
    #[inline]
    pub const fn holds(self, fcc: u8) -> bool {
        let (less, greater, unordered) = (fcc == 1, fcc == 2, fcc == 3);
        let plain = match self.0 & 7 {
            0 => false,
            1 => less || greater || unordered,
            2 => less || greater,
            3 => unordered || less,
            4 => less,
            5 => unordered || greater,
            6 => greater,
            _ => unordered,
        };
        plain != (self.0 & 8 != 0)
    }
}

/// A comparison of a register with zero, by its 3-bit encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterCondition(pub(crate) u8);

impl RegisterCondition {
    /// Tests a register's 64 bits as a signed number.
    #[inline]
    pub const fn holds(self, value: i64) -> bool {
        let plain = match self.0 & 3 {
            1 => value == 0,
            2 => value <= 0,
            _ => value < 0,
        };
        plain != (self.0 & 4 != 0)
    }
}
