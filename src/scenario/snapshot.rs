//! A dump with addresses replaced by names, so that unrelated edits leave it alone.

use std::{fmt, str::FromStr};

use sparcwalk_frames::{
    Abi, Addr, BiasedSp, SymbolTable,
    dump::{FrameDump, ManagedDump, StackDump, StopDump, VariableDump, WindowDump},
    json::require_format,
};

use super::format::DumpSpec;

/// The version of the snapshot format.
pub const SNAPSHOT_FORMAT: u32 = 1;

/// The expected dumps of a scenario: an outline of `subject: fact` lines, nested by indentation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    stops: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Line {
    subject: String,
    fact: String,
    details: Vec<Line>,
}

/// No dump nests deeper.
const DEEPEST_NESTING: usize = 8;

impl Line {
    fn new(subject: impl fmt::Display, fact: impl fmt::Display, details: Vec<Line>) -> Line {
        // The first `: ` of a line ends its subject.
        let subject = subject.to_string().trim().replace(": ", ":");
        Line { subject, fact: fact.to_string().trim().to_owned(), details }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        writeln!(f, "{:indent$}{}: {}", "", self.subject, self.fact, indent = 2 * depth)?;
        self.details.iter().try_for_each(|detail| detail.write(f, depth + 1))
    }
}

impl Snapshot {
    /// Whether it holds no dump.
    pub fn is_empty(&self) -> bool {
        self.stops.is_empty()
    }

    pub(super) fn add(
        &mut self,
        stop: &StopDump,
        spec: &DumpSpec,
        symbols: &SymbolTable,
        abi: Abi,
    ) {
        let lines = |stack| Normaliser { stack, spec, symbols, abi }.lines();
        let mut details = lines(&stop.stack);
        let others = stop.other_threads.iter();
        details.extend(others.map(|stack| Line::new("thread", stack.thread, lines(stack))));
        self.stops.push(Line::new("stop", &stop.at, details));
    }
}

struct Normaliser<'a> {
    stack: &'a StackDump,
    spec: &'a DumpSpec,
    symbols: &'a SymbolTable,
    abi: Abi,
}

impl Normaliser<'_> {
    fn lines(&self) -> Vec<Line> {
        let mut lines: Vec<Line> =
            self.stack.frames.iter().map(|frame| self.frame(frame)).collect();
        for violation in &self.stack.violations {
            lines[violation.frame].details.push(Line::new("violation", violation.rule, Vec::new()));
        }
        lines.push(Line::new("end", &self.stack.end, Vec::new()));
        lines
    }

    fn frame(&self, frame: &FrameDump) -> Line {
        let mut details = Vec::new();
        if frame.resume.is_some_and(|resume| resume.0.wrapping_sub(frame.pc.0) == 12) {
            details.push(Line::new("resumes", "past a struct's size word", Vec::new()));
        }
        if let Some(managed) = &frame.managed {
            details.extend(managed_facts(managed, frame));
        }
        if self.spec.windows {
            let live = matches!(frame.window, WindowDump::Live { .. });
            details.push(Line::new("window", if live { "live" } else { "spilled" }, Vec::new()));
        }
        for reg in &self.spec.registers {
            if let Some(value) = frame.registers.iter().find_map(|set| set.values.get(reg.0.name()))
            {
                details.push(Line::new(reg.0, self.value(value.0), Vec::new()));
            }
        }
        for scope in &frame.inlined {
            let bci = scope.bci.map(|bci| Line::new("bci", bci, Vec::new()));
            let facts = bci.into_iter().chain(self.variables(&scope.variables)).collect();
            details.push(Line::new("inlined", &scope.function, facts));
        }
        details.extend(self.variables(&frame.variables));
        let size = frame.size.map_or("size unknown".to_owned(), |size| format!("{size} bytes"));
        let subject = format!("frame {}", frame.function.as_deref().unwrap_or("??"));
        Line::new(subject, format_args!("{}, {size}", frame.kind), details)
    }

    fn variables(&self, variables: &[VariableDump]) -> Vec<Line> {
        let line = |variable: &VariableDump| {
            let mut fact = variable.place.as_deref().unwrap_or("optimised away").to_owned();
            if let Some(size) = variable.size {
                fact += &format!(", {size} bytes");
            }
            let value = variable.value.as_ref().filter(|_| self.spec.values).map(|value| {
                let pointer =
                    value.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok());
                Line::new("value", pointer.map_or(value.clone(), |at| self.value(at)), Vec::new())
            });
            Line::new(format_args!("variable {}", variable.name), fact, value.into_iter().collect())
        };
        variables.iter().map(line).collect()
    }

    /// Names a value that points into a frame or at a symbol.
    fn value(&self, value: u64) -> String {
        let frames = || self.stack.frames.iter().enumerate();
        let unbiased = BiasedSp(value).address(self.abi);
        if let Some((index, _)) = frames().find(|(_, frame)| frame.sp.0 == unbiased.0) {
            return format!("%sp of frame {index}");
        }
        let within = frames().find_map(|(index, frame)| {
            let offset =
                value.checked_sub(frame.sp.0).filter(|offset| Some(*offset) < frame.size)?;
            Some(format!("frame {index} sp+{offset}"))
        });
        within
            .or_else(|| self.symbols.describe(Addr(value)))
            .unwrap_or_else(|| format!("{value:#x}"))
    }
}

