//! Compares two dumps, two snapshots or two folders of them.

use std::{
    collections::BTreeSet,
    fmt,
    fs::File,
    path::{Path, PathBuf},
};

use serde::Serialize;
use sparcwalk_dumps::{
    DUMP_FILE_LIMIT, Dump, Snapshot, SnapshotError,
    diff::{Change, ChangeKind, Extras, Outline},
};
use sparcwalk_session::{Error, read_text};
use sparcwalk_walker::printable_path;

use crate::suite::{files_under, has_ending, is_scenario};

/// The version of the format of [`Diff`] as JSON.
pub const DIFF_FORMAT: u32 = 1;

/// What differs between two files or folders.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    format: u32,
    /// The differences, by file and then by stop.
    pub changes: Vec<FileChange>,
}

/// A difference, and where it was found.
#[derive(Clone, Debug, Serialize)]
pub struct FileChange {
    /// When folders are compared, the file's path within them.
    pub file: Option<String>,
    /// The difference.
    #[serde(flatten)]
    pub change: Change,
}

impl Diff {
    /// Compares `new` with `old`. `extras` apply to dumps; a snapshot holds what its scenario asked.
    pub fn of(old: &Path, new: &Path, extras: &Extras) -> Result<Diff, Error> {
        let sort = |path: &Path| -> Result<_, Error> {
            let is_folder = path.metadata().map_err(|error| Error::in_file(path, error))?.is_dir();
            Ok((is_folder, !is_folder && is_snapshot(path)))
        };
        let changes = match (sort(old)?, sort(new)?) {
            (old, other) if old != other => {
                return Err(Error::in_file(new, "give two dumps, two snapshots or two folders"));
            }
            ((true, _), _) => compare_folders(old, new, extras)?,
            _ => {
                let changes = outline(old, extras)?.changes(&outline(new, extras)?);
                changes.into_iter().map(|change| FileChange { file: None, change }).collect()
            }
        };
        Ok(Diff { format: DIFF_FORMAT, changes })
    }

    /// A table for a pull request.
    pub fn markdown(&self) -> String {
        if self.changes.is_empty() {
            return "No frame has changed.\n".to_owned();
        }
        let skipped = usize::from(self.changes[0].file.is_none());
        let row = |cells: [&str; 5]| format!("| {} |\n", cells[skipped..].join(" | "));
        let mut table = row(["File", "Function", "What", "Change", "Stop"]) + &row(["---"; 5]);
        for FileChange { file, change } in &self.changes {
            let (subject, message) = (Some(change.subject.clone()), Some(change.message.clone()));
            let cells = [file, &change.function, &subject, &message, &change.stops_in_brief()];
            let cells = cells.map(|text| text.as_deref().map(cell).unwrap_or_default());
            table += &row(cells.each_ref().map(String::as_str));
        }
        table
    }
}

/// Plain words stay as they are. Anything that Markdown or GitHub might act on becomes code.
fn cell(text: &str) -> String {
    if text.chars().all(|it| it.is_alphanumeric() || " ,;%+-".contains(it)) {
        return text.to_owned();
    }
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    // Some parsers take `\\|` for an escaped backslash and the end of the cell.
    let text = text.replace("\\|", "\\\\u{7c}").replace('|', "\\|");
    format!("{fence}{padding}{text}{padding}{fence}")
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changes in self.changes.chunk_by(|a, b| a.file == b.file) {
            let indent = changes[0].file.as_ref().map_or("", |_| "  ");
            changes[0].file.iter().try_for_each(|file| writeln!(f, "in {file}:"))?;
            changes.iter().try_for_each(|it| writeln!(f, "{indent}{}", it.change))?;
        }
        Ok(())
    }
}

fn is_snapshot(path: &Path) -> bool {
    has_ending(path, ".snap") || has_ending(path, ".snap.new")
}

fn outline(path: &Path, extras: &Extras) -> Result<Outline, Error> {
    if is_snapshot(path) {
        return Ok(read_text(path)?.parse::<Snapshot>().map_err(|e| Error::in_file(path, e))?.0);
    }
    Ok(Outline::of(&read_dump(path)?, extras))
}

fn read_dump(path: &Path) -> Result<Dump, Error> {
    let file = File::open(path).map_err(|error| Error::in_file(path, error))?;
    if file.metadata().is_ok_and(|found| found.len() > DUMP_FILE_LIMIT) {
        let cause = format!("larger than the limit of {DUMP_FILE_LIMIT} bytes");
        return Err(Error::in_file(path, cause));
    }
    Dump::read(file).map_err(|error| Error::in_json(path, error))
}

/// The dumps and snapshots in a folder, by their paths within it.
fn contents(folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    let is_foreign = |file: &Path| {
        read_text(file).is_ok_and(|text| text.parse::<Snapshot>() == Err(SnapshotError::Foreign))
    };
    let is_ours =
        |file: &PathBuf| is_scenario(file) || has_ending(file, ".snap") && !is_foreign(file);
    let files = files_under(folder)?.into_iter().filter(is_ours);
    Ok(files.filter_map(|file| Some(file.strip_prefix(folder).ok()?.to_owned())).collect())
}

fn compare_folders(old: &Path, new: &Path, extras: &Extras) -> Result<Vec<FileChange>, Error> {
    let (in_old, in_new) = (contents(old)?, contents(new)?);
    if in_old.is_empty() && in_new.is_empty() {
        let cause = "neither folder holds a dump (.json) or a snapshot (.snap)";
        return Err(Error::in_file(new, cause));
    }
    let mut all = Vec::new();
    for name in in_old.union(&in_new) {
        let read = |folder: &Path, files: &BTreeSet<PathBuf>| {
            files.contains(name).then(|| outline(&folder.join(name), extras)).transpose()
        };
        let changes = match (read(old, &in_old)?, read(new, &in_new)?) {
            (Some(old), Some(new)) => old.changes(&new),
            (Some(_), None) => vec![Change::new(ChangeKind::Gone, "file", "is gone")],
            (None, _) => vec![Change::new(ChangeKind::Added, "file", "is new")],
        };
        let file = Some(printable_path(name));
        all.extend(changes.into_iter().map(|change| FileChange { file: file.clone(), change }));
    }
    Ok(all)
}
