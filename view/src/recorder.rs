//! Follows a run through a range of its run, one step at a time, and at full speed outside it.

use std::{collections::BTreeMap, mem, path::Path};

use sparcwalk_analyses::{
    Analyses,
    check::{Check, Violation},
};
use sparcwalk_dumps::SourceInfo;
use sparcwalk_isa::Addr;
use sparcwalk_replay::scenario::Spectator;
use sparcwalk_session::{Ending, Error, Grants, Run, StopAt, StopIndex};
use sparcwalk_simulator::Console;
use sparcwalk_walker::{Target, printable, printable_path};

use crate::{
    MOST_STEPS, Page, Range,
    listing::Listing,
    moments::{Caption, Cause, Moments},
    narrate::{Before, Narrator, place},
    page::{Contents, Flag},
    ring::blank_ring,
    trace::NEXT_STEP,
    transcript::{Tee, Transcript},
    windows::Windows,
};

const FROM: StopIndex = NEXT_STEP - 1;
const TO: StopIndex = NEXT_STEP - 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Waiting,
    Recording,
    /// The page is full, and the run goes on to learn how far off the end of the range is.
    Seeking,
    Done,
}

pub(crate) struct Recorder {
    range: Range,
    phase: Phase,
    narrator: Narrator,
    moments: Moments,
    listing: Listing,
    transcript: Transcript,
    /// The step and the cause of each moment.
    causes: Vec<(u64, Cause)>,
    instructions: u64,
    violations: Vec<(usize, Violation)>,
    /// How many of the findings of the check under way have been looked at.
    findings_seen: usize,
    /// That check is the recorder's, and not a scenario's.
    owns_check: bool,
    rings: BTreeMap<u8, String>,
    machine: String,
    notes: Vec<String>,
    /// Why there can be no page.
    refusal: Option<String>,
    unreached: Option<String>,
}

