//! `getopt` and `getopt_long`. As in glibc, operands may come before options and are moved last.

use sparcwalk_isa::Addr;
use sparcwalk_walker::Symbol;

use crate::{
    call::{Call, Result},
    stdio::STDERR,
};

const UNKNOWN: i64 = b'?' as i64;
const NO_ARGUMENT: u64 = 0;
const REQUIRED_ARGUMENT: u64 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Short,
    /// The first operand ends the options.
    Posix,
    Long,
}

#[derive(Clone, Copy)]
pub(crate) struct Variables {
    optarg: Addr,
    optind: Addr,
    opterr: Addr,
    optopt: Addr,
}

impl Variables {
    /// The program's own definition wins over the library's, which is then not global.
    pub fn find(symbols: &[Symbol]) -> Option<Variables> {
        let find = |name| {
            let named = symbols.iter().filter(|symbol| symbol.name == name);
            named.max_by_key(|symbol| symbol.global).map(|symbol| symbol.address)
        };
        let (optarg, optind) = (find("optarg")?, find("optind")?);
        Some(Variables { optarg, optind, opterr: find("opterr")?, optopt: find("optopt")? })
    }
}

/// What lasts from one call to the next, besides `optind`.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    /// The next letter of an argument that has several.
    letter: Option<Addr>,
    /// The indexes of the operands that have been passed over, rising.
    operands: Vec<u64>,
}

struct Parser<'c, 'a> {
    call: &'c mut Call<'a>,
    variables: Variables,
    count: u64,
    vector: Addr,
    letters: Vec<u8>,
    index: u64,
    optarg: Addr,
}

impl Call<'_> {
    pub fn getopt(&mut self, style: Style) -> Result<i64> {
        let Some(variables) = self.course.layout.getopt else { return Ok(-1) };
        let (count, vector, letters) = (self.int()?.max(0) as u64, self.pointer()?, self.text()?);
        let index = self.load_number(variables.optind, 4)?;
        if index == 0 {
            self.course.options.letter = None;
        }
        let operands = &mut self.course.options.operands;
        operands.truncate(operands.partition_point(|operand| *operand < index));
        let (index, optarg) = (index.max(1), Addr(0));
        let mut parser = Parser { call: self, variables, count, vector, letters, index, optarg };
        let result = parser.next(style)?;
        let Parser { index, optarg, .. } = parser;
        self.store_number(variables.optind, index, 4)?;
        self.store_number(variables.optarg, optarg.0, self.word_size()).map(|()| result)
    }
}

impl Parser<'_, '_> {
    fn slot(&self, index: u64) -> Addr {
        self.vector.plus(index * self.call.word_size() as u64)
    }

    fn argument(&self, index: u64) -> Result<Addr> {
        self.call.load_number(self.slot(index), self.call.word_size()).map(Addr)
    }

    fn next(&mut self, style: Style) -> Result<i64> {
        let mode = self.letters.first().copied().filter(|sign| b"+-".contains(sign));
        self.letters.drain(..usize::from(mode.is_some()));
        if let Some(letter) = self.call.course.options.letter.take() {
            return self.short(letter);
        }
        while self.index < self.count {
            let start = self.argument(self.index)?;
            match &self.call.string_at(start, u64::MAX)?[..] {
                b"--" => {
                    self.index += 1;
                    break;
                }
                [b'-', b'-', name @ ..] if style == Style::Long => {
                    return self.long(name, start.plus(2));
                }
                [b'-', _, ..] => return self.short(start.plus(1)),
                _ if mode == Some(b'-') => {
                    (self.optarg, self.index) = (start, self.index + 1);
                    return Ok(1);
                }
                _ if mode.is_some() || style == Style::Posix => break,
                _ => self.call.course.options.operands.push(self.index),
            }
            self.index += 1;
        }
        self.move_operands_last().map(|()| -1)
    }

    fn move_operands_last(&mut self) -> Result<()> {
        let operands = std::mem::take(&mut self.call.course.options.operands);
        let Some(&first) = operands.first() else { return Ok(()) };
        let passed = first..self.index.min(self.count);
        let options = passed.filter(|index| operands.binary_search(index).is_err());
        let order = options.chain(operands.iter().copied()).map(|index| self.argument(index));
        for (index, argument) in (first..).zip(order.collect::<Result<Vec<_>>>()?) {
            self.call.store_number(self.slot(index), argument.0, self.call.word_size())?;
        }
        self.index -= operands.len() as u64;
        Ok(())
    }

