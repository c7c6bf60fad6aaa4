//! Carries out a scenario's steps.

use std::collections::BTreeSet;

use sparcwalk_analyses::{Analyses, check::Check};
use sparcwalk_dumps::brief;
use sparcwalk_isa::Addr;
use sparcwalk_session::{
    Ending, Run, StopAt, StopIndex, dump::KeptDumps, source_text_at, youngest_source_place,
};
use sparcwalk_simulator::{Cause, Fault};
use sparcwalk_walker::code_map::CodeMap;

use super::{
    Replay, Scenario, Spectator,
    console::ScriptedConsole,
    error::{ScenarioError, StepError, StepResult},
    format::Step,
    misses::Misses,
};

pub(super) struct Player<'a> {
    run: Run<'a>,
    console: ScriptedConsole<'a>,
    scenario: &'a Scenario,
    /// The steps whose stops have been reached, perhaps before their turn.
    reached: BTreeSet<usize>,
    /// The step count at which those in `just_reached` were.
    just_reached: (u64, Vec<usize>),
    /// Where the machine stands, as the heading of the next dump.
    position: String,
    replay: &'a mut Replay,
    analyses: Analyses,
    kept: KeptDumps,
    spectator: Option<&'a mut dyn Spectator>,
}

impl<'a> Player<'a> {
    pub fn new(
        run: Run<'a>,
        scenario: &'a Scenario,
        position: String,
        replay: &'a mut Replay,
        spectator: Option<&'a mut dyn Spectator>,
    ) -> Player<'a> {
        Player {
            run,
            console: ScriptedConsole::new(scenario.stdin.as_slice()),
            scenario,
            reached: BTreeSet::new(),
            just_reached: (0, Vec::new()),
            position,
            replay,
            analyses: Analyses::default(),
            kept: KeptDumps::default(),
            spectator,
        }
    }

    /// Takes the steps from `first` up to the next `capture`, which starts afresh.
    pub fn play(mut self, first: usize) -> Result<(), ScenarioError> {
        let steps = self.scenario.steps.iter().enumerate().skip(first);
        let steps = steps.take_while(|(_, step)| !matches!(step, Step::Capture(_)));
        let in_step = |index, cause: StepError| ScenarioError::Step(index, cause.into());
        // `#N` counts from the start, so those stops are watched from the start.
        for (index, step) in steps.clone() {
            let stop = match step {
                Step::Run(stop) => Some(stop),
                Step::Sweep(sweep) => sweep.until.as_ref(),
                Step::Check(check) => check.until.as_ref(),
                _ => None,
            };
            if let Some(stop) = stop.filter(|stop| stop.is_numbered()) {
                self.run.watch_for(index, stop).map_err(|it| in_step(index, it.into()))?;
            }
        }
        let mut has_told_crash = false;
        self.spectator.iter_mut().try_for_each(|spectator| spectator.attach(&mut self.run))?;
        for (index, step) in steps {
            let mut misses = Misses::default();
            let taken = self.take(index, step, &mut misses);
            self.console.check_limit().map_err(|it| in_step(index, it))?;
            let has_failed = !misses.0.is_empty() || taken.is_err();
            let crash = crash(&self.run).filter(|_| has_failed && !has_told_crash);
            has_told_crash |= crash.is_some();
            // A step that cannot be taken gives the cause itself.
            let taken = match (taken, crash) {
                (Err(cause), Some((_, line))) => Err(StepError::AfterFault(cause.into(), line)),
                (taken, crash) => {
                    misses.0.extend(crash.map(|(cause, line)| format!("{cause}; {line}")));
                    taken
                }
            };
            self.replay.misses.extend(misses.0.iter().map(|it| format!("steps[{index}]: {it}")));
            match taken.map_err(|it| in_step(index, it)) {
                // A step that fails after a miss most likely fails because of it.
                Err(cause) if !self.replay.misses.is_empty() => {
                    self.replay.misses.push(cause.to_string());
                    break;
                }
                result => result?,
            }
            if let Some((spectator, sentence)) =
                self.spectator.as_mut().zip(step.describe(has_failed))
            {
                spectator.edit(&mut self.run, sentence);
            }
        }
        self.spectator.iter_mut().for_each(|spectator| spectator.detach(&mut self.run));
        Ok(())
    }

    fn advance(&mut self) -> Result<Vec<StopIndex>, Ending> {
        match &mut self.spectator {
            Some(spectator) => {
                spectator.advance(&mut self.run, &mut self.analyses, &mut self.console)
            }
            None => self.run.advance(&mut self.analyses, &mut self.console),
        }
    }

    fn finish(&mut self) -> Ending {
        loop {
            if let Err(ending) = self.advance() {
                return ending;
            }
        }
    }

    fn take(&mut self, index: usize, step: &Step, misses: &mut Misses) -> StepResult {
        match step {
            Step::Run(stop) => {
                self.run_to(index, stop)?;
                self.position = stop.to_string();
            }
            Step::Execute(count) => {
                let step = self.run.stats().instructions.saturating_add(*count);
                self.run_to(index, &StopAt::at_step(step))?;
                self.note_move(&format!("{count} on"));
            }
            Step::Finish {} => match self.finish() {
                Ending::Fault(Fault {
                    cause: lack @ (Cause::NotCaptured(_) | Cause::NoSystem(_) | Cause::Limit(_)),
                    ..
                }) => {
                    return Err(lack.into());
                }
                Ending::Exited(_) | Ending::Fault(_) => self.position = "end".to_owned(),
                limit @ Ending::StepLimit(_) => {
                    let place = youngest_source_place(&self.run).to_string();
                    return Err(StepError::Looping(limit, place));
                }
                cut_short => return Err(StepError::Ended(cut_short)),
            },
            Step::Flush {} if self.run.crash().is_some() => return Err(StepError::FlushesCrash),
            Step::Flush {} => self.run.machine.flush_windows()?,
            Step::Interrupt(level) => {
                self.run.interrupt(*level)?;
                self.note_move(&format!("interrupt {level}"));
            }
            Step::Write(write) => write.apply(&mut self.run)?,
            Step::PatchPc(patch) => patch.take(&mut self.run, misses)?,
            Step::Mark(name) => self.edit_blob(name, CodeMap::mark)?,
            Step::Deoptimize(deoptimize) => deoptimize.take(&mut self.run, misses)?,
            Step::Unpack(unpack) => {
                unpack.take(&mut self.run, misses)?;
                self.note_move("unpack");
            }
            Step::MakeWalkable(make) => make.take(&mut self.run, misses)?,
            Step::Relocate(relocate) => relocate.take(&mut self.run)?,
            Step::FollowForwarders(follow) => follow.take(&mut self.run, misses)?,
            Step::Convert(convert) => {
                convert.take(&mut self.run, misses)?;
                self.note_move("convert");
            }
            Step::AddCode(add) => add.take(&mut self.run, misses)?,
            Step::RemoveCode(name) => self.edit_blob(name, CodeMap::remove_blob)?,
            Step::Sweep(sweep) => {
                if self.run.machine.thread().true_frames().next().is_none() {
                    return Err(StepError::SweepsCapture);
                }
                self.analyses.sweep = Some(sweep.begin(&self.run)?);
                let ran = self.run_until(index, &sweep.until, misses);
                if let Some(sweeper) = self.analyses.sweep.take() {
                    let report = sweeper.into_report(&self.run).map_err(StepError::Sweep);
                    sweep.compare(&ran.and(report)?, misses);
                }
            }
            Step::Capture(_) => {}
            Step::Check(check) => {
                self.analyses.check = Some(Check::default());
                self.spectator.iter_mut().for_each(|spectator| spectator.share_check());
                let ran = self.run_until(index, &check.until, misses);
                let report = self.analyses.check.take().unwrap_or_default().into_report(&self.run);
                check.compare(&report, &mut self.run, misses)?;
                // A runtime may stop at the very violation that was expected.
                let has_failed = matches!(self.run.ending(), Some(Ending::RuntimeFailed(_)));
                if !has_failed || report.violations.is_empty() {
                    ran?;
                }
            }
            Step::Perturb(perturb) => {
                self.scenario.require_program("perturb")?;
                perturb.take(&mut self.run, self.scenario.stdin.as_slice(), misses)?;
            }
            Step::Expect(expect) => expect.compare(&mut self.run, &self.console.stdout, misses)?,
            Step::StackUse(spec) => {
                self.scenario.require_program("stack_use")?;
                spec.take(&self.run, self.scenario.stdin.as_slice(), &mut self.replay.snapshot)?;
            }
            Step::Dump(spec) => {
                let at = self.position.clone();
                spec.take(&mut self.run, at, &mut self.kept, &mut self.replay.snapshot)?;
            }
        }
        Ok(())
    }

    /// To the end, if there is no `stop`.
    fn run_until(
        &mut self,
        index: usize,
        stop: &Option<StopAt>,
        misses: &mut Misses,
    ) -> StepResult {
        self.take(index, &stop.clone().map_or(Step::Finish {}, Step::Run), misses)
    }

    fn note_move(&mut self, words: &str) {
        self.position = brief(&format!("{}, {words}", self.position)).into_owned();
    }

    fn edit_blob(&mut self, name: &str, edit: fn(&mut CodeMap, &str) -> bool) -> StepResult {
        let found = self.run.walker.edit_code_map(self.run.abi(), |map, _| edit(map, name));
        if found { Ok(()) } else { Err(StepError::NoBlob(name.into())) }
    }

    fn run_to(&mut self, index: usize, stop: &StopAt) -> StepResult {
        let (step, stops) = &self.just_reached;
        let here_already = *step == self.run.stats().instructions && stops.contains(&index);
        if self.reached.contains(&index) && !here_already {
            return Err(StepError::GoneBy(stop.to_string()));
        }
        if !stop.is_numbered() {
            self.run.watch_for(index, stop)?;
        }
        while !self.reached.contains(&index) {
            let stops = self
                .advance()
                .map_err(|ending| self.run.never_reached([stop].into_iter(), ending))?;
            self.reached.extend(&stops);
            self.just_reached = (self.run.stats().instructions, stops);
        }
        Ok(())
    }
}

/// If the program has faulted: why, and where in the youngest frame that has a source line.
fn crash(run: &Run<'_>) -> Option<(String, String)> {
    let ending = run.ending().filter(|ending| matches!(ending, Ending::Fault(_)))?;
    let place = youngest_source_place(run);
    let text = source_text_at(run, Addr(place.pc.0)).map(|text| format!(": {text}"));
    Some((ending.to_string(), format!("it was at {place}{}", text.unwrap_or_default())))
}
