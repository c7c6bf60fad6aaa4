//! The conversions of `printf`: C17, 7.21.6.1, with glibc's choices where that leaves one.

use sparcwalk_simulator::{Limit, TEXT_LIMIT};

use crate::call::{Call, Result, TEXT_WORK};

/// Every `double` is exact with this many digits, so any more are zeros.
const EXACT_DIGITS: usize = 1100;
/// What it counts for to make one conversion.
const CONVERSION_WORK: u64 = 256;

/// Takes the digits at the start of a format.
pub(crate) fn count(format: &mut &[u8]) -> usize {
    let (digits, rest) = format.split_at(format.iter().take_while(|b| b.is_ascii_digit()).count());
    *format = rest;
    digits.iter().fold(0, |sum, digit| (sum * 10 + usize::from(digit - b'0')).min(TEXT_LIMIT + 1))
}

/// Takes a length modifier, and gives the size of the integer that it names.
pub(crate) fn length(format: &mut &[u8], word: usize) -> Option<usize> {
    let (size, rest) = match *format {
        [b'h', b'h', rest @ ..] => (1, rest),
        [b'h', rest @ ..] => (2, rest),
        [b'l', b'l', rest @ ..] | [b'j' | b'q' | b'L', rest @ ..] => (8, rest),
        [b'l' | b'z' | b't', rest @ ..] => (word, rest),
        _ => return None,
    };
    *format = rest;
    Some(size)
}

/// What stands between `%` and the conversion's letter.
struct Spec {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    size: usize,
}

impl Spec {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.into_iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    fn pad(&self, prefix: &str, body: &[u8], takes_zeros: bool) -> Vec<u8> {
        let (prefix, gap) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        if self.has(b'-') {
            [prefix, body, &vec![b' '; gap]].concat()
        } else if self.has(b'0') && takes_zeros {
            [prefix, &vec![b'0'; gap], body].concat()
        } else {
            [&vec![b' '; gap], prefix, body].concat()
        }
    }

