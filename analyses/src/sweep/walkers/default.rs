//! The walker of dumps.

use std::iter;

use sparcwalk_isa::{Addr, Reg};
use sparcwalk_walker::{End, Frame, FrameKind, FramePc, StackWalker};

use crate::sweep::{
    BuiltIn, LoadedCode, Refusal, Sample, Trace, WalkedFrame, WalkedPc, WalkedSp, Walker,
};

#[derive(Default)]
pub(super) struct DefaultWalker(Option<StackWalker>);

impl Walker for DefaultWalker {
    fn name(&self) -> String {
        BuiltIn::Default.to_string()
    }

    fn learn(&mut self, code: &LoadedCode) -> Result<(), String> {
        self.0 = Some(code.walker.clone());
        Ok(())
    }

    fn has_junctions(&self) -> bool {
        true
    }

    fn walk(&mut self, sample: &Sample<'_>, trace: &mut Trace) -> Result<(), Refusal> {
        let walker = self.0.as_mut().ok_or(Refusal::new("no-code"))?;
        sample.written.inspect(|written| walker.note_writes(written));
        let mut walk = walker.walk(sample);
        loop {
            if walk.junction().is_some_and(|at| sample.joins(at, trace, iter::empty())) {
                return Ok(());
            }
            let Some(frame) = walk.next() else { break };
            if let Some(flaw) = frame.flaw {
                return Err(End::Broken(flaw).into());
            }
            let pc = WalkedPc::At(frame.pc.address());
            if !walk.is_window_split() {
                trace.push(WalkedFrame {
                    pc,
                    sp: sp_at_call(&frame),
                    window: Some(frame.window),
                })?;
                continue;
            }
            trace.push(WalkedFrame { pc, sp: sp_at_call(&frame), window: None })?;
            for reg in Reg::windowed() {
                let value = walk.registers().locate(reg).and_then(|at| at.read(sample));
                trace.recover(reg, value.ok_or(Refusal::new("unreadable"))?);
            }
        }
        match walk.finish() {
            End::Root => Ok(()),
            end => Err(end.into()),
        }
    }
}

#[inline]
fn sp_at_call(frame: &Frame) -> WalkedSp {
    match (frame.pc, frame.kind) {
        (FramePc::Live { .. }, _) => WalkedSp::At(frame.sp),
        // Nothing on the stack says how far an i2c adapter has lowered its caller's sp.
        (_, FrameKind::Interpreted | FrameKind::Entry) => {
            WalkedSp::Extended(frame.unextended_sp, frame.caller_sp.unwrap_or(Addr(u64::MAX)))
        }
        _ => WalkedSp::At(frame.unextended_sp),
    }
}
