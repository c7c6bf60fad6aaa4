//! The expected dumps of a scenario, as a `.snap` file holds them.

use std::{borrow::Cow, fmt, str::FromStr};

use sparcwalk_isa::Abi;
use sparcwalk_walker::{FormatError, SymbolTable, require_format};

use crate::{
    StopDump,
    diff::{Change, Extras, Outline, OutlineError},
};

/// The version of the snapshot format.
pub const SNAPSHOT_FORMAT: u32 = 1;

/// Each `step` lengthens a heading, so with no limit a snapshot would grow as their square.
const LONGEST_HEADING: usize = 240;

/// A stop's heading, as a snapshot holds it.
pub fn brief(heading: &str) -> Cow<'_, str> {
    match heading.char_indices().nth(LONGEST_HEADING) {
        Some((end, _)) => format!("{}…", &heading[..end]).into(),
        None => heading.into(),
    }
}

/// The expected dumps of a scenario.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot(pub Outline);

/// Why text is not a snapshot that this release reads.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    /// A later release wrote it.
    #[error(transparent)]
    Newer(FormatError),
    /// No release wrote its format.
    #[error(transparent)]
    Older(FormatError),
    /// It is some other tool's.
    #[error("not a sparcwalk snapshot: it has no `format:` line")]
    Foreign,
    /// A merge conflict begins at this line.
    #[error("line {0} begins a merge conflict")]
    Conflict(usize),
    /// Its lines are no outline.
    #[error(transparent)]
    Damaged(#[from] OutlineError),
}

impl Snapshot {
    /// Whether it holds no dump.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What differs in `new`. Tasks count only if this one has recorded any.
    pub fn changes(&self, new: &Snapshot) -> Vec<Change> {
        match new.0.has_tasks() && !self.0.has_tasks() {
            true => self.0.changes(&new.0.without_tasks()),
            false => self.0.changes(&new.0),
        }
    }

    /// Adds a stop, with the `extras` that it is to hold.
    pub fn add(&mut self, stop: &StopDump, extras: &Extras, symbols: &SymbolTable, abi: Abi) {
        let stop = match brief(&stop.at) {
            Cow::Borrowed(_) => stop,
            Cow::Owned(at) => &StopDump { at, ..stop.clone() },
        };
        self.0.add(stop, extras, Some(symbols), abi);
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "format: {SNAPSHOT_FORMAT}\n{}", self.0)
    }
}

/// A stored heading may have any length.
fn with_brief_headings(text: &str) -> Cow<'_, str> {
    fn heading(line: &str) -> Option<Cow<'_, str>> {
        line.trim_end().strip_prefix("stop: ").map(brief)
    }
    if !text.lines().any(|line| matches!(heading(line), Some(Cow::Owned(_)))) {
        return text.into();
    }
    let shorten = |line| heading(line).map_or(format!("{line}\n"), |it| format!("stop: {it}\n"));
    text.lines().map(shorten).collect::<String>().into()
}

impl FromStr for Snapshot {
    type Err = SnapshotError;

    /// Reads a snapshot, skipping insta's header if there is one.
    fn from_str(text: &str) -> Result<Snapshot, SnapshotError> {
        if text.contains('\r') {
            return text.replace("\r\n", "\n").replace('\r', "\n").parse();
        }
        let format_of = |line: &str| line.trim_end().strip_prefix("format: ")?.parse::<u32>().ok();
        // A merge conflict may hold two.
        let format = text.lines().filter_map(format_of).max().ok_or(SnapshotError::Foreign)?;
        require_format(format, SNAPSHOT_FORMAT).map_err(match format > SNAPSHOT_FORMAT {
            true => SnapshotError::Newer,
            false => SnapshotError::Older,
        })?;
        let text = with_brief_headings(text);
        let mut lines = (1..)
            .zip(text.lines().map(str::trim_end))
            .filter(|(_, line)| !line.is_empty())
            .peekable();
        if let Some((number, _)) = lines.clone().find(|(_, line)| line.starts_with("<<<<<<<")) {
            return Err(SnapshotError::Conflict(number));
        }
        if lines.next_if(|(_, line)| *line == "---").is_some() {
            lines.find(|(_, line)| *line == "---");
        }
        lines.next().and_then(|(_, line)| format_of(line)).ok_or(SnapshotError::Foreign)?;
        Ok(Snapshot(Outline::parse(lines)?))
    }
}
