//! A session that can return to any earlier step, by replaying from a checkpoint.
//!
//! The state *at* a step includes the edits made there.

use std::collections::BTreeMap;

use sparcwalk_frames::{Addr, StackWalker, Target, code_map::HOOK_FUNCTION};
use sparcwalk_simulator::{Breakpoints, Console, Machine, Stop, Until};

use super::{checkpoints::Checkpoints, edit::Edit, tape::Tape};
use crate::{Ending, Session, check::CheckReport};

/// The steps between one checkpoint and the next, before they are thinned.
pub(super) const INTERVAL: u64 = 1 << 14;
/// The most steps of one leap, after which GDB can interrupt.
const LONGEST_LEAP: u64 = 1 << 25;

struct Checkpoint {
    machine: Machine,
    /// It holds the code that the guest had registered.
    walker: StackWalker,
    tape_position: u64,
}

impl Checkpoint {
    fn of(session: &Session, tape_position: u64) -> Checkpoint {
        let (machine, walker) = (session.machine.clone(), session.walker.clone());
        Checkpoint { machine, walker, tape_position }
    }
}

/// Where the machine is that the session began with. No other changes the disk.
enum FirstRun {
    /// It is the session's.
    Present,
    /// It waits until a replay catches up with it.
    Ahead(Box<Machine>),
    /// It has ended, or its past has been changed.
    Over,
}

pub(super) struct Timeline<'a, 'p> {
    pub session: &'a mut Session<'p>,
    pub tape: Tape<'a>,
    checkpoints: Checkpoints<Checkpoint>,
    first_run: FirstRun,
    edits: BTreeMap<u64, Vec<Edit>>,
    /// Where the guest registers code, as of `modules_version`.
    hooks: Vec<Addr>,
    modules_version: Option<u64>,
    /// Where a leap ends early. Its breakpoints include the hooks.
    until: Until,
}

impl<'a, 'p> Timeline<'a, 'p> {
    pub fn new(session: &'a mut Session<'p>, console: &'a mut dyn Console) -> Timeline<'a, 'p> {
        let first = Checkpoint::of(session, 0);
        let mut timeline = Timeline {
            checkpoints: Checkpoints::new(session.stats().instructions, first),
            session,
            tape: Tape::new(console),
            first_run: FirstRun::Present,
            edits: BTreeMap::new(),
            hooks: Vec::new(),
            modules_version: None,
            until: Until { stops_in_handler: true, ..Until::default() },
        };
        timeline.follow_modules();
        timeline
    }

    pub fn machine(&self) -> &Machine {
        &self.session.machine
    }

    pub fn now(&self) -> u64 {
        self.machine().stats().instructions
    }

    /// Executes one instruction. Gives the signal whose handler that led into, if any.
    pub fn step(&mut self) -> Result<Option<u8>, Ending> {
        self.run_to(self.now() + 1)
    }

    /// Makes the leaps that follow end at these.
    pub fn leap_between(&mut self, breakpoints: &Breakpoints) {
        self.until.breakpoints.clone_from(breakpoints);
        self.until.breakpoints.extend(self.hooks.iter().copied());
    }

    /// As [`Timeline::step`], but goes on at full speed for up to `distance` steps. It ends early
    /// at a breakpoint, a handler, an edit or the place for a checkpoint.
    pub fn leap(&mut self, distance: u64) -> Result<Option<u8>, Ending> {
        let next = self.now() + 1;
        let stride = 1 << (distance / 2).clamp(INTERVAL, LONGEST_LEAP).ilog2();
        let ends = [
            Some(next.next_multiple_of(stride)),
            Some(self.now().saturating_add(distance)),
            self.edits.range(next..).next().map(|(step, _)| *step),
            self.session.max_steps,
            self.first_run_step(),
        ];
        let is_at_breakpoint = self.until.breakpoints.contains(self.machine().thread().pc());
        let end = ends.into_iter().flatten().min().filter(|_| !is_at_breakpoint);
        self.run_to(end.unwrap_or(next))
    }

