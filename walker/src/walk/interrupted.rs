//! From a signal frame or a trap handler to the frame that it interrupted.

use sparcwalk_isa::{Addr, Reg};

use super::{End, Frame, FrameKind, Sender, Walk};
use crate::{
    Home, Location, RegisterMap, Target, WindowId,
    analysis::{SignalFrame, TrapFrame},
    register_map::Processor,
};

/// A run of V8 windows, counted from a trap window.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    first: usize,
    live: usize,
    size: usize,
}

impl Ring {
    pub fn live_window(self, depth: usize) -> Option<WindowId> {
        (depth < self.live.min(self.size))
            .then(|| WindowId(((self.first + depth) % self.size) as u8))
    }
}

impl<T: Target> Walk<'_, T> {
    pub(super) fn sender_of_signal(&self, frame: &mut Frame, layout: SignalFrame) -> Sender {
        let saved_sp =
            frame.sp.plus(layout.registers + Reg::SP.number() as u64 * self.bounds.abi.word());
        (frame.kind, frame.shares_window) = (FrameKind::Signal, true);
        frame.caller_sp = self.read_sp_at(Location::Memory(saved_sp)).ok();
        // On an alternate stack, the interrupted frame is not next to it.
        let adjoins = |size: &u64| *size <= 4096;
        frame.size = frame.caller_sp.and_then(|sp| self.bounds.size(frame.sp, sp)).filter(adjoins);
        Sender::Signal { frame: layout, sp: frame.sp }
    }

    /// The kernel leaves the locals and ins as they were, and saves the globals and outs.
    pub(super) fn behind_signal(&mut self, layout: SignalFrame, sp: Addr) -> Result<Frame, End> {
        let abi = self.bounds.abi;
        let pc = self.read_address(Location::Memory(sp.plus(layout.pc)))?;
        let npc = self.read_address(Location::Memory(sp.plus(layout.pc + abi.word())))?;
        let saved = Processor::Saved(sp.plus(layout.registers));
        self.registers = RegisterMap::new(abi, self.registers.window(), saved);
        self.spent_links = 0;
        self.executing(pc, npc)
    }

    pub(super) fn sender_of_trap(&self, frame: &mut Frame, layout: TrapFrame) -> Sender {
        // Until a handler sets its sp, that is whatever the trap window last held.
        (frame.kind, frame.flaw) = (FrameKind::Signal, None);
        if layout.saves == 0 {
            frame.caller_sp = self.read_sp(Reg::FP, frame.pc.address()).ok();
        }
        if matches!(frame.pc, super::FramePc::Call { .. }) {
            frame.size = frame.caller_sp.and_then(|sp| self.bounds.size(frame.sp, sp));
        }
        Sender::Trap { frame: layout, pc: frame.pc.address() }
    }

    pub(super) fn behind_trap(&mut self, layout: TrapFrame, handler: Addr) -> Result<Frame, End> {
        let mut window = self.registers.window();
        if let Some(live) = layout.live_windows {
            let (Home::Live(current), Some(size @ 1..)) = (window, self.target.window_count())
            else {
                return Err(End::Undecided(handler));
            };
            // On V8 a `save` moves to the window below.
            let first = (i32::from(current.0) + i32::from(layout.saves)).rem_euclid(size.into());
            self.behind_trap =
                Some(Ring { first: first as usize, live: live.into(), size: size.into() });
            (self.depth, window) = (0, Home::Live(WindowId(first as u8)));
        }
        self.registers = RegisterMap::new(self.bounds.abi, window, Processor::Lost);
        let pc = self.read_address(self.locate(layout.pc, handler)?)?;
        let npc = self.read_address(self.locate(layout.npc, handler)?)?;
        self.shift_window(handler)?;
        self.executing(pc, npc)
    }
}
