//! Decides what a capture must hold, and checks that it gives the same frames.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::Range,
};

use rangemap::RangeSet;
use sparcwalk_dumps::{Detail, SourceInfo, StackDump, capture_stack};
use sparcwalk_executable::{Permissions, Segment};
use sparcwalk_isa::{Abi, Addr, Arch, Op, Parsed, decode};
use sparcwalk_session::{Error, Run, SessionOptions, dump::dump_now, tasks::Tasks};
use sparcwalk_simulator::{GuestMemory, ThreadView};
use sparcwalk_walker::{Function, Symbol, SymbolTable, Target, parse_number};

use super::{
    Capture, CapturedCrash, CapturedThread, Stretch,
    source::SourceTap,
    tap::{Tap, Within, add_span},
};
use crate::stopped::{running_first, save_area};

/// A program is captured whole if it has at most this many bytes that are not zero,
const SMALL_PROGRAM: usize = 8 << 10;
/// and this many in all.
const SMALL_IMAGE: u64 = 256 << 10;
/// Of a larger one, this many bytes of the functions that the frames may call next.
const CALLEE_BYTES: u64 = 2 << 10;
/// Zeroed stack below the sp, for the calls to come.
const STACK_ROOM: u64 = 64 << 10;
/// A frame or function is captured whole up to this size; past it, only what a dump reads.
const LARGEST_PIECE: u64 = 16 << 20;

impl Capture {
    /// The state of a run as it stands, under the heading `at`.
    pub fn of(run: &Run<'_>, at: String) -> Result<Capture, Error> {
        take(&Subject::of(run, &run.machine.thread()), at)
    }

    /// The same, with no memory but what a walk reads and the code of the frames' functions, so
    /// that a user's data stays out. With `whole_frames`, also the variables in each frame.
    pub fn of_walk(run: &Run<'_>, at: String, whole_frames: bool) -> Result<Capture, Error> {
        let running = run.machine.thread();
        let subject = Subject::of(run, &running);
        let (stacks, mut allowed) = subject.stacks(None);
        for stack in &stacks {
            if whole_frames {
                add_stack(&mut allowed, running.arch(), None, stack);
            }
            let functions =
                stack.frames.iter().flat_map(|it| run.symbols().function_at(it.pc.into()));
            for function in functions.filter(|it| size_of(it) <= LARGEST_PIECE) {
                add_span(&mut allowed, function.start, size_of(function));
            }
        }
        add_span(&mut allowed, running.pc(), 4);
        take(&Subject { memory: &Within(&running, allowed), ..subject }, at)
    }
}

/// A run, and as much of its memory as may be captured.
struct Subject<'a> {
    run: &'a Run<'a>,
    /// The running one first. Only their registers are read.
    threads: Vec<ThreadView<'a>>,
    tasks: Tasks,
    memory: &'a dyn GuestMemory,
}

impl<'a> Subject<'a> {
    fn of(run: &'a Run<'a>, memory: &'a dyn GuestMemory) -> Subject<'a> {
        let tasks = run.tasks_with(&mut run.walker.clone());
        Subject { run, threads: running_first(&run.machine), tasks, memory }
    }

    /// The stack of every thread and task, and the memory that was read for them.
    fn stacks(&self, source: Option<&dyn SourceInfo>) -> (Vec<StackDump>, RangeSet<u64>) {
        // A clone has learned nothing, so it reads all the code that a replay will.
        let (mut walker, seen) = (self.run.walker.clone(), RefCell::default());
        let tap = |registers| Tap { registers, memory: self.memory, seen: &seen };
        let taps: Vec<_> = self.threads.iter().copied().map(tap).collect();
        let stack_of = |tap: &Tap<'_>| {
            let stack = capture_stack(&mut walker, tap, tap.thread_id(), source, Detail::Compact);
            self.tasks.label(stack)
        };
        let mut stacks: Vec<StackDump> = taps.iter().map(stack_of).collect();
        stacks.extend(self.tasks.stacks(&mut walker, &taps, source, Detail::Compact));
        drop(taps);
        (stacks, seen.into_inner())
    }
}

