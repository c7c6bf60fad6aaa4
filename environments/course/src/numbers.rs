//! Reads numbers from text, for `scanf`, `strtol` and `strtod`.

/// Bytes to read, with one of lookahead.
pub(crate) trait Input {
    fn peek(&mut self) -> Option<u8>;
    fn advance(&mut self);
}

impl Input for &[u8] {
    fn peek(&mut self) -> Option<u8> {
        self.first().copied()
    }

    fn advance(&mut self) {
        *self = &self[1..];
    }
}

/// Any greater exponent gives the same number.
const MAX_EXPONENT: usize = 1 << 20;

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_digit()
}

pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Reads an input, no further than a field's width.
pub(crate) struct Reader<'a> {
    input: &'a mut dyn Input,
    /// How many more bytes the field may have.
    pub room: usize,
    pub consumed: usize,
}

/// An integer as it was written, up to 65 bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Integer {
    is_negative: bool,
    magnitude: u128,
}

impl Integer {
    /// Its value in a type of `size` bytes, held to that type's range, and whether it had to be.
    pub fn clamped(self, size: usize, is_signed: bool) -> (u64, bool) {
        let all = (1u128 << (8 * size)) - 1;
        let most = if is_signed { all / 2 + u128::from(self.is_negative) } else { all };
        let (magnitude, overflows) = (self.magnitude.min(most) as u64, self.magnitude > most);
        let is_negated = self.is_negative && (is_signed || !overflows);
        (if is_negated { magnitude.wrapping_neg() } else { magnitude }, overflows)
    }
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a mut dyn Input) -> Reader<'a> {
        Reader { input, room: usize::MAX, consumed: 0 }
    }

    pub fn at_end(&mut self) -> bool {
        self.input.peek().is_none()
    }

    pub fn take(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = (self.room > 0).then(|| self.input.peek())?.filter(|byte| wanted(*byte))?;
        self.input.advance();
        (self.room, self.consumed) = (self.room - 1, self.consumed + 1);
        Some(byte)
    }

    pub fn take_all(&mut self, wanted: impl Fn(u8) -> bool) -> Vec<u8> {
        std::iter::from_fn(|| self.take(&wanted)).collect()
    }

    fn one_of(&mut self, letters: &[u8]) -> Option<u8> {
        self.take(|byte| letters.contains(&byte.to_ascii_lowercase()))
    }

    /// With a base of 0, the number's prefix decides.
    pub fn integer(&mut self, mut base: u32) -> Option<Integer> {
        let is_negative = self.one_of(b"+-") == Some(b'-');
        let has_zero = self.one_of(b"0").is_some();
        if has_zero && matches!(base, 0 | 16) && self.one_of(b"x").is_some() {
            base = 16;
        } else if base == 0 {
            base = if has_zero { 8 } else { 10 };
        }
        let digits = self.take_all(|byte| char::from(byte).is_digit(base));
        let values = digits.iter().filter_map(|byte| char::from(*byte).to_digit(base));
        let magnitude =
            values.fold(0, |sum, digit| (sum * u128::from(base) + u128::from(digit)).min(1 << 64));
        (has_zero || !digits.is_empty()).then_some(Integer { is_negative, magnitude })
    }

    /// A number as text that Rust parses. An exponent with no digits is read and dropped.
    pub fn float(&mut self) -> Option<String> {
        let mut text: Vec<u8> = self.one_of(b"+-").into_iter().collect();
        if let Some(first) = self.one_of(b"in") {
            let rest: &[u8] = if first.eq_ignore_ascii_case(&b'i') { b"nf" } else { b"an" };
            text.push(first);
            text.extend(self.spelled(rest)?);
            if rest == b"nf" && self.one_of(b"i").is_some() {
                text.push(b'i');
                text.extend(self.spelled(b"nity")?);
            }
            return String::from_utf8(text).ok();
        }
        let zero = self.one_of(b"0");
        if zero.is_some() && self.room > 1 && self.one_of(b"x").is_some() {
            text.extend(format!("{:e}", self.hexadecimal_float()?).bytes());
            return String::from_utf8(text).ok();
        }
        text.extend(zero.into_iter().chain(self.take_all(is_digit)));
        text.extend(self.one_of(b"."));
        text.extend(self.take_all(is_digit));
        text.iter().find(|byte| is_digit(**byte))?;
        text.extend(format!("e{}", self.exponent(b"e")).bytes());
        String::from_utf8(text).ok()
    }

    /// What follows `0x`.
    fn hexadecimal_float(&mut self) -> Option<f64> {
        let is_hex = |byte: u8| byte.is_ascii_hexdigit();
        let whole = self.take_all(is_hex);
        let fraction = self.one_of(b".").map_or(Vec::new(), |_| self.take_all(is_hex));
        let digits = whole.iter().chain(&fraction).filter_map(|it| char::from(*it).to_digit(16));
        let value = digits.map(f64::from).reduce(|sum, digit| sum * 16.0 + digit)?;
        Some(libm::scalbn(value, self.exponent(b"p") - 4 * fraction.len().min(MAX_EXPONENT) as i32))
    }

    fn exponent(&mut self, mark: &[u8]) -> i32 {
        if self.one_of(mark).is_none() {
            return 0;
        }
        let (sign, digits) = (self.one_of(b"+-"), self.take_all(is_digit));
        let size =
            digits.iter().fold(0, |sum, it| MAX_EXPONENT.min(sum * 10 + usize::from(it - b'0')));
        if sign == Some(b'-') { -(size as i32) } else { size as i32 }
    }

    fn spelled(&mut self, word: &[u8]) -> Option<Vec<u8>> {
        word.iter().map(|letter| self.one_of(&[*letter])).collect()
    }
}
