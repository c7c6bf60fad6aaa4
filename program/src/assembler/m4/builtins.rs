//! The macros that m4 itself provides.

use std::path::Path;

use super::{Macro, Processor, Result, TEXTBOOK, eval};
use crate::{assembler::source::Line, limits::REPORTS};

/// The longest quote or comment delimiter.
const MAX_DELIMITER_BYTES: usize = 8;

/// What an `include` costs besides its text, since a file takes time to find.
const INCLUDE_BYTES: usize = 1024;

/// What it costs to keep a definition or a diversion, besides its text.
const KEPT_BYTES: usize = 64;

/// A built-in macro, by its name.
#[derive(Clone, Copy)]
pub struct Builtin(pub &'static str);

macro_rules! builtins {
    ($($name:ident)*) => { &[$(Builtin(stringify!($name))),*] };
}

impl Builtin {
    pub const ALL: &[Builtin] = builtins!(
        define undefine defn pushdef popdef ifdef ifelse shift eval incr decr len index substr
        translit include sinclude errprint divert undivert divnum dnl changequote changecom
    );

    /// Whether its name is plain text unless `(` follows.
    pub fn needs_arguments(self) -> bool {
        !matches!(self.0, "divert" | "undivert" | "divnum" | "dnl" | "changequote" | "changecom")
    }
}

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
        if matches!(it.0, "define" | "pushdef" | "divert") {
            self.charge(KEPT_BYTES, origin)?;
        }
        match it.0 {
            "define" | "pushdef" => {
                let copied = self.copied_builtin.take().filter(|_| get(1).is_empty());
                let stack = self.macros.entry(get(0).to_vec()).or_default();
                stack.pop_if(|_| it.0 == "define");
                stack.push(copied.map_or_else(|| Macro::Text(get(1).into()), Macro::Builtin));
            }
            "undefine" => all.iter().for_each(|name| drop(self.macros.remove(name))),
            "popdef" => {
                all.iter().for_each(|name| drop(self.macros.get_mut(name).and_then(Vec::pop)))
            }
            "defn" => match self.macros.get(get(0)).and_then(|it| it.last()) {
                Some(Macro::Text(body)) => return Ok(self.quote_each(&[body.to_vec()])),
                Some(Macro::Builtin(builtin)) => self.copied_builtin = Some(*builtin),
                None => {}
            },
            "ifdef" => {
                let is_defined = self.macros.get(get(0)).is_some_and(|stack| !stack.is_empty());
                return Ok(get(if is_defined { 1 } else { 2 }).to_vec());
            }
            "ifelse" => return Ok(ifelse(all)),
            "shift" => return Ok(self.quote_each(&all[1..])),
            "len" => return Ok(text_of(get(0).len())),
            "index" => {
                return Ok(memchr::memmem::find(get(0), get(1)).map_or(text_of(-1), text_of));
            }
            "translit" => return Ok(translit(get(0), get(1), get(2))),
            "include" | "sinclude" => self.include(get(0), it.0 == "sinclude", origin)?,
            "errprint" => self.warn(String::from_utf8_lossy(&all.join(&b' ')).trim(), origin),
            "divnum" => return Ok(text_of(self.diversion)),
            "dnl" => while self.input.next().is_some_and(|byte| byte != b'\n') {},
            "changequote" | "changecom" => {
                if get(0).len().max(get(1).len()) > MAX_DELIMITER_BYTES {
                    let limit = format!("a delimiter has at most {MAX_DELIMITER_BYTES} bytes");
                    return Err(self.place(origin).error(limit));
                }
                let or = |given: &[u8], usual: &[u8]| {
                    if given.is_empty() { usual } else { given }.to_vec()
                };
                match it.0 {
                    "changecom" => self.comments = [get(0).to_vec(), or(get(1), b"\n")],
                    _ if all.is_empty() => self.quotes = [b"`".to_vec(), b"'".to_vec()],
                    _ => self.quotes = [get(0).to_vec(), or(get(1), b"'")],
                }
            }
            // A comment may well hold a call that makes no sense, so m4 only warns of these.
            name => match self.numeric(name, all) {
                Ok(text) => return Ok(text),
                Err(cause) => self.warn(&format!("m4 skips this `{name}`: {cause}"), origin),
            },
        }
        Ok(Vec::new())
    }

    /// The macros that take numbers.
    fn numeric(&mut self, name: &str, all: &[Vec<u8>]) -> std::result::Result<Vec<u8>, String> {
        let number = |index: usize, usual: i32| match all.get(index).map(|it| it.trim_ascii()) {
            None | Some([]) => Ok(usual),
            Some(text) => {
                let text = String::from_utf8_lossy(text);
                text.parse().map_err(|_| format!("`{text}` is not a number"))
            }
        };
        match name {
            "eval" => {
                return eval::in_radix(eval::evaluate(&all[0])?, number(1, 10)?, number(2, 1)?);
            }
            "incr" => return Ok(text_of(number(0, 0)?.wrapping_add(1))),
            "decr" => return Ok(text_of(number(0, 0)?.wrapping_sub(1))),
            "substr" => {
                let start = usize::try_from(number(1, 0)?).unwrap_or(usize::MAX);
                let length = usize::try_from(number(2, i32::MAX)?).unwrap_or(0);
                return Ok(all[0].iter().skip(start).take(length).copied().collect());
            }
            "divert" => self.diversion = number(0, 0)?,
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

    fn undivert(&mut self, number: i32) {
        if number != 0
            && number != self.diversion
            && let Some(held) = self.diversions.remove(&number)
            && self.diversion >= 0
        {
            // Moving text is work too; the next expansion finds if it has passed the limit.
            *self.total_bytes += held.bytes.len();
            self.diversions.entry(self.diversion).or_default().append(held);
        }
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
            Err(why) if !why.is_absent => return Err(self.place(origin).error(why.message)),
            Err(_) if Path::new(name).file_stem().is_some_and(|stem| stem == "macro_defs") => {
                self.charge(TEXTBOOK.len(), origin)?;
                self.input.push_text(TEXTBOOK.into(), origin);
            }
            Err(_) if is_optional => {}
            Err(why) => return Err(self.place(origin).error(why.message)),
        }
        Ok(())
    }

    fn warn(&mut self, message: &str, origin: Line) {
        if self.warnings.len() < REPORTS {
            self.warnings.push(self.place(origin).error(message));
        }
    }
}
