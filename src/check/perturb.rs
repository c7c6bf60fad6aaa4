//! Reruns a program in ways that a sound one cannot notice.

use sparcwalk_frames::Target;
use sparcwalk_program::Program;
use sparcwalk_simulator::{Cause, CheckRule, Checker, Console, Finding, Machine, WindowCount};

use super::rerun::{INPUT_LIMIT, Outcome, Rerun, Tape, Terminal, until};
use super::{CheckReport, Violation};
use crate::{Ending, Environment, Error, Session, SessionOptions, StopAt};

/// A rerun may take this many times the steps of the first run, and [`SPARE_STEPS`] more. A guest
/// that spills its own windows takes many more with few of them.
const STEP_FACTOR: u64 = 32;
const SPARE_STEPS: u64 = 100_000;
/// The highest level that a kernel can mask.
const DEFAULT_LEVEL: u8 = 14;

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
    /// The level on bare metal, 14 by default. For a process, a signal to send in place of
    /// [`Machine::preempt`].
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
/// Only the first run's output reaches `console`, and only its changes to files reach the disk. The
/// session is that run, at its end.
pub fn check_perturbed<'p>(
    program: &'p Program,
    options: &SessionOptions,
    perturbation: &Perturbation,
    console: &mut dyn Console,
) -> Result<(Session<'p>, CheckReport), Error> {
    let terminal = Terminal::new(console);
    let options = &SessionOptions { writes: options.writes.for_reruns(), ..options.clone() };
    let mut session = Session::start(program, options)?;
    let machine = session.machine.clone();
    let mut heard = Tape::new(&terminal, true);
    let mut report = session.check(&mut heard);
    if terminal.borrow().is_full() {
        let limit = INPUT_LIMIT >> 20;
        let cause = format!("it reads more than the limit of {limit} MiB that are kept for reruns");
        return Err(Error::in_file(&program.name, cause));
    }
    // A run that was cut short has no result to compare.
    let has_result = |ending: &Ending| match ending {
        Ending::Fault(fault) => !matches!(fault.cause, Cause::Limit(_)),
        other => matches!(other, Ending::Exited(_)),
    };
    let Some(ending) = session.ending().cloned().filter(has_result) else {
        return Ok((session, report));
    };
    let limit = report.stats.instructions.saturating_mul(STEP_FACTOR).saturating_add(SPARE_STEPS);
    let start = Rerun { machine, tape: Tape::new(&terminal, false), limit };
    let usual = heard.outcome(ending);
    let mut trials = Trials { session: &session, options, start, usual, report: &mut report };
    if !trials.is_bare() {
        trials.flush();
    }
    trials.window_counts(&perturbation.windows)?;
    perturbation.interrupts.iter().try_for_each(|range| trials.interrupts(range))?;
    report.violations.sort_by_key(|violation| violation.step);
    Ok((session, report))
}

struct Trials<'s, 'p, 't, 'a> {
    /// The first run, which names the places.
    session: &'s Session<'p>,
    options: &'s SessionOptions,
    start: Rerun<'t, 'a>,
    usual: Outcome,
    report: &'s mut CheckReport,
}

impl<'t, 'a> Trials<'_, '_, 't, 'a> {
    fn is_bare(&self) -> bool {
        self.options.environment == Environment::Bare
    }

    fn difference(&mut self, run: Rerun<'t, 'a>) -> Option<String> {
        self.report.reruns += 1;
        run.finish().difference(&self.usual)
    }

    /// Adds a finding, or counts it if its rule and place are listed.
    fn add(&mut self, finding: &Finding) {
        let violations = &mut self.report.violations;
        match violations.iter_mut().find(|listed| listed.covers(finding)) {
            Some(listed) => listed.count += 1,
            None => violations.push(Violation::of(finding, self.session)),
        }
    }

