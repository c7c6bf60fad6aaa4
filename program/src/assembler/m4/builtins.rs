//! The macros that m4 itself provides.

use std::path::Path;

use super::{
    eval,
    processor::{Builtin, Macro, Processor, TEXTBOOK},
};
use crate::{
    assembler::{
        cause::{Cause, IncludeError, NumberError},
        error::Result,
        source::Line,
    },
    limits::M4_DELIMITER_BYTES,
};

/// What an `include` costs besides its text, since a file takes time to find.
const INCLUDE_BYTES: usize = 1024;

/// What it costs to keep a definition or a diversion, besides its text.
const KEPT_BYTES: usize = 64;

fn text_of(number: impl ToString) -> Vec<u8> {
    number.to_string().into_bytes()
}

/// The bytes of a set in which `a-z` is a range.
fn spelled_out(mut set: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Past the first few ranges, every byte has been named.
    while bytes.len() < 1024 {
        set = match (bytes.last().copied(), set) {
            (Some(from), [b'-', to, rest @ ..]) if from <= *to => {
                bytes.extend((from..=*to).skip(1));
                rest
            }
            (Some(from), [b'-', to, rest @ ..]) => {
                bytes.extend((*to..from).rev());
                rest
            }
            (_, [byte, rest @ ..]) => {
                bytes.push(*byte);
                rest
            }
            (_, []) => break,
        };
    }
    bytes
}

fn translit(text: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let to = spelled_out(to);
    let mut table: [Option<u8>; 256] = std::array::from_fn(|byte| Some(byte as u8));
    for (index, byte) in spelled_out(from).into_iter().enumerate().rev() {
        table[usize::from(byte)] = to.get(index).copied();
    }
    text.iter().filter_map(|byte| table[usize::from(*byte)]).collect()
}

fn ifelse(arguments: &[Vec<u8>]) -> Vec<u8> {
    let mut rest = arguments;
    while let [left, right, then, others @ ..] = rest {
        match others {
            _ if left == right => return then.clone(),
            [otherwise] | [otherwise, _] => return otherwise.clone(),
            _ => rest = others,
        }
    }
    Vec::new()
}

