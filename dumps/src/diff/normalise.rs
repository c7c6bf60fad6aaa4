//! Turns a dump into an outline, which unrelated edits leave alone.

use std::collections::BTreeMap;

use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Reg};
use sparcwalk_walker::SymbolTable;

use super::{
    outline::{FULL_SIZE, Line, Outline, RUNNING_TASK, TASK},
    values::value_line,
};
use crate::{
    Dump, FrameDump, ManagedDump, StackDump, StopDump, VariableDump, WindowDump,
    text::size_in_words,
};

/// What an outline holds besides the frames and the places of their variables.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Whether each window is live or spilled.
    pub windows: bool,
    /// The values of variables.
    pub values: bool,
    /// Where the ABI puts the arguments and the result of each frame.
    pub places: bool,
    /// The values of these registers in each frame.
    pub registers: Vec<Reg>,
    /// The counts of instructions, spills and fills.
    pub counts: bool,
}

impl Outline {
    /// The outline of a whole dump.
    pub fn of(dump: &Dump, extras: &Extras) -> Outline {
        let mut lines = vec![Line::new("architecture", &dump.arch)];
        if extras.windows {
            lines.push(Line::new("windows", dump.windows));
        }
        if extras.counts {
            let stats = dump.stats;
            lines.push(Line::new("instructions", stats.instructions));
            lines.push(Line::new("spills", stats.spills));
            lines.push(Line::new("fills", stats.fills));
            lines.push(Line::new("greatest depth", stats.max_depth));
        }
        let mut outline = Outline { lines };
        let abi = Abi::of(dump.arch.parse().unwrap_or(Arch::V8));
        dump.stops.iter().for_each(|stop| outline.add(stop, extras, None, abi));
        outline
    }

    /// Adds one stop. With `symbols`, values that point at one are named after it.
    pub fn add(
        &mut self,
        stop: &StopDump,
        extras: &Extras,
        symbols: Option<&SymbolTable>,
        abi: Abi,
    ) {
        let lines = |stack: &StackDump| {
            let mut lines = Normaliser::new(stack, extras, symbols, abi).lines();
            // No rebuild moves the code of a crash, and an address may be all that is known.
            for (line, frame) in
                lines.iter_mut().zip(&stack.frames).filter(|_| stop.crash.is_some())
            {
                line.details.insert(0, Line::new("pc", frame.pc));
            }
            lines
        };
        let mut details = lines(&stop.stack);
        let instruction = stop.instruction.iter().filter(|_| stop.crash.is_some());
        details.extend(instruction.map(|text| Line::new("instruction", text)));
        details.extend(extras.counts.then(|| Line::new("step", stop.step)));
        details.extend(stop.stack.name.iter().map(|name| Line::new(RUNNING_TASK, name)));
        details.extend(stop.other_threads.iter().map(|stack| {
            let heading = match (stack.suspended, &stack.name) {
                (true, Some(name)) => Line::new(TASK, name),
                (true, None) => Line::new(TASK, stack.thread),
                (false, _) => Line::new("thread", stack.runs_on.unwrap_or(stack.thread)),
            };
            heading.with(lines(stack))
        }));
        self.lines.push(Line::new("stop", &stop.at).with(details));
    }
}

struct Normaliser<'a> {
    stack: &'a StackDump,
    extras: &'a Extras,
    symbols: Option<&'a SymbolTable>,
    abi: Abi,
    /// The youngest frame at each sp, and the one that owns the bytes above it.
    by_sp: BTreeMap<u64, (usize, usize)>,
    by_pc: BTreeMap<u64, &'a FrameDump>,
}

