//! Finds patterns in a [`Text`].
//!
//! A pattern matches in any letter case, and its spaces are only for the reader. Its fields are:
//!
//! | Field | Matches |
//! |---|---|
//! | `{2}`, `{8}`, `{q}` | exactly 2, 8 or 16 hexadecimal digits, with or without `0x` |
//! | `{w}` | as many as the span's words have; 16 or 8 until that is known |
//! | `{x}`, `{d}` | a hexadecimal or a decimal number of any length |
//! | `{r}` | a register from `g0` to `i7`, as its number |
//! | `{n}` | a name |
//! | `{j}`, `{s}` | as little as will do of anything, up to 64 or 400 bytes |
//!
//! Every field has a longest length, so a search takes linear time.

use sparcwalk_isa::Reg;

use super::text::{BREAK, EQUALS, QUOTE, SPACE, Text};

/// A part of a text.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a Text,
    pub start: usize,
    pub end: usize,
    /// The number of digits in a `{w}`, once known.
    pub digits: Option<usize>,
}

/// Where a pattern matched.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    /// Which of several patterns it was.
    pub pattern: usize,
    pub start: usize,
    /// The rest of the span that was searched.
    pub rest: Span<'a>,
    /// The value of each field that is a number.
    pub values: [u64; 8],
    places: [(usize, usize); 8],
}

