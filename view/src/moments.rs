//! The moments of a run, each stored as its difference from the one before.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};
use sparcwalk_dumps::{
    Detail, Extent, FrameDump, GenerationDump, StackDump, capture_heap, capture_part,
};
use sparcwalk_isa::Hex;
use sparcwalk_session::Run;
use sparcwalk_walker::Target;

use crate::{listing::Listing, narrate::DelaySlot, patch, windows::Windows};

/// What a moment holds of a stack, so that its cost does not grow with the stack.
const EXTENT: Extent = Extent { frames: 40, region_bytes: 2048, unsettled: false, ..Extent::WHOLE };

/// What led to a moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cause {
    Start,
    Instruction,
    Edit,
    Fault,
    Exit,
}

/// What the recorder knows of a moment, and the machine does not.
#[derive(Serialize)]
pub(crate) struct Caption {
    pub cause: Cause,
    /// The instruction that has just executed, or failed to.
    pub executed: Option<String>,
    pub sentence: String,
    pub delay_slot: Option<DelaySlot>,
    /// How many bytes of the transcript have been written.
    pub output: usize,
}

/// `Moment` in `page/types.d.ts`.
#[derive(Serialize)]
struct Moment {
    #[serde(flatten)]
    caption: Caption,
    step: u64,
    spills: u64,
    fills: u64,
    pc: Hex,
    /// The integer condition codes.
    codes: u8,
    /// The bytes in a stack slot.
    word: u64,
    /// The blocks of the listing around the pc.
    code: Vec<usize>,
    /// Where in the source each frame stands, by its level.
    lines: BTreeMap<usize, (usize, u32)>,
    windows: Windows,
    /// How many frames there are, those left out included.
    depth: usize,
    /// The walk, less its frames.
    stack: StackDump,
    heap: Vec<GenerationDump>,
}

#[derive(Default)]
pub(crate) struct Moments {
    /// For each moment, a line of JSON: patches of the last, of its frames and perhaps of `software`.
    pub patches: String,
    moment: Value,
    /// A VM's own stacks, when they were last walked.
    software: Value,
    /// By level, which counts from the oldest frame and so stays the same while a frame lives.
    frames: BTreeMap<usize, FrameDump>,
}

impl Moments {
    /// Adds the run as it stands.
    pub fn add(&mut self, run: &mut Run<'_>, listing: &mut Listing, caption: Caption) {
        let (thread, source) = (run.machine.thread(), run.sources.if_any());
        let extent = Extent { unsettled: caption.cause != Cause::Instruction, ..EXTENT };
        let mut stack =
            capture_part(&mut run.walker, &thread, thread.id(), source, Detail::Slots, extent);
        let software = stack.software.take();
        stack.status = run.vm().and_then(|vm| vm.thread_status(thread.id(), &run.machine));
        let depth = thread.true_depth().max(stack.frames.len());
        let frames: BTreeMap<_, _> = (0..depth).rev().zip(stack.frames.drain(..)).collect();
        let mut line_of =
            |(level, frame): (&usize, &FrameDump)| Some((*level, listing.line_of(frame, run)?));
        let stats = run.stats();
        let moment = json!(Moment {
            caption,
            step: stats.instructions,
            spills: stats.spills,
            fills: stats.fills,
            pc: thread.pc().into(),
            codes: thread.condition_codes(),
            word: run.abi().word(),
            lines: frames.iter().filter_map(&mut line_of).collect(),
            code: listing.around(thread.pc(), run),
            windows: Windows::of(&thread),
            depth,
            stack,
            heap: capture_heap(run.walker.code_map(), &thread),
        });
        let mut patches = vec![
            patch::between(&self.moment, &moment).unwrap_or(json!({})),
            self.patch_frames(&frames).into(),
        ];
        if let Some(dump) = software {
            let software = json!({ "step": stats.instructions, "dump": dump });
            patches.extend(patch::between(&self.software, &software));
            self.software = software;
        }
        self.patches += &format!("{}\n", Value::Array(patches));
        (self.moment, self.frames) = (moment, frames);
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