    fn run_to(&mut self, end: u64) -> Result<Option<u8>, Ending> {
        let is_one_step = end <= self.now() + 1;
        if let Some(limit) = self.session.max_steps.filter(|limit| self.now() >= *limit) {
            return Err(Ending::StepLimit(limit));
        }
        let Session { machine, checking, walker, .. } = &mut *self.session;
        let stop = match checking {
            Some(checking) => checking.step(machine, &mut self.tape, walker.symbols()),
            None if is_one_step => machine.step(&mut self.tape),
            None => {
                (self.until.step, self.until.modules_version) = (Some(end), self.modules_version);
                Some(machine.run(&mut self.tape, &self.until))
            }
        };
        self.session.describe_findings();
        match stop {
            Some(Stop::Exited(status)) => return Err(Ending::Exited(status)),
            Some(Stop::Fault(fault)) => return Err(Ending::Fault(fault)),
            _ => {}
        }
        let (now, signal) = (self.now(), self.session.machine.take_handled_signal());
        self.follow_modules();
        if self.hooks.contains(&self.machine().thread().pc())
            && let Err(cause) = self.session.answer_hook()
        {
            self.tape.notice(&cause);
        }
        for edit in self.edits.get(&now).into_iter().flatten() {
            edit.apply(&mut self.session.machine);
        }
        self.rejoin_first_run();
        if now.is_multiple_of(INTERVAL) && !self.checkpoints.has(now) {
            self.keep_checkpoint();
        }
        Ok(signal)
    }

    pub fn finish(&mut self) -> Ending {
        self.leap_between(&Breakpoints::default());
        loop {
            if let Err(ending) = self.leap(u64::MAX) {
                return ending;
            }
        }
    }

    /// Changes the guest now, so that what followed no longer holds.
    pub fn edit(&mut self, edit: Edit) {
        let now = self.now();
        if self.first_run_step().is_some() {
            self.first_run = FirstRun::Over;
            if !self.session.options.files.allowed.is_empty() {
                self.tape.remark("the past has changed, so from here on no write reaches the disk");
            }
        }
        self.tape.drop_future();
        self.checkpoints.drop_after(now);
        self.edits.split_off(&(now + 1));
        edit.apply(&mut self.session.machine);
        self.edits.entry(now).or_default().push(edit);
        if self.checkpoints.has(now) {
            self.keep_checkpoint();
        }
    }

    /// Returns to the latest checkpoint at or before `step`; `false` if history starts later.
    pub fn rewind(&mut self, step: u64) -> bool {
        let Some((_, checkpoint)) = self.checkpoints.latest(step) else { return false };
        let left = std::mem::replace(&mut self.session.machine, checkpoint.machine.clone());
        if matches!(self.first_run, FirstRun::Present) {
            self.first_run =
                if left.has_ended() { FirstRun::Over } else { FirstRun::Ahead(left.into()) };
        }
        self.session.walker = checkpoint.walker.clone();
        self.tape.position = checkpoint.tape_position;
        self.rejoin_first_run();
        self.follow_modules();
        true
    }

    /// Goes to a step that has been reached before.
    pub fn go_to(&mut self, step: u64) {
        self.rewind(step);
        self.leap_between(&Breakpoints::default());
        while self.now() < step && self.leap(step - self.now()).is_ok() {}
    }

    /// Replays all of history under the checker, and so comes back to the present.
    pub fn check_history(&mut self) -> CheckReport {
        let (now, has_ended) = (self.now(), self.machine().has_ended());
        self.rewind(self.checkpoints.first_step());
        self.session.begin_check();
        // A signal may kill without a step being counted.
        while (self.now() < now || has_ended) && self.step().is_ok() {}
        self.session.end_check()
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
            self.session.machine = *machine;
        }
    }

    fn keep_checkpoint(&mut self) {
        self.checkpoints.keep(self.now(), Checkpoint::of(self.session, self.tape.position));
    }

    fn follow_modules(&mut self) {
        let version = self.machine().modules_version();
        if self.modules_version.replace(version) != Some(version) {
            self.session.follow_modules();
            let hooks = self.session.symbols().exactly(HOOK_FUNCTION);
            self.hooks = hooks.map(|symbol| symbol.address).collect();
            self.until.breakpoints.extend(self.hooks.iter().copied());
        }
    }
}
