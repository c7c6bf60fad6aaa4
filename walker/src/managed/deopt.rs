//! Turning a frame's return aside to its deopt handler.

use sparcwalk_isa::Addr;

use super::{Actor, Edit, Runtime};
use crate::{DeoptState, Frame, FramePc, Location, Rule, code_map::BlobKind};

/// A change to a frame's pc.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    /// What to write.
    pub edits: Vec<Edit>,
    /// The frame as a walk finds it afterwards.
    pub frame: Frame,
}

impl Runtime<'_> {
    fn original_pc_slot(&self, frame: &Frame) -> Option<Addr> {
        Some(frame.unextended_sp.plus(self.blob(frame)?.original_pc_offset?.into()))
    }

    /// Makes `frame` go on at `pc`. The return address is changed where it lives, so no flush is needed.
    pub fn patch_pc(&self, frame: &Frame, pc: Addr) -> Result<Patch, Rule> {
        let stored = self.original_pc_slot(frame).and_then(|slot| self.pointer_at(slot).ok());
        self.patched(frame, pc, stored.unwrap_or(frame.managed_pc()))
    }

    fn patched(&self, frame: &Frame, pc: Addr, original: Addr) -> Result<Patch, Rule> {
        self.require(Rule::FrameUnpatchable, frame.link.is_some())?;
        let edits =
            frame.link.map(|link| self.write_word(link, pc.offset(-8).0)).into_iter().collect();
        // The state follows from the new pc, not from the one that it replaces.
        let (deopt, resume) = match self.blob(frame).filter(|blob| blob.is_deopt_pc(pc)) {
            Some(blob) => (
                DeoptState::Deoptimized { handler: pc, original },
                if blob.is_own_code(original) { original } else { pc },
            ),
            None => (DeoptState::NotDeoptimized, pc),
        };
        let mut frame = Frame { pc: FramePc::Call { site: resume.offset(-8), resume }, ..*frame };
        frame.managed.iter_mut().for_each(|managed| managed.deopt = deopt);
        Ok(Patch { edits, frame })
    }

    /// Stores the frame's pc in its original-pc slot, and patches the pc to the deopt handler.
    ///
    /// A thread in native code may reload its window at any time. So another thread does not
    /// patch the caller of its native method, but asks it to deoptimize that frame on return.
    pub fn deoptimize(
        &self,
        frame: &Frame,
        callee: Option<&Frame>,
        actor: Actor,
    ) -> Result<Patch, Rule> {
        let blob = self.blob(frame).filter(|blob| blob.deopt_handler.is_some());
        self.require(Rule::DeoptNotCompiled, blob.is_some())?;
        let handler = blob.and_then(|blob| blob.deopt_handler.as_ref());
        let (Some(blob), Some(handler), Some(slot)) = (blob, handler, self.original_pc_slot(frame))
        else {
            return Ok(Patch { edits: Vec::new(), frame: *frame });
        };
        self.require(Rule::DeoptNotMarked, blob.marked)?;
        self.require(Rule::DeoptTwice, !matches!(frame.deopt(), DeoptState::Deoptimized { .. }))?;
        self.require(Rule::FrameUnpatchable, frame.link.is_some())?;
        let safepoint = self.safepoint(frame);
        self.require(Rule::DeoptAtReturnPoll, !safepoint.is_some_and(|point| point.return_poll))?;
        self.require(Rule::DeoptNoFrameState, self.frame_state(frame).is_some())?;
        if let Some(request) = self.deopt_request(callee).filter(|_| actor == Actor::OtherThread) {
            return Ok(Patch {
                edits: vec![Edit::Write { location: Location::Memory(request), size: 4, value: 1 }],
                frame: *frame,
            });
        }
        let original = self.raw_pc(frame);
        let mut patch = self.patched(frame, handler.get(), original)?;
        // A walk between the two writes must not find the handler with no original pc.
        patch.edits.insert(0, self.write_word(Location::Memory(slot), original.0));
        Ok(patch)
    }

    /// The thread's request flag, if `callee` is its last managed frame and is in native code.
    fn deopt_request(&self, callee: Option<&Frame>) -> Option<Addr> {
        let callee = callee.filter(|callee| {
            self.blob(callee).is_some_and(|blob| blob.kind == BlobKind::NativeWrapper)
        })?;
        self.thread_anchor().ok()?.filter(|anchor| anchor.sp == callee.sp)?;
        Some(self.map.thread(self.target.thread_id())?.deopt_request.as_ref()?.get())
    }
}