    fn short(&mut self, place: Addr) -> Result<i64> {
        let (letter, rest) = (self.call.load_number(place, 1)? as u8, place.plus(1));
        let is_last = self.call.load_number(rest, 1)? == 0;
        let found = self.letters.iter().position(|known| *known == letter && letter != b':');
        let colons = found.map_or(0, |at| {
            self.letters[at + 1..].iter().take_while(|sign| **sign == b':').count()
        });
        if is_last || colons > 0 {
            self.index += 1;
        } else {
            self.call.course.options.letter = Some(rest);
        }
        let shown = letter as char;
        if found.is_none() {
            return self.refuse(letter.into(), format!("invalid option -- '{shown}'"), false);
        } else if colons > 0 && !is_last {
            self.optarg = rest;
        } else if colons == 1 && !self.take_argument()? {
            let message = format!("option requires an argument -- '{shown}'");
            return self.refuse(letter.into(), message, true);
        }
        Ok(letter.into())
    }

    /// `text` is what follows the two dashes, at `start`.
    fn long(&mut self, text: &[u8], start: Addr) -> Result<i64> {
        let (table, place_of_index) = (self.call.pointer()?, self.call.pointer()?);
        let given = text.split(|byte| *byte == b'=').next().unwrap_or(text);
        self.index += 1;
        let (word, mut matches) = (self.call.word_size(), Vec::new());
        for index in 0.. {
            // A `struct option` is a name, the kind of its argument, a flag and a value.
            let member = |at: u64, size| {
                self.call.load_number(table.plus((4 * index + at) * word as u64), size)
            };
            let name = member(0, word)?;
            if name == 0 {
                break;
            }
            let meaning = [member(1, 4)?, member(2, word)?, member(3, 4)?];
            let name = self.call.string_at(Addr(name), u64::MAX)?;
            if name == given {
                matches = vec![(index, name, meaning)];
                break;
            } else if name.starts_with(given) {
                matches.push((index, name, meaning));
            }
        }
        let shown = |name: &[u8]| format!("'--{}'", String::from_utf8_lossy(name));
        let Some((index, name, meaning @ [kind, flag, value])) = matches.first() else {
            return self.refuse(0, format!("unrecognized option {}", shown(text)), false);
        };
        if matches.iter().any(|(.., other)| other != meaning) {
            let all: Vec<_> = matches.iter().map(|(_, name, _)| shown(name)).collect();
            let (text, all) = (shown(text), all.join(" "));
            let message = format!("option {text} is ambiguous; possibilities: {all}");
            return self.refuse(0, message, false);
        } else if given.len() < text.len() && *kind == NO_ARGUMENT {
            let message = format!("option {} doesn't allow an argument", shown(name));
            return self.refuse(*value, message, false);
        } else if given.len() < text.len() {
            self.optarg = start.plus(given.len() as u64 + 1);
        } else if *kind == REQUIRED_ARGUMENT && !self.take_argument()? {
            let message = format!("option {} requires an argument", shown(name));
            return self.refuse(*value, message, true);
        }
        if place_of_index.0 != 0 {
            self.call.store_number(place_of_index, *index, 4)?;
        }
        match flag {
            0 => Ok((*value as i32).into()),
            _ => self.call.store_number(Addr(*flag), *value, 4).map(|()| 0),
        }
    }

    /// Takes the next argument as the option's own, if there is one.
    fn take_argument(&mut self) -> Result<bool> {
        let is_there = self.index < self.count;
        if is_there {
            self.optarg = self.argument(self.index)?;
            self.index += 1;
        }
        Ok(is_there)
    }

    fn refuse(&mut self, option: u64, message: String, lacks_argument: bool) -> Result<i64> {
        self.call.store_number(self.variables.optopt, option, 4)?;
        let is_quiet = self.letters.starts_with(b":");
        if !is_quiet && self.call.load_number(self.variables.opterr, 4)? != 0 {
            let program = self.call.string_at(self.argument(0)?, u64::MAX)?;
            self.call.put(STDERR, &[&program, &b": "[..], message.as_bytes(), b"\n"].concat())?;
        }
        Ok(if is_quiet && lacks_argument { b':'.into() } else { UNKNOWN })
    }
}
