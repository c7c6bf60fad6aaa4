//! Anchors and entry frames: where managed code and C meet.

use sparcwalk_isa::{Addr, Reg};

use super::{Edit, Runtime};
use crate::{End, Frame, FrameKind, FramePc, Location, Rule, StackWalker, Target};
#[cfg(feature = "formats")]
use serde::Deserialize;

const FLUSHED: u32 = 1;
/// Where an entry frame keeps its call wrapper.
pub(super) const WRAPPER: Reg = Reg::input(0);
const ENTRY_ARGUMENTS: Reg = Reg::local(0);

/// The record of a thread's last managed frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// Where it is stored.
    pub address: Addr,
    /// That frame's true sp, or 0 if there is none.
    pub sp: Addr,
    /// Where that frame goes on, once known.
    pub pc: Option<Addr>,
    /// The windows have been flushed: the anchor is walkable.
    pub flushed: bool,
}

impl Anchor {
    /// Whether it names a frame.
    pub fn is_set(&self) -> bool {
        self.sp != Addr(0)
    }
}

/// Who carries out an operation on a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum Actor {
    /// The thread itself.
    #[default]
    Owner,
    /// Another thread, while this one may be running native code.
    OtherThread,
}

impl Runtime<'_> {
    fn anchor_at(&self, address: Addr) -> Result<Anchor, End> {
        let flags = self.abi.words(address, 2);
        Ok(Anchor {
            address,
            sp: self.pointer_at(address)?,
            pc: Some(self.pointer_at(self.abi.words(address, 1))?).filter(|pc| *pc != Addr(0)),
            flushed: self.target.read_u32(flags).ok_or(End::Unreadable(flags))? & FLUSHED != 0,
        })
    }

    /// The thread's own anchor, if the code map says where it is.
    pub fn thread_anchor(&self) -> Result<Option<Anchor>, End> {
        let address =
            self.map.thread(self.target.thread_id()).and_then(|thread| thread.anchor.as_ref());
        address.map(|address| self.anchor_at(address.get())).transpose()
    }

    /// The anchor that the thread had when C made the call of an entry frame.
    pub(crate) fn entry_anchor(&self, entry: &Frame) -> Result<Anchor, End> {
        let wrapper = self.register(entry.window, WRAPPER).ok_or(End::Unreadable(entry.sp))?;
        let is_above = self.bounds.lies_from(entry.sp, wrapper);
        self.bounds.require(Rule::CallWrapper, wrapper, is_above)?;
        let offset = self.blob(entry).map_or(0, |blob| blob.wrapper_anchor_offset);
        self.anchor_at(wrapper.plus(offset.into()))
    }

    /// The slot of an entry frame's argument, counted from the last.
    pub fn entry_frame_argument_at(&self, entry: &Frame, from_last: usize) -> Option<Addr> {
        Some(self.abi.words(self.register(entry.window, ENTRY_ARGUMENTS)?, 1 + from_last as i64))
    }

    /// How many slots of arguments a finished entry frame has copied.
    pub fn entry_argument_count(&self, entry: &Frame) -> Option<usize> {
        entry.managed.filter(|managed| managed.complete && entry.kind == FrameKind::Entry)?;
        let last = self.entry_frame_argument_at(entry, 0).filter(|last| *last > entry.sp)?;
        usize::try_from(entry.caller_sp?.since(last) / self.abi.word() as i64)
            .ok()
            .filter(|count| *count <= 255)
    }
}

impl StackWalker {
    /// Gives a set `anchor` a pc if it has none, and sets its `flushed` flag.
    fn capture_last_java_pc(
        &mut self,
        target: &impl Target,
        anchor: Anchor,
    ) -> Result<Vec<Edit>, Rule> {
        let runtime = self.runtime(target);
        let mut edits = Vec::new();
        if anchor.pc.is_none() {
            let is_owner = |frame: &Frame| frame.sp == anchor.sp && !frame.shares_window;
            let owner = self.walk(target).find(is_owner);
            runtime.require(Rule::SpNotInChain, owner.is_some())?;
            let calling = owner.is_none_or(|owner| matches!(owner.pc, FramePc::Call { .. }));
            runtime.require(Rule::AnchorNotWalkable, calling)?;
            let slot = Location::Memory(runtime.abi.words(anchor.address, 1));
            edits.extend(owner.map(|owner| runtime.write_word(slot, runtime.raw_pc(&owner).0)));
        }
        let flags = runtime.abi.words(anchor.address, 2);
        let value = target.read_u32(flags).unwrap_or_default() | FLUSHED;
        edits.push(Edit::Write { location: Location::Memory(flags), size: 4, value: value.into() });
        Ok(edits)
    }

    /// Flushes the windows and captures the pc, unless `anchor` is walkable already.
    pub fn make_walkable(
        &mut self,
        target: &impl Target,
        anchor: Anchor,
        actor: Actor,
    ) -> Result<Vec<Edit>, Rule> {
        if anchor.flushed {
            return Ok(Vec::new());
        }
        self.rules().require(Rule::AnchorNotOwner, actor == Actor::Owner)?;
        let capture =
            if anchor.is_set() { self.capture_last_java_pc(target, anchor)? } else { Vec::new() };
        Ok([Edit::FlushWindows].into_iter().chain(capture).collect())
    }
}
