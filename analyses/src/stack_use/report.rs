//! What `stack` found, and its text.

use std::fmt;

use serde::Serialize;
use sparcwalk_dumps::{Snapshot, diff::StackFigures};
use sparcwalk_walker::printable;

/// The version of the format of [`StackReport`] as JSON.
pub const STACK_FORMAT: u32 = 1;

/// How many of a task's gaps the text names.
const GAPS_SHOWN: usize = 5;

/// Each task's use of its stack, and each function's frame.
#[derive(Clone, Debug, Serialize)]
pub struct StackReport {
    /// [`STACK_FORMAT`].
    pub format: u32,
    /// The stacks of tasks, threads, fibers and handlers, in the order of their first use.
    pub tasks: Vec<TaskUse>,
    /// The largest frame first.
    pub functions: Vec<FunctionFrame>,
    /// The bytes that an interrupt or signal is taken to add to a stack.
    pub interrupt: Option<u64>,
    /// How the run ended.
    pub end: Option<String>,
}

/// One stack. Sizes are in bytes, and `None` where unknown.
#[derive(Clone, Debug, Serialize)]
pub struct TaskUse {
    /// No other has it.
    pub name: String,
    /// From its top to its lowest sp.
    pub used: u64,
    /// The same, leaving out the interrupts and signals that came on it.
    pub own: u64,
    /// What it has.
    pub size: Option<u64>,
    /// What was left under the lowest sp; negative after an overflow.
    pub headroom: Option<i64>,
    /// What it would use if an interrupt or signal came at its deepest point.
    pub interrupted: Option<u64>,
    /// The most that any path can use.
    pub bound: Option<u64>,
    /// Why there is no bound.
    pub unbounded: Vec<Unbounded>,
    /// The most that it may use.
    pub budget: Option<u64>,
    /// The functions on it at its deepest, youngest first.
    pub path: Vec<String>,
    /// The bytes that each of those had. What is left of `used` lies above the oldest.
    pub shares: Vec<u64>,
}

/// One reason that a stack has no bound.
#[derive(Clone, Debug, Serialize)]
pub struct Unbounded {
    /// What is unknown.
    pub cause: Gap,
    /// The instruction, as `function+offset`.
    pub place: Option<String>,
}

/// What keeps the code from giving a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gap {
    /// The run used more than the code and the annotations allow.
    Exceeded,
    /// A call may lead back to its caller.
    Recursion,
    /// The sp moves by a variable amount, or is copied from a register.
    Alloca,
    /// A call or jump goes through a register.
    IndirectCall,
    /// A path leads to where no code is.
    NoCode,
    /// Interrupts or signals come on the stack.
    Interrupts,
    /// The stack was not begun by a context of its own, as a handler's is not.
    NoEntry,
}

/// What the code says of one function.
#[derive(Clone, Debug, Serialize)]
pub struct FunctionFrame {
    /// Its name, or else its address.
    pub function: String,
    /// The bytes by which constants lower its sp.
    pub frame: u64,
    /// Whether it also moves the sp in other ways, as `alloca` does.
    pub dynamic: bool,
    /// The most that a call of it takes, with its callees.
    pub bound: Option<u64>,
}

impl TaskUse {
    /// Whether it used more than its budget.
    pub fn is_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| self.used > budget)
    }

    /// The path with each recursion as one item: the function, its frames and their bytes.
    pub(super) fn runs(&self) -> Vec<(&str, usize, u64)> {
        let mut runs: Vec<(&str, usize, u64)> = Vec::new();
        for (function, share) in self.path.iter().zip(&self.shares) {
            match runs.last_mut() {
                Some((last, count, bytes)) if last == function => {
                    (*count, *bytes) = (*count + 1, *bytes + share);
                }
                _ => runs.push((function, 1, *share)),
            }
        }
        let rest = self.used.saturating_sub(self.shares.iter().sum());
        runs.extend((rest > 0).then_some(("(above the first frame)", 1, rest)));
        runs
    }
}

impl StackReport {
    /// Adds the tasks and frames to a snapshot. What interrupts took is left out, since any edit
    /// changes where they fall; so are functions that have no name or no frame.
    pub fn add_to(&self, snapshot: &mut Snapshot) {
        let stacks = self.tasks.iter();
        let stacks = stacks.map(|it| StackFigures { name: &it.name, used: it.own, size: it.size });
        let framed = self.functions.iter().filter(|it| it.frame > 0);
        let named = framed.filter(|it| !it.function.starts_with("0x"));
        let frames =
            named.map(|it| (sparcwalk_walker::without_clone_suffix(&it.function), it.frame));
        snapshot.0.add_stack_use(&stacks.collect::<Vec<_>>(), &frames.collect::<Vec<_>>());
    }
}

fn shown(number: Option<impl ToString>) -> String {
    number.map_or("unknown".to_owned(), |number| number.to_string())
}

impl fmt::Display for Unbounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.cause {
            Gap::Exceeded => "the run used more than the code and the annotations allow",
            Gap::Recursion => "recursion",
            Gap::Alloca => "alloca, or another variable sp,",
            Gap::IndirectCall => "an indirect call",
            Gap::NoCode => "no code",
            Gap::Interrupts => "interrupts or signals come, and no annotation says what they take",
            Gap::NoEntry => "handlers, or code whose start is unknown, use this stack",
        })?;
        self.place.iter().try_for_each(|place| write!(f, " at {}", printable(place)))
    }
}

impl fmt::Display for TaskUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} at its deepest, youngest frame first:", printable(&self.name))?;
        for (function, count, bytes) in self.runs() {
            let frames = if count > 1 { format!(", {count} frames") } else { String::new() };
            writeln!(f, "{bytes:>9}  {}{frames}", printable(function))?;
        }
        for gap in self.unbounded.iter().take(GAPS_SHOWN) {
            writeln!(f, "  no bound: {gap}")?;
        }
        match self.unbounded.len().saturating_sub(GAPS_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more, which --format json lists"),
        }
    }
}

impl fmt::Display for StackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "    frame     bound  function")?;
        for FunctionFrame { function, frame, dynamic, bound } in &self.functions {
            let frame = format!("{frame}{}", if *dynamic { "+" } else { "" });
            writeln!(f, "{frame:>9} {:>9}  {}", shown(*bound), printable(function))?;
        }
        self.tasks.iter().try_for_each(|task| write!(f, "\n{task}"))?;
        writeln!(f, "\n     used      size  headroom  interrupted     bound  task")?;
        for task in &self.tasks {
            let [size, interrupted, bound] = [task.size, task.interrupted, task.bound].map(shown);
            let (used, headroom, name) = (task.used, shown(task.headroom), printable(&task.name));
            writeln!(f, "{used:>9} {size:>9} {headroom:>9} {interrupted:>12} {bound:>9}  {name}")?;
        }
        for task in self.tasks.iter().filter(|task| task.is_over_budget()) {
            let (name, used, budget) = (printable(&task.name), task.used, shown(task.budget));
            let runs = task.runs();
            let path = runs.iter().map(|(name, _, bytes)| format!("{} ({bytes})", printable(name)));
            writeln!(f, "\n{name} is over its budget of {budget}: it uses {used} bytes, in")?;
            writeln!(f, "  {}", path.collect::<Vec<_>>().join(" < "))?;
        }
        Ok(())
    }
}
