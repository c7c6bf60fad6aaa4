//! Tagged arithmetic, and 32-bit multiplication and division.

use sparcwalk_isa::{Coded, Instruction, Op, Reg, add_codes, logic_codes, subtract_codes};

use crate::Exception;
use crate::cpu::{Cpu, ICC_CARRY};

const ICC_OVERFLOW: u8 = 0x02;
const ICC_NEGATIVE: u8 = 0x08;

impl Cpu {
    #[inline(always)]
    pub(super) fn carry(&self) -> u64 {
        (self.ccr & ICC_CARRY).into()
    }

    #[inline(always)]
    pub(super) fn set_with_codes(&mut self, rd: Reg, result: Coded) {
        self.set(rd, result.value);
        self.ccr = result.ccr;
    }

    pub(super) fn tagged(&mut self, insn: Instruction, a: u64, b: u64) -> Result<(), Exception> {
        let mut result = match insn.op() {
            Op::Taddcc | Op::Taddcctv => add_codes(a, b, 0),
            _ => subtract_codes(a, b, 0),
        };
        if (a | b) & 3 != 0 {
            result.ccr |= ICC_OVERFLOW;
        }
        if matches!(insn.op(), Op::Taddcctv | Op::Tsubcctv) && result.ccr & ICC_OVERFLOW != 0 {
            return Err(Exception::TagOverflow);
        }
        self.set_with_codes(insn.rd(), result);
        Ok(())
    }

    pub(super) fn multiply(&mut self, insn: Instruction, a: u64, b: u64) {
        let product = match insn.op() {
            Op::Umul | Op::Umulcc => u64::from(a as u32) * u64::from(b as u32),
            _ => (i64::from(a as i32) * i64::from(b as i32)) as u64,
        };
        self.y = (product >> 32) as u32;
        self.set(insn.rd(), product);
        if matches!(insn.op(), Op::Umulcc | Op::Smulcc) {
            self.ccr = logic_codes(product).ccr;
        }
    }

    /// V9 leaves the upper half of `rd`, and `xcc`, undefined. They are those of a 64-bit sum.
    pub(super) fn multiply_step(&mut self, rd: Reg, a: u64, b: u64) {
        let sign = (self.ccr & ICC_NEGATIVE != 0) != (self.ccr & ICC_OVERFLOW != 0);
        let shifted = u32::from(sign) << 31 | a as u32 >> 1;
        let addend = if self.y & 1 != 0 { b as u32 } else { 0 };
        self.y = (a as u32) << 31 | self.y >> 1;
        self.set_with_codes(rd, add_codes(shifted.into(), addend.into(), 0));
    }

    /// Divides `%y` and the low half of `a` by the low half of `b`. Too large a result saturates.
    pub(super) fn divide(&mut self, insn: Instruction, a: u64, b: u64) -> Result<(), Exception> {
        if b as u32 == 0 {
            return Err(Exception::DivisionByZero);
        }
        let dividend = u64::from(self.y) << 32 | u64::from(a as u32);
        let (exact, quotient) = if matches!(insn.op(), Op::Udiv | Op::Udivcc) {
            let exact = dividend / u64::from(b as u32);
            (exact, exact.min(u32::MAX.into()))
        } else {
            let exact = (dividend as i64).saturating_div((b as i32).into());
            (exact as u64, exact.clamp(i32::MIN.into(), i32::MAX.into()) as u64)
        };
        self.set(insn.rd(), quotient);
        if matches!(insn.op(), Op::Udivcc | Op::Sdivcc) {
            self.ccr = logic_codes(quotient).ccr | if exact == quotient { 0 } else { ICC_OVERFLOW };
        }
        Ok(())
    }
}
