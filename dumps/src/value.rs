//! Spells a value as its type reads.

use rustc_apfloat::{Float, ieee::Quad};
use sparcwalk_isa::Addr;
use sparcwalk_walker::{Target, printable};

use crate::{Member, Shape, ValueKind};

/// One value shows this many numbers, and one string this many bytes.
const MOST_SHOWN: u64 = 200;
/// Equal elements fold from this many on.
const SHORTEST_RUN: usize = 10;
/// Bytes of no known type show this many.
pub(crate) const MOST_RAW_BYTES: u64 = 16;
const UNKNOWN: &str = "<unknown>";

pub(crate) struct Speller<'a> {
    /// Gives some of the variable's bytes, by offset and length.
    read: &'a dyn Fn(u64, u64) -> Option<Vec<u8>>,
    unset_bits: &'a [(u64, u64)],
    target: &'a dyn Target,
    room: u64,
    knows_any: bool,
}

impl Speller<'_> {
    /// `None` if no part of it is known.
    pub fn spell(
        shape: &Shape,
        read: &dyn Fn(u64, u64) -> Option<Vec<u8>>,
        unset_bits: &[(u64, u64)],
        target: &dyn Target,
    ) -> Option<String> {
        let mut speller = Speller { read, unset_bits, target, room: MOST_SHOWN, knows_any: false };
        let text = speller.value(shape, 0);
        speller.knows_any.then_some(text)
    }

    fn is_set(&self, first_bit: u64, bits: u64) -> bool {
        let end = first_bit.saturating_add(bits);
        self.unset_bits.iter().all(|(from, to)| *to <= first_bit || end <= *from)
    }

    fn bytes(&mut self, offset: u64, size: u64) -> Option<Vec<u8>> {
        let is_set = size > 0 && self.is_set(offset.checked_mul(8)?, 8 * size);
        let bytes = (self.read)(offset, size).filter(|_| is_set)?;
        self.knows_any = true;
        Some(bytes)
    }

    fn value(&mut self, shape: &Shape, offset: u64) -> String {
        self.known_value(shape, offset).unwrap_or_else(|| UNKNOWN.to_owned())
    }

    fn known_value(&mut self, shape: &Shape, offset: u64) -> Option<String> {
        self.room = self.room.saturating_sub(1);
        Some(match shape {
            Shape::Plain(_, size)
            | Shape::Enumeration { size, .. }
            | Shape::StringPointer(size) => {
                let bytes = self.bytes(offset, MOST_RAW_BYTES.min(*size))?;
                self.scalar(shape, &bytes)
            }
            Shape::Complex(kind, half) => {
                let part = Shape::Plain(*kind, *half);
                let real = self.known_value(&part, offset)?;
                let imaginary = self.known_value(&part, offset.checked_add(*half)?)?;
                match imaginary.strip_prefix('-') {
                    Some(magnitude) => format!("{real} - {magnitude}i"),
                    None => format!("{real} + {imaginary}i"),
                }
            }
            Shape::Characters(length) => self.characters(offset, *length)?,
            Shape::Array { element, stride, length } => {
                let mut shown = Vec::new();
                while (shown.len() as u64) < *length && self.room > 0 {
                    let at = offset.checked_add(stride.checked_mul(shown.len() as u64)?)?;
                    shown.push(self.value(element, at));
                }
                let is_cut = (shown.len() as u64) < *length;
                let runs = shown.chunk_by(|a, b| a == b).map(|run| match run.len() {
                    count @ SHORTEST_RUN.. => format!("{} <repeats {count} times>", run[0]),
                    _ => run.join(", "),
                });
                braced(runs.collect(), is_cut)
            }
            Shape::Record(members) => {
                let mut shown = Vec::new();
                for member in members {
                    if self.room == 0 {
                        return Some(braced(shown, true));
                    }
                    let value = self.member(member, offset).unwrap_or_else(|| UNKNOWN.to_owned());
                    shown.push(match &member.name {
                        Some(name) => format!("{} = {value}", printable(name)),
                        None => value,
                    });
                }
                braced(shown, false)
            }
        })
    }

    fn member(&mut self, member: &Member, record: u64) -> Option<String> {
        let first = record.checked_mul(8)?.checked_add(member.bit_offset)?;
        let Some(width) = member.bits else { return self.known_value(&member.shape, first / 8) };
        self.room -= 1;
        let (Shape::Plain(kind, size) | Shape::Enumeration { kind, size, .. }) = &member.shape
        else {
            return None;
        };
        if !(1..=120).contains(&width) || !(1..=16).contains(size) || !self.is_set(first, width) {
            return None;
        }
        let bytes = (self.read)(first / 8, (first % 8 + width).div_ceil(8))?;
        let at_top = bits_of(&bytes) << (128 - 8 * bytes.len() as u64 + first % 8);
        let bits = match kind {
            ValueKind::Signed => (at_top as i128 >> (128 - width)) as u128,
            _ => at_top >> (128 - width),
        };
        self.knows_any = true;
        Some(self.scalar(&member.shape, &bits.to_be_bytes()[16 - *size as usize..]))
    }

    fn scalar(&self, shape: &Shape, bytes: &[u8]) -> String {
        match shape {
            Shape::Plain(ValueKind::Float, 16) => quad(bits_of(bytes)),
            Shape::Plain(kind, size) => raw(*kind, bytes, *size),
            Shape::Enumeration { kind, size, names } => {
                let low = |value: u64| u128::from(value) & u128::MAX >> (128 - 8 * bytes.len());
                match names.iter().find(|(_, value)| low(*value) == bits_of(bytes)) {
                    Some((name, _)) => printable(name),
                    None => raw(*kind, bytes, *size),
                }
            }
            _ => {
                let address = Addr(bits_of(bytes) as u64);
                self.string_at(address).map_or(address.to_string(), |it| format!("{address} {it}"))
            }
        }
    }

    fn string_at(&self, address: Addr) -> Option<String> {
        let mut text = Vec::new();
        for index in 0..MOST_SHOWN {
            let mut byte = [0];
            match (address.0 != 0 && self.target.read(address.plus(index), &mut byte), byte) {
                (false, _) => break,
                (true, [0]) => return Some(quoted(&text, false)),
                (true, [byte]) => text.push(byte),
            }
        }
        (!text.is_empty()).then(|| quoted(&text, true))
    }

    /// What follows the NUL of a text is left out. Other data shows all but its last zeros.
    fn characters(&mut self, offset: u64, length: u64) -> Option<String> {
        let known = (0..length.min(MOST_SHOWN))
            .map_while(|index| self.bytes(offset.checked_add(index)?, 1)?.pop());
        let bytes: Vec<u8> = known.collect();
        self.room = self.room.saturating_sub(bytes.len() as u64 / 8);
        let is_text = |text: &[u8]| {
            let is_plain = |c: char| !c.is_control() || c.is_whitespace();
            !text.is_empty() && str::from_utf8(text).is_ok_and(|text| text.chars().all(is_plain))
        };
        let is_cut = (bytes.len() as u64) < length;
        let used = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        match bytes.iter().position(|byte| *byte == 0) {
            _ if bytes.is_empty() => None,
            Some(end) if is_text(&bytes[..end]) => Some(quoted(&bytes[..end], false)),
            _ => Some(quoted(&bytes[..used], is_cut)),
        }
    }
}