/// Keeps what a dump of `subject` reads, under the heading `at`.
fn take(subject: &Subject<'_>, at: String) -> Result<Capture, Error> {
    let (run, gaps) = (subject.run, subject.threads[0].gaps());
    let (symbols, arch) = (run.symbols(), run.program().image.arch);
    let missing_window = gaps.and_then(|gaps| Some(gaps.window.as_ref()?.start));
    let source = SourceTap { source: run.sources.if_any(), answers: RefCell::default() };
    let (stacks, mut wanted) = subject.stacks(Some(&source));
    for (index, stack) in stacks.iter().enumerate() {
        let origin = subject.threads.get(index).and_then(|thread| thread.stack().origin);
        add_stack(&mut wanted, arch, origin.filter(|_| stack.runs_on.is_none()), stack);
    }
    add_span(&mut wanted, subject.threads[0].pc(), 4 * u64::from(run.crash().is_some()));
    add_code(&mut wanted, subject, &stacks[0]);
    let mut segments = read_segments(&wanted, subject.memory);
    if let Some(area) = missing_window.map(|sp| save_area(sp, arch)) {
        wanted.insert(area.start.0..area.end.0.max(area.start.0.saturating_add(1)));
    }
    let room = stack_room(subject, &stacks[0]);
    segments.extend(wanted.gaps(&room).map(|gap| Segment {
        address: Addr(gap.start),
        bytes: Vec::new(),
        size: gap.end - gap.start,
        permissions: Permissions { read: true, write: true, execute: false },
    }));
    segments.sort_by_key(|segment| segment.address);

    let functions = functions_needed(&wanted, symbols, &stacks);
    let holds = |range: Range<Addr>| wanted.overlaps(&(range.start.0..range.end.0));
    let capture = Capture {
        at,
        arch: Parsed(arch),
        threads: subject.threads.iter().map(CapturedThread::of).collect(),
        tasks: subject.tasks.clone(),
        missing_window,
        crash: run.crash().map(|crash| CapturedCrash::of(crash, gaps)),
        memory: segments.iter().map(Stretch::of).collect(),
        entries: symbols.entries().to_vec(),
        symbols: symbols_needed(&wanted, symbols, &stacks, &functions),
        functions,
        source: source.answers.into_inner(),
        code_map: run.walker.code_map().to_file(|blob| holds(blob.start.get()..blob.end.get())),
    };
    verify(&capture, run, &stacks)?;
    Ok(capture)
}

/// Every frame, and no more: above the oldest lie the arguments and the host's environment.
fn add_stack(wanted: &mut RangeSet<u64>, arch: Arch, origin: Option<Addr>, stack: &StackDump) {
    let least = Abi::of(arch).save_area_size();
    for frame in &stack.frames {
        let size = frame.size.filter(|size| *size <= LARGEST_PIECE).unwrap_or(0);
        add_span(wanted, frame.sp.into(), size.max(least));
    }
    // What a broken walk did not reach is what its reader wants to see.
    let last = stack.frames.last().map(|frame| frame.sp.0);
    if let (Some(last), Some(origin)) = (last, origin)
        && let Some(rest @ ..=LARGEST_PIECE) = origin.0.checked_sub(last)
    {
        add_span(wanted, Addr(last), rest + least);
    }
}

/// Below the sp, as far as no symbol claims the memory.
fn stack_room(subject: &Subject<'_>, stack: &StackDump) -> Range<u64> {
    let (sp, limits) = (stack.frames.first().map_or(0, |it| it.sp.0), subject.threads[0].stack());
    let is_mapped = limits.range.contains(&Addr(sp)) && subject.memory.access(Addr(sp)).is_some();
    if !is_mapped || subject.run.crash().is_some() {
        return 0..0;
    }
    let ends = subject.run.symbols().symbols().iter().map(|it| it.address.plus(it.size).0);
    let floor = ends.filter(|end| *end <= sp).max().unwrap_or(0);
    floor.max(limits.range.start.0).max(sp.saturating_sub(STACK_ROOM))..sp
}

fn size_of(function: &Function) -> u64 {
    function.end.0.saturating_sub(function.start.0)
}

/// The code to run on with: the frames' functions, and their nearest callees.
fn add_code(wanted: &mut RangeSet<u64>, subject: &Subject<'_>, stack: &StackDump) {
    let segments = &subject.run.program().image.segments;
    let filled = segments.iter().flat_map(|it| &it.bytes).filter(|byte| **byte != 0);
    if segments.iter().map(|it| it.size).fold(0, u64::saturating_add) <= SMALL_IMAGE
        && filled.count() <= SMALL_PROGRAM
    {
        segments.iter().for_each(|segment| add_span(wanted, segment.address, segment.size));
    }
    let (symbols, map) = (subject.run.symbols(), subject.run.walker.code_map());
    let (mut waiting, mut known) = (VecDeque::new(), BTreeSet::new());
    for pc in stack.frames.iter().map(|frame| Addr::from(frame.pc)) {
        let blob = map.blob_at(pc).map(|blob| blob.start.get()..blob.end.get());
        let code = blob.or_else(|| symbols.function_at(pc).map(|it| it.start..it.end));
        let Some(Range { start, end }) = code else { continue };
        if end.0 - start.0 <= LARGEST_PIECE && known.insert(start) {
            add_span(wanted, start, end.0 - start.0);
            waiting.push_back(start..end);
        }
    }
    let mut budget = CALLEE_BYTES;
    while let Some(code) = waiting.pop_front() {
        let callees = call_targets(code, subject).filter_map(|target| symbols.function_at(target));
        for callee in callees {
            if size_of(callee) <= budget && known.insert(callee.start) {
                budget -= size_of(callee);
                add_span(wanted, callee.start, size_of(callee));
                waiting.push_back(callee.start..callee.end);
            }
        }
    }
}

