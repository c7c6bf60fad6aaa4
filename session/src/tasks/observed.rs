//! The tasks and fibers that a run has seen being left, whatever switched them.

use sparcwalk_isa::{Addr, Hex, NOP};
use sparcwalk_simulator::{Machine, SuspendedStack};
use sparcwalk_walker::{SymbolTable, Target};

use super::{Context, Task, TaskId, Tasks, Waiting, kernel::TASK_LIMIT};

/// In a process, fibers are numbered from here up, apart from its threads.
const FIBER_BASE: u32 = 1000;
/// What is added to a fiber's number if a thread has it after all.
const APART: u32 = 1_000_000_000;

impl Tasks {
    pub(super) fn observed(machine: &Machine, symbols: &SymbolTable) -> Tasks {
        let threads = machine.threads();
        let base = if machine.thread().supervisor_registers().is_some() { 1 } else { FIBER_BASE };
        let id = |number| TaskId { number, name: None };
        let of_fiber = |stack: u32| {
            let number = base.saturating_add(stack);
            let is_taken = threads.iter().any(|thread| thread.id() == number);
            if is_taken { number.saturating_add(APART) } else { number }
        };
        let away = || threads.iter().filter(|thread| thread.stack_number() != 0);
        let (stacks, more) = machine.suspended_stacks(TASK_LIMIT);
        let task = |stack: &SuspendedStack| {
            let number = match stack.number {
                0 => away().find(|it| base == 1 || it.stack().range.contains(&stack.sp))?.id(),
                number => of_fiber(number),
            };
            let waiting = match stack.is_overwritten {
                true => Waiting::Overwritten,
                false => Waiting::At(context(stack)),
            };
            Some(Task { id: id(number), waiting })
        };
        let resumable = stacks.iter().filter(|stack| can_go_on(stack, symbols, &machine.thread()));
        let mut suspended: Vec<Task> = resumable.filter_map(task).collect();
        suspended.sort_by_key(|task| task.id.number);
        suspended.dedup_by_key(|task| task.id.number);
        Tasks {
            running: away().map(|it| (it.id(), id(of_fiber(it.stack_number())))).collect(),
            suspended,
            missing: (more > 0)
                .then(|| format!("{more} stacks that were left earlier are not shown")),
        }
    }
}

/// A call that ends its function never returns, as when a kernel leaves its boot stack.
fn can_go_on(stack: &SuspendedStack, symbols: &SymbolTable, target: &impl Target) -> bool {
    const MOST_PADDING: usize = 16;
    let Some(function) = symbols.function_at(stack.pc).filter(|_| stack.interrupted.is_none())
    else {
        return true;
    };
    let mut rest = (stack.pc.plus(8).0..function.end.0).step_by(4).enumerate();
    rest.any(|(index, at)| {
        index == MOST_PADDING || !matches!(target.read_u32(Addr(at)), Some(0 | NOP))
    })
}

fn context(stack: &SuspendedStack) -> Context {
    let (npc, link): (Addr, Addr) = stack.interrupted.unwrap_or((stack.pc.plus(8), stack.pc));
    let unsaved = (0..16).filter(|slot| stack.saved_slots >> slot & 1 == 0);
    Context {
        pc: stack.pc,
        npc,
        is_calling: stack.interrupted.is_none(),
        sp: stack.sp,
        link,
        window: stack.sp,
        unsaved: unsaved.map(|slot: u8| (slot, stack.window[usize::from(slot)].map(Hex))).collect(),
    }
}
