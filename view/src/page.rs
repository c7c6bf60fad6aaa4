//! Puts a page together: its sources, and the run as compressed JSON.

use std::{ops::RangeInclusive, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde::Serialize;
use serde_json::json;
use sparcwalk_analyses::check::Violation;
use sparcwalk_dumps::Dump;
use sparcwalk_session::Error;
use sparcwalk_walker::{printable, printable_path};

use crate::{Page, listing::Line, moments::Moments};

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(include_str!("page/layout.css"), include_str!("page/panels.css"));
/// A page opened from a file cannot import modules, so these share one scope.
const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/moments.js"),
    include_str!("page/code.js"),
    include_str!("page/ring.js"),
    include_str!("page/path.js"),
    include_str!("page/registers.js"),
    include_str!("page/stack.js"),
    include_str!("page/software.js"),
    include_str!("page/heap.js"),
    include_str!("page/messages.js"),
    include_str!("page/timeline.js"),
    include_str!("page/motion.js"),
    include_str!("page/variables.js"),
    include_str!("page/memory.js"),
    include_str!("page/tabs.js"),
    include_str!("page/main.js"),
    include_str!("page/recorded.js"),
);
const COMPRESSION_LEVEL: u8 = 7;

/// What a page holds besides its moments.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    pub about: Option<&'a str>,
    pub notes: Vec<String>,
    pub misses: Vec<String>,
    /// Each with its moment and its line.
    pub violations: Vec<(usize, Option<Line>, Violation)>,
    pub output: &'a [u8],
}

/// A violation, and the moment at which to show it.
#[derive(Serialize)]
pub struct Flag<'a> {
    moment: u64,
    rule: &'static str,
    source: Option<&'a str>,
    line: Option<Line>,
    message: &'a str,
}

impl Flag<'_> {
    /// `line` is where the listing has it.
    pub fn of(moment: u64, line: Option<Line>, found: &Violation) -> Flag<'_> {
        let source = found.place.source.as_deref().or(found.place.symbol.as_deref());
        Flag { moment, rule: found.rule.name(), source, line, message: &found.message }
    }
}

impl Contents<'_> {
    /// Nothing from the guest reaches the markup but as base64.
    pub fn into_page(self, name: &Path, moments: &mut Moments, steps: RangeInclusive<u64>) -> Page {
        let Contents { about, notes, misses, violations, output } = self;
        let flags = violations.iter().map(|(moment, line, it)| Flag::of(*moment as u64, *line, it));
        // `Run` in `page/types.d.ts`, less its tables.
        let run = json!({
            "title": printable_path(name.file_name().map_or(name, Path::new)),
            "about": about.map(printable),
            "notes": notes,
            "misses": misses,
            "violations": Vec::from_iter(flags),
            "output": BASE64_STANDARD.encode(output),
        });
        let lines = format!("{}\n{}", json!([run, moments.take_tables()]), moments.take_patches());
        let packed = compress_to_vec_zlib(lines.as_bytes(), COMPRESSION_LEVEL);
        let html = TEMPLATE
            .replace("/* STYLE */", STYLE)
            .replace("/* SCRIPT */", SCRIPT)
            .replace("/* RUN */", &BASE64_STANDARD.encode(packed));
        let violations = violations.into_iter().map(|(.., found)| found).collect();
        Page { html, steps, notes, violations, misses, unreached: None }
    }
}

/// Makes a page that has a step for each stop of a dump, with no run and no source behind it.
///
/// A dump with [slots](sparcwalk_dumps::Detail::Slots) also shows the words of its frames.
pub fn view_dump(name: &Path, dump: &Dump) -> Result<Page, Error> {
    let ends = dump.stops.first().zip(dump.stops.last());
    let (first, last) = ends.ok_or_else(|| Error::in_file(name, "it has no stop to show"))?;
    let arch = dump.arch.parse().map_err(|cause| Error::in_file(name, cause))?;
    let mut moments = Moments::default();
    dump.stops.iter().for_each(|stop| moments.add_dump(stop, arch, dump.windows));
    let mut notes: Vec<String> = last.missing_tasks.iter().cloned().collect();
    if let Some(crash) = &last.crash {
        notes.extend(crash.notes.iter().map(|note| printable(note)));
        let lines = printable(&crash.backtrace.join("; "));
        notes.extend((!lines.is_empty()).then(|| format!("The report's own backtrace: {lines}")));
    }
    let contents = Contents { notes, ..Contents::default() };
    Ok(contents.into_page(name, &mut moments, first.step..=last.step))
}
