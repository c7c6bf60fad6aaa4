//! Follows a run through a range of its steps, one step at a time, and at full speed outside it.

use std::{mem, path::Path};

use sparcwalk_analyses::{
    Analyses,
    check::{Check, Violation},
};
use sparcwalk_replay::scenario::Spectator;
use sparcwalk_session::{Ending, Error, Grants, Run, StopAt, StopIndex, Unreached, WatchError};
use sparcwalk_simulator::Console;
use sparcwalk_walker::Target;

use crate::{
    MOST_STEPS, Page, Range,
    listing::Line,
    moments::Moments,
    narrate::{Before, Effects, place},
    page::Contents,
    trace::NEXT_STEP,
    transcript::{Tee, Transcript},
};

const FROM: StopIndex = NEXT_STEP - 1;
const TO: StopIndex = NEXT_STEP - 2;

/// Why a page cannot begin or end where it was asked to.
#[derive(Debug, thiserror::Error)]
enum RangeError {
    #[error("`{0}` comes at step {1}, before the page begins")]
    EndsFirst(StopAt, u64),
    #[error("never reached `{0}`: the scenario ends first")]
    PastScenario(StopAt),
    #[error(transparent)]
    Unreached(Unreached),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Waiting,
    Recording,
    /// The page is full, and the run goes on to learn how far off the end of the range is.
    Seeking,
    Done,
}

#[derive(Default)]
pub(crate) struct Recorder {
    range: Range,
    phase: Phase,
    moments: Moments,
    transcript: Transcript,
    /// The step of each moment.
    steps: Vec<u64>,
    /// The last moment is that of a fault.
    has_told_fault: bool,
    instructions: u64,
    violations: Vec<(usize, Option<Line>, Violation)>,
    /// How many of the findings of the check under way have been looked at.
    findings_seen: usize,
    /// That check is the recorder's, and not a scenario's.
    owns_check: bool,
    notes: Vec<String>,
    /// Why there can be no page.
    refusal: Option<RangeError>,
    unreached: Option<RangeError>,
}

impl Spectator for Recorder {
    fn attach(&mut self, run: &mut Run<'_>) -> Result<(), WatchError> {
        self.findings_seen = 0;
        self.moments.forget_program();
        if let Some(to) = self.range.to.as_ref().filter(|to| to.is_numbered()) {
            run.watch_for(TO, to)?;
        }
        match (self.phase, self.range.from.clone().or_else(|| Moments::default_start(run))) {
            (Phase::Waiting, Some(from)) => run.watch_for(FROM, &from)?,
            (Phase::Waiting, None) => self.begin(run),
            (Phase::Recording, _) => {
                self.watch_end(run);
                self.edit(run, "The scenario went on from another captured state.".into());
            }
            (Phase::Seeking | Phase::Done, _) => {}
        }
        Ok(())
    }

    fn advance(
        &mut self,
        run: &mut Run<'_>,
        analyses: &mut Analyses,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending> {
        loop {
            let mut reached = match self.phase {
                Phase::Recording => self.step(run, analyses, console),
                Phase::Waiting => {
                    let copy = |bytes: &[u8]| self.transcript.add_earlier(bytes);
                    run.advance(analyses, &mut Tee { console: &mut *console, copy })
                }
                Phase::Seeking | Phase::Done => run.advance(analyses, console),
            }?;
            let ours = |stop: &mut StopIndex| [NEXT_STEP, FROM, TO].contains(stop);
            let ours: Vec<StopIndex> = reached.extract_if(.., ours).collect();
            // With no `from`, nothing that a scenario does is left out.
            let is_due = ours.contains(&FROM) || self.range.from.is_none() && !reached.is_empty();
            if self.phase == Phase::Waiting && is_due {
                self.begin(run);
            }
            if ours.contains(&TO) {
                self.reach_end(run);
            } else if self.phase == Phase::Recording && self.instructions >= self.range.steps {
                self.cut(run);
            }
            if self.phase != Phase::Recording && mem::take(&mut self.owns_check) {
                analyses.check = None;
            }
            if !reached.is_empty() || self.is_done() {
                return Ok(reached);
            }
        }
    }

    fn share_check(&mut self) {
        (self.owns_check, self.findings_seen) = (false, 0);
    }

    fn edit(&mut self, run: &mut Run<'_>, sentence: String) {
        if self.phase == Phase::Waiting && self.range.from.is_none() {
            self.begin(run);
        }
        if self.phase == Phase::Recording {
            self.moments.add_edit(run, sentence, self.transcript.bytes.len());
            self.count_moment(run);
        }
    }

    fn detach(&mut self, run: &mut Run<'_>) {
        let never = |stop: &StopAt| match run.ending() {
            Some(ending) => {
                RangeError::Unreached(run.never_reached([stop].into_iter(), ending.clone()))
            }
            None => RangeError::PastScenario(stop.clone()),
        };
        self.unreached = match (self.phase, &self.range.from, &self.range.to) {
            (Phase::Waiting, Some(stop), _) => Some(never(stop)),
            (Phase::Done, ..) | (.., None) => None,
            (.., Some(stop)) => Some(never(stop)),
        };
        if self.phase == Phase::Waiting && self.range.from.is_none() {
            self.begin(run);
        }
    }
}

impl Recorder {
    pub fn new(range: &Range, grants: &Grants) -> Recorder {
        let range = Range { steps: range.steps.clamp(1, MOST_STEPS), ..range.clone() };
        Recorder { range, moments: Moments::new(grants.clone()), ..Recorder::default() }
    }

