//! The moments of a run, each stored as its difference from the one before.

use std::{collections::BTreeMap, mem, ops::Range};

use serde::Serialize;
use serde_json::{Map, Value, json};
use sparcwalk_dumps::{
    Detail, Extent, FrameDump, GenerationDump, ManagedStats, SourceInfo, StackDump, StopDump,
    VariableDump, capture_heap, capture_part, capture_variables,
};
use sparcwalk_isa::{Abi, Addr, Arch, FloatReg, Hex};
use sparcwalk_session::{Ending, FaultReport, Grants, Run, StopAt};
use sparcwalk_walker::{Target, printable};

use crate::{
    becomes::Becomes,
    globals::Globals,
    listing::{Listing, Row},
    memory::Memory,
    narrate::{Before, DelaySlot, Effects, Narrator, place},
    patch,
    ring::blank_ring,
    spot::Spots,
    tasks::{self, OtherTasks},
    windows::Windows,
};

/// What a moment holds of a stack, so that its cost does not grow with the stack.
const EXTENT: Extent = Extent { frames: 40, region_bytes: 2048, unsettled: false, ..Extent::WHOLE };

/// What led to a moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cause {
    #[default]
    Start,
    Instruction,
    Edit,
    Fault,
    Exit,
}

/// What is known of a moment, and the machine does not show.
#[derive(Default, Serialize)]
struct Caption {
    cause: Cause,
    /// The instruction that has just executed.
    executed: Option<String>,
    sentence: String,
    /// How many bytes of output have been written.
    output: usize,
    /// The memory that the step loaded or stored.
    used: Vec<Range<Addr>>,
}

/// `Moment` in `page/types.d.ts`, less the parts that are patched on their own.
#[derive(Default, Serialize)]
struct Moment {
    #[serde(flatten)]
    caption: Caption,
    delay_slot: Option<DelaySlot>,
    step: u64,
    spills: u64,
    fills: u64,
    managed: Option<ManagedStats>,
    arch: String,
    pc: Option<Hex>,
    /// The integer condition codes.
    codes: Option<u8>,
    /// The bytes in a stack slot.
    word: u64,
    /// The blocks of the listing around the pc.
    code: Vec<usize>,
    /// The spot of each frame, by its level.
    spots: BTreeMap<usize, usize>,
    windows: Windows,
    /// How many frames there are, those left out included.
    depth: usize,
    /// The walk, less its frames.
    stack: StackDump,
    heap: Vec<GenerationDump>,
    /// The objects that are newly seen to be forwarded.
    becomes: Vec<(Addr, String, String)>,
}

/// Describes a run to the page's scripts, for `view` and for the playground.
#[derive(Default)]
pub struct Moments {
    narrator: Narrator,
    listing: Listing,
    spots: Spots,
    /// The version of the modules whose addresses those two know.
    modules_version: u64,
    globals: Globals,
    memory: Memory,
    others: OtherTasks,
    becomes: Becomes,
    /// The ring's markup, by the number of windows.
    rings: BTreeMap<u8, String>,
    /// How many files, blocks and spots have been taken.
    taken: [usize; 3],
    /// For each moment, a line of JSON that patches the last.
    patches: String,
    /// The last moment's parts, by their names in it.
    parts: BTreeMap<&'static str, Value>,
    moment: Option<Value>,
    /// By level, which counts from the oldest frame and so stays the same while a frame lives.
    frames: BTreeMap<usize, FrameDump>,
    values: Vec<VariableDump>,
    floats: (Vec<u32>, u64),
}

impl Moments {
    /// Source files are read only under `grants`.
    pub fn new(grants: Grants) -> Moments {
        Moments { listing: Listing::new(grants), ..Moments::default() }
    }

    /// `main`, if what comes before it is a library's start-up code.
    pub fn default_start(run: &Run<'_>) -> Option<StopAt> {
        if let Some(class_path) = run.program().class_path() {
            let main = format!("{}.main", class_path.main_class().replace('/', "."));
            return main.parse().ok().filter(|_| run.vm().is_some_and(|vm| vm.has_method(&main)));
        }
        let (pc, symbols) = (run.machine.thread().pc(), run.symbols());
        let is_start_up = run.stats().instructions == 0 && run.sources.line(pc).is_none();
        let main: Addr = symbols.address_of("main").ok().filter(|_| is_start_up)?;
        main.to_string().parse().ok()
    }

    /// Forgets what lies at each address, as another program may now.
    pub(crate) fn forget_program(&mut self) {
        (self.narrator, self.globals, self.becomes) = Default::default();
        self.listing.forget_addresses();
        self.spots.forget_addresses();
    }

    /// The same for the listing, if code has been loaded or unloaded.
    fn follow_modules(&mut self, run: &Run<'_>) {
        let version = run.machine.modules_version();
        if mem::replace(&mut self.modules_version, version) != version {
            self.listing.forget_addresses();
            self.spots.forget_addresses();
        }
    }

