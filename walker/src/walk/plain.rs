//! The short way through the commonest frames: a call from one windowed function to another.
//!
//! It only accepts. Whatever it is not sure of takes the general way, which finds the reason.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};

use super::{Frame, FrameKind, FramePc, Sender, Walk};
use crate::{Home, Location, Target};

impl<T: Target> Walk<'_, T> {
    /// A window's `%fp` as an address, and its `%i7`.
    #[inline(always)]
    pub(super) fn links(&self, window: Home) -> Option<(Addr, Addr)> {
        let abi = self.bounds.abi;
        let (fp, link) = match (window, abi) {
            (Home::Live(id), _) => {
                let read = |reg| Location::Window(id, reg).read(self.target);
                (read(Reg::FP)?, read(Reg::I7)?)
            }
            (Home::Spilled(sp), Abi::Bits32) => {
                let both = self.target.read_u64(abi.save_slot(sp, Reg::FP))?;
                (both >> 32, both)
            }
            (Home::Spilled(sp), Abi::Bits64) => {
                let mut both = [0; 16];
                self.target.read(abi.save_slot(sp, Reg::FP), &mut both).then_some(())?;
                let both = u128::from_be_bytes(both);
                ((both >> 64) as u64, both as u64)
            }
        };
        Some((BiasedSp(fp).address(abi), abi.address(link)))
    }

    /// The frame at `sp` that called from `site`, if it is sound and plain.
    #[inline(always)]
    pub(super) fn plain_caller(&mut self, site: Addr, sp: Addr) -> Option<Frame> {
        let (abi, bounds) = (self.bounds.abi, &self.bounds);
        let fixed_size = self.walker.analysis.plain_call(site)?;
        let callee = self.registers.window();
        let window = match callee {
            Home::Live(_) => self.home(self.depth + 1, sp),
            Home::Spilled(_) => Home::Spilled(sp),
        };
        let (fp, next_site) = self.links(window)?;
        let size = fp.0.checked_sub(sp.0)?;
        let sound = fixed_size.is_none_or(|fixed| u64::from(fixed.get()) == size)
            && size >= abi.save_area_size()
            && Addr(sp.0 | fp.0).is_aligned(abi.stack_alignment())
            && bounds.stack.range.start <= sp
            && bounds.holds_save_area(fp);
        if !sound {
            return None;
        }
        self.registers.leave_frame(false);
        self.registers.shift_plain_window(window);
        (self.depth, self.spent_links) = (self.depth + 1, 0);
        self.sender = Sender::Plain { callee_pc: site, site: next_site, sp: fp };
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
            link: Some(callee.locate(Reg::I7, abi)),
            flaw: None,
        })
    }
}