    pub fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }

    fn begin(&mut self, run: &mut Run<'_>) {
        self.phase = Phase::Recording;
        let step = run.stats().instructions;
        if step > 0 {
            let at = place(run.machine.thread().pc(), run);
            self.notes.push(format!("The page begins at step {step}, in {at}."));
        }
        self.moments.add_start(run, self.transcript.bytes.len());
        self.count_moment(run);
        self.watch_end(run);
    }

    /// With no `#N`, the end is the next time that its stop is reached.
    fn watch_end(&mut self, run: &mut Run<'_>) {
        if let Some(to) = self.range.to.as_ref().filter(|to| !to.is_numbered())
            && let Err(cause) = run.watch_for(TO, to)
        {
            (self.refusal, self.phase) = (Some(RangeError::Unreached(cause.into())), Phase::Done);
        }
    }

    fn reach_end(&mut self, run: &mut Run<'_>) {
        let Some(to) = &self.range.to else { return };
        let step = run.stats().instructions;
        match mem::replace(&mut self.phase, Phase::Done) {
            Phase::Waiting => self.refusal = Some(RangeError::EndsFirst(to.clone(), step)),
            Phase::Recording if run.ending().is_none() => {
                self.notes.push(format!("The page ends at {to}, step {step}; the run goes on."));
            }
            Phase::Seeking => self.notes.push(format!(
                "The run reaches {to} at step {step}: --from step:{} shows what leads to it.",
                (step + 1).saturating_sub(self.range.steps)
            )),
            Phase::Recording | Phase::Done => {}
        }
    }

    fn cut(&mut self, run: &mut Run<'_>) {
        let (steps, step) = (self.range.steps, run.stats().instructions);
        self.notes.push(format!(
            "The page is cut at step {step}, after {steps} steps: choose others with --from and --to."
        ));
        self.phase = if self.range.to.is_some() { Phase::Seeking } else { Phase::Done };
    }

    fn step(
        &mut self,
        run: &mut Run<'_>,
        analyses: &mut Analyses,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending> {
        if analyses.check.is_none() {
            analyses.check = Some(Check::default());
            (self.owns_check, self.findings_seen) = (true, 0);
        }
        let (before, mut written) = (self.moments.before(run), 0);
        run.watch_step(NEXT_STEP, before.step + 1);
        let copy = |bytes: &[u8]| {
            self.transcript.add(bytes);
            written += bytes.len();
        };
        let result = run.advance(analyses, &mut Tee { console, copy });
        self.collect_violations(analyses.check.as_ref().map_or(&[], Check::violations), run);
        let stored = analyses.check.as_mut().map(Check::take_stored).unwrap_or_default();
        self.record(&before, run, &Effects { written, stored });
        result
    }

    fn record(&mut self, before: &Before, run: &mut Run<'_>, effects: &Effects) {
        let output = self.transcript.bytes.len();
        if run.stats().instructions > before.step {
            self.moments.add_step(before, run, effects, output);
            self.count_moment(run);
            self.instructions += 1;
            if let Some(tell) =
                self.range.progress.filter(|_| self.instructions.is_multiple_of(256))
            {
                tell(self.instructions, self.range.steps);
            }
        }
        if !self.has_told_fault && self.moments.add_fault(run, output) {
            self.count_moment(run);
            self.has_told_fault = true;
        }
    }

    fn count_moment(&mut self, run: &Run<'_>) {
        self.steps.push(run.stats().instructions);
        self.has_told_fault = false;
    }

    /// Files each new violation under the moment before its instruction.
    fn collect_violations(&mut self, found: &[Violation], run: &Run<'_>) {
        for violation in found.iter().skip(self.findings_seen) {
            let is_known = |(.., known): &(_, _, Violation)| {
                (known.rule, known.place.pc) == (violation.rule, violation.place.pc)
            };
            if !self.violations.iter().any(is_known) {
                let moment = self.steps.iter().rposition(|step| *step <= violation.step);
                let line = self.moments.line_at(violation.place.pc.into(), run);
                self.violations.push((moment.unwrap_or(0), line, violation.clone()));
            }
        }
        self.findings_seen = found.len();
    }

    pub fn into_page(
        mut self,
        name: &Path,
        about: Option<&str>,
        misses: Vec<String>,
    ) -> Result<Page, Error> {
        let ends = self.steps.first().zip(self.steps.last());
        let Some((first, last)) = ends.filter(|_| self.refusal.is_none()) else {
            let cause = self.refusal.or(self.unreached).map(|cause| cause.to_string());
            return Err(Error::in_file(name, cause.unwrap_or_default()));
        };
        if self.transcript.is_cut {
            self.notes.push("The output is too long to show in full.".into());
        }
        self.notes.extend(self.moments.notes());
        self.violations.sort_by_key(|(moment, ..)| *moment);
        let (notes, violations, output) = (self.notes, self.violations, &self.transcript.bytes[..]);
        let contents = Contents { about, notes, misses, violations, output };
        let unreached = self.unreached.map(|cause| Error::in_file(name, cause));
        Ok(Page { unreached, ..contents.into_page(name, &mut self.moments, *first..=*last) })
    }
}
