//! Runs a machine, and puts a walker to the test at each point.

use std::{
    collections::hash_map::Entry,
    num::NonZeroU64,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Console, Machine, Observer, Outlook, Standing, Until};
use sparcwalk_walker::Target;

use super::{
    Cause, LoadedCode, Refusal, Sample, Transit, Walker,
    damage::Damage,
    judge::{Judge, Miss},
    tally::Tally,
    walker::Halt,
};

/// Progress is published once in this many points.
const PROGRESS_STEP: u64 = 256;

/// Where to walk, and on what.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Walk only where the count of executed instructions is a multiple of this.
    pub every: Option<NonZeroU64>,
    /// If there are any, walk only where the pc is in a function or blob with one of these names.
    pub within: Vec<String>,
    /// Walk a copy of each stack in which this seed has damaged one link.
    pub corrupt: Option<u64>,
    /// Counts the points as they are judged, for another thread to show.
    pub progress: Arc<AtomicU64>,
}

/// One thread's share of a sweep.
pub struct Examiner {
    walker: Box<dyn Walker>,
    plan: Plan,
    /// What the walker has learned.
    code: Option<Arc<LoadedCode>>,
    /// Where [`Plan::within`] lies in that.
    ranges: Vec<Range<Addr>>,
    judge: Judge,
    /// How many true frames a walk must give at this point.
    depth: usize,
    outlook: Outlook,
    tally: Tally,
}

impl Examiner {
    /// One that has judged nothing yet.
    pub fn new(walker: Box<dyn Walker>, plan: Plan) -> Examiner {
        let (judge, outlook, tally) = Default::default();
        Examiner { walker, plan, code: None, ranges: Vec::new(), judge, depth: 0, outlook, tally }
    }

    /// Runs `machine` up to step `end`, during which its code is `code`. Give stretches in order.
    pub fn sweep(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        end: u64,
        code: &Arc<LoadedCode>,
    ) {
        if self.code.as_ref().is_none_or(|known| !Arc::ptr_eq(known, code)) {
            if let Err(cause) = self.walker.learn(code) {
                self.tally.unfit.get_or_insert((machine.stats().instructions, cause));
                return;
            }
            (self.code, self.ranges) = (Some(code.clone()), code.ranges(&self.plan.within));
        }
        self.outlook = Outlook::default();
        let until = Until { step: Some(end), ..Until::default() };
        machine.run_observed(console, &until, &mut AtEachPoint { examiner: self, code });
    }

    /// What it has found.
    pub fn into_tally(self) -> Tally {
        self.tally
    }

    fn is_point(&self, machine: &Machine) -> bool {
        self.plan.every.is_none_or(|every| machine.stats().instructions % every == 0)
            && (self.plan.within.is_empty()
                || self.ranges.iter().any(|range| range.contains(&machine.thread().pc())))
            && (machine.hardware.cpu.supervisor.traps_enabled || !self.walker.needs_traps())
    }

    fn examine(&mut self, machine: &Machine, code: &LoadedCode) {
        self.tally.points += 1;
        if self.tally.points.is_multiple_of(PROGRESS_STEP) {
            self.plan.progress.fetch_add(PROGRESS_STEP, Ordering::Relaxed);
        }
        let (thread, standing) = (machine.thread(), machine.thread().standing());
        self.depth = if let Standing::Whole(depth) = standing { depth } else { usize::MAX };
        let end = self.walk(machine, &Sample::new(machine, None));
        let survival = self.judge.survives(&end);
        let verdict = match (standing, self.plan.corrupt) {
            (Standing::InTransit | Standing::Unknown, _) => None,
            (_, None) => Some(self.judge.compare(Some(&thread), end)),
            // Only a walk that was exact can show what the damage does.
            (_, Some(seed)) => Some(
                (self.judge.compare(Some(&thread), end))
                    .and_then(|()| self.examine_damaged(machine, code, seed)),
            ),
        };
        match (verdict.filter(|verdict| verdict.is_ok() || !self.is_switching(machine)), survival) {
            (Some(Ok(())), _) => self.tally.exact += 1,
            (Some(Err(miss)), _) | (None, Err(miss)) => self.record(miss, machine, code),
            (None, Ok(())) => {
                let (pc, step) = (thread.pc(), machine.stats().instructions);
                let first = || Transit { function: code.routine_name(pc), points: 0, step };
                self.tally.transit.entry(code.routine_at(pc)).or_insert_with(first).points += 1;
                self.tally.unknown += u64::from(standing == Standing::Unknown);
            }
        }
    }

    /// Whether a supervisor has traps off on its way to another stack.
    fn is_switching(&mut self, machine: &Machine) -> bool {
        if machine.hardware.cpu.supervisor.traps_enabled {
            return false;
        }
        if machine.stats().instructions >= self.outlook.until {
            self.outlook = machine.outlook();
        }
        self.outlook.switches
    }

    fn examine_damaged(
        &mut self,
        machine: &Machine,
        code: &LoadedCode,
        seed: u64,
    ) -> Result<(), Miss> {
        let Some(damage) = Damage::choose(machine, code, seed) else { return Ok(()) };
        let damaged = damage.apply(machine);
        let sample = Sample::new(&damaged, damage.forbidden());
        let end = self.walk(machine, &sample);
        let verdict = self.judge.compare(None, end);
        let stray = sample.has_strayed().then(|| self.judge.miss(Cause::StrayRead));
        stray.map_or(verdict, Err).map_err(|miss| miss.under(damage))
    }

    /// One walk of `sample`, whatever the walker does, to be compared with the truth of `machine`.
    fn walk(&mut self, machine: &Machine, sample: &Sample) -> Result<(), Refusal> {
        let (walker, trace) = (&mut self.walker, self.judge.begin(&machine.thread(), self.depth));
        panic::catch_unwind(AssertUnwindSafe(|| walker.walk(sample, trace))).unwrap_or_else(|why| {
            let literal = why.downcast_ref::<&str>().copied();
            let message = literal.or(why.downcast_ref::<String>().map(String::as_str));
            Err(Refusal(Halt::Crashed(format!("it panicked: {}", message.unwrap_or_default()))))
        })
    }

    fn record(&mut self, miss: Miss, machine: &Machine, code: &LoadedCode) {
        let routine = code.routine_at(self.judge.place(&miss));
        match self.tally.failures.entry((miss.cause.clone(), routine)) {
            Entry::Occupied(mut group) => group.get_mut().points += 1,
            Entry::Vacant(group) => drop(group.insert(self.judge.explain(miss, machine, code))),
        }
    }
}

struct AtEachPoint<'a> {
    examiner: &'a mut Examiner,
    code: &'a LoadedCode,
}

impl Observer for AtEachPoint<'_> {
    #[inline]
    fn before_instruction(&mut self, machine: &Machine) {
        if self.examiner.is_point(machine) {
            self.examiner.examine(machine, self.code);
        }
    }
}
