//! Reads the tasks of RTEMS or Zephyr from the kernel's own structures.

use std::ops::Range;

use sparcwalk_isa::{Addr, Reg};
use sparcwalk_program::{DataType, Program};
use sparcwalk_walker::Target;

use super::{field::Field, rtems::Rtems, zephyr::Zephyr};

/// The most tasks that are read.
pub(super) const TASK_LIMIT: usize = 4096;

/// Where a kernel keeps its tasks. It is slow to find and quick to use, so keep it.
#[derive(Clone, Debug)]
pub struct Kernel(Layout);

#[derive(Clone, Debug)]
enum Layout {
    Rtems(Rtems),
    Zephyr(Zephyr),
}

/// The tasks that a kernel lists at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelTasks {
    /// Those that have been created and have not ended, in the kernel's order.
    pub tasks: Vec<KernelTask>,
    /// The control block of the one that the kernel calls current. A kernel sets it a little
    /// before it switches stacks.
    pub current: Option<Addr>,
    /// Why some tasks may be missing.
    pub damage: Option<ListDamage>,
}

/// What is wrong with a kernel's list of its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListDamage {
    /// It has too many of what the kernel calls so.
    #[error("the kernel lists more than {TASK_LIMIT} {0}")]
    TooMany(&'static str),
    /// A table of RTEMS is not in memory.
    #[error("the kernel's table of tasks at {0} cannot be read")]
    UnreadableTable(Addr),
    /// An entry of one leads to something else than the task with this id.
    #[error("{0} is not the control block of task {1:#010x}")]
    WrongControlBlock(Addr, u64),
    /// A link of Zephyr's list is not in memory.
    #[error("the kernel's list of threads cannot be read")]
    UnreadableLink,
    /// That list is a cycle.
    #[error("the kernel's list of threads comes back to {0}")]
    Cycle(Addr),
    /// It leads to where no thread can be.
    #[error("the kernel lists {0}, which is no thread")]
    NoThread(Addr),
}

/// One task, as its kernel describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelTask {
    /// The address of its control block.
    pub control_block: Addr,
    /// The kernel's own number for it: an object id in RTEMS, and that address in Zephyr.
    pub id: u64,
    /// A small number that it keeps through the run. 1 stands for the boot stack.
    pub number: u32,
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its stack. Zephyr records it only with `CONFIG_THREAD_STACK_INFO`.
    pub stack: Option<Range<Addr>>,
    /// What its last switch saved, which is stale while it runs. `None` until it is started.
    pub context: Option<SavedContext>,
}

/// The registers with which a task goes on, at `%o7 + 8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedContext {
    /// Its `%sp`.
    pub sp: u64,
    /// Its `%o7`.
    pub link: u64,
    /// Its locals and ins, in the order of a save area.
    pub window: [u64; 16],
    /// Where its `%l0` is kept. The other locals and the ins follow.
    pub window_at: Addr,
}

impl Kernel {
    /// `None` unless the program's DWARF describes RTEMS or Zephyr.
    pub fn of(program: &Program) -> Option<Kernel> {
        let rtems = Rtems::of(program).map(Layout::Rtems);
        rtems.or_else(|| Zephyr::of(program).map(Layout::Zephyr)).map(Kernel)
    }

    /// The tasks as the target's memory has them.
    pub fn tasks(&self, target: &dyn Target) -> KernelTasks {
        let mut found = KernelTasks::default();
        match &self.0 {
            Layout::Rtems(rtems) => rtems.read(target, &mut found),
            Layout::Zephyr(zephyr) => found.damage = zephyr.read(target, &mut found).err(),
        }
        found
    }
}

impl KernelTasks {
    pub(super) fn add(&mut self, task: KernelTask) -> Result<(), ListDamage> {
        if self.tasks.len() == TASK_LIMIT {
            return Err(ListDamage::TooMany("tasks"));
        }
        self.tasks.push(task);
        Ok(())
    }
}

/// `None` for a stack that is not set up yet.
pub(super) fn stack_of(start: Addr, size: u64) -> Option<Range<Addr>> {
    (start != Addr(0) && size != 0).then(|| start..start.plus(size))
}

/// Where a control block keeps a [`SavedContext`].
#[derive(Clone, Debug)]
pub(super) struct ContextLayout {
    sp: Field,
    link: Field,
    window: Vec<Field>,
}

impl ContextLayout {
    /// Of the member `name` of a control block.
    pub fn of(task: &DataType<'_>, name: &str) -> Option<ContextLayout> {
        let (start, context) = task.member(name)?;
        let field = |reg: Reg| {
            let (names, skipped): (&[&str], u64) = match reg.number() {
                14 => (&["o6", "o6_sp"], 0),
                16 => (&["l0_and_l1"], 0),
                17 => (&["l0_and_l1"], 4),
                30 => (&["i6", "i6_fp"], 0),
                _ => (&[], 0),
            };
            let offset = |name: &str| Some(context.member(name)?.0);
            let offset = offset(reg.name().trim_start_matches('%'))
                .or_else(|| names.iter().find_map(|name| offset(name)?.checked_add(skipped)))?;
            Some(Field { offset: start.checked_add(offset)?, size: 4 })
        };
        let window = Reg::windowed().map(field).collect::<Option<_>>()?;
        Some(ContextLayout { sp: field(Reg::SP)?, link: field(Reg::O7)?, window })
    }

    pub fn read(&self, target: &dyn Target, task: Addr) -> Option<SavedContext> {
        let sp = self.sp.number(target, task).filter(|sp| *sp != 0)?;
        let mut window = [0; 16];
        for (value, field) in window.iter_mut().zip(&self.window) {
            *value = field.number(target, task)?;
        }
        let window_at = task.plus(self.window[0].offset);
        Some(SavedContext { sp, link: self.link.number(target, task)?, window, window_at })
    }
}
