//! What a frame was doing when a walker failed to leave it.

use serde::Serialize;
use sparcwalk_isa::Op;
use sparcwalk_simulator::{FrameRole, ThreadView, TrueFrame};

use crate::guest::instruction;

/// The state of the last frame that a walk got right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Situation {
    /// The walk got none right, or its failure is no frame's.
    Anywhere,
    /// No entry of the unwind tables covers its code.
    NoUnwindEntry,
    /// It is a signal's frame or a trap's.
    Handler,
    /// It is in the delay slot of a `return`.
    ReturnSlot,
    /// It is in its caller's window for another reason.
    NoWindow,
    /// It executes in a window of its own.
    OwnWindow,
    /// It has a window of its own, and waits for a callee.
    Calling,
}

/// How a walk by the unwind tables alone fares at the same frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tables {
    /// It finds the true caller.
    Right,
    /// It fails too.
    Wrong,
    /// There is no entry.
    Missing,
}

impl Situation {
    /// That of `frames[index]`, which are the youngest true frames of `thread`.
    pub(crate) fn of(frames: &[TrueFrame], index: usize, thread: &ThreadView) -> Situation {
        let Some(frame) = frames.get(index) else { return Situation::Anywhere };
        let follows_return =
            || instruction(thread, frame.pc.offset(-4)).is_some_and(|it| it.op() == Op::Return);
        let has_interrupted =
            frames.get(index + 1).is_some_and(|it| it.role == FrameRole::Interrupted);
        match (frame.role, thread.shares_window(index)) {
            (FrameRole::Signal, _) => Situation::Handler,
            _ if has_interrupted => Situation::Handler,
            (FrameRole::Calling, false) => Situation::Calling,
            (_, false) => Situation::OwnWindow,
            _ if follows_return() => Situation::ReturnSlot,
            _ => Situation::NoWindow,
        }
    }

    pub(crate) fn meaning(self) -> Option<&'static str> {
        Some(match self {
            Situation::Anywhere => return None,
            Situation::NoUnwindEntry => "in code that no unwind entry covers",
            Situation::Handler => "at the frame of a signal or a trap",
            Situation::ReturnSlot => {
                "in the delay slot of a `return`, which has restored the window"
            }
            Situation::NoWindow => "in a function that has no window of its own just then",
            Situation::OwnWindow => "in a function that executes in its own window",
            Situation::Calling => "at a frame that waits for its callee",
        })
    }
}

impl Tables {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Tables::Right => "they give the true caller here",
            Tables::Wrong => "they do not give the true caller here",
            Tables::Missing => "they have no entry here",
        }
    }
}
