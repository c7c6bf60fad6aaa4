use std::fmt;

use sparcwalk_frames::{Addr, Target, code_map::BlobKind, printable};
use sparcwalk_simulator::{Cause, Fault, ThreadView};

use crate::{Ending, Session};

/// Lines of backtrace kept from the youngest end and from the oldest.
const YOUNGEST_LINES: usize = 40;
const OLDEST_LINES: usize = 10;

/// Where a run stands: the instruction, its source line and the true backtrace.
///
/// The frames are those that were executed, so a smashed stack does not shorten them.
pub struct FaultReport<'a>(pub &'a Session<'a>);

impl Session<'_> {
    /// The line of assembly source that an instruction came from, or else its disassembly.
    pub(crate) fn source_text_at(&self, pc: Addr) -> Option<String> {
        let source = self.program().line_text(pc);
        let source = source.map(|text| printable(text.replace('\t', " ").trim()));
        source.or_else(|| self.instruction_at(pc))
    }

    /// Where a run that reached its step limit was, in the youngest frame that has a source line.
    pub(crate) fn where_looping(&self) -> String {
        let thread = self.machine().thread();
        let mut places = (thread.true_frames().enumerate())
            .map(|(index, frame)| self.place(frame.pc, thread.bytecode_pointer(index)));
        let place = places.find(|place| place.source.is_some());
        format!("it was looping at {}", place.unwrap_or_else(|| self.place(thread.pc(), None)))
    }
}

impl FaultReport<'_> {
    fn backtrace(&self, thread: ThreadView, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_interpreted = |pc| {
            self.0.walker.code_map().blob_at(pc).is_some_and(|it| it.kind == BlobKind::Interpreter)
        };
        let bcp = |index, pc| thread.bytecode_pointer(index).filter(|_| is_interpreted(pc));
        let frames = thread.true_frames().enumerate();
        let frames: Vec<_> =
            frames.map(|(index, it)| (index, (it.pc, bcp(index, it.pc)))).collect();
        let runs: Vec<_> = frames.chunk_by(|a, b| a.1 == b.1).collect();
        let hidden = YOUNGEST_LINES..runs.len().saturating_sub(OLDEST_LINES);
        for (line, run) in runs.iter().enumerate() {
            let (index, (pc, bcp)) = run[0];
            match run.len() {
                _ if hidden.contains(&line) && line > hidden.start => {}
                _ if hidden.contains(&line) => writeln!(f, "  ...")?,
                1 => writeln!(f, "  #{index} {}", self.0.place(pc, bcp))?,
                count => writeln!(f, "  #{index} {} ({count} frames)", self.0.place(pc, bcp))?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for FaultReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thread = self.0.machine().thread();
        if let Some(Ending::StepLimit(_)) = self.0.ending() {
            writeln!(f, "  {}; --max-steps sets the limit", self.0.where_looping())?;
        }
        if let Some(text) = self.0.source_text_at(thread.pc()) {
            writeln!(f, "    {text}")?;
        }
        let threads = self.0.machine().threads();
        if threads.len() == 1 {
            return self.backtrace(thread, f);
        }
        let is_deadlock =
            matches!(self.0.ending(), Some(Ending::Fault(Fault { cause: Cause::Deadlock, .. })));
        for shown in threads.into_iter().filter(|other| is_deadlock || other.id() == thread.id()) {
            let status = self.0.vm().and_then(|vm| vm.thread_status(shown.id(), self.0.machine()));
            let status = status.map_or(String::new(), |status| format!(" {status}"));
            writeln!(f, "thread {}:{status}", shown.id())?;
            self.backtrace(shown, f)?;
        }
        Ok(())
    }
}
