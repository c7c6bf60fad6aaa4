//! Finds scenarios, and pairs them with snapshots.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use sparcwalk_dumps::Snapshot;
use sparcwalk_files::folder_of;
use sparcwalk_session::{Error, Grants, read_text};
use walkdir::WalkDir;

pub(crate) fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

/// Whether a file has the name of JSON that is not a code map.
pub(crate) fn is_scenario(file: &Path) -> bool {
    has_ending(file, ".json") && !has_ending(file, ".map.json")
}

pub(crate) fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    let hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !hidden(entry.file_name())) {
        let entry = entry.map_err(|error| Error::in_file(folder, error))?;
        if entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The scenarios that `paths` name, in a stable order: each file, and in each folder every
/// `.json` file but the code maps (`.map.json`).
pub fn find_scenarios(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut scenarios = Vec::new();
    for path in paths {
        if path.metadata().map_err(|error| Error::in_file(path, error))?.is_dir() {
            scenarios.extend(files_under(path)?.into_iter().filter(|file| is_scenario(file)));
        } else {
            scenarios.push(path.clone());
        }
    }
    scenarios.sort();
    scenarios.dedup();
    Ok(scenarios)
}

/// `path` with its last `scenarios` folder replaced by `snapshots`, if it has one.
fn mirrored(path: &Path) -> Option<PathBuf> {
    let swap = |path: &Path| {
        let root = path.ancestors().find(|folder| folder.ends_with("scenarios"))?;
        Some(root.with_file_name("snapshots").join(path.strip_prefix(root).ok()?))
    };
    let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
    swap(path).filter(|_| !climbs).or_else(|| swap(&path.canonicalize().ok()?))
}

/// Where a scenario's snapshot is: `scenarios/X.json` pairs with `snapshots/X.snap`. Outside a
/// `scenarios` folder, the snapshot lies beside the scenario.
pub fn snapshot_path(scenario: &Path) -> PathBuf {
    let name = Path::new(scenario.file_name().unwrap_or_default()).with_extension("snap");
    mirrored(folder_of(scenario))
        .map_or_else(|| scenario.with_file_name(&name), |folder| folder.join(&name))
}

/// The snapshots for `folder` that belong to none of `scenarios`. Other tools' files are left out.
pub fn find_orphans(
    folder: &Path,
    scenarios: &[PathBuf],
    grants: &Grants,
) -> Result<Vec<PathBuf>, Error> {
    let snapshots = mirrored(folder).unwrap_or_else(|| folder.to_owned());
    if !snapshots.is_dir() {
        return Ok(Vec::new());
    }
    let owned: std::collections::BTreeSet<PathBuf> = scenarios
        .iter()
        .filter_map(|scenario| snapshot_path(scenario).canonicalize().ok())
        .collect();
    let is_orphan = |file: &PathBuf| {
        has_ending(file, ".snap")
            && file.canonicalize().is_ok_and(|real| !owned.contains(&real))
            && confine(file, grants).is_ok()
            && read_text(file).is_ok_and(|text| text.parse::<Snapshot>().is_ok())
    };
    Ok(files_under(&snapshots)?.into_iter().filter(is_orphan).collect())
}

/// The `snapshots` folder that pairs with a granted `scenarios` is granted with it, unless it is
/// itself a link.
pub(super) fn confine(snapshot: &Path, grants: &Grants) -> Result<(), Error> {
    let home = snapshot.ancestors().skip(1).filter(|folder| folder.ends_with("snapshots"));
    grants.check_place(snapshot, home).map_err(|cause| Error::in_file(snapshot, cause))
}