    fn integer(&self, kind: u8, bits: u64) -> Vec<u8> {
        let unused = 64 - 8 * self.size as u32;
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let is_marked = (self.has(b'#') || kind == b'p') && unsigned != 0;
        let (prefix, mut digits) = match kind {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'X' => (if is_marked { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => (if is_marked { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        if unsigned == 0 {
            digits.clear();
        }
        let needs_zero = kind == b'o' && self.has(b'#');
        let least = self.precision.unwrap_or(1).max(digits.len() + usize::from(needs_zero));
        let digits = "0".repeat(least - digits.len()) + &digits;
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn hexadecimal_float(&self, kind: u8, value: f64) -> Vec<u8> {
        if !value.is_finite() {
            return self.float(kind, value);
        }
        let (biased, fraction) = (value.abs().to_bits() >> 52, value.to_bits() % (1 << 52));
        let exponent = if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
        let exact = 13 - fraction.trailing_zeros().min(52) as usize / 4;
        let shown = self.precision.unwrap_or(exact);
        let kept = shown.min(13);
        let significand = (fraction | biased.min(1) << 52) as f64;
        let rounded = libm::scalbn(significand, 4 * kept as i32 - 52).round_ties_even() as u64;
        let digits = format!("{rounded:0width$x}", width = kept + 1) + &"0".repeat(shown - kept);
        let point = if shown > 0 || self.has(b'#') { "." } else { "" };
        let mut parts = [
            format!("{}0x", self.sign(value.is_sign_negative())),
            format!("{}{point}{}p{exponent:+}", &digits[..1], &digits[1..]),
        ];
        if kind == b'A' {
            parts.iter_mut().for_each(|part| part.make_ascii_uppercase());
        }
        self.pad(&parts[0], parts[1].as_bytes(), true)
    }

    fn float(&self, kind: u8, value: f64) -> Vec<u8> {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let zeros = |precision: usize| "0".repeat(precision.saturating_sub(EXACT_DIGITS));
        let fixed = |precision: usize| {
            format!("{size:.*}", precision.min(EXACT_DIGITS)) + &zeros(precision)
        };
        let scientific = |precision: usize| {
            let text = format!("{size:.*e}", precision.min(EXACT_DIGITS));
            let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
            (
                digits.to_owned() + &zeros(precision),
                exponent.parse::<i64>().expect("an exponent is a number"),
            )
        };
        let (mut digits, exponent) = match kind.to_ascii_lowercase() {
            _ if !value.is_finite() => (size.to_string().to_lowercase(), None),
            b'f' => (fixed(precision), None),
            b'e' => {
                let (digits, power) = scientific(precision);
                (digits, Some(power))
            }
            _ => match (precision.max(1) as i64, scientific(precision.max(1) - 1)) {
                (shown, (_, power)) if (-4..shown).contains(&power) => {
                    (fixed((shown - 1 - power) as usize), None)
                }
                (_, (digits, power)) => (digits, Some(power)),
            },
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) if value.is_finite() => digits.push('.'),
            (false, true) if kind.eq_ignore_ascii_case(&b'g') => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
            }
            _ => {}
        }
        digits.extend(exponent.map(|power| format!("e{power:+03}")));
        if kind.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.pad(self.sign(value.is_sign_negative()), digits.as_bytes(), value.is_finite())
    }
}

/// A number as `%.*f` prints it.
pub(crate) fn decimals(count: usize, value: f64) -> Vec<u8> {
    Spec { flags: Vec::new(), width: 0, precision: Some(count), size: 8 }.float(b'f', value)
}

impl Call<'_> {
    /// Takes a format and its arguments, or a `va_list` of them, and gives the text.
    pub fn format(&mut self, has_list: bool) -> Result<Vec<u8>> {
        let (whole, mut output) = (self.text()?, Vec::new());
        self.list = has_list.then(|| self.pointer()).transpose()?;
        let mut format = &whole[..];
        while let start @ [first, rest @ ..] = format {
            format = rest;
            if *first != b'%' {
                output.push(*first);
                continue;
            }
            let spec = self.spec(&mut format)?;
            let Some(&kind) = format.split_off_first() else { break };
            self.check_conversion(&start[..start.len() - format.len()])?;
            let digits = spec.precision.filter(|_| kind != b's').unwrap_or(0);
            self.charge(CONVERSION_WORK + TEXT_WORK * spec.width.max(digits) as u64)?;
            let text = self.convert(kind, spec, output.len())?;
            output.extend(text.as_deref().unwrap_or(&start[..start.len() - format.len()]));
            if output.len() > TEXT_LIMIT {
                return Err(Limit::Text.into());
            }
        }
        Ok(output)
    }

    /// Ends the run at a conversion that glibc has and this library would get wrong.
    fn check_conversion(&self, conversion: &[u8]) -> Result<()> {
        let lacking = match conversion {
            [.., b'0'..=b'9', b'$'] => "numbered arguments",
            [.., b'l', b'c' | b's'] => "wide characters",
            [.., b'L', kind] if b"aefgAEFG".contains(kind) && self.course.layout.has_quads => {
                "`long double`"
            }
            _ => return Ok(()),
        };
        Err(Limit::Conversion(lacking).into())
    }

    fn spec(&mut self, format: &mut &[u8]) -> Result<Spec> {
        let mut flags: Vec<u8> =
            format.iter().copied().take_while(|b| b"-+ #0'".contains(b)).collect();
        *format = &format[flags.len()..];
        let width = self.amount(format)?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = match format.strip_prefix(b".") {
            Some(rest) => {
                *format = rest;
                usize::try_from(self.amount(format)?).ok()
            }
            None => None,
        };
        let size = length(format, self.word_size()).unwrap_or(4);
        Ok(Spec { flags, width: width.unsigned_abs() as usize, precision, size })
    }

    /// A width or precision: digits, or `*` for an argument.
    fn amount(&mut self, format: &mut &[u8]) -> Result<i32> {
        let Some(rest) = format.strip_prefix(b"*") else { return Ok(count(format) as i32) };
        *format = rest;
        let most = TEXT_LIMIT as i32 + 1;
        Ok(self.int()?.clamp(-most, most))
    }

    /// `None` if there is no such conversion.
    fn convert(&mut self, kind: u8, spec: Spec, written: usize) -> Result<Option<Vec<u8>>> {
        Ok(Some(match kind {
            b'%' => vec![b'%'],
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                spec.integer(kind, if spec.size == 8 { self.long_long()? } else { self.word()? })
            }
            b'e' | b'f' | b'g' | b'E' | b'F' | b'G' => {
                spec.float(kind, f64::from_bits(self.long_long()?))
            }
            b'a' | b'A' => spec.hexadecimal_float(kind, f64::from_bits(self.long_long()?)),
            b'c' => spec.pad("", &[self.word()? as u8], false),
            b'p' => match self.word()? {
                0 => spec.pad("", b"(nil)", false),
                address => Spec { size: 8, ..spec }.integer(kind, address),
            },
            b's' => {
                let (start, most) = (self.pointer()?, spec.precision.unwrap_or(usize::MAX));
                let text = match (start.0, most) {
                    (0, ..6) => Vec::new(),
                    (0, _) => b"(null)".to_vec(),
                    _ => self.string_at(start, most as u64)?,
                };
                spec.pad("", &text, false)
            }
            b'n' => {
                let place = self.pointer()?;
                self.store_number(place, written as u64, spec.size)?;
                Vec::new()
            }
            _ => return Ok(None),
        }))
    }
}
