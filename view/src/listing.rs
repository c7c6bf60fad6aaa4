//! The code that a page shows: source files, and instructions as they were at each step.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;
use sparcwalk_dumps::{SourceInfo, SourceText};
use sparcwalk_files::read_within;
use sparcwalk_isa::Addr;
use sparcwalk_program::PathAndLine;
use sparcwalk_session::{Grants, Run};
use sparcwalk_walker::{Target, printable};

use crate::{java, narrate::instruction_text};

const BLOCK_WORDS: usize = 16;
const BLOCK_BYTES: u64 = 4 * BLOCK_WORDS as u64;
/// A larger source file is left out, and its code disassembled.
const MOST_SOURCE_BYTES: usize = 1 << 20;

/// A file of the listing, and a line of it.
pub(crate) type Line = (usize, u32);

#[derive(Serialize)]
pub(crate) struct File {
    name: String,
    lines: Vec<String>,
}

/// An instruction: its address, its label, its text, and its file and line.
#[derive(Serialize)]
pub(crate) struct Row(pub Addr, pub Option<String>, pub String, pub Option<Line>);

#[derive(Default)]
pub(crate) struct Listing {
    /// Where source files may be read, if anywhere.
    grants: Option<Grants>,
    pub files: Vec<File>,
    pub blocks: Vec<Vec<Row>>,
    /// The names of the source files that could not be shown.
    unread: Vec<String>,
    /// And of those that are newer than what was compiled from them.
    newer: Vec<String>,
    file_by_path: FxHashMap<String, Option<usize>>,
    /// Code that changes makes a new block.
    block_by_content: FxHashMap<(Addr, [Option<u32>; BLOCK_WORDS]), usize>,
    line_by_pc: FxHashMap<Addr, Option<Line>>,
}

impl Listing {
    pub fn new(grants: Grants) -> Listing {
        Listing { grants: Some(grants), ..Listing::default() }
    }

    /// Forgets what lies at each address, as another program may now.
    pub fn forget_addresses(&mut self) {
        self.block_by_content.clear();
        self.line_by_pc.clear();
    }

    /// The block that holds `pc`, and its neighbours.
    pub fn around(&mut self, pc: Addr, run: &Run<'_>) -> Vec<usize> {
        let start = Addr(pc.0 - pc.0 % BLOCK_BYTES);
        let starts = [start.offset(-(BLOCK_BYTES as i64)), start, start.plus(BLOCK_BYTES)];
        starts.map(|start| self.block(start, run)).into()
    }

    fn block(&mut self, start: Addr, run: &Run<'_>) -> usize {
        let thread = run.machine.thread();
        let address = |index: usize| start.plus(4 * index as u64);
        let words = std::array::from_fn(|index| {
            thread.code_at(address(index)).and(thread.read_u32(address(index)))
        });
        if let Some(known) = self.block_by_content.get(&(start, words)) {
            return *known;
        }
        let row = |pc: Addr| {
            let is_labelled = run.symbols().symbol_at(pc).is_some_and(|it| it.address == pc);
            let routine = || java::routine_at(pc, run).filter(|(_, start)| *start == pc);
            let label = run.symbols().describe(pc).filter(|_| is_labelled);
            let label = label.or_else(|| routine().map(|(name, _)| name));
            Some(Row(pc, label, instruction_text(pc, run)?, self.line_at(pc, run)))
        };
        let rows = (0..BLOCK_WORDS).map(address).filter_map(row).collect();
        self.blocks.push(rows);
        self.block_by_content.insert((start, words), self.blocks.len() - 1);
        self.blocks.len() - 1
    }

    /// The file and line of an instruction, if the page has that file.
    pub fn line_at(&mut self, pc: Addr, run: &Run<'_>) -> Option<Line> {
        if let Some(known) = self.line_by_pc.get(&pc) {
            return *known;
        }
        let found = run.sources.line(pc).and_then(|line| {
            let file = self.file(run.sources.text(pc)?, &line.file, run)?;
            self.checked(file, line.line)
        });
        self.line_by_pc.insert(pc, found);
        found
    }

    /// The file and line of a managed method's `source`, which reads `File.java:12`.
    pub fn java_line(&mut self, title: &str, source: &str, run: &Run<'_>) -> Option<Line> {
        let (name, line) = source.rsplit_once(':').filter(|_| !title.starts_with("java."))?;
        let search = java::SourceSearch::new(title, name, run);
        if !self.file_by_path.contains_key(&search.name) {
            let read = |path| Some((path, self.read(path).filter(|it| search.is_met_by(it))?));
            let found = search.paths.iter().map(PathBuf::as_path).find_map(read);
            let program = Path::new(&run.program().name);
            let built = if search.class_file.is_file() { &search.class_file } else { program };
            found.iter().for_each(|(path, _)| self.note_age(path, built, &search.name));
            self.add_file(search.name.clone(), &search.name, found.map(|(_, bytes)| bytes));
        }
        self.checked(self.file_by_path[&search.name]?, line.parse().ok()?)
    }

    /// The same for a line that debug information names.
    pub fn dwarf_line(&mut self, (path, line): &PathAndLine, run: &Run<'_>) -> Option<Line> {
        let name = path.rsplit(['/', '\\']).next()?;
        let file = self.file(SourceText { path: path.clone(), contents: None }, name, run)?;
        self.checked(file, *line)
    }

    fn checked(&self, file: usize, line: u32) -> Option<Line> {
        (1..=self.files[file].lines.len()).contains(&(line as usize)).then_some((file, line))
    }

    fn file(&mut self, text: SourceText<'_>, name: &str, run: &Run<'_>) -> Option<usize> {
        if let Some(known) = self.file_by_path.get(&text.path) {
            return *known;
        }
        let path = Path::new(&text.path);
        let bytes = match text.contents {
            Some(bytes) => (bytes.len() <= MOST_SOURCE_BYTES).then(|| bytes.to_vec()),
            None => {
                self.read(path).inspect(|_| self.note_age(path, run.program().name.as_ref(), name))
            }
        };
        self.add_file(text.path, name, bytes)
    }

    fn add_file(&mut self, key: String, name: &str, bytes: Option<Vec<u8>>) -> Option<usize> {
        let index = bytes.is_some().then_some(self.files.len());
        match bytes {
            Some(bytes) => self.files.push(File { name: printable(name), lines: lines(&bytes) }),
            None => self.unread.push(printable(name)),
        }
        self.file_by_path.insert(key, index);
        index
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.grants.as_ref()?.check(path).ok()?;
        read_within(path, MOST_SOURCE_BYTES).ok()
    }

    fn note_age(&mut self, source: &Path, built: &Path, name: &str) {
        let [source, built] = [source, built].map(|path| path.metadata().ok()?.modified().ok());
        if source.zip(built).is_some_and(|(source, built)| source > built) {
            self.newer.push(printable(name));
        }
    }

    /// What a reader should know of the source files.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let listed = |names: &[String]| match names {
            [] => None,
            [name] => Some(name.clone()),
            [first, others @ ..] => Some(format!("{first} and {} more", others.len())),
        };
        let unread = listed(&self.unread)
            .map(|it| format!("The source of {it} is not at hand, so it is disassembled."));
        let newer = listed(&self.newer).map(|it| {
            format!(
                "The source of {it} was changed after it was compiled, so its lines may be wrong."
            )
        });
        unread.into_iter().chain(newer)
    }
}

/// Splits where a compiler does: at LF, CRLF or CR.
fn lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let shown = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.trim_start_matches('\u{feff}').lines().map(shown).collect()
}
