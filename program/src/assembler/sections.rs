//! The sections that statements fill.

use rustc_hash::FxHashMap;
use sparcwalk_isa::{Arch, NOP};

use super::{cause::Cause, error::Result, source::Span};
use crate::limits::{CONTENT_BYTES, ZERO_BYTES};

/// `ba,a,pt %xcc` with no displacement.
const SKIP: u32 = 0x3068_0000;

/// Padding that code can run into. On V9, GNU as jumps over a long gap.
pub fn code_padding(gap: u64, arch: Arch) -> Vec<u8> {
    let words = gap as u32 / 4;
    let first = if arch.has_v9_cpu() && words > 2 { SKIP | words } else { NOP };
    let instructions = (0..words).flat_map(|n| if n == 0 { first } else { NOP }.to_be_bytes());
    std::iter::repeat_n(0, gap as usize % 4).chain(instructions).collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub section: SectionId,
    pub offset: u64,
}

/// Which segment a section goes to, in address order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Text,
    ReadOnly,
    WritableText,
    Data,
    Zero,
    /// Debug information, comments and notes.
    NotLoaded,
}

impl Class {
    /// The class that a well-known name implies.
    pub fn of_name(name: &str) -> Class {
        match name.strip_prefix('.').and_then(|name| name.split('.').next()) {
            Some("text" | "init" | "fini") => Class::Text,
            Some("rodata" | "rodata1") => Class::ReadOnly,
            Some("data" | "data1") => Class::Data,
            Some("preinit_array" | "init_array" | "fini_array" | "ctors" | "dtors") => Class::Data,
            Some("bss") => Class::Zero,
            _ => Class::NotLoaded,
        }
    }

    /// The class of a section that is loaded and has bytes.
    pub fn of_flags(is_code: bool, is_writable: bool) -> Class {
        match (is_code, is_writable) {
            (true, true) => Class::WritableText,
            (true, false) => Class::Text,
            (false, true) => Class::Data,
            (false, false) => Class::ReadOnly,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Class::Text | Class::WritableText)
    }

    pub fn has_bytes(self) -> bool {
        !matches!(self, Class::Zero | Class::NotLoaded)
    }
}

/// One subsection of one file.
pub struct Section {
    pub name: String,
    pub class: Class,
    /// Its turn within its segment: subsection 0 of the same name, then its own number.
    pub order: (usize, i64),
    pub alignment: u64,
    pub size: u64,
    /// Empty unless the class has bytes.
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Sections {
    pub all: Vec<Section>,
    pub current: SectionId,
    /// Where `.previous` returns to.
    pub previous: SectionId,
    /// What `.pushsection` saved: the current and previous sections.
    pub stack: Vec<(SectionId, SectionId)>,
    /// The sections of the current file.
    names: FxHashMap<(String, i64), SectionId>,
    content_bytes: u64,
    zero_bytes: u64,
}

impl Sections {
    pub fn begin_file(&mut self) {
        self.names = FxHashMap::default();
        self.stack.clear();
        let [text, ..] = [".text", ".data", ".bss"].map(|name| self.find(name, 0, None));
        (self.current, self.previous) = (text, text);
    }

    /// Finds or makes a section. Its first mention settles its class.
    pub fn find(&mut self, name: &str, subsection: i64, class: Option<Class>) -> SectionId {
        let key = (name.to_owned(), subsection);
        if let Some(id) = self.names.get(&key) {
            return *id;
        }
        let (first, class) = if subsection == 0 {
            (self.all.len(), class.unwrap_or(Class::of_name(name)))
        } else {
            let first = self.find(name, 0, class).0;
            (first, self.all[first].class)
        };
        let id = self.add(name, class);
        self.all[id.0].order = (first, subsection);
        self.names.insert(key, id);
        id
    }

    /// Makes a section that no name leads to.
    pub fn add(&mut self, name: &str, class: Class) -> SectionId {
        let id = SectionId(self.all.len());
        self.all.push(Section {
            name: name.to_owned(),
            class,
            order: (id.0, 0),
            alignment: 1,
            size: 0,
            bytes: Vec::new(),
        });
        id
    }

    pub fn switch(&mut self, section: SectionId) {
        self.previous = std::mem::replace(&mut self.current, section);
    }

    pub fn section(&mut self) -> &mut Section {
        &mut self.all[self.current.0]
    }

    pub fn class(&self) -> Class {
        self.all[self.current.0].class
    }

    pub fn here(&self) -> Place {
        Place { section: self.current, offset: self.all[self.current.0].size }
    }

    /// Appends `count` copies of `pattern`.
    pub fn emit(&mut self, pattern: &[u8], count: u64, span: Span) -> Result<()> {
        let class = self.class();
        if class == Class::Zero && pattern.iter().any(|byte| *byte != 0) {
            return Err(span.error(Cause::DataAmongZeros).help("use `.data` for values"));
        }
        let (total, limit, what) = if class.has_bytes() {
            (&mut self.content_bytes, CONTENT_BYTES, "code and data")
        } else {
            (&mut self.zero_bytes, ZERO_BYTES, "zero-filled space")
        };
        let length = count.saturating_mul(pattern.len() as u64);
        if length > limit as u64 - *total {
            return Err(span.error(Cause::TooManyBytes(limit, what)));
        }
        *total += length;
        let section = self.section();
        section.size += length;
        if class.has_bytes() && length > 0 {
            section.bytes.extend(pattern.repeat(count as usize));
        }
        Ok(())
    }

    /// Raises the section's alignment, and gives the bytes up to the next boundary.
    pub fn gap_to(&mut self, alignment: u64) -> u64 {
        let section = self.section();
        section.alignment = section.alignment.max(alignment);
        section.size.next_multiple_of(alignment) - section.size
    }

    /// Takes zero-filled space at the end of a subsection of the file's `.bss`.
    pub fn reserve(
        &mut self,
        subsection: i64,
        size: u64,
        alignment: u64,
        span: Span,
    ) -> Result<Place> {
        let bss = self.find(".bss", subsection, None);
        let resumed = std::mem::replace(&mut self.current, bss);
        let gap = self.gap_to(alignment);
        let place = Place { section: bss, offset: self.here().offset + gap };
        let reserved = self.emit(&[0], gap.saturating_add(size), span);
        self.current = resumed;
        reserved.map(|()| place)
    }

    /// Overwrites bytes that were emitted as zeros.
    pub fn patch(&mut self, place: Place, bytes: &[u8]) {
        let start = place.offset as usize;
        self.all[place.section.0].bytes[start..start + bytes.len()].copy_from_slice(bytes);
    }
}
