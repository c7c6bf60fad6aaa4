//! What the code map adds to a walk: kinds, deopt pcs, saved registers and unpatchable frames.

use sparcwalk_isa::{Addr, BiasedSp, FloatReg, Reg};

use super::{DeoptState, End, Frame, FramePc, ManagedFrame, Position, Walk};
use crate::{
    Location, RegisterMap, Rule, Target,
    analysis::{BlobFacts, Site},
    code_map::{BlobKind, Place},
};

/// A managed frame that the walk is about to leave.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    blob: Addr,
    pc: Addr,
    unextended_sp: Addr,
}

impl Callee {
    #[inline]
    pub fn of(frame: &Frame) -> Option<Callee> {
        Some(Callee {
            blob: frame.managed?.blob,
            pc: frame.managed_pc(),
            unextended_sp: frame.unextended_sp,
        })
    }
}

impl<T: Target> Walk<'_, T> {
    pub(super) fn describe_managed(&self, frame: &mut Frame, facts: BlobFacts) -> Result<(), End> {
        let unpatchable = frame.link.is_none() && matches!(frame.pc, FramePc::Call { .. });
        let mut deopt = if unpatchable { DeoptState::Unknown } else { DeoptState::NotDeoptimized };
        if facts.in_deopt_handler
            && facts.complete
            && !unpatchable
            && let Some(blob) = self.walker.code_map.blob_at(facts.start)
            && let (Some(handler), Some(offset)) = (&blob.deopt_handler, blob.original_pc_offset)
        {
            // The slot is found from the unextended sp: the callee may have moved the sp.
            let original =
                self.read_address(Location::Memory(frame.unextended_sp.plus(offset.into())))?;
            let sound =
                self.bounds.require(Rule::DeoptOriginalPc, original, blob.is_own_code(original));
            frame.flaw = frame.flaw.or(sound.err());
            deopt = DeoptState::Deoptimized { handler: handler.get(), original };
            if sound.is_ok()
                && matches!(frame.pc, FramePc::Call { resume, .. } if resume == handler.get())
            {
                frame.pc = FramePc::Call { site: original.offset(-8), resume: original };
            }
        }
        frame.kind = facts.kind.frame_kind();
        frame.managed = Some(ManagedFrame { blob: facts.start, complete: facts.complete, deopt });
        Ok(())
    }

    /// Moves the register map to the caller of a managed frame.
    pub(super) fn leave_managed(&mut self, callee: Callee, windowed: bool) -> Result<(), End> {
        let map = self.walker.code_map.clone();
        let blob = map.blob_at(callee.blob).ok_or(End::Undecided(callee.pc))?;
        if blob.kind == BlobKind::Interpreter {
            self.registers.make_integer_regs_unsaved();
        }
        self.registers.leave_frame(self.update_map && blob.caller_must_gc_arguments);
        if windowed {
            self.shift_window(callee.pc)?;
        }
        let safepoint = blob.safepoint(callee.pc).filter(|_| self.update_map);
        for (saved, slot) in safepoint.iter().flat_map(|safepoint| &safepoint.saved) {
            let Place::Stack(offset) = slot.0 else { continue };
            let address = callee.unextended_sp.plus(offset.into());
            match saved.0 {
                Place::Register(reg) => self.registers.set_location(reg, address),
                Place::Single(reg) => self.registers.set_float_location(reg, address),
                Place::Double(high) => {
                    let low = FloatReg::new(high.number() as u8 + 1);
                    self.registers.set_float_location(high, address);
                    self.registers.set_float_location(low, address.plus(4));
                }
                Place::Pair(..) | Place::Stack(_) => {}
            }
        }
        Ok(())
    }

    /// The frame with this sp and pc, with a cleared register map.
    pub(super) fn unpatchable(&mut self, sp: Addr, pc: Addr) -> Result<Frame, End> {
        let is_deopt_pc = self.walker.code_map.blob_at(pc).is_some_and(|blob| blob.is_deopt_pc(pc));
        self.bounds.require(Rule::UnpatchableDeoptPc, pc, !is_deopt_pc)?;
        self.has_run_handler = false;
        self.spent_links = 0;
        self.depth = self.depth_of(sp);
        self.registers = RegisterMap::cleared(self.bounds.abi, self.home(self.depth, sp));
        let site = pc.offset(-8);
        let facts = self.facts(Site::Call(site));
        // The last frame that the walk saw may be this one.
        self.cycles.mark = None;
        let pc = FramePc::Call { site, resume: pc };
        self.visit(Position::new(pc, sp), facts.as_ref())
    }

    /// The depth of the live window whose sp this is, or else one past the live windows.
    fn depth_of(&self, sp: Addr) -> usize {
        let mut window_sp = self.target.register(Reg::SP);
        let mut depth = 0;
        while let Some(window) = self.target.live_window(depth).filter(|_| depth < 32) {
            if BiasedSp(window_sp).address(self.bounds.abi) == sp {
                break;
            }
            window_sp = self.target.window_register(window, Reg::FP);
            depth += 1;
        }
        depth
    }
}
