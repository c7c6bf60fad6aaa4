//! One thread's share of a sweep.

use std::{
    collections::hash_map::Entry,
    num::NonZeroU64,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, atomic::Ordering},
};

use rustc_hash::FxHashMap;
use sparcwalk_frames::{Addr, Target};
use sparcwalk_simulator::{Machine, Observer};

use super::{
    Cause, Failure, LoadedCode, Refusal, Report, SWEEP_FORMAT, Sample, SweepOptions, Trace, Walker,
    judge::{Judge, Miss},
    stretch::Stretch,
    walker::Halt,
};

/// Progress is published once in this many points.
const PROGRESS_STEP: u64 = 64;

#[derive(Default)]
pub(super) struct Tally {
    points: u64,
    exact: u64,
    in_transit: u64,
    /// By cause and by the routine that the walker failed to leave.
    failures: FxHashMap<(Cause, Option<Addr>), Failure>,
    /// The first step at which the walker could not take in the code, and why.
    unfit: Option<(u64, String)>,
}

impl Tally {
    pub fn merge(mut self, other: Tally) -> Tally {
        self.points += other.points;
        self.exact += other.exact;
        self.in_transit += other.in_transit;
        self.unfit = self.unfit.into_iter().chain(other.unfit).min();
        for (key, failure) in other.failures {
            let merged = match self.failures.remove(&key) {
                None => failure,
                Some(own) if own.step < failure.step => {
                    Failure { points: own.points + failure.points, ..own }
                }
                Some(own) => Failure { points: own.points + failure.points, ..failure },
            };
            self.failures.insert(key, merged);
        }
        self
    }

    pub fn into_report(self, walker: String) -> Result<Report, String> {
        if let Some((_, cause)) = self.unfit {
            return Err(cause);
        }
        let mut failures: Vec<Failure> = self.failures.into_values().collect();
        failures.sort_by_key(|failure| (failure.cause.is_refusal(), failure.step));
        let Tally { points, exact, in_transit, .. } = self;
        let refusals = failures.iter().filter(|failure| failure.cause.is_refusal());
        let refused = refusals.map(|failure| failure.points).sum();
        let wrong = points - exact - in_transit - refused;
        let format = SWEEP_FORMAT;
        Ok(Report { format, walker, points, exact, refused, wrong, in_transit, failures })
    }
}

pub(super) struct Worker {
    walker: Box<dyn Walker>,
    options: SweepOptions,
    /// What the walker has learned, and where [`SweepOptions::within`] lies in that.
    known: Option<(Arc<LoadedCode>, Vec<Range<Addr>>)>,
    judge: Judge,
    tally: Tally,
}

impl Worker {
    pub fn new(walker: Box<dyn Walker>, options: SweepOptions) -> Worker {
        Worker { walker, options, known: None, judge: Judge::default(), tally: Tally::default() }
    }

    pub fn into_tally(self) -> Tally {
        self.tally
    }

    pub fn sweep(&mut self, stretch: Stretch) {
        if self.known.as_ref().is_none_or(|(code, _)| !Arc::ptr_eq(code, &stretch.code)) {
            if let Err(cause) = self.walker.learn(&stretch.code) {
                self.tally.unfit.get_or_insert((stretch.start.stats().instructions, cause));
                return;
            }
            self.known = Some((stretch.code.clone(), ranges(&stretch.code, &self.options.within)));
        }
        stretch.replay(self);
    }

    fn is_point(&self, machine: &Machine) -> bool {
        let every = self.options.every.map_or(1, NonZeroU64::get);
        let mut ranges = self.known.iter().flat_map(|(_, ranges)| ranges);
        (every == 1 || machine.stats().instructions % every == 0)
            && (self.options.within.is_empty()
                || ranges.any(|range| range.contains(&machine.thread().pc())))
    }

    fn record(&mut self, miss: Miss, machine: &Machine) {
        let Some((code, _)) = &self.known else { return };
        let place = self.judge.place(&miss);
        match self.tally.failures.entry((miss.cause.clone(), code.routine_at(place))) {
            Entry::Occupied(mut group) => group.get_mut().points += 1,
            // A worker gets its stretches in order, so this is the first that it has seen.
            Entry::Vacant(group) => drop(group.insert(self.judge.explain(miss, machine, code))),
        }
    }
}

impl Observer for Worker {
    #[inline]
    fn before_instruction(&mut self, machine: &Machine) {
        if !self.is_point(machine) {
            return;
        }
        self.tally.points += 1;
        if self.tally.points % PROGRESS_STEP == 0 {
            self.options.progress.fetch_add(PROGRESS_STEP, Ordering::Relaxed);
        }
        let (thread, sample) = (machine.thread(), Sample::new(machine));
        let end = attempt(&mut *self.walker, &sample, self.judge.begin(&thread));
        let is_in_transit = thread.in_transit();
        let verdict = match is_in_transit {
            true => self.judge.survives(&end),
            false => self.judge.compare(&thread, end),
        };
        match verdict {
            Ok(()) if is_in_transit => self.tally.in_transit += 1,
            Ok(()) => self.tally.exact += 1,
            Err(miss) => self.record(miss, machine),
        }
    }
}

/// One walk, whatever the walker does.
fn attempt(walker: &mut dyn Walker, sample: &Sample, trace: &mut Trace) -> Result<(), Refusal> {
    panic::catch_unwind(AssertUnwindSafe(|| walker.walk(sample, trace))).unwrap_or_else(|cause| {
        let literal = cause.downcast_ref::<&str>().copied();
        let message = literal.or(cause.downcast_ref::<String>().map(String::as_str));
        Err(Refusal(Halt::Crashed(format!("it panicked: {}", message.unwrap_or_default()))))
    })
}

fn ranges(code: &LoadedCode, names: &[String]) -> Vec<Range<Addr>> {
    let symbols = names.iter().flat_map(|name| code.symbols().named(name));
    let functions = symbols.filter_map(|symbol| code.symbols().function_at(symbol.address));
    let is_named = |name: &String| names.contains(name);
    let blobs = (code.code_map().blobs())
        .filter(|blob| is_named(&blob.name) || blob.method.as_ref().is_some_and(is_named));
    let blobs = blobs.map(|blob| blob.code());
    functions.map(|function| function.start..function.end).chain(blobs).collect()
}
