//! Reruns a program in ways that a sound one cannot notice.

use rayon::prelude::*;
use sparcwalk_program::Program;
use sparcwalk_session::{
    CodePlace, Ending, Environment, Error, Execution, Monitor, Run, SessionOptions, StopAt, Tape,
    Unreached,
};
use sparcwalk_simulator::{BufferConsole, Cause, Console, Stop, WindowCount};
use sparcwalk_walker::Target;

use super::{
    Check, CheckReport, CheckRule, Finding, Violation, check, difference, error::PerturbError,
    interrupt::Interrupt,
};

/// The most input that is kept for the reruns.
const INPUT_LIMIT: usize = 256 << 20;
/// A rerun may take this many times the steps of the first run, and [`SPARE_STEPS`] more. A guest
/// that spills its own windows takes many more with few of them.
const STEP_FACTOR: u64 = 32;
const SPARE_STEPS: u64 = 100_000;
/// The most of each stream that is kept to show how a rerun differs.
const OUTPUT_KEPT: usize = 16 << 20;
/// How many reruns with an interrupt are handed out at a time, for each core.
const BATCH: usize = 16;

/// What to change from one run to the next.
#[derive(Clone, Debug)]
pub struct Perturbation {
    /// The window counts to try.
    pub windows: Vec<WindowCount>,
    /// Where to try an interrupt.
    pub interrupts: Option<Interrupts>,
}

/// One run for each instruction of a range, with an interrupt just before it.
#[derive(Clone, Debug)]
pub struct Interrupts {
    /// The first instruction.
    pub from: StopAt,
    /// The last. With no `#N`, that is the next time it is reached after the first.
    pub to: StopAt,
    /// The level on bare metal; by default, the highest that the kernel handles. For a process, a
    /// signal to send in place of a preemption.
    pub number: Option<u8>,
}

impl Default for Perturbation {
    fn default() -> Perturbation {
        let windows = [3, 4, 5, 8, 16, 32].into_iter().filter_map(WindowCount::new).collect();
        Perturbation { windows, interrupts: None }
    }
}

/// Checks a program, and then reruns it on the same input under each perturbation. A process is
/// also rerun with a flush before every instruction.
///
/// Only the first run's output reaches `console`, and only its changes to files reach the disk.
/// That run is given back, at its end.
pub fn check_perturbed<'p>(
    program: &'p Program,
    options: &SessionOptions,
    perturbation: &Perturbation,
    console: &mut dyn Console,
) -> Result<(Run<'p>, CheckReport), Error> {
    let mut first = Run::start(program, options)?;
    first.tape.limit_input(INPUT_LIMIT);
    first.tape.keep_output(OUTPUT_KEPT);
    let mut start = first.clone();
    let mut report = check(&mut first, console);
    if first.tape.is_past_limit() {
        return Err(Error::in_file(&program.name, PerturbError::TooMuchInput(INPUT_LIMIT >> 20)));
    }
    // A run that was cut short has no result to compare.
    let has_result = |ending: &&Ending| match ending {
        Ending::Fault(fault) => !matches!(fault.cause, Cause::Limit(_)),
        other => matches!(other, Ending::Exited(_)),
    };
    let Some(ending) = first.ending().filter(has_result) else { return Ok((first, report)) };
    start.tape.mute();
    start.max_steps = Some(steps(&first).saturating_mul(STEP_FACTOR).saturating_add(SPARE_STEPS));
    let mut trials = Trials { first: &first, ending, start, console, report: &mut report };
    if !trials.is_bare() {
        trials.flush();
    }
    trials.window_counts(&perturbation.windows);
    if let Some(range) = &perturbation.interrupts {
        trials.interrupts(range).map_err(|cause| Error::in_file(&program.name, cause))?;
    }
    report.violations.sort_by_key(|violation| violation.step);
    Ok((first, report))
}

fn steps(run: &Run<'_>) -> u64 {
    run.machine.stats().instructions
}

/// Flushes the windows before each instruction.
struct Flushing;

impl Monitor for Flushing {
    fn execute(&mut self, Execution { machine, console, until, .. }: Execution<'_>) -> Stop {
        machine.run_stepwise(console, until, &mut (), |machine, console, observer| {
            // A kernel holds on to the windows that it cannot spill.
            machine.flush_windows().ok();
            machine.execute_observed(console, observer)
        })
    }
}

/// A rerun under the rules.
#[derive(Clone)]
struct Trial<'p>(Run<'p>, Check);

/// How a [`Trial`] has ended.
struct Verdict {
    findings: Vec<Finding>,
    difference: Option<String>,
}

impl Trial<'_> {
    /// `None` if it has wanted input that it may not ask for.
    fn finish(self, usual: (&Tape, &Ending), console: &mut dyn Console) -> Option<Verdict> {
        let Trial(mut run, mut check) = self;
        let ending = run.finish(&mut check, console);
        (!run.tape.has_run_dry()).then(|| Verdict {
            findings: check.checker.findings.list,
            difference: difference::describe((&run.tape, &ending), usual),
        })
    }
}

