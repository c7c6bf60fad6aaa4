//! The routines of `<string.h>` and `<stdlib.h>` that take more than a line.

use std::str::FromStr;

use sparcwalk_isa::Addr;
use sparcwalk_linux::Errno;

use crate::{
    call::{Call, Result},
    numbers::{Reader, is_space},
};

/// Whether a routine is like `atol`, or like `strtol`, which takes more than the string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Ato,
    Strto,
}

/// The difference of the first bytes that differ, where a string's end counts as 0.
pub(crate) fn compare(left: &[u8], right: &[u8]) -> i64 {
    let same = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let at = |text: &[u8]| i64::from(text.get(same).copied().unwrap_or(0));
    at(left) - at(right)
}

impl Call<'_> {
    /// Copies a string argument, of at most a length argument if `is_bounded`. Gives where the
    /// target starts and ends.
    pub fn copy_string(&mut self, appends: bool, is_bounded: bool) -> Result<(Addr, Addr)> {
        let (target, source) = (self.pointer()?, self.pointer()?);
        let most = if is_bounded { self.word()? } else { u64::MAX };
        let kept = if appends { self.string_at(target, u64::MAX)?.len() } else { 0 };
        let (start, text) = (target.plus(kept as u64), self.string_at(source, most)?);
        let end = start.plus(text.len() as u64);
        self.store(start, &text)?;
        self.fill(end, 0, if is_bounded && !appends { most - text.len() as u64 } else { 1 })?;
        Ok((target, end))
    }

    /// The address of what `find` finds in a string argument and its terminator, or 0.
    pub fn search(
        &mut self,
        find: impl FnOnce(&mut Self, &[u8]) -> Result<Option<usize>>,
    ) -> Result<u64> {
        let start = self.pointer()?;
        let text = [self.string_at(start, u64::MAX)?, vec![0]].concat();
        Ok(find(self, &text)?.map_or(0, |offset| start.0 + offset as u64))
    }

    /// A copy of `text` from `malloc`, or 0.
    pub fn duplicate(&mut self, text: &[u8]) -> Result<u64> {
        let copy = self.allocate(text.len() as u64 + 1)?;
        if copy != 0 {
            self.store_string(Addr(copy), text)?;
        }
        Ok(copy)
    }

    pub fn strchr(&mut self) -> Result<u64> {
        let (start, wanted) = (self.pointer()?, self.word()? as u8);
        let place = self.skip(start, |byte| byte != wanted)?;
        Ok(if self.hardware.memory.load(place)? == [wanted] { place.0 } else { 0 })
    }

    /// The first byte of a string that fails `test`, or else its terminator.
    pub fn skip(&mut self, start: Addr, test: impl Fn(u8) -> bool) -> Result<Addr> {
        Ok(start.plus(self.string_while(start, u64::MAX, test)?.len() as u64))
    }

    /// Tells whether a byte is in the string that the next argument points to.
    pub fn byte_set(&mut self) -> Result<impl Fn(u8) -> bool + use<>> {
        let mut set = [false; 256];
        self.text()?.into_iter().for_each(|byte| set[usize::from(byte)] = true);
        Ok(move |byte| set[usize::from(byte)])
    }

    /// `strtok`, or `strtok_r`, whose caller keeps the place to go on from.
    pub fn strtok(&mut self, is_reentrant: bool) -> Result<u64> {
        let (given, separates) = (self.pointer()?, self.byte_set()?);
        let kept = is_reentrant.then(|| self.pointer()).transpose()?;
        let start = match (given.0, kept) {
            (0, Some(kept)) => Addr(self.load_number(kept, self.word_size())?),
            (0, None) => self.course.next_token,
            _ => given,
        };
        let first = self.skip(start, &separates)?;
        let end = self.skip(first, |byte| !separates(byte))?;
        let mut next = end;
        if self.hardware.memory.load(end)? != [0] {
            self.store(end, &[0])?;
            next = end.plus(1);
        }
        match kept {
            Some(kept) => self.store_number(kept, next.0, self.word_size())?,
            None => self.course.next_token = next,
        }
        Ok(if first == end { 0 } else { first.0 })
    }

    /// Reads a number from the string at `start`, and stores where it ends unless `end` is null.
    /// `read` gives the number and its length.
    fn parse<T>(
        &mut self,
        (start, end): (Addr, Addr),
        read: impl FnOnce(&mut Reader, &[u8]) -> Option<(T, usize)>,
    ) -> Result<Option<T>> {
        let first = self.skip(start, is_space)?;
        let may_belong = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        let text = self.string_while(first, u64::MAX, may_belong)?;
        let found = read(&mut Reader::new(&mut &text[..]), &text);
        if end.0 != 0 {
            let blanks = first.since(start) as usize;
            let length = found.as_ref().map_or(0, |(_, length)| blanks + length);
            self.store_number(end, start.0 + length as u64, self.word_size())?;
        }
        Ok(found.map(|(number, _)| number))
    }

    /// The string, and where to store its end.
    fn places(&mut self, form: Form) -> Result<(Addr, Addr)> {
        Ok((self.pointer()?, if form == Form::Strto { self.pointer()? } else { Addr(0) }))
    }

    pub fn strtol(&mut self, form: Form, size: usize, is_signed: bool) -> Result<u64> {
        let (places, base) =
            (self.places(form)?, if form == Form::Strto { self.int()? } else { 10 });
        let found = self.parse(places, |reader, text| {
            let base = matches!(base, 0 | 2..=36).then_some(base as u32)?;
            let number = reader.integer(base)?;
            let has_bare_prefix =
                base <= 16 && text[reader.consumed - 1].eq_ignore_ascii_case(&b'x');
            Some((number, reader.consumed - usize::from(has_bare_prefix)))
        })?;
        let (number, overflows) = found.unwrap_or_default().clamped(size, is_signed);
        if overflows {
            self.set_errno(Errno::OutOfRange as u64);
        }
        Ok(number)
    }

    pub fn strtod<T: FromStr + Default>(&mut self, form: Form) -> Result<T> {
        let places = self.places(form)?;
        let found = self.parse(places, |reader, text| {
            let number = reader.float()?.parse().ok()?;
            let read = text[..reader.consumed].to_ascii_lowercase();
            let mark = if read.contains(&b'x') { b'p' } else { b'e' };
            let bare_exponent = match read[..] {
                [.., last, b'+' | b'-'] if last == mark => 2,
                _ => usize::from(read.last() == Some(&mark)),
            };
            Some((number, read.len() - bare_exponent))
        });
        Ok(found?.unwrap_or_default())
    }
}
