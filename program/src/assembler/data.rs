//! The directives that emit data and padding.

use super::{
    cause::Cause,
    cursor::Cursor,
    error::Result,
    expression::{Expr, Value},
    pass::Pass,
    sections::{Class, code_padding},
    source::Span,
};
use crate::limits::ALIGNMENT;

/// The big-endian bytes of a signed or unsigned integer.
pub fn integer_bytes(number: i64, size: usize, span: Span) -> Result<Vec<u8>> {
    let bits = 8 * size as u32;
    if bits < 64 && !(-(1 << (bits - 1))..1 << bits).contains(&number) {
        return Err(span.error(Cause::TooWide(number, bits)));
    }
    Ok(number.to_be_bytes()[8 - size..].to_vec())
}

impl Pass {
    /// Calls `item` for each element of a list, which may be empty.
    pub fn each(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Pass, &mut Cursor) -> Result<()>,
    ) -> Result<()> {
        let mut more = !cursor.at_end();
        while more {
            item(self, cursor)?;
            more = cursor.eat(",");
        }
        Ok(())
    }

    pub fn integer(&mut self, cursor: &mut Cursor, size: usize) -> Result<()> {
        // Debug information has operators of its own, such as Sun's `%section_symbol`.
        if self.sections.class() == Class::NotLoaded && cursor.peek() == Some(b'%') {
            let start = *cursor;
            cursor.take(0, |byte| byte != b',');
            return self.sections.emit(&[0], size as u64, cursor.since(start));
        }
        let value = self.expression(cursor)?;
        let span = value.span;
        let bytes = match (value.number(&self.symbols), self.sections.class()) {
            (_, Class::NotLoaded) => vec![0; size],
            (Ok(number), _) => integer_bytes(number, size, span)?,
            (Err(_), Class::Zero) => integer_bytes(self.value_now(value)?, size, span)?,
            (Err(_), _) => return self.emit_later(value, size, span),
        };
        self.sections.emit(&bytes, 1, span)
    }

    pub fn leb128(&mut self, cursor: &mut Cursor, signed: bool) -> Result<()> {
        let value = self.expression(cursor)?;
        if self.sections.class() == Class::NotLoaded {
            return Ok(());
        }
        let (span, number) = (value.span, self.value_now(value)?);
        let mut rest = if signed { i128::from(number) } else { i128::from(number as u64) };
        let last_byte = if signed { -0x40..0x40 } else { 0..0x80 };
        while !last_byte.contains(&rest) {
            self.sections.emit(&[rest as u8 | 0x80], 1, span)?;
            rest >>= 7;
        }
        self.sections.emit(&[rest as u8 & 0x7f], 1, span)
    }

    pub fn float(&mut self, cursor: &mut Cursor, double: bool) -> Result<()> {
        let start = *cursor;
        let text = cursor.take(0, |byte| byte != b',').trim().to_ascii_lowercase();
        let span = cursor.since(start);
        let (sign, unsigned) = text.strip_prefix('-').map_or(("", &*text), |rest| ("-", rest));
        let digits = ["0r", "0f", "0d"].iter().find_map(|prefix| unsigned.strip_prefix(prefix));
        let text = format!("{sign}{}", digits.unwrap_or(unsigned));
        let invalid = |_| span.error(Cause::Expected("a floating-point number such as 0r1.5"));
        let number: f64 = text.parse().map_err(invalid)?;
        let mut bytes = if double {
            number.to_be_bytes().to_vec()
        } else {
            text.parse::<f32>().map_err(invalid)?.to_be_bytes().to_vec()
        };
        if number.is_nan() {
            // SPARC's own NaN has every fraction bit set.
            bytes.fill(0xff);
            bytes[0] = if text.starts_with('-') { 0xff } else { 0x7f };
        }
        self.sections.emit(&bytes, 1, span)
    }

    pub fn string(&mut self, cursor: &mut Cursor, terminated: bool) -> Result<()> {
        let start = *cursor;
        let mut bytes = cursor.string()?;
        while cursor.peek() == Some(b'"') {
            bytes.extend(cursor.string()?);
        }
        bytes.extend(terminated.then_some(0));
        self.sections.emit(&bytes, 1, cursor.since(start))
    }

    /// `, value`, where the value or both may be left out.
    pub fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>> {
        let given = cursor.eat(",") && !matches!(cursor.peek(), None | Some(b','));
        given.then(|| self.number(cursor)).transpose()
    }

    pub fn skip(&mut self, cursor: &mut Cursor, span: Span) -> Result<()> {
        let count = self.count(cursor)?;
        let fill = self.optional(cursor)?.unwrap_or(0);
        self.sections.emit(&integer_bytes(fill, 1, span)?, count, span)
    }

    /// `.fill count, size, value`. As in GNU as, the value takes the first four bytes at most.
    pub fn fill(&mut self, cursor: &mut Cursor, span: Span) -> Result<()> {
        let count = self.count(cursor)?;
        let size = self.optional(cursor)?.unwrap_or(1);
        let value = self.optional(cursor)?.unwrap_or(0);
        let size @ 0..=8 = size as usize else {
            return Err(span.error(Cause::BadFillSize));
        };
        let mut pattern = value.to_be_bytes()[8 - size.min(4)..].to_vec();
        pattern.resize(size, 0);
        self.sections.emit(&pattern, count, span)
    }

    /// Pads up to an offset or a place in the current section.
    pub fn move_to(&mut self, target: Expr, fill: u8) -> Result<()> {
        let (span, here) = (target.span, self.sections.here());
        let is_offset = target.number(&self.symbols).is_ok();
        let origin: Value = if is_offset { (here.offset as i64).into() } else { here.into() };

        let backwards = |_| span.error(Cause::MovesBackwards);
        let gap = self.value_now(target.minus(origin))?.try_into().map_err(backwards)?;
        self.sections.emit(&[fill], gap, span)
    }

    /// An alignment in bytes, or as an exponent of two.
    pub fn alignment(&mut self, cursor: &mut Cursor, exponent: bool) -> Result<u64> {
        let start = *cursor;
        let count = self.count(cursor)?;
        let bytes = if exponent { 1 << count.min(63) } else { count.max(1) };
        if !bytes.is_power_of_two() || bytes > ALIGNMENT as u64 {
            return Err(cursor.since(start).error(Cause::BadAlignment));
        }
        Ok(bytes)
    }

    /// `.align boundary, fill, longest gap`.
    pub fn align(&mut self, cursor: &mut Cursor, exponent: bool, span: Span) -> Result<()> {
        let alignment = self.alignment(cursor, exponent)?;
        let (fill, longest) = (self.optional(cursor)?, self.optional(cursor)?);
        let gap = self.sections.gap_to(alignment);
        if longest.is_some_and(|longest| longest > 0 && gap > longest as u64) {
            Ok(())
        } else if fill.is_none() && self.sections.class().is_code() {
            self.sections.emit(&code_padding(gap, self.target.requested()), 1, span)
        } else {
            self.sections.emit(&[fill.unwrap_or(0) as u8], gap, span)
        }
    }
}
