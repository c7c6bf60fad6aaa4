//! Every text of a program: the files named, those that they include, and what tools make of them.

use std::{
    collections::BTreeSet,
    ops::Deref,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use sparcwalk_files::{Granted, Refusal, read_file, size_in_words};
use sparcwalk_walker::printable_path;

use super::source::{Line, SourceFile, Span, Text, count_lines};
use crate::limits::{INCLUDED_BYTES, INCLUDED_FILES, INCLUDED_NAMES, SOURCE_BYTES, SOURCE_LINES};

pub struct Texts {
    all: Vec<Text>,
    bytes: usize,
    lines: usize,
    /// How much of `bytes` the user wrote.
    pub original_bytes: usize,
    pub granted: Granted,
    /// What each name means in each text.
    lookups: FxHashMap<(usize, String), Result<usize, NotIncluded>>,
    /// The files that have been included, by their real paths.
    included: FxHashMap<PathBuf, usize>,
    included_bytes: u64,
    /// Those that the compiler included.
    pub headers: BTreeSet<PathBuf>,
}

/// Why a file is not included.
#[derive(Clone)]
pub struct NotIncluded {
    pub message: String,
    /// Whether there is no such file within reach, as against one that cannot be used.
    pub is_absent: bool,
}

impl NotIncluded {
    fn unusable(cause: impl ToString) -> NotIncluded {
        NotIncluded { message: cause.to_string(), is_absent: false }
    }

    fn absent(cause: &str) -> NotIncluded {
        NotIncluded { message: cause.to_owned(), is_absent: true }
    }
}

impl Deref for Texts {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.all
    }
}

impl Texts {
    pub fn new(granted: Granted) -> Texts {
        Texts {
            all: Vec::new(),
            bytes: 0,
            lines: 0,
            original_bytes: 0,
            granted,
            lookups: FxHashMap::default(),
            included: FxHashMap::default(),
            included_bytes: 0,
            headers: BTreeSet::new(),
        }
    }

    /// Adds a file of the user's.
    pub fn add_file(&mut self, source: &SourceFile) -> Result<usize, String> {
        let bytes = source.text()?;
        let length = bytes.len();
        let file = self.add_made(source.name.clone(), bytes, Vec::new())?;
        self.all[file].is_original = true;
        self.original_bytes += length;
        Ok(file)
    }

    /// Adds the name of an object file, and gives the span that stands for it in errors.
    pub fn add_object(&mut self, name: String, is_original: bool) -> Span {
        let mut text = Text::new(name, Vec::new(), Vec::new());
        (text.is_original, text.is_object) = (is_original, true);
        self.all.push(text);
        Span::of_file(self.all.len() - 1)
    }

    /// Adds what a tool made, with the line that it made each stretch of.
    pub fn add_made(
        &mut self,
        name: String,
        bytes: Vec<u8>,
        origins: Vec<(u32, Line)>,
    ) -> Result<usize, String> {
        self.bytes += bytes.len();
        self.lines += count_lines(&bytes);
        if self.bytes > SOURCE_BYTES || self.lines > SOURCE_LINES {
            let bytes = size_in_words(SOURCE_BYTES);
            return Err(format!("a program has at most {SOURCE_LINES} lines, of {bytes} in all"));
        }
        self.all.push(Text::new(name, bytes, origins));
        Ok(self.all.len() - 1)
    }

    /// The texts, and the real paths of the files that they include.
    pub fn finish(mut self) -> (Vec<Text>, Vec<PathBuf>) {
        self.headers.extend(self.included.into_keys());
        (self.all, self.headers.into_iter().collect())
    }

    /// A line, less the blanks around it.
    pub fn span_of(&self, line: Line) -> Span {
        self.all[line.file].span_of(line)
    }

    /// Reads the file that text `from` names: beside that text, or else in the working directory.
    pub fn include(&mut self, name: &str, from: usize) -> Result<usize, NotIncluded> {
        let key = (from, name.to_owned());
        let found = match self.lookups.get(&key) {
            Some(known) => known.clone(),
            None if self.lookups.len() == INCLUDED_NAMES => Err(NotIncluded::unusable(
                format_args!("a program may look for {INCLUDED_NAMES} names"),
            )),
            None => {
                let found = self.look_for(name, from);
                self.lookups.entry(key).or_insert(found).clone()
            }
        };
        found.map_err(|why| {
            let message = format!("`{name:.100}` cannot be included: {}", why.message);
            NotIncluded { message, ..why }
        })
    }

    fn look_for(&mut self, name: &str, from: usize) -> Result<usize, NotIncluded> {
        let places = [Path::new(&self.all[from].name).with_file_name("").join(name), name.into()];
        let found = places.into_iter().find_map(|path| Some((path.canonicalize().ok()?, path)));
        let (real, path) = found.ok_or_else(|| NotIncluded::absent("there is no such file"))?;
        if let Some(known) = self.included.get(&real) {
            return Ok(*known);
        }
        if !self.granted.covers(&real) {
            return Err(NotIncluded::absent(&format!("it {}", Refusal::Outside)));
        }
        let facts = real.metadata().ok().filter(|facts| facts.is_file());
        let facts = facts.ok_or_else(|| NotIncluded::absent("it is not a file"))?;
        let total = self.included_bytes + facts.len();
        if self.included.len() == INCLUDED_FILES || total > INCLUDED_BYTES as u64 {
            let bytes = size_in_words(INCLUDED_BYTES);
            let limit = format!("a program may include {INCLUDED_FILES} files, of {bytes} in all");
            return Err(NotIncluded::unusable(limit));
        }
        self.included_bytes = total;
        let bytes = read_file(&real).map_err(NotIncluded::unusable)?;
        let file = self.add_file(&SourceFile { name: printable_path(&path), bytes });
        let file = file.map_err(NotIncluded::unusable)?;
        self.included.insert(real, file);
        Ok(file)
    }
}
