//! The session runs ahead and cuts its run into stretches; threads replay them and walk.
//!
//! Only the session meets the host. Few stretches wait at once, so memory does not grow with steps.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    panic,
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
};

use sparcwalk_simulator::{Console, Machine};
use sparcwalk_sweep::{Examiner, Tally};

use super::{
    LoadedCode, Plan, Report, SweepOptions, Walker,
    answers::{Answers, Listener},
};
use crate::{Ending, Session};

/// Stretches grow with the run, so that a short sweep with a slow walker is shared out too.
const STRETCHES_PER_DOUBLING: u64 = 16;
const FEWEST_POINTS: u64 = 256;
const MOST_STEPS: u64 = 1 << 17;

/// The instructions from a checkpoint up to a step, over which the loaded code stays the same.
struct Stretch {
    start: Machine,
    end: u64,
    code: Arc<LoadedCode>,
    answers: Answers,
}

/// The threads of a sweep under way.
pub(crate) struct Crew {
    walker: String,
    plan: Plan,
    /// The names in `within` that no code has had so far.
    unknown: Vec<String>,
    first_step: u64,
    code: Arc<LoadedCode>,
    queue: mpsc::SyncSender<Stretch>,
    threads: Vec<JoinHandle<Tally>>,
}

impl Session<'_> {
    /// From now until [`Session::end_sweep`], whatever runs is swept.
    pub(crate) fn begin_sweep(
        &mut self,
        make: &dyn Fn() -> Box<dyn Walker>,
        options: &SweepOptions,
    ) -> Result<(), String> {
        let jobs = options.jobs.or(thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get);
        let (queue, waiting) = mpsc::sync_channel::<Stretch>(jobs);
        let waiting = Arc::new(Mutex::new(waiting));
        let (code, mut first) = (self.loaded_code(), make());
        first.learn(&code)?;
        let spawn = |_| {
            let (mut examiner, waiting) =
                (Examiner::new(make(), options.plan.clone()), waiting.clone());
            let next = move || waiting.lock().ok()?.recv().ok();
            thread::Builder::new().name("sweep".into()).spawn(move || {
                for Stretch { mut start, end, code, mut answers } in std::iter::from_fn(next) {
                    examiner.sweep(&mut start, &mut answers, end, &code);
                }
                examiner.into_tally()
            })
        };
        let threads: Result<_, _> = (0..jobs).map(spawn).collect();
        self.crew = Some(Crew {
            walker: first.name(),
            plan: options.plan.clone(),
            unknown: options.plan.within.iter().filter(|it| !code.knows(it)).cloned().collect(),
            first_step: self.stats().instructions,
            code,
            queue,
            threads: threads.map_err(|error| format!("cannot start {jobs} threads: {error}"))?,
        });
        Ok(())
    }

    pub(crate) fn end_sweep(&mut self) -> Result<Report, String> {
        let Crew { walker, plan, unknown, queue, threads, .. } =
            self.crew.take().ok_or("no sweep is under way")?;
        drop(queue);
        let tallies = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        let report = tallies
            .fold(Tally::default(), Tally::merge)
            .into_report(walker, plan.corrupt.is_some())?;
        // A misspelt name would leave its function out of a sweep that passes.
        unknown.iter().try_for_each(|name| self.symbols().addresses_of(name).map(drop))?;
        if report.points == 0 {
            return Err("the sweep has no point to walk at".into());
        }
        Ok(report)
    }

    fn loaded_code(&self) -> Arc<LoadedCode> {
        Arc::new(LoadedCode::new(self.program(), &self.machine, &self.walker))
    }

    /// Runs one stretch from `step`, and hands it to the crew.
    pub(crate) fn run_swept(
        &mut self,
        mut crew: Crew,
        step: u64,
        console: &mut dyn Console,
    ) -> Option<Ending> {
        if !Arc::ptr_eq(crew.code.symbols(), self.walker.symbols())
            || !Arc::ptr_eq(crew.code.code_map(), self.walker.code_map())
        {
            crew.code = self.loaded_code();
            crew.unknown.retain(|name| !crew.code.knows(name));
        }
        let every = crew.plan.every.map_or(1, NonZeroU64::get);
        let length = ((step - crew.first_step) / STRETCHES_PER_DOUBLING)
            .max(FEWEST_POINTS.saturating_mul(every))
            .min(MOST_STEPS);
        let last_step = self.max_steps.unwrap_or(u64::MAX).min(step + length);

        let start = self.machine.clone();
        let mut listener = Listener { console, answers: Answers::default() };
        let ending = self.run_up_to(Some(last_step), true, &mut listener);
        // An instruction that faults is a point, though it is not counted as a step.
        let end = self.stats().instructions + u64::from(matches!(ending, Some(Ending::Fault(_))));
        let stretch = Stretch { start, end, code: crew.code.clone(), answers: listener.answers };
        // The queue closes only if every thread has panicked, which joining them reports.
        crew.queue.send(stretch).ok();
        self.crew = Some(crew);
        ending
    }
}
