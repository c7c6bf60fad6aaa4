//! The runtime's own walk, which skips C frames by way of anchors.

use sparcwalk_isa::Addr;

use super::{End, Frame, FrameKind, FramePc, Sender, Walk};
use crate::{
    RegisterMap, Rule, Target,
    managed::{Anchor, Runtime},
};

/// A walk as HotSpot makes it. It changes nothing: where HotSpot would flush the windows and
/// store a pc in an anchor, it reads the live windows.
pub struct RuntimeWalk<'a, T> {
    walk: Walk<'a, T>,
    runtime: Runtime<'a>,
    next: Next,
}

#[derive(Clone, Copy)]
enum Next {
    ThreadAnchor,
    Sender,
    AnchorOf(Frame),
}

impl<'a, T: Target> RuntimeWalk<'a, T> {
    pub(super) fn new(walk: Walk<'a, T>) -> Self {
        RuntimeWalk { runtime: walk.walker.runtime(walk.target), walk, next: Next::ThreadAnchor }
    }

    /// Where the registers of the frame last yielded live.
    pub fn registers(&self) -> &RegisterMap {
        self.walk.registers()
    }

    /// Walks on to the end, and says why it is the end. The first entry frame is the root.
    pub fn finish(mut self) -> End {
        self.by_ref().for_each(drop);
        self.walk.finish()
    }

    fn anchor_to_follow(&self) -> Result<Option<Anchor>, End> {
        match self.next {
            Next::Sender => Ok(None),
            Next::ThreadAnchor => Ok(self.runtime.thread_anchor()?.filter(Anchor::is_set)),
            Next::AnchorOf(entry) => {
                let anchor = Some(self.runtime.entry_anchor(&entry)?)
                    .filter(Anchor::is_set)
                    .ok_or(End::Root)?;
                self.walk.bounds.require(Rule::AnchorOrder, anchor.sp, anchor.sp > entry.sp)?;
                Ok(Some(anchor))
            }
        }
    }

    /// The pc of the anchor's frame, checked against the physical frames where those lead to it.
    fn pc_of(&mut self, anchor: Anchor) -> Result<Addr, End> {
        let owns_sp = |frame: &Frame| {
            frame.sp == anchor.sp && frame.managed.is_some() && !frame.shares_window
        };
        let owner = self.walk.find(|frame| owns_sp(frame) || frame.sp > anchor.sp);
        let bounds = &self.walk.bounds;
        let Some(owner) = owner.filter(owns_sp) else {
            // C frames that cannot be walked are what a walkable anchor is for.
            let vouches = owner.is_none() && anchor.flushed && anchor.pc.is_some();
            bounds.require(Rule::SpNotInChain, anchor.sp, vouches)?;
            return Ok(anchor.pc.unwrap_or_default());
        };
        let Some(pc) = anchor.pc else {
            let calling = matches!(owner.pc, FramePc::Call { .. });
            bounds.require(Rule::AnchorNotWalkable, anchor.address, calling)?;
            return Ok(self.runtime.raw_pc(&owner));
        };
        let blob = self.walk.walker.code_map.blob_at(pc).map(|blob| blob.start.get());
        bounds.require(
            Rule::AnchorStalePc,
            pc,
            blob == owner.managed.map(|managed| managed.blob),
        )?;
        Ok(pc)
    }
}

impl<T: Target> Iterator for RuntimeWalk<'_, T> {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let jump = self.anchor_to_follow().and_then(|anchor| {
            anchor
                .map(|anchor| Ok(Sender::Unpatchable { sp: anchor.sp, pc: self.pc_of(anchor)? }))
                .transpose()
        });
        if let Some(sender) = jump.unwrap_or_else(|end| Some(Sender::End(end))) {
            self.walk.sender = sender;
        }
        self.next = Next::Sender;
        let frame = self.walk.next()?;
        if frame.kind == FrameKind::Entry && frame.managed.is_some_and(|managed| managed.complete) {
            self.next = Next::AnchorOf(frame);
        }
        Some(frame)
    }
}
