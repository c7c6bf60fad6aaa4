//! Loads what a scenario names, and plays it with each of its window counts.

use std::path::{Path, PathBuf};

use sparcwalk_dumps::Snapshot;
use sparcwalk_files::folder_of;
use sparcwalk_program::{Program, is_elf};
use sparcwalk_session::{Error, Grants, GuestFiles, Run, SessionOptions};
use sparcwalk_simulator::{Engine, StackSize, WindowCount};
use sparcwalk_walker::{Rules, printable};

use super::{Scenario, Spectator, format::Step, player::Player};
use crate::{capture::Capture, inputs::first_bytes};

/// A scenario executes at most this many instructions unless the command line allows more.
pub const DEFAULT_MAX_STEPS: u64 = 100_000_000;

/// What the caller decides, and a scenario cannot.
#[derive(Clone, Debug)]
pub struct ReplayOptions {
    /// Where the scenario's files may be.
    pub grants: Grants,
    /// The most instructions to execute.
    pub max_steps: u64,
    /// The rules that walks apply.
    pub rules: Rules,
    /// What its program sees of the host.
    pub files: GuestFiles,
    /// What executes its instructions.
    pub engine: Engine,
}

/// What a scenario did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replay {
    /// Its dumps.
    pub snapshot: Snapshot,
    /// Its `expect` steps that did not hold, a sentence each.
    pub misses: Vec<String>,
}

/// Files that take the place of the last file of a scenario's program.
pub(crate) struct Submission {
    pub files: Vec<PathBuf>,
    /// The files and folders that the program may then include from.
    pub places: Vec<PathBuf>,
}

/// Replays the scenario file at `path`, once for each window count that it names.
pub fn replay(path: &Path, options: &ReplayOptions) -> Result<Replay, Error> {
    replay_with(path, options, None)
}

/// As [`replay`], with any `submission` in place of the last file of the program.
pub(crate) fn replay_with(
    path: &Path,
    options: &ReplayOptions,
    submission: Option<&Submission>,
) -> Result<Replay, Error> {
    let scenario = Scenario::read(path)?;
    if !tests_something(&scenario) {
        return Err(Error::in_file(path, "it has no `expect` or `dump` step, so it tests nothing"));
    }
    let migrated = migrated(path, &scenario, options, submission)?;
    let scenario = migrated.unwrap_or(scenario);
    replay_counts(path, &scenario, options, submission, &scenario.window_counts(), None)
}

fn tests_something(scenario: &Scenario) -> bool {
    scenario.steps.iter().any(|step| {
        matches!(
            step,
            Step::Expect(_)
                | Step::Sweep(_)
                | Step::Dump(_)
                | Step::StackUse(_)
                | Step::Check(_)
                | Step::Perturb(_)
        )
    })
}

/// Replays a scenario as release 0.1 did, for which a stop at a symbol was in no clone and no
/// inlined copy. `None` if it does not hold, or if its program is no executable and so has none.
pub(crate) fn replay_skipping_copies(path: &Path, options: &ReplayOptions) -> Option<Snapshot> {
    let mut scenario = Scenario::read(path).ok()?;
    scenario.stops_skip_copies = true;
    let [file] = scenario.program_files() else { return None };
    if !tests_something(&scenario) || !is_elf(&first_bytes(&folder_of(path).join(file))) {
        return None;
    }
    let replayed = replay_counts(path, &scenario, options, None, &scenario.window_counts(), None);
    replayed.ok().filter(|it| it.misses.is_empty()).map(|it| it.snapshot)
}

/// Stored scenarios give `valid` and `sp` in either order. This is the scenario in HotSpot's,
/// if more of it holds that way.
fn migrated(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    submission: Option<&Submission>,
) -> Result<Option<Scenario>, Error> {
    if !scenario.shows_order_of_valid() {
        return Ok(None);
    }
    let misses = |scenario: &Scenario| {
        let replay =
            replay_counts(path, scenario, options, submission, &scenario.window_counts(), None);
        replay.map_or(usize::MAX, |replay| replay.misses.len())
    };
    let (missed, other) = (misses(scenario), Scenario::read(path)?.with_valid_as_valid_sp());
    Ok((missed > 0 && misses(&other) < missed).then_some(other))
}

