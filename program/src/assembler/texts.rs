//! Every text of a program: the files named, those that they include, and what tools make of them.

use std::{
    collections::BTreeSet,
    ops::Deref,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use sparcwalk_files::{Granted, Refusal, read_file};
use sparcwalk_walker::printable_path;

use super::{
    cause::{IncludeError, NotIncluded, SourceError},
    source::{Line, SourceFile, Span, Text, count_lines},
};
use crate::limits::{INCLUDED_BYTES, INCLUDED_FILES, INCLUDED_NAMES, SOURCE_BYTES, SOURCE_LINES};

#[derive(Default)]
pub struct Texts {
    all: Vec<Text>,
    bytes: usize,
    lines: usize,
    /// How much of `bytes` the user wrote.
    pub original_bytes: usize,
    pub granted: Granted,
    /// What each name means in each text.
    lookups: FxHashMap<(usize, String), Result<usize, IncludeError>>,
    /// The files that have been included, by their real paths.
    included: FxHashMap<PathBuf, usize>,
    included_bytes: u64,
    /// Those that the compiler included.
    pub headers: BTreeSet<PathBuf>,
}

impl Deref for Texts {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.all
    }
}

impl Texts {
    pub fn new(granted: Granted) -> Texts {
        Texts { granted, ..Texts::default() }
    }

    /// Adds a file of the user's.
    pub fn add_file(&mut self, source: &SourceFile) -> Result<usize, SourceError> {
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
    ) -> Result<usize, SourceError> {
        self.bytes += bytes.len();
        self.lines += count_lines(&bytes);
        if self.bytes > SOURCE_BYTES || self.lines > SOURCE_LINES {
            return Err(SourceError::TooLarge);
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
            None if self.lookups.len() == INCLUDED_NAMES => Err(IncludeError::TooManyNames),
            None => {
                let found = self.look_for(name, from);
                self.lookups.entry(key).or_insert(found).clone()
            }
        };
        found.map_err(|why| NotIncluded { name: name.to_owned(), why })
    }

    fn look_for(&mut self, name: &str, from: usize) -> Result<usize, IncludeError> {
        let places = [Path::new(&self.all[from].name).with_file_name("").join(name), name.into()];
        let found = places.into_iter().find_map(|path| Some((path.canonicalize().ok()?, path)));
        let (real, path) = found.ok_or(IncludeError::NoSuchFile)?;
        if let Some(known) = self.included.get(&real) {
            return Ok(*known);
        }
        if !self.granted.covers(&real) {
            return Err(IncludeError::Refused(Refusal::Outside));
        }
        let facts = real.metadata().ok().filter(|facts| facts.is_file());
        let facts = facts.ok_or(IncludeError::Refused(Refusal::NotAFile))?;
        let total = self.included_bytes + facts.len();
        if self.included.len() == INCLUDED_FILES || total > INCLUDED_BYTES as u64 {
            return Err(IncludeError::TooManyFiles);
        }
        self.included_bytes = total;
        let bytes = read_file(&real).map_err(|error| IncludeError::Unreadable(error.into()))?;
        let file = self.add_file(&SourceFile { name: printable_path(&path), bytes })?;
        self.included.insert(real, file);
        Ok(file)
    }
}
