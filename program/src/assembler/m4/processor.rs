//! What m4 holds as it runs: its macros, its input, its diversions and the text it has handled.

use std::{collections::BTreeMap, rc::Rc};

use rustc_hash::FxHashMap;
use strum::{IntoStaticStr, VariantArray};

use super::input::Input;
use crate::{
    assembler::{
        cause::Cause,
        error::{Diagnostic, Result},
        source::Line,
        texts::Texts,
    },
    limits::{self, M4_CALL_BYTES, REPORTS, SOURCE_BYTES},
};

pub const TEXTBOOK: &str = include_str!("textbook.m4");

#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Builtin {
    Define,
    Undefine,
    Defn,
    Pushdef,
    Popdef,
    Ifdef,
    Ifelse,
    Shift,
    Eval,
    Incr,
    Decr,
    Len,
    Index,
    Substr,
    Translit,
    Include,
    Sinclude,
    Errprint,
    Divert,
    Undivert,
    Divnum,
    Dnl,
    Changequote,
    Changecom,
}

impl Builtin {
    /// Whether its name is plain text unless `(` follows.
    pub fn needs_arguments(self) -> bool {
        use Builtin::*;
        !matches!(self, Divert | Undivert | Divnum | Dnl | Changequote | Changecom)
    }
}

#[derive(Clone)]
pub enum Macro {
    Text(Rc<[u8]>),
    Builtin(Builtin),
}

/// Text, with the line that each stretch of it came from.
#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    pub origins: Vec<(u32, Line)>,
}

impl Output {
    fn push(&mut self, bytes: &[u8], origin: Line) {
        if self.origins.last().is_none_or(|(_, last)| *last != origin) {
            self.origins.push((self.bytes.len() as u32, origin));
        }
        self.bytes.extend(bytes);
    }

    fn append(&mut self, other: Output) {
        let base = self.bytes.len() as u32;
        self.origins.extend(other.origins.into_iter().map(|(at, line)| (base + at, line)));
        self.bytes.extend(other.bytes);
    }
}

pub struct Processor<'a> {
    pub texts: &'a mut Texts,
    warnings: &'a mut Vec<Diagnostic>,
    pub input: Input,
    /// The definitions of each name, the current one last.
    pub macros: FxHashMap<Vec<u8>, Vec<Macro>>,
    pub quotes: [Vec<u8>; 2],
    pub comments: [Vec<u8>; 2],
    pub diversion: i32,
    pub diversions: BTreeMap<i32, Output>,
    /// What `defn` last gave, if that was no text.
    pub copied_builtin: Option<Builtin>,
    /// The text handled for the present call in the named file, and for the whole program.
    pub call_bytes: usize,
    total_bytes: &'a mut usize,
}

impl<'a> Processor<'a> {
    pub fn new(
        texts: &'a mut Texts,
        total_bytes: &'a mut usize,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let named = |it: &Builtin| (<&str>::from(it).into(), vec![Macro::Builtin(*it)]);
        Processor {
            texts,
            warnings,
            input: Input::default(),
            macros: Builtin::VARIANTS.iter().map(named).collect(),
            quotes: [b"`".to_vec(), b"'".to_vec()],
            comments: [b"#".to_vec(), b"\n".to_vec()],
            diversion: 0,
            diversions: BTreeMap::new(),
            copied_builtin: None,
            call_bytes: 0,
            total_bytes,
        }
    }

    pub fn write(&mut self, bytes: &[u8], origin: Line) -> Result<()> {
        if self.diversion >= 0 {
            let output = self.diversions.entry(self.diversion).or_default();
            output.push(bytes, origin);
            if output.bytes.len() > SOURCE_BYTES {
                return Err(self.error(origin, Cause::M4OutputTooLarge));
            }
        }
        Ok(())
    }

    pub fn undivert(&mut self, number: i32) {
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

    /// All that is written, in the order of the diversions.
    pub fn finish(self) -> Output {
        let mut whole = Output::default();
        self.diversions.into_values().for_each(|output| whole.append(output));
        whole
    }

    pub fn quote_each(&self, items: &[Vec<u8>]) -> Vec<u8> {
        let quote = |item: &Vec<u8>| [&self.quotes[0][..], item, &self.quotes[1]].concat();
        items.iter().map(quote).collect::<Vec<_>>().join(&b',')
    }

    pub fn charge(&mut self, bytes: usize, origin: Line) -> Result<()> {
        self.call_bytes += bytes;
        *self.total_bytes += bytes;
        let in_all = limits::m4_bytes(self.texts.original_bytes);
        if self.call_bytes > M4_CALL_BYTES {
            Err(self.runaway(origin, Cause::M4CallTooLarge))
        } else if *self.total_bytes > in_all {
            Err(self.runaway(origin, Cause::M4TooMuchText(in_all)))
        } else {
            Ok(())
        }
    }

    pub fn error(&self, origin: Line, cause: Cause) -> Diagnostic {
        self.texts.span_of(origin).error(cause)
    }

    pub fn runaway(&self, origin: Line, limit: Cause) -> Diagnostic {
        self.error(origin, limit).help(
            "a macro may expand to itself; to define a name again, quote it: define(`name', value)",
        )
    }

    pub fn warn(&mut self, origin: Line, cause: Cause) {
        if self.warnings.len() < REPORTS {
            self.warnings.push(self.error(origin, cause));
        }
    }
}
