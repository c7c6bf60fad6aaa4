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
use sparcwalk_simulator::{Console, Machine, Outlook, Standing, Until};
use sparcwalk_walker::Target;

use super::{
    Cause, LoadedCode, PcConvention, Refusal, Sample, Trace, Transit, Walker,
    damage::Damage,
    diagnosis::Diagnoser,
    judge::{Judge, Miss},
    reuse::Reuse,
    tally::{Tally, Verdicts},
    walker::RefusalKind,
    writes::Writes,
};

/// Progress is published once in this many points, and after each stretch.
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
    /// Walk every frame at every point, even those that cannot have changed. Only the time differs.
    pub walks_afresh: bool,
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
    reuse: Reuse,
    tally: Tally,
    /// How many of its points [`Plan::progress`] has been told of.
    published: u64,
}

impl Examiner {
    /// One that has judged nothing yet.
    pub fn new(walker: Box<dyn Walker>, mut plan: Plan) -> Examiner {
        plan.walks_afresh |= plan.corrupt.is_some() || !walker.has_junctions();
        let (judge, diagnoser, outlook, reuse, tally) = Default::default();
        let (code, ranges, depth, published) = (None, Vec::new(), 0, 0);
        Examiner {
            walker,
            plan,
            code,
            ranges,
            judge,
            diagnoser,
            depth,
            outlook,
            reuse,
            tally,
            published,
        }
    }

    /// Gets ready for points that need not follow the last. `false` if the walker cannot take in `code`.
    fn begin(&mut self, machine: &Machine, code: &Arc<LoadedCode>) -> bool {
        if self.code.as_ref().is_none_or(|known| !Arc::ptr_eq(known, code)) {
            if let Err(cause) = self.walker.learn(code) {
                self.tally.unfit.get_or_insert((machine.stats().instructions, cause));
                return false;
            }
            self.diagnoser.learn(&*self.walker, code);
            (self.code, self.ranges) = (Some(code.clone()), code.ranges(&self.plan.within));
        }
        self.outlook = Outlook::default();
        self.reuse.follow(machine);
        true
    }

    /// Judges a walk of `machine` as it stands, if that is a point.
    pub fn sample(&mut self, machine: &Machine, code: &Arc<LoadedCode>) {
        if self.begin(machine, code) && self.is_point(machine) {
            self.examine(machine, code, &mut Writes::on(machine));
            self.publish();
        }
    }

    /// Runs `machine` up to the step `end`, while its code is `code`. Give stretches in order.
    pub fn sweep(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        end: u64,
        code: &Arc<LoadedCode>,
    ) {
        if !self.begin(machine, code) {
            return;
        }
        let (until, writes) =
            (&Until { step: Some(end), ..Until::default() }, &mut Writes::on(machine));
        machine.run_stepwise(console, until, writes, |machine, console, writes| {
            if std::mem::take(&mut writes.has_woken) {
                self.reuse.follow(machine);
            }
            if self.is_point(machine) {
                self.examine(machine, code, writes);
            }
            writes.before_step(&mut machine.hardware);
            let result = machine.execute_observed(console, writes);
            self.reuse.follow(machine);
            result
        });
        self.publish();
    }

    fn publish(&mut self) {
        let news = self.tally.points - std::mem::replace(&mut self.published, self.tally.points);
        self.plan.progress.fetch_add(news, Ordering::Relaxed);
    }

    /// What it has found.
    pub fn into_tally(self) -> Tally {
        self.tally
    }

    #[inline]
    fn is_point(&self, machine: &Machine) -> bool {
        self.plan.every.is_none_or(|every| machine.stats().instructions % every == 0)
            && (self.plan.within.is_empty()
                || self.ranges.iter().any(|range| range.contains(&machine.thread().pc())))
            && (machine.hardware.cpu.supervisor.traps_enabled || !self.walker.needs_traps())
    }

    #[inline]
    fn examine(&mut self, machine: &Machine, code: &LoadedCode, writes: &mut Writes) {
        self.tally.points += 1;
        if self.tally.points.is_multiple_of(PROGRESS_STEP) {
            self.publish();
        }
        let thread = machine.thread();
        let is_afresh = self.plan.walks_afresh;
        let written = writes.ranges().filter(|_| !is_afresh);
        let standing = self.reuse.begin(machine, written);
        self.depth =
            if let Standing::Whole(depth) = standing { depth } else { thread.true_depth() };
        let sample = match is_afresh {
            true => Sample::new(machine, None),
            false => Sample::reusing(machine, &self.reuse, written),
        };
        let mut end = walk(&mut *self.walker, &sample, self.judge.begin(self.depth));
        writes.clear();
        if self.reuse.has_joined() {
            if matches!(standing, Standing::Whole(_)) && self.judge.is_true_so_far(&thread) {
                self.tally.settled.exact += 1;
                return self.reuse.learn(self.judge.walked(), machine);
            }
            // All else is judged on the whole walk.
            self.reuse.restart_log();
            let mut sample = Sample::new(machine, None);
            sample.written = Some(&[]);
            end = walk(&mut *self.walker, &sample, self.judge.begin(self.depth));
        }
        let exact = self.tally.settled.exact;
        self.judge_whole(end, standing, machine, code);
        if self.tally.settled.exact > exact {
            self.reuse.learn(self.judge.walked(), machine);
        }
    }

    #[inline(never)]
    fn judge_whole(
        &mut self,
        mut end: Result<(), Refusal>,
        standing: Standing,
        machine: &Machine,
        code: &LoadedCode,
    ) {
        let thread = machine.thread();
        self.judge.take_truth(&thread, self.depth);
        self.judge.convention = self.plan.pcs.unwrap_or_default();
        if !self.judge.needs_convention(&thread, &mut self.tally.votes) || self.plan.pcs.is_some() {
            return self.count(end, standing, None, machine, code);
        }
        for (index, convention) in PcConvention::STRICT.into_iter().enumerate() {
            // A walk of the damaged copy may have taken its place.
            if index > 0 && self.plan.corrupt.is_some() {
                end = walk(
                    &mut *self.walker,
                    &Sample::new(machine, None),
                    self.judge.begin(self.depth),
                );
                self.judge.take_truth(&thread, self.depth);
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
        let end = walk(&mut *self.walker, &sample, self.judge.begin(self.depth));
        self.judge.take_truth(&machine.thread(), self.depth);
        let verdict = self.judge.compare(None, end);
        let stray = sample.has_strayed().then(|| self.judge.miss(Cause::StrayRead));
        stray.map_or(verdict, Err).map_err(|miss| miss.under(damage))
    }
}

/// One walk, whatever the walker does.
#[inline]
fn walk(walker: &mut dyn Walker, sample: &Sample, trace: &mut Trace) -> Result<(), Refusal> {
    panic::catch_unwind(AssertUnwindSafe(|| walker.walk(sample, trace))).unwrap_or_else(|why| {
        let literal = why.downcast_ref::<&str>().copied();
        let message = literal.or(why.downcast_ref::<String>().map(String::as_str));
        Err(Refusal(RefusalKind::Crashed(format!("it panicked: {}", message.unwrap_or_default()))))
    })
}
