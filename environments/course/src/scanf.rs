//! The conversions of `scanf`: C17, 7.21.6.2.

use crate::{
    numbers::{Input, Reader, is_space},
    printf::{count, length},
};

/// What a format found.
pub(crate) struct Scanned {
    /// The bytes to store through each pointer.
    pub items: Vec<Vec<u8>>,
    /// What `scanf` returns.
    pub result: i64,
}

enum Failure {
    EndOfInput,
    Mismatch,
}

/// `word` is the size of a `long`.
pub(crate) fn scan(mut format: &[u8], input: &mut dyn Input, word: usize) -> Scanned {
    let (mut reader, mut scanned) = (Reader::new(input), Scanned { items: Vec::new(), result: 0 });
    while !format.is_empty() {
        reader.room = usize::MAX;
        match directive(&mut format, &mut reader, word, &mut scanned) {
            Ok(()) => continue,
            Err(Failure::EndOfInput) if scanned.result == 0 => scanned.result = -1,
            Err(_) => {}
        }
        break;
    }
    scanned
}

fn expect(reader: &mut Reader, wanted: u8) -> Result<(), Failure> {
    if reader.at_end() {
        return Err(Failure::EndOfInput);
    }
    reader.take(|byte| byte == wanted).map(drop).ok_or(Failure::Mismatch)
}

fn directive(
    format: &mut &[u8],
    reader: &mut Reader,
    word: usize,
    scanned: &mut Scanned,
) -> Result<(), Failure> {
    match *format.split_off_first().ok_or(Failure::Mismatch)? {
        b'%' => {}
        blank if is_space(blank) => {
            reader.take_all(is_space);
            return Ok(());
        }
        literal => return expect(reader, literal),
    }
    let is_stored = format.strip_prefix(b"*").map(|rest| *format = rest).is_none();
    let (width, size) = (count(format), length(format, word));
    let kind = *format.split_off_first().ok_or(Failure::Mismatch)?;
    if !matches!(kind, b'c' | b'[' | b'n') {
        reader.take_all(is_space);
    }
    let bytes_of = |number: u64, size: usize| number.to_be_bytes()[8 - size..].to_vec();
    match kind {
        b'%' => return expect(reader, b'%'),
        b'n' => {
            let item = bytes_of(reader.consumed as u64, size.unwrap_or(4));
            scanned.items.extend(is_stored.then_some(item));
            return Ok(());
        }
        _ if reader.at_end() => return Err(Failure::EndOfInput),
        b'c' => reader.room = width.max(1),
        _ => reader.room = if width == 0 { usize::MAX } else { width },
    }
    let terminated = |text: Vec<u8>| (!text.is_empty()).then(|| [text, vec![0]].concat());
    let mut integer = |base, size: usize| {
        let number = reader.integer(base)?.clamped(size.max(word), matches!(kind, b'd' | b'i'));
        Some(bytes_of(number.0, size))
    };
    let item = match kind {
        b'd' | b'u' => integer(10, size.unwrap_or(4)),
        b'i' => integer(0, size.unwrap_or(4)),
        b'o' => integer(8, size.unwrap_or(4)),
        b'x' | b'X' => integer(16, size.unwrap_or(4)),
        b'p' => integer(16, word),
        b'e' | b'f' | b'g' | b'E' | b'F' | b'G' => reader.float().and_then(|text| match size {
            None => Some(text.parse::<f32>().ok()?.to_be_bytes().to_vec()),
            Some(_) => Some(text.parse::<f64>().ok()?.to_be_bytes().to_vec()),
        }),
        b'c' => Some(reader.take_all(|_| true)),
        b's' => terminated(reader.take_all(|byte| !is_space(byte))),
        b'[' => set(format).and_then(|set| terminated(reader.take_all(|it| set[usize::from(it)]))),
        _ => None,
    };
    let item = item.ok_or(Failure::Mismatch)?;
    scanned.items.extend(is_stored.then_some(item));
    scanned.result += i64::from(is_stored);
    Ok(())
}

/// The bytes that `%[...]` accepts.
fn set(format: &mut &[u8]) -> Option<[bool; 256]> {
    let is_inverted = format.strip_prefix(b"^").map(|rest| *format = rest).is_some();
    let end = 1 + format.iter().skip(1).position(|byte| *byte == b']')?;
    let (mut members, mut accepts) = (&format[..end], [is_inverted; 256]);
    *format = &format[end + 1..];
    loop {
        let (range, rest) = match members {
            [from, b'-', to, rest @ ..] if from <= to => (*from..=*to, rest),
            [only, rest @ ..] => (*only..=*only, rest),
            [] => return Some(accepts),
        };
        range.for_each(|byte| accepts[usize::from(byte)] = !is_inverted);
        members = rest;
    }
}