    /// Bisects for a flush that changes the result, when those before it together do not.
    fn flush(&mut self) {
        let mut flushed = self.start.clone();
        flushed.run_flushing(u64::MAX);
        let (mut harmless, mut harmful) = (self.start.clone(), flushed.steps() + 1);
        let Some(mut difference) = self.difference(flushed) else { return };
        while harmless.steps() + 1 < harmful {
            let (mut trial, middle) = (harmless.clone(), harmless.steps().midpoint(harmful));
            trial.run_flushing(middle);
            match self.difference(trial.clone()) {
                Some(found) => (harmful, difference) = (middle, found),
                None if trial.steps() == middle => harmless = trial,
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

    fn window_counts(&mut self, counts: &[WindowCount]) -> Result<(), Error> {
        let (mut differing, own) = (Vec::new(), self.options.windows);
        for windows in counts.iter().copied().filter(|count| *count != own) {
            let options = SessionOptions { windows, ..self.options.clone() };
            let machine = Session::start(self.session.program(), &options)?.machine;
            let run = Rerun { machine, ..self.start.clone() };
            let difference = self.difference(run.clone());
            differing.extend(difference.map(|difference| (windows.get(), run, difference)));
        }
        let all: Vec<String> = differing.iter().map(|(count, ..)| count.to_string()).collect();
        if let Some((count, mut run, difference)) = differing.into_iter().next() {
            let (step, what) = self.parting(run.clone());
            run.run_to(step);
            let message = format!(
                "With {count} windows, {difference}. {what} The counts that differ from {}: {}.",
                own.get(),
                all.join(", ")
            );
            self.add(&Finding::here(CheckRule::DependsOnWindows, &run.machine, message));
        }
        Ok(())
    }

    /// The first step at which `other` is seen to go its own way, and what is seen there.
    fn parting(&self, mut other: Rerun<'t, 'a>) -> (u64, &'static str) {
        // A guest's own window traps put the two runs out of step.
        if self.is_bare() {
            return (other.limit, "That run ends here.");
        }
        let mut usual = self.start.clone();
        loop {
            let step = usual.steps();
            if usual.machine.operands() != other.machine.operands() {
                return (step, "This is the first instruction to get other operands.");
            }
            let go_on = [usual.step(), other.step()];
            if go_on != [true; 2] || usual.machine.thread().pc() != other.machine.thread().pc() {
                return (step, "The runs part here.");
            }
        }
    }

    fn interrupts(&mut self, range: &Interrupts) -> Result<(), Error> {
        let (program, symbols) = (self.session.program(), self.session.symbols());
        let refuse = |cause| Error::in_file(&program.name, cause);
        let mut scout = Session::start(program, self.options)?;
        scout.machine = self.start.machine.clone();
        let (first, last) =
            (scout.steps_between(range, &mut self.start.tape.clone())).map_err(refuse)?;

        let (mut run, mut checker) = (self.start.clone(), Checker::default());
        let listed = self.report.violations.len();
        let mut open_span = None;
        for step in first..=last {
            run.machine.run_checked(&mut run.tape, &until(step), &mut checker, symbols);
            let (mut trial, mut checker) = (run.clone(), checker.clone());
            self.interrupt(&mut trial.machine, range.number).map_err(refuse)?;
            let end = until(trial.limit);
            let stop = trial.machine.run_checked(&mut trial.tape, &end, &mut checker, symbols);
            self.report.reruns += 1;

            for finding in checker.findings() {
                if !self.report.violations[..listed].iter().any(|listed| listed.covers(finding)) {
                    let place = self.session.place(run.machine.thread().pc(), None);
                    let cause = format!("That takes an interrupt before {place}, step {step}.");
                    let message = format!("{} {cause}", finding.message);
                    self.add(&Finding { message, count: 1, ..finding.clone() });
                }
            }
            if let Some(difference) = trial.outcome(stop).difference(&self.usual) {
                let message = format!("With an interrupt before this instruction, {difference}.");
                let here = || Finding::here(CheckRule::DependsOnInterrupt, &run.machine, message);
                // Instructions in a row make one violation, at the first of them.
                self.add(open_span.get_or_insert_with(here));
            } else {
                open_span = None;
            }
        }
        Ok(())
    }

    fn interrupt(&self, machine: &mut Machine, number: Option<u8>) -> Result<(), String> {
        match number {
            _ if self.is_bare() => machine
                .interrupt(number.unwrap_or(DEFAULT_LEVEL))
                .map_err(|error| error.to_string()),
            Some(signal) if machine.send_signal(signal) => Ok(()),
            Some(signal) => Err(format!("there is no signal {signal}")),
            None => {
                machine.preempt();
                Ok(())
            }
        }
    }
}

impl Session<'_> {
    /// The steps at which a range begins and ends.
    fn steps_between(
        &mut self,
        Interrupts { from, to, .. }: &Interrupts,
        console: &mut dyn Console,
    ) -> Result<(u64, u64), String> {
        let (stops, mut steps) = ([from, to], [None; 2]);
        self.watch_for(0, from)?;
        // `#N` counts from the start.
        if to.is_numbered() || to == from {
            self.watch_for(1, to)?;
        }
        loop {
            let missing = match steps {
                [Some(first), Some(last)] => return Ok((first, last)),
                [None, Some(_)] => return Err(format!("`{to}` comes before `{from}`")),
                [first, None] => stops[usize::from(first.is_some())],
            };
            let reached = (self.advance(console))
                .map_err(|ending| self.never_reached([missing].into_iter(), ending))?;
            reached.iter().for_each(|index| steps[*index] = Some(self.stats().instructions));
            if reached == [0] && !to.is_numbered() {
                self.watch_for(1, to)?;
            }
        }
    }
}