impl<'a> Found<'a> {
    pub fn field(&self, index: usize) -> Span<'a> {
        let (start, end) = self.places[index];
        Span { start, end, ..self.rest }
    }

    /// The register of a pattern whose first field is `{r}`.
    pub fn register(&self) -> Reg {
        Reg::new(self.values[0] as u8)
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Span<'a> {
    pub fn whole(text: &'a Text) -> Self {
        Span { text, start: 0, end: text.bytes.len(), digits: None }
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn from(self, start: usize) -> Self {
        Span { start: start.min(self.end), ..self }
    }

    pub fn to(self, end: usize) -> Self {
        Span { end: end.clamp(self.start, self.end), ..self }
    }

    pub fn first(self, length: usize) -> Self {
        self.to(self.start + length)
    }

    pub fn with_digits(self, digits: usize) -> Self {
        Span { digits: Some(digits), ..self }
    }

    /// What comes before the first of the patterns.
    pub fn before(self, patterns: &[&str]) -> Self {
        self.any(patterns).map_or(self, |found| self.to(found.start))
    }

    /// Up to the end of the line, over any wraps. `None` if the text stops first, and so may be cut.
    pub fn line(self) -> Option<Self> {
        let line = self
            .to_gap(|at| self.text.gaps[at] & BREAK != 0 && !self.text.wraps_between_words(at))?;
        (line.end < self.text.bytes.len() || self.text.gaps[line.end] & BREAK != 0).then_some(line)
    }

    /// As [`Self::line`], but only up to a space.
    pub fn word(self) -> Option<Self> {
        self.to_gap(|at| {
            self.text.gaps[at] & SPACE != 0 || self.text.gaps[at] != 0 && !self.text.wraps(at)
        })
    }

    fn to_gap(self, is_end: impl Fn(usize) -> bool) -> Option<Self> {
        let near = self.first(1000);
        let end = (near.start + 1..near.end).find(|&at| is_end(at)).unwrap_or(near.end);
        (end > self.start && self.text.gaps[end] != 0).then(|| self.to(end))
    }

    /// The text, with one space wherever it had any.
    pub fn string(self) -> String {
        let mut bytes = Vec::new();
        for at in self.start..self.end {
            if at > self.start && self.text.gaps[at] & SPACE != 0 {
                bytes.push(b' ');
            }
            bytes.push(self.text.bytes[at]);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Every match of any of the patterns, from left to right and without overlap.
    pub fn all<'p>(
        mut self,
        patterns: &'p [&'p str],
    ) -> impl Iterator<Item = Found<'a>> + use<'a, 'p> {
        std::iter::from_fn(move || {
            let found = (self.start..self.end).find_map(|at| {
                let byte = self.text.bytes[at].to_ascii_lowercase();
                let has_gap = self.text.gaps[at] != 0;
                if !has_gap && is_word(byte) && is_word(self.text.bytes[at - 1]) {
                    return None;
                }
                patterns.iter().enumerate().find_map(|(index, pattern)| {
                    let may_match = if pattern.starts_with('{') {
                        has_gap
                    } else {
                        pattern.as_bytes()[0] == byte
                    };
                    let found = may_match.then(|| self.from(at).starts(pattern))??;
                    Some(Found { pattern: index, ..found })
                })
            })?;
            self = found.rest;
            Some(found)
        })
    }

    /// The first match of any of the patterns.
    pub fn any(self, patterns: &[&str]) -> Option<Found<'a>> {
        self.all(patterns).next()
    }

    pub fn find(self, pattern: &str) -> Option<Found<'a>> {
        self.any(&[pattern])
    }

    pub fn has(self, patterns: &[&str]) -> bool {
        self.any(patterns).is_some()
    }

    /// The first field of the first match.
    pub fn value(self, pattern: &str) -> Option<u64> {
        Some(self.find(pattern)?.values[0])
    }

    /// The matches of a pattern that follow one another from the very start.
    pub fn row(self, pattern: &str) -> impl Iterator<Item = Found<'a>> {
        std::iter::successors(self.starts(pattern), move |found| found.rest.starts(pattern))
    }

    /// A match at the very start.
    pub fn starts(self, pattern: &str) -> Option<Found<'a>> {
        let mut found = Found {
            pattern: 0,
            start: self.start,
            rest: self,
            values: [0; 8],
            places: [(0, 0); 8],
        };
        found.rest.start = self.matches(self.start, pattern.as_bytes(), 0, &mut found)?;
        Some(found)
    }

    fn byte(self, at: usize) -> Option<u8> {
        (at < self.end).then(|| self.text.bytes[at].to_ascii_lowercase())
    }

    /// Where a match from `at` ends.
    fn matches(
        self,
        mut at: usize,
        mut pattern: &[u8],
        field: usize,
        found: &mut Found,
    ) -> Option<usize> {
        let (kind, rest) = loop {
            match pattern {
                [] => return Some(at),
                [b'{', kind, _, rest @ ..] => break (*kind, rest),
                [b' ', ..] => {}
                [sign, ..] if self.byte(at) == Some(*sign) => at += 1,
                [b'>', ..] if self.text.gaps[at] & QUOTE != 0 => {}
                [b'=', ..] if self.text.gaps[at] & EQUALS != 0 => {}
                _ => return None,
            }
            pattern = &pattern[1..];
        };
        let mut then = |start, end, value| {
            (found.places[field], found.values[field]) = ((start, end), value);
            self.matches(end, rest, field + 1, found)
        };
        match kind {
            b'j' | b's' => (at..=self.end.min(at + if kind == b'j' { 64 } else { 400 }))
                .find_map(|end| then(at, end, 0)),
            b'n' => {
                let is_in = |end: usize| {
                    self.byte(end).is_some_and(|byte| is_word(byte) || b".$".contains(&byte))
                        && (end == at || self.text.gaps[end] & SPACE == 0)
                };
                then(at, (at..at + 400).take_while(|&end| is_in(end)).last()? + 1, 0)
            }
            b'r' => {
                let group = b"goli".iter().position(|&letter| self.byte(at) == Some(letter))?;
                let number = char::from(self.byte(at + 1)?).to_digit(8)?;
                then(at, at + 2, group as u64 * 8 + u64::from(number))
            }
            _ => self.number(at, kind, rest.is_empty(), &mut then),
        }
    }

    /// Offers `then` each way to read a number at `at`, longest first.
    fn number(
        self,
        at: usize,
        kind: u8,
        is_last: bool,
        then: &mut dyn FnMut(usize, usize, u64) -> Option<usize>,
    ) -> Option<usize> {
        let text = self.text;
        let has_prefix = self.byte(at) == Some(b'0') && self.byte(at + 1) == Some(b'x');
        let start = if has_prefix { at + 2 } else { at };
        let radix = if kind == b'd' && !has_prefix { 10 } else { 16 };
        let lengths = match kind {
            b'2' => [2; 2],
            b'8' => [8; 2],
            b'q' => [16; 2],
            b'w' => self.digits.map_or([8, 16], |digits| [digits; 2]),
            _ => [0; 2],
        };
        let is_fixed = lengths[0] != 0;
        // Only the look of the lines can tell where a number ends that has no length and no sign after it.
        let is_open = is_last && !is_fixed;
        // Tabs and colours make a full line look short, but prose does not begin with three such digits.
        let is_no_prose = |at: usize| {
            text.bytes.get(at..at + 3).is_some_and(|three| {
                three.iter().all(u8::is_ascii_hexdigit) && three.iter().any(u8::is_ascii_digit)
            }) && text.gaps[at] & BREAK != 0
                && text.gaps[at + 1..at + 3] == [0, 0]
        };
        let goes_on = |at| {
            text.gaps[at] == 0
                || if is_open {
                    text.wraps(at)
                } else {
                    text.may_wrap(at)
                        || is_fixed && text.gaps[start] & BREAK == 0 && is_no_prose(at)
                }
        };
        let mut values = [0u64; 17];
        let mut count = 0;
        while count < 16
            && let Some(digit) =
                self.byte(start + count).and_then(|byte| char::from(byte).to_digit(radix))
            && (count == 0 || goes_on(start + count))
        {
            values[count + 1] = values[count] * u64::from(radix) + u64::from(digit);
            count += 1;
        }
        (1..=count).rev().filter(|length| !is_fixed || lengths.contains(length)).find_map(
            |length| {
                let end = start + length;
                let is_joined = text.gaps[start + 1..end].iter().any(|&gap| gap != 0);
                let is_whole = match text.bytes.get(end) {
                    _ if text.gaps[end] != 0 => true,
                    None => is_fixed,
                    // Digits that begin a line and lead up to another sign are that line's own.
                    Some(next) if is_joined && is_last => b",)]>".contains(next),
                    Some(&next) => !is_word(next),
                };
                is_whole.then(|| then(start, end, values[length]))?
            },
        )
    }
}
