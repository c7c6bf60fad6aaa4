//! The floating-point state register (V8 manual, 4.4; V9 manual, 5.1.7).

use super::{FpuTrap, rounding::Rounding};

// The five exceptions, in the order that `cexc`, `aexc` and `tem` share.
pub(super) const INVALID: u8 = 0x10;
pub(super) const OVERFLOW: u8 = 0x08;
pub(super) const UNDERFLOW: u8 = 0x04;
pub(super) const DIVISION_BY_ZERO: u8 = 0x02;
pub(super) const INEXACT: u8 = 0x01;

const CURRENT_EXCEPTIONS: u64 = 0x1f;
const ACCRUED_SHIFT: u32 = 5;
const TRAP_TYPE_SHIFT: u32 = 14;
pub(super) const TRAP_TYPE: u64 = 7 << TRAP_TYPE_SHIFT;
const TRAP_ENABLE_SHIFT: u32 = 23;
const ROUNDING_SHIFT: u32 = 30;
/// `rd`, `tem`, `ns`, `fcc0`, `aexc` and `cexc`.
const WRITABLE_LOW: u64 = 0xcfc0_0fff;
/// `fcc1` to `fcc3`.
const WRITABLE_HIGH: u64 = 0x3f << 32;

const IEEE_754_EXCEPTION: u8 = 1;

/// The other causes of a floating-point trap, by their value in `ftt`.
#[derive(Clone, Copy)]
pub enum UnitFault {
    /// `unimplemented_FPop`.
    Unimplemented = 3,
    /// `sequence_error`.
    EmptyQueue = 4,
    /// `invalid_fp_register`.
    InvalidRegister = 6,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fsr(u64);

impl Fsr {
    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn load(&mut self, value: u64, wide: bool) {
        self.replace(if wide { WRITABLE_LOW | WRITABLE_HIGH } else { WRITABLE_LOW }, value);
    }

    pub fn rounding(self) -> Rounding {
        Rounding::from_bits(self.0 >> ROUNDING_SHIFT)
    }

    pub fn enabled_traps(self) -> u8 {
        (self.0 >> TRAP_ENABLE_SHIFT & CURRENT_EXCEPTIONS) as u8
    }

    pub fn fcc(self, n: u8) -> u8 {
        (self.0 >> fcc_shift(n) & 3) as u8
    }

    pub fn set_fcc(&mut self, n: u8, fcc: u8) {
        self.replace(3 << fcc_shift(n), u64::from(fcc) << fcc_shift(n));
    }

    pub fn set_trap_type(&mut self, trap_type: u8) {
        self.replace(TRAP_TYPE, u64::from(trap_type) << TRAP_TYPE_SHIFT);
    }

    /// Records the cause of a trap in `ftt`.
    pub fn trap(&mut self, trap: FpuTrap) -> FpuTrap {
        match trap {
            FpuTrap::Ieee754 => self.set_trap_type(IEEE_754_EXCEPTION),
            FpuTrap::InvalidRegister => self.set_trap_type(UnitFault::InvalidRegister as u8),
            FpuTrap::Illegal => {}
        }
        trap
    }

    /// Ends an FPop that raised `exceptions`, with a trap if one of them is enabled.
    pub fn complete(&mut self, exceptions: u8) -> Result<(), FpuTrap> {
        let trapping = exceptions & self.enabled_traps();
        if trapping != 0 {
            // A trap shows one exception, and overflow and underflow come before inexact.
            self.replace(CURRENT_EXCEPTIONS, 1 << trapping.ilog2());
            return Err(self.trap(FpuTrap::Ieee754));
        }
        self.record(exceptions, exceptions);
        Ok(())
    }

    /// Ends a run of FPops: the last raised `current`, and together they raised `accrued`.
    pub fn record(&mut self, current: u8, accrued: u8) {
        self.replace(CURRENT_EXCEPTIONS | TRAP_TYPE, current.into());
        self.0 |= u64::from(accrued) << ACCRUED_SHIFT;
    }

    fn replace(&mut self, mask: u64, value: u64) {
        self.0 = self.0 & !mask | value & mask;
    }
}

/// Where `%fccN` lies in the FSR.
pub fn fcc_shift(n: u8) -> u8 {
    [10, 32, 34, 36][usize::from(n & 3)]
}