fn call_targets(code: Range<Addr>, subject: &Subject<'_>) -> impl Iterator<Item = Addr> {
    (code.start.0..code.end.0).step_by(4).map(Addr).filter_map(|site| {
        let mut word = [0; 4];
        subject.memory.fetch(site, &mut word).then_some(())?;
        let call = decode(u32::from_be_bytes(word), Arch::V9).filter(|it| it.op() == Op::Call)?;
        Some(site.offset(call.displacement()))
    })
}

/// The bytes of `wanted` that can be read.
fn read_segments(wanted: &RangeSet<u64>, memory: &dyn GuestMemory) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    let mut keep = |address: Addr, size: u64| {
        let bytes = &mut [0; 4][..size as usize];
        let permissions = memory.fetch(address, bytes).then(|| memory.access(address))??;
        match segments.last_mut() {
            Some(last)
                if (last.address.plus(last.size), last.permissions) == (address, permissions) =>
            {
                last.bytes.extend_from_slice(bytes);
                last.size += size;
            }
            _ => segments.push(Segment { address, bytes: bytes.to_vec(), size, permissions }),
        }
        Some(())
    };
    for word in wanted.iter().flat_map(|range| range.clone().step_by(4)).map(Addr) {
        // What a crash has of memory may begin or end within a word.
        if keep(word, 4).is_none() {
            (0..4).for_each(|byte| _ = keep(word.plus(byte), 1));
        }
    }
    segments
}

/// The values of registers and variables, which a snapshot names if they point at something.
fn values(stacks: &[StackDump]) -> impl Iterator<Item = Addr> {
    stacks.iter().flat_map(|stack| &stack.frames).flat_map(|frame| {
        let registers =
            frame.registers.iter().flat_map(|set| set.values.iter().map(|(_, it)| it.0));
        let inlined = frame.inlined.iter().flat_map(|scope| &scope.variables);
        let variables = frame.variables.iter().chain(inlined);
        let words =
            variables.flat_map(|it| &it.value).flat_map(|it| it.split([' ', ',', '{', '}']));
        registers.chain(words.filter_map(parse_number)).map(Addr)
    })
}

fn functions_needed(
    wanted: &RangeSet<u64>,
    symbols: &SymbolTable,
    stacks: &[StackDump],
) -> Vec<Function> {
    let held = wanted.iter().flat_map(|range| range.clone().step_by(4)).map(Addr);
    let mut functions = BTreeMap::new();
    for function in held.chain(values(stacks)).filter_map(|at| symbols.function_at(at)) {
        functions.entry(function.start).or_insert_with(|| function.clone());
    }
    functions.into_values().collect()
}

fn symbols_needed(
    wanted: &RangeSet<u64>,
    symbols: &SymbolTable,
    stacks: &[StackDump],
    functions: &[Function],
) -> Vec<Symbol> {
    let pointed_at = values(stacks).filter_map(|value| Some(symbols.symbol_at(value)?.address));
    let named: BTreeSet<Addr> = pointed_at.chain(functions.iter().map(|it| it.start)).collect();
    let needed = |it: &&Symbol| wanted.contains(&it.address.0) || named.contains(&it.address);
    symbols.symbols().iter().filter(needed).cloned().collect()
}

fn verify(capture: &Capture, run: &Run<'_>, stacks: &[StackDump]) -> Result<(), Error> {
    let program = capture.program(&run.program().name)?;
    let options = SessionOptions { rules: run.walker.rules(), ..SessionOptions::default() };
    let stop = dump_now(&mut capture.resume(&program, &options)?, String::new(), Detail::Compact);
    if [&stop.stack].into_iter().chain(&stop.other_threads).eq(stacks) {
        return Ok(());
    }
    let cause = format!("a capture at `{}` would not give the same frames", capture.at);
    Err(Error::in_file(&run.program().name, cause))
}
