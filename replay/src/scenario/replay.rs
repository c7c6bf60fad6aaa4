//! Loads what a scenario names, and plays it with each of its window counts.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use sparcwalk_dumps::Snapshot;
use sparcwalk_files::folder_of;
use sparcwalk_program::{Program, is_elf};
use sparcwalk_session::{Error, Grants, GuestFiles, Run, SessionOptions};
use sparcwalk_simulator::{Engine, FileWrites, StackSize, WindowCount};
use sparcwalk_walker::{Rules, printable};

use super::{Scenario, Spectator, error::ScenarioError, format::Step, player::Player};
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

impl ReplayOptions {
    /// The defaults, for a scenario whose files lie under `grants`.
    pub fn new(grants: Grants) -> ReplayOptions {
        let (rules, files, engine) = Default::default();
        ReplayOptions { grants, max_steps: DEFAULT_MAX_STEPS, rules, files, engine }
    }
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
    Replayer::new(path, options).replay()
}

/// Replays a scenario for `spectator`, with one of the window counts that it names.
pub fn replay_watched(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    windows: WindowCount,
    spectator: &mut dyn Spectator,
) -> Result<Replay, Error> {
    let (replayer, counts) = (Replayer::new(path, options), scenario.window_counts());
    let chosen = counts.iter().find(|count| **count == windows);
    let chosen = chosen.or(counts.first().filter(|_| windows == WindowCount::default()));
    let chosen = chosen.ok_or_else(|| replayer.refusal(ScenarioError::UnlistedWindowCount))?;
    let migrated = replayer.migrated(scenario)?;
    replayer.play(migrated.as_ref().unwrap_or(scenario), &[*chosen], Some(spectator))
}

/// Replays the scenario file at `path`.
pub(crate) struct Replayer<'a> {
    pub path: &'a Path,
    pub options: &'a ReplayOptions,
    pub submission: Option<Submission>,
}

