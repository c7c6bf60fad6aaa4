//! HotSpot's tests of whether a frame can be trusted, as a profiler applies them.

use sparcwalk_isa::{Addr, Reg};

use super::{
    InterpretedFrame, Runtime,
    anchor::WRAPPER,
    interpreted::{I5_SAVED_SP, VM_WORDS},
};
use crate::{
    DeoptState, Frame, Home, Rule,
    code_map::{Blob, BlobKind, BlobState},
};
#[cfg(feature = "formats")]
use serde::Deserialize;

/// Which release's rules to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "formats", derive(Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub enum Strictness {
    /// jdk7-b24's, which accept frames that crash a profiler.
    Jdk7,
    /// JDK 8's, with alignment and whole save areas checked before each read.
    #[default]
    Jdk8,
}

impl Runtime<'_> {
    /// Whether the sender of `frame` can be built without a bad read.
    pub fn safe_for_sender(&self, frame: &Frame, strictness: Strictness) -> Result<(), Rule> {
        let (sp, pc, blob) = (frame.sp, frame.managed_pc(), self.blob(frame));
        if strictness == Strictness::Jdk7 {
            let is_inside = self.bounds.lies_from(self.bounds.stack.range.start, sp);
            self.require(Rule::SpOutsideStack, sp != Addr(0) && is_inside)?;
            return blob.map_or(Ok(()), |blob| self.check_complete(blob, pc));
        }
        self.require(Rule::SpMisaligned, self.is_aligned(sp))?;
        self.require(Rule::SpOutsideStack, self.bounds.holds_save_area(sp))?;
        self.require(Rule::UnextendedSp, self.bounds.lies_from(sp, frame.unextended_sp))?;
        let fp = self.stack_pointer(frame.window, Reg::FP).ok_or(Rule::SpOutsideStack)?;
        let fp_is_safe = self.require(Rule::FpUnsafe, self.is_frame_above(sp, fp));
        let Some(blob) = blob else { return fp_is_safe };
        self.require(Rule::PcOutsideBlobCode, blob.code().contains(&pc))?;
        self.check_complete(blob, pc)?;
        fp_is_safe?;
        match blob.kind {
            BlobKind::CallStub => self.check_wrapper(frame.window, fp),
            _ => self.check_sender(frame, blob, fp),
        }
    }

    fn is_aligned(&self, sp: Addr) -> bool {
        sp.is_aligned(self.abi.stack_alignment())
    }

    fn is_frame_above(&self, sp: Addr, fp: Addr) -> bool {
        sp < fp && self.is_aligned(fp) && self.bounds.holds_save_area(fp)
    }

    /// HotSpot asks this only of nmethods, runtime stubs and adapters.
    fn check_complete(&self, blob: &Blob, pc: Addr) -> Result<(), Rule> {
        let is_complete = blob.code().contains(&pc) && blob.prologue_at(pc).is_none();
        let passes = match blob.kind {
            BlobKind::Compiled | BlobKind::NativeWrapper => is_complete,
            BlobKind::Stub => is_complete || !blob.is_runtime_stub(),
            BlobKind::Adapter => false,
            BlobKind::Interpreter | BlobKind::CallStub => true,
        };
        self.require(Rule::FrameIncomplete, passes)
    }

    fn check_wrapper(&self, window: Home, fp: Addr) -> Result<(), Rule> {
        let wrapper = self.register(window, WRAPPER).unwrap_or_default();
        self.require(Rule::CallWrapper, self.bounds.lies_from(fp.plus(1), wrapper))
    }

    /// The window that a `restore` from `window` would enter.
    fn older_window(&self, window: Home, fp: Addr) -> Home {
        let mut live = (0..32).map_while(|depth| self.target.live_window(depth).map(Home::Live));
        live.find(|home| *home == window).and_then(|_| live.next()).unwrap_or(Home::Spilled(fp))
    }

    fn check_sender(&self, frame: &Frame, blob: &Blob, fp: Addr) -> Result<(), Rule> {
        let pc = self.register(frame.window, Reg::I7).ok_or(Rule::SpOutsideStack)?.plus(8);
        let sender = self.map.blob_at(pc);
        self.require(Rule::SenderNotInBlob, sender.is_some())?;
        let Some(sender) = sender else { return Ok(()) };
        self.require(Rule::SenderDead, sender.state == BlobState::Alive)?;
        let window = self.older_window(frame.window, fp);
        let sender_fp = self.stack_pointer(window, Reg::FP).unwrap_or_default();
        self.require(Rule::SenderFp, self.is_frame_above(fp, sender_fp))?;
        if sender.kind == BlobKind::Interpreter {
            let extended = blob.kind == BlobKind::Interpreter;
            let unextended_sp =
                self.stack_pointer(frame.window, I5_SAVED_SP).filter(|_| extended).unwrap_or(fp);
            return self.check_interpreted(window, fp, unextended_sp, Strictness::Jdk8);
        }
        self.require(Rule::PcOutsideBlobCode, sender.code().contains(&pc))?;
        self.require(Rule::SenderInAdapter, sender.kind != BlobKind::Adapter)?;
        if sender.kind == BlobKind::CallStub {
            return self.check_wrapper(window, sender_fp);
        }
        self.require(Rule::SenderNotNmethod, sender.kind.is_nmethod())?;
        self.require(Rule::SenderFrameSize, sender.frame_size > 0)
    }

    /// Whether the registers of `frame` describe an interpreted frame.
    pub fn is_interpreted_frame_valid(
        &self,
        frame: &Frame,
        strictness: Strictness,
    ) -> Result<(), Rule> {
        self.check_interpreted(frame.window, frame.sp, frame.unextended_sp, strictness)
    }

    fn check_interpreted(
        &self,
        window: Home,
        sp: Addr,
        unextended_sp: Addr,
        strictness: Strictness,
    ) -> Result<(), Rule> {
        self.require(Rule::SpMisaligned, self.is_aligned(sp))?;
        let frame =
            self.as_interpreted(window).filter(|_| sp != Addr(0)).ok_or(Rule::SpOutsideStack)?;
        self.require(Rule::SpMisaligned, self.is_aligned(frame.fp))?;
        self.require(Rule::FrameOrder, sp < frame.fp)?;
        let words = |from: Addr| frame.fp.0.saturating_sub(from.0) / self.abi.word();
        if strictness == Strictness::Jdk7 {
            return self.require(Rule::InterpretedTooLarge, words(sp) <= 4096);
        }
        let smallest = self.abi.fixed_area_size() / self.abi.word() + VM_WORDS as u64;
        self.require(Rule::InterpretedTooSmall, words(sp) >= smallest)?;
        self.require(Rule::InterpretedMethod, frame.method.is_some())?;
        let Some(method) = frame.method else { return Ok(()) };
        // The callee's locals, below the unextended sp, are not this method's doing.
        let largest = 1024 + u64::from(method.max_stack) * self.abi.word();
        self.require(Rule::InterpretedTooLarge, words(unextended_sp.max(sp)) <= largest)?;
        self.require(Rule::InterpretedBcp, method.is_native() || frame.bci().is_some())?;
        self.require(
            Rule::InterpretedCache,
            method.cache_slot.is_none() || self.cache_of(method) == Some(frame.cache),
        )?;
        self.require(Rule::InterpretedLocals, self.bounds.lies_from(frame.fp, frame.locals))
    }

    /// Whether `Lesp` and `Lmonitors` lie in order within the frame.
    fn check_expression_stack(&self, frame: &InterpretedFrame<'_>, sp: Addr) -> Result<(), Rule> {
        let ordered = frame.stack_depth().is_some() && frame.monitor_count().is_some();
        self.require(
            Rule::InterpretedStack,
            ordered && frame.tos_at(0) >= sp.plus(self.abi.save_area_size()),
        )
    }

    /// The rules that every sound frame of its kind keeps, wherever it stands.
    pub fn check_frame(&self, frame: &Frame) -> Result<(), Rule> {
        if let Some(interpreted) = self.interpreted(frame) {
            self.is_interpreted_frame_valid(frame, Strictness::Jdk8)?;
            self.check_expression_stack(&interpreted, frame.sp)?;
        }
        if let (DeoptState::Deoptimized { original, .. }, Some(blob)) =
            (frame.deopt(), self.blob(frame))
        {
            self.require(Rule::DeoptOriginalPc, blob.is_own_code(original))?;
            self.require(Rule::DeoptNotMarked, blob.marked)?;
            self.require(Rule::DeoptNoFrameState, self.frame_state(frame).is_some())?;
        }
        Ok(())
    }
}
