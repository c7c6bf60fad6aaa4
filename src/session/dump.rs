//! Dumps a session's frames.

use sparcwalk_frames::dump::{
    DUMP_FORMAT, DUMP_WEIGHT_LIMIT, Detail, Dump, Extent, StackDump, StopDump, capture_heap,
    capture_part,
};
use sparcwalk_frames::{Addr, Target};
use sparcwalk_isa::disassemble;
use sparcwalk_runtime::Vm;
use sparcwalk_simulator::{Console, ThreadView};

use super::{Ending, Session};
use crate::{Error, StopAt};

/// What a line of a snapshot weighs.
const LINE_WEIGHT: u64 = 128;

impl Session<'_> {
    /// Runs until every one of `stops` is reached, and dumps the frames at each.
    ///
    /// If the run ends first, the dump has the stops that were reached, and the error names the rest.
    pub fn dump_at(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
    ) -> Result<(Dump, Option<Error>), Error> {
        self.dump_each(stops, detail, console, |_| ())
    }

    /// As [`Session::dump_at`], showing `visit` the session at each stop.
    pub(crate) fn dump_each(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
        mut visit: impl FnMut(&Session<'_>),
    ) -> Result<(Dump, Option<Error>), Error> {
        let (name, mut dumps) = (&self.program.name, Vec::new());
        self.kept_weight = 0;
        let missed = self.visit(stops, console, |session, stop| {
            let dump = session.dump_to_keep(stop.to_string(), detail, 0);
            dumps.push(dump.map_err(|cause| Error::in_file(name, cause))?);
            visit(session);
            Ok(())
        })?;
        let dump = Dump {
            format: DUMP_FORMAT,
            arch: self.program.image.arch.to_string(),
            windows: self.options.windows.get(),
            stops: dumps,
            stats: self.stats(),
        };
        Ok((dump, missed))
    }

    /// The frames as they stand, under the heading `at`.
    pub fn dump(&mut self, at: String, detail: Detail) -> StopDump {
        let thread = self.machine.thread();
        let source = self.sources.if_any();
        let mut extent = Extent::WHOLE;
        let mut capture = |thread: &ThreadView<'_>| {
            let stack = capture_part(&mut self.walker, thread, thread.id(), source, detail, extent);
            extent = extent.after(&stack);
            let vm = self.machine.host::<Vm>();
            let status = vm.and_then(|vm| vm.thread_status(thread.id(), &self.machine));
            StackDump { status, ..stack }
        };
        let stack = capture(&thread);
        let others = self.machine.threads().into_iter().filter(|other| other.id() != thread.id());
        let mut other_threads: Vec<_> = others.map(|other| capture(&other)).collect();
        other_threads.sort_by_key(|stack| stack.status.as_ref().map(|it| (it.state, -it.priority)));
        StopDump {
            at,
            step: self.machine.stats().instructions,
            instruction: self.instruction_at(thread.pc()),
            fault: match self.ending {
                Some(Ending::Fault(fault)) => Some(fault.cause.to_string()),
                _ => None,
            },
            stack,
            other_threads,
            heap: capture_heap(self.walker.code_map(), &thread),
        }
    }

    /// As [`Session::dump`], for one of many that stay in memory, each frame perhaps with
    /// `more_lines` in a snapshot. Fails once they weigh too much together.
    pub(crate) fn dump_to_keep(
        &mut self,
        at: String,
        detail: Detail,
        more_lines: usize,
    ) -> Result<StopDump, String> {
        let dump = self.dump(at, detail);
        let frames: usize =
            dump.other_threads.iter().chain([&dump.stack]).map(|it| it.frames.len()).sum();
        self.kept_weight += dump.weight() + (frames * more_lines) as u64 * LINE_WEIGHT;
        if self.kept_weight <= DUMP_WEIGHT_LIMIT {
            return Ok(dump);
        }
        Err(format!(
            "at `{}`, the dump passes its limit of {} MiB",
            dump.at,
            DUMP_WEIGHT_LIMIT >> 20
        ))
    }

    pub(crate) fn instruction_at(&self, pc: Addr) -> Option<String> {
        let thread = self.machine.thread();
        let word = thread.code_at(pc).filter(|_| pc.is_aligned(4)).and(thread.read_u32(pc))?;
        let text = disassemble(word, pc.0, thread.arch());
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
