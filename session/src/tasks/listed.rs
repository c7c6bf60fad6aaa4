//! The tasks that a kernel lists.

use sparcwalk_isa::Addr;
use sparcwalk_walker::{End, StackWalker, SymbolTable, Target};

use super::{Context, Kernel, KernelTask, KernelTasks, SavedContext, Task, TaskId, Tasks, Waiting};

/// The most frames that are walked to tell which task runs.
const MOST_FRAMES: usize = 4096;

impl Tasks {
    /// The tasks of `kernel`, whose processor and memory are `target`.
    pub fn listed(kernel: &Kernel, walker: &mut StackWalker, target: &impl Target) -> Tasks {
        let found = kernel.tasks(target);
        let running = running(&found, walker, target).map(|task| task.control_block);
        let mut tasks =
            Tasks { missing: found.damage.map(|it| it.to_string()), ..Tasks::default() };
        for task in found.tasks {
            let id = TaskId { number: task.number, name: task.name };
            if Some(task.control_block) == running {
                tasks.running.push((target.thread_id(), id));
            } else {
                let waiting = task.context.map(|it| context(&it, walker.symbols()));
                tasks
                    .suspended
                    .push(Task { id, waiting: waiting.map_or(Waiting::Dormant, Waiting::At) });
            }
        }
        tasks.suspended.sort_by_key(|task| task.id.number);
        tasks
    }
}

/// A kernel names its next task before it switches, so the frames decide where they can.
fn running<'a>(
    found: &'a KernelTasks,
    walker: &mut StackWalker,
    target: &impl Target,
) -> Option<&'a KernelTask> {
    let current = found.tasks.iter().find(|task| Some(task.control_block) == found.current);
    let mut walk = walker.walk(target);
    let sps: Vec<Addr> = walk.by_ref().take(MOST_FRAMES).map(|frame| frame.sp).collect();
    if sps.len() == MOST_FRAMES || walk.finish() != End::Root {
        return current;
    }
    let oldest = *sps.last()?;
    if found.tasks.iter().any(|task| task.stack.is_some()) {
        return found
            .tasks
            .iter()
            .find(|it| it.stack.as_ref().is_some_and(|it| it.contains(&oldest)));
    }
    // With no bounds, it is the task that last stopped nearest below the top of this stack.
    let sp = |task: &&KernelTask| task.context.map(|it| it.sp).filter(|sp| *sp <= oldest.0);
    current.and(found.tasks.iter().filter(|task| sp(task).is_some()).max_by_key(sp))
}

fn context(saved: &SavedContext, symbols: &SymbolTable) -> Context {
    let (link, fp) = (Addr(saved.link), saved.window[14]);
    let resume = link.plus(8);
    // A task that has yet to run returns into its first instruction.
    let is_fresh = fp == 0 && symbols.symbols().iter().any(|symbol| symbol.address == resume);
    let (pc, npc) = if is_fresh { (resume, resume.plus(4)) } else { (link, resume) };
    let (sp, window) = (Addr(saved.sp), saved.window_at);
    Context { pc, npc, is_calling: !is_fresh, sp, link, window, ..Context::default() }
}
