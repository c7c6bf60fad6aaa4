//! The threads and tasks that are not running. They are walked only when one comes, goes or wakes.

use std::sync::Arc;

use serde_json::{Value, json};
use sparcwalk_dumps::{Detail, Extent, StackDump, ThreadStatus, capture_part};
use sparcwalk_replay::stopped::running_first;
use sparcwalk_session::{Run, tasks::Tasks};
use sparcwalk_walker::StackWalker;

const MOST_TASKS: usize = 64;
const EXTENT: Extent = Extent { frames: 16, unsettled: false, ..Extent::WHOLE };

#[derive(Default)]
pub(crate) struct OtherTasks {
    pub tasks: Tasks,
    threads: Vec<(u32, Option<ThreadStatus>)>,
    walker: Option<StackWalker>,
}

impl OtherTasks {
    /// Gives them anew, if they may have changed or `is_due`.
    pub fn update(&mut self, run: &mut Run<'_>, is_due: bool) -> Option<Value> {
        self.walker.take_if(|walker| !Arc::ptr_eq(walker.symbols(), run.symbols()));
        let tasks = run.tasks_with(self.walker.get_or_insert_with(|| run.walker.clone()));
        let views = running_first(&run.machine);
        let status = |id| run.vm().and_then(|vm| vm.thread_status(id, &run.machine));
        let threads: Vec<_> = views[1..].iter().map(|it| (it.id(), status(it.id()))).collect();
        if !is_due && (&tasks, &threads) == (&self.tasks, &self.threads) {
            return None;
        }
        let (walker, source) = (&mut run.walker, run.sources.if_any());
        let mut stacks: Vec<StackDump> = (views[1..].iter().zip(&threads).take(MOST_TASKS))
            .map(|(view, (id, status))| {
                let stack = capture_part(walker, view, *id, source, Detail::Compact, EXTENT);
                tasks.label(StackDump { status: status.clone(), ..stack })
            })
            .collect();
        let mut shown = tasks.clone();
        shown.suspended.truncate(MOST_TASKS - stacks.len());
        stacks.extend(shown.stacks(walker, &views, source, Detail::Compact));
        let described = describe(&stacks, threads.len() + tasks.suspended.len());
        (self.tasks, self.threads) = (tasks, threads);
        Some(described)
    }
}

/// `Moment.others` in `page/types.d.ts`, for the first of `count` tasks.
pub(crate) fn describe(stacks: &[StackDump], count: usize) -> Value {
    let task = |stack: &StackDump| {
        let frames = stack.frames.iter().take(EXTENT.frames);
        let end = match stack.end.as_str() {
            _ if stack.frames.len() > EXTENT.frames => Some("the older frames are left out"),
            "root" => None,
            _ => Some(stack.end_message.as_str()),
        };
        json!({
            "number": stack.thread,
            "name": stack.name,
            "status": stack.status.as_ref().map(ToString::to_string),
            "suspended": stack.suspended,
            "frames": frames.map(|it| json!([it.function, it.source, it.sp])).collect::<Value>(),
            "end": end,
        })
    };
    json!({ "count": count, "tasks": stacks.iter().take(MOST_TASKS).map(task).collect::<Value>() })
}
