//! Carries out a scenario's steps.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use sparcwalk_frames::{Rules, code_map::CodeMap, dump::Detail, printable};
use sparcwalk_program::Program;
use sparcwalk_simulator::{
    BufferConsole, Cause, Console, Engine, Fault, StackSize, Stream, WindowCount,
};

use super::{Bytes, Scenario, Snapshot, expect::Misses, format::Step};
use crate::{Ending, Error, Grants, GuestFiles, Session, SessionOptions, StopAt, capture::Capture};
use crate::{view::Recorder, watch::StopIndex};

/// A scenario executes at most this many instructions unless the command line allows more.
pub const DEFAULT_MAX_STEPS: u64 = 100_000_000;

/// A guest's writes fail once it has output this many bytes.
const OUTPUT_LIMIT: usize = 16 << 20;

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
    if !scenario.steps.iter().any(|step| {
        matches!(
            step,
            Step::Expect(_) | Step::Sweep(_) | Step::Dump(_) | Step::Check(_) | Step::Perturb(_)
        )
    }) {
        return Err(Error::in_file(path, "it has no `expect` or `dump` step, so it tests nothing"));
    }
    replay_counts(path, &scenario, options, submission, &scenario.window_counts(), None)
}

/// Replays a scenario for `recorder`, with one of the window counts that it names.
pub(crate) fn replay_recorded(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    windows: WindowCount,
    recorder: &mut Recorder,
) -> Result<Replay, Error> {
    let counts = scenario.window_counts();
    let chosen = counts.iter().find(|count| **count == windows);
    let chosen = chosen.or(counts.first().filter(|_| windows == WindowCount::default()));
    let chosen =
        chosen.ok_or_else(|| Error::in_file(path, "it does not list that window count"))?;
    replay_counts(path, scenario, options, None, &[*chosen], Some(recorder))
}

fn replay_counts(
    path: &Path,
    scenario: &Scenario,
    options: &ReplayOptions,
    submission: Option<&Submission>,
    counts: &[WindowCount],
    mut recorder: Option<&mut Recorder>,
) -> Result<Replay, Error> {
    let refuse = |cause: String| Error::in_file(path, cause);
    let folder = path.parent().unwrap_or(Path::new(""));
    let granted = |names: &[PathBuf]| {
        let files: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
        files.iter().try_for_each(|file| options.grants.check(file)).map(|()| files).map_err(refuse)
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
    let stack = stack.map_err(|cause| refuse(cause.into()))?.unwrap_or_default();
    let mut whole = Replay::default();
    for (index, windows) in counts.iter().enumerate() {
        let session_options = SessionOptions {
            environment: scenario.machine.env,
            engine: options.engine,
            windows: *windows,
            stack,
            arguments: scenario.arguments.iter().map(Bytes::to_vec).collect(),
            seed: scenario.seed,
            max_steps: Some(scenario.max_steps.unwrap_or(u64::MAX).min(options.max_steps)),
            rules: options.rules,
            files: options.files.clone(),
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
            let session = match capture {
                Some(capture) => Session::resume(program, capture, &session_options)?,
                None => Session::start(program, &session_options)?,
            };
            let position = capture.map_or("start".to_owned(), |capture| printable(&capture.at));
            let player =
                Player::new(session, scenario, position, &mut one, recorder.as_deref_mut());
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
        } else if one.snapshot != whole.snapshot && submission.is_none() {
            whole
                .misses
                .push(format!("{context}the dumps differ from those with {}", counts[0].get()));
        }
    }
    Ok(whole)
}

struct Player<'a> {
    session: Session<'a>,
    console: BoundedConsole,
    scenario: &'a Scenario,
    /// The steps whose stops have been reached, perhaps before their turn.
    reached: BTreeSet<usize>,
    /// The step count at which those in `just_reached` were.
    just_reached: (u64, Vec<usize>),
    /// Where the machine stands, as the heading of the next dump.
    position: String,
    replay: &'a mut Replay,
    /// What follows the run, to make a page of it.
    recorder: Option<&'a mut Recorder>,
}

