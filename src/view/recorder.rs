//! Follows a session through a range of its run, one step at a time, and at full speed outside it.

use std::{collections::BTreeMap, mem, path::Path};

use sparcwalk_frames::{Addr, SourceInfo, Target, printable, printable_path};
use sparcwalk_simulator::Console;

use super::{
    MOST_STEPS, Page, Range,
    film::{Caption, Cause, Film},
    listing::Listing,
    narrate::{Before, Narrator, place},
    page::{Contents, Flag},
    ring::blank_ring,
    trace::NEXT_STEP,
    transcript::{Tee, Transcript},
    windows::Windows,
};
use crate::{Ending, Error, Grants, Session, StopAt, check::Violation, watch::StopIndex};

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
    film: Film,
    listing: Listing,
    transcript: Transcript,
    /// The step and the cause of each moment.
    moments: Vec<(u64, Cause)>,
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

impl Recorder {
    pub fn new(range: &Range, grants: &Grants) -> Recorder {
        Recorder {
            range: Range { steps: range.steps.clamp(1, MOST_STEPS), ..range.clone() },
            phase: Phase::Waiting,
            narrator: Narrator::default(),
            film: Film::default(),
            listing: Listing::new(grants.clone()),
            transcript: Transcript::default(),
            moments: Vec::new(),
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

    /// Begins to follow a session. A scenario has one for each captured state.
    pub fn attach(&mut self, session: &mut Session<'_>) -> Result<(), String> {
        (self.narrator, self.findings_seen) = (Narrator::default(), 0);
        self.listing.forget_addresses();
        if let Some(to) = self.range.to.as_ref().filter(|to| to.is_numbered()) {
            session.watch_for(TO, to)?;
        }
        match (self.phase, self.range.from.clone().or_else(|| default_from(session))) {
            (Phase::Waiting, Some(from)) => session.watch_for(FROM, &from)?,
            (Phase::Waiting, None) => self.begin(session),
            (Phase::Recording, _) => {
                self.watch_end(session);
                self.edit(session, "The scenario went on from another captured state.".into());
            }
            (Phase::Seeking | Phase::Done, _) => {}
        }
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// Takes leave of a session that will go no further.
    pub fn detach(&mut self, session: &mut Session<'_>) {
        let never = |stop: &StopAt| match session.ending() {
            Some(ending) => session.never_reached([stop].into_iter(), ending.clone()),
            None => format!("never reached `{stop}`: the scenario ends first"),
        };
        self.unreached = match (self.phase, &self.range.from, &self.range.to) {
            (Phase::Waiting, Some(stop), _) => Some(never(stop)),
            (Phase::Done, ..) | (.., None) => None,
            (.., Some(stop)) => Some(never(stop)),
        };
        if self.phase == Phase::Waiting && self.range.from.is_none() {
            self.begin(session);
        }
    }

    /// As `Session::advance`. It also returns, with no stop, once the range is over.
    pub fn advance(
        &mut self,
        session: &mut Session<'_>,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending> {
        loop {
            let mut reached = match self.phase {
                Phase::Recording => self.step(session, console),
                Phase::Waiting => {
                    let copy = |bytes: &[u8]| self.transcript.add_earlier(bytes);
                    session.advance(&mut Tee { console: &mut *console, copy })
                }
                Phase::Seeking | Phase::Done => session.advance(console),
            }?;
            let ours = |stop: &mut StopIndex| [NEXT_STEP, FROM, TO].contains(stop);
            let ours: Vec<StopIndex> = reached.extract_if(.., ours).collect();
            // With no `from`, nothing that a scenario does is left out.
            let is_due = ours.contains(&FROM) || self.range.from.is_none() && !reached.is_empty();
            if self.phase == Phase::Waiting && is_due {
                self.begin(session);
            }
            if ours.contains(&TO) {
                self.reach_end(session);
            } else if self.phase == Phase::Recording && self.instructions >= self.range.steps {
                self.cut(session);
            }
            if self.phase != Phase::Recording && mem::take(&mut self.owns_check) {
                session.end_check();
            }
            if !reached.is_empty() || self.is_done() {
                return Ok(reached);
            }
        }
    }

    /// A scenario has begun a check of its own.
    pub fn share_check(&mut self) {
        (self.owns_check, self.findings_seen) = (false, 0);
    }

    /// Records a change that no instruction made.
    pub fn edit(&mut self, session: &mut Session<'_>, sentence: String) {
        if self.phase == Phase::Waiting && self.range.from.is_none() {
            self.begin(session);
        }
        if self.phase == Phase::Recording {
            self.add(session, Cause::Edit, None, sentence);
        }
    }

    fn begin(&mut self, session: &mut Session<'_>) {
        self.phase = Phase::Recording;
        let (step, thread) = (session.stats().instructions, session.machine.thread());
        let at = place(thread.pc(), session);
        self.machine = format!("{}, {} windows", thread.arch(), Windows::of(&thread).count);
        if step > 0 {
            self.notes.push(format!("The page begins at step {step}, in {at}."));
        }
        let sentence = match (step, session.ending()) {
            (_, Some(ending)) => format!("The run is over: {ending}."),
            (0, None) => format!("The program is about to begin, at {at}."),
            (_, None) => format!("After {step} instructions, the program has reached {at}."),
        };
        self.add(session, Cause::Start, None, sentence);
        self.watch_end(session);
    }

    /// With no `#N`, the end is the next time that its stop is reached.
    fn watch_end(&mut self, session: &mut Session<'_>) {
        if let Some(to) = self.range.to.as_ref().filter(|to| !to.is_numbered())
            && let Err(cause) = session.watch_for(TO, to)
        {
            (self.refusal, self.phase) = (Some(cause), Phase::Done);
        }
    }

    fn reach_end(&mut self, session: &mut Session<'_>) {
        let Some(to) = &self.range.to else { return };
        let step = session.stats().instructions;
        match mem::replace(&mut self.phase, Phase::Done) {
            Phase::Waiting => {
                self.refusal = Some(format!("`{to}` comes at step {step}, before the page begins"));
            }
            Phase::Recording if session.ending().is_none() => {
                self.notes.push(format!("The page ends at {to}, step {step}; the run goes on."));
            }
            Phase::Seeking => self.notes.push(format!(
                "The run reaches {to} at step {step}: --from step:{} shows what leads to it.",
                (step + 1).saturating_sub(self.range.steps)
            )),
            Phase::Recording | Phase::Done => {}
        }
    }

    fn cut(&mut self, session: &mut Session<'_>) {
        let (steps, step) = (self.range.steps, session.stats().instructions);
        self.notes.push(format!(
            "The page is cut at step {step}, after {steps} steps: choose others with --from and --to."
        ));
        self.phase = if self.range.to.is_some() { Phase::Seeking } else { Phase::Done };
    }

    fn step(
        &mut self,
        session: &mut Session<'_>,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending> {
        if session.checking.is_none() {
            session.begin_check();
            (self.owns_check, self.findings_seen) = (true, 0);
        }
        let (before, mut written) = (self.narrator.before(session), 0);
        session.watch_step(NEXT_STEP, before.step + 1);
        let copy = |bytes: &[u8]| {
            self.transcript.add(bytes);
            written += bytes.len();
        };
        let result = session.advance(&mut Tee { console, copy });
        self.collect_violations(session);
        self.record(&before, session, written);
        result
    }

    fn record(&mut self, before: &Before, session: &mut Session<'_>, written: usize) {
        let ending = session.ending().cloned();
        if session.stats().instructions > before.step {
            let cause = match ending {
                Some(Ending::Exited(_)) => Cause::Exit,
                _ => Cause::Instruction,
            };
            let sentence = self.narrator.tell(before, session, written);
            self.add(session, cause, before.text.clone(), sentence);
            self.instructions += 1;
        }
        let is_told = self.moments.last().is_some_and(|(_, cause)| *cause == Cause::Fault);
        if let Some(ending) = ending.filter(|it| !matches!(it, Ending::Exited(_)) && !is_told) {
            let sentence = printable(&format!("The run stops here: {ending}."));
            self.add(session, Cause::Fault, None, sentence);
        }
    }

    fn add(
        &mut self,
        session: &mut Session<'_>,
        cause: Cause,
        executed: Option<String>,
        sentence: String,
    ) {
        let Windows { count, counts_up, .. } = Windows::of(&session.machine.thread());
        self.rings.entry(count).or_insert_with(|| blank_ring(count, counts_up));
        let (delay_slot, output) = (self.narrator.delay_slot(session), self.transcript.bytes.len());
        let caption = Caption { cause, executed, sentence, delay_slot, output };
        self.film.add(session, &mut self.listing, caption);
        self.moments.push((session.stats().instructions, cause));
    }

    /// Files each new violation under the moment before its instruction.
    fn collect_violations(&mut self, session: &Session<'_>) {
        let found = session.violations_so_far();
        for violation in found.iter().skip(self.findings_seen) {
            let is_known = |(_, known): &(usize, Violation)| {
                (known.rule, known.place.pc) == (violation.rule, violation.place.pc)
            };
            if !self.violations.iter().any(is_known) {
                let moment = self.moments.iter().rposition(|(step, _)| *step <= violation.step);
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
        let ends = self.moments.first().zip(self.moments.last());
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
            html: contents.html(&self.film),
            steps: first.0..=last.0,
            notes: self.notes,
            violations: self.violations.into_iter().map(|(_, found)| found).collect(),
            misses,
            unreached: self.unreached.map(|cause| Error::in_file(name, cause)),
        })
    }
}

/// `main`, if what comes before it is a library's start-up code.
fn default_from(session: &Session<'_>) -> Option<StopAt> {
    if let Some(class_path) = session.program().class_path() {
        let main = format!("{}.main", class_path.main_class().replace('/', "."));
        return main.parse().ok().filter(|_| session.vm().is_some_and(|vm| vm.has_method(&main)));
    }
    let (pc, symbols) = (session.machine.thread().pc(), session.symbols());
    let is_start_up = session.stats().instructions == 0 && session.sources.line(pc).is_none();
    let main: Addr = symbols.address_of("main").ok().filter(|_| is_start_up)?;
    main.to_string().parse().ok()
}
