//! The run goes ahead and is cut into stretches; threads replay them and walk.
//!
//! Only the session meets the host. Few stretches wait at once, so memory does not grow with steps.
//! Where points are far apart there is nothing to replay: the run itself stops at each.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    panic,
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
};

use sparcwalk_session::{Ending, Execution, Monitor, Run, Tape};
use sparcwalk_simulator::{BufferConsole, Machine, Stop, Until};

use super::{
    LoadedCode, Plan, Report, SweepError, SweepOptions, Walker, examiner::Examiner, tally::Tally,
};
use crate::Shard;

/// Stretches grow with the run, so that a short sweep with a slow walker is shared out too.
const STRETCHES_PER_DOUBLING: u64 = 16;
const FEWEST_POINTS: u64 = 256;
const MOST_STEPS: u64 = 1 << 17;
/// With this many steps between points, to replay them takes longer than to walk.
const SPARSE: u64 = 256;

/// The instructions from a checkpoint up to a step, over which the loaded code stays the same.
struct Stretch {
    start: Machine,
    end: u64,
    code: Arc<LoadedCode>,
    tape: Tape,
}

/// A sweep under way: whatever a run executes with this as its monitor is swept.
pub struct Sweeper {
    walker: String,
    plan: Plan,
    /// The names in `within` that no code has had so far.
    unknown: Vec<String>,
    first_step: u64,
    shard: Option<Shard>,
    /// How many stretches have begun. Every shard cuts the run at the same steps.
    stretches: usize,
    code: Arc<LoadedCode>,
    queue: mpsc::SyncSender<Stretch>,
    threads: Vec<JoinHandle<Tally>>,
    /// The one that the run is in.
    stretch: Option<Stretch>,
    /// Walks on the run's own thread, if the sweep is sparse and the walker quick.
    examiner: Option<Examiner>,
}

impl Sweeper {
    /// Starts the threads, each with a walker from `make`.
    pub fn new(
        run: &Run<'_>,
        make: &dyn Fn() -> Box<dyn Walker>,
        options: &SweepOptions,
    ) -> Result<Sweeper, SweepError> {
        let jobs = options.jobs.or(thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get);
        let (queue, waiting) = mpsc::sync_channel::<Stretch>(jobs);
        let waiting = Arc::new(Mutex::new(waiting));
        let (code, mut first) = (loaded_code(run), make());
        first.learn(&code).map_err(SweepError::Unfit)?;
        let spawn = |_| {
            let (mut examiner, waiting) =
                (Examiner::new(make(), options.plan.clone()), waiting.clone());
            let next = move || waiting.lock().ok()?.recv().ok();
            thread::Builder::new().name("sweep".into()).spawn(move || {
                for Stretch { mut start, end, code, mut tape } in std::iter::from_fn(next) {
                    examiner.sweep(
                        &mut start,
                        &mut tape.over(&mut BufferConsole::default()),
                        end,
                        &code,
                    );
                }
                examiner.into_tally()
            })
        };
        let is_alone = is_sparse(&options.plan) && !first.needs_traps();
        let threads: Result<_, _> = (0..if is_alone { 0 } else { jobs }).map(spawn).collect();
        Ok(Sweeper {
            walker: first.name(),
            examiner: is_alone.then(|| Examiner::new(first, options.plan.clone())),
            plan: options.plan.clone(),
            unknown: options.plan.within.iter().filter(|it| !code.knows(it)).cloned().collect(),
            first_step: run.stats().instructions,
            shard: options.shard,
            stretches: 0,
            code,
            queue,
            threads: threads.map_err(|error| SweepError::Threads(jobs, error))?,
            stretch: None,
        })
    }

    /// Makes the walk that is due before `execution`, if the run's own thread makes them.
    pub(crate) fn walk_in_place(&mut self, Execution { machine, console, .. }: &mut Execution<'_>) {
        let (Some(examiner), Some(every)) = (&mut self.examiner, self.plan.every) else { return };
        let step = machine.stats().instructions;
        let is_ours = self.shard.is_none_or(|shard| shard.holds((step / every) as usize));
        // This executes nothing, but wakes the environment if that is due.
        let now = Until { step: Some(step), ..Until::default() };
        if step % every == 0 && is_ours && machine.run(*console, &now) == Stop::StepReached {
            examiner.sample(machine, &self.code);
        }
    }

    /// Waits for the last walks of `run`.
    pub fn into_report(self, run: &Run<'_>) -> Result<Report, SweepError> {
        let Sweeper { walker, plan, unknown, shard, queue, threads, examiner, .. } = self;
        drop(queue);
        let tallies = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        let mut report = tallies
            .fold(examiner.map(Examiner::into_tally).unwrap_or_default(), Tally::merge)
            .into_report(walker, &plan)?;
        let code = loaded_code(run);
        report.causes.iter_mut().for_each(|group| group.find_source(run, &code));
        // A misspelt name would leave its function out of a sweep that passes.
        unknown.iter().try_for_each(|name| run.symbols().addresses_of(name).map(drop))?;
        // The points of a short sweep may all fall to other shards.
        if report.points == 0 && shard.is_none() {
            return Err(SweepError::NoPoint);
        }
        Ok(report)
    }
}

fn is_sparse(plan: &Plan) -> bool {
    plan.every.is_some_and(|every| every.get() >= SPARSE)
}

fn loaded_code(run: &Run<'_>) -> Arc<LoadedCode> {
    Arc::new(LoadedCode::new(run.program(), &run.machine, &run.walker))
}

impl Monitor for Sweeper {
    fn before(&mut self, run: &Run<'_>, until: &mut Until) {
        if !Arc::ptr_eq(self.code.symbols(), run.walker.symbols())
            || !Arc::ptr_eq(self.code.code_map(), run.walker.code_map())
        {
            self.code = loaded_code(run);
            self.unknown.retain(|name| !self.code.knows(name));
        }
        let (step, every) = (run.stats().instructions, self.plan.every.map_or(1, NonZeroU64::get));
        until.modules_version = Some(run.machine.modules_version());
        // Nothing need be replayed between sparse points, nor at one that is walked in place.
        let is_gap = is_sparse(&self.plan) && (step % every != 0 || self.examiner.is_some());
        let length = match is_sparse(&self.plan) {
            true if is_gap => every - step % every,
            true => 1,
            false => ((step - self.first_step) / STRETCHES_PER_DOUBLING)
                .max(FEWEST_POINTS * every)
                .min(MOST_STEPS),
        };
        until.step = Some(until.step.unwrap_or(u64::MAX).min(step.saturating_add(length)));
        if is_gap {
            return;
        }
        self.stretches += 1;
        if self.shard.is_some_and(|shard| !shard.holds(self.stretches - 1)) {
            return;
        }
        let (start, mut tape) = (run.machine.clone(), run.tape.clone());
        tape.mute();
        self.stretch = Some(Stretch { start, end: step, code: self.code.clone(), tape });
    }

    fn execute(&mut self, mut execution: Execution<'_>) -> Stop {
        self.walk_in_place(&mut execution);
        execution.run()
    }

    fn after(&mut self, run: &Run<'_>) {
        let Some(stretch) = self.stretch.take() else { return };
        // An instruction that faults is a point, though it is not counted as a step.
        let has_faulted = matches!(run.ending(), Some(Ending::Fault(_)));
        let end = run.stats().instructions + u64::from(has_faulted);
        // The queue closes only if every thread has panicked, which joining them reports.
        self.queue.send(Stretch { end, ..stretch }).ok();
    }
}
