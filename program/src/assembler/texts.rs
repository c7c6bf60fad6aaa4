//! Every text of a program: the files named, those that they include, and what tools make of them.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;
use sparcwalk_frames::printable_path;

use super::source::{Line, SourceFile, Span, Text};
use crate::read_file;

const MAX_INCLUDED_FILES: usize = 200;
const MAX_INCLUDED_BYTES: u64 = 8 << 20;

pub struct Texts {
    all: Vec<Text>,
    /// The folders from which files may be included, with no link in their paths.
    folders: Vec<PathBuf>,
    /// The files that have been included, by their real paths.
    included: FxHashMap<PathBuf, usize>,
    included_bytes: u64,
}

impl Deref for Texts {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.all
    }
}

impl Texts {
    pub fn new(folders: &[PathBuf]) -> Texts {
        let folders = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Texts { all: Vec::new(), folders, included: FxHashMap::default(), included_bytes: 0 }
    }

    pub fn add(&mut self, text: Text) -> usize {
        self.all.push(text);
        self.all.len() - 1
    }

    pub fn into_vec(self) -> Vec<Text> {
        self.all
    }

    /// A line, less the blanks around it.
    pub fn span_of(&self, line: Line) -> Span {
        self.all[line.file].span_of(line)
    }

    /// Reads the file that text `from` names: beside that text, or else in the working directory.
    pub fn include(&mut self, name: &str, from: usize) -> Result<usize, String> {
        let refuse = |cause: &str| format!("`{name}` cannot be included: {cause}");
        let places = [Path::new(&self.all[from].name).with_file_name("").join(name), name.into()];
        let found = places.into_iter().find_map(|path| Some((path.canonicalize().ok()?, path)));
        let (real, path) = found.ok_or_else(|| refuse("there is no such file"))?;
        if let Some(known) = self.included.get(&real) {
            return Ok(*known);
        }
        if !self.folders.iter().any(|folder| real.starts_with(folder)) {
            return Err(refuse(
                "it is outside the working directory and the folders named; grant it with --allow",
            ));
        }
        let facts = real.metadata().ok().filter(|facts| facts.is_file());
        let total = self.included_bytes + facts.ok_or_else(|| refuse("it is not a file"))?.len();
        if self.included.len() == MAX_INCLUDED_FILES || total > MAX_INCLUDED_BYTES {
            return Err(refuse("a program may include 200 files, of 8 MiB in all"));
        }
        self.included_bytes = total;
        let bytes = read_file(&real).map_err(|error| refuse(&error.to_string()))?;
        let text = Text::new(&SourceFile { name: printable_path(&path), bytes });
        let file = self.add(text.map_err(refuse)?);
        self.included.insert(real, file);
        Ok(file)
    }
}