impl Spectator for Recorder {
    fn attach(&mut self, run: &mut Run<'_>) -> Result<(), String> {
        (self.narrator, self.findings_seen) = (Narrator::default(), 0);
        self.listing.forget_addresses();
        if let Some(to) = self.range.to.as_ref().filter(|to| to.is_numbered()) {
            run.watch_for(TO, to)?;
        }
        match (self.phase, self.range.from.clone().or_else(|| default_from(run))) {
            (Phase::Waiting, Some(from)) => run.watch_for(FROM, &from)?,
            (Phase::Waiting, None) => self.begin(run),
            (Phase::Recording, _) => {
                self.watch_end(run);
                self.edit(run, "The scenario went on from another captured state.".into());
            }
            (Phase::Seeking | Phase::Done, _) => {}
        }
        self.refusal.take().map_or(Ok(()), Err)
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
            self.add(run, Cause::Edit, None, sentence);
        }
    }

    fn detach(&mut self, run: &mut Run<'_>) {
        let never = |stop: &StopAt| match run.ending() {
            Some(ending) => run.never_reached([stop].into_iter(), ending.clone()).to_string(),
            None => format!("never reached `{stop}`: the scenario ends first"),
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
        Recorder {
            range: Range { steps: range.steps.clamp(1, MOST_STEPS), ..range.clone() },
            phase: Phase::Waiting,
            narrator: Narrator::default(),
            moments: Moments::default(),
            listing: Listing::new(grants.clone()),
            transcript: Transcript::default(),
            causes: Vec::new(),
            instructions: 0,
            violations: Vec::new(),
            findings_seen: 0,
            owns_check: false,
            rings: BTreeMap::new(),
            machine: String::new(),
            notes: Vec::new(),
            refusal: None,
            unreached: None,
        }
    }

    pub fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }

    fn begin(&mut self, run: &mut Run<'_>) {
        self.phase = Phase::Recording;
        let (step, thread) = (run.stats().instructions, run.machine.thread());
        let at = place(thread.pc(), run);
        self.machine = format!("{}, {} windows", thread.arch(), Windows::of(&thread).count);
        if step > 0 {
            self.notes.push(format!("The page begins at step {step}, in {at}."));
        }
        let sentence = match (step, run.ending()) {
            (_, Some(ending)) => format!("The run is over: {ending}."),
            (0, None) => format!("The program is about to begin, at {at}."),
            (_, None) => format!("After {step} instructions, the program has reached {at}."),
        };
        self.add(run, Cause::Start, None, sentence);
        self.watch_end(run);
    }

    /// With no `#N`, the end is the next time that its stop is reached.
    fn watch_end(&mut self, run: &mut Run<'_>) {
        if let Some(to) = self.range.to.as_ref().filter(|to| !to.is_numbered())
            && let Err(cause) = run.watch_for(TO, to)
        {
            (self.refusal, self.phase) = (Some(cause.into()), Phase::Done);
        }
    }

    fn reach_end(&mut self, run: &mut Run<'_>) {
        let Some(to) = &self.range.to else { return };
        let step = run.stats().instructions;
        match mem::replace(&mut self.phase, Phase::Done) {
            Phase::Waiting => {
                self.refusal = Some(format!("`{to}` comes at step {step}, before the page begins"));
            }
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
        let (before, mut written) = (self.narrator.before(run), 0);
        run.watch_step(NEXT_STEP, before.step + 1);
        let copy = |bytes: &[u8]| {
            self.transcript.add(bytes);
            written += bytes.len();
        };
        let result = run.advance(analyses, &mut Tee { console, copy });
        self.collect_violations(analyses.check.as_ref().map_or(&[], Check::violations));
        self.record(&before, run, written);
        result
    }

    fn record(&mut self, before: &Before, run: &mut Run<'_>, written: usize) {
        let ending = run.ending().cloned();
        if run.stats().instructions > before.step {
            let cause = match ending {
                Some(Ending::Exited(_)) => Cause::Exit,
                _ => Cause::Instruction,
            };
            let sentence = self.narrator.tell(before, run, written);
            self.add(run, cause, before.text.clone(), sentence);
            self.instructions += 1;
        }
        let is_told = self.causes.last().is_some_and(|(_, cause)| *cause == Cause::Fault);
        if let Some(ending) = ending.filter(|it| !matches!(it, Ending::Exited(_)) && !is_told) {
            let sentence = printable(&format!("The run stops here: {ending}."));
            self.add(run, Cause::Fault, None, sentence);
        }
    }

    fn add(&mut self, run: &mut Run<'_>, cause: Cause, executed: Option<String>, sentence: String) {
        let Windows { count, counts_up, .. } = Windows::of(&run.machine.thread());
        self.rings.entry(count).or_insert_with(|| blank_ring(count, counts_up));
        let (delay_slot, output) = (self.narrator.delay_slot(run), self.transcript.bytes.len());
        let caption = Caption { cause, executed, sentence, delay_slot, output };
        self.moments.add(run, &mut self.listing, caption);
        self.causes.push((run.stats().instructions, cause));
    }

    /// Files each new violation under the moment before its instruction.
    fn collect_violations(&mut self, found: &[Violation]) {
        for violation in found.iter().skip(self.findings_seen) {
            let is_known = |(_, known): &(usize, Violation)| {
                (known.rule, known.place.pc) == (violation.rule, violation.place.pc)
            };
            if !self.violations.iter().any(is_known) {
                let moment = self.causes.iter().rposition(|(step, _)| *step <= violation.step);
                self.violations.push((moment.unwrap_or(0), violation.clone()));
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
        let ends = self.causes.first().zip(self.causes.last());
        let Some((first, last)) = ends.filter(|_| self.refusal.is_none()) else {
            return Err(Error::in_file(name, self.refusal.or(self.unreached).unwrap_or_default()));
        };
        if self.transcript.is_cut {
            self.notes.push("The output is too long to show in full.".into());
        }
        if let Some(first) = self.listing.unread.first() {
            let files = match self.listing.unread.len() {
                1 => first.clone(),
                count => format!("{first} and {} more", count - 1),
            };
            self.notes
                .push(format!("The source of {files} is not at hand, so it is disassembled."));
        }
        self.violations.sort_by_key(|(moment, _)| *moment);
        let contents = Contents {
            title: printable_path(name.file_name().map_or(name, Path::new)),
            about: about.map(printable),
            machine: &self.machine,
            notes: &self.notes,
            misses: &misses,
            violations: self.violations.iter().map(|(at, found)| Flag::of(*at, found)).collect(),
            rings: &self.rings,
            files: &self.listing.files,
            blocks: &self.listing.blocks,
            output: &self.transcript.bytes,
        };
        Ok(Page {
            html: contents.html(&self.moments),
            steps: first.0..=last.0,
            notes: self.notes,
            violations: self.violations.into_iter().map(|(_, found)| found).collect(),
            misses,
            unreached: self.unreached.map(|cause| Error::in_file(name, cause)),
        })
    }
}

/// `main`, if what comes before it is a library's start-up code.
fn default_from(run: &Run<'_>) -> Option<StopAt> {
    if let Some(class_path) = run.program().class_path() {
        let main = format!("{}.main", class_path.main_class().replace('/', "."));
        return main.parse().ok().filter(|_| run.vm().is_some_and(|vm| vm.has_method(&main)));
    }
    let (pc, symbols) = (run.machine.thread().pc(), run.symbols());
    let is_start_up = run.stats().instructions == 0 && run.sources.line(pc).is_none();
    let main: Addr = symbols.address_of("main").ok().filter(|_| is_start_up)?;
    main.to_string().parse().ok()
}