impl<'a> Player<'a> {
    fn new(
        session: Session<'a>,
        scenario: &'a Scenario,
        position: String,
        replay: &'a mut Replay,
        recorder: Option<&'a mut Recorder>,
    ) -> Player<'a> {
        let input = scenario.stdin.to_vec();
        Player {
            session,
            console: BoundedConsole(BufferConsole {
                input: input.into(),
                ..BufferConsole::default()
            }),
            scenario,
            reached: BTreeSet::new(),
            just_reached: (0, Vec::new()),
            position,
            replay,
            recorder,
        }
    }

    /// Takes the steps from `first` up to the next `capture`, which starts afresh.
    fn play(mut self, steps: &[Step], first: usize) -> Result<(), String> {
        let steps = steps.iter().enumerate().skip(first);
        let steps = steps.take_while(|(_, step)| !matches!(step, Step::Capture(_)));
        let in_step = |index: usize| move |cause: String| format!("steps[{index}]: {cause}");
        // `#N` counts from the start, so those stops are watched from the start.
        for (index, step) in steps.clone() {
            let stop = match step {
                Step::Run(stop) => Some(stop),
                Step::Sweep(sweep) => sweep.until.as_ref(),
                Step::Check(check) => check.until.as_ref(),
                _ => None,
            };
            if let Some(stop) = stop.filter(|stop| stop.is_numbered()) {
                self.session.watch_for(index, stop).map_err(in_step(index))?;
            }
        }
        self.recorder.iter_mut().try_for_each(|recorder| recorder.attach(&mut self.session))?;
        for (index, step) in steps {
            let mut misses = Misses::default();
            let taken = self.take(index, step, &mut misses);
            self.replay.misses.extend(misses.0.into_iter().map(in_step(index)));
            match taken.map_err(in_step(index)) {
                // A step that fails after a miss most likely fails because of it.
                Err(cause) if !self.replay.misses.is_empty() => {
                    self.replay.misses.push(cause);
                    break;
                }
                result => result?,
            }
            if let Some((recorder, sentence)) = self.recorder.as_mut().zip(step.told()) {
                recorder.edit(&mut self.session, sentence);
            }
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.detach(&mut self.session));
        Ok(())
    }

    fn advance(&mut self) -> Result<Vec<StopIndex>, Ending> {
        match &mut self.recorder {
            Some(recorder) => recorder.advance(&mut self.session, &mut self.console),
            None => self.session.advance(&mut self.console),
        }
    }

    fn finish(&mut self) -> Ending {
        loop {
            if let Err(ending) = self.advance() {
                return ending;
            }
        }
    }

    fn take(&mut self, index: usize, step: &Step, misses: &mut Misses) -> Result<(), String> {
        match step {
            Step::Run(stop) => {
                self.run_to(index, stop)?;
                self.position = stop.to_string();
            }
            Step::Execute(count) => {
                let step = self.session.stats().instructions.saturating_add(*count);
                self.run_to(index, &format!("step:{step}").parse()?)?;
                self.position += &format!(", {count} on");
            }
            Step::Finish {} => match self.finish() {
                Ending::Fault(Fault {
                    cause: lack @ (Cause::NotCaptured(_) | Cause::NoSystem(_)),
                    ..
                }) => {
                    return Err(lack.to_string());
                }
                Ending::Exited(_) | Ending::Fault(_) => self.position = "end".to_owned(),
                limit @ Ending::StepLimit(_) => {
                    return Err(format!("{limit}: {}", self.session.where_looping()));
                }
                cut_short => return Err(cut_short.to_string()),
            },
            Step::Flush {} => {
                self.session.machine.flush_windows().map_err(|fault| fault.to_string())?
            }
            Step::Interrupt(level) => {
                self.session.interrupt(*level).map_err(|error| error.to_string())?;
                self.position += &format!(", interrupt {level}");
            }
            Step::Write(write) => write.apply(&mut self.session)?,
            Step::PatchPc(patch) => patch.take(&mut self.session, misses)?,
            Step::Mark(name) => self.edit_blob(name, CodeMap::mark)?,
            Step::Deoptimize(deoptimize) => deoptimize.take(&mut self.session, misses)?,
            Step::Unpack(unpack) => {
                unpack.take(&mut self.session, misses)?;
                self.position += ", unpack";
            }
            Step::MakeWalkable(make) => make.take(&mut self.session, misses)?,
            Step::Relocate(relocate) => relocate.take(&mut self.session)?,
            Step::FollowForwarders(follow) => follow.take(&mut self.session, misses)?,
            Step::Convert(convert) => {
                convert.take(&mut self.session, misses)?;
                self.position += ", convert";
            }
            Step::AddCode(add) => add.take(&mut self.session, misses)?,
            Step::RemoveCode(name) => self.edit_blob(name, CodeMap::remove_blob)?,
            Step::Sweep(sweep) => {
                if self.session.machine.thread().true_frames().next().is_none() {
                    return Err("a capture has no true stack, so it cannot be swept".into());
                }
                sweep.begin(&mut self.session)?;
                let run = sweep.until.clone().map_or(Step::Finish {}, Step::Run);
                let (ran, report) = (self.take(index, &run, misses), self.session.end_sweep());
                sweep.compare(&ran.and(report)?, misses);
            }
            Step::Capture(_) => {}
            Step::Check(check) => {
                self.session.begin_check();
                self.recorder.iter_mut().for_each(|recorder| recorder.share_check());
                let run = check.until.clone().map_or(Step::Finish {}, Step::Run);
                let (ran, report) = (self.take(index, &run, misses), self.session.end_check());
                check.compare(&report, &mut self.session, misses)?;
                // A runtime may stop at the very violation that was expected.
                let has_failed = matches!(self.session.ending(), Some(Ending::RuntimeFailed(_)));
                if !has_failed || report.violations.is_empty() {
                    ran?;
                }
            }
            Step::Perturb(perturb) => perturb.take(&mut self.session, self.scenario, misses)?,
            Step::Expect(expect) => {
                expect.compare(&mut self.session, &self.console.0.stdout, misses)?
            }
            Step::Dump(spec) => {
                let stop = self.session.dump(self.position.clone(), Detail::Compact);
                let abi = self.session.abi();
                self.replay.snapshot.add(&stop, spec, self.session.symbols(), abi);
            }
        }
        Ok(())
    }

    fn edit_blob(
        &mut self,
        name: &str,
        edit: fn(&mut CodeMap, &str) -> bool,
    ) -> Result<(), String> {
        let found = self.session.walker.edit_code_map(self.session.abi(), |map, _| edit(map, name));
        if found { Ok(()) } else { Err(format!("no such blob is called `{name}`")) }
    }

    fn run_to(&mut self, index: usize, stop: &StopAt) -> Result<(), String> {
        let (step, stops) = &self.just_reached;
        let here_already = *step == self.session.stats().instructions && stops.contains(&index);
        if self.reached.contains(&index) && !here_already {
            return Err(format!("`{stop}` has already gone by"));
        }
        if !stop.is_numbered() {
            self.session.watch_for(index, stop)?;
        }
        while !self.reached.contains(&index) {
            let stops = self
                .advance()
                .map_err(|ending| self.session.never_reached([stop].into_iter(), ending))?;
            self.reached.extend(&stops);
            self.just_reached = (self.session.stats().instructions, stops);
        }
        Ok(())
    }
}

pub(super) struct BoundedConsole(pub BufferConsole);

impl Console for BoundedConsole {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.0.read(buf)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if self.0.stdout.len() + self.0.stderr.len() + bytes.len() > OUTPUT_LIMIT {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.0.write(stream, bytes)
    }

    fn notice(&mut self, text: &str) {
        self.0.notice(text);
    }
}
