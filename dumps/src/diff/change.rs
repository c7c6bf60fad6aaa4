use std::fmt;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// One difference, however many frames and stops show it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    /// What sort of difference it is.
    pub kind: ChangeKind,
    /// The function whose frame it concerns, if it concerns one.
    pub function: Option<String>,
    /// What differs, such as `frame`, `variable table` or `bci`.
    pub subject: String,
    /// How, as the rest of a sentence about the subject.
    pub message: String,
    /// For a size, by how many bytes it grew; negative if it shrank.
    pub bytes: Option<i64>,
    /// The stops that show it, each with its thread unless that is the running one.
    pub stops: Vec<String>,
}

/// The sorts of difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Only the new side has the subject.
    Added,
    /// Only the old side has it.
    Gone,
    /// Its size differs.
    Resized,
    /// It lives in another slot or register.
    Moved,
    /// Its function has another name.
    Renamed,
    /// Any other fact about it differs.
    Changed,
}

impl Change {
    /// A difference that concerns no function and no stop.
    pub fn new(kind: ChangeKind, subject: impl Into<String>, message: impl Into<String>) -> Change {
        let (subject, message) = (subject.into(), message.into());
        Change { kind, function: None, subject, message, bytes: None, stops: Vec::new() }
    }

    pub(super) fn changed(subject: &str, old: &str, new: &str) -> Change {
        Change::new(ChangeKind::Changed, subject, format!("was {old}, and is now {new}"))
    }

    /// `None` if the sizes are the same.
    pub(super) fn of_size(subject: &str, old: Option<u64>, new: Option<u64>) -> Option<Change> {
        let shown = |size: Option<u64>| size.map_or("unknown".to_owned(), |n| format!("{n} bytes"));
        let mut change = Change::new(ChangeKind::Resized, subject, "");
        match (old, new) {
            _ if old == new => return None,
            (Some(old), Some(new)) => {
                let verb = if new > old { "grew" } else { "shrank" };
                change.message =
                    format!("{verb} by {} bytes, from {old} to {new}", old.abs_diff(new));
                change.bytes = (i128::from(new) - i128::from(old)).try_into().ok();
            }
            _ => change.message = format!("size was {}, and is now {}", shown(old), shown(new)),
        }
        Some(change)
    }

    /// The first of its stops, and how many others there are.
    pub fn stops_in_brief(&self) -> Option<String> {
        let (first, others) = self.stops.split_first()?;
        Some(if others.is_empty() {
            first.clone()
        } else {
            format!("{first} and {} more", others.len())
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            ChangeKind::Added => "+ ",
            ChangeKind::Gone => "- ",
            _ => "~ ",
        })?;
        if let Some(function) = &self.function {
            write!(f, "{function}: ")?;
        }
        write!(f, "{} {}", self.subject, self.message)?;
        self.stops_in_brief().map_or(Ok(()), |stops| write!(f, " (at {stops})"))
    }
}

/// Past this many differences between two outlines, the rest are only said to exist.
const MOST_CHANGES: usize = 100_000;

/// Gathers differences, so that each is reported once.
#[derive(Default)]
pub(super) struct Findings {
    /// Where the comparison stands.
    pub stop: Option<String>,
    pub function: Option<String>,
    /// Each with whether it is a mere shift, and the stops that show it.
    found: IndexMap<(Change, bool), IndexSet<String>>,
    /// The functions whose frames have gained or lost bytes.
    reshaped: FxHashSet<Option<String>>,
    is_overfull: bool,
}

impl Findings {
    pub fn add(&mut self, change: Change) {
        self.insert(change, false);
    }

    /// Adds a difference that pushes the frame's other slots aside.
    pub fn add_cause(&mut self, change: Change) {
        self.reshaped.insert(self.function.clone());
        self.add(change);
    }

    /// Adds a move that is reported only if no cause explains it.
    pub fn add_shift(&mut self, change: Change) {
        self.insert(change, true);
    }

    fn insert(&mut self, change: Change, is_shift: bool) {
        let key = (Change { function: self.function.clone(), ..change }, is_shift);
        if self.found.len() == MOST_CHANGES && !self.found.contains_key(&key) {
            self.is_overfull = true;
        } else {
            self.found.entry(key).or_default().extend(self.stop.clone());
        }
    }

    pub fn into_changes(self) -> Vec<Change> {
        let rest = self.is_overfull.then(|| {
            let message = format!("past the limit of {MOST_CHANGES} are left out");
            Change::new(ChangeKind::Changed, "differences", message)
        });
        (self.found.into_iter())
            .filter(|((change, is_shift), _)| {
                !(*is_shift && self.reshaped.contains(&change.function))
            })
            .map(|((change, _), stops)| Change { stops: stops.into_iter().collect(), ..change })
            .chain(rest)
            .collect()
    }
}