impl<'a> Replayer<'a> {
    pub fn new(path: &'a Path, options: &'a ReplayOptions) -> Replayer<'a> {
        Replayer { path, options, submission: None }
    }

    pub fn replay(&self) -> Result<Replay, Error> {
        let scenario = Scenario::read(self.path)?;
        if !scenario.tests_something() {
            return Err(self.refusal(ScenarioError::TestsNothing));
        }
        self.play_all(&self.migrated(&scenario)?.unwrap_or(scenario))
    }

    /// Replays it as release 0.1 did, for which a stop at a symbol was in no clone and no inlined
    /// copy. `None` if it does not hold, or if its program is no executable and so has none.
    pub fn replay_skipping_copies(&self) -> Option<Snapshot> {
        let mut scenario = Scenario::read(self.path).ok()?;
        scenario.stops_skip_copies = true;
        let [file] = scenario.program_files() else { return None };
        if !scenario.tests_something() || !is_elf(&first_bytes(&folder_of(self.path).join(file))) {
            return None;
        }
        self.play_all(&scenario).ok().filter(|it| it.misses.is_empty()).map(|it| it.snapshot)
    }

    /// Stored scenarios give `valid` and `sp` in either order. This is the scenario in HotSpot's,
    /// if more of it holds that way.
    fn migrated(&self, scenario: &Scenario) -> Result<Option<Scenario>, Error> {
        if !scenario.shows_order_of_valid() {
            return Ok(None);
        }
        let misses = |it: &Scenario| self.play_all(it).map_or(usize::MAX, |it| it.misses.len());
        let (missed, other) =
            (misses(scenario), Scenario::read(self.path)?.with_valid_as_valid_sp());
        Ok((missed > 0 && misses(&other) < missed).then_some(other))
    }

    fn refusal(&self, cause: impl Display) -> Error {
        Error::in_file(self.path, cause)
    }

    /// The path of a file that the scenario names, if it may.
    fn granted(&self, name: &Path) -> Result<PathBuf, Error> {
        let file = self.path.parent().unwrap_or(Path::new("")).join(name);
        self.options.grants.check(&file).map_err(|cause| self.refusal(cause))?;
        Ok(file)
    }

    /// Loads the files of a scenario's `program`.
    pub fn load(&self, scenario: &Scenario) -> Result<Program, Error> {
        let files = scenario.program_files().iter().map(|name| self.granted(name));
        let (mut files, mut places) =
            (files.collect::<Result<Vec<_>, _>>()?, self.options.grants.folders());
        if let Some(submission) = &self.submission {
            files.pop();
            files.extend_from_slice(&submission.files);
            places = &submission.places;
        }
        Ok(Program::load_within(&files, scenario.arch(), places)?)
    }

    /// All but the number of windows.
    fn session_options(&self, scenario: &Scenario) -> Result<SessionOptions, Error> {
        let code_maps = scenario.code_map.iter().flat_map(|names| &names.0);
        let code_maps = code_maps.map(|name| self.granted(name)).collect::<Result<_, _>>()?;
        let mut image = scenario.image.clone();
        if let Some(image) = &mut image {
            image.file = self.granted(&image.file)?;
        }
        let stack = scenario.machine.stack.map(StackSize::try_from).transpose();
        Ok(SessionOptions {
            environment: scenario.machine.env,
            engine: self.options.engine,
            windows: WindowCount::default(),
            stack: stack.map_err(|cause| self.refusal(cause))?.unwrap_or_default(),
            stacks: scenario.machine.task_stacks.clone(),
            arguments: scenario.arguments.iter().map(|it| it.as_slice().to_vec()).collect(),
            seed: scenario.seed,
            max_steps: Some(scenario.max_steps.unwrap_or(u64::MAX).min(self.options.max_steps)),
            stops_skip_copies: scenario.stops_skip_copies,
            rules: self.options.rules,
            files: self.options.files.clone(),
            writes: FileWrites::Private,
            code_maps,
            image,
            java: scenario.java,
        })
    }

    fn play_all(&self, scenario: &Scenario) -> Result<Replay, Error> {
        self.play(scenario, &scenario.window_counts(), None)
    }

    fn play(
        &self,
        scenario: &Scenario,
        counts: &[WindowCount],
        mut spectator: Option<&mut (dyn Spectator + '_)>,
    ) -> Result<Replay, Error> {
        let (mut options, name) =
            (self.session_options(scenario)?, self.path.display().to_string());
        let program = match (&scenario.program, &scenario.capture) {
            (Some(_), None) => self.load(scenario)?,
            (None, Some(capture)) if !scenario.sets_up_a_program() => capture.program(&name)?,
            (None, Some(_)) => return Err(self.refusal(ScenarioError::SetsUpCapture)),
            _ => return Err(self.refusal(ScenarioError::NoStart)),
        };
        let mut whole = Replay::default();
        for (index, windows) in counts.iter().enumerate() {
            options.windows = *windows;
            let context = (counts.len() > 1).then(|| format!("with {} windows, ", windows.get()));
            let (context, mut one) = (context.unwrap_or_default(), Replay::default());
            let mut play = |program: &Program, capture: Option<&Capture>, first: usize| {
                let (run, position) = match capture {
                    Some(capture) => (capture.resume(program, &options)?, printable(&capture.at)),
                    None => (Run::start(program, &options)?, "start".to_owned()),
                };
                let spectator = spectator.as_deref_mut().map(|it| it as _);
                let played = Player::new(run, scenario, position, &mut one, spectator).play(first);
                played.map_err(|cause| self.refusal(format_args!("{context}{cause}")))
            };
            play(&program, scenario.capture.as_ref(), 0)?;
            for (index, step) in scenario.steps.iter().enumerate() {
                if let Step::Capture(capture) = step {
                    play(&capture.program(&name)?, Some(capture), index + 1)?;
                }
            }
            whole
                .misses
                .extend(one.misses.iter().map(|miss| printable(&format!("{context}{miss}"))));
            if index == 0 {
                whole.snapshot = one.snapshot;
            } else if self.submission.is_none()
                // Spills take time, so where a task was preempted depends on the number of windows.
                && one.snapshot.0.without_tasks() != whole.snapshot.0.without_tasks()
            {
                let first = counts[0].get();
                whole.misses.push(format!("{context}the dumps differ from those with {first}"));
            }
        }
        Ok(whole)
    }
}