    /// What [`Moments::add_step`] must know of the run before it takes its step.
    pub fn before(&self, run: &Run<'_>) -> Before {
        self.narrator.before(run)
    }

    /// Adds a run that no step has led to, with this many bytes of `output` behind it.
    pub fn add_start(&mut self, run: &mut Run<'_>, output: usize) {
        let at = place(run.machine.thread().pc(), run);
        let sentence = match (run.stats().instructions, run.ending()) {
            (_, Some(ending)) => format!("The run is over: {ending}."),
            (0, None) => format!("The program is about to begin, at {at}."),
            (step, None) => format!("After {step} instructions, the program has reached {at}."),
        };
        self.narrator = Narrator::default();
        self.add(run, Caption { sentence, output, ..Caption::default() });
    }

    /// Adds a run that has just taken one step.
    pub fn add_step(
        &mut self,
        before: &Before,
        run: &mut Run<'_>,
        effects: &Effects,
        output: usize,
    ) {
        let has_exited = matches!(run.ending(), Some(Ending::Exited(_)));
        let stored = effects.stored.iter().filter(|_| before.is_trap()).take(8);
        let caption = Caption {
            cause: if has_exited { Cause::Exit } else { Cause::Instruction },
            executed: before.text.clone(),
            sentence: self.narrator.tell(before, run, effects),
            output,
            used: before.access.iter().map(|it| &it.range).chain(stored).cloned().collect(),
        };
        self.add(run, caption);
    }

    /// Adds a run that has been changed from outside, as `sentence` says.
    pub fn add_edit(&mut self, run: &mut Run<'_>, sentence: String, output: usize) {
        self.add(run, Caption { cause: Cause::Edit, sentence, output, ..Caption::default() });
    }

    /// Adds a run that has ended other than by an exit. `false` if it has not.
    pub fn add_fault(&mut self, run: &mut Run<'_>, output: usize) -> bool {
        let Some(ending) = run.ending().filter(|it| !matches!(it, Ending::Exited(_))) else {
            return false;
        };
        let advice = FaultReport(run).advice().map(|it| format!(" Hint: {it}."));
        let sentence =
            printable(&format!("The run stops here: {ending}.{}", advice.unwrap_or_default()));
        self.add(run, Caption { cause: Cause::Fault, sentence, output, ..Caption::default() });
        true
    }

    /// Makes the next moments hold the memory at `address`.
    pub fn hold_memory(&mut self, address: Addr) {
        self.memory.touch(address);
    }

    /// The number of the spot at which a run of native code stands.
    pub fn spot(&mut self, run: &Run<'_>) -> usize {
        self.follow_modules(run);
        self.spots.at(run.machine.thread().pc(), false, &mut self.listing, run)
    }

    /// The file and line of an instruction, if that file is at hand.
    pub fn line_at(&mut self, pc: Addr, run: &Run<'_>) -> Option<(usize, u32)> {
        self.follow_modules(run);
        self.listing.line_at(pc, run)
    }

