//! The code that a page shows: source files, and instructions as they were at each step.

use std::{fs, path::Path};

use rustc_hash::FxHashMap;
use serde::Serialize;
use sparcwalk_dumps::{FrameDump, SourceInfo, SourceText};
use sparcwalk_files::read_file;
use sparcwalk_isa::Addr;
use sparcwalk_session::{Grants, Run};
use sparcwalk_walker::{Target, printable};

use crate::{java, narrate::instruction_text};

const BLOCK_WORDS: usize = 16;
const BLOCK_BYTES: u64 = 4 * BLOCK_WORDS as u64;
/// A larger source file is left out, and its code disassembled.
const MOST_SOURCE_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
pub(crate) struct File {
    name: String,
    lines: Vec<String>,
}

/// An instruction: its address, its label, its text, and its file and line.
#[derive(Serialize)]
pub(crate) struct Row(Addr, Option<String>, String, Option<(usize, u32)>);

pub(crate) struct Listing {
    grants: Grants,
    pub files: Vec<File>,
    pub blocks: Vec<Vec<Row>>,
    /// The names of the source files that could not be shown.
    pub unread: Vec<String>,
    file_by_path: FxHashMap<String, Option<usize>>,
    /// Code that changes makes a new block.
    block_by_content: FxHashMap<(Addr, [Option<u32>; BLOCK_WORDS]), usize>,
    line_by_pc: FxHashMap<Addr, Option<(usize, u32)>>,
    modules_version: u64,
}

impl Listing {
    pub fn new(grants: Grants) -> Listing {
        Listing {
            grants,
            files: Vec::new(),
            blocks: Vec::new(),
            unread: Vec::new(),
            file_by_path: FxHashMap::default(),
            block_by_content: FxHashMap::default(),
            line_by_pc: FxHashMap::default(),
            modules_version: 0,
        }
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
        self.follow_modules(run);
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

    fn follow_modules(&mut self, run: &Run<'_>) {
        let version = run.machine.modules_version();
        if std::mem::replace(&mut self.modules_version, version) != version {
            self.forget_addresses();
        }
    }

    /// The file and line of an instruction, if the page has that file.
    pub fn line_at(&mut self, pc: Addr, run: &Run<'_>) -> Option<(usize, u32)> {
        self.follow_modules(run);
        if let Some(known) = self.line_by_pc.get(&pc) {
            return *known;
        }
        let found = run.sources.line(pc).and_then(|line| {
            let file = self.file(run.sources.text(pc)?, &line.file)?;
            (line.line as usize <= self.files[file].lines.len()).then_some((file, line.line))
        });
        self.line_by_pc.insert(pc, found);
        found
    }

    /// The same for a frame. A managed one is placed by its innermost method.
    pub fn line_of(&mut self, frame: &FrameDump, run: &Run<'_>) -> Option<(usize, u32)> {
        if frame.managed.is_none() || run.vm().is_none() {
            return self.line_at(frame.pc.into(), run);
        }
        let (title, source) = match frame.inlined.first() {
            Some(scope) => (&scope.function, scope.source.as_ref()?),
            None => (frame.function.as_ref()?, frame.source.as_ref()?),
        };
        let (name, line) = source.rsplit_once(':').filter(|_| !title.starts_with("java."))?;
        let paths = java::source_paths(title, name, run);
        let path = paths.iter().find(|path| path.is_file()).or(paths.first())?;
        let file =
            self.file(SourceText { path: path.to_string_lossy().into(), contents: None }, name)?;
        line.parse()
            .ok()
            .filter(|line| (1..=self.files[file].lines.len() as u32).contains(line))
            .map(|line| (file, line))
    }

    fn file(&mut self, text: SourceText<'_>, name: &str) -> Option<usize> {
        if let Some(known) = self.file_by_path.get(&text.path) {
            return *known;
        }
        let bytes = match text.contents {
            Some(bytes) => (bytes.len() as u64 <= MOST_SOURCE_BYTES).then(|| bytes.to_vec()),
            None => self.read(Path::new(&text.path)),
        };
        let index = bytes.is_some().then_some(self.files.len());
        match bytes {
            Some(bytes) => self.files.push(File { name: printable(name), lines: lines(&bytes) }),
            None => self.unread.push(printable(name)),
        }
        self.file_by_path.insert(text.path, index);
        index
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.grants.check(path).ok()?;
        fs::metadata(path).ok().filter(|found| found.len() <= MOST_SOURCE_BYTES)?;
        read_file(path).ok()
    }
}

/// Splits where a compiler does: at LF, CRLF or CR.
fn lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let shown = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.trim_start_matches('\u{feff}').lines().map(shown).collect()
}