fn braced(mut parts: Vec<String>, is_cut: bool) -> String {
    parts.extend(is_cut.then(|| "...".to_owned()));
    format!("{{{}}}", parts.join(", "))
}

/// As a C literal.
fn quoted(bytes: &[u8], is_cut: bool) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if character.is_ascii_control() => text += &format!("\\{:03o}", character as u8),
                _ => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    format!("\"{}\"{}", printable(&text), if is_cut { "..." } else { "" })
}

fn bits_of(bytes: &[u8]) -> u128 {
    bytes.iter().fold(0, |bits, byte| bits << 8 | u128::from(*byte))
}

/// With the fewest digits that read back as the same number.
fn quad(bits: u128) -> String {
    const MOST_DIGITS: usize = 36;
    let number = Quad::from_bits(bits);
    if !number.is_finite_non_zero() {
        let special = if number.is_zero() { 0.0 } else { f64::INFINITY };
        let special = if number.is_negative() { -special } else { special };
        return format!("{:?}", if number.is_nan() { f64::NAN } else { special });
    }
    let spelt = |digits: usize| format!("{number:4.digits$}");
    let is_exact = |text: &String| text.parse().is_ok_and(|read: Quad| read.to_bits() == bits);
    // Spelling is slow at far exponents, which unset memory is full of, so this bisects.
    let counts: Vec<usize> = (1..MOST_DIGITS).collect();
    let shortest = spelt(1 + counts.partition_point(|digits| !is_exact(&spelt(*digits))));
    // Laid out as a `double` is, where one has the same digits.
    let digits = |text: &str| text.parse::<Quad>().ok().map(Quad::to_bits);
    let as_double = shortest.parse::<f64>().ok().map(|near| format!("{near:?}"));
    as_double
        .filter(|text| digits(text) == Some(bits))
        .unwrap_or_else(|| shortest.replace("E+", "e").replace('E', "e"))
}

/// A number, or else the words of the first bytes in hex. `bytes` is not empty.
pub(crate) fn raw(kind: ValueKind, bytes: &[u8], size: u64) -> String {
    let bits = bits_of(bytes);
    let unused = 128 - 8 * bytes.len();
    match (kind, size) {
        (ValueKind::Signed, ..=16) => ((bits << unused) as i128 >> unused).to_string(),
        (ValueKind::Unsigned, ..=16) => bits.to_string(),
        (ValueKind::Pointer, ..=8) => format!("{bits:#x}"),
        (ValueKind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
        (ValueKind::Float, 8) => format!("{:?}", f64::from_bits(bits as u64)),
        _ => {
            let hex =
                |word: &[u8]| word.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let words: Vec<String> = bytes.chunks(4).map(hex).collect();
            format!("{{{}{}}}", words.join(" "), if size > MOST_RAW_BYTES { " ..." } else { "" })
        }
    }
}
