//! From addresses to source lines and back.

use sparcwalk_dumps::{FrameValues, SourceInfo, SourceLine, SourceScope, SourceText};
use sparcwalk_isa::Addr;

use super::source::{Line, Span, Text, printable};

/// The source line of each assembled instruction.
#[derive(Clone, Debug)]
pub struct SourceMap {
    texts: Vec<Text>,
    /// Every instruction, sorted.
    by_address: Vec<(Addr, Line)>,
    /// The first instruction of each run from one line, sorted.
    by_line: Vec<(Line, Addr)>,
}

fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

impl SourceMap {
    pub(super) fn new(texts: Vec<Text>, code: Vec<(Addr, Span)>) -> SourceMap {
        let locate = |(address, span)| (address, Span::origin(span, &texts));
        let mut by_address: Vec<_> = code.into_iter().map(locate).collect();
        by_address.sort_unstable();
        let runs = by_address.chunk_by(|a, b| a.1 == b.1);
        let mut by_line: Vec<_> = runs.map(|run| (run[0].1, run[0].0)).collect();
        by_line.sort_unstable();
        SourceMap { texts, by_address, by_line }
    }

    /// The first instruction of a line, once for each copy that `.rept` or `.irp` made of it.
    /// Folders in `file` are ignored.
    pub fn addresses_of_line(&self, file: &str, line: u32) -> Vec<Addr> {
        let named = |index: &usize| file_name(&self.texts[*index].name) == file_name(file);
        let addresses = (0..self.texts.len()).filter(named).flat_map(|file| {
            let wanted = Line { file, number: line };
            let first = self.by_line.partition_point(|(line, _)| *line < wanted);
            self.by_line[first..].iter().take_while(move |(line, _)| *line == wanted)
        });
        addresses.map(|(_, address)| *address).collect()
    }

    /// The line that the instruction at `pc` came from, trimmed and safe to print.
    pub fn line_text(&self, pc: Addr) -> Option<String> {
        let line = self.line_at(pc)?;
        let text = &self.texts[line.file];
        Some(printable(text.bytes[text.line_range(line.number)].trim_ascii()))
    }

    fn line_at(&self, pc: Addr) -> Option<Line> {
        let found = self.by_address.binary_search_by_key(&(pc.0 & !3), |(address, _)| address.0);
        found.ok().map(|index| self.by_address[index].1)
    }
}

impl SourceInfo for SourceMap {
    fn line(&self, pc: Addr) -> Option<SourceLine> {
        let line = self.line_at(pc)?;
        let file = printable(file_name(&self.texts[line.file].name).as_bytes());
        Some(SourceLine { file, line: line.number })
    }

    fn text(&self, pc: Addr) -> Option<SourceText<'_>> {
        let text = &self.texts[self.line_at(pc)?.file];
        Some(SourceText { path: text.name.clone(), contents: Some(&text.bytes) })
    }

    fn scopes(&self, _: Addr, _: &dyn FrameValues) -> Vec<SourceScope> {
        Vec::new()
    }
}
