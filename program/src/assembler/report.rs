//! Shows errors and warnings with the lines that the user wrote.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{
    error::Diagnostic,
    source::{Line, Span, Text, printable},
};
use crate::limits::REPORTS;

/// How much of a long line is shown on either side of the start of an error.
const CONTEXT_BYTES: usize = 160;
const MAX_MESSAGE_BYTES: usize = 300;

/// Why source does not assemble: one or more errors, each with its line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct AssemblyError {
    reports: Vec<Report>,
}

/// One error or warning.
#[derive(Clone, Debug)]
pub struct AssemblyNote<'a> {
    /// Its file and line, if one is to blame.
    pub place: Option<(&'a str, u32)>,
    /// What comes before the words at fault in that line, and those words. Tabs are spaces.
    pub marked: [&'a str; 2],
    /// What is wrong.
    pub message: &'a str,
    /// What explains it, or would mend it.
    pub hints: Vec<String>,
}

#[derive(Clone, Debug)]
struct Report {
    message: String,
    help: Option<String>,
    /// What m4 or a compiler made of the line.
    made: Option<String>,
    excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug)]
struct Excerpt {
    file: String,
    line: u32,
    text: String,
    marked: Range<usize>,
    note: Option<&'static str>,
}

fn bytes_of(texts: &[Text], span: Span) -> &[u8] {
    &texts[span.file as usize].bytes[span.start as usize..span.end as usize]
}

/// The line that holds `span`, and the line that the user wrote for it.
fn lines_of(texts: &[Text], span: Span) -> [Span; 2] {
    let file = span.file as usize;
    let own = Line { file, number: texts[file].line_of(span.start) };
    [own, span.origin(texts)].map(|line| texts[line.file].span_of(line))
}

/// Where the user wrote what lies at `span`: the same words if they are there, or else the line.
fn as_written(texts: &[Text], span: Span) -> Span {
    let [own, written] = lines_of(texts, span);
    let offset = match bytes_of(texts, own) == bytes_of(texts, written) {
        _ if own == written => return span,
        true => Some(span.start.clamp(own.start, own.end) - own.start),
        false => memchr::memmem::find(bytes_of(texts, written), bytes_of(texts, span))
            .map(|at| at as u32),
    };
    offset.map_or(written, |offset| {
        let start = written.start + offset;
        Span { start, end: written.end.min(start + span.end - span.start), ..written }
    })
}

impl Excerpt {
    fn new(texts: &[Text], span: Span, note: Option<&'static str>) -> Excerpt {
        let span = as_written(texts, span);
        let source = &texts[span.file as usize];
        let line = source.line_of(span.start);
        let (whole, start) = (source.line_range(line), span.start as usize);
        let first = whole.start.max(start.saturating_sub(CONTEXT_BYTES));
        let last = whole.end.min(start + CONTEXT_BYTES);
        let end = last.min(span.end as usize);
        let [before, marked, after] =
            [first..start, start..end, end..last].map(|range| printable(&source.bytes[range]));
        Excerpt {
            file: printable(source.name.as_bytes()),
            line,
            text: format!("{before}{marked}{after}"),
            marked: before.len()..before.len() + marked.len(),
            note,
        }
    }

    fn snippet(&self) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        let kind = self.note.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
        Snippet::source(&self.text)
            .path(&self.file)
            .line_start(self.line as usize)
            .annotation(kind.span(self.marked.clone()).label(self.note))
    }
}

fn clipped(message: &str) -> String {
    printable(&message.as_bytes()[..message.len().min(MAX_MESSAGE_BYTES)])
}

impl AssemblyError {
    pub(super) fn of_file(name: &str, cause: impl std::error::Error) -> AssemblyError {
        let whole = format!("cannot assemble {}: {cause}", printable(name.as_bytes()));
        let lines: Vec<_> = whole.lines().take(5 * REPORTS).map(clipped).collect();
        let report =
            Report { message: lines.join("\n"), help: None, made: None, excerpts: Vec::new() };
        AssemblyError { reports: vec![report] }
    }

