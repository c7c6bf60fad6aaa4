//! Dumps a run's frames.

use sparcwalk_dumps::{
    DUMP_FORMAT, DUMP_WEIGHT_LIMIT, Detail, Dump, Extent, StackDump, StopDump, capture_heap,
    capture_part,
};
use sparcwalk_runtime::Vm;
use sparcwalk_simulator::{Console, ThreadView};
use sparcwalk_walker::Target;

use crate::{Ending, Error, Run, StopAt, instruction_at};

/// What a line of a snapshot weighs.
const LINE_WEIGHT: u64 = 128;

/// Runs until every one of `stops` is reached, and dumps the frames at each.
///
/// If the run ends first, the dump has the stops that were reached, and the error names the rest.
pub fn dump_at(
    run: &mut Run<'_>,
    stops: &[StopAt],
    detail: Detail,
    console: &mut dyn Console,
) -> Result<(Dump, Option<Error>), Error> {
    dump_each(run, stops, detail, console, |_| ())
}

/// As [`dump_at`], showing `visit` the run at each stop.
pub fn dump_each(
    run: &mut Run<'_>,
    stops: &[StopAt],
    detail: Detail,
    console: &mut dyn Console,
    mut visit: impl FnMut(&Run<'_>),
) -> Result<(Dump, Option<Error>), Error> {
    let (name, mut dumps) = (&run.program().name, Vec::new());
    let mut kept = KeptDumps::default();
    let missed = run.visit(stops, &mut (), console, |run, stop| {
        let dump = kept.take(run, stop.to_string(), detail, 0);
        dumps.push(dump.map_err(|cause| Error::in_file(name, cause))?);
        visit(run);
        Ok(())
    })?;
    let dump = Dump {
        format: DUMP_FORMAT,
        arch: run.program().image.arch.to_string(),
        windows: run.options().windows.get(),
        stops: dumps,
        stats: run.stats(),
    };
    Ok((dump, missed))
}

/// The frames as they stand, under the heading `at`.
pub fn dump_now(run: &mut Run<'_>, at: String, detail: Detail) -> StopDump {
    let tasks = run.tasks();
    let thread = run.machine.thread();
    let source = run.sources.if_any();
    let mut extent = Extent::WHOLE;
    let mut capture = |thread: &ThreadView<'_>| {
        let stack = capture_part(&mut run.walker, thread, thread.id(), source, detail, extent);
        extent = extent.after(&stack);
        let vm = run.machine.environment::<Vm>();
        let status = vm.and_then(|vm| vm.thread_status(thread.id(), &run.machine));
        tasks.label(StackDump { status, ..stack })
    };
    let stack = capture(&thread);
    let others = run.machine.threads().into_iter().filter(|other| other.id() != thread.id());
    let threads: Vec<_> = [thread].into_iter().chain(others).collect();
    let mut other_threads: Vec<_> = threads[1..].iter().map(capture).collect();
    other_threads.sort_by_key(|stack| stack.status.as_ref().map(|it| (it.state, -it.priority)));
    other_threads.extend(tasks.stacks(&mut run.walker, &threads, source, detail));
    StopDump {
        at,
        step: run.machine.stats().instructions,
        instruction: instruction_at(run, thread.pc()),
        fault: match run.ending() {
            Some(Ending::Fault(fault)) => Some(fault.cause.to_string()),
            _ => run.crash().map(|crash| crash.fault.clone()),
        },
        crash: run.crash().cloned(),
        stack,
        other_threads,
        missing_tasks: tasks.missing,
        heap: capture_heap(run.walker.code_map(), &thread),
    }
}

/// The dumps pass their limit at this stop.
#[derive(Debug, thiserror::Error)]
#[error("at `{0}`, the dump passes its limit of {limit} MiB", limit = DUMP_WEIGHT_LIMIT >> 20)]
pub struct TooHeavy(String);

/// The weight of dumps that stay in memory together.
#[derive(Default)]
pub struct KeptDumps(u64);

impl KeptDumps {
    /// As [`dump_now`], for one of many that stay in memory, each frame perhaps with
    /// `more_lines` in a snapshot. Fails once they weigh too much together.
    pub fn take(
        &mut self,
        run: &mut Run<'_>,
        at: String,
        detail: Detail,
        more_lines: usize,
    ) -> Result<StopDump, TooHeavy> {
        let dump = dump_now(run, at, detail);
        let frames: usize =
            dump.other_threads.iter().chain([&dump.stack]).map(|it| it.frames.len()).sum();
        self.0 += dump.weight() + (frames * more_lines) as u64 * LINE_WEIGHT;
        if self.0 <= DUMP_WEIGHT_LIMIT {
            return Ok(dump);
        }
        Err(TooHeavy(dump.at))
    }
}
