//! The threads of Zephyr.

use rustc_hash::FxHashSet;
use sparcwalk_isa::Addr;
use sparcwalk_program::Program;
use sparcwalk_walker::Target;

use super::{
    field::{Field, global},
    kernel::{ContextLayout, KernelTask, KernelTasks, ListDamage, TASK_LIMIT, stack_of},
};

const THREAD_DUMMY: u64 = 1 << 0;
const THREAD_DEAD: u64 = 1 << 3;
/// Threads that are no variables of their own are numbered from here up.
const UNDECLARED_BASE: u64 = 10_000;
const OFFSET_IN_RAM: u64 = (1 << 30) - 1;

#[derive(Clone, Debug)]
pub(super) struct Zephyr {
    kernel: Addr,
    first_cpu: Addr,
    current: Field,
    /// The first thread and the next. Only `CONFIG_THREAD_MONITOR` keeps a list.
    list: Option<(Field, Field)>,
    /// The variables of type `struct k_thread`, by rising address.
    declared: Vec<Addr>,
    thread_size: u64,
    state: Field,
    name: Option<Field>,
    /// Its start and size.
    stack: Option<(Field, Field)>,
    context: ContextLayout,
}

impl Zephyr {
    pub fn of(program: &Program) -> Option<Zephyr> {
        let (address, kernel) = global(program, "_kernel")?;
        let (cpus_offset, cpus) = kernel.member("cpus")?;
        let cpu = cpus.element()?;
        let thread = cpu.member("current")?.1.pointee()?;
        let stride = thread.size().filter(|size| *size != 0)?;
        let variables = program.debug_info()?.globals_of_struct("k_thread");
        let each =
            |(start, size): (Addr, u64)| (0..size / stride).map(move |it| start.plus(it * stride));
        let mut declared: Vec<Addr> =
            variables.into_iter().flat_map(each).take(TASK_LIMIT).collect();
        declared.sort();
        declared.dedup();
        Some(Zephyr {
            kernel: address,
            first_cpu: address.plus(cpus_offset),
            current: Field::of(&cpu, "current")?,
            list: Field::of(&kernel, "threads").zip(Field::of(&thread, "next_thread")),
            declared,
            thread_size: stride,
            state: Field::of(&thread, "base.thread_state")?,
            name: Field::of(&thread, "name"),
            stack: Field::of(&thread, "stack_info.start")
                .zip(Field::of(&thread, "stack_info.size")),
            context: ContextLayout::of(&thread, "callee_saved")?,
        })
    }

    pub fn read(&self, target: &dyn Target, found: &mut KernelTasks) -> Result<(), ListDamage> {
        found.current = self.current.pointer(target, self.first_cpu).filter(|it| it.0 != 0);
        let Some((first, next)) = self.list else {
            let other = found.current.filter(|current| !self.declared.contains(current));
            return self
                .declared
                .iter()
                .chain(&other)
                .try_for_each(|it| self.add(target, *it, found));
        };
        let (mut link, mut seen) = (first.pointer(target, self.kernel), FxHashSet::default());
        loop {
            let thread = link.ok_or(ListDamage::UnreadableLink)?;
            if thread == Addr(0) {
                return Ok(());
            } else if !seen.insert(thread) {
                return Err(ListDamage::Cycle(thread));
            } else if seen.len() > TASK_LIMIT {
                return Err(ListDamage::TooMany("threads"));
            }
            self.add(target, thread, found)?;
            link = next.pointer(target, thread);
        }
    }

    fn add(
        &self,
        target: &dyn Target,
        thread: Addr,
        found: &mut KernelTasks,
    ) -> Result<(), ListDamage> {
        let state = self.state.number(target, thread).filter(|_| thread.is_aligned(4));
        let state = state.ok_or(ListDamage::NoThread(thread))?;
        // Creating a thread gives it a context.
        let context = self.context.read(target, thread);
        if state & (THREAD_DUMMY | THREAD_DEAD) != 0 || context.is_none() {
            return Ok(());
        }
        let stack = self.stack.and_then(|(start, size)| {
            stack_of(start.pointer(target, thread)?, size.number(target, thread)?)
        });
        let name = self.name.and_then(|name| name.text(target, thread));
        // The list's order changes as threads come and go, so only an address gives a lasting number.
        let number = match self.declared.binary_search(&thread) {
            Ok(index) => 2 + index as u64,
            Err(_) => UNDECLARED_BASE + (thread.0 & OFFSET_IN_RAM) / self.thread_size,
        } as u32;
        found.add(KernelTask { control_block: thread, id: thread.0, number, name, stack, context })
    }
}
