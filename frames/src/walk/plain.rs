//! The short way through the commonest frames: a call from one windowed function to another.
//!
//! It only accepts. Whatever it is not sure of takes the general way, which finds the reason.

use sparcwalk_isa::Reg;

use super::{Frame, FrameKind, FramePc, Onward, Walk};
use crate::{Addr, BiasedSp, Target};

impl<T: Target> Walk<'_, T> {
    /// The caller of a windowed frame, if that caller is a sound, plain frame at `sp`.
    #[inline(always)]
    pub(super) fn plain_caller(&mut self, sp: Addr) -> Option<Frame> {
        let (abi, bounds) = (self.bounds.abi, &self.bounds);
        let link = self.registers.window().locate(Reg::I7, abi);
        let site = abi.address(link.read(self.target)?);
        let fixed_size = self.walker.analysis.plain_call(site)?;
        let window = self.home(self.depth + 1, sp);
        let fp = BiasedSp(window.locate(Reg::FP, abi).read(self.target)?).address(abi);
        let size = fp.0.checked_sub(sp.0)?;
        let sound = fixed_size.is_none_or(|fixed| u64::from(fixed.get()) == size)
            && size >= abi.save_area_size()
            && Addr(sp.0 | fp.0).is_aligned(abi.stack_alignment())
            && bounds.stack.range.start <= sp
            && bounds.holds_save_area(fp);
        if !sound || self.registers.has_explicit_locations() {
            return None;
        }
        self.registers.leave_frame(false);
        self.registers.shift_window(window);
        (self.depth, self.spent_links) = (self.depth + 1, 0);
        self.onward = Onward::Plain { callee_pc: site, sp: fp };
        Some(Frame {
            pc: FramePc::Call { site, resume: site.plus(8) },
            sp,
            unextended_sp: sp,
            caller_sp: Some(fp),
            size: Some(size),
            kind: FrameKind::Native,
            window,
            shares_window: false,
            planted: false,
            managed: None,
            link: Some(link),
            flaw: None,
        })
    }
}
