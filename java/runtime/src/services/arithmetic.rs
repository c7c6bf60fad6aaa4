//! The arithmetic that the processor lacks. Rust's casts and remainders are Java's.

use sparcwalk_isa::{FloatReg, Reg};

use crate::{
    Failure, Jvm, Reply, Result,
    emit::{
        SlowArithmetic,
        reg::{G1, O0, O1},
    },
};

impl Jvm<'_> {
    pub fn slow_arithmetic(&mut self) -> Result {
        use SlowArithmetic::*;
        let cpu = &self.guest.hardware.cpu;
        let float = |nth: u8| f32::from_bits(cpu.fpu.word(FloatReg::new(2 * nth)));
        let double = |nth: u8| f64::from_bits(cpu.fpu.double(FloatReg::new(2 * nth)));
        let out = |number: u8| u64::from(cpu.get(Reg::out(number)) as u32);
        let long = |nth: u8| (out(2 * nth) << 32 | out(2 * nth + 1)) as i64;

        let result = match SlowArithmetic::from_repr(cpu.get(G1) as usize) {
            Some(FloatRemainder) => Reply::of_float(float(0) % float(1)),
            Some(DoubleRemainder) => Reply::of_double(double(0) % double(1)),
            Some(LongDivide) if long(1) != 0 => Reply::Long(long(0).wrapping_div(long(1))),
            Some(LongRemainder) if long(1) != 0 => Reply::Long(long(0).wrapping_rem(long(1))),
            Some(LongToFloat) => Reply::Float(long(0) as f32),
            Some(LongToDouble) => Reply::Double(long(0) as f64),
            Some(FloatToLong) => Reply::Long(float(0) as i64),
            Some(DoubleToLong) => Reply::Long(double(0) as i64),
            _ => return Err(Failure::NoOperation.into()),
        };
        self.set_result(&result, [O0, O1]);
        Ok(())
    }
}