/// Replays a scenario for `spectator`, with one of the window counts that it names.
pub fn replay_watched(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    windows: WindowCount,
    spectator: &mut dyn Spectator,
) -> Result<Replay, Error> {
    let counts = scenario.window_counts();
    let chosen = counts.iter().find(|count| **count == windows);
    let chosen = chosen.or(counts.first().filter(|_| windows == WindowCount::default()));
    let chosen =
        chosen.ok_or_else(|| Error::in_file(path, "it does not list that window count"))?;
    let migrated = migrated(path, scenario, options, None)?;
    let scenario = migrated.as_ref().unwrap_or(scenario);
    replay_counts(path, scenario, options, None, &[*chosen], Some(spectator))
}

fn replay_counts(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    submission: Option<&Submission>,
    counts: &[WindowCount],
    mut spectator: Option<&mut (dyn Spectator + '_)>,
) -> Result<Replay, Error> {
    let refuse = |cause: String| Error::in_file(path, cause);
    let folder = path.parent().unwrap_or(Path::new(""));
    let granted = |names: &[PathBuf]| {
        let files: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
        files
            .iter()
            .try_for_each(|file| options.grants.check(file))
            .map(|()| files)
            .map_err(|cause| refuse(cause.into()))
    };
    let code_maps = granted(scenario.code_map.as_ref().map_or(&[], |names| &names.0))?;
    let mut image = scenario.image.clone();
    if let Some(image) = &mut image {
        image.file = granted(std::slice::from_ref(&image.file))?.remove(0);
    }
    let name = path.display().to_string();
    let program = match (&scenario.program, &scenario.capture) {
        (Some(files), None) => {
            let mut files = granted(&files.0)?;
            if let Some(submission) = submission {
                files.pop();
                files.extend_from_slice(&submission.files);
            }
            let places = submission.map_or(options.grants.folders(), |it| &it.places);
            Program::load_within(&files, scenario.arch(), places)?
        }
        (None, Some(capture)) if !scenario.sets_up_a_program() => capture.program(&name)?,
        (None, Some(_)) => {
            let cause = "a `capture` takes no `machine`, `image`, `arguments`, `stdin` or `seed`";
            return Err(refuse(cause.into()));
        }
        _ => return Err(refuse("give one of `program` and `capture`".into())),
    };

    let stack = scenario.machine.stack.map(StackSize::try_from).transpose();
    let stack = stack.map_err(|cause| refuse(cause.to_string()))?.unwrap_or_default();
    let mut whole = Replay::default();
    for (index, windows) in counts.iter().enumerate() {
        let session_options = SessionOptions {
            environment: scenario.machine.env,
            engine: options.engine,
            windows: *windows,
            stack,
            stacks: scenario.machine.task_stacks.clone(),
            arguments: scenario.arguments.iter().map(|it| it.as_slice().to_vec()).collect(),
            seed: scenario.seed,
            max_steps: Some(scenario.max_steps.unwrap_or(u64::MAX).min(options.max_steps)),
            stops_skip_copies: scenario.stops_skip_copies,
            rules: options.rules,
            files: options.files.clone(),
            writes: sparcwalk_simulator::FileWrites::Private,
            code_maps: code_maps.clone(),
            image: image.clone(),
            java: scenario.java,
        };
        let context = if counts.len() > 1 {
            format!("with {} windows, ", windows.get())
        } else {
            String::new()
        };
        let mut one = Replay::default();
        let mut play = |program: &Program, capture: Option<&Capture>, first: usize| {
            let run = match capture {
                Some(capture) => capture.resume(program, &session_options)?,
                None => Run::start(program, &session_options)?,
            };
            let position = capture.map_or("start".to_owned(), |capture| printable(&capture.at));
            let player = Player::new(
                run,
                scenario,
                position,
                &mut one,
                spectator.as_deref_mut().map(|it| it as _),
            );
            player.play(&scenario.steps, first).map_err(|cause| refuse(format!("{context}{cause}")))
        };
        play(&program, scenario.capture.as_ref(), 0)?;
        for (index, step) in scenario.steps.iter().enumerate() {
            if let Step::Capture(capture) = step {
                play(&capture.program(&name)?, Some(capture), index + 1)?;
            }
        }
        whole.misses.extend(one.misses.iter().map(|miss| printable(&format!("{context}{miss}"))));
        if index == 0 {
            whole.snapshot = one.snapshot;
        } else if submission.is_none()
            // Spills take time, so where a task was preempted depends on the number of windows.
            && one.snapshot.0.without_tasks() != whole.snapshot.0.without_tasks()
        {
            whole
                .misses
                .push(format!("{context}the dumps differ from those with {}", counts[0].get()));
        }
    }
    Ok(whole)
}
