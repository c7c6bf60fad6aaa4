//! The walk of HotSpot's profiler: the fp chain, asking `safe_for_sender` at each frame.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_walker::{
    DeoptState, End, Frame, FrameKind, FramePc, Home, ManagedFrame, Rule, StackWalker, Target,
    code_map::{BlobKind, CodeMap},
    managed::{Runtime, Strictness},
};

use super::chain::ChainFrame;
use crate::sweep::{
    BuiltIn, LoadedCode, Refusal, Sample, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker,
};

/// Where an interpreted frame keeps its caller's unextended sp.
const SAVED_SP: Reg = Reg::input(5);

pub(super) struct HotSpot {
    strictness: Strictness,
    /// Only for its code map and rules.
    known: Option<StackWalker>,
}

impl HotSpot {
    pub fn new(strictness: Strictness) -> HotSpot {
        HotSpot { strictness, known: None }
    }
}

impl Walker for HotSpot {
    fn name(&self) -> String {
        BuiltIn::HotSpot(self.strictness).to_string()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        self.known = Some(code.walker.clone());
        Ok(())
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let (target, abi) = (sample.flushed(), Abi::of(sample.arch()));
        let runtime = self.known.as_ref().ok_or(Refusal::new("no-code"))?.runtime(&target);
        let guard = |frame: &Frame| {
            runtime
                .safe_for_sender(frame, self.strictness)
                .map_err(|rule| Refusal::new(rule.name()))
        };
        let map = runtime.code_map();
        let (mut link, mut frame) = match anchored(&runtime, &target)? {
            None => {
                let (link, (pc, npc)) =
                    (ChainFrame::youngest(&target), (target.pc(), target.npc()));
                (link, describe(map, link, FramePc::Live { pc, npc }, link.sp))
            }
            Some(link) => {
                let frame = calling(map, &target, link, link.sp)?;
                guard(&frame)?;
                trace.skip_youngest();
                (link, frame)
            }
        };
        loop {
            // An adapter may have lowered the sp of managed code, which a profiler need not know.
            let sp = frame.managed.map_or(WalkedSp::At(frame.sp), |_| WalkedSp::Unknown);
            trace.push(WalkedFrame { pc: WalkedPc::At(frame.pc.address()), sp, window: None })?;
            if link.register(Reg::FP, &target) == Ok(Addr(0)) {
                return Ok(());
            }
            guard(&frame)?;
            let Some(older) = link.older(&target)? else { return Ok(()) };
            let unextended_sp = match runtime.blob(&frame).map(|blob| blob.kind) {
                Some(BlobKind::Interpreter) => {
                    BiasedSp(link.register(SAVED_SP, &target)?.0).address(abi)
                }
                _ => older.sp,
            };
            (link, frame) = (older, calling(map, &target, older, unextended_sp)?);
        }
    }
}

/// The last managed frame of a thread that has left managed code.
fn anchored(runtime: &Runtime, target: &impl Target) -> Result<Option<ChainFrame>, Refusal> {
    let has_left = runtime.code_map().blob_at(target.pc()).is_none();
    let Some(anchor) = runtime.thread_anchor()?.filter(|anchor| anchor.is_set() && has_left) else {
        return Ok(None);
    };
    let resume = anchor.pc.ok_or(Refusal::new(Rule::AnchorNotWalkable.name()))?;
    Ok(Some(ChainFrame { pc: resume.offset(-8), sp: anchor.sp, window: Home::Spilled(anchor.sp) }))
}

/// A frame that waits for a callee, at its original call if it is deoptimized.
fn calling(
    map: &CodeMap,
    target: &impl Target,
    link: ChainFrame,
    unextended_sp: Addr,
) -> Result<Frame, End> {
    let mut resume = link.pc.plus(8);
    let deoptimized = map.blob_at(resume).filter(|blob| blob.is_deopt_pc(resume));
    if let Some(offset) = deoptimized.and_then(|blob| blob.original_pc_offset) {
        let slot = unextended_sp.plus(offset.into());
        resume = Addr(target.read_word(slot).ok_or(End::Unreadable(slot))?);
    }
    Ok(describe(map, link, FramePc::Call { site: resume.offset(-8), resume }, unextended_sp))
}

fn describe(map: &CodeMap, link: ChainFrame, pc: FramePc, unextended_sp: Addr) -> Frame {
    let blob = map.blob_at(pc.address());
    let deopt = DeoptState::NotDeoptimized;
    Frame {
        pc,
        sp: link.sp,
        unextended_sp,
        caller_sp: None,
        size: None,
        kind: blob.map_or(FrameKind::Native, |blob| blob.kind.frame_kind()),
        window: link.window,
        shares_window: false,
        planted: false,
        managed: blob.map(|blob| ManagedFrame { blob: blob.code().start, complete: true, deopt }),
        link: None,
        flaw: None,
    }
}
