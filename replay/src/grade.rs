//! Holds each submission in a folder to one scenario.

use std::{
    fs,
    path::{Path, PathBuf},
};

use quick_junit::NonSuccessKind;
use rayon::prelude::*;
use serde::Serialize;
use sparcwalk_files::folder_of;
use sparcwalk_program::is_source;
use sparcwalk_session::Error;
use sparcwalk_walker::printable_path;

use crate::{
    Inputs,
    scenario::{ReplayOptions, Replayer, Scenario, Submission},
    suite::{files_under, spare_from_report, test_case, write_test_suite},
};

/// How one submission did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Grade {
    /// The name of its file or folder.
    pub submission: String,
    /// What it got wrong; nothing if it passes.
    pub faults: Vec<String>,
}

/// What a folder holds, by name, less what is hidden.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|error| Error::in_file(folder, error))?;
    paths.retain(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] != b'.'));
    paths.sort();
    Ok(paths)
}

/// Replays `scenario` for each source file and each subfolder of `folder`, which takes the place
/// of the last file of its `program`. Snapshots play no part.
///
/// A submission may include its own files, those that the scenario's own program includes, and
/// those that a guest may open.
///
/// Fails unless the scenario holds with its own program.
pub fn grade(scenario: &Path, folder: &Path, options: &ReplayOptions) -> Result<Vec<Grade>, Error> {
    let parsed = Scenario::read(scenario)?;
    if !parsed.judges_a_program() {
        let cause = "to grade, it needs a `program` and an `expect`, `check` or `perturb` step";
        return Err(Error::in_file(scenario, cause));
    }
    let model = Replayer::new(scenario, options);
    if let Some(miss) = model.replay()?.misses.first() {
        return Err(Error::in_file(scenario, format_args!("its own program fails it: {miss}")));
    }
    let mut submissions = entries(folder)?;
    submissions.retain(|path| path.is_dir() || is_source(path));
    if submissions.is_empty() {
        return Err(Error::in_file(folder, "it holds no source file and no folder"));
    }
    let own_program = model.load(&parsed)?;
    let (shared, allowed) = (own_program.included_files(), &options.files.allowed);
    let judge = |path: &PathBuf| {
        let replayed = submission_at(path, shared, allowed)
            .and_then(|it| Replayer { submission: Some(it), ..model }.replay());
        Grade {
            submission: printable_path(path.strip_prefix(folder).unwrap_or(path)),
            faults: replayed.map_or_else(|error| vec![error.to_string()], |it| it.misses),
        }
    };
    Ok(submissions.par_iter().map(judge).collect())
}

/// Writes a JUnit report with a case for each submission.
pub fn write_junit(path: &Path, grades: &[Grade]) -> Result<(), Error> {
    let case = |grade: &Grade| {
        let complaint = grade.faults.first().map(|_| ("it fails", grade.faults.join("\n")));
        test_case(grade.submission.clone(), NonSuccessKind::Failure, complaint)
    };
    write_test_suite(path, "submissions", grades.iter().map(case))
}

/// Fails if a JUnit `report` would overwrite something that [`grade`] reads.
pub fn spare_inputs(
    scenario: &Path,
    folder: &Path,
    options: &ReplayOptions,
    report: &Path,
) -> Result<(), Error> {
    let mut inputs = Inputs::default();
    inputs.add_scenario(scenario, options)?;
    for entry in entries(folder)? {
        if entry.is_dir() {
            inputs.add("the submission's file", files_under(&entry).unwrap_or_default());
        } else if is_source(&entry) {
            inputs.add("the submission", [entry]);
        }
    }
    // A submission may include any file of an allowed folder.
    spare_from_report(&inputs, options.files.allowed.is_empty(), report)
}

fn submission_at(
    path: &Path,
    shared: &[PathBuf],
    allowed: &[PathBuf],
) -> Result<Submission, Error> {
    let real = |path: &Path| path.canonicalize().map_err(|error| Error::in_file(path, error));
    // Its own name is not followed, since a link may lead to another's work.
    let own = real(folder_of(path))?.join(path.file_name().unwrap_or_default());
    let homes: Vec<_> = allowed.iter().flat_map(|folder| real(folder)).chain([own]).collect();
    let check = |path: &Path| match real(path)? {
        real if homes.iter().any(|home| real.starts_with(home)) => Ok(()),
        _ => Err(Error::in_file(path, "it is a link that leads out of the submission")),
    };
    check(path)?;
    let files = files_of(path)?;
    for file in &files {
        check(file)?;
        if !file.is_file() {
            return Err(Error::in_file(file, "it is not a file"));
        }
    }
    Ok(Submission { files, places: [&homes, shared].concat() })
}

fn files_of(submission: &Path) -> Result<Vec<PathBuf>, Error> {
    if !submission.is_dir() {
        return Ok(vec![submission.to_owned()]);
    }
    let all = entries(submission)?;
    // What `make` leaves beside a source file is the same program again.
    let is_made = |path: &Path| {
        let has_source = |kind: &&str| all.binary_search(&path.with_extension(kind)).is_ok();
        path.extension().is_some_and(|kind| kind == "s") && ["m", "m4", "c"].iter().any(has_source)
    };
    let files: Vec<_> = all.iter().filter(|it| is_source(it) && !is_made(it)).cloned().collect();
    if files.is_empty() {
        Err(Error::in_file(submission, "it holds no source file"))
    } else {
        Ok(files)
    }
}