    pub(super) fn new(texts: &[Text], diagnostics: Vec<Diagnostic>) -> AssemblyError {
        let names: Vec<_> =
            texts.iter().filter(|text| text.is_original).map(|text| text.name.as_str()).collect();
        let names = printable(names.join(", ").as_bytes());
        let object_at = |span: Span| {
            let text = &texts[span.file as usize];
            text.is_object.then(|| clipped(&text.name))
        };
        let report = |Diagnostic { span, cause, help, related }| Report {
            message: match span.map_or(Some(names.clone()), object_at) {
                Some(name) => format!("{name}: {}", clipped(&cause.to_string())),
                None => clipped(&cause.to_string()),
            } + &related
                .and_then(|(span, note)| Some(format!("\n{}: {note}", object_at(span)?)))
                .unwrap_or_default(),
            help: help.as_deref().map(clipped),
            made: span.and_then(|span| {
                let [own, written] = lines_of(texts, span).map(|line| bytes_of(texts, line));
                let shown =
                    || clipped(&format!("the line becomes `{}`", String::from_utf8_lossy(own)));
                (own != written).then(shown)
            }),
            excerpts: (span.map(|span| (span, None)).into_iter())
                .chain(related.map(|(span, note)| (span, Some(note))))
                .filter(|(span, _)| object_at(*span).is_none())
                .map(|(span, note)| Excerpt::new(texts, span, note))
                .collect(),
        };
        AssemblyError {
            reports: Diagnostic::first_few(diagnostics).into_iter().map(report).collect(),
        }
    }

    /// Each error, for an editor to show in place.
    pub fn notes(&self) -> Vec<AssemblyNote<'_>> {
        let notes = self.reports.iter().map(|report| {
            let excerpt = report.excerpts.first();
            let related = report
                .excerpts
                .iter()
                .filter_map(|it| Some(format!("line {}: {}", it.line, it.note?)));
            AssemblyNote {
                place: excerpt.map(|it| (it.file.as_str(), it.line)),
                marked: excerpt.map_or(["", ""], |it| {
                    [&it.text[..it.marked.start], &it.text[it.marked.clone()]]
                }),
                message: &report.message,
                hints: related.chain(report.made.clone()).chain(report.help.clone()).collect(),
            }
        });
        notes.collect()
    }

    /// Every error with its source line, each starting with `error:`.
    pub fn render(&self, colour: bool) -> String {
        self.render_as(Level::ERROR, colour)
    }

    fn render_as(&self, level: Level<'static>, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let render = |report: &Report| {
            let (title, more) = report.message.split_once('\n').unwrap_or((&report.message, ""));
            let group = Group::with_title(level.clone().primary_title(title))
                .elements(more.lines().map(|line| Level::NOTE.no_name().message(line)))
                .elements(report.excerpts.iter().map(Excerpt::snippet))
                .elements(report.made.iter().map(|made| Level::NOTE.message(made)))
                .elements(report.help.iter().map(|help| Level::HELP.message(help)));
            renderer.render(&[group])
        };
        self.reports.iter().map(render).collect::<Vec<_>>().join("\n\n")
    }
}

/// What assembles, though it looks wrong.
#[derive(Clone, Debug)]
pub struct Warnings(AssemblyError);

impl Warnings {
    pub(super) fn new(texts: &[Text], diagnostics: Vec<Diagnostic>) -> Warnings {
        Warnings(AssemblyError::new(texts, diagnostics))
    }

    /// Each, for an editor to show in place.
    pub fn notes(&self) -> Vec<AssemblyNote<'_>> {
        self.0.notes()
    }

    /// Each with its source line, starting with `warning:`; `None` if there are none.
    pub fn render(&self, colour: bool) -> Option<String> {
        (!self.0.reports.is_empty()).then(|| self.0.render_as(Level::WARNING, colour))
    }
}