impl<'a> Normaliser<'a> {
    fn new(
        stack: &'a StackDump,
        extras: &'a Extras,
        symbols: Option<&'a SymbolTable>,
        abi: Abi,
    ) -> Normaliser<'a> {
        let mut by_sp = BTreeMap::new();
        for (index, frame) in stack.frames.iter().enumerate() {
            let (_, owner) = by_sp.entry(frame.sp.0).or_insert((index, index));
            if stack.frames[*owner].size.unwrap_or(0) == 0 {
                *owner = index;
            }
        }
        let by_pc = stack.frames.iter().map(|frame| (frame.pc.0, frame)).collect();
        Normaliser { stack, extras, symbols, abi, by_sp, by_pc }
    }

    fn lines(&self) -> Vec<Line> {
        let mut lines: Vec<Line> =
            self.stack.frames.iter().map(|frame| self.frame(frame)).collect();
        let mut unplaced = Vec::new();
        for violation in &self.stack.violations {
            let frame = lines.get_mut(violation.frame).map(|frame| &mut frame.details);
            frame.unwrap_or(&mut unplaced).push(Line::new("violation", violation.rule));
        }
        lines.extend(unplaced);
        lines.push(Line::new("end", &self.stack.end));
        lines.extend(
            self.stack.software.iter().flat_map(|it| super::software::lines(it, self.extras)),
        );
        lines
    }

    fn frame(&self, frame: &FrameDump) -> Line {
        let mut details = Vec::new();
        details
            .extend(frame.full_size.map(|size| Line::new(FULL_SIZE, format_args!("{size} bytes"))));
        if frame.resume.is_some_and(|resume| resume.0.wrapping_sub(frame.pc.0) == 12) {
            details.push(Line::new("resumes", "past a struct's size word"));
        }
        if let Some(managed) = &frame.managed {
            details.extend(managed_facts(managed, frame));
        }
        if self.extras.windows {
            let state = match frame.window {
                WindowDump::Live { .. } => "live",
                WindowDump::Spilled { .. } => "spilled",
                WindowDump::Missing => "missing",
            };
            details.push(Line::new("window", state));
        }
        if self.extras.places {
            details.extend(frame.places.iter().map(|it| Line::new(&it.name, &it.place)));
        }
        for reg in &self.extras.registers {
            let found = frame.registers.iter().flat_map(|set| &set.values).find(|it| it.0 == *reg);
            details.extend(found.map(|(_, value)| Line::new(reg, self.value(value.0))));
        }
        for scope in &frame.inlined {
            let bci = scope.bci.map(|bci| Line::new("bci", bci));
            let facts = bci.into_iter().chain(self.variables(&scope.variables)).collect();
            details.push(Line::new("inlined", &scope.function).with(facts));
        }
        details.extend(self.variables(&frame.variables));
        let size = size_in_words(frame.size);
        let subject = format!("frame {}", name_of(&frame.function));
        Line::new(subject, format_args!("{}, {size}", frame.kind)).with(details)
    }

    fn variables(&self, variables: &[VariableDump]) -> Vec<Line> {
        let line = |variable: &VariableDump| {
            let mut fact = variable.place.as_deref().unwrap_or("optimised away").to_owned();
            if let Some(size) = variable.size {
                fact += &format!(", {size} bytes");
            }
            let value =
                self.extras.values.then(|| value_line(variable, |at| self.value(at))).flatten();
            Line::new(format_args!("variable {}", variable.name), fact)
                .with(value.into_iter().collect())
        };
        variables.iter().map(line).collect()
    }

    /// Names a value that points into a frame, at a symbol or at a frame's pc.
    fn value(&self, value: u64) -> String {
        if let Some((index, _)) = self.by_sp.get(&BiasedSp(value).address(self.abi).0) {
            return format!("%sp of frame {index}");
        }
        if let Some((sp, (_, owner))) = self.by_sp.range(..=value).next_back()
            && Some(value - sp) < self.stack.frames[*owner].size
        {
            return format!("frame {owner} sp+{}", value - sp);
        }
        let name = match self.symbols {
            Some(symbols) => symbols.describe(Addr(value)),
            None => {
                self.by_pc.get(&value).map(|frame| format!("pc of {}", name_of(&frame.function)))
            }
        };
        name.unwrap_or_else(|| format!("{value:#x}"))
    }
}

pub(super) fn name_of(function: &Option<String>) -> &str {
    function.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or("??")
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
    facts.into_iter().filter_map(|(subject, fact)| Some(Line::new(subject, fact?)))
}
