//! The short way through the commonest frames: a call from one windowed function to another.
//!
//! It only accepts. Whatever it is not sure of takes the general way, which finds the reason.

use std::{num::NonZeroU32, ops::Range};

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};

use super::{Frame, FrameKind, FramePc, Sender, Walk};
use crate::{Home, Location, Target, analysis::PlainFrame};

/// A place between two frames. Two walks of one thread's stack that come to equal junctions go on
/// alike, as long as all that they read of the target from there is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Junction {
    /// The next frame's call, which is the callee's `%i7`.
    pub site: Addr,
    /// Its sp, which the callee's `%fp` gives.
    pub sp: Addr,
    /// Its window.
    pub window: Home,
    /// That of its callee.
    pub callee: Home,
    /// No trap lies between it and the youngest frame.
    pub has_processor: bool,
    /// Changes whenever the walker finds that code has changed.
    pub generation: u64,
}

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

    /// The `%fp` and `%i7` of the plain frame at `sp`, if it is sound.
    #[inline(always)]
    fn sound_links(
        &self,
        fixed_size: Option<NonZeroU32>,
        window: Home,
        sp: Addr,
    ) -> Option<(Addr, Addr)> {
        let (abi, bounds) = (self.bounds.abi, &self.bounds);
        let (fp, next_site) = self.links(window)?;
        let size = fp.0.checked_sub(sp.0)?;
        let sound = fixed_size.is_none_or(|fixed| u64::from(fixed.get()) == size)
            && size >= abi.save_area_size()
            && Addr(sp.0 | fp.0).is_aligned(abi.stack_alignment())
            && bounds.stack.range.start <= sp
            && bounds.holds_save_area(fp);
        sound.then_some((fp, next_site))
    }

    #[inline(always)]
    fn next_window(&self, sp: Addr) -> Home {
        match self.registers.window() {
            Home::Live(_) => self.home(self.depth + 1, sp),
            Home::Spilled(_) => Home::Spilled(sp),
        }
    }

    /// Where the walk stands, if it has just left a plain frame.
    #[inline]
    pub fn junction(&self) -> Option<Junction> {
        let Sender::Plain { site, sp, .. } = self.sender else { return None };
        let window = self.home(self.depth + 1, sp);
        let has_processor = match self.registers.in_processor(Reg::G0) {
            Some(Location::Memory(_)) => return None,
            found => found.is_some(),
        };
        let (callee, generation) = (self.registers.window(), self.walker.analysis.generation);
        (window == self.next_window(sp) && self.spent_links >> Reg::I7.number() == 0)
            .then_some(Junction { site, sp, window, callee, has_processor, generation })
    }

    /// The youngest frame, if it is sound and plain.
    #[inline(always)]
    pub(super) fn plain_youngest(&mut self) -> Option<Frame> {
        let (target, pc, npc) = (self.target, self.target.pc(), self.target.npc());
        let plain = self.walker.analysis.plain.instruction(pc, npc)?;
        if self.has_traps_off() || target.suspension().is_some() {
            return None;
        }
        let sp = BiasedSp(Location::Cpu(Reg::SP).read(target)?).address(self.bounds.abi);
        let (at, window) = (FramePc::Live { pc, npc }, self.registers.window());
        let frame = match plain {
            PlainFrame::Windowed(fixed_size) => {
                let (fp, site) = self.sound_links(fixed_size, window, sp)?;
                self.sender = Sender::Plain { callee_pc: pc, site, sp: fp };
                plain_frame(at, sp..fp, window, None)
            }
            PlainFrame::Leaf => {
                let bounds = &self.bounds;
                (sp.is_aligned(bounds.abi.stack_alignment()) && bounds.holds_save_area(sp))
                    .then_some(())?;
                self.sender = Sender::Leaf { callee_pc: pc, sp };
                Frame {
                    kind: FrameKind::Leaf,
                    shares_window: true,
                    ..plain_frame(at, sp..sp, window, None)
                }
            }
        };
        self.cycles.repeats((pc, sp));
        Some(frame)
    }

    /// The caller of the youngest frame, which is a leaf, if it is sound and plain.
    #[inline(always)]
    pub(super) fn plain_caller_of_leaf(&mut self, sp: Addr) -> Option<Frame> {
        let site = self.bounds.abi.address(Location::Cpu(Reg::O7).read(self.target)?);
        let window = self.registers.window();
        let (fp, next_site) =
            self.sound_links(self.walker.analysis.plain.call(site)?, window, sp)?;
        self.registers.leave_frame(false);
        self.sender = Sender::Plain { callee_pc: site, site: next_site, sp: fp };
        let pc = FramePc::Call { site, resume: site.plus(8) };
        Some(plain_frame(pc, sp..fp, window, Some(Location::Cpu(Reg::O7))))
    }

    /// The frame at `sp` that called from `site`, if it is sound and plain.
    #[inline(always)]
    pub(super) fn plain_caller(&mut self, site: Addr, sp: Addr) -> Option<Frame> {
        let (abi, callee) = (self.bounds.abi, self.registers.window());
        let (fixed_size, window) = (self.walker.analysis.plain.call(site)?, self.next_window(sp));
        let (fp, next_site) = self.sound_links(fixed_size, window, sp)?;
        self.registers.leave_frame(false);
        self.registers.shift_plain_window(window);
        (self.depth, self.spent_links) = (self.depth + 1, 0);
        self.sender = Sender::Plain { callee_pc: site, site: next_site, sp: fp };
        let pc = FramePc::Call { site, resume: site.plus(8) };
        Some(plain_frame(pc, sp..fp, window, Some(callee.locate(Reg::I7, abi))))
    }
}

#[inline(always)]
fn plain_frame(pc: FramePc, extent: Range<Addr>, window: Home, link: Option<Location>) -> Frame {
    Frame {
        pc,
        sp: extent.start,
        unextended_sp: extent.start,
        caller_sp: Some(extent.end),
        size: Some(extent.end.0 - extent.start.0),
        kind: FrameKind::Native,
        window,
        shares_window: false,
        planted: false,
        managed: None,
        link,
        flaw: None,
    }
}