impl Processor<'_> {
    pub(super) fn builtin(
        &mut self,
        it: Builtin,
        all: &[Vec<u8>],
        origin: Line,
    ) -> Result<Vec<u8>> {
        let get = |index: usize| all.get(index).map_or(&[][..], Vec::as_slice);
        if matches!(it, Builtin::Define | Builtin::Pushdef | Builtin::Divert) {
            self.charge(KEPT_BYTES, origin)?;
        }
        match it {
            Builtin::Define | Builtin::Pushdef => {
                let copied = self.copied_builtin.take().filter(|_| get(1).is_empty());
                let stack = self.macros.entry(get(0).to_vec()).or_default();
                stack.pop_if(|_| it == Builtin::Define);
                stack.push(copied.map_or_else(|| Macro::Text(get(1).into()), Macro::Builtin));
            }
            Builtin::Undefine => all.iter().for_each(|name| drop(self.macros.remove(name))),
            Builtin::Popdef => {
                all.iter().for_each(|name| drop(self.macros.get_mut(name).and_then(Vec::pop)))
            }
            Builtin::Defn => match self.macros.get(get(0)).and_then(|it| it.last()) {
                Some(Macro::Text(body)) => return Ok(self.quote_each(&[body.to_vec()])),
                Some(Macro::Builtin(builtin)) => self.copied_builtin = Some(*builtin),
                None => {}
            },
            Builtin::Ifdef => {
                let is_defined = self.macros.get(get(0)).is_some_and(|stack| !stack.is_empty());
                return Ok(get(if is_defined { 1 } else { 2 }).to_vec());
            }
            Builtin::Ifelse => return Ok(ifelse(all)),
            Builtin::Shift => return Ok(self.quote_each(&all[1..])),
            Builtin::Len => return Ok(text_of(get(0).len())),
            Builtin::Index => {
                return Ok(memchr::memmem::find(get(0), get(1)).map_or(text_of(-1), text_of));
            }
            Builtin::Translit => return Ok(translit(get(0), get(1), get(2))),
            Builtin::Include | Builtin::Sinclude => {
                self.include(get(0), it == Builtin::Sinclude, origin)?
            }
            Builtin::Errprint => {
                let text = String::from_utf8_lossy(&all.join(&b' ')).trim().to_owned();
                self.warn(origin, Cause::FromSource(text));
            }
            Builtin::Divnum => return Ok(text_of(self.diversion)),
            Builtin::Dnl => while self.input.next().is_some_and(|byte| byte != b'\n') {},
            Builtin::Changequote | Builtin::Changecom => {
                if get(0).len().max(get(1).len()) > M4_DELIMITER_BYTES {
                    return Err(self.error(origin, Cause::M4DelimiterTooLong));
                }
                let or = |given: &[u8], usual: &[u8]| {
                    if given.is_empty() { usual } else { given }.to_vec()
                };
                match it {
                    Builtin::Changecom => self.comments = [get(0).to_vec(), or(get(1), b"\n")],
                    _ if all.is_empty() => self.quotes = [b"`".to_vec(), b"'".to_vec()],
                    _ => self.quotes = [get(0).to_vec(), or(get(1), b"'")],
                }
            }
            // A comment may well hold a call that makes no sense, so m4 only warns of these.
            _ => match self.numeric(it, all) {
                Ok(text) => return Ok(text),
                Err(cause) => self.warn(origin, Cause::M4Skipped(it.into(), cause)),
            },
        }
        Ok(Vec::new())
    }

    /// The macros that take numbers.
    fn numeric(&mut self, it: Builtin, all: &[Vec<u8>]) -> Result<Vec<u8>, NumberError> {
        let number = |index: usize, usual: i32| match all.get(index).map(|it| it.trim_ascii()) {
            None | Some([]) => Ok(usual),
            Some(text) => {
                let text = String::from_utf8_lossy(text);
                text.parse().map_err(|_| NumberError::NotANumber(text.into()))
            }
        };
        match it {
            Builtin::Eval => {
                return eval::in_radix(eval::evaluate(&all[0])?, number(1, 10)?, number(2, 1)?);
            }
            Builtin::Incr => return Ok(text_of(number(0, 0)?.wrapping_add(1))),
            Builtin::Decr => return Ok(text_of(number(0, 0)?.wrapping_sub(1))),
            Builtin::Substr => {
                let start = usize::try_from(number(1, 0)?).unwrap_or(usize::MAX);
                let length = usize::try_from(number(2, i32::MAX)?).unwrap_or(0);
                return Ok(all[0].iter().skip(start).take(length).copied().collect());
            }
            Builtin::Divert => self.diversion = number(0, 0)?,
            _ if all.is_empty() => {
                let held: Vec<i32> = self.diversions.keys().copied().collect();
                held.into_iter().for_each(|held| self.undivert(held));
            }
            _ => {
                for index in 0..all.len() {
                    self.undivert(number(index, 0)?);
                }
            }
        }
        Ok(Vec::new())
    }

    fn include(&mut self, name: &[u8], is_optional: bool, origin: Line) -> Result<()> {
        let name = String::from_utf8_lossy(name);
        let name = name.trim().trim_matches('"');
        self.charge(INCLUDE_BYTES, origin)?;
        match self.texts.include(name, origin.file) {
            Ok(file) => {
                self.charge(self.texts[file].bytes.len(), origin)?;
                self.input.push_file(self.texts[file].bytes[..].into(), file);
            }
            Err(it) if !matches!(it.why, IncludeError::NoSuchFile | IncludeError::Refused(_)) => {
                return Err(self.error(origin, it.into()));
            }
            Err(_) if Path::new(name).file_stem().is_some_and(|stem| stem == "macro_defs") => {
                self.charge(TEXTBOOK.len(), origin)?;
                self.input.push_text(TEXTBOOK.into(), origin);
            }
            Err(_) if is_optional => {}
            Err(it) => return Err(self.error(origin, it.into())),
        }
        Ok(())
    }
}
