//! The arithmetic that the processor lacks. Rust's casts and remainders are Java's.

use sparcwalk_isa::{FloatReg, Reg};
use sparcwalk_walker::Target;

use super::Reply;
use crate::{
    emit::{
        SlowArithmetic,
        reg::{G1, O0, O1},
    },
    raise::Raise,
    vm::Jvm,
};

impl Jvm<'_> {
    pub fn slow_arithmetic(&mut self) -> Result<(), Raise> {
        let thread = self.guest.running();
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let bits = |number: u8| thread.float_register(FloatReg::new(number)).unwrap_or_default();
        let float = |nth: u8| f32::from_bits(bits(2 * nth));
        let double = |nth: u8| f64::from_bits(pair(bits(2 * nth), bits(2 * nth + 1)));
        let out = |number: u8| thread.register(Reg::out(number)) as u32;
        let long = |nth: u8| pair(out(2 * nth), out(2 * nth + 1)) as i64;
        // The host may give any NaN, and a run must not depend on the host.
        let result = match SlowArithmetic::ALL.get(thread.register(G1) as usize) {
            Some(SlowArithmetic::FloatRemainder) => Reply::of_float(float(0) % float(1)),
            Some(SlowArithmetic::DoubleRemainder) => Reply::of_double(double(0) % double(1)),
            Some(SlowArithmetic::LongDivide) if long(1) != 0 => {
                Reply::Long(long(0).wrapping_div(long(1)))
            }
            Some(SlowArithmetic::LongRemainder) if long(1) != 0 => {
                Reply::Long(long(0).wrapping_rem(long(1)))
            }
            Some(SlowArithmetic::LongToFloat) => Reply::Float(long(0) as f32),
            Some(SlowArithmetic::LongToDouble) => Reply::Double(long(0) as f64),
            Some(SlowArithmetic::FloatToLong) => Reply::Long(float(0) as i64),
            Some(SlowArithmetic::DoubleToLong) => Reply::Long(double(0) as i64),
            _ => return Err(Raise::Fatal("the arithmetic trap has no such operation".into())),
        };
        self.set_result(&result, [O0, O1]);
        Ok(())
    }
}

impl Reply {
    pub fn of_float(value: f32) -> Reply {
        Reply::Float(if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value })
    }

    pub fn of_double(value: f64) -> Reply {
        Reply::Double(if value.is_nan() { f64::from_bits(0x7ff8_0000_0000_0000) } else { value })
    }
}
