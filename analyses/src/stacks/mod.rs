//! Which stack an sp is in, what it is called, where it ends and how that is known.
//!
//! Where the evidence leaves doubt, a stack is taken to be the larger.

mod contexts;
mod statics;

use std::{collections::BTreeMap, ops::Range};

use contexts::Contexts;
pub use contexts::{TOP_ROOM, running_context};
use sparcwalk_isa::Addr;
use sparcwalk_session::{Loaded, Run, tasks::Kernel};
use sparcwalk_simulator::{Event, Machine};
use sparcwalk_walker::SymbolTable;
use statics::Statics;

/// The memory of one stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackBounds {
    /// Its task, or else the variable that holds it.
    pub name: Option<String>,
    /// The sp may be anywhere in this, or at its end.
    pub range: Range<Addr>,
    /// How its lowest address is known.
    pub evidence: Evidence,
}

/// What shows where a stack ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The user has declared it.
    Declared,
    /// The kernel's own record of the task.
    Kernel,
    /// The context that started it held an address and a size, as `uc_stack` does.
    Context,
    /// A function was given its size, and returned its address.
    Allocation,
    /// It was filled with a pattern before its first use.
    Paint,
    /// A variable, an element or a member holds it.
    Variable,
    /// Another stack that is in use begins there. Not all the room above need be this one's.
    Neighbour,
    /// The symbol of this name ends there. Not all the room above need be the stack's.
    Program(String),
    /// It is a thread's stack. On bare metal, that is all of RAM.
    Thread,
    /// Nothing does, and the range begins at 0.
    Unknown,
}

/// What a run has shown of its stacks.
///
/// Call [`Stacks::learn`] before the run goes on and [`Stacks::look_up`] when the sp is loaded, and
/// show it every event with [`Stacks::follow`].
#[derive(Clone, Default)]
pub struct Stacks {
    has_begun: bool,
    declared: Listed,
    kernel: Option<Kernel>,
    tasks: Listed,
    statics: Statics,
    pub contexts: Contexts,
}

/// Stacks that do not overlap, by their lowest addresses.
#[derive(Clone, Default)]
struct Listed(BTreeMap<Addr, StackBounds>);

impl Listed {
    fn holding(&self, sp: Addr) -> Option<&StackBounds> {
        self.0.range(..sp).next_back().map(|(_, stack)| stack).filter(|it| sp <= it.range.end)
    }
}

impl Extend<StackBounds> for Listed {
    fn extend<I: IntoIterator<Item = StackBounds>>(&mut self, stacks: I) {
        self.0.extend(stacks.into_iter().map(|stack| (stack.range.start, stack)));
    }
}

impl Stacks {
    /// Takes in what the options and the debug information say.
    pub fn learn(&mut self, run: &Run<'_>) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.declared.extend(run.options().stacks.iter().filter_map(|stack| {
                let (name, range) = (Some(stack.name.clone()), stack.range(run.symbols()).ok()?);
                Some(StackBounds { name, range, evidence: Evidence::Declared })
            }));
            let is_bare = run.machine.hardware.cpu.supervisor.is_guest;
            self.kernel = is_bare.then(|| run.kernel().cloned()).flatten();
            self.read_tasks(&run.machine);
        }
        self.statics.look_up(&run.machine, run.program(), run.symbols());
    }

    /// Takes in what the debug information says of the stack that the sp has come to.
    pub fn look_up(&mut self, machine: &Machine, loaded: &Loaded<'_>) {
        if self.stated(machine.hardware.cpu.sp()).is_none() {
            self.statics.look_up(machine, loaded.program, loaded.symbols);
        }
    }

    /// Takes in an event that has just happened.
    #[inline]
    pub fn follow(&mut self, event: Event, machine: &Machine) {
        self.contexts.follow(event, &machine.hardware);
        if matches!(event, Event::Switch { fresh: true, .. }) {
            self.read_tasks(machine);
        }
    }

    fn read_tasks(&mut self, machine: &Machine) {
        let Some(kernel) = &self.kernel else { return };
        self.tasks.0.clear();
        self.tasks.extend(kernel.tasks(&machine.thread()).tasks.into_iter().filter_map(|task| {
            Some(StackBounds { name: task.name, range: task.stack?, evidence: Evidence::Kernel })
        }));
    }

    fn stated(&self, sp: Addr) -> Option<&StackBounds> {
        self.declared.holding(sp).or_else(|| self.tasks.holding(sp))
    }

    /// The stack that holds `sp`, which is or was an sp of the running thread.
    pub fn holding(&mut self, sp: Addr, machine: &Machine, symbols: &SymbolTable) -> StackBounds {
        if let Some(stack) = self.stated(sp) {
            return stack.clone();
        }
        let hardware = &machine.hardware;
        let thread = Some(hardware.thread.stack.range.clone()).filter(|it| it.contains(&sp));
        let mut stack = match thread {
            Some(range) => StackBounds { name: None, range, evidence: Evidence::Thread },
            None => StackBounds { name: None, range: Addr(0)..sp, evidence: Evidence::Unknown },
        };
        let (shown, neighbour) = self.contexts.bounds(sp, hardware);
        let variable = self.statics.holding(sp, &hardware.memory, symbols);
        // A stack that the program has described may take several rows of an array.
        let variable = variable.filter(|variable| {
            shown.as_ref().is_none_or(|shown| {
                shown.evidence == Evidence::Paint || variable.range == shown.range
            })
        });
        for closer in [variable, shown, neighbour].into_iter().flatten() {
            if closer.range.start > stack.range.start {
                stack = closer;
            }
        }
        stack
    }

    /// The sp is about to leave `stack` at its low end. Gives whether that only shows the stack to
    /// be larger, as when it takes several rows of an array and nothing else uses the next.
    pub fn widen(&mut self, stack: &StackBounds, machine: &Machine) -> bool {
        stack.evidence == Evidence::Variable
            && self.statics.join_row_below(stack.range.start, &machine.hardware.memory)
    }
}
