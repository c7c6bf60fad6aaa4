//! What `check` found, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use sparcwalk_dumps::Stats;
use sparcwalk_isa::Addr;
use sparcwalk_session::{CodePlace, Run, source_text_at};
use sparcwalk_walker::printable;

use super::{CheckRule, Finding, rules::FrameSize};

/// The version of the report's format.
pub const CHECK_FORMAT: u32 = 1;

const WRONG: Style = AnsiColor::Red.on_default().bold();
const FAINT: Style = Style::new().dimmed();
/// The most lines of a backtrace in the text form.
const BACKTRACE_LINES: usize = 12;
/// The largest size that fits, negated, in the 13 bits of a `save`.
const LARGEST_IMMEDIATE_FRAME: u64 = 4096;

/// The rules that a run broke.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckReport {
    /// The version of this format.
    pub format: u32,
    /// In step order.
    pub violations: Vec<Violation>,
    /// How often a rule was broken at other instructions, once the list was full.
    pub unlisted: u64,
    /// How the run ended, if it has.
    pub end: Option<String>,
    /// How many perturbed runs were compared with it.
    pub reruns: u64,
    /// What was chosen for those runs, or left out of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The counts of the run.
    pub stats: Stats,
}

/// A rule that one instruction breaks, once or many times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// The rule.
    pub rule: CheckRule,
    /// The instruction at fault.
    #[serde(flatten)]
    pub place: CodePlace,
    /// Its line of assembly source, or else its disassembly.
    pub instruction: Option<String>,
    /// How many instructions had executed when it first broke the rule.
    pub step: u64,
    /// The thread in which it did, counted from 1.
    pub thread: u32,
    /// How many times it broke the rule.
    pub count: u64,
    /// What went wrong, in plain words.
    pub message: String,
    /// The youngest true frames at that step, the instruction's own first.
    pub backtrace: Vec<CodePlace>,
    /// How many frames there were in all.
    pub depth: usize,
}

impl Violation {
    pub(super) fn of(finding: &Finding, run: &Run<'_>) -> Violation {
        let place = |(frame, pc): (usize, &Addr)| {
            CodePlace::of(run, *pc, finding.bytecode_pointers.get(frame).copied())
        };
        let mark = finding.culprit.mark;
        Violation {
            rule: finding.rule,
            place: place((0, &mark.pc)),
            instruction: source_text_at(run, mark.pc),
            step: mark.step,
            thread: finding.thread,
            count: finding.count,
            message: printable(&finding.message),
            backtrace: finding.culprit.backtrace.iter().enumerate().map(place).collect(),
            depth: mark.depth,
        }
    }

    /// Adds what only the rest of the run could show: the count, and the size that a frame needs.
    pub(super) fn complete(&mut self, finding: &Finding, frame: Option<FrameSize>, run: &Run<'_>) {
        self.count = finding.count;
        let Some((save, frame)) = finding.save.zip(frame) else { return };
        let FrameSize { size, fixed, locals, .. } = frame;
        let (place, needed) = (CodePlace::of(run, save, None), frame.needed());
        let place = place.source.clone().unwrap_or_else(|| place.to_string());
        if size < 0 {
            self.message += &format!(" The `save` at {place} needs a size of -{needed}");
        } else if needed > size.unsigned_abs() {
            self.message += &format!(
                " The `save` at {place} makes a frame of {size} bytes, but it needs {needed}, \
                 with {fixed} for the save area and arguments and {locals} for locals"
            );
        } else {
            return;
        }
        self.message += &match needed {
            ..=LARGEST_IMMEDIATE_FRAME => format!(": `save %sp, -{needed}, %sp`."),
            _ => format!(": `set -{needed}, %g1`, then `save %sp, %g1, %sp`."),
        };
    }

    /// Whether `finding` has the same rule and instruction.
    pub(super) fn covers(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && self.place.pc == finding.pc().into()
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.place.source.iter().try_for_each(|source| write!(f, "{source}: "))?;
        let function = self.place.function.as_deref().unwrap_or("??");
        write!(f, "{WRONG}{}{WRONG:#} in {function}, step {}", self.rule, self.step)?;
        if self.thread != 1 {
            write!(f, ", thread {}", self.thread)?;
        }
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        writeln!(f)?;
        self.instruction.iter().try_for_each(|text| writeln!(f, "    {text}"))?;
        writeln!(f, "  {}", self.message)?;
        let mut shown = 0;
        for run in self.backtrace.chunk_by(|a, b| a == b).take(BACKTRACE_LINES) {
            write!(f, "  {FAINT}#{shown} {}", run[0])?;
            if run.len() > 1 {
                write!(f, " ({} frames)", run.len())?;
            }
            writeln!(f, "{FAINT:#}")?;
            shown += run.len();
        }
        match self.depth.saturating_sub(shown) {
            0 => Ok(()),
            hidden => writeln!(f, "  {FAINT}and {hidden} more{FAINT:#}"),
        }
    }
}

impl Display for CheckReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.violations.iter().try_for_each(|violation| writeln!(f, "{violation}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        match self.violations.len() {
            0 => write!(f, "No violations")?,
            1 => write!(f, "1 violation")?,
            count => write!(f, "{count} violations")?,
        }
        if self.unlisted > 0 {
            write!(f, ", which is the limit, and {} unlisted breaches", self.unlisted)?;
        }
        write!(f, " in {} instructions", self.stats.instructions)?;
        if self.reruns > 0 {
            write!(f, " and {} perturbed runs", self.reruns)?;
        }
        self.end.iter().try_for_each(|end| write!(f, "; {end}"))?;
        writeln!(f, ".")
    }
}
