//! `Float`, `Double`, `Math` and `Character`. No result depends on the host's C library.

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::{Jvm, Reply, Result};

/// C makes 1 of some powers that Java makes NaN.
fn power(of_c: fn(f64, f64) -> f64, x: f64, y: f64) -> f64 {
    if y.is_nan() || x.abs() == 1.0 && y.is_infinite() { f64::NAN } else { of_c(x, y) }
}

impl Jvm<'_> {
    fn double_at(&self, slot: i64) -> f64 {
        f64::from_bits(self.long_at(slot) as u64)
    }

    pub(super) fn float_native(&mut self, name: &str, is_double: bool) -> Result<Reply> {
        let float = f32::from_bits(self.int_at(0) as u32);
        Ok(match name {
            "floatToRawIntBits" => Reply::Int(self.int_at(0)),
            "intBitsToFloat" => Reply::Float(float),
            "doubleToRawLongBits" => Reply::Long(self.long_at(0)),
            "longBitsToDouble" => Reply::Double(self.double_at(0)),
            "shortestDigits" => {
                let digits = if is_double {
                    format!("{:e}", self.double_at(0))
                } else {
                    format!("{float:e}")
                };
                Reply::Pointer(self.new_string(&digits)?)
            }
            "parse" => {
                let text = self.text_at(0)?;
                self.vm.effort.add_bytes(text.len() as u64);
                match is_double {
                    true => Reply::of_double(text.parse().unwrap_or(f64::NAN)),
                    false => Reply::of_float(text.parse().unwrap_or(f32::NAN)),
                }
            }
            _ => return self.no_native(),
        })
    }

    /// HotSpot has its own code for these, which nearly always rounds correctly. fdlibm often does not.
    pub(super) fn math_native(&self, name: &str) -> Result<Reply> {
        let x = self.double_at(0);
        Ok(Reply::of_double(match name {
            "sin" => pxfm::f_sin(x),
            "cos" => pxfm::f_cos(x),
            "tan" => pxfm::f_tan(x),
            "exp" => pxfm::f_exp(x),
            "log" => pxfm::f_log(x),
            "log10" => pxfm::f_log10(x),
            "pow" => power(pxfm::f_pow, x, self.double_at(2)),
            _ => return self.strict_math_native(name),
        }))
    }

    pub(super) fn strict_math_native(&self, name: &str) -> Result<Reply> {
        let (x, y) = (self.double_at(0), || self.double_at(2));
        Ok(Reply::of_double(match name {
            "sqrt" => libm::sqrt(x),
            "cbrt" => libm::cbrt(x),
            "sin" => libm::sin(x),
            "cos" => libm::cos(x),
            "tan" => libm::tan(x),
            "asin" => libm::asin(x),
            "acos" => libm::acos(x),
            "atan" => libm::atan(x),
            "sinh" => libm::sinh(x),
            "cosh" => libm::cosh(x),
            "tanh" => libm::tanh(x),
            "exp" => libm::exp(x),
            "expm1" => libm::expm1(x),
            "log" => libm::log(x),
            "log10" => libm::log10(x),
            "log1p" => libm::log1p(x),
            "floor" => libm::floor(x),
            "ceil" => libm::ceil(x),
            "rint" => libm::rint(x),
            "atan2" => libm::atan2(x, y()),
            "IEEEremainder" => libm::remainder(x, y()),
            "fma" => libm::fma(x, y(), self.double_at(4)),
            "scalb" => libm::scalbn(x, self.int_at(2)),
            "hypot" => libm::hypot(x, y()),
            "pow" => power(libm::pow, x, y()),
            _ => return self.no_native(),
        }))
    }

    pub(super) fn character_native(&self, name: &str) -> Result<Reply> {
        const NO_BREAK_SPACES: [char; 4] = ['\u{85}', '\u{a0}', '\u{2007}', '\u{202f}'];
        let code = self.int_at(0);
        let is_assigned = |it: &char| get_general_category(*it) != GeneralCategory::Unassigned;
        let character = char::from_u32(code as u32).filter(is_assigned);
        // Java maps one character to one, so `ß` stays as it is.
        let sole = |mapped: Vec<char>| match mapped[..] {
            [only] if is_assigned(&only) => only as i32,
            ['i', '\u{307}'] => 'i' as i32,
            _ => code,
        };
        Ok(Reply::Int(match name {
            "classify" => character.map_or(0, |it| {
                let is_space = it.is_whitespace() && !NO_BREAK_SPACES.contains(&it);
                use GeneralCategory::*;
                let category = get_general_category(it);
                let traits = [
                    matches!(
                        category,
                        UppercaseLetter
                            | LowercaseLetter
                            | TitlecaseLetter
                            | ModifierLetter
                            | OtherLetter
                    ),
                    category == DecimalNumber,
                    it.is_uppercase(),
                    it.is_lowercase(),
                    is_space,
                    it.is_alphabetic(),
                    it.is_numeric(),
                ];
                (0..).zip(traits).map(|(bit, holds)| i32::from(holds) << bit).sum()
            }),
            "toUpperCase" => character.map_or(code, |it| sole(it.to_uppercase().collect())),
            "toLowerCase" => character.map_or(code, |it| sole(it.to_lowercase().collect())),
            _ => return self.no_native(),
        }))
    }
}