    /// What the moments leave out, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let Globals { variables, is_cut, .. } = &self.globals;
        let cut = is_cut.then(|| format!("Only the first {} globals are shown.", variables.len()));
        self.listing.notes().chain(cut).collect()
    }

    /// The lines of the moments that have been added since the last call.
    pub fn take_patches(&mut self) -> String {
        mem::take(&mut self.patches)
    }

    /// `Tables` in `page/types.d.ts`: what has been added to each since the last call.
    pub fn take_tables(&mut self) -> Value {
        let (Listing { files, blocks, .. }, spots) = (&self.listing, &self.spots.all);
        let from = mem::replace(&mut self.taken, [files.len(), blocks.len(), spots.len()]);
        json!({
            "rings": mem::take(&mut self.rings),
            "files": files[from[0]..],
            "blocks": blocks[from[1]..],
            "spots": spots[from[2]..],
        })
    }

    fn add(&mut self, run: &mut Run<'_>, caption: Caption) {
        self.follow_modules(run);
        let is_from_outside = caption.cause != Cause::Instruction;
        let mut patch = Map::new();
        if let Some(others) = self.others.update(run, is_from_outside) {
            self.patch_part(&mut patch, "others", others);
        }
        let (thread, source) = (run.machine.thread(), run.sources.if_any());
        let extent = Extent { unsettled: is_from_outside, ..EXTENT };
        let stack =
            capture_part(&mut run.walker, &thread, thread.id(), source, Detail::Slots, extent);
        let status = run.vm().and_then(|vm| vm.thread_status(thread.id(), &run.machine));
        let mut stack = self.others.tasks.label(StackDump { status, ..stack });
        let depth = thread.true_depth().max(stack.frames.len());
        let frames: BTreeMap<_, _> = (0..depth).rev().zip(stack.frames.drain(..)).collect();
        let mut spots = BTreeMap::new();
        for (level, frame) in frames.iter().rev() {
            let spot = self.spots.of_frame(frame, &mut self.listing, run);
            if let Some((file, _)) = self.spots.all[spot].line {
                self.globals.learn(file, frame.pc.into(), run);
            }
            spots.insert(*level, spot);
        }

        let values = capture_variables(&mut run.walker, &thread, &self.globals.variables);
        if values != self.values {
            self.patch_part(&mut patch, "globals", json!(values));
            self.values = values;
        }
        let count = if thread.arch() == Arch::V8 { 32 } else { 64 };
        let words = (0..count).map_while(|number| thread.float_register(FloatReg::new(number)));
        let floats = (words.collect(), thread.fsr());
        if floats != self.floats {
            let part = json!({ "words": floats.0, "fsr": Hex(floats.1) });
            self.patch_part(&mut patch, "floats", part);
            self.floats = floats;
        }
        caption.used.iter().rev().for_each(|range| self.memory.touch(range.start));
        patch.insert("memory".into(), self.memory.patch(&thread, &self.globals.variables).into());

        let stats = run.stats();
        let moment = Moment {
            caption,
            delay_slot: self.narrator.delay_slot(run),
            step: stats.instructions,
            spills: stats.spills,
            fills: stats.fills,
            managed: stats.managed,
            arch: thread.arch().to_string(),
            pc: Some(thread.pc().into()),
            codes: Some(thread.condition_codes()),
            word: run.abi().word(),
            code: self.listing.around(thread.pc(), run),
            spots,
            windows: Windows::of(&thread),
            depth,
            becomes: stack.software.as_ref().map_or(Vec::new(), |it| self.becomes.update(it, run)),
            stack,
            heap: capture_heap(run.walker.code_map(), &thread),
        };
        self.finish(patch, moment, frames);
    }

    /// Adds a stop of a dump, of which nothing else is known.
    pub(crate) fn add_dump(&mut self, stop: &StopDump, arch: Arch, windows: u8) {
        let mut stack = stop.stack.clone();
        let (depth, pc) = (stack.frames.len(), stack.frames.first().map(|frame| frame.pc));
        let row =
            pc.zip(stop.instruction.clone()).map(|(pc, text)| Row(pc.into(), None, text, None));
        self.listing.blocks.push(row.into_iter().collect());
        let mut patch = Map::new();
        let others = tasks::describe(&stop.other_threads, stop.other_threads.len());
        self.patch_part(&mut patch, "others", others);
        let (cause, sentence) = match &stop.fault {
            Some(fault) if stop.crash.is_some() => (Cause::Fault, fault.clone()),
            Some(fault) => (Cause::Fault, format!("The program stopped here: {fault}.")),
            None => (Cause::Start, format!("This is the stack at {}.", stop.at)),
        };
        let frames = (0..depth).rev().zip(stack.frames.drain(..)).collect();
        let moment = Moment {
            caption: Caption { cause, sentence: printable(&sentence), ..Caption::default() },
            step: stop.step,
            arch: arch.to_string(),
            pc,
            word: Abi::of(arch).word(),
            code: vec![self.listing.blocks.len() - 1],
            windows: Windows::of_frames(&stop.stack.frames, arch, windows),
            depth,
            stack,
            heap: stop.heap.clone(),
            ..Moment::default()
        };
        self.finish(patch, moment, frames);
    }

    fn finish(
        &mut self,
        mut patch: Map<String, Value>,
        mut moment: Moment,
        frames: BTreeMap<usize, FrameDump>,
    ) {
        // A VM's own stacks stay as they were when they were last settled.
        if let Some(dump) = moment.stack.software.take() {
            self.patch_part(&mut patch, "software", json!({ "step": moment.step, "dump": dump }));
        }
        let Windows { count, counts_up, .. } = moment.windows;
        let last = self.moment.take().unwrap_or_else(|| json!({}));
        if last["windows"]["count"] != count {
            self.rings.insert(count, blank_ring(count, counts_up));
        }
        let moment = json!(moment);
        if let Some(Value::Object(members)) = patch::between(&last, &moment) {
            patch.extend(members);
        }
        patch.insert("frames".into(), self.patch_frames(&frames).into());
        patch.retain(|_, part| part.as_object().is_none_or(|members| !members.is_empty()));
        self.patches += &format!("{}\n", Value::Object(patch));
        (self.moment, self.frames) = (Some(moment), frames);
    }

    fn patch_part(&mut self, patch: &mut Map<String, Value>, name: &'static str, new: Value) {
        patch.extend(patch::member(self.parts.get(name), Some(&new)).map(|it| (name.into(), it)));
        self.parts.insert(name, new);
    }

    /// Few frames change in a step, so only those are turned into JSON.
    fn patch_frames(&self, new: &BTreeMap<usize, FrameDump>) -> Map<String, Value> {
        let gone = self.frames.keys().filter(|level| !new.contains_key(level));
        let changed = |level: &usize| {
            let pair = [self.frames.get(level), new.get(level)];
            let [old, new] = (pair[0] != pair[1]).then(|| pair.map(|it| it.map(|it| json!(it))))?;
            Some((level.to_string(), patch::member(old.as_ref(), new.as_ref())?))
        };
        new.keys().chain(gone).filter_map(changed).collect()
    }
}
