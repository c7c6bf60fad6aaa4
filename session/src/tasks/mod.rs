//! The tasks and fibers of a program: from its kernel's structures if those are known, and else
//! from the stacks that the run has seen being left.

mod field;
mod kernel;
mod listed;
mod observed;
mod rtems;
mod suspended;
mod zephyr;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sparcwalk_walker::StackWalker;

use crate::Run;

pub use kernel::{Kernel, KernelTask, KernelTasks, ListDamage, SavedContext};
pub use suspended::{Context, SuspendedTask, Waiting};

/// The tasks at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct Tasks {
    /// A thread's number and the task that it runs. Other threads are on their own stacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub running: Vec<(u32, TaskId)>,
    /// The others, by rising number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspended: Vec<Task>,
    /// Why some may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

/// What a task is called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TaskId {
    /// It keeps this through the run, and no thread has it.
    pub number: u32,
    /// Its kernel's name for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// A task that no thread runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// What it is called.
    pub id: TaskId,
    /// Where it stands.
    pub waiting: Waiting,
}

impl Tasks {
    /// Whether there is nothing to say of tasks.
    pub fn is_empty(&self) -> bool {
        *self == Tasks::default()
    }

    /// The number of the task that a thread runs, or else its own.
    pub fn number_on(&self, thread: u32) -> u32 {
        self.running_on(thread).map_or(thread, |task| task.number)
    }

    fn running_on(&self, thread: u32) -> Option<&TaskId> {
        self.running.iter().find(|(runner, _)| *runner == thread).map(|(_, task)| task)
    }
}

/// What a run keeps in order to find its tasks.
#[derive(Clone, Default)]
pub(crate) struct TaskSources {
    kernel: Arc<OnceLock<Option<Kernel>>>,
    /// Those of the capture that it began from.
    captured: Arc<Tasks>,
}

impl Run<'_> {
    /// The program's kernel, if its structures are known.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.task_sources.kernel.get_or_init(|| Kernel::of(self.program())).as_ref()
    }

    /// Gives a run that begins from a capture its tasks. They hold until it moves.
    pub fn set_captured_tasks(&mut self, tasks: Tasks) {
        self.task_sources.captured = Arc::new(tasks);
    }

    /// The tasks as they stand.
    pub fn tasks(&mut self) -> Tasks {
        // The run's own walker keeps what it learns of the code.
        let spare = self.walker.clone();
        let mut walker = std::mem::replace(&mut self.walker, spare);
        let tasks = self.tasks_with(&mut walker);
        self.walker = walker;
        tasks
    }

    /// The same, by another walker of the program.
    pub fn tasks_with(&self, walker: &mut StackWalker) -> Tasks {
        let captured = &self.task_sources.captured;
        if !captured.is_empty() {
            let missing = Some("a capture knows its tasks only until it runs on".to_owned());
            return match self.machine.stats().instructions {
                0 => Tasks::clone(captured),
                _ => Tasks { missing, ..Tasks::default() },
            };
        }
        match self.kernel() {
            Some(kernel) => Tasks::listed(kernel, walker, &self.machine.thread()),
            None => Tasks::observed(&self.machine, self.walker.symbols()),
        }
    }
}