struct Trials<'a, 'p> {
    /// The first run, at its end. It names the places.
    first: &'a Run<'p>,
    ending: &'a Ending,
    /// What every rerun is a clone of.
    start: Run<'p>,
    /// For input that the first run did not read.
    console: &'a mut dyn Console,
    report: &'a mut CheckReport,
}

impl<'p> Trials<'_, 'p> {
    fn is_bare(&self) -> bool {
        self.first.options().environment == Environment::Bare
    }

    /// `false` if the run is over before `step`.
    fn run_to(&mut self, run: &mut Run<'p>, step: u64, monitor: &mut dyn Monitor) -> bool {
        while steps(run) < step {
            if run.resume(Some(step), monitor, self.console).is_err() {
                return false;
            }
        }
        true
    }

    /// Finishes a rerun, and says what sets its result apart, if anything does.
    fn difference(&mut self, run: &mut Run<'p>, monitor: &mut dyn Monitor) -> Option<String> {
        self.report.reruns += 1;
        let ending = run.finish(monitor, self.console);
        difference::describe((&run.tape, &ending), (&self.first.tape, self.ending))
    }

    /// Adds a finding, or counts it if its rule and place are listed.
    fn add(&mut self, finding: &Finding) {
        let violations = &mut self.report.violations;
        match violations.iter_mut().find(|listed| listed.covers(finding)) {
            Some(listed) => listed.count += 1,
            None => violations.push(Violation::of(finding, self.first)),
        }
    }

    /// Bisects for a flush that changes the result, when those before it together do not.
    fn flush(&mut self) {
        let mut flushed = self.start.clone();
        self.run_to(&mut flushed, u64::MAX, &mut Flushing);
        let (mut harmless, mut harmful) = (self.start.clone(), steps(&flushed) + 1);
        let Some(mut difference) = self.difference(&mut flushed, &mut ()) else { return };
        while steps(&harmless) + 1 < harmful {
            let (mut trial, middle) = (harmless.clone(), steps(&harmless).midpoint(harmful));
            self.run_to(&mut trial, middle, &mut Flushing);
            match self.difference(&mut trial.clone(), &mut ()) {
                Some(found) => (harmful, difference) = (middle, found),
                None if steps(&trial) == middle => harmless = trial,
                None => break,
            }
        }
        let message = format!(
            "If the windows are flushed before each instruction up to this one, {difference}. \
             Without this last flush the result is as usual. A signal or a context switch may \
             flush at any time."
        );
        self.add(&Finding::here(CheckRule::DependsOnFlush, &harmless.machine, message));
    }

    fn window_counts(&mut self, counts: &[WindowCount]) {
        let (mut differing, own) = (Vec::new(), self.first.options().windows);
        let mut adapts = counts.iter().all(|count| count.get() >= own.get());
        for windows in counts.iter().copied().filter(|count| *count != own) {
            let run = self.start.with_windows(windows);
            let mut finished = run.clone();
            let difference = self.difference(&mut finished, &mut ());
            // With more windows than it knows of, a kernel may get by.
            adapts |= windows.get() < own.get()
                && difference.is_none()
                && finished.machine.stats().spills > 0;
            differing.extend(difference.map(|difference| (windows.get(), run, difference)));
        }
        // Most kernels have the count built in, which is no fault unless others were asked for.
        let is_default = counts == Perturbation::default().windows;
        if self.is_bare() && is_default && !adapts && !differing.is_empty() {
            self.report.notes.push(format!(
                "The kernel is taken to be built for {} windows: it fails with fewer.",
                own.get()
            ));
            return;
        }
        let all: Vec<String> = differing.iter().map(|(count, ..)| count.to_string()).collect();
        if let Some((count, mut run, difference)) = differing.into_iter().next() {
            let (step, what) = self.parting(run.clone());
            self.run_to(&mut run, step, &mut ());
            let message = format!(
                "With {count} windows, {difference}. {what} The counts that differ from {}: {}.",
                own.get(),
                all.join(", ")
            );
            self.add(&Finding::here(CheckRule::DependsOnWindows, &run.machine, message));
        }
    }

    /// The first step at which `other` is seen to go its own way, and what is seen there.
    fn parting(&mut self, mut other: Run<'p>) -> (u64, &'static str) {
        // A guest's own window traps put the two runs out of step.
        if self.is_bare() {
            return (u64::MAX, "That run ends here.");
        }
        let mut usual = self.start.clone();
        loop {
            let step = steps(&usual);
            if usual.machine.operands() != other.machine.operands() {
                return (step, "This is the first instruction to get other operands.");
            }
            let go_on =
                [&mut usual, &mut other].map(|run| self.run_to(run, steps(run) + 1, &mut ()));
            if go_on != [true; 2] || usual.machine.thread().pc() != other.machine.thread().pc() {
                return (step, "The runs part here.");
            }
        }
    }

    fn interrupts(&mut self, range: &Interrupts) -> Result<(), PerturbError> {
        let (first, last) = steps_between(&mut self.start.clone(), range, self.console)?;
        let interrupt = self.choose(range.number, [first, last])?;

        let mut ahead = Trial(self.start.clone(), Check::default());
        // This moves only to make a trial again, for one that has wanted new input.
        let mut behind = ahead.clone();
        let (listed, mut open_span) = (self.report.violations.len(), None);
        let (usual, batch) =
            ((&self.first.tape, self.ending), BATCH * rayon::current_num_threads());
        for start in (first..=last).step_by(batch) {
            let (mut places, mut trials) = (Vec::new(), Vec::new());
            for step in (start..=last).take(batch) {
                trials.push(self.interrupted(&mut ahead, step, interrupt)?);
                let (rule, machine) = (CheckRule::DependsOnInterrupt, &ahead.0.machine);
                places.push(Finding::here(rule, machine, String::new()));
            }
            let detached = trials.into_par_iter().with_max_len(1).map(|mut trial| {
                trial.0.tape.detach();
                trial.finish(usual, &mut BufferConsole::default())
            });
            for (mut verdict, place) in detached.collect::<Vec<_>>().into_iter().zip(places) {
                // New input goes to the reruns in their order, as it would on one core.
                if verdict.is_none() {
                    let step = place.culprit.mark.step;
                    verdict =
                        self.interrupted(&mut behind, step, interrupt)?.finish(usual, self.console);
                }
                if let Some(verdict) = verdict {
                    self.add_verdict(verdict, place, listed, &mut open_span);
                }
            }
        }
        Ok(())
    }

    /// Runs `usual` on to `step`, and gives a copy of it that has just been interrupted.
    fn interrupted(
        &mut self,
        usual: &mut Trial<'p>,
        step: u64,
        interrupt: Interrupt,
    ) -> Result<Trial<'p>, PerturbError> {
        self.run_to(&mut usual.0, step, &mut usual.1);
        let mut trial = usual.clone();
        interrupt.send(&mut trial.0.machine)?;
        Ok(trial)
    }

    /// The interrupt came at `place`. The first run gave the first `listed` violations, and
    /// `open_span` is the finding of the instruction before, if its interrupt changed the result.
    fn add_verdict(
        &mut self,
        verdict: Verdict,
        place: Finding,
        listed: usize,
        open_span: &mut Option<Finding>,
    ) {
        self.report.reruns += 1;
        for finding in verdict.findings {
            if !self.report.violations[..listed].iter().any(|listed| listed.covers(&finding)) {
                let (step, place) =
                    (place.culprit.mark.step, CodePlace::of(self.first, place.pc(), None));
                let cause = format!("That takes an interrupt before {place}, step {step}.");
                let message = format!("{} {cause}", finding.message);
                self.add(&Finding { message, count: 1, ..finding });
            }
        }
        if let Some(difference) = verdict.difference {
            let message = format!("With an interrupt before this instruction, {difference}.");
            // Instructions in a row make one violation, at the first of them.
            self.add(open_span.get_or_insert(Finding { message, ..place }));
        } else {
            *open_span = None;
        }
    }

    /// The interrupt that was asked for, or else one that suits the program.
    fn choose(&mut self, number: Option<u8>, range: [u64; 2]) -> Result<Interrupt, PerturbError> {
        match (self.is_bare(), number) {
            (false, None) => Ok(Interrupt::Preemption),
            (false, Some(signal)) => Ok(Interrupt::Signal(signal)),
            (true, Some(level)) => Ok(Interrupt::Level(level)),
            (true, None) => {
                let mut run = self.start.clone();
                let [first, last] = range.map(|step| {
                    self.run_to(&mut run, step, &mut ());
                    run.machine.clone()
                });
                let interrupt =
                    Interrupt::handled([&first, &last]).ok_or(PerturbError::NoneHandled)?;
                let note =
                    |level| format!("The interrupt has level {level}, which the kernel handles.");
                self.report.notes.extend(interrupt.level().map(note));
                Ok(interrupt)
            }
        }
    }
}

/// The steps at which a range begins and ends.
fn steps_between(
    run: &mut Run<'_>,
    Interrupts { from, to, .. }: &Interrupts,
    console: &mut dyn Console,
) -> Result<(u64, u64), Unreached> {
    let (stops, mut steps) = ([from, to], [None; 2]);
    run.watch_for(0, from)?;
    // `#N` counts from the start.
    if to.is_numbered() || to == from {
        run.watch_for(1, to)?;
    }
    loop {
        let missing = match steps {
            [Some(first), Some(last)] => return Ok((first, last)),
            [None, Some(_)] => return Err(Unreached::Reversed(to.to_string(), from.to_string())),
            [first, None] => stops[usize::from(first.is_some())],
        };
        let reached = run.advance_toward(missing, &mut (), console)?;
        reached.iter().for_each(|index| steps[*index] = Some(run.stats().instructions));
        if reached == [0] && !to.is_numbered() {
            run.watch_for(1, to)?;
        }
    }
}
