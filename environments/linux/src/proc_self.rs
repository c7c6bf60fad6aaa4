//! The files of `/proc/self` from which collectors and unwinders learn where things lie.

use std::ops::Range;

use sparcwalk_executable::{Image, ModuleKind};
use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Memory, PAGE_SIZE};

use crate::{
    PROCESS_ID, Process, SystemCall,
    call::{Call, CallResult},
    files::Files,
    modules::first_page,
    time::Clock,
};

const SIGCHLD: u64 = 20;
/// That of a process whose nice value is 0.
const PRIORITY: u64 = 20;
/// A 64-bit kernel starts the name of a mapping after this many columns and a space.
const NAME_COLUMN: usize = 72;

/// Where `execve` put things on the first stack.
#[derive(Clone)]
pub(crate) struct FirstStack {
    /// The address of `argc`.
    pub start: u64,
    pub auxiliary_vector: Vec<u8>,
    /// The strings of `argv`.
    pub arguments: Range<u64>,
}

impl Process {
    /// `None` unless the call opens one of these files. Each holds what is so when it is opened.
    pub(crate) fn open_proc_file(
        &mut self,
        name: SystemCall,
        call: &mut Call,
    ) -> Option<CallResult> {
        let (path, flags) = Files::path_to_open(name, call)?;
        let (process, file) = path.strip_prefix("/proc/")?.split_once('/')?;
        if process != "self" && process != PROCESS_ID.to_string() {
            return None;
        }
        let memory = &call.hardware.memory;
        let contents = match file {
            "auxv" => self.first_stack.auxiliary_vector.clone(),
            "cmdline" => memory.peek(&self.first_stack.arguments),
            "maps" => self.maps(memory).into_bytes(),
            "stat" => self.stat(call).into_bytes(),
            _ => return None,
        };
        call.work += contents.len() as u64;
        Some(self.files.open_generated(contents, flags, &path))
    }

    fn program(&self) -> &Image {
        &self.modules.list[0].image
    }

    /// As `do_task_stat` in Linux's `fs/proc/array.c`. What is not kept, such as faults, is 0.
    fn stat(&self, call: &Call) -> String {
        let spans = || {
            let segments = self.program().segments.iter();
            segments.map(|it| (it.permissions, it.address.0, it.address.0 + it.bytes.len() as u64))
        };
        let code = || spans().filter(|(permissions, ..)| permissions.execute);
        let [start_code, end_code, start_data, end_data] = [
            code().map(|it| it.1).min(),
            code().map(|it| it.2).max(),
            spans().map(|it| it.1).max(),
            spans().map(|it| it.2).max(),
        ]
        .map(Option::unwrap_or_default);
        let user_time = call.now.ticks(Clock::Processor);
        let size: u64 = call.hardware.memory.mapped_ranges().map(|it| it.end - it.start).sum();
        let (threads, heap) = (self.threads.count(), self.address_space.heap.start);
        let [pending, blocked, ignored, caught] =
            self.signals.sets(&self.threads.running().signals).map(|set| set & 0x7fff_ffff);
        let FirstStack { start, arguments: Range { start: first, end }, .. } = self.first_stack;
        let (name, no_limit) = (&self.modules.list[0].name, u64::MAX);
        format!(
            "{PROCESS_ID} ({name}) R 1 {PROCESS_ID} {PROCESS_ID} 0 -1 0 0 0 0 0 {user_time} 0 0 0 \
             {PRIORITY} 0 {threads} 0 0 {size} 0 {no_limit} {start_code} {end_code} {start} 0 0 \
             {pending} {blocked} {ignored} {caught} 0 0 0 {SIGCHLD} 0 0 0 0 0 0 \
             {start_data} {end_data} {heap} {first} {end} {end} {end} 0\n"
        )
    }

    /// As `show_map_vma` in Linux's `fs/proc/task_mmu.c`. Of the mappings of files, only the first
    /// of each module is named, as only its offset is known.
    fn maps(&self, memory: &Memory) -> String {
        let heap = &self.address_space.heap;
        let heap = heap.start..heap.end.next_multiple_of(PAGE_SIZE);
        let modules = &self.modules.list;
        // Memory joins neighbours that have the same permissions, and Linux would not.
        let mut edges: Vec<u64> = modules.iter().map(|it| first_page(&it.image)).collect();
        edges.extend([heap.start, heap.end]);
        edges.extend(memory.mapped_ranges().flat_map(|range| [range.start, range.end]));
        edges.sort_unstable();
        edges.dedup();
        let line = |&start: &u64, &end: &u64| {
            let allowed = memory.permissions(Addr(start))?;
            let flags = [(allowed.read, 'r'), (allowed.write, 'w'), (allowed.execute, 'x')];
            let flags =
                String::from_iter(flags.map(|(has, letter)| if has { letter } else { '-' }));
            let sharing = if self.files.has_shared_mapping(&(start..end)) { 's' } else { 'p' };
            let module = (1..).zip(modules).find(|(_, it)| first_page(&it.image) == start);
            let name = match module {
                Some((_, it)) if it.kind == ModuleKind::Program => self.files.own_name(),
                _ => None,
            };
            let name = name.or(module.map(|(_, it)| it.name.replace('\n', "\\012")));
            let name = (name.as_deref())
                .or(heap.contains(&start).then_some("[heap]"))
                .or((start..end).contains(&self.first_stack.start).then_some("[stack]"));
            let (device, inode) = module.map_or((0, 0), |(number, _)| (1, number));
            let head =
                format!("{start:08x}-{end:08x} {flags}{sharing} 00000000 00:{device:02x} {inode} ");
            Some(match name {
                Some(name) => format!("{head:NAME_COLUMN$} {name}\n"),
                None => head + "\n",
            })
        };
        edges.iter().zip(&edges[1..]).filter_map(|(start, end)| line(start, end)).collect()
    }
}