fn managed_facts(managed: &ManagedDump, frame: &FrameDump) -> impl Iterator<Item = Line> {
    let extension = managed.unextended_sp.0.wrapping_sub(frame.sp.0);
    let roots = managed.roots.iter().flatten().map(|root| root.place.as_str()).collect::<Vec<_>>();
    let facts = [
        ("state", (!managed.complete).then(|| "not complete".to_owned())),
        ("state", managed.deoptimized.then(|| "deoptimized".to_owned())),
        ("extended", (extension != 0).then(|| format!("by {extension} bytes"))),
        ("bci", managed.bci.map(|bci| bci.to_string())),
        ("roots", (!roots.is_empty()).then(|| roots.join(", "))),
    ];
    facts.into_iter().filter_map(|(subject, fact)| Some(Line::new(subject, fact?, Vec::new())))
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format: {SNAPSHOT_FORMAT}")?;
        self.stops.iter().try_for_each(|stop| writeln!(f).and_then(|()| stop.write(f, 0)))
    }
}

impl FromStr for Snapshot {
    type Err = String;

    /// Reads a snapshot, skipping insta's header if there is one.
    fn from_str(text: &str) -> Result<Snapshot, String> {
        let mut lines = (1..)
            .zip(text.lines().map(str::trim_end))
            .filter(|(_, line)| !line.is_empty())
            .peekable();
        if lines.next_if(|(_, line)| *line == "---").is_some() {
            lines.find(|(_, line)| *line == "---");
        }
        let format = lines.next().and_then(|(_, line)| line.strip_prefix("format: ")?.parse().ok());
        require_format(
            format.ok_or("not a sparcwalk snapshot: it has no `format:` line")?,
            SNAPSHOT_FORMAT,
        )?;
        let mut stops = Vec::new();
        for (number, line) in lines {
            let content = line.trim_start_matches(' ');
            let depth = (line.len() - content.len()) / 2;
            let (subject, fact) =
                (content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, ""))))
                    .ok_or(format!("line {number} is not `subject: fact`"))?;
            let siblings = (0..depth)
                .try_fold(&mut stops, |outer: &mut Vec<Line>, _| {
                    Some(&mut outer.last_mut()?.details)
                })
                .filter(|_| depth <= DEEPEST_NESTING)
                .ok_or(format!("line {number} is indented too far"))?;
            siblings.push(Line::new(subject, fact, Vec::new()));
        }
        Ok(Snapshot { stops })
    }
}
