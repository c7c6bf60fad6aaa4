//! Objects: their formats, forwarders and names.

use std::{cell::Cell, ops::Range};

use sparcwalk_isa::Addr;

use super::{Stuck, Words};
use crate::{
    code_map::{BitField, MachineCode, ObjectMemory, SoftwareStack},
    printable,
};

/// A chain of forwarders or of superclasses that is longer than this is taken for a loop.
const LONGEST_CHAIN: usize = 1 << 12;
/// The most links that one reading of the heap follows. Chains within chains would multiply.
const MOST_LINKS: u64 = 1 << 26;
/// Names are cut to this many bytes.
const LONGEST_NAME: u64 = 80;

/// What an object's body holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Pointers,
    Bytes,
    Method,
    Forwarder,
}

impl Format {
    pub fn of(value: u64, memory: &ObjectMemory) -> Option<Format> {
        let formats = &memory.formats;
        let all = [
            (formats.pointers, Format::Pointers),
            (formats.bytes, Format::Bytes),
            (formats.method, Format::Method),
            (formats.forwarder, Format::Forwarder),
        ];
        all.into_iter().find(|(known, _)| *known == value).map(|(_, format)| format)
    }
}

impl ObjectMemory {
    pub(crate) fn tag_mask(&self) -> u64 {
        (1 << self.tag_bits) - 1
    }
}

/// The heap of a stopped VM.
pub(crate) struct Objects<'a> {
    pub words: Words<'a>,
    pub memory: &'a ObjectMemory,
    pub machine_code: Option<&'a MachineCode>,
    pub heap: Range<Addr>,
    links_left: Cell<u64>,
}

impl<'a> Objects<'a> {
    pub fn new(
        words: Words<'a>,
        memory: &'a ObjectMemory,
        stack: Option<&'a SoftwareStack>,
    ) -> Objects<'a> {
        let machine_code = stack.and_then(|stack| stack.machine_code.as_ref());
        let heap = memory.heap.read(words.target).unwrap_or_default();
        Objects { words, memory, machine_code, heap, links_left: Cell::new(MOST_LINKS) }
    }

    /// Accounts for work that costs as much as following this many links.
    pub fn spend(&self, links: u64) -> Result<(), Stuck> {
        let left = self.links_left.get().checked_sub(links);
        self.links_left.set(left.unwrap_or(0));
        left.map(drop).ok_or(Stuck::TooMany("links between objects"))
    }

    pub fn is_immediate(&self, value: Addr) -> bool {
        value.0 & self.memory.tag_mask() != 0
    }

    pub fn integer(&self, value: Addr) -> Option<i64> {
        let unused = 64 - 8 * self.words.size();
        let signed = (value.0 << unused) as i64 >> unused;
        self.is_immediate(value).then_some(signed >> self.memory.tag_bits)
    }

    pub fn field(&self, object: Addr, field: BitField) -> Result<u64, Stuck> {
        Ok(field.of(self.words.get(object, field.word)?.0))
    }

    /// `None` for an integer, and for what is no object of the heap.
    pub fn format(&self, value: Addr) -> Option<Format> {
        let is_object = !self.is_immediate(value) && self.heap.contains(&value);
        let format = is_object.then(|| self.field(value, self.memory.format))?;
        Format::of(format.ok()?, self.memory)
    }

    pub fn is_forwarded(&self, value: Addr) -> bool {
        self.format(value) == Some(Format::Forwarder)
    }

    /// The addresses of an object's body, without its padding.
    pub fn body(&self, object: Addr) -> Result<Range<Addr>, Stuck> {
        let start = self.words.at(object, self.memory.header_words);
        Ok(start..start.plus(self.field(object, self.memory.bytes)?))
    }

    /// The end of a chain of forwarders.
    pub fn follow(&self, mut value: Addr) -> Result<Addr, Stuck> {
        for _ in 0..LONGEST_CHAIN {
            self.spend(1)?;
            if !self.is_forwarded(value) {
                return Ok(value);
            }
            value = self.words.get(value, self.memory.forward_to)?;
        }
        Err(Stuck::Loop)
    }

    /// A word of an object, followed.
    pub fn slot(&self, object: Addr, word: impl Into<i64>) -> Result<Addr, Stuck> {
        self.follow(self.words.get(object, word)?)
    }

    pub fn special(&self, word: i16) -> Result<Addr, Stuck> {
        self.slot(self.words.operand(&self.memory.special_objects)?, word)
    }

    pub fn is_nil(&self, value: Addr) -> bool {
        self.special(self.memory.nil) == Ok(value)
    }

    pub fn class_of(&self, value: Addr) -> Option<Addr> {
        self.format(value).and_then(|_| self.slot(value, self.memory.class).ok())
    }

    /// A class, and then its superclasses.
    pub fn lineage(&self, class: Option<Addr>) -> impl Iterator<Item = Addr> {
        std::iter::successors(class, |class| self.slot(*class, self.memory.superclass).ok())
            .take_while(|class| self.format(*class).is_some() && !self.is_nil(*class))
            .take(LONGEST_CHAIN)
    }

    /// Every object, by rising address, up to the first that is damaged.
    pub fn all(&self) -> impl Iterator<Item = Addr> {
        let next = |object: &Addr| {
            let end = self.body(*object).ok()?.end.0.checked_next_multiple_of(self.words.size())?;
            Some(Addr(end)).filter(|next| next > object)
        };
        std::iter::successors(Some(self.heap.start), next)
            .take_while(|object| self.format(*object).is_some())
    }

    pub fn text(&self, object: Addr) -> Option<String> {
        let body = self.body(object).ok().filter(|_| self.format(object) == Some(Format::Bytes))?;
        let mut bytes = vec![0; (body.end.since(body.start) as u64).min(LONGEST_NAME) as usize];
        let is_read = self.words.target.read(body.start, &mut bytes);
        is_read.then(|| printable(&String::from_utf8_lossy(&bytes)))
    }

    pub fn class_name(&self, class: Addr) -> Option<String> {
        self.text(self.slot(class, self.memory.class_name).ok()?)
    }

    /// A value in words that do not depend on where it is.
    pub fn describe(&self, value: Addr) -> Option<String> {
        if let Some(integer) = self.integer(value) {
            return Some(integer.to_string());
        }
        match self.format(value)? {
            _ if self.is_nil(value) => Some("nil".to_owned()),
            Format::Pointers => {
                let class = self.class_name(self.class_of(value)?)?;
                let article = if class.starts_with(['A', 'E', 'I', 'O', 'U']) { "an" } else { "a" };
                Some(format!("{article} {class}"))
            }
            Format::Bytes => Some(format!("'{}'", self.text(value)?)),
            Format::Method => self.method_name(value),
            Format::Forwarder => {
                Some(format!("forwarded to {}", self.describe(self.follow(value).ok()?)?))
            }
        }
    }
}
