//! Carries out a scenario's steps.

use std::collections::BTreeSet;

use sparcwalk_frames::{Addr, Target, code_map::CodeMap, dump::Detail};
use sparcwalk_simulator::{Cause, Fault};

use super::{
    Replay, Scenario, console::ScriptedConsole, expect::Misses, format::Step, snapshot::brief,
};
use crate::{Ending, Session, StopAt, view::Recorder, watch::StopIndex};

pub(super) struct Player<'a> {
    session: Session<'a>,
    console: ScriptedConsole<'a>,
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
    pub fn new(
        session: Session<'a>,
        scenario: &'a Scenario,
        position: String,
        replay: &'a mut Replay,
        recorder: Option<&'a mut Recorder>,
    ) -> Player<'a> {
        Player {
            session,
            console: ScriptedConsole::new(scenario.stdin.as_slice()),
            scenario,
            reached: BTreeSet::new(),
            just_reached: (0, Vec::new()),
            position,
            replay,
            recorder,
        }
    }

    /// Takes the steps from `first` up to the next `capture`, which starts afresh.
    pub fn play(mut self, steps: &[Step], first: usize) -> Result<(), String> {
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
        let mut has_told_crash = false;
        for (index, step) in steps {
            let mut misses = Misses::default();
            let taken = self.take(index, step, &mut misses);
            self.console.check_limit().map_err(in_step(index))?;
            let has_failed = !misses.0.is_empty() || taken.is_err();
            let crash = crash(&self.session).filter(|_| has_failed && !has_told_crash);
            has_told_crash |= crash.is_some();
            // A step that cannot be taken gives the cause itself.
            let taken = match (taken, crash) {
                (Err(cause), Some((_, line))) => Err(format!("{cause}; {line}")),
                (taken, crash) => {
                    misses.0.extend(crash.map(|(cause, line)| format!("{cause}; {line}")));
                    taken
                }
            };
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
                self.note_move(&format!("{count} on"));
            }
            Step::Finish {} => match self.finish() {
                Ending::Fault(Fault {
                    cause: lack @ (Cause::NotCaptured(_) | Cause::NoSystem(_) | Cause::Limit(_)),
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
                self.note_move(&format!("interrupt {level}"));
            }
            Step::Write(write) => write.apply(&mut self.session)?,
            Step::PatchPc(patch) => patch.take(&mut self.session, misses)?,
            Step::Mark(name) => self.edit_blob(name, CodeMap::mark)?,
            Step::Deoptimize(deoptimize) => deoptimize.take(&mut self.session, misses)?,
            Step::Unpack(unpack) => {
                unpack.take(&mut self.session, misses)?;
                self.note_move("unpack");
            }
            Step::MakeWalkable(make) => make.take(&mut self.session, misses)?,
            Step::Relocate(relocate) => relocate.take(&mut self.session)?,
            Step::FollowForwarders(follow) => follow.take(&mut self.session, misses)?,
            Step::Convert(convert) => {
                convert.take(&mut self.session, misses)?;
                self.note_move("convert");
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
                expect.compare(&mut self.session, &self.console.stdout, misses)?
            }
            Step::Dump(spec) => {
                let stop = self.session.dump_to_keep(
                    self.position.clone(),
                    Detail::Compact,
                    spec.registers.len(),
                )?;
                let abi = self.session.abi();
                self.replay.snapshot.add(&stop, spec, self.session.symbols(), abi);
            }
        }
        Ok(())
    }

    fn note_move(&mut self, words: &str) {
        self.position = brief(&format!("{}, {words}", self.position)).into_owned();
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

/// If the program has faulted: why, and where in the youngest frame that has a source line.
fn crash(session: &Session<'_>) -> Option<(String, String)> {
    let ending = session.ending().filter(|ending| matches!(ending, Ending::Fault(_)))?;
    let thread = session.machine().thread();
    let mut places = (thread.true_frames().enumerate())
        .map(|(index, frame)| session.place(frame.pc, thread.bytecode_pointer(index)));
    let place = places.find(|place| place.source.is_some());
    let place = place.unwrap_or_else(|| session.place(thread.pc(), None));
    let text = session.source_text_at(Addr(place.pc.0)).map(|text| format!(": {text}"));
    Some((ending.to_string(), format!("it was at {place}{}", text.unwrap_or_default())))
}
