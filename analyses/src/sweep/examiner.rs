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
    Cause, LoadedCode, PcConvention, Refusal, Sample, Transit, Walker,
    damage::Damage,
    diagnosis::Diagnoser,
    judge::{Judge, Miss},
    tally::{Tally, Verdicts},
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
    /// How the walker must give a caller's pc, if it may choose. By default, as it gives most.
    pub pcs: Option<PcConvention>,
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
    diagnoser: Diagnoser,
    /// How many true frames a walk must give at this point.
    depth: usize,
    outlook: Outlook,
    tally: Tally,
}

impl Examiner {
    /// One that has judged nothing yet.
    pub fn new(walker: Box<dyn Walker>, plan: Plan) -> Examiner {
        let (judge, diagnoser, outlook, tally) = Default::default();
        Examiner {
            walker,
            plan,
            code: None,
            ranges: Vec::new(),
            judge,
            diagnoser,
            depth: 0,
            outlook,
            tally,
        }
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
            self.diagnoser.learn(&*self.walker, code);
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
        let mut end = self.walk(machine, &Sample::new(machine, None));
        self.judge.convention = self.plan.pcs.unwrap_or_default();
        if !self.judge.needs_convention(&thread, &mut self.tally.votes) || self.plan.pcs.is_some() {
            return self.count(end, standing, None, machine, code);
        }
        for (index, convention) in PcConvention::STRICT.into_iter().enumerate() {
            // A walk of the damaged copy may have taken its place.
            if index > 0 && self.plan.corrupt.is_some() {
                end = self.walk(machine, &Sample::new(machine, None));
            }
            self.judge.convention = convention;
            self.count(end.clone(), standing, Some(index), machine, code);
        }
    }

    /// Judges the walk that ended so, for good or else under the strict convention `assumed`.
    #[inline]
    fn count(
        &mut self,
        end: Result<(), Refusal>,
        standing: Standing,
        assumed: Option<usize>,
        machine: &Machine,
        code: &LoadedCode,
    ) {
        let thread = machine.thread();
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
        let verdict = verdict.filter(|verdict| verdict.is_ok() || !self.is_switching(machine));
        let Tally { settled, assuming, .. } = &mut self.tally;
        let Verdicts { exact, transit, unknown, failures } =
            assumed.map_or(settled, |index| &mut assuming[index]);
        match (verdict, survival) {
            (Some(Ok(())), _) => *exact += 1,
            (Some(Err(miss)), _) | (None, Err(miss)) => {
                let diagnosis = self.diagnoser.diagnose(&miss, &self.judge, machine);
                let pcs = [self.judge.place(&miss), Diagnoser::blamed_pc(&miss, &self.judge)];
                match failures.entry((diagnosis, pcs.map(|pc| code.routine_at(pc)))) {
                    Entry::Occupied(mut group) => group.get_mut().points += 1,
                    Entry::Vacant(group) => {
                        let (diagnosis, at) = (group.key().0.clone(), (machine, code));
                        group.insert(self.diagnoser.describe(diagnosis, miss, &self.judge, at));
                    }
                }
            }
            (None, Ok(())) => {
                let (pc, step) = (thread.pc(), machine.stats().instructions);
                let first = || Transit { function: code.routine_name(pc), points: 0, step };
                transit.entry(code.routine_at(pc)).or_insert_with(first).points += 1;
                *unknown += u64::from(standing == Standing::Unknown);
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
