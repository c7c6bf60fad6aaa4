//! The youngest frame of a task that is not on the processor.

use sparcwalk_isa::{Addr, Reg};

use super::{End, Frame, FramePc, Position, Walk};
use crate::{Home, Location, RegisterMap, Target, analysis::Site};

/// How a task waits. Of its globals and outs, only `%sp` and `%o7` are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suspension {
    /// Its pc is a call that switched away from it, not the instruction that it executes next.
    pub is_calling: bool,
    /// Where the locals and ins of its youngest frame are, in the order of a save area.
    pub window: Addr,
}

impl<T: Target> Walk<'_, T> {
    #[cold]
    pub(super) fn suspended(&mut self, how: Suspension, sp: Addr) -> Result<Frame, End> {
        let (pc, npc) = (self.target.pc(), self.target.npc());
        self.registers = RegisterMap::cleared(self.bounds.abi, Home::Spilled(how.window));
        for reg in [Reg::SP, Reg::O7] {
            self.registers.move_to(reg, Location::Cpu(reg));
        }
        if !how.is_calling {
            return self.executing(pc, npc, sp);
        }
        self.registers.leave_frame(false);
        let facts = self.facts(Site::Call(pc));
        self.check_return_site(pc, facts.as_ref())?;
        let pc = FramePc::Call { site: pc, resume: npc };
        self.visit(Position::new(pc, sp), facts.as_ref())
    }
}
