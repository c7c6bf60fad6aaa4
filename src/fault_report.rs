use std::fmt;

use sparcwalk_frames::{Addr, SourceInfo, Target, printable};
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
        let mut pcs = thread.true_frames().map(|frame| frame.pc);
        let pc = pcs.find(|pc| self.sources.line(*pc).is_some()).unwrap_or(thread.pc());
        format!("it was looping at {}", FaultReport(self).place(pc))
    }
}

impl FaultReport<'_> {
    fn place(&self, pc: Addr) -> String {
        let name = self.0.symbols().describe(pc).unwrap_or_else(|| "??".to_owned());
        match self.0.sources.line(pc) {
            Some(line) => format!("{pc} in {name} at {}:{}", printable(&line.file), line.line),
            None => format!("{pc} in {name}"),
        }
    }

    fn backtrace(&self, thread: ThreadView, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames: Vec<(usize, Addr)> =
            thread.true_frames().map(|frame| frame.pc).enumerate().collect();
        let runs: Vec<_> = frames.chunk_by(|a, b| a.1 == b.1).collect();
        let hidden = YOUNGEST_LINES..runs.len().saturating_sub(OLDEST_LINES);
        for (line, run) in runs.iter().enumerate() {
            let (index, pc) = run[0];
            match run.len() {
                _ if hidden.contains(&line) && line > hidden.start => {}
                _ if hidden.contains(&line) => writeln!(f, "  ...")?,
                1 => writeln!(f, "  #{index} {}", self.place(pc))?,
                count => writeln!(f, "  #{index} {} ({count} frames)", self.place(pc))?,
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
            writeln!(f, "thread {}:", shown.id())?;
            self.backtrace(shown, f)?;
        }
        Ok(())
    }
}
