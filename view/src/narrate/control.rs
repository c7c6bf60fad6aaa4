//! Sentences for jumps, traps and changes of window.

use sparcwalk_isa::{Addr, ConditionCodes, Op, Reg};
use sparcwalk_program::{LIBRARY_TRAP, Runtime};
use sparcwalk_simulator::TrapType;
use sparcwalk_walker::Target;

use super::{Narration, target};

const SLOT_FIRST: &str = "the delay slot runs first";

impl Narration<'_> {
    /// Says where control went, if that is not where the instruction sent it.
    pub(super) fn diversion(&self) -> Option<String> {
        let (pc, npc) = (self.after.pc(), self.before.npc);
        let expected = match self.insn.op().is_branch() && self.insn.annuls() {
            true if self.insn.branches_always() => self.target(),
            true if !self.holds() => npc.plus(4),
            _ => npc,
        };
        let at = self.place(pc);
        let tbr = self.after.supervisor_registers().map(|[_, _, tbr]| tbr);
        match tbr.filter(|tbr| pc == Addr((*tbr).into())) {
            _ if pc == expected => None,
            Some(tbr) => Some(format!(
                "the processor took {}: it entered window {} and went to {at}",
                TrapType((tbr >> 4) as u8),
                self.after.current_window().0,
            )),
            // A system call may wait, and return past the next instruction.
            None if self.is_trap() && (pc == self.before.pc || pc == npc.plus(4)) => None,
            None if self.is_trap() => {
                Some(format!("{}{}; now at {at}", self.trap(), self.window_traffic()))
            }
            None => Some(format!("a signal sent control to {at}{}", self.window_traffic())),
        }
    }

    /// `None` if the instruction only moves or computes data.
    pub(super) fn control(&self) -> Option<String> {
        let (rd, next) = (self.insn.rd(), || self.place(self.after.npc()));
        let (left, entered) = (self.before.live[0].0, self.after.current_window());
        Some(match self.insn.op() {
            Op::Call => format!("called {}, with the call's address in %o7; {SLOT_FIRST}", next()),
            Op::Jmpl if self.insn.is_return() && rd == Reg::G0 => {
                format!("began the return to {}; {SLOT_FIRST}", next())
            }
            Op::Jmpl if rd == Reg::G0 => format!("began a jump to {}; {SLOT_FIRST}", next()),
            Op::Jmpl => format!("called {}, with the call's address in {rd}; {SLOT_FIRST}", next()),
            Op::Return => format!("went back to {entered} and began the return to {}", next()),
            Op::Rett => format!("left the trap handler for {entered}, to go on at {}", next()),
            Op::Save => {
                let size = self.old(Reg::SP).wrapping_sub(self.after.register(Reg::SP));
                let made = match rd {
                    Reg::SP => format!(", with a frame of {} bytes", self.number(size)),
                    _ => self.result(),
                };
                format!("entered {entered}{made}: the outs of {left} are now the ins")
            }
            Op::Restore => format!("left {left} for {entered}{}", self.result()),
            Op::Flushw => "asked for every window but this one to go to memory".to_owned(),
            Op::Ticc | Op::Tcc if self.holds() => self.trap(),
            Op::Ticc | Op::Tcc => "did not trap, as the condition is false".to_owned(),
            op if op.is_branch() => self.branch(),
            _ => return None,
        })
    }

    /// What `save` or `restore` wrote in the window that it entered.
    fn result(&self) -> String {
        match self.insn.rd() {
            Reg::G0 => String::new(),
            rd => format!(", and set {rd} to {}", self.number(self.after.register(rd))),
        }
    }

    fn target(&self) -> Addr {
        target(self.insn, self.before.pc, self.run)
    }

    fn branch(&self) -> String {
        let (to, insn) = (self.place(self.target()), self.insn);
        match (self.holds(), insn.annuls()) {
            (true, true) if insn.branches_always() => {
                format!("branched to {to}, and annulled the delay slot")
            }
            (true, _) => format!("took the branch to {to}; {SLOT_FIRST}"),
            (false, true) => {
                format!("did not take the branch to {to}, and annulled the delay slot")
            }
            (false, false) => format!("did not take the branch to {to}; the delay slot still runs"),
        }
    }

    /// Whether the condition of a branch or trap held.
    fn holds(&self) -> bool {
        let (insn, codes) = (self.insn, self.before.codes);
        if insn.op() == Op::Bpr {
            return insn.register_condition().holds(self.old(insn.rs1()) as i64);
        }
        match insn.codes() {
            ConditionCodes::Icc => insn.int_condition().holds(codes & 0xf),
            ConditionCodes::Xcc => insn.int_condition().holds(codes >> 4),
            ConditionCodes::Fcc(which) => {
                let position = if which == 0 { 10 } else { 30 + 2 * which };
                insn.float_condition().holds((self.before.fsr >> position) as u8 & 3)
            }
        }
    }

    fn is_trap(&self) -> bool {
        matches!(self.insn.op(), Op::Ticc | Op::Tcc) && self.holds()
    }

    fn trap(&self) -> String {
        let result = self.after.register(Reg::out(0));
        let did = match self.effects.written {
            0 if result == self.old(Reg::out(0)) => String::new(),
            0 => format!(", which left {} in %o0", self.number(result)),
            1 => ", which wrote 1 byte of output".to_owned(),
            count => format!(", which wrote {count} bytes of output"),
        };
        if let Some((stats, caller)) = self.before.managed {
            let wrote = if self.effects.written > 0 { &did } else { "" };
            return super::java::tell_service(stats, caller, self.run) + wrote;
        }
        let did = did + &self.stored();
        let is_built_in = self.run.program().runtime() != Runtime::None
            && self.insn.bits(0, 7) == u32::from(LIBRARY_TRAP);
        match is_built_in {
            true => format!("ran the built-in {} in one step{did}", self.place(self.before.pc)),
            false => format!("trapped to the system{did}"),
        }
    }

    /// The spills and fills of the step, as a clause to append.
    pub(super) fn window_traffic(&self) -> String {
        let (before, now) = (self.before, self.run.machine.stats());
        let (spills, fills) = (now.spills - before.stats.spills, now.fills - before.stats.fills);
        let (oldest, area) = before.live[before.live.len() - 1];
        let (entered, op) = (self.after.current_window(), self.insn.op());
        let is_bare = self.after.supervisor_registers().is_some();
        match (spills, fills) {
            (0, 0) => String::new(),
            // The guest's own handler moves a window, an instruction at a time.
            (1, 0) if is_bare => format!("; the handler is spilling {entered}"),
            (0, 1) if is_bare => format!("; the handler is filling {entered}"),
            (1, 0) if op == Op::Save => {
                format!("; no window was free, so {oldest} was first spilled to {area}")
            }
            (0, 1) if matches!(op, Op::Restore | Op::Return) => {
                format!("; {entered} was not live, so it was first filled from its save area")
            }
            (1, _) => format!("; {oldest} was spilled to {area}"),
            (0, _) => "; a window was filled from its save area".to_owned(),
            (count, _) => format!("; {count} windows were spilled to their save areas"),
        }
    }
}
