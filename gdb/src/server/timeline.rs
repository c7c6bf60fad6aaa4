//! A run that can return to any earlier step, by replaying from a checkpoint.
//!
//! The state *at* a step includes the edits made there.

use std::collections::BTreeMap;

use sparcwalk_analyses::check::{Check, CheckReport};
use sparcwalk_session::{Checkpoints, Ending, Monitor, Run};
use sparcwalk_simulator::{Breakpoints, Console, Machine, Until};

use super::edit::Edit;

/// The steps between one checkpoint and the next, before they are thinned.
pub(super) const INTERVAL: u64 = 1 << 14;
/// The most steps at a time, after which GDB can interrupt.
const LONGEST_STRIDE: u64 = 1 << 25;

/// Pauses for what GDB must be told of: a signal's handler, and code that has come or gone.
struct Debugger;

impl Monitor for Debugger {
    fn before(&mut self, run: &Run<'_>, until: &mut Until) {
        until.stops_in_handler = true;
        until.modules_version = Some(run.machine.modules_version());
    }
}

/// Where the machine is that the run began with. No other changes the disk.
enum FirstRun {
    /// It is the run's.
    Present,
    /// It waits until a replay catches up with it.
    Ahead(Box<Machine>),
    /// It has ended, or its past has been changed.
    Over,
}

pub(super) struct Timeline<'a, 'p> {
    pub run: &'a mut Run<'p>,
    pub console: &'a mut dyn Console,
    checkpoints: Checkpoints<Run<'p>>,
    first_run: FirstRun,
    edits: BTreeMap<u64, Vec<Edit>>,
}

impl<'a, 'p> Timeline<'a, 'p> {
    pub fn new(run: &'a mut Run<'p>, console: &'a mut dyn Console) -> Timeline<'a, 'p> {
        let checkpoints = Checkpoints::new(run.stats().instructions, run.clone());
        Timeline { run, console, checkpoints, first_run: FirstRun::Present, edits: BTreeMap::new() }
    }

    pub fn machine(&self) -> &Machine {
        &self.run.machine
    }

    pub fn now(&self) -> u64 {
        self.machine().stats().instructions
    }

    /// Executes one instruction. Gives the signal whose handler that led into, if any.
    pub fn step(&mut self) -> Result<Option<u8>, Ending> {
        self.run_to(self.now() + 1, &mut Debugger)
    }

    /// As [`Timeline::step`], but goes on at full speed for up to `distance` steps. It ends early
    /// at a breakpoint, a handler, an edit or the place for a checkpoint.
    pub fn run_for(&mut self, distance: u64) -> Result<Option<u8>, Ending> {
        let next = self.now() + 1;
        let stride = 1 << (distance / 2).clamp(INTERVAL, LONGEST_STRIDE).ilog2();
        let edit = self.edits.range(next..).next().map_or(u64::MAX, |(step, _)| *step);
        let end = next.next_multiple_of(stride).min(self.now().saturating_add(distance)).min(edit);
        self.run_to(end.min(self.first_run_step().unwrap_or(u64::MAX)), &mut Debugger)
    }

    fn run_to(&mut self, end: u64, monitor: &mut dyn Monitor) -> Result<Option<u8>, Ending> {
        match self.run.resume(Some(end), monitor, self.console) {
            // The user may want to see why the guest registered what it did.
            Err(Ending::BadRegistration(cause)) => {
                self.run.tape.over(self.console).notice(&cause.to_string())
            }
            result => result?,
        }
        let (now, signal) = (self.now(), self.run.machine.take_handled_signal());
        for edit in self.edits.get(&now).into_iter().flatten() {
            edit.apply(&mut self.run.machine);
        }
        self.rejoin_first_run();
        if now.is_multiple_of(INTERVAL) && !self.checkpoints.has(now) {
            self.checkpoints.keep(now, self.run.clone());
        }
        Ok(signal)
    }

    pub fn finish(&mut self) -> Ending {
        self.run.stops_before_fatal_trap = false;
        self.run.set_breakpoints(&Breakpoints::default());
        loop {
            if let Err(ending) = self.run_for(u64::MAX) {
                return ending;
            }
        }
    }

    /// Changes the guest now, so that what followed no longer holds.
    pub fn edit(&mut self, edit: Edit) {
        let now = self.now();
        if self.first_run_step().is_some() {
            self.first_run = FirstRun::Over;
            if !self.run.options().files.allowed.is_empty() {
                self.console
                    .notice("the past has changed, so from here on no write reaches the disk");
            }
        }
        self.run.tape.drop_future();
        self.checkpoints.drop_after(now);
        self.edits.split_off(&(now + 1));
        edit.apply(&mut self.run.machine);
        self.edits.entry(now).or_default().push(edit);
        if self.checkpoints.has(now) {
            self.checkpoints.keep(now, self.run.clone());
        }
    }

    /// Returns to the latest checkpoint at or before `step`; `false` if history starts later.
    pub fn rewind(&mut self, step: u64) -> bool {
        let Some((_, checkpoint)) = self.checkpoints.latest(step) else { return false };
        let left = std::mem::replace(self.run, checkpoint.clone()).machine;
        self.run.stops_before_fatal_trap = false;
        if matches!(self.first_run, FirstRun::Present) {
            self.first_run =
                if left.has_ended() { FirstRun::Over } else { FirstRun::Ahead(left.into()) };
        }
        self.rejoin_first_run();
        true
    }

    /// Goes to a step that has been reached before.
    pub fn go_to(&mut self, step: u64) {
        self.rewind(step);
        self.run.set_breakpoints(&Breakpoints::default());
        while self.now() < step && self.run_for(step - self.now()).is_ok() {}
    }

    /// Replays all of history under the checker, and so comes back to the present.
    pub fn check_history(&mut self) -> CheckReport {
        let (now, has_ended) = (self.now(), self.machine().has_ended());
        self.rewind(self.checkpoints.first_step());
        let mut check = Check::default();
        // A signal may kill without a step being counted.
        while (self.now() < now || has_ended) && self.run_to(self.now() + 1, &mut check).is_ok() {}
        check.into_report(self.run)
    }

    fn first_run_step(&self) -> Option<u64> {
        let FirstRun::Ahead(machine) = &self.first_run else { return None };
        Some(machine.stats().instructions)
    }

    fn rejoin_first_run(&mut self) {
        if self.first_run_step() == Some(self.now())
            && let FirstRun::Ahead(machine) =
                std::mem::replace(&mut self.first_run, FirstRun::Present)
        {
            self.run.machine = *machine;
        }
    }
}
