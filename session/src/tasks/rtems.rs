//! The tasks of RTEMS, in the order of its `_Thread_Iterate`.

use sparcwalk_isa::Addr;
use sparcwalk_program::Program;
use sparcwalk_walker::Target;

use super::{
    field::{Field, global, text_at},
    kernel::{ContextLayout, KernelTask, KernelTasks, ListDamage, stack_of},
};

/// The internal, Classic and POSIX APIs. The threads of each are its class 1.
const APIS: [u64; 3] = [1, 2, POSIX_API];
const POSIX_API: u64 = 3;
/// POSIX threads are numbered from here up, as the table of Classic tasks may grow.
const POSIX_BASE: u32 = 100_000;
const THREAD_CLASS: u64 = 1;
const OBJECTS_INDEX_MASK: u64 = 0xffff;
const STATES_ZOMBIE: u64 = 0x4000_0000;
const STATES_DORMANT: u64 = 0x8000_0000;

#[derive(Clone, Debug)]
pub(super) struct Rtems {
    information_table: Addr,
    per_cpu: Addr,
    executing: Field,
    maximum_id: Field,
    local_table: Field,
    /// Before RTEMS 5, a local table began with an unused entry.
    first_entry: u64,
    id: Field,
    classic_name: Field,
    /// The name that `pthread_setname_np` gives.
    long_name: Option<Field>,
    state: Field,
    stack_area: Field,
    stack_size: Field,
    context: ContextLayout,
}

impl Rtems {
    pub fn of(program: &Program) -> Option<Rtems> {
        let (information_table, table) = global(program, "_Objects_Information_table")?;
        let information = table.element()?.pointee()?.pointee()?;
        let (per_cpu, processors) = global(program, "_Per_CPU_Information")?;
        let processor = processors.element()?;
        let thread = processor.member("per_cpu.executing")?.1.pointee()?;
        Some(Rtems {
            information_table,
            per_cpu,
            executing: Field::of(&processor, "per_cpu.executing")?,
            maximum_id: Field::of(&information, "maximum_id")?,
            local_table: Field::of(&information, "local_table")?,
            first_entry: information.member("minimum_id").is_some().into(),
            id: Field::of(&thread, "Object.id")?,
            classic_name: Field::of(&thread, "Object.name.name_u32")?,
            long_name: Field::of(&thread, "Join_queue.Queue.name"),
            state: Field::of(&thread, "current_state")?,
            stack_area: Field::of(&thread, "Start.Initial_stack.area")?,
            stack_size: Field::of(&thread, "Start.Initial_stack.size")?,
            context: ContextLayout::of(&thread, "Registers")?,
        })
    }

    pub fn read(&self, target: &dyn Target, found: &mut KernelTasks) {
        found.current = self.executing.pointer(target, self.per_cpu).filter(|it| it.0 != 0);
        let mut base = 1;
        for api in APIS {
            base = if api == POSIX_API { POSIX_BASE } else { base };
            if let Err(damage) = self.read_api(api, &mut base, target, found) {
                found.damage.get_or_insert(damage);
            }
        }
    }

    fn read_api(
        &self,
        api: u64,
        base: &mut u32,
        target: &dyn Target,
        found: &mut KernelTasks,
    ) -> Result<(), ListDamage> {
        let unreadable = ListDamage::UnreadableTable;
        let entry = |table: Addr, index: u64| match table {
            Addr(0) => Ok(table),
            _ => target.read_word(table.plus(4 * index)).map(Addr).ok_or(unreadable(table)),
        };
        let information = entry(entry(self.information_table, api)?, THREAD_CLASS)?;
        if information == Addr(0) {
            return Ok(());
        }
        let read = |field: Field| field.number(target, information).ok_or(unreadable(information));
        let (maximum_id, table) = (read(self.maximum_id)?, Addr(read(self.local_table)?));
        for index in 0..maximum_id & OBJECTS_INDEX_MASK {
            *base += 1;
            let thread = entry(table, self.first_entry + index)?;
            if thread == Addr(0) {
                continue;
            }
            let id = maximum_id & !OBJECTS_INDEX_MASK | (index + 1);
            match self.task(target, thread, *base).filter(|(task, _)| task.id == id) {
                Some((task, state)) if state & STATES_ZOMBIE == 0 => found.add(task)?,
                Some(_) => {}
                None => _ = found.damage.get_or_insert(ListDamage::WrongControlBlock(thread, id)),
            }
        }
        Ok(())
    }

    fn task(&self, target: &dyn Target, thread: Addr, number: u32) -> Option<(KernelTask, u64)> {
        let long_name = self.long_name.and_then(|name| name.pointer(target, thread));
        let name = long_name.filter(|it| it.0 != 0).and_then(|at| text_at(target, at, u64::MAX));
        let state = self.state.number(target, thread)?;
        let area = self.stack_area.pointer(target, thread)?;
        let task = KernelTask {
            control_block: thread,
            number,
            id: self.id.number(target, thread)?,
            name: name.or_else(|| self.classic_name.text(target, thread)),
            stack: stack_of(area, self.stack_size.number(target, thread)?),
            context: self.context.read(target, thread).filter(|_| state & STATES_DORMANT == 0),
        };
        Some((task, state))
    }
}
